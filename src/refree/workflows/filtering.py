"""Keep the good rows of a corpus, by a threshold or by share, in constant memory."""

import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from refree.errors import InputError, OutputError
from refree.formats import FORMATS, Data, each_input, files_in, is_path
from refree.formats.filtered import rejected_writer, write_kept
from refree.formats.rows import Row
from refree.formats.streams import (
    PIPE,
    PathLike,
    extension_of,
    refuse_to_overwrite,
    remove_partials,
    reporting_write_errors,
    sha256_of,
)
from refree.model import Model, load
from refree.progress import bar, note
from refree.scale import Scale
from refree.selection.pool import scratch_folder
from refree.storage import digest_of
from refree.workflows.cluster import scored_rows
from refree.workflows.journal import Journal, Mark, open_journal

Marked = Iterator[tuple[Row, Mark]]

# Scores have at most six digits, so no two different ones share a step.
_STEPS = 2_000_000
_OF_SCORING = ("threads", "device", "ray", "glossary")


@dataclass
class Filtered:
    kept: int = 0
    rejected: Counter[str] = field(default_factory=Counter)
    """By reason."""
    cutoff: float | None = None

    @property
    def read(self) -> int:
        return self.kept + self.rejected.total()


def filter_corpus(
    data: Data,
    output: PathLike | None = None,
    model: Model | PathLike | None = None,
    *,
    min_score: float | None = None,
    max_score: float | None = None,
    keep: float | None = None,
    rejected: PathLike | None = None,
    **options: Any,
) -> Filtered:
    """Write the rows that pass, as they were. The options are those of `score_file`.

    `data` may be several files or a folder, and then `output` may be a folder. `keep` is a share of
    all rows. A run with an `output` goes on from `OUTPUT.partial` if that is there.
    """
    model = model if isinstance(model, Model) else load(model)
    threshold = _threshold(model.scale, min_score, max_score, keep)
    shards = [
        shard
        for one in each_input(data)
        for shard in (files_in(one) if is_path(one) and Path(one).is_dir() else [one])
    ]
    places = _places(shards, output, rejected)
    options |= {"lenient": True}
    reading = model.reading({name: options[name] for name in options.keys() - _OF_SCORING})
    with ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        is_file = output is not None and output != PIPE and not _is_device(Path(output))
        run = {"input": list(map(_state, shards)), "model": digest_of(model)} if is_file else {}
        journal = stack.enter_context(
            open_journal(Path(f"{Path(output or '')}.partial") if is_file else scratch / "scores")
        )
        settings = {
            n: _state(v) if n == "glossary" else v
            for n, v in options.items()
            if n not in _OF_SCORING[:3]
        }
        settings = {
            name: str(value) for name, value in settings.items() if value not in (None, False)
        }
        journal.begin(run | {"options": [settings, min_score, max_score, keep, str(rejected)]})
        for path in {*places, rejected} - {None, PIPE}:
            remove_partials(Path(path or ""))
        if keep is not None:
            shards = [_spooled(shard, scratch / str(n)) for n, shard in enumerate(shards)]

        def rows() -> Iterator[Row]:
            for number, shard in enumerate(shards):
                for row in reading.rows(shard, *model.extractor.numbers):
                    row.shard = number
                    yield row

        marked = _marked(rows(), journal, model, options, is_recorded=is_file or keep is not None)
        result = Filtered(cutoff=threshold)
        passes = _at_least(model.scale, threshold)
        if keep is not None:
            count = sum(1 for _ in marked)
            result.cutoff, passes = _best_share(journal, model.scale, round(keep * count))
            marked = journal.replay(rows())
        reject = stack.enter_context(rejected_writer(rejected))
        kept = _sift(
            marked,
            passes,
            reject,
            result,
            "high-score" if model.scale.lower_is_better else "low-score",
        )
        _write(kept, places)
    return result


def _threshold(
    scale: Scale, min_score: float | None, max_score: float | None, keep: float | None
) -> float | None:
    if [min_score, max_score, keep].count(None) != 2:
        raise InputError("give one of --min-score, --max-score and --keep.")
    if keep is not None and not 0 < keep <= 1:
        raise InputError(f"--keep is {keep:g}. Give a share above 0 and up to 1, such as 0.8.")
    right, wrong = (
        ("--max-score", "--min-score") if scale.lower_is_better else ("--min-score", "--max-score")
    )
    if (min_score if scale.lower_is_better else max_score) is not None:
        raise InputError(
            f"for this model {scale.direction}, so {wrong} would keep the worst rows. Use {right}."
        )
    threshold = max_score if scale.lower_is_better else min_score
    if (
        threshold is not None
        and not 0.01 < (threshold - scale.lowest) / (scale.highest - scale.lowest) < 1
    ):
        note(f"This model's scores run from {scale.lowest:g} to {scale.highest:g}; check {right}.")
    return threshold


def _places(
    shards: list[Any], output: PathLike | None, rejected: PathLike | None
) -> list[PathLike | None]:
    """Return each shard's output, which may be the same for all."""
    files = [shard for shard in shards if is_path(shard)]
    places: list[PathLike | None] = [output] * len(shards)
    if (
        output is not None
        and output != PIPE
        and (Path(output).is_dir() or (len(files) > 1 and extension_of(output) not in FORMATS))
    ):
        places = [Path(output, Path(shard).name) for shard in files]
        if len({*places}) < len(shards) or PIPE in files:
            raise OutputError("the inputs have no names, or the same ones. Give -o one file.")
        with reporting_write_errors(str(output)):
            Path(output).mkdir(parents=True, exist_ok=True)
    for place in {*places, rejected}:
        refuse_to_overwrite(place, files)
    if rejected and Path(rejected).resolve() in [Path(place or PIPE).resolve() for place in places]:
        raise OutputError("--rejected names the output. Give it a file of its own.")
    return places


def _is_device(path: Path) -> bool:
    return path.exists() and not (path.is_file() or path.is_dir())


def _state(data: Any) -> str | None:
    """A pipe is checked as it is read again."""
    return sha256_of(Path(data)) if is_path(data) and Path(data).is_file() else None


def _spooled(data: Any, folder: Path) -> Any:
    """Return something that can be read twice."""
    if not is_path(data):
        return data if hasattr(data, "__len__") else list(data)
    if data != PIPE and not _is_device(Path(data)):
        return data
    with reporting_write_errors(str(folder)), ExitStack() as stack:
        folder.mkdir()
        path = folder / ("standard input" if data == PIPE else Path(data).name)
        source = sys.stdin.buffer if data == PIPE else stack.enter_context(Path(data).open("rb"))
        shutil.copyfileobj(source, stack.enter_context(path.open("wb")))
    return path


def _marked(
    rows: Iterator[Row],
    journal: Journal,
    model: Model,
    options: dict[str, Any],
    *,
    is_recorded: bool,
) -> Marked:
    count = 0
    for count, pair in enumerate(journal.replay(rows), 1):  # noqa: B007
        yield pair
    if count:
        note(f"Going on after the {count:,} rows that were scored before.")
    # The rows have these by now.
    options = options | {"second_parse": None, "parser_scores": None}
    scored = bar("Scoring", scored_rows(model, rows, **options), unit="rows")
    marked = ((row, (found.score, found.flags)) for row, found in scored)
    yield from journal.record(marked) if is_recorded else marked


def _at_least(scale: Scale, threshold: Any) -> Callable[[float], bool]:
    return (
        (lambda score: score <= threshold)
        if scale.lower_is_better
        else (lambda score: score >= threshold)
    )


def _best_share(
    journal: Journal, scale: Scale, wanted: int
) -> tuple[float | None, Callable[[float], bool]]:
    """Return the worst score kept, and a test that passes `wanted` rows; of ties, the first."""

    def step_of(score: float) -> int:
        return min(round(scale.share(score) * _STEPS), _STEPS)

    counts = np.zeros(_STEPS + 1, np.int64)
    for score, _ in journal.marks():
        if score is not None:
            counts[step_of(score)] += 1
    wanted, from_best = min(wanted, int(counts.sum())), counts[::-1].cumsum()
    if not wanted:
        return None, lambda score: False
    place = int(np.searchsorted(from_best, wanted))
    last, ties = _STEPS - place, wanted - int(from_best[place] - counts[_STEPS - place])

    def passes(score: float) -> bool:
        nonlocal ties
        ties -= (step := step_of(score)) == last
        return step > last or (step == last and ties >= 0)

    return next(s for s, _ in journal.marks() if s is not None and step_of(s) == last), passes


def _sift(
    marked: Marked,
    passes: Callable[[float], bool],
    reject: Callable[..., None],
    result: Filtered,
    failing: str,
) -> Iterator[tuple[Row, bool]]:
    for row, (score, flags) in marked:
        if is_kept := score is not None and passes(score):
            result.kept += 1
        else:
            reasons = flags if score is None else [failing, *flags]
            result.rejected[reasons[0]] += 1
            reject(row, score, " ".join(reasons))
        yield row, is_kept


def _write(sifted: Iterable[tuple[Row, bool]], places: list[PathLike | None]) -> None:
    left = dict.fromkeys(places)
    for place, own in groupby(sifted, lambda pair: places[pair[0].shard]):
        write_kept(own, place)
        del left[place]
    for place in left:
        write_kept([], place)
