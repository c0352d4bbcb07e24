"""Make segments of parses, or of sentences that have none yet."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, Self

from refree._util.progress import note
from refree.errors import InputError
from refree.formats import lines
from refree.formats.inputs import Data, each_input, is_path, read_rows
from refree.formats.reading import Reading
from refree.formats.registry import FORMATS, kind_of_format
from refree.formats.rows import Origin, Row, beside
from refree.formats.streams import PIPE, extension_of, name_of, read_lines
from refree.formats.tables import python_data
from refree.records import PARSE, PARSER_SCORE, SECOND_PARSE, Segment
from refree.syntax.trees import BRACKETS, is_tree, kind_of
from refree.syntax.trees.conllu import read_sentence
from refree.syntax.trees.notation import NotationError, read_trees
from refree.syntax.trees.words import comparable, set_off, split_words, unescape

_SNIFFED_LINES = 200
_SNIFFED_ROWS = 20
_ONE_EACH = "Give one for each sentence, in the same order; a failed parse is (())."


@dataclass(frozen=True)
class ParseReading(Reading):
    """A row's source is its sentence, and its target is the tree."""

    second_parse: Data | None = None
    parser_scores: Data | None = None
    needs_trees: bool = True
    needs_second_parse: bool = False
    tokenised: bool | None = None

    @property
    def text_columns(self) -> tuple[str, ...]:
        return (self.target_column if self.needs_trees else self.source_column,)

    def for_model(self, inputs: Collection[str]) -> Self:
        reading = replace(
            self, needs_trees=PARSE in inputs, needs_second_parse=SECOND_PARSE in inputs
        )
        if self.second_parse is not None and SECOND_PARSE not in inputs:
            note("The model does not use --second-parse.")
            reading = replace(reading, second_parse=None)
        if self.parser_scores is not None and PARSER_SCORE not in inputs:
            note("The model does not use --parser-scores.")
            reading = replace(reading, parser_scores=None)
        return reading

    def without_side_files(self) -> Self:
        return replace(self, second_parse=None, parser_scores=None)

    def has_texts(self, row: Row) -> bool:
        return row.has(self.source_column) or row.has(self.target_column)

    def as_plain_text(self, rows: list[Row]) -> list[Row]:
        parsed = replace(self.without_side_files(), needs_trees=False).rows(rows)
        return [replace(row, fields={self.source_column: segment_of(row).source}) for row in parsed]

    def rows(self, data: Data, *more: str) -> Iterator[Row]:
        """Stream rows with their segments set."""
        more = tuple(name for name in more if not name.startswith(PARSER_SCORE))
        tables = (self.table(part, *self.text_columns, *more) for part in each_input(data))
        rows: Iterator[Row] = map(self._with_segment, chain.from_iterable(tables))
        rows = _in_one_notation(rows)
        if self.second_parse is not None:
            others = ParseReading(encoding=self.encoding).rows(self.second_parse)
            rows = (
                _with_second(*pair) for pair in beside(rows, others, "--second-parse", _ONE_EACH)
            )
        if self.parser_scores is not None:
            scores = _scores(self.parser_scores, self.encoding)
            rows = (
                replace(row, segment=segment_of(row)._replace(numbers=own))
                for row, own in beside(rows, scores, "--parser-scores", _ONE_EACH)
            )
        return rows

    def table(self, data: Data, *needed: str) -> Iterator[Row]:
        """Parsers' output goes by many extensions, so an unknown one is judged by its content."""
        if not is_path(data):
            return read_rows(data, needed, self)
        if self.format or Path(data).is_dir() or extension_of(data) in FORMATS.keys() - {"txt"}:
            return super().table(data, *needed)
        rest = read_lines(data, self.encoding)
        head = list(islice(rest, _SNIFFED_LINES))
        return (lines.tree_reader(head) or lines.read)(chain(head, rest), name_of(data), needed)

    def segment(self, row: Row, numbers: Sequence[str] = (), alternatives: bool = False) -> Segment:
        segment = segment_of(row)
        if self.needs_trees and not segment.parse:
            segment = segment._replace(source="")
        if self.needs_second_parse and segment.second_parse is None:
            raise InputError(
                f"{row.place}: the model was trained with a second parser's trees. Give that "
                "parser's with --second-parse FILE, or in a column named second_parse."
            )
        if not numbers:
            return segment
        for name in numbers:
            if name.startswith(PARSER_SCORE) and not (name in segment.numbers or row.has(name)):
                raise InputError(
                    f"{row.place}: the model was trained with the parser's own score, '{name}'. "
                    "Give it with --parser-scores FILE, or in a column of that name."
                )
        given = {name: row.number(name, required=False) for name in {*numbers} - {*segment.numbers}}
        return segment._replace(numbers={**segment.numbers, **given})

    def _with_segment(self, row: Row) -> Row:
        if row.segment is not None:
            return row
        if self.needs_trees or row.has(self.target_column):
            segment = tree_in(row, self.target_column)
        elif is_tree(text := row.text(self.source_column)):
            segment = tree_in(row, self.source_column)
        else:
            segment = Segment(self._words(text), "")
        if not segment.source and row.has(self.source_column):
            segment = segment._replace(source=self._words(row.text(self.source_column)))
        row = replace(row, segment=segment)
        if row.has(SECOND_PARSE):
            return _with_second(row, replace(row, segment=tree_in(row, SECOND_PARSE)))
        return row

    def _words(self, text: str) -> str:
        if self.tokenised is None:
            return unescape(set_off([text.strip()])[0])
        return unescape(text.strip() if self.tokenised else split_words(text))


def segment_of(row: Row) -> Segment:
    assert row.segment is not None
    return row.segment


def tree_in(row: Row, column: str) -> Segment:
    """Check the tree in a cell. An empty cell is a failed parse."""
    text = row.text(column)
    try:
        if kind_of(text) == BRACKETS:
            sentences = read_trees([text]).sentences()
            if len(sentences) > 1:
                raise NotationError("it holds several trees. Give each a row of its own", 0)
            return Segment(sentences[0], "", parse=text if sentences[0] else "")
        if text.strip() and "\t" not in text:
            raise NotationError(
                "it is text, not a tree in brackets or CoNLL-U. Parse it first; only the recipes "
                "rtm-text and rtm-ccl do without",
                0,
            )
        sentence = read_sentence(text)
        return Segment(sentence.text, "", parse=text if sentence.heads else "")
    except NotationError as error:
        raise InputError(f"{row.place}: {error}.") from error


def holds_trees(data: Any, reading: Reading) -> bool:
    """Look at the first rows, if that can be done without using them up."""
    first = each_input(data)[0]
    if is_path(first):
        if kind_of_format(reading.format or extension_of(first)) == "trees":
            return True
        if first == PIPE or not Path(first).is_file():
            return False
    else:
        first = python_data.first_items(first, _SNIFFED_ROWS)
    try:
        how = ParseReading(format=reading.format, encoding=reading.encoding)
        rows = islice(how.table(first, reading.target_column), _SNIFFED_ROWS)
        return any(row.segment or is_tree(row.text(reading.target_column)) for row in rows)
    except InputError:
        return False


def other_text(row: Row, other: Row) -> InputError:
    own, theirs = (segment_of(one).source.split(" ") for one in (row, other))
    pairs = enumerate(zip_longest(own, theirs, fillvalue=""), 1)
    place, words = next(((n, p) for n, p in pairs if len({*map(comparable, p)}) > 1), (1, ("", "")))
    found, wanted = (f"'{word[:30]}'" if word else "missing" for word in words)
    return InputError(
        f"{row.place}: not the same text as {other.place}: word {place} is {found} here and "
        f"{wanted} there. Give the same sentences in the same order; a failed parse is (())."
    )


def _in_one_notation(rows: Iterable[Row]) -> Iterator[Row]:
    kind = None
    for row in rows:
        if tree := segment_of(row).parse:
            if kind not in (None, kind_of(tree)):
                raise InputError(
                    f"{row.place}: this tree has no {kind}, unlike those before it. Give all "
                    "trees in one notation."
                )
            kind = kind_of(tree)
        yield row


def _with_second(row: Row, other: Row) -> Row:
    own, second = segment_of(row), segment_of(other)
    if own.source != second.source and own.source and second.source:
        words = [list(map(comparable, one.source.split(" "))) for one in (own, second)]
        if "".join(words[0]) != "".join(words[1]):
            raise other_text(row, other)
        if words[0] != words[1]:
            # With other tokens, it has no opinion on these.
            return replace(row, segment=own._replace(second_parse=""))
    return replace(row, segment=own._replace(second_parse=second.parse if own.parse else ""))


def _scores(data: Any, encoding: str | None) -> Iterator[dict[str, float]]:
    """Name the numbers of each line `parser_score`, `parser_score_2` and so on."""
    origin = Origin(name_of(data) if is_path(data) else "the parser's scores")
    for line, item in enumerate(read_lines(data, encoding) if is_path(data) else data, 1):
        cells = item.split() if isinstance(item, str) else item
        cells = cells if isinstance(cells, Iterable) else [cells]
        fields = {f"{PARSER_SCORE}_{n}".removesuffix("_1"): c for n, c in enumerate(cells, 1)}
        # A failed parse has no probability.
        fields = {k: "" if str(v).lower().startswith("-inf") else v for k, v in fields.items()}
        row = Row({PARSER_SCORE: ""} | fields, origin, line)
        yield {name: row.number(name, required=False) for name in row.fields}
