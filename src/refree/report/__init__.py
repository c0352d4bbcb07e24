"""One self-contained HTML page about a scored job."""

import base64
import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict
from importlib.resources import files
from typing import Any

import numpy as np

from refree.checks import FLAGS
from refree.errors import InputError
from refree.formats.fields import Reading
from refree.formats.inputs import Data, is_path
from refree.formats.rows import Row
from refree.formats.streams import PathLike, name_of, open_output, refuse_to_overwrite
from refree.metrics.regression import mae, pearson, spearman
from refree.model import Model, load
from refree.progress import bar
from refree.scale import Scale
from refree.segment import Arc, Bracket, Estimate, Span
from refree.trees import Parses, kind_of
from refree.trees.arcs import Arcs

_MOST_CHARACTERS = 5000


def write_report(
    data: Data,
    output: PathLike | None,
    model: Model | PathLike | None = None,
    *,
    label: str | None = None,
    scored: bool = False,
    **options: Any,
) -> None:
    """Score `data` and write the page. The options are those of `Model.score`.

    `label` names true scores, by default those in the column that the model was trained on, if it
    is there. With `scored`, `data` is this model's output already, and is not scored again.
    """
    model = load(model)
    refuse_to_overwrite(output, [data] if is_path(data) else [])
    reading = model.reading(options)
    with open_output(output) as stream:
        found = (
            _read_scores(data, reading)
            if scored
            else model.score_rows(data, spans=model.marks_spans, **options)
        )
        rows = [
            _item(row, one, reading, label, model.label)
            for row, one in bar("Scoring", found, unit="rows")
        ]
        content = {
            "title": name_of(data) if is_path(data) else "refree report",
            "model": model.recipe,
            "scale": asdict(model.scale),
            "meanings": FLAGS,
            "agreement": _agreement(rows, model.scale),
            "rows": rows,
        }
        stream.write(page("report", "refree.report", content))


def page(name: str, package: str, content: Any = None) -> str:
    """Put a page together. Its policy lets only its own script run, and nothing load."""
    html, script = (
        files(package).joinpath(f"{name}.{kind}").read_text("utf-8") for kind in ("html", "js")
    )
    style = files(__name__).joinpath("style.css").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        "default-src 'none'; connect-src 'self'; style-src 'unsafe-inline'; script-src "
        f"'sha256-{digest}'"
    )
    # With no < in it, no text can close the element that holds it.
    data = json.dumps(content, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    head = f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n<style>{style}</style>'
    tail = (
        f'<script type="application/json" id="content">{data}</script>\n<script>{script}</script>'
    )
    return html.replace("<!-- head -->", head).replace("<!-- scripts -->", tail)


def _read_scores(data: Data, reading: Reading) -> Iterator[tuple[Row, Estimate]]:
    for row in reading.rows(data, "score", "low", "high", "flags"):
        prefix = "refree_" * row.has("refree_score")
        numbers = (
            row.number(f"{prefix * row.has(prefix + n)}{n}", required=False)
            for n in ("score", "low", "high")
        )
        score, low, high = (None if np.isnan(number) else number for number in numbers)
        flags, spans = row.value("flags") or [], row.value("spans") if row.has("spans") else []
        try:
            spans = json.loads(spans or "[]") if isinstance(spans, str) else spans or []
            kinds = [Bracket if "first" in one else Arc if "head" in one else Span for one in spans]
            marks = [kind(**one) for kind, one in zip(kinds, spans, strict=True)]
        except (ValueError, TypeError) as error:
            raise InputError(
                f"{row.place}: its spans are not refree's. Leave out --scored."
            ) from error
        yield (
            row,
            Estimate(
                score,
                low,
                high,
                flags.split() if isinstance(flags, str) else list(map(str, flags)),
                marks,
            ),
        )


def _item(row: Row, found: Estimate, reading: Reading, label: str | None, usual: str) -> list[Any]:
    """Return id, score, low, high, flags, label, source, target or tree, and the doubtful parts."""
    truth = np.nan
    if label or row.has(usual):
        truth = row.number(label or usual, required=False)
    identifier = row.text("id") if row.has("id") else str(row.line)
    start = [
        identifier,
        found.score,
        found.low,
        found.high,
        found.flags,
        None if np.isnan(truth) else truth,
    ]
    if row.segment is not None:
        return [
            *start,
            row.segment.source,
            _tree(row.segment.source, row.segment.parse, found.spans or []),
            None,
        ]
    source, target = (
        (row.text(column)[:_MOST_CHARACTERS] for column in reading.text_columns)
        if reading.has_text
        else ("", "")
    )
    return [
        *start,
        source,
        target,
        [[s.start, s.end, round(s.probability, 2)] for s in found.spans or ()],
    ]


def _tree(words: str, parse: str | None, spans: list[Span]) -> dict[str, Any] | str:
    """Give each bracket or arc its label, its two words and its doubt, or 0."""
    if not parse:
        return ""
    trees = Parses.read([words], [parse], kind_of(parse)).trees
    labels = [trees.names[label] for label in trees.labels.values.tolist()]
    if isinstance(trees, Arcs):
        doubts = {(s.label, s.id, s.head): s.probability for s in spans if isinstance(s, Arc)}
        units = zip(labels, range(1, len(labels) + 1), trees.heads.tolist(), strict=True)
    else:
        doubts = {
            (s.label, s.first, s.last): s.probability for s in spans if isinstance(s, Bracket)
        }
        units = zip(labels, (trees.starts + 1).tolist(), trees.ends.tolist(), strict=True)
    return {kind_of(parse): [[*unit, doubts.get(unit, 0)] for unit in units]}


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
