"""Stretches of text that a translation keeps as they are: addresses, markup and code."""

import re

from refree.text.markup import PRINTF, TAG
from refree.text.offsets import TrackedText

# Every repeat is bounded or starts only where a token does, which keeps a search linear.
ADDRESS = re.compile(
    r"\b(?:[A-Za-z]{2,8}://|www\.)[!#-&(-;=?-~]+"
    r"|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+",
    re.ASCII,
)
# Phrase's `{1>text<1}` and `{b>text<b}`.
PHRASE_TAG = re.compile(r"\{(\d{1,3}|[biu^_]{1,4})>|<(\d{1,3}|[biu^_]{1,4})\}")
ENTITY = re.compile(r"&#?\w{1,10};", re.ASCII)
_VARIABLE = r"[$%#]?\{\{?\s?[\w.:,$!-]{0,60}(?:(?<=,) \w{1,9})?\s?\}\}?|\$[A-Za-z_]\w*"
# These come before printf, which would take their first letters.
_PERCENT_VARIABLE = (
    r"%(?:[A-Z_]{2,40}%|[A-Za-z_]\w{2,40}%(?![sd]\b)|<\w{1,60}>|#@\w{1,60}@|L?n\b|L\d)"
)
# The opening of an ICU plural or select, and the keys of its branches.
_BRANCH = r"(?:=\d{1,9}|zero|one|two|few|many|other)\s{0,9}\{"
_ICU = (
    rf"\{{\s?\w{{1,60}},\s{{0,9}}(?:plural|selectordinal|select),\s{{0,40}}(?:{_BRANCH})?"
    rf"|\}}\s{{0,40}}{_BRANCH}"
)
_SPECIAL_BRANCH = re.compile(
    r"(?<=[\s,}])(?:=\d{1,9}|zero|one|two|few|many)\s{0,9}\{(?:[^{}]|\{[^{}]{0,99}\}){0,999}+\}"
)
MARKUP_PATTERN = re.compile(
    "|".join(
        [
            ADDRESS.pattern,
            TAG.pattern,
            _PERCENT_VARIABLE,
            PRINTF.pattern,
            ENTITY.pattern,
            PHRASE_TAG.pattern,
            _ICU,
            _VARIABLE,
        ]
    ),
    re.ASCII,
)
_LANGUAGE_IN_ADDRESS = re.compile(
    r"(?<=[/.])[a-z]{2}(?:[-_][A-Za-z]{2,4})?(?:[/.]|$)|[?&](?:hl|lang|locale)=[\w-]{2,7}"
    r"|(?<=wikipedia\.org/).*"
)
_QUOTED_CODE = re.compile(r"`[^`'\n]{1,500}`")
_ASCII_TOKEN = re.compile(r"[!-~]+")
_CODE = re.compile(
    r"^[(\[\"']?(?:--?[A-Za-z]|[~.]{0,2}/\w|[@#.][A-Za-z])"  # options, paths, handles
    r"|\w[_=]|[_=]\w{1,40}_|\\\w|\w::?[A-Za-z]|\w->\w|\w\((?!e?s\))|\w\["
    r"|[\w*]\.[a-z][a-z\d]|/[A-Za-z_.][\w.-]{0,60}/"  # file names, hosts, paths
    r"|[a-z][A-Z]|[A-Za-z]\d",
    re.ASCII,
)
_STATEMENT = re.compile(
    r"(?:\$ )?(?:sudo|git|pip3?|npm|npx|yarn|apt|apt-get|brew|conda|cargo|docker|kubectl|curl"
    r"|wget|ssh|cd|ls|rm|mkdir|chmod|systemctl|python3?) "
    r"|(?:from [\w.]+ )?import [\w.]+(?: as \w+)?;?$|#include\b|def \w+\("
    r"|SELECT .{1,300} FROM |INSERT INTO |DELETE FROM |UPDATE \w+ SET |CREATE TABLE "
    r"|(?:\w+ ){0,2}[\w.\[\]]+ [-+:]?= (?![^\W\d]+ [^\W\d]+\b(?!\())"
    r"|(?:if|for|while) ?\(.{1,300}[;{}]$|.{0,100}\w\(.{0,200}(?:\);|; ?\})$"
)
_PROSE = re.compile(r" (?:the|is|are|you|your|can) |[a-z][.?!](?: |$)", re.IGNORECASE)


def is_statement(text: str) -> bool:
    """Whether the whole text is a shell command or a line of a program."""
    return len(text) <= 400 and bool(_STATEMENT.match(text.strip())) and not _PROSE.search(text)


def literals_in(text: str) -> list[str]:
    """Return the addresses and the tokens of code, without the punctuation around them."""
    tokens = (token for token in _ASCII_TOKEN.findall(text) if _CODE.search(token))
    return [token.strip(".,:;!?'\"") for token in tokens]


def without_language(address: str) -> str:
    """Return what an address shares with those of the same page in other languages."""
    return _LANGUAGE_IN_ADDRESS.sub("", address).rstrip("/")


def without_markup(text: str) -> str:
    """Blank out addresses, tags and placeholders, and all but the last form of an ICU plural."""
    if "plural" in text:
        text = _SPECIAL_BRANCH.sub("", text)
    return MARKUP_PATTERN.sub(" ", text)


def without_literals(text: str) -> TrackedText:
    """Blank out code as well: paths, options, file names and identifiers."""
    plain = TrackedText(text).sub(_QUOTED_CODE, " ").sub(MARKUP_PATTERN, " ")
    return plain.sub(_ASCII_TOKEN, lambda token: " " if _CODE.search(token[0]) else token[0])
