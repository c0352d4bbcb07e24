"""Write the result of `check` as text, JSON, GitHub's annotations or SARIF."""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from refree._util.printable import COMMAND_BRACKET, printable
from refree._util.version import __version__
from refree.workflows.check.git import relative_to, repository_of
from refree.workflows.check.results import CheckResult, Problem, Unreadable
from refree.workflows.check.review import MEANINGS

_SARIF_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LONGEST_KEY = 80


def as_text(result: CheckResult) -> Iterator[str]:
    for problem in result.problems:
        entry, finding = problem.entry, problem.finding
        place = f"{entry.file or 'the data'}:{entry.line}"
        yield printable(f"{place}: {finding.severity}: {_message(problem)} [{finding.flag}]")


def as_json(result: CheckResult) -> Iterator[str]:
    counts = ("files", "segments", "errors", "warnings", "silenced", "accepted")
    yield _dumped(
        {
            "passed": result.passed,
            **{name: getattr(result, name) for name in counts},
            "problems": [
                {**problem.entry._asdict(), "finding": asdict(problem.finding)}
                for problem in result.problems
            ],
            "unreadable": list(map(asdict, result.unreadable)),
        }
    )


def as_github(result: CheckResult) -> Iterator[str]:
    name_of = _namer()
    for fault in result.unreadable:
        yield _annotation("error", name_of(fault.file), fault.line, "unreadable", fault.message)
    for problem in result.problems:
        entry, finding = problem.entry, problem.finding
        file = name_of(entry.file)
        yield _annotation(finding.severity, file, entry.line, finding.flag, _message(problem))


def as_sarif(result: CheckResult) -> Iterator[str]:
    name_of = _namer()
    flags = sorted({problem.finding.flag for problem in result.problems})
    rules = [
        {"id": flag, "shortDescription": _sarif_text(MEANINGS.get(flag, flag))} for flag in flags
    ]

    def notification(fault: Unreadable) -> dict[str, Any]:
        return {
            "level": "error",
            "message": _sarif_text(fault.message),
            "locations": _sarif_locations(name_of(fault.file), fault.line),
        }

    def sarif_result(problem: Problem) -> dict[str, Any]:
        return {
            "ruleId": problem.finding.flag,
            "ruleIndex": flags.index(problem.finding.flag),
            "level": problem.finding.severity,
            "message": _sarif_text(_message(problem)),
            "locations": _sarif_locations(name_of(problem.entry.file), problem.entry.line),
        }

    invocation = {
        "executionSuccessful": not result.unreadable,
        "toolExecutionNotifications": list(map(notification, result.unreadable)),
    }
    run = {
        "tool": {"driver": {"name": "refree", "version": __version__, "rules": rules}},
        "invocations": [invocation],
        "results": list(map(sarif_result, result.problems)),
    }
    yield _dumped({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]})


WRITERS: dict[str, Callable[[CheckResult], Iterator[str]]] = {
    "text": as_text,
    "json": as_json,
    "github": as_github,
    "sarif": as_sarif,
}
"""Each yields lines, without their endings."""


def _message(problem: Problem) -> str:
    """Add what tells the segment from the others of its file."""
    entry = problem.entry
    key = entry.key if len(entry.key) <= _LONGEST_KEY else f"{entry.key[:_LONGEST_KEY]}…"
    details = [entry.language, entry.sheet and f"sheet {entry.sheet}", key]
    if entry.is_fuzzy:
        details.append("fuzzy")
    shown = ", ".join(filter(None, details))
    return f"{problem.finding.message} ({shown})" if shown else problem.finding.message


def _namer() -> Callable[[str], str]:
    """CI services find a file from the top of its repository, whatever the current folder."""
    top = repository_of(Path.cwd()) or Path.cwd()
    return cache(lambda file: file and relative_to(top, file))


def _dumped(document: dict[str, Any]) -> str:
    """All but printable ASCII is escaped, so it is safe in a log, and means the same."""
    return COMMAND_BRACKET.sub(r"\\u005b", json.dumps(document, indent=2))


def _annotation(level: str, file: str, line: int | None, flag: str, message: str) -> str:
    properties = {"file": file, "line": line if file else None, "title": f"refree {flag}"}
    listed = ",".join(
        f"{name}={_github_text(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
        if value
    )
    return f"::{level} {listed}::{_github_text(message)}"


def _github_text(text: str) -> str:
    return printable(text).replace("%", "%25")


def _sarif_text(text: str) -> dict[str, str]:
    """In SARIF, `{0}` is a placeholder and `[text](target)` is a link."""
    plain = printable(text).replace("{", "{{").replace("}", "}}").replace("](", "] (")
    return {"text": plain}


def _sarif_locations(file: str, line: int | None) -> list[dict[str, Any]]:
    if not file:
        return []
    uri = Path(file).as_uri() if Path(file).is_absolute() else quote(os.fsencode(file))
    region = {"region": {"startLine": line}} if line else {}
    return [{"physicalLocation": {"artifactLocation": {"uri": uri}, **region}}]
