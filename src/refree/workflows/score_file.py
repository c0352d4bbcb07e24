"""Score a file, or a folder of them, and write each back with its scores."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack

from refree._util.keywords import checked_keywords
from refree._util.progress import bar, note
from refree.errors import InputError, OutputError
from refree.formats.estimate_fields import values_of
from refree.formats.file_guard import guarding_files
from refree.formats.folders import files_in
from refree.formats.inputs import Data, is_path
from refree.formats.outputs import write_rows
from refree.formats.project import FilePair
from refree.formats.registry import FORMATS, WRITABLE, kind_of_format
from refree.formats.rows import Result
from refree.formats.streams import PIPE, PathLike, extension_of, is_stream
from refree.formats.tables.quest import submission_lines
from refree.formats.unreadable import failing_at_the_end
from refree.formats.writing import make_folder, open_output, will_write
from refree.model.model import Model, load
from refree.model.scoring import Scored, Scorer
from refree.options import ScoringOptions
from refree.workflows.estimate import Total


@dataclass
class Counts:
    scored: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    """By flag."""
    total: dict[str, Any] | None = None
    """For parses, what `estimate` returns."""

    def watch(self, scored: Iterable[Scored]) -> Iterator[Scored]:
        for row, found in scored:
            if found.score is None:
                self.skipped[found.flags[0]] += 1
            else:
                self.scored += 1
            yield row, found


@checked_keywords
@guarding_files()
@failing_at_the_end()
def score_file(
    data: Data,
    output: PathLike | None = None,
    model: Model | PathLike | None = None,
    *,
    review_list: bool = False,
    ray: str | None = None,
    **options: Unpack[ScoringOptions],
) -> Counts:
    """Write `data` with its scores, and count them.

    `review_list` makes a new workbook of a workbook, in place of a copy with more columns. `ray` is
    a cluster's address.
    """
    scorer = Scorer.of(load(model), options, ray)
    fields = scorer.fields
    counts = Counts()
    total = Total(scorer.model)
    faults = 0
    jobs = destinations(data, output, scorer.reading.source_lang)
    for source, path in jobs:
        scored = total.watch(counts.watch(scorer.score(source)))
        counted = bar("Scoring", scored, unit="rows")
        results = ((row, values_of(found, fields)) for row, found in counted)
        try:
            write_scored(results, source, path, scorer, review_list)
        except InputError as error:
            if len(jobs) == 1:
                raise
            faults += 1
            note(str(error))
    if faults:
        raise InputError(
            f"{faults} of {len(jobs)} files could not be read; the others are written."
        )
    counts.total = total.result()
    return counts


def write_submission(scorer: Scorer, data: Data, output: PathLike | None, method: str) -> None:
    """Write a WMT submission. It has no empty score, so a row with none gets the worst."""
    scale = scorer.model.scale
    with open_output(output) as stream:
        found = [estimate.score for _, estimate in scorer.score(data)]
        scores = [scale.worst if score is None else score for score in found]
        stream.writelines(submission_lines(scores, method, scale.lower_is_better))


def write_scored(
    results: Iterable[Result],
    source: Data,
    path: PathLike | None,
    scorer: Scorer,
    review_list: bool = False,
) -> None:
    if review_list and extension_of(path or "") != "xlsx":
        raise OutputError("a review list is a workbook. Give -o a name that ends in .xlsx.")
    scale = None if review_list else scorer.model.scale
    write_rows(results, path, source=source, reading=scorer.reading, scale=scale)


def _if_inside(output: PathLike | None, folder: PathLike) -> PathLike | None:
    return (
        output if output and Path(output).resolve().is_relative_to(Path(folder).resolve()) else None
    )


def destinations(
    data: Any, output: PathLike | None, source_lang: str | None = None
) -> list[tuple[Any, PathLike | None]]:
    """Pair each input with its output. A folder goes into a folder, or into one table."""
    is_folder = is_path(data) and Path(data).is_dir()
    if is_folder and output and Path(data).resolve() == Path(output).resolve():
        raise OutputError(f"{output} is also the input. Give -o another folder.")
    inputs = files_in(data, _if_inside(output, data), source_lang) if is_folder else []
    is_table = output is not None and extension_of(output) in FORMATS and not Path(output).is_dir()
    if not inputs or output is None or output == PIPE or is_stream(output) or is_table:
        return [(data, output)]
    places = [_place_for(file, Path(output, os.path.relpath(file, data))) for file in inputs]
    will_write(*places)
    for place in places:
        make_folder(place.parent)
    return list(zip(inputs, places, strict=True))


def _place_for(file: PathLike, path: Path) -> Path:
    """A file whose format cannot be written becomes JSONL."""
    format = extension_of(path)
    is_writable = format in WRITABLE or kind_of_format(format) == "document"
    is_keyed = isinstance(file, FilePair) and not file.is_bilingual
    return path if is_writable and not is_keyed else path.with_name(f"{path.name}.jsonl")
