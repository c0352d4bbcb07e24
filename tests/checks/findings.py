"""Run the checks on a pair or on a file, with no model."""

from refree.checks import review
from refree.checks.segment import literals, placeholders, tags, untranslated, wrong_language
from refree.formats.reading import Reading
from refree.metadata import NO_METADATA
from refree.records import Segment
from refree.text.language_tags import parse_tags

CHECKS = [one.CHECK for one in (untranslated, wrong_language, placeholders, tags, literals)]


def described(verdict):
    return "; ".join(f"{one.flag} {one.severity}: {one.message}" for one in verdict.findings)


def of_pair(check, source, target, metadata=NO_METADATA, langs="en-de"):
    """Return the finding's severity and message, or "" if there is none."""
    segment = Segment(source, target, metadata=metadata)
    (verdict,) = review([segment], [check], languages=langs and parse_tags(langs))
    return described(verdict).removeprefix(f"{check.flag} ")


def of_file(path, langs=None):
    reading = Reading(langs=langs)
    segments = [reading.segment(row) for row in reading.rows(path) if not row.skip]
    return review(segments, CHECKS, languages=langs and parse_tags(langs))
