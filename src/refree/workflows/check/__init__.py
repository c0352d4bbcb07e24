"""Check translations, and fail on errors: a gate for CI and for commits."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, Unpack, cast

from refree._util.keywords import checked_keywords
from refree._util.progress import note
from refree.errors import InputError
from refree.formats.file_guard import guarding_files
from refree.formats.inputs import Data
from refree.formats.streams import PIPE, PathLike, extension_of, will_read
from refree.formats.writing import open_output, will_write
from refree.options import CheckingOptions
from refree.workflows.check.baseline import Baseline
from refree.workflows.check.git import History
from refree.workflows.check.job import Job
from refree.workflows.check.output import WRITERS
from refree.workflows.check.parts import Part, aligned_parts, parts_of
from refree.workflows.check.results import CheckResult, Problem
from refree.workflows.check.review import MEANINGS, ModelReviewer, Reviewer, RuleReviewer
from refree.workflows.check.settings import Settings, read_settings
from refree.workflows.check.thresholds import THRESHOLD_FLAGS, Thresholds

if TYPE_CHECKING:
    from refree.model.model import Model


@checked_keywords
@guarding_files()
def check(
    data: Data | None = None,
    model: "Model | PathLike | None" = None,
    *,
    sources: PathLike | None = None,
    translations: Sequence[PathLike] | PathLike = (),
    max_risk: float | None = None,
    min_score: float | None = None,
    max_score: float | None = None,
    rules_only: bool = False,
    since: str | None = None,
    baseline: PathLike | None = None,
    update_baseline: bool = False,
    output: PathLike | None = None,
    to: Literal["text", "json", "github", "sarif"] | None = None,
    config: PathLike | None = None,
    **options: Unpack[CheckingOptions],
) -> CheckResult:
    """Run the rules and, if a threshold is set, the model. An unreadable file is in the result.

    Parameters
    ----------
    data
        What `score` takes, or a list of files and folders; by default the settings' `inputs`.
    sources, translations
        In place of `data`: a file of sources, and files that translate it.
    since
        A commit, branch or tag of git. Only the segments that changed after it are checked.
    baseline
        A file of accepted findings, which `update_baseline` writes.
    output, to
        Where to write the result as well (`-` is standard output), and in which form.
    config
        A file of settings; by default the nearest `refree.toml` or `pyproject.toml`. Its values
        stand in for the keywords that are left out.
    """
    settings = read_settings(config, MEANINGS)
    thresholds = _thresholds(Thresholds(max_risk, min_score, max_score), rules_only, settings)
    if model is not None and not (thresholds.flags or rules_only):
        note("No threshold is set, so the model is not run. Add --max-risk or --min-score.")
    if since is not None and update_baseline:
        raise InputError("--update-baseline needs all of each file. Leave out --since.")
    if not update_baseline:
        since = settings.value("since", since)
    write = WRITERS[_form(settings.value("to", to), output)]
    if output is not None:
        will_write(output)
    known = _baseline(settings.value("baseline", baseline), update_baseline)

    shared = {
        name: settings.value(name, options.get(name)) for name in CheckingOptions.__annotations__
    }
    reviewer: Reviewer
    if thresholds.flags:
        model = settings.value("model", model)
        reviewer = ModelReviewer(model, thresholds, cast(CheckingOptions, shared))
    else:
        reviewer = RuleReviewer(cast(CheckingOptions, shared))
    parts = _parts(data, sources, translations, settings, reviewer)
    job = Job(reviewer, None if since is None else _history(since, parts))
    for part in parts:
        job.add(part)

    found = list(job.problems())
    problems = list(_as_configured(found, settings))
    if known and update_baseline:
        known.update(problems, job.files, THRESHOLD_FLAGS.keys() - thresholds.flags)
    new = known.new_among(problems) if known else problems
    result = CheckResult(
        sorted(new, key=lambda one: (one.entry.file, one.entry.sheet, one.entry.line)),
        job.unreadable,
        files=len(job.files),
        segments=len(job),
        silenced=len(found) - len(problems),
        accepted=len(problems) - len(new),
    )
    if output is not None:
        with open_output(output) as stream:
            stream.write("".join(f"{line}\n" for line in write(result)))
    return result


def _thresholds(given: Thresholds, rules_only: bool, settings: Settings) -> Thresholds:
    if rules_only and given.flags:
        raise InputError("--rules-only runs no model, so no threshold can apply. Give only one.")
    if rules_only or settings.keywords.get("rules_only"):
        return given
    return Thresholds(**{name: settings.value(name, limit) for name, limit in vars(given).items()})


def _form(to: str | None, output: PathLike | None) -> str:
    extension = extension_of(output or PIPE)
    form = to or (extension if extension in WRITERS else "text")
    if form not in WRITERS:
        raise InputError(f"--to cannot be '{form}'. Use one of {', '.join(WRITERS)}.")
    return form


def _baseline(path: PathLike | None, for_update: bool) -> Baseline | None:
    if path is None and for_update:
        raise InputError("--update-baseline needs a file, as in --baseline .refree-baseline.json.")
    return None if path is None else Baseline(path, for_update=for_update)


def _parts(
    data: Any,
    sources: PathLike | None,
    translations: Sequence[PathLike] | PathLike,
    settings: Settings,
    reviewer: Reviewer,
) -> list[Part]:
    if sources and translations and data is None:
        targets = [translations] if isinstance(translations, str | os.PathLike) else translations
        parts = aligned_parts(sources, targets, reviewer)
    elif sources or translations or (data is None and not settings.inputs):
        raise InputError(
            "give files or folders to check, or else both -s and -t. The setting `inputs` can "
            "name them too."
        )
    else:
        parts = parts_of(settings.inputs if data is None else data, reviewer.reading)
    # With `since`, some are never opened, and still no output may replace them.
    for file in {file for part in parts for file in part.files}:
        will_read(file)
    return parts


def _history(ref: str, parts: Sequence[Part]) -> History:
    if not all(part.files for part in parts):
        raise InputError("--since needs files that git can hold. Name them, or leave it out.")
    return History(ref, {file for part in parts for file in part.files})


def _as_configured(problems: Iterable[Problem], settings: Settings) -> Iterator[Problem]:
    """Drop the findings that the settings silence, and give the others their severity."""
    for problem in problems:
        entry, finding = problem.entry, problem.finding
        if any(ignore.matches(entry, finding.flag) for ignore in settings.ignores):
            continue
        # gettext ships no fuzzy translation, so its faults cannot reach a user.
        severity = "warning" if entry.is_fuzzy else settings.severities.get(finding.flag)
        yield Problem(entry, replace(finding, severity=severity)) if severity else problem
