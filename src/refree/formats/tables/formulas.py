"""Keep a spreadsheet from running the text in a CSV or TSV as a formula.

Every spreadsheet runs a cell that starts with `=`. Excel also tries one that starts with `+`, `-`
or `@`, but list items, phone numbers and user names give it nothing to run, so they are left alone.
"""

import re
from collections.abc import Iterable

# A spreadsheet may drop spaces and quotation marks first. Japanese Excel takes full-width signs.
_SIGN = re.compile(r'[\s"]*+(?:(?P<equals>[=＝])(?=\s*\S)|[-+@－＋＠])')

_REFERENCE = r"\$?[A-Z]{1,3}\$?[0-9]++"
_OPERAND = rf'[-+(\s]*+(?:{_REFERENCE}|[0-9.,]++(?:E[-+]?[0-9]++)?|"[^"]*+")[)%\s]*+'
_CALCULATION = re.compile(
    rf"{_OPERAND}(?:[-+*/^&=<>:]++{_OPERAND})++|[-+(\s]*+{_REFERENCE}[)%\s]*+", re.IGNORECASE
)
_CALL = re.compile(
    r"""
    [^\W\d]\d{0,4}\((?![^\W\d]++\))                   # a function, as in SUM(1), but not file(s)
    | (?:HYPERLINK|WEBSERVICE|IMPORT[A-Z]{3,5})\s++\(  # one that reaches the network, with a space
    | \|[^|!]*+!\s*+\S                                # another program, as in cmd|'/c calc'!A0
    | [\w']!\$?[A-Z]{1,3}\$?[0-9]                     # a cell of another sheet or file
    """,
    re.IGNORECASE | re.VERBOSE,
)


def formula_places(cells: Iterable[str]) -> list[int]:
    """Return the positions of the cells that a spreadsheet would run."""
    # Most cells start with a letter or a digit, which is the quickest thing to test.
    return [
        n for n, cell in enumerate(cells) if cell and not cell[0].isalnum() and is_formula(cell)
    ]


def is_formula(text: str) -> bool:
    """Tell whether a spreadsheet would run a cell of a CSV or TSV."""
    sign = _SIGN.match(text)
    if sign is None:
        return False
    if sign["equals"] or _CALL.search(text):
        return True
    return "@" not in sign[0] and bool(_CALCULATION.fullmatch(text, sign.end()))
