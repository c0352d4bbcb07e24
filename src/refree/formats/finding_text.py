"""A row's findings as one line for people to read, in a table's cell or a localisation file."""

import re
from collections.abc import Iterable
from typing import cast

from refree._util.printable import printable
from refree.records import Finding, Severity

_SEPARATOR = " | "
_START = re.compile(rf"(?:\A|{re.escape(_SEPARATOR)})(error|warning) \(([a-z-]+)\): ")
# The messages of all the flags together must fit in a cell of a workbook.
_LONGEST_MESSAGE = 1000


def findings_as_text(findings: Iterable[Finding]) -> str:
    return _SEPARATOR.join(
        f"{finding.severity} ({finding.flag}): {_shortened(printable(finding.message))}"
        for finding in findings
    )


def findings_in_text(text: str) -> list[Finding]:
    """Read them back, without the offsets, which the text does not hold."""
    pieces = _START.split(text)
    return [
        Finding(flag, cast(Severity, severity), message)
        for severity, flag, message in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True)
    ]


def _shortened(message: str) -> str:
    return message if len(message) <= _LONGEST_MESSAGE else f"{message[:_LONGEST_MESSAGE]}…"
