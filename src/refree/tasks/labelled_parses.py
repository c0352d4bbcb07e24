"""Read parses for training, with their labels or with gold trees to compute those from."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count, takewhile

import numpy as np

from refree._util.arrays import Array
from refree._util.progress import note
from refree.errors import InputError
from refree.features.families import FAMILIES
from refree.formats.inputs import Data
from refree.formats.rows import Row
from refree.formats.treebanks.parses import ParseReading, segment_of
from refree.metrics.parse_scores import ParseScores, score_parses
from refree.records import PARSE, PARSER_SCORE, SECOND_PARSE, SOURCE
from refree.syntax.trees.words import Words
from refree.tasks.labelled_rows import (
    LEAST_ROWS,
    Labelled,
    LabelRequest,
    checked_labels,
    is_within_limit,
    name_of_input,
    refuse_label_as_feature,
)
from refree.text.fingerprints import fingerprints
from refree.text.ragged import Ragged

_RUN_SENTENCES, _LEAST_RUNS = 25, 50


def read_labelled_parses(data: Data, request: LabelRequest, reading: ParseReading) -> Labelled:
    """Failed parses are left out: they score 0 by rule."""
    refuse_label_as_feature(request.label, request.columns)
    parts = [part for name in request.families for part in FAMILIES[name].parts]
    reading = replace(reading, needs_trees=any(PARSE in part.reads for part in parts))
    blocks: list[ParseScores] = []
    if request.gold.is_given:
        blocks = list(score_parses(data, request.gold, reading))
        rows = [row for block in blocks for row in block.rows()]
        all_labels = [label for block in blocks for label in block.labels.tolist()]
    else:
        rows = _rows_with_labels(data, request, reading)
        all_labels = [row.number(request.label) for row in rows]
    name = name_of_input(data, rows)
    kept = [place for place, row in enumerate(rows) if _is_usable(row, all_labels[place])]
    if len(kept) < len(rows):
        note(f"{len(rows) - len(kept):,} failed parses or empty rows are left out of training.")
    rows = [rows[place] for place in kept]
    labels = checked_labels([all_labels[place] for place in kept], name, request.label, LEAST_ROWS)

    inputs: list[str] = [SOURCE]
    if reading.needs_trees:
        inputs.append(PARSE)
    inputs += [added for family in request.families for added in FAMILIES[family].adds_inputs]
    if any(part.also_uses for part in parts):
        inputs += _optional_inputs(rows[0])
    reading = reading.for_model(inputs)
    numbers = [*request.columns, *(name for name in inputs if name.startswith(PARSER_SCORE))]
    segments = [reading.segment(row, numbers) for row in rows]
    if not any(segment.second_parse for segment in segments):
        inputs = [name for name in inputs if name != SECOND_PARSE]

    groups = _groups(rows, request.group)
    labelled = Labelled(request.label, segments, labels, groups, inputs=tuple(inputs))
    if blocks:
        return _with_units(labelled, blocks, np.array(kept, np.int64))
    return replace(labelled, sizes=Words([segment.source for segment in segments]).keys.lengths)


def _rows_with_labels(data: Data, request: LabelRequest, reading: ParseReading) -> list[Row]:
    rows = list(reading.rows(data, request.label, *request.other_columns))
    if rows and not rows[0].has(request.label) and rows[0].origin.format in ("mrg", "conllu"):
        raise InputError(
            f"{rows[0].origin.name} has no labels. Give the true trees with --gold FILE or, if "
            "these are the true trees, have refree parse them with --parser."
        )
    return rows


def _is_usable(row: Row, label: float) -> bool:
    segment = segment_of(row)
    if not segment.source or segment.parse == "" or np.isnan(label):
        return False
    return is_within_limit(row, segment)


def _with_units(labelled: Labelled, blocks: Sequence[ParseScores], kept: Array) -> Labelled:
    """Add which brackets or arcs are right, and each sentence's weight in a file's score."""
    measure = blocks[0].measure
    right = Ragged.join([block.right() for block in blocks]).take(kept)
    units = np.concatenate([block.counts[1] + block.counts[2] for block in blocks])
    sizes = None if measure == "leaf-ancestor" else np.maximum(units, 1)[kept]
    return replace(labelled, measure=measure, right=right, sizes=sizes)


def _optional_inputs(row: Row) -> list[str]:
    """Name the second parse and the parser's scores, if the row has them."""
    segment = segment_of(row)
    names = (f"{PARSER_SCORE}_{number}".removesuffix("_1") for number in count(1))
    scores = list(takewhile(lambda name: name in segment.numbers or row.has(name), names))
    return scores if segment.second_parse is None else [SECOND_PARSE, *scores]


def _groups(rows: Sequence[Row], column: str | None) -> Array:
    """Neighbours mostly share a document, so by default short runs of them stay together."""
    run = min(max(len(rows) // _LEAST_RUNS, 1), _RUN_SENTENCES)
    names = [
        (row.text(column).strip() or f"\0{place}") if column else place // run
        for place, row in enumerate(rows)
    ]
    groups = np.unique(np.array(names, object), return_inverse=True)[1]
    # A repeat joins its first occurrence. Linking their groups would chain all documents by "Yes."
    hashes = fingerprints([segment_of(row).source for row in rows])
    _, firsts, same = np.unique(hashes, return_index=True, return_inverse=True)
    return np.unique(groups[firsts[same]], return_inverse=True)[1]
