"""A parser that refree has trained."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import Any, Unpack

import numpy as np

from refree._util.arrays import Array
from refree._util.keywords import checked_keywords
from refree._util.progress import note
from refree._util.schema import Hashes
from refree._util.storage import stored
from refree._util.threads import map_in_order
from refree.errors import InputError, ModelError
from refree.formats.file_guard import remember_inputs, remembering_inputs
from refree.formats.inputs import Data, each_input
from refree.formats.rows import Row, find_column
from refree.formats.streams import PathLike
from refree.formats.treebanks.parses import ParseReading, segment_of
from refree.model.folder import files_of_model, read_model, write_model
from refree.options import FileOptions
from refree.records import MAX_CHARACTERS, PARSER_SCORE, Segment, in_batches
from refree.syntax.parsers.ccl import Ccl
from refree.syntax.parsers.pcfg import Pcfg
from refree.syntax.trees import BRACKETS, Parses, kind_of
from refree.syntax.trees.notation import write_trees
from refree.syntax.trees.words import Words
from refree.text.keytable import KeyTable
from refree.text.tokens import looks_tokenised

PARSERS = ("ccl", "pcfg")
GOLD = "gold"
"""The field that keeps the tree which a parsed sentence came with."""


@stored("parser")
@dataclass(frozen=True, repr=False, eq=False)
class Parser:
    """Get one from `refree.train_parser` or `refree.load_parser`."""

    grammar: Ccl | Pcfg
    fingerprints: Hashes
    """Hashes of the sentences that it was trained on."""

    def __repr__(self) -> str:
        return f"<refree parser: {self.name}, from {len(self.fingerprints):,} sentences>"

    @property
    def name(self) -> str:
        return "pcfg" if isinstance(self.grammar, Pcfg) else "ccl"

    @staticmethod
    def learn(name: str, segments: Sequence[Segment]) -> "Parser":
        if name not in PARSERS:
            raise InputError(f"there is no parser '{name}'. Choose from {', '.join(PARSERS)}.")
        usable = [segment for segment in segments if segment.source and not segment.too_long]
        words = Words([segment.source for segment in usable])
        grammar = None
        trees = [segment.parse or "" for segment in usable]
        if not usable:
            raise InputError("there is no sentence for the parser to learn from. Give it some.")
        if name == "pcfg":
            if kind_of(next(filter(None, trees), "")) != BRACKETS:
                raise InputError("a PCFG learns from bracketed trees. Give it a treebank of those.")
            parses = Parses.read(words.sentences, trees, BRACKETS)
            grammar = Pcfg.train(parses.brackets, parses.words)
        return Parser(grammar or Ccl.train(words), words.fingerprints())

    @checked_keywords
    def parse(
        self, data: Data, *, threads: int | None = None, **options: Unpack[FileOptions]
    ) -> Iterator[dict[str, Any]]:
        """Yield each sentence's fields, with its words as `source` and its tree as `target`.

        `data` is text or a treebank, whose own tree becomes `gold`. A PCFG adds the tree's natural
        log probability as `parser_score`.
        """
        how = ParseReading.of(options)
        for row, fields in self.parse_rows(read_sentences(data, how), threads):
            replaced = [how.source_column, how.target_column, "source", *list(fields)[1:]]
            taken = {find_column(name, row.fields) for name in replaced}
            yield {name: row.fields[name] for name in row.fields if name not in taken} | fields

    def parse_rows(
        self, rows: Iterator[Row], threads: int | None
    ) -> Iterator[tuple[Row, dict[str, Any]]]:
        def parse(batch: tuple[list[Row], list[Segment]]) -> Any:
            words = Words(["" if one.too_long else one.source for one in batch[1]])
            trees, scores = self.grammar.parse(words)
            logs = None if scores is None else np.round(scores, 4).tolist()
            return batch, write_trees(trees, words), logs, self.has_seen(words).sum()

        seen = 0
        batches = in_batches((row, segment_of(row)) for row in rows)
        for batch, trees, logs, count in map_in_order(parse, batches, threads):
            seen += count
            for place, (row, segment) in enumerate(zip(*batch, strict=True)):
                if segment.too_long:
                    note(f"{row.place} is not parsed: it has over {MAX_CHARACTERS:,} characters.")
                fields = {"source": segment.source, "target": trees[place]}
                fields |= {PARSER_SCORE: logs[place]} if logs else {}
                yield row, fields | ({GOLD: segment.parse} if segment.parse else {})
        if seen and self.name == "pcfg":
            note(
                f"The parser was trained on {seen:,} of these sentences, and does better on them "
                "than on new text. `refree train --parser` leaves such sentences out."
            )

    def has_seen(self, words: Words) -> Array:
        return self._table.find(words.fingerprints()) >= 0

    def save(self, path: PathLike) -> None:
        """Write the parser into a new folder, an empty one or another model's."""
        write_model(self, path)

    @cached_property
    def _table(self) -> KeyTable:
        return KeyTable.of(self.fingerprints)


def read_sentences(data: Data, reading: ParseReading) -> Iterator[Row]:
    """Stream text or trees. The first rows of each file decide whether text is tokenised."""
    for part in each_input(data):
        rows = reading.table(part, reading.source_column)
        early = list(islice(rows, 200))
        tokenised = reading.tokenised
        if tokenised is None:
            column = reading.source_column
            tokenised = looks_tokenised([row.text(column) for row in early if row.has(column)])
        yield from replace(reading, needs_trees=False, tokenised=tokenised).rows(chain(early, rows))


@checked_keywords
@remembering_inputs
def train_parser(name: str, data: Data, **options: Unpack[FileOptions]) -> Parser:
    """Train `pcfg` on bracketed trees, or `ccl` on text or a treebank's words."""
    rows = read_sentences(data, ParseReading.of(options))
    return Parser.learn(name, list(map(segment_of, rows)))


def load_parser(path: PathLike) -> Parser:
    loaded = read_model(path, "a folder from `refree parser train`")
    if not isinstance(loaded, Parser):
        raise ModelError(f"{path} holds no parser. Name a folder from `refree parser train`.")
    remember_inputs(loaded, files_of_model(path))
    return loaded
