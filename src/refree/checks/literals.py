"""Stretches of text that a translation keeps as they are: addresses, markup and code."""

import re

# Every repeat is bounded or starts only where a token does, which keeps a search linear.
ADDRESS = re.compile(
    r"(?:\b[a-z]{2,8}://|\bwww\.)[!#-&(-;=?-~]+|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+",
    re.ASCII,
)
TAG = re.compile(r"<(/?)([A-Za-z][\w:.-]{0,40}|\d{1,3})(\s[^<>]{0,2000}?)?(/?)>", re.ASCII)
PRINTF = re.compile(
    r"%(?:(?P<name>\(\w{1,60}\))|\d{1,2}\$)?[-+#0']{0,3}(?:\d{1,3}|\*(?:\d\$)?)?"
    r"(?:\.(?:\d{1,3}|\*(?:\d\$)?))?(?:hh|ll|[hlLqjzt])?(?P<type>[diouxXeEfFgGcspr@])",
    re.ASCII,
)
ENTITY = re.compile(r"&#?\w{1,10};", re.ASCII)
_VARIABLE = r"[$%#]?\{\{?\s?[\w.:,$!-]{0,60}\s?\}\}?|%[A-Z_]{2,40}%|\$[A-Za-z_]\w*"
_MARKUP = re.compile(
    "|".join([ADDRESS.pattern, TAG.pattern, PRINTF.pattern, ENTITY.pattern, _VARIABLE]), re.ASCII
)
_QUOTED_CODE = re.compile(r"`[^`'\n]{1,500}`")
_ASCII_TOKEN = re.compile(r"[!-~]+")
_CODE = re.compile(
    r"^[(\[\"']?(?:--?[A-Za-z]|[~.]{0,2}/\w|[@#.][A-Za-z])"  # options, paths, handles
    r"|\w[_=]|[_=]\w{1,40}_|\\\w|\w::\w|\w->\w|\w\((?!e?s\))|\w\["
    r"|[\w*]\.[a-z][a-z\d]|/[\w.-]{1,60}/"  # file names, hosts, paths
    r"|[a-z][A-Z]|[A-Za-z]\d",
    re.ASCII,
)


def without_markup(text: str) -> str:
    """Blank out addresses, tags and placeholders."""
    return _MARKUP.sub(" ", text)


def without_literals(text: str) -> str:
    """Blank out code as well: paths, options, file names and identifiers."""
    plain = without_markup(_QUOTED_CODE.sub(" ", text))
    return _ASCII_TOKEN.sub(lambda token: " " if _CODE.search(token[0]) else token[0], plain)
