"""Findings for the flags that a reader or a model raises, where no check is needed."""

from refree.checks.verdict import Verdict
from refree.records import MAX_CHARACTERS, Finding

ROW_FINDINGS = {
    finding.flag: finding
    for finding in (
        Finding("too-long", "error", f"a text has more than {MAX_CHARACTERS:,} characters"),
        Finding("ragged", "error", "the row has more or fewer cells than the header"),
        Finding("undecodable", "error", "some bytes are not in the file's encoding"),
        Finding("malformed", "error", "the text breaks the syntax of the file's format"),
        Finding("other-language", "error", "the model was not trained for these languages"),
        Finding("failed-parse", "error", "the tree is empty, or has no heads"),
        Finding("no-target", "warning", "there is no translation yet"),
        Finding("no-text", "warning", "the source has no text to translate"),
        Finding("locked", "warning", "the segment is locked, or is not to be translated"),
        Finding("not-equivalent", "warning", "the file says that this is no direct translation"),
        Finding("missing-input", "warning", "the row lacks an input that the model was trained on"),
        Finding("unknown-labels", "warning", "many of the tree's labels are new to the model"),
    )
}


def row_findings(verdict: Verdict, skip: str) -> list[Finding]:
    """A row that is skipped has one finding, which says why."""
    if not skip:
        return list(verdict.findings)
    return [finding for finding in verdict.findings if finding.flag == skip] or [finding_of(skip)]


def finding_of(flag: str) -> Finding:
    return ROW_FINDINGS.get(flag) or Finding(flag, "warning", flag.replace("-", " "))
