"""Accept the segments that need no review, with a promise that a labelled sample supports."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Literal, Unpack, get_args

import numpy as np

from refree._util.arrays import Array
from refree._util.keywords import checked_keywords
from refree._util.progress import bar, note
from refree.checks import TRANSLATION_CHECKS
from refree.errors import InputError
from refree.formats.estimate_fields import BASIC_FIELDS, Field, values_of
from refree.formats.excel.editing import WORKBOOK_TYPES
from refree.formats.inputs import Data
from refree.formats.reading import Reading
from refree.formats.rows import Result, Row
from refree.formats.scored import earlier_estimate, fields_in, is_lacking
from refree.formats.streams import PathLike, extension_of
from refree.metrics.risk import labels_needed, loosest_threshold
from refree.model.earlier_scores import ScoredJob
from refree.model.folder import PRETRAINED_FOLDER
from refree.model.model import Model, load
from refree.model.scoring import Scored, Scorer
from refree.options import ScoringOptions
from refree.records import SECOND_PARSE, Estimate, Segment
from refree.resources.familiarity import TRAINING_TEXT
from refree.scale import Scale
from refree.tasks.labelled_rows import holds_edit_rates, refuse_total_row
from refree.text.fingerprints import fingerprints, pair_hashes
from refree.text.tokens import count_words
from refree.workflows.score_file import write_scored

TRAINED_ON = "trained-on.npy"
"""The file beside the pretrained models that marks their rated training rows."""

Ranking = Literal["score", "risk"]

_MILD_FLAGS = frozenset(
    ["missing-input", *(check.flag for check in TRANSLATION_CHECKS if not check.needs_review)]
)
"""These leave the decision to the score. A row with any other flag is never accepted."""


@dataclass(frozen=True)
class Triage:
    scored: list[Scored]
    accepted: list[bool]
    """For each row."""
    summary: dict[str, Any]


@dataclass(frozen=True)
class Promise:
    """At most `risk` of the accepted segments have a label that is worse than `good`."""

    good: float
    risk: float
    label: str
    lower_is_better: bool | None
    by: Ranking = "score"
    """The field of the estimates that decides which segments are accepted first."""

    def __post_init__(self) -> None:
        if self.by not in get_args(Ranking):
            raise InputError(f"--by is '{self.by}'. Give score or risk.")
        if not 0 < self.risk < 1:
            raise InputError(f"--risk is {self.risk:g}. Give a share between 0 and 1, such as 0.1.")


@checked_keywords
def triage(
    data: Data,
    labelled: Data,
    model: Model | PathLike | None = None,
    *,
    good: float,
    risk: float,
    label: str = "label",
    lower_is_better: bool | None = None,
    by: Ranking = "score",
    scored: bool = False,
    **options: Unpack[ScoringOptions],
) -> Triage:
    """Accept rows so that, with 90% confidence, at most `risk` of them are worse than `good`.

    `labelled` must be a random sample of `data`, or of text like it. `good` and `lower_is_better`
    are about its labels. `by="risk"` accepts the rows of lowest risk, not those of best score.
    With `scored`, `data` is this model's output already, and is not scored again.
    """
    promise = Promise(good, risk, label, lower_is_better, by)
    return run_triage(Scorer.of(load(model), options), data, labelled, promise, scored)


def write_triage(
    scorer: Scorer,
    data: Data,
    labelled: Data,
    promise: Promise,
    output: PathLike | None,
    is_scored: bool = False,
) -> dict[str, Any]:
    """Write the job with its scores and the column `accept`, and return the summary."""
    summary: dict[str, Any] = {}

    def results() -> Iterator[Result]:
        # The work starts only here, once the output has proved writable.
        found = run_triage(scorer, data, labelled, promise, is_scored)
        summary.update(found.summary)
        fields = _fields_to_write(found.scored, scorer, output) if is_scored else scorer.fields
        # `accept` keeps its place, before the fields that were added later.
        first = [field for field in fields if field in BASIC_FIELDS or field.name == "spans"]
        for (row, estimate), accept in zip(found.scored, found.accepted, strict=True):
            yield row, values_of(estimate, first) | {"accept": accept} | values_of(estimate, fields)

    write_scored(results(), data, output, scorer)
    return summary


def _fields_to_write(
    scored: Sequence[Scored], scorer: Scorer, output: PathLike | None
) -> list[Field]:
    """Return the fields of a scored job that its output would otherwise lack."""
    fields = fields_in(estimate for _, estimate in scored) or scorer.fields
    rows = [row for row, _ in scored]
    if any(not row.has("score") or is_lacking(earlier_estimate(row, BASIC_FIELDS)) for row in rows):
        return fields
    # A copy of a workbook empties our earlier columns, except those that were read as its input.
    if rows and rows[0].origin.format == "xlsx" and extension_of(output or "") in WORKBOOK_TYPES:
        return [field for field in fields if field not in BASIC_FIELDS]
    return []


def run_triage(
    scorer: Scorer, data: Data, labelled: Data, promise: Promise, is_scored: bool = False
) -> Triage:
    model, reading = scorer.model, _reading_of_sample(scorer)
    risk, by = promise.risk, promise.by
    if by == "risk":
        scorer.require_risk("--by risk")
    rows = list(reading.rows(labelled, promise.label))
    is_bad = _bad_labels(rows, promise, model.scale)

    earlier = ScoredJob(scorer, data) if is_scored else None
    scored = earlier.scored if earlier else list(bar("Scoring", scorer.score(data), unit="rows"))
    sign = -1 if by == "risk" or model.scale.lower_is_better else 1
    merits = [merit_of(found, sign, by) for _, found in scored]
    in_job: dict[str, float] = {}
    for (row, _), merit in zip(scored, merits, strict=True):
        key = reading.repeat_key(row)
        in_job[key] = max(merit, in_job.get(key, merit))

    is_new = ~_was_trained_on(model, [reading.segment(row) for row in rows])
    distinct = _distinct(compress(rows, is_new), is_bad[is_new].tolist(), reading)
    # A row of the job is judged as it is there, with its languages and inline tags.
    others = {key: row for key, (row, _) in distinct.items() if key not in in_job}
    score_rows = earlier.beside if earlier else scorer.score_rows
    estimates = zip(others, score_rows(others.values()), strict=True)
    known = in_job | {key: merit_of(found, sign, by) for key, (_, found) in estimates}
    own = np.array([known[key] for key in distinct])
    job = np.array([*in_job.values()])
    bad_ones = np.array([bad for _, bad in distinct.values()], bool)
    usable = np.isfinite(own)
    passed = loosest_threshold(job[np.isfinite(job)], own[usable], bad_ones[usable], risk)
    accepted = [passed is not None and merit >= passed.threshold for merit in merits]
    words = [0 if row.skip else count_words(reading.segment(row).source) for row, _ in scored]
    summary = {
        "good": promise.good,
        "risk": risk,
        "labels": int(usable.sum()),
        "bad_labels": int(bad_ones[usable].sum()),
        "trained_on": int((~is_new).sum()),
        "repeats": int(is_new.sum()) - len(distinct),
        "labels_needed": labels_needed(risk),
        "threshold": passed and sign * passed.threshold,
        "labels_accepted": passed and passed.labels,
        "bad_labels_accepted": passed and passed.bad,
        "segments": sum(not row.skip for row, _ in scored),
        "accepted": sum(accepted),
        "words": sum(words),
        "accepted_words": sum(compress(words, accepted)),
        "by": by,
    }
    return Triage(scored, accepted, summary)


def _reading_of_sample(scorer: Scorer) -> Reading:
    """The options that describe the job's own file do not apply to the labelled one."""
    reading = scorer.reading.without_side_files()
    reading = replace(reading, format=None, sheet=None, scol=None, tcol=None)
    # A labelled row that is in the job takes its score from there, so it needs no second parse.
    return reading.for_model(set(scorer.model.extractor.inputs) - {SECOND_PARSE})


def _distinct(
    rows: Iterable[Row], is_bad: Iterable[bool], reading: Reading
) -> dict[str, tuple[Row, bool]]:
    """Repeats count once, and are bad if any of them is."""
    found: dict[str, tuple[Row, bool]] = {}
    for row, bad in zip(rows, is_bad, strict=True):
        key = reading.repeat_key(row)
        found[key] = row, bad or (key in found and found[key][1])
    return found


def _bad_labels(rows: Sequence[Row], promise: Promise, scale: Scale) -> Array:
    """Tell which rows are worse than the promise allows."""
    label, good = promise.label, promise.good
    if not rows:
        raise InputError("--labelled has no rows. Draw some with `refree sample`, and label them.")
    labels = np.array([row.number(label) for row in rows])
    refuse_total_row(labels, rows[0].origin.name)
    span = max(np.ptp(labels), np.abs(labels).max() / 2)
    if not labels.min() - span / 2 <= good <= labels.max() + span / 2:
        raise InputError(
            f"--good is {good:g}, and the labels run from {labels.min():g} to {labels.max():g}. "
            "Give it on their scale."
        )
    lower_is_better = promise.lower_is_better
    if lower_is_better is None:
        is_own_scale = scale.lower_is_better and scale.could_hold(labels)
        lower_is_better = is_own_scale or holds_edit_rates(label, rows)
    return labels > good if lower_is_better else labels < good


def merit_of(found: Estimate, sign: int, by: Ranking = "score") -> float:
    """Higher is better, and a row that is never accepted has the lowest."""
    if found.score is None or not _MILD_FLAGS.issuperset(found.flags):
        return -np.inf
    if (value := getattr(found, by)) is None:
        raise InputError(f"the scored file has no `{by}`. Score it again, or leave out --by.")
    return sign * value


def _was_trained_on(model: Model, segments: list[Segment]) -> Array:
    hashes = pair_hashes(segments)
    found = np.zeros(len(segments), bool)
    if model.extractor.network:
        found |= np.isin(hashes, np.load(PRETRAINED_FOLDER / TRAINED_ON))
    if model.trained_on is not None:
        found |= np.isin(hashes, model.trained_on)
    elif known := model.extractor.resources.get(TRAINING_TEXT):
        found |= known.groups_of(fingerprints([segment.source for segment in segments])) >= 0
    elif not model.extractor.network:
        note("This model does not record its training rows. The promise is void if it had these.")
    return found
