"""Choose the best of several candidate translations of each source."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Unpack

import numpy as np

from refree._util.arrays import Array
from refree._util.keywords import checked_keywords
from refree._util.progress import bar, note
from refree.errors import InputError
from refree.formats.estimate_fields import values_of
from refree.formats.inputs import Data
from refree.formats.outputs import write_rows
from refree.formats.reading import Reading
from refree.formats.row_languages import RowLanguages
from refree.formats.rows import Result, Row
from refree.formats.streams import PathLike
from refree.model.model import Model, load
from refree.model.scoring import Scored, Scorer
from refree.options import ScoringOptions
from refree.records import Estimate
from refree.scale import Scale

_NGRAM = 4


class Weights(NamedTuple):
    """In standard deviations of the model's labels. experiments/best.py measures them."""

    risk: float = 1.0
    agreement: float = 1.0
    error: float = 1.0


@dataclass(frozen=True)
class Candidate:
    fields: dict[str, Any]
    """Its row of the input."""
    estimate: Estimate


@dataclass(frozen=True)
class Choice:
    """The candidates of one source, best first."""

    candidates: list[Candidate]

    @property
    def best(self) -> Candidate:
        return self.candidates[0]


@checked_keywords
def best(
    data: Data,
    model: Model | PathLike | None = None,
    *,
    group: str | None = None,
    **options: Unpack[ScoringOptions],
) -> list[Choice]:
    """Return a choice for each source, in the input's order. Every row is in exactly one.

    Rows are candidates for one source if they have the same value in the column `group` or, by
    default, the same source.
    """
    return [
        Choice([Candidate(dict(row.fields), estimate) for row, estimate in ranked])
        for ranked in _ranked_groups(Scorer.of(load(model), options), data, group)
    ]


def write_best(
    scorer: Scorer, data: Data, group: str | None, output: PathLike | None, every_row: bool
) -> None:
    """Write each source's best row or, with `every_row`, all rows with their ranks."""
    sizes: list[int] = []

    def results() -> Iterator[Result]:
        for ranked in _ranked_groups(scorer, data, group):
            sizes.append(len(ranked))
            for rank, (row, estimate) in enumerate(ranked if every_row else ranked[:1], 1):
                own = {"rank": rank} if every_row else {"candidates": len(ranked)}
                yield row, values_of(estimate, scorer.fields) | own

    write_rows(results(), output, source=data, reading=scorer.reading)
    if not every_row:
        note(
            f"Chose {len(sizes):,} of {sum(sizes):,} candidates, one for each source. "
            "--all writes the others too."
        )


def _ranked_groups(scorer: Scorer, data: Data, column: str | None) -> Iterator[list[Scored]]:
    reading = scorer.reading
    if not reading.has_text:
        raise InputError("this model reads no text, so it cannot choose among texts. Use another.")
    rows = list(scorer.read(data, *([column] if column else [])))
    keys = list(_group_keys(rows, column, reading))
    if len(set(keys)) == len(keys) > 1:
        note(
            "No source has more than one candidate. Give several files after -t, or name the "
            "column that candidates share with --group."
        )
    groups: dict[Hashable, list[Scored]] = defaultdict(list)
    scored = bar("Scoring", scorer.score_rows(rows), unit="rows")
    for key, candidate in zip(keys, scored, strict=True):
        groups[key].append(candidate)
    for candidates in groups.values():
        targets = ["" if row.skip else row.text(reading.target_column) for row, _ in candidates]
        estimates = [estimate for _, estimate in candidates]
        yield [candidates[place] for place in ranking(targets, estimates, scorer.model.scale)]


def _group_keys(rows: Sequence[Row], column: str | None, reading: Reading) -> Iterator[Hashable]:
    occurrences = Counter[Hashable]()
    row_languages = RowLanguages(None, (reading.source_column, reading.target_column))
    for row in rows:
        # Translations into different languages do not compete.
        languages = row_languages.of(row)
        if column:
            if not (value := row.text(column).strip()):
                raise InputError(f"{row.place}: '{column}' is empty. Give each row its group.")
            yield value, languages
            continue
        source = " ".join(row.text(reading.source_column).split())
        key = (source, row.metadata.key, row.metadata.context, languages)
        # With a file for each system, a source that recurs needs a choice at each of its places.
        if row.fields.get("system") == row.origin.name:
            occurrences[row.origin.name, key] += 1
        yield key, occurrences[row.origin.name, key]


def ranking(
    targets: Sequence[str],
    estimates: Sequence[Estimate],
    scale: Scale,
    weights: Weights = Weights(),  # noqa: B008
) -> list[int]:
    """Return the candidates' places, best first. Those with no score come last."""
    scored = [place for place, estimate in enumerate(estimates) if estimate.score is not None]
    unscored = [place for place, estimate in enumerate(estimates) if estimate.score is None]
    if len(scored) < 2:
        return scored + unscored
    merits = _merits([targets[n] for n in scored], [estimates[n] for n in scored], scale, weights)
    return [scored[n] for n in np.argsort(-merits.round(9), kind="stable")] + unscored


def _merits(
    targets: Sequence[str], estimates: Sequence[Estimate], scale: Scale, weights: Weights
) -> Array:
    scores = np.array([estimate.score for estimate in estimates], float)
    risks = np.array([estimate.risk or 0 for estimate in estimates], float)
    errors = np.array(
        [sum(found.severity == "error" for found in one.findings) for one in estimates]
    )
    return (
        (-scores if scale.lower_is_better else scores) / scale.deviation
        - weights.risk * risks
        + weights.agreement * agreements(targets)
        - weights.error * errors
    )


def agreements(texts: Sequence[str]) -> Array:
    """Return each text's mean cosine with the others, over character n-grams, in linear time."""
    vectors = list(map(_unit_vector, texts))
    total: dict[str, float] = defaultdict(float)
    for vector in vectors:
        for ngram, weight in vector.items():
            total[ngram] += weight
    sums = [
        sum(weight * (total[ngram] - weight) for ngram, weight in vector.items())
        for vector in vectors
    ]
    return np.array(sums) / (len(texts) - 1)


def _unit_vector(text: str) -> dict[str, float]:
    padded = f" {' '.join(text.split())} "
    counts = Counter(padded[n : n + _NGRAM] for n in range(max(len(padded) - _NGRAM, 0) + 1))
    norm = math.hypot(*counts.values())
    return {ngram: count / norm for ngram, count in counts.items()}
