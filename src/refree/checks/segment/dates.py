"""A month or a weekday that became another."""

import re
from collections.abc import Iterator
from typing import NamedTuple, get_args

from refree.checks.batch import Batch
from refree.checks.check import MODERATE, NO_CAP, Check, Fault, difference
from refree.checks.shared.calendar_names import CalendarNames, Day, Kind, Mention, calendar_names
from refree.checks.shared.text_languages import tags_of_texts
from refree.text.offsets import Range

_SMALL_NUMBER = re.compile(r"(?<!\d)\d\d?(?!\d)")


class _Side(NamedTuple):
    text: str
    names: CalendarNames
    mentions: list[Mention]

    def without_mentions(self) -> str:
        characters = list(self.text)
        for mention in self.mentions:
            characters[mention.start : mention.end] = " " * (mention.end - mention.start)
        return "".join(characters)


def find(batch: Batch) -> Iterator[Fault]:
    tags = batch.once(tags_of_texts)
    for row, source, target in batch.pairs():
        source_names = calendar_names(tags[2 * row])
        if not source_names.pattern.search(source):
            continue
        expected = _Side(source, source_names, source_names.mentions_in(source))
        if not expected.mentions:
            continue
        target_names = calendar_names(tags[2 * row + 1])
        found = _Side(target, target_names, target_names.mentions_in(target))
        for kind in get_args(Kind):
            # A name that is only lost may be there in a form or a calendar that CLDR lacks.
            added = _unmatched(kind, found, expected)
            lost = _unmatched(kind, expected, found) if added else []
            if lost:
                is_sure = len(lost) == len(added) and any(one.is_exact for one in lost + added)
                ceiling = MODERATE if is_sure else NO_CAP
                yield difference(row, (source, target), _places(lost), _places(added), ceiling)


def _places(mentions: list[Mention]) -> list[Range]:
    return [(mention.start, mention.end) for mention in mentions]


def _unmatched(kind: Kind, side: _Side, other: _Side) -> list[Mention]:
    offered = {day for mention in other.mentions for day in mention.days}
    unmatched = [
        mention
        for mention in side.mentions
        if offered.isdisjoint(mention.days) and any(day.kind == kind for day in mention.days)
    ]
    if not unmatched:
        return []
    own_rest, rest = side.without_mentions(), other.without_mentions()
    days = {day for mention in unmatched for day in mention.days}
    there = {
        day for day in days if other.names.may_name(day, rest) or _is_numbered(day, own_rest, rest)
    }
    # A word that is on both sides is a name, such as April or Domingo.
    copied = {
        word for word in {side.text[one.start : one.end] for one in unmatched} if word in other.text
    }
    return [
        mention
        for mention in unmatched
        if there.isdisjoint(mention.days) and side.text[mention.start : mention.end] not in copied
    ]


def _is_numbered(day: Day, text: str, other_text: str) -> bool:
    """Whether the other text may give a month as a number."""
    own, others = (list(map(int, _SMALL_NUMBER.findall(one))) for one in (text, other_text))
    return day.kind == "month" and others.count(day.number) > own.count(day.number)


CHECK = Check(
    flag="dates",
    severity="error",
    ceiling=MODERATE,
    message="a month or a weekday was changed",
    find=find,
)
