"""The true scores of a whole file of parses."""

from typing import Unpack

from refree._util.keywords import checked_keywords
from refree.formats.inputs import Data
from refree.metrics.parse_summary import Figures, Summary
from refree.options import LabelOptions
from refree.workflows.label import true_scores


@checked_keywords
def summarise(data: Data, gold: Data | None = None, **options: Unpack[LabelOptions]) -> Figures:
    """Return the true scores of a whole file of parses, as shares from 0 to 1."""
    summary = Summary()
    for block in true_scores(data, gold, options, needs_summary=True):
        summary.add(block.totals())
    return summary.figures()
