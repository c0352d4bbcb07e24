"""Read a treebank, and parse gold trees with refree's own parsers to get parses to train on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from refree._util.arrays import Array
from refree._util.progress import note
from refree.errors import InputError
from refree.formats.inputs import Data
from refree.formats.rows import Row
from refree.formats.streams import PathLike
from refree.formats.treebanks.parses import ParseReading, segment_of
from refree.metrics.gold import Gold
from refree.model.parser import GOLD, PARSERS, Parser, load_parser
from refree.records import PARSER_SCORE, Segment
from refree.syntax.trees.words import Words
from refree.text.fingerprints import fingerprints

_JACKKNIFE_FOLDS = 10


def read_treebank(data: Data | None, encoding: str | None) -> list[Segment]:
    if data is None or (isinstance(data, Sequence) and not data):
        return []
    segments = map(segment_of, ParseReading(encoding=encoding).rows(data))
    trees = [segment for segment in segments if segment.parse and not segment.too_long]
    if not trees:
        raise InputError("--treebank holds no tree. Give it the parser's training set.")
    return trees


def _without_sentences(trees: Sequence[Segment], excluded: Array) -> list[Segment]:
    """Leave out the trees whose sentences have one of these fingerprints."""
    is_excluded = np.isin(fingerprints([tree.source for tree in trees]), excluded)
    return [tree for tree, own in zip(trees, is_excluded.tolist(), strict=True) if not own]


def parse_gold_trees(
    rows: list[Row],
    parser: Parser | PathLike,
    gold: Gold,
    treebank: Sequence[Segment],
    threads: int | None,
) -> tuple[list[Row], Gold]:
    """Return rows whose target is the parser's tree, and where their gold trees now are."""
    if gold.is_given:
        raise InputError("with --parser, the input holds the gold trees. Leave out --gold.")
    parsed = []
    for trained, unseen_rows in _parsers_with_unseen_rows(parser, rows, treebank):
        for row, parse in trained.parse_rows(iter(unseen_rows), threads):
            fields = {GOLD: "", **row.fields, **parse}
            # A model must also score this parser's trees from a file of brackets, with no score.
            fields.pop(PARSER_SCORE, None)
            parsed.append(Row(fields, replace(row.origin, format="jsonl"), row.line))
        if gold.measure is None and trained.name == "ccl":
            gold = replace(gold, measure="unlabelled-f1")
    return parsed, replace(gold, column=GOLD)


def _parsers_with_unseen_rows(
    parser: Parser | PathLike, rows: list[Row], treebank: Sequence[Segment]
) -> Iterator[tuple[Parser, list[Row]]]:
    """No parser gets a sentence that it was trained on."""
    trees = list(map(segment_of, rows))
    sentences = [tree.source for tree in trees]
    if not isinstance(parser, str) or parser not in PARSERS:
        parser = parser if isinstance(parser, Parser) else load_parser(parser)
        seen = parser.has_seen(Words(sentences))
        if seen.any():
            note(f"{seen.sum():,} sentences are left out, since the parser was trained on them.")
        yield parser, [row for row, is_seen in zip(rows, seen, strict=True) if not is_seen]
    elif others := _without_sentences(treebank, fingerprints(sentences)):
        yield Parser.learn(parser, others), rows
    else:
        for fold in np.array_split(np.arange(len(rows)), _JACKKNIFE_FOLDS):
            others = _without_sentences(trees, fingerprints([sentences[row] for row in fold]))
            yield Parser.learn(parser, others), [rows[row] for row in fold]
