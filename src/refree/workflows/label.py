"""Compute true scores from references: HTER from post-edits, or a parse's from gold trees."""

from collections.abc import Iterator
from math import isnan
from typing import Any

from refree.formats.inputs import Data
from refree.formats.treebanks.parses import ParseReading, holds_trees
from refree.metrics.parse_scores import Judged, judge
from refree.metrics.post_edit_scores import label_rows


def label(data: Data, gold: Data | None = None, **options: Any) -> Iterator[float | None]:
    """Yield each row's true score, from 0 to 1; see `label_rows` and, for parses, `judge`."""
    judged = judged_parses(data, gold, options)
    if judged is None:
        return (rate for _, rate in label_rows(data, gold, **options))
    return (None if isnan(value) else value for block in judged for value in block.labels.tolist())


def judged_parses(
    data: Data, gold: Data | None, options: dict[str, Any], is_sure: bool = False
) -> Iterator[Judged] | None:
    """Judge the input if it holds parses. If not, take the options for those out of `options`."""
    rules = {name: options.pop(name, None) for name in ("measure", "prm", "strict")}
    rest = {name: options[name] for name in options.keys() - {"gold_column", "tokenised"}}
    reading = ParseReading(**rest)
    if (
        is_sure
        or any(rules.values())
        or holds_trees(data, reading)
        or holds_trees(gold, ParseReading())
    ):
        return judge(data, gold, reading, gold_column=options.get("gold_column"), **rules)
    return None
