"""The true scores of a whole file of parses, summed from those of its blocks."""

from collections import Counter
from collections.abc import Mapping

from refree._util.arrays import ratio

Figures = dict[str, dict[str, float]]
"""For each part of the file, such as `all`, each measure's value."""


class Summary:
    """EVALB's summary of all sentences and of the short ones, or that of CoNLL 2018."""

    def __init__(self) -> None:
        self._sums: dict[str, Counter[str]] = {}

    def add(self, totals: Mapping[str, Counter[str]]) -> None:
        for part, counts in totals.items():
            self._sums.setdefault(part, Counter()).update(counts)

    def figures(self) -> Figures:
        return {part: _figures(counts) for part, counts in self._sums.items()}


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
