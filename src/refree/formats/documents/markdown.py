"""Read the blocks of CommonMark with GitHub's tables. Inline markup stays in their text."""

import re
from collections.abc import Iterable, Iterator

from markdown_it import MarkdownIt

from refree.errors import InputError
from refree.formats.documents.passages import Kind, Paragraph, unwrapped

_MAX_DEPTH = 100

# Without the test of its first line, a rule at the top would hide the text up to the next rule.
_FRONT_MATTER = re.compile(
    r"""\s*+(?:---[ \t]*\n(?=(?:\#.*\n|\n)*+[\w"'$.-]+[ ]?:|---)(?s:.*?)^(?:---|\.\.\.)
    |\+\+\+[ \t]*\n(?s:.*?)^\+\+\+)[ \t]*$""",
    re.MULTILINE | re.VERBOSE,
)
_HTML_CODE = re.compile(r"\s*<(?:script|style|pre)\b", re.IGNORECASE)
_HTML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_HTML_TAG = re.compile(r"<[^<>]*>")
_KINDS: dict[str, Kind] = {"heading_open": "heading", "th_open": "cell", "td_open": "cell"}


def read_paragraphs(lines: Iterable[str], name: str) -> Iterator[Paragraph]:
    text = "".join(line.rstrip("\r\n").replace("\r", " ") + "\n" for line in lines)
    if front_matter := _FRONT_MATTER.match(text):
        text = "\n" * front_matter[0].count("\n") + text[front_matter.end() :]
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_DEPTH}).enable("table").disable("inline")
    line = 1
    kind: Kind = "paragraph"
    open_items = 0
    for token in parser.parse(text):
        line = token.map[0] + 1 if token.map else line
        if token.level >= _MAX_DEPTH - 1:
            # The parser leaves out what lies deeper.
            raise InputError(
                f"{name}, line {line}: it nests deeper than the limit of {_MAX_DEPTH}. Flatten it."
            )
        if token.tag == "li":
            open_items += token.nesting
        elif token.nesting > 0:
            kind = _KINDS.get(token.type, "item" if open_items else "paragraph")
        elif token.type in ("fence", "code_block") or _HTML_CODE.match(token.content):
            yield Paragraph(token.content.strip(), line, "code")
        elif token.type == "html_block":
            markup = _HTML_COMMENT.sub("", token.content)
            if _HTML_TAG.sub("", markup).strip():
                yield Paragraph(unwrapped(markup.split("\n")), line)
        elif token.content:
            yield Paragraph(unwrapped(token.content.split("\n")), line, kind)
