"""Compute true scores from references: HTER from post-edits, or a parse's from gold trees."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Unpack

from refree._util.keywords import checked_keywords
from refree.formats.inputs import Data
from refree.formats.outputs import write_rows
from refree.formats.rows import Result
from refree.formats.streams import PathLike
from refree.metrics.gold import Gold
from refree.metrics.parse_summary import Figures, Summary
from refree.options import LabelOptions
from refree.tasks import DEFAULT_TASK, implied_task, task_that_takes
from refree.tasks.protocol import TrueScores


@checked_keywords
def label(
    data: Data, gold: Data | None = None, **options: Unpack[LabelOptions]
) -> Iterator[float | None]:
    """Yield each row's true score from 0 to 1, or None for a row that cannot be compared.

    `gold` has a post-edit or a tree for each row. Without it, `gold_column` is the input's own.
    """
    return (value for block in true_scores(data, gold, options) for value in block.values())


def write_labels(
    data: Data,
    gold: Data | None,
    output: PathLike | None,
    options: LabelOptions,
    *,
    needs_summary: bool = False,
) -> Figures:
    """Write each row with its true score, and return the file's summary if the task has one."""
    blocks = true_scores(data, gold, options, needs_summary=needs_summary)
    summary = Summary()

    def results() -> Iterator[Result]:
        for block in blocks:
            summary.add(block.totals())
            yield from block.results()

    write_rows(results(), output)
    return summary.figures()


def true_scores(
    data: Data, gold: Data | None, options: LabelOptions, *, needs_summary: bool = False
) -> Iterator[TrueScores]:
    """The options, the input or the gold file may show what the task is."""
    asked = [name for name in ("measure", "prm", "strict") if options.get(name)]
    if needs_summary:
        asked.append("summary")
    task = task_that_takes(asked) if asked else implied_task(data, options)
    if task is None and gold is not None:
        task = implied_task(gold, {})
    task = task or DEFAULT_TASK
    standard = replace(
        Gold.of(gold, options),
        strict=bool(options.get("strict")),
        tokenised=options.get("tokenised"),
    )
    return task.true_scores(data, standard, task.reading(options))
