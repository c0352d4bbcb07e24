"""What a check's rule is given."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from refree.checks.glossary import Glossary
from refree.checks.shared.character_counts import CharacterCounts
from refree.checks.shared.terms import TermUse, without_names
from refree.records import SIDES, Segment, Side
from refree.text.language_tags import Tags, language_of
from refree.text.offsets import Range, TrackedText

_Result = TypeVar("_Result")


class Batch:
    """Segments of one language pair, with the analysis that their checks share."""

    def __init__(
        self,
        segments: Sequence[Segment],
        tags: Tags | None = None,
        known_languages: Collection[str] | None = None,
        glossary: Glossary | None = None,
    ) -> None:
        self.segments = segments
        self.tags = tags
        self.languages = (language_of(tags[0]), language_of(tags[1])) if tags else None
        """The tags without their scripts and regions. None if the target's language is not known;
        the source's alone may be ""."""
        self.known_languages = known_languages
        """Those that the model's encoder knows; None if it has no encoder."""
        self.terms: dict[int, TermUse] = glossary.uses(segments, tags) if glossary else {}
        """How each row that has any of the glossary's terms treats them."""
        self.texts = [text for segment in segments for text in (segment.source, segment.target)]
        """Row n has its source at 2n and its target at 2n + 1. Names that the glossary keeps
        untranslated are left out, so that no rule faults them."""
        self._edited = dict(self._hide_names())
        for index, edited in self._edited.items():
            self.texts[index] = edited.text
        self.counts = CharacterCounts(self.texts)
        self._results: dict[object, Any] = {}

    def pairs(self, rows: Iterable[int] | None = None) -> Iterator[tuple[int, str, str]]:
        """Yield the index, the source and the target of the given rows, or of all."""
        for row in range(len(self.segments)) if rows is None else rows:
            yield row, self.texts[2 * row], self.texts[2 * row + 1]

    def once(self, analyse: Callable[["Batch"], _Result]) -> _Result:
        """Return `analyse(self)`, which is computed once however many checks ask for it."""
        if analyse not in self._results:
            self._results[analyse] = analyse(self)
        return self._results[analyse]

    def original_ranges(self, row: int, side: Side, ranges: Sequence[Range]) -> Sequence[Range]:
        """Return where ranges of `texts` are in the segment's own text."""
        edited = self._edited.get(2 * row + SIDES.index(side))
        return edited.originals(ranges) if edited else ranges

    def _hide_names(self) -> Iterator[tuple[int, TrackedText]]:
        for row, use in self.terms.items():
            if use.names and not (use.missing or use.forbidden):
                segment = self.segments[row]
                yield from enumerate(
                    without_names(segment.source, segment.target, use.names), 2 * row
                )
