"""One source that is translated in different ways."""

import re
from collections.abc import Hashable, Iterator

from refree.checks.check import Fault, quoted
from refree.checks.job.check import Job, JobCheck
from refree.checks.job.groups import conflicts, grouped, minority, plain_words
from refree.checks.shared.inflection import common_start
from refree.metadata import Metadata

_KEY_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# With these words, a key asks for a translation of its own.
_VARIANTS = """
    short abbr abbrev abbreviated narrow long verb noun adj adjective state status
    male female masculine feminine neuter formal informal singular plural
"""
_VARIANT_WORDS = frozenset(_VARIANTS.split())
_LONGEST_LABEL = 2
_LONGEST_ENDING = 3


def find(job: Job) -> Iterator[Fault]:
    for same_source in conflicts(job.sources, job.targets):
        for rows in grouped(same_source, lambda row: _use(job.segments[row].metadata)):
            odd, usual = minority(rows, lambda row: plain_words(job.targets[row]))
            for row in odd:
                if not _is_inflected_label(job.targets[row], job.targets[usual]):
                    other = quoted([job.targets[usual]])
                    message = f"the same source is translated as {other} at {job.place(usual)}"
                    yield Fault(row, message, target=[(0, len(job.targets[row]))])


def _use(metadata: Metadata) -> Hashable:
    """Return all that the file says which may justify another translation."""
    variants = _VARIANT_WORDS.intersection(map(str.lower, _KEY_WORD.findall(metadata.key)))
    category = metadata.plural.category if metadata.plural else None
    return metadata.context, category, metadata.max_length, variants


def _is_inflected_label(target: str, other: str) -> bool:
    """A label agrees with what it describes, as `Activé` and `Activée` do."""
    words, others = plain_words(target), plain_words(other)
    if len(words) != len(others) or len(words) > _LONGEST_LABEL:
        return False
    for pair in zip(words, others, strict=True):
        stem = len(common_start(pair))
        if pair[0] != pair[1] and max(map(len, pair)) - stem > min(_LONGEST_ENDING, stem - 1):
            return False
    return True


CHECK = JobCheck(
    flag="inconsistent-translation",
    message="the same source has another translation elsewhere",
    find=find,
)
