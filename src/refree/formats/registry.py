"""Every file format, by extension. Each module here declares its own in `FORMATS`."""

from importlib import import_module

from refree.formats.format import Format

_MODULES = (
    "tables.jsonl",
    "tables.delimited",
    "lines",
    "treebanks.penn",
    "treebanks.conllu",
    "localisation.xliff",
    "localisation.tmx",
    "localisation.po",
    "tables.parquet",
    "excel.workbook",
)

FORMATS: dict[str, Format] = {
    extension: format
    for name in _MODULES
    for extension, format in import_module(f"refree.formats.{name}").FORMATS.items()
}
WRITABLE = tuple(name for name, own in FORMATS.items() if own.write_lines or own.write_bytes)


def kind_of_format(extension: str) -> str | None:
    return FORMATS[extension].kind if extension in FORMATS else None
