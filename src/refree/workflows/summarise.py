"""The true scores of a whole file of parses."""

from collections import Counter
from typing import Any

from refree._util.arrays import ratio
from refree.formats.inputs import Data
from refree.formats.streams import PathLike
from refree.formats.treebanks.parses import ParseReading
from refree.metrics.parse_scores import Judged, judge


class Summary:
    """EVALB's summary of all sentences and of the short ones, or that of CoNLL 2018."""

    def __init__(self) -> None:
        self._sums: dict[str, Counter[str]] = {}

    def add(self, block: Judged) -> None:
        for part, counts in block.totals().items():
            self._sums.setdefault(part, Counter()).update(counts)

    def figures(self) -> dict[str, dict[str, float]]:
        return {part: _figures(counts) for part, counts in self._sums.items()}


def summarise(
    data: Data,
    gold: Data | None = None,
    *,
    gold_column: str | None = None,
    measure: str | None = None,
    prm: PathLike | None = None,
    strict: bool = False,
    **reading: Any,
) -> dict[str, dict[str, float]]:
    """Return the true scores of a whole file of parses, as shares from 0 to 1."""
    summary, how = Summary(), ParseReading(**reading)
    for block in judge(
        data, gold, how, gold_column=gold_column, measure=measure, prm=prm, strict=strict
    ):
        summary.add(block)
    return summary.figures()


def _figures(sums: Counter[str]) -> dict[str, float]:
    def share(part: str, *wholes: str) -> float:
        return float(ratio(len(wholes) * sums[part], sum(sums[whole] for whole in wholes)))

    counts = {name: sums[name] for name in ("sentences", "failed")}
    if "uas" in sums:
        scores = {name: share(name, "gold", "predicted") for name in ("uas", "las")}
        return counts | {"words": sums["predicted"], "gold_words": sums["gold"]} | scores
    return {
        **counts,
        **{name: sums[name] for name in ("errors", "skipped", "valid")},
        "recall": share("matched", "gold"),
        "precision": share("matched", "predicted"),
        "f1": share("matched", "gold", "predicted"),
        **{
            name: share(name, "valid")
            for name in (
                "complete_match",
                "average_crossing",
                "no_crossing",
                "two_or_less_crossing",
            )
        },
        "tagging_accuracy": share("right_tags", "words"),
        **({"leaf_ancestor": share("leaf_ancestor", "valid")} if "leaf_ancestor" in sums else {}),
    }
