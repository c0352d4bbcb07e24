"""TMX. Each target language of a unit is a row, and gets its scores as `prop` elements."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO, NamedTuple
from xml.sax.saxutils import escape

from refree._util.progress import note
from refree.formats.format import document_format
from refree.formats.localisation.bilingual import (
    DamagedUnits,
    EarlierScores,
    as_texts,
    hide_protected_text,
    segment_row,
)
from refree.formats.localisation.content import Content, ContentReader, with_offsets_in_file
from refree.formats.rows import Opening, Origin, Result, Row
from refree.formats.streams import PathLike, name_of, read_bytes
from refree.formats.xml_text import Node, XmlText
from refree.metadata import InlineCode, Metadata
from refree.scale import Scale
from refree.text.language_tags import language_of, parse_tags, standard_tag

_OURS = "x-refree-"

_Codes = tuple[InlineCode, ...]


class _Anchor(NamedTuple):
    segment: Node | None
    """The target's `seg`, which its properties must come before."""
    source: Content
    target: Content


class Tmx:
    def __init__(self, path: PathLike, needed: Sequence[str], how: Opening) -> None:
        self._xml = XmlText(read_bytes(path), name_of(path), how.encoding)
        self._origin = Origin(self._xml.name, "tmx", document=self)
        self._given_source = parse_tags(how.langs)[0] if how.langs else ""
        self._has_noted_source = False

    def rows(self) -> Iterator[Row]:
        damaged = DamagedUnits(self._xml)
        header_source, count = "", 0
        for unit in self._xml.elements(["tmx"], ["header", "tu"], lenient=True):
            if unit.name == "header":
                header_source = unit.get("srclang")
                continue
            count += 1
            rows = list(self._rows_of(unit, count, unit.get("srclang", header_source)))
            if unit.damage:
                flag = damaged.report(unit.damage)
                for row in rows:
                    row.skip = flag
            yield from rows
        damaged.finish(count)

    def write(self, results: Iterable[Result], stream: IO[bytes], scale: Scale) -> None:
        for row, added in results:
            if added["score"] is None:
                continue
            segment, source, target = row.anchor
            tag = f"{segment.prefix}prop"
            properties = (
                f'<{tag} type="{_OURS}{name}">{escape(text)}</{tag}>'
                for name, text in as_texts(with_offsets_in_file(added, source, target)).items()
            )
            self._xml.insert(segment.start, "".join(properties))
        self._xml.write(stream)

    def earlier_scores(self, row: Row) -> EarlierScores:
        segment, source, target = row.anchor
        properties = _our_properties(segment.parent) if segment else []
        texts = {one.get("type").removeprefix(_OURS): one.text() for one in properties}
        return EarlierScores(texts, (source, target))

    def _rows_of(self, unit: Node, number: int, source_tag: str) -> Iterator[Row]:
        variants = unit.named("tuv")
        if not unit.damage:
            self._remove_earlier_scores(variants)
        original = self._source_among(variants, source_tag)
        source = _read(original and original.first("seg"))
        translations: list[Node | None] = [one for one in variants if one is not original]
        for variant in translations or [None]:
            segment = variant and variant.first("seg")
            target = _read(segment)
            row = segment_row(
                self._origin,
                (variant or unit).line,
                f"{unit.get('tuid', str(number))}/{_tag_of(variant)}".rstrip("/"),
                (source.text, target.text),
                (_tag_of(original), _tag_of(variant)),
                _Anchor(segment, source, target),
            )
            source_codes, target_codes = _comparable(source.codes, target.codes)
            row.metadata = Metadata(
                key=unit.get("tuid"), source_codes=source_codes, target_codes=target_codes
            )
            hide_protected_text(row, source, target)
            yield row

    def _remove_earlier_scores(self, variants: list[Node]) -> None:
        for variant in variants:
            for prop in _our_properties(variant):
                self._xml.remove(prop)

    def _source_among(self, variants: list[Node], file_tag: str) -> Node | None:
        """`--langs` wins over `srclang`. With `*all*` and no `--langs`, the first is the source."""
        has_source = bool(language_of(file_tag))
        own = _in_language(variants, file_tag) if has_source else next(iter(variants), None)
        if not self._given_source:
            return own
        # Among variants that fit --langs equally well, the file's own choice comes first.
        given = _in_language([own, *variants] if own else variants, self._given_source)
        if given is None:
            return own if has_source else None
        if has_source and given is not own and not self._has_noted_source:
            self._has_noted_source = True
            note(
                f"{self._xml.name}: the source is {self._given_source}, as --langs says, and not "
                f"{standard_tag(file_tag)}, as the file says."
            )
        return given


def _our_properties(variant: Node) -> list[Node]:
    return [prop for prop in variant.named("prop") if prop.get("type").startswith(_OURS)]


def _in_language(variants: list[Node], tag: str) -> Node | None:
    """Return the variant with that tag, or else the first in that language."""
    for simplified in (standard_tag, language_of):
        for variant in variants:
            if simplified(_tag_of(variant)) == simplified(tag):
                return variant
    return None


def _tag_of(variant: Node | None) -> str:
    """TMX 1.1 and 1.2 have `lang`."""
    if variant is None:
        return ""
    return variant.get("xml:lang") or variant.get("lang")


def _read(segment: Node | None) -> Content:
    """Only `x` matches a code across languages. A closing code has that of its `bpt`."""
    x_of_pair: dict[str, str] = {}

    def identify(code: Node) -> str:
        if code.name == "bpt":
            x_of_pair[code.get("i")] = code.get("x")
        return x_of_pair.get(code.get("i"), "") if code.name == "ept" else code.get("x")

    return ContentReader(identify, {}).read(segment)


def _comparable(source: _Codes, target: _Codes) -> tuple[_Codes, _Codes]:
    """`x` is optional. Unless every code has one, codes are told apart by their native code."""
    if all(code.id for code in source + target):
        return source, target
    return (
        tuple(code._replace(id="") for code in source),
        tuple(code._replace(id="") for code in target),
    )


FORMATS = {"tmx": document_format(Tmx)}
