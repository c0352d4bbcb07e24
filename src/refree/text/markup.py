"""The patterns of tags and variables that both the checks and cleaning look for."""

import re
from collections.abc import Collection

# Every repeat is bounded, which keeps a search linear.
TAG = re.compile(r"<(/?)([A-Za-z][\w:.-]{0,40}|\d{1,3})(\s[^<>]{0,2000}?)?(/?)>", re.ASCII)
PRINTF = re.compile(
    r"%(?:(?P<name>\(\w{1,60}\))|\d{1,2}\$)?[-+#0']{0,3}(?:\d{1,3}|\*(?:\d\$)?)?"
    r"(?:\.(?:\d{1,3}|\*(?:\d\$)?))?(?:hh|ll|[hlLqjzt])?(?P<type>[diouxXeEfFgGcspr@])",
    re.ASCII,
)

_STANDALONE = re.compile(r"[biup]|br|hr|li|td|tr|em|div|span|strong|h[1-6]|\d+", re.IGNORECASE)


def is_markup_tag(tag: re.Match[str], closed: Collection[str]) -> bool:
    """Whether a match of `TAG` is markup, given the lower-case names that have an end tag.

    Alone and without attributes, an unknown name is likely prose, as in "Usage: copy <file>".
    """
    _, name, attributes, empty = tag.groups("")
    return bool(empty or "=" in attributes or name.lower() in closed or _STANDALONE.fullmatch(name))
