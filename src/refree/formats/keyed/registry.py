"""Every keyed format, by extension. Each module here declares its own in `FORMATS`."""

from importlib import import_module

from refree.formats.keyed.entries import KeyedFormat

_MODULES = (
    "android",
    "apple_strings",
    "stringsdict",
    "xcstrings",
    "json_messages",
    "arb",
    "properties",
    "resx",
    "qt",
    "yaml_messages",
    "fluent",
    "catalogues",
)

KEYED_FORMATS: dict[str, KeyedFormat] = {
    extension: format
    for name in _MODULES
    for extension, format in import_module(f"refree.formats.keyed.{name}").FORMATS.items()
}
