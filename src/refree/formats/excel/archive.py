"""The zip archive of a workbook, and the spreadsheet formats that are not read."""

from refree.errors import InputError
from refree.formats.office import MB, Package
from refree.formats.streams import PathLike

MAX_SHEET_BYTES = 1000 * MB
MAX_STRINGS_BYTES = 500 * MB

_UNREAD_FORMATS = {
    "xls": "an Excel 97-2003 workbook (.xls)",
    "xlsb": "a binary workbook (.xlsb)",
    "ods": "an OpenDocument spreadsheet (.ods)",
}


def refuse_unread_format(name: str, extension: str) -> None:
    if extension in _UNREAD_FORMATS:
        raise _unread_format_error(name, extension)


def _unread_format_error(name: str, extension: str) -> InputError:
    return InputError(
        f"{name} is {_UNREAD_FORMATS[extension]}, which refree does not read. Open it and save "
        "it as .xlsx."
    )


class Archive(Package):
    description = "Excel workbook"
    extension = "xlsx"
    remedy_for_size = "Split it, or save it as CSV"
    units = "a cell, row or text"

    def __init__(self, path: PathLike) -> None:
        super().__init__(path)
        with self.reporting_damage():
            self.workbook_part = self._find_workbook()

    def old_format_error(self) -> InputError:
        return _unread_format_error(self.name, "xls")

    def _find_workbook(self) -> str:
        for part in self.related("", "officeDocument"):
            if part.endswith(".bin"):
                refuse_unread_format(self.name, "xlsb")
            return part
        if "content.xml" in self.parts:
            refuse_unread_format(self.name, "ods")
        raise ValueError("it has no workbook part")
