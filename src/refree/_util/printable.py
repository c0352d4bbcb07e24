"""Make a line that quotes a user's text safe for a terminal and for the log of a CI service."""

import re

# Controls, line separators, controls of direction, and code points that are no character.
_UNPRINTABLE = r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
# GitHub's runner obeys `##[command]` anywhere in a line, and Azure's obeys `##vso[command]`.
COMMAND_BRACKET = re.compile(r"(?:(?<=##)|(?<=##[vV][sS][oO]))\[")
_UNSAFE = re.compile(rf"{_UNPRINTABLE}|{COMMAND_BRACKET.pattern}")
# It also obeys a line that starts with `::command`.
_LEADING_COLON = re.compile(r"\A(\s*):(?=:)")


def printable(line: str) -> str:
    """Write whatever could act as a command as an escape, such as `\\x1b`."""
    return _LEADING_COLON.sub(r"\1\\x3a", _UNSAFE.sub(_escape, line))


def _escape(found: re.Match[str]) -> str:
    point = ord(found[0])
    return f"\\x{point:02x}" if point < 0x100 else f"\\u{point:04x}"
