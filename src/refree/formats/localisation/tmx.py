"""TMX. Each target language of a unit is a row, and gets its scores as `prop` elements."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import IO
from xml.sax.saxutils import escape

from refree.formats.localisation.bilingual import (
    Content,
    as_texts,
    content_of,
    segment_row,
)
from refree.formats.rows import Opening, Origin, Result, Row
from refree.formats.streams import PathLike, name_of, read_bytes
from refree.formats.xml_text import Node, XmlText
from refree.scale import Scale
from refree.text.language_tags import language_of, parse_tags, standard_tag

_OURS = "x-refree-"


class Tmx:
    def __init__(self, path: PathLike, needed: Sequence[str], how: Opening) -> None:
        self._xml = XmlText(read_bytes(path), name_of(path), how.encoding)
        self._origin = Origin(self._xml.name, "tmx", document=self)
        self._asked = parse_tags(how.langs)[0] if how.langs else ""

    def rows(self) -> Iterator[Row]:
        usual, count = "", 0
        for unit in self._xml.elements(["tmx"], ["header", "tu"]):
            if unit.name == "header":
                usual = unit.get("srclang")
                continue
            variants, count = unit.named("tuv"), count + 1
            original = self._source_among(variants, unit.get("srclang", usual))
            source = _content(original)
            others: list[Node | None] = [v for v in variants if v is not original]
            for variant in others or [None]:
                target, codes = _content(variant), (_code(original), _code(variant))
                identifier = f"{unit.get('tuid', str(count))}/{codes[1]}".rstrip("/")
                found = (source.text, target.text), codes, variant and variant.first("seg")
                row = segment_row(self._origin, (variant or unit).line, identifier, *found)
                row.lost_tags = bool(source.codes - target.codes)
                for prop in variant.named("prop") if variant else ():
                    if prop.get("type").startswith(_OURS):
                        self._xml.replace(prop.start, self._xml.end(prop))
                yield row

    def write(self, results: Iterable[Result], stream: IO[bytes], scale: Scale) -> None:
        for row, added in results:
            for name, text in as_texts(added).items() if added["score"] is not None else ():
                tag = f"{row.anchor.prefix}prop"
                self._xml.insert(
                    row.anchor.start, f'<{tag} type="{_OURS}{name}">{escape(text)}</{tag}>'
                )
        self._xml.write(stream)

    def _source_among(self, variants: list[Node], code: str) -> Node | None:
        """With `*all*`, any language may be the source: the one asked for, or else the first."""
        if not language_of(code):
            code = self._asked or _code(next(iter(variants), None))
        exact = [v for v in variants if standard_tag(_code(v)) == standard_tag(code)]
        alike = [v for v in variants if language_of(_code(v)) == language_of(code)]
        return next(iter(exact + alike), None)


def _code(variant: Node | None) -> str:
    return variant.get("xml:lang") or variant.get("lang") if variant else ""


def _content(variant: Node | None) -> Content:
    return content_of(variant and variant.first("seg"), _identify)


def _identify(code: Node) -> list[Hashable]:
    """Only `x` matches a code across languages, and an end has none."""
    return [(code.name, code.get("x"))]
