"""Rank systems by their mean score on the same sources, with a paired bootstrap (Koehn 2004)."""

from collections import Counter, defaultdict
from itertools import combinations
from typing import Any, Unpack

import numpy as np

from refree._util.arrays import Array
from refree._util.keywords import checked_keywords
from refree._util.progress import bar, note
from refree.errors import InputError
from refree.formats.inputs import Data
from refree.formats.streams import PathLike
from refree.model.model import Model, load
from refree.model.scoring import Scorer
from refree.options import ScoringOptions

SIGNIFICANCE = 0.05

_RESAMPLES = 1000


@checked_keywords
def compare(
    data: Data,
    model: Model | PathLike | None = None,
    *,
    system_column: str = "system",
    seed: int = 0,
    **options: Unpack[ScoringOptions],
) -> dict[str, Any]:
    """Return the systems, best first, and the p-value of each pair's difference.

    `data` has a row for each system's translation of each source, as `read_aligned` gives.
    """
    scorer = Scorer.of(load(model), options)
    seen = Counter[tuple[str, str]]()
    scores: dict[str, dict[tuple[str, int], float]] = defaultdict(dict)
    for row, found in bar("Scoring", scorer.score(data), unit="rows"):
        system = row.text(system_column) if row.has(system_column) else ""
        source = row.text(scorer.reading.source_column)
        # A source that recurs is paired with the same occurrence in the other systems.
        seen[system, source] += 1
        if found.score is not None and source.strip():
            scores[system][source, seen[system, source]] = found.score
    if len(scores) < 2:
        raise InputError(
            "there is only one system to compare. Give several files after -t, or a table with a "
            f"column '{system_column}'."
        )
    every = dict.fromkeys(key for own in scores.values() for key in own)
    shared = [key for key in every if all(key in own for own in scores.values())]
    if len(shared) < 2:
        raise InputError(
            "the systems share too few sources. Give their translations of the same text."
        )
    if len(shared) < len(every):
        note(
            f"{len(every) - len(shared):,} sources are left out, since not every system has a "
            "score for them."
        )
    table = np.array([[own[key] for key in shared] for own in scores.values()])
    return ranking(list(scores), table, scorer.model.scale.lower_is_better, seed)


def ranking(
    systems: list[str], scores: Array, lower_is_better: bool, seed: int = 0
) -> dict[str, Any]:
    """`scores` has a row for each system and a column for each source."""
    order = np.argsort(scores.mean(axis=1) * (1 if lower_is_better else -1), kind="stable")
    systems = [systems[place] for place in order]
    scores = scores[order]
    means = scores.mean(axis=1)
    size = scores.shape[1]
    draw = np.random.default_rng(seed)
    resampled = np.array(
        [scores[:, draw.integers(size, size=size)].mean(axis=1) for _ in range(_RESAMPLES)]
    )
    pairs = []
    ranks = [1] * len(systems)
    for better, worse in combinations(range(len(systems)), 2):
        gap = means[better] - means[worse]
        gaps = resampled[:, better] - resampled[:, worse]
        # Two-sided, with the resampled gaps moved to a mean of zero.
        p = (1 + (np.abs(gaps - gap) >= abs(gap)).sum()) / (1 + _RESAMPLES)
        ranks[worse] += int(p < SIGNIFICANCE)
        pairs.append(
            {
                "better": systems[better],
                "worse": systems[worse],
                "difference": float(gap),
                "p": float(p),
            }
        )
    ends = np.quantile(resampled, [0.025, 0.975], axis=0).T.tolist()
    rows = zip(systems, ranks, means.tolist(), ends, strict=True)
    found = [
        {"system": name, "rank": rank, "score": mean, "low": low, "high": high}
        for name, rank, mean, (low, high) in rows
    ]
    return {"n": size, "systems": found, "pairs": pairs}
