"""Keep the good rows of a corpus, by a threshold or by share, in constant memory."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Unpack

from refree._util.keywords import checked_keywords
from refree._util.progress import bar, note
from refree._util.storage import digest_of
from refree.formats.file_guard import guarding_files
from refree.formats.filtered import rejected_writer, write_kept
from refree.formats.inputs import Data
from refree.formats.rows import Row
from refree.formats.streams import PIPE, PathLike, is_stream
from refree.formats.writing import scratch_folder
from refree.model.model import Model, load
from refree.model.scoring import Scorer
from refree.options import ScoringOptions
from refree.workflows.filter_corpus.cutoffs import best_share, checked_threshold
from refree.workflows.filter_corpus.journal import Journal, Outcome, open_journal
from refree.workflows.filter_corpus.shards import (
    checksum_of,
    outputs_of,
    shards_of,
    spooled,
)

Outcomes = Iterator[tuple[Row, Outcome]]

_CHANGES_NO_SCORE = ("threads", "device")


@dataclass
class Filtered:
    kept: int = 0
    rejected: Counter[str] = field(default_factory=Counter)
    """By reason."""
    cutoff: float | None = None

    @property
    def read(self) -> int:
        return self.kept + self.rejected.total()


@checked_keywords
@guarding_files()
def filter_corpus(
    data: Data,
    output: PathLike | None = None,
    model: Model | PathLike | None = None,
    *,
    min_score: float | None = None,
    max_score: float | None = None,
    max_risk: float | None = None,
    keep: float | None = None,
    rejected: PathLike | None = None,
    ray: str | None = None,
    **options: Unpack[ScoringOptions],
) -> Filtered:
    """Write the rows that pass, as they were.

    `data` may be several files or a folder, and then `output` may be a folder. `keep` is a share of
    all rows. `max_risk` stands alone or beside a score. A run with an `output` resumes from
    `OUTPUT.partial` if that is there.
    """
    model = load(model)
    threshold = checked_threshold(model.scale, min_score, max_score, keep, max_risk)
    shards = shards_of(data, options.get("source_lang"))
    scorer = Scorer.of(model, options, ray)
    if max_risk is not None:
        scorer.require_risk("--max-risk")
    scorer = replace(scorer, reading=replace(scorer.reading, lenient=True))
    places = outputs_of(shards, output, rejected)
    with ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        is_file = output is not None and output != PIPE and not is_stream(output)
        run = (
            {"input": list(map(checksum_of, shards)), "model": digest_of(model)} if is_file else {}
        )
        journal = stack.enter_context(
            open_journal(Path(f"{Path(output or '')}.partial") if is_file else scratch / "scores")
        )
        rule = min_score, max_score, keep, str(rejected)
        settings = _settings(options)
        if max_risk is not None:
            settings["max_risk"] = str(max_risk)
        journal.begin(run | {"options": [settings, *rule]})
        if keep is not None:
            shards = [spooled(shard, scratch / str(n)) for n, shard in enumerate(shards)]

        def rows() -> Iterator[Row]:
            for number, shard in enumerate(shards):
                for row in scorer.read(shard):
                    row.shard = number
                    yield row

        outcomes = _outcomes(rows(), journal, scorer, is_recorded=is_file or keep is not None)
        result = Filtered(cutoff=threshold)
        passes: Callable[[float], bool] | None = None
        if threshold is not None:
            passes = partial(model.scale.reaches, threshold=threshold)
        elif keep is not None:
            count = sum(1 for _ in outcomes)
            result.cutoff, passes = best_share(journal, model.scale, round(keep * count))
            outcomes = journal.replay(rows())
        reject = stack.enter_context(rejected_writer(rejected, with_risk=max_risk is not None))
        failing = "high-score" if model.scale.lower_is_better else "low-score"
        test = _Test(passes, failing, max_risk)
        _write(_sift(outcomes, test, reject, result), shards, places)
    return result


def _settings(options: ScoringOptions) -> dict[str, str]:
    """Return the options that a resumed run must share."""
    own = {**options, "glossary": checksum_of(options.get("glossary"))}
    given = (name for name in own if name not in _CHANGES_NO_SCORE and own[name])
    return {name: str(own[name]) for name in given}


def _outcomes(
    rows: Iterator[Row],
    journal: Journal,
    scorer: Scorer,
    *,
    is_recorded: bool,
) -> Outcomes:
    count = 0
    for count, pair in enumerate(journal.replay(rows), 1):  # noqa: B007
        yield pair
    if count:
        note(f"Resuming after the {count:,} rows that were scored before.")
    scored = bar("Scoring", scorer.score_rows(rows), unit="rows")
    outcomes = ((row, Outcome(found.score, found.flags, found.risk)) for row, found in scored)
    yield from journal.record(outcomes) if is_recorded else outcomes


@dataclass(frozen=True)
class _Test:
    passes: Callable[[float], bool] | None
    failing: str
    """The reason for a score that does not pass."""
    max_risk: float | None

    def reasons(self, outcome: Outcome) -> list[str]:
        """Return why a row is rejected, and then its flags; nothing if it is kept."""
        score, flags, risk = outcome
        if score is None:
            return flags
        reasons = []
        if self.passes and not self.passes(score):
            reasons.append(self.failing)
        if self.max_risk is not None and risk is not None and risk > self.max_risk:
            reasons.append("high-risk")
        return [*reasons, *flags] if reasons else []


def _sift(
    outcomes: Outcomes, test: _Test, reject: Callable[..., None], result: Filtered
) -> Iterator[tuple[Row, bool]]:
    for row, outcome in outcomes:
        if reasons := test.reasons(outcome):
            result.rejected[reasons[0]] += 1
            reject(row, outcome.score, " ".join(reasons), outcome.risk)
        else:
            result.kept += 1
        yield row, not reasons


def _write(
    sifted: Iterable[tuple[Row, bool]], shards: list[Data], places: list[PathLike | None]
) -> None:
    unwritten = dict(zip(places, shards, strict=True))
    for place, own in groupby(sifted, lambda pair: places[pair[0].shard]):
        write_kept(own, place)
        del unwritten[place]
    for place, shard in unwritten.items():
        write_kept([], place, shard)
