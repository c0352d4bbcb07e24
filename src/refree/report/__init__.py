"""One self-contained HTML page about a scored job."""

from dataclasses import asdict
from typing import Any, Unpack

import numpy as np

from refree._util.keywords import checked_keywords
from refree._util.progress import bar
from refree.checks import FLAGS
from refree.formats.file_guard import guarding_files
from refree.formats.inputs import Data, is_path
from refree.formats.reading import Reading
from refree.formats.rows import Row
from refree.formats.scored import read_scored
from refree.formats.streams import PathLike, name_of
from refree.formats.writing import open_output
from refree.metrics.regression import mae, pearson, spearman
from refree.model.model import Model, load
from refree.model.scoring import Scorer
from refree.options import ScoringOptions
from refree.records import Arc, Bracket, ErrorSpan, Estimate, Span
from refree.report.pages import page
from refree.scale import Scale
from refree.syntax.trees import Parses, kind_of
from refree.syntax.trees.arcs import Arcs

_MOST_CHARACTERS = 5000


@checked_keywords
@guarding_files()
def write_report(
    data: Data,
    output: PathLike | None,
    model: Model | PathLike | None = None,
    *,
    label: str | None = None,
    scored: bool = False,
    **options: Unpack[ScoringOptions],
) -> None:
    """Score `data` and write the page.

    `label` names true scores, by default those in the column that the model was trained on, if it
    is there. With `scored`, `data` is this model's output already, and is not scored again.
    """
    model = load(model)
    scorer = Scorer.of(model, {**options, "spans": model.marks_spans})
    reading = scorer.reading
    with open_output(output) as stream:
        found = read_scored(data, reading, scorer.fields) if scored else scorer.score(data)
        pairs = bar("Scoring", found, unit="rows")
        rows = [_item(row, one, reading, label, model.label) for row, one in pairs]
        content = {
            "title": name_of(data) if is_path(data) else "refree report",
            "model": model.recipe,
            "scale": asdict(model.scale),
            "meanings": FLAGS,
            "agreement": _agreement(rows, model.scale),
            "rows": rows,
        }
        stream.write(page("report", "refree.report", content))


def _item(row: Row, found: Estimate, reading: Reading, label: str | None, usual: str) -> list[Any]:
    """Return a row of the page, in the order of the column names in report.js."""
    truth = np.nan
    if label or row.has(usual):
        truth = row.number(label or usual, required=False)
    identifier = row.text("id") if row.has("id") else row.metadata.key or str(row.line)
    known = None if np.isnan(truth) else truth
    start = [identifier, found.score, found.low, found.high, found.flags, known]
    findings = [[one.flag, one.severity, one.message] for one in found.findings]
    spans = found.spans or []
    if (segment := row.segment) is not None:
        return [
            *start,
            segment.source,
            _tree(segment.source, segment.parse, spans),
            None,
            None,
            None,
            findings,
        ]
    texts = [row.text(column)[:_MOST_CHARACTERS] for column in reading.text_columns] or ["", ""]
    omissions = [_mark(span) for span in found.omissions or []]
    return [*start, *texts, [_mark(span) for span in spans], found.risk, omissions, findings]


def _mark(span: Span) -> list[Any]:
    kind = [span.severity, span.category] if isinstance(span, ErrorSpan) else []
    return [span.start, span.end, round(span.probability, 2), *kind]


def _tree(words: str, parse: str | None, spans: list[Span]) -> dict[str, Any] | str:
    """Give each bracket or arc its label, its two words and its error probability, or 0."""
    if not parse:
        return ""
    trees = Parses.read([words], [parse], kind_of(parse)).trees
    labels = [trees.names[label] for label in trees.labels.values.tolist()]
    if isinstance(trees, Arcs):
        probabilities = {
            (s.label, s.id, s.head): s.probability for s in spans if isinstance(s, Arc)
        }
        units = zip(labels, range(1, len(labels) + 1), trees.heads.tolist(), strict=True)
    else:
        probabilities = {
            (s.label, s.first, s.last): s.probability for s in spans if isinstance(s, Bracket)
        }
        units = zip(labels, (trees.starts + 1).tolist(), trees.ends.tolist(), strict=True)
    return {kind_of(parse): [[*unit, probabilities.get(unit, 0)] for unit in units]}


def _agreement(rows: list[list[Any]], scale: Scale) -> dict[str, Any] | None:
    table = np.array(
        [(*row[1:4], row[5]) for row in rows if None not in (*row[1:4], row[5])]
    ).reshape(-1, 4)
    if len(table) < 2:
        return None
    scores, low, high, labels = table.T
    found = {
        "n": len(table),
        "pearson": pearson(scores, labels),
        "spearman": spearman(scores, labels),
    }
    if scale.could_hold(labels):
        found |= {
            "mae": mae(scores, labels),
            "coverage": float(((low <= labels) & (labels <= high)).mean()),
        }
    return {
        name: value if value is not None and np.isfinite(value) else None
        for name, value in found.items()
    }
