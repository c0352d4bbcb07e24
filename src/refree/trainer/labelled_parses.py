"""Read parses for training, with their labels or with gold trees to compute those from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, takewhile

import numpy as np

from refree._util.arrays import Array
from refree._util.progress import note
from refree.errors import InputError
from refree.features.batch import LINKS
from refree.features.families import FAMILIES
from refree.formats.inputs import Data
from refree.formats.rows import Row
from refree.formats.streams import PathLike
from refree.formats.treebanks.parses import ALREADY_READ, ParseReading, segment_of
from refree.metrics.parse_scores import judge
from refree.model.parser import GOLD, PARSERS, Parser, load_parser
from refree.model.recipes import Recipe
from refree.records import PARSE, PARSER_SCORE, SECOND_PARSE, SOURCE, Segment
from refree.syntax.trees.words import Words
from refree.text.fingerprints import fingerprints
from refree.text.ragged import Ragged
from refree.trainer.labelled_rows import (
    LEAST_ROWS,
    Labelled,
    checked_labels,
    is_within_limit,
    name_of_input,
)

_JACKKNIFE_FOLDS = 10
_RUN_SENTENCES, _LEAST_RUNS = 25, 50


@dataclass(frozen=True)
class Truth:
    """Where the labels of parses come from, if not from a column."""

    gold: Data | None = None
    gold_column: str | None = None
    measure: str | None = None
    prm: PathLike | None = None
    parser: Parser | PathLike | None = None
    """refree's own, which parses the input. That is then the gold trees."""


def read_treebank(data: Data | None, encoding: str | None) -> list[Segment]:
    if data is None or (isinstance(data, Sequence) and not data):
        return []
    segments = map(segment_of, ParseReading(encoding=encoding).rows(data))
    trees = [segment for segment in segments if segment.parse and not segment.too_long]
    if not trees:
        raise InputError("--treebank holds no tree. Give it the parser's training set.")
    return trees


def without_sentences(trees: Sequence[Segment], barred: Array) -> list[Segment]:
    """Leave out the trees whose sentences have one of these fingerprints."""
    is_barred = np.isin(fingerprints([tree.source for tree in trees]), barred)
    return [tree for tree, own in zip(trees, is_barred.tolist(), strict=True) if not own]


def read_labelled_parses(
    data: Data,
    reading: ParseReading,
    recipe: Recipe,
    label: str,
    group: str | None,
    truth: Truth,
    treebank: Sequence[Segment],
    threads: int | None,
) -> Labelled:
    """Failed parses are left out: they score 0 by rule."""
    parts = [part for name in recipe.families for part in FAMILIES[name].parts]
    reading = replace(reading, needs_trees=any(PARSE in part.reads for part in parts))
    needed, name = [*([group] if group else []), *recipe.columns], name_of_input(data, [])
    if truth.parser is not None:
        data, truth = _parsed_by_refree(data, reading, truth, treebank, threads)
        reading = replace(reading, source_column="source", target_column="target")
    rows, labels, judged = _with_labels(data, reading, label, needed, truth)
    usable = [
        place
        for place, row in enumerate(rows)
        if segment_of(row).source and segment_of(row).parse != "" and not np.isnan(labels[place])
        if is_within_limit(row, segment_of(row))
    ]
    if len(usable) < len(rows):
        note(f"{len(rows) - len(usable):,} failed parses or empty rows are left out of training.")
    rows, kept = [rows[place] for place in usable], np.array(usable, np.int64)
    labels = checked_labels(labels[kept].tolist(), name, label, LEAST_ROWS)
    inputs: list[str] = [SOURCE, *[PARSE] * reading.needs_trees, *{LINKS} & {*recipe.families}]
    inputs += _extras(rows[0]) if any(part.welcomes for part in parts) else []
    reading = reading.expecting(inputs)
    numbers = [*recipe.columns, *(name for name in inputs if name.startswith(PARSER_SCORE))]
    segments = [reading.segment(row, numbers) for row in rows]
    if not any(segment.second_parse for segment in segments):
        inputs = [name for name in inputs if name != SECOND_PARSE]
    labelled = Labelled(segments, labels, _groups(rows, group), inputs=tuple(inputs))
    if judged is None:
        return replace(labelled, sizes=Words([one.source for one in segments]).keys.lengths)
    measure, right, sizes = judged
    weights = None if measure == "leaf-ancestor" else sizes[kept]
    return replace(labelled, measure=measure, right=right.take(kept), sizes=weights)


def _with_labels(
    data: Data, reading: ParseReading, label: str, needed: Sequence[str], truth: Truth
) -> tuple[list[Row], Array, tuple[str, Ragged, Array] | None]:
    if truth.gold is None and truth.gold_column is None:
        rows = list(reading.rows(data, label, *needed))
        if rows and not rows[0].has(label) and rows[0].origin.format in ("mrg", "conllu"):
            raise InputError(
                f"{rows[0].origin.name} has no labels. Give the true trees with --gold FILE or, if "
                "these are the true trees, have refree parse them with --parser."
            )
        return rows, np.array([row.number(label) for row in rows]), None
    gold, column = truth.gold, truth.gold_column
    blocks = list(
        judge(data, gold, reading, gold_column=column, measure=truth.measure, prm=truth.prm)
    )
    if not blocks:
        return [], np.empty(0), None
    rows = [row for block in blocks for row in block.rows()]
    sizes = np.concatenate([block.counts[1] + block.counts[2] for block in blocks])
    judged = (
        blocks[0].measure,
        Ragged.join([block.right() for block in blocks]),
        np.maximum(sizes, 1),
    )
    return rows, np.concatenate([block.labels for block in blocks]), judged


def _extras(row: Row) -> list[str]:
    """Name the second parse and the parser's scores, if the row has them."""
    segment, names = segment_of(row), (f"{PARSER_SCORE}_{n}".removesuffix("_1") for n in count(1))
    scores = takewhile(lambda name: name in segment.numbers or row.has(name), names)
    return [*[SECOND_PARSE] * (segment.second_parse is not None), *scores]


def _groups(rows: Sequence[Row], column: str | None) -> Array:
    """Neighbours mostly share a document, so by default short runs of them stay together."""
    run = min(max(len(rows) // _LEAST_RUNS, 1), _RUN_SENTENCES)
    names = [
        (row.text(column).strip() or f"\0{place}") if column else place // run
        for place, row in enumerate(rows)
    ]
    groups = np.unique(np.array(names, object), return_inverse=True)[1]
    # A repeat joins its first occurrence. Linking their groups would chain all documents by "Yes."
    prints = fingerprints([segment_of(row).source for row in rows])
    _, firsts, same = np.unique(prints, return_index=True, return_inverse=True)
    return np.unique(groups[firsts[same]], return_inverse=True)[1]


def _parsed_by_refree(
    data: Data,
    reading: ParseReading,
    truth: Truth,
    treebank: Sequence[Segment],
    threads: int | None,
) -> tuple[list[Row], Truth]:
    if truth.gold is not None or truth.gold_column is not None:
        raise InputError("with --parser, the input holds the gold trees. Leave out --gold.")
    plain = replace(reading, needs_trees=True, **ALREADY_READ)
    rows, parsed = list(plain.rows(data)), list[Row]()
    for parser, own in _parsers_with_new_rows(truth.parser, rows, treebank):
        for row, fields in parser.parse_rows(iter(own), threads):
            # A model must also score this parser's trees from a file of brackets, with no score.
            fields = {GOLD: "", **row.fields, **fields}
            fields.pop(PARSER_SCORE, None)
            parsed.append(Row(fields, replace(row.origin, format="jsonl"), row.line))
        truth = replace(truth, measure=truth.measure or {"ccl": "unlabelled-f1"}.get(parser.name))
    return parsed, replace(truth, gold_column=GOLD)


def _parsers_with_new_rows(
    parser: Parser | PathLike | None, rows: list[Row], treebank: Sequence[Segment]
) -> Iterator[tuple[Parser, list[Row]]]:
    """No parser gets a sentence that it was trained on."""
    trees = list(map(segment_of, rows))
    sentences = [tree.source for tree in trees]
    if not isinstance(parser, str) or parser not in PARSERS:
        assert parser is not None
        parser = parser if isinstance(parser, Parser) else load_parser(parser)
        seen = parser.has_seen(Words(sentences))
        if seen.any():
            note(f"{seen.sum():,} sentences are left out, since the parser was trained on them.")
        yield parser, [row for row, is_seen in zip(rows, seen, strict=True) if not is_seen]
    elif others := without_sentences(treebank, fingerprints(sentences)):
        yield Parser.learn(parser, others), rows
    else:
        for fold in np.array_split(np.arange(len(rows)), _JACKKNIFE_FOLDS):
            others = without_sentences(trees, fingerprints([sentences[row] for row in fold]))
            yield Parser.learn(parser, others), [rows[row] for row in fold]
