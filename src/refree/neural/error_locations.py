"""Where a network finds errors in a row, in the offsets of the user's own text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from refree._util.arrays import Array
from refree.neural.heads import ACCURACY_TAG, ERROR_TAG, MAJOR_TAG, OMITTED_TAG
from refree.neural.network import Network
from refree.neural.predictions import Predictions
from refree.neural.spans import error_spans, means_over, with_neighbours_joined
from refree.neural.subwords import Subwords
from refree.records import RISK_DECIMALS, ErrorSpan, Locations, Segment, Sentence, Span
from refree.text.offsets import Range, TrackedText


def error_locations(
    network: Network, predictions: Predictions, row: int, segment: Segment, device: str
) -> Locations:
    subwords, threshold = network.runtime(device).subwords, network.span_threshold
    if predictions.risks is None:
        offsets = subwords.offsets(segment.target)
        errors = predictions.target_errors[row]
        return Locations(error_spans(segment.target, offsets, errors, threshold))

    pair, judgements = predictions.pairs[row], predictions.of_groups[row]
    source_ranges, target_ranges = zip(*pair.groups, strict=True)
    source_parts = _parts(pair.source, source_ranges, predictions.source, row, subwords)
    target_parts = _parts(pair.target, target_ranges, predictions.target, row, subwords)
    spans: list[Span] = []
    omissions: list[Span] = []
    for source, target, judgement in zip(source_parts, target_parts, judgements, strict=True):
        if not (source.text and target.text):
            omissions += [source.whole()] if source.text else []
            spans += [_rated(target.whole(), 1, 1)] if target.text else []
        # Within one language, words that stay as they were look untranslated to the network.
        elif not pair.is_adaptation or judgement.risk > 0.5:
            spans += _errors(target, threshold)
            omissions += _omissions(source, threshold)

    sentences = [
        Sentence(
            *_original(pair.source, source),
            *_original(pair.target, target),
            score=round(judgement.score, 1),
            risk=round(judgement.risk, RISK_DECIMALS),
        )
        for (source, target), judgement in zip(pair.groups, judgements, strict=True)
    ]
    return Locations(
        [_in_original(span, pair.target, segment.target) for span in spans],
        [_in_original(span, pair.source, segment.source) for span in omissions],
        sentences if len(sentences) > 1 else [],
    )


@dataclass(frozen=True)
class _Part:
    """One side of a group of sentences, with the network's outputs for its subwords."""

    text: str
    start: int
    offsets: list[Range]
    probabilities: dict[str, Array]

    def marked_words(self, tag: str, threshold: float) -> list[Span]:
        return error_spans(self.text, self.offsets, self.probabilities[tag], threshold)

    def whole(self) -> Span:
        return Span(self.start, self.start + len(self.text), self.text, 1.0)

    def placed(self, span: Span) -> Span:
        """Return a span of this part as one of the whole cleaned text."""
        return replace(span, start=self.start + span.start, end=self.start + span.end)


def _parts(
    cleaned: TrackedText,
    ranges: Sequence[Range],
    outputs: dict[str, list[Array]],
    row: int,
    subwords: Subwords,
) -> Iterator[_Part]:
    done = 0
    for start, end in ranges:
        text = cleaned.text[start:end]
        offsets = subwords.offsets(text)
        own = {tag: rows[row][done : done + len(offsets)] for tag, rows in outputs.items()}
        yield _Part(text, start, offsets, own)
        done += len(offsets)


def _errors(target: _Part, threshold: float) -> list[Span]:
    words = target.marked_words(ERROR_TAG, threshold)
    if not words:
        return []
    starts, ends = np.array([(word.start, word.end) for word in words]).T
    major, accuracy = (
        means_over(starts, ends, len(target.text), target.offsets, target.probabilities[tag])
        for tag in (MAJOR_TAG, ACCURACY_TAG)
    )
    return list(map(_rated, map(target.placed, words), major, accuracy))


def _omissions(source: _Part, threshold: float) -> list[Span]:
    words = source.marked_words(OMITTED_TAG, threshold)
    phrases = with_neighbours_joined(words, source.text)
    return [source.placed(span) for span in phrases if any(map(str.isalnum, span.text))]


def _rated(span: Span, major: float, accuracy: float) -> ErrorSpan:
    return ErrorSpan(
        span.start,
        span.end,
        span.text,
        span.probability,
        severity="major" if major > 0.5 else "minor",
        category="accuracy" if accuracy > 0.5 else "fluency",
    )


def _in_original(span: Span, cleaned: TrackedText, original: str) -> Span:
    start, end = cleaned.original(span.start, span.end)
    return replace(span, start=start, end=end, text=original[start:end])


def _original(cleaned: TrackedText, extent: Range) -> Range:
    start, end = cleaned.original(*extent)
    return (start, end) if extent[0] < extent[1] else (end, end)
