"""Group a job's rows by their text, and find the rows that differ from most of their group."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from unicodedata import normalize

import regex

# The mark of a menu's access key, as in "&Open", "_Open" and "開く(&O)".
_ACCESS_KEY = re.compile(r"\([&_]\w\)|[&_](?=\w)")
_WORD = regex.compile(r"\w+")


def plain_words(text: str) -> tuple[str, ...]:
    """Return the words, without case, punctuation and access keys."""
    return tuple(_WORD.findall(normalize("NFC", _ACCESS_KEY.sub("", text)).casefold()))


def conflicts(texts: Sequence[str], others: Sequence[str]) -> Iterator[list[int]]:
    """Yield the rows of each text that comes with several different `others`."""
    last_other = dict(zip(texts, others, strict=True))
    mixed = {text for text, other in zip(texts, others, strict=True) if last_other[text] != other}
    yield from grouped((row for row, text in enumerate(texts) if text in mixed), texts.__getitem__)


def grouped(rows: Iterable[int], key: Callable[[int], Hashable]) -> Iterable[list[int]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups.values()


def minority(rows: Sequence[int], value_of: Callable[[int], Hashable]) -> tuple[list[int], int]:
    """Return the rows that lack the commonest value, and the first row that has it.

    In a tie, the earliest value wins.
    """
    values = [value_of(row) for row in rows]
    usual = Counter(values).most_common(1)[0][0]
    odd = [row for row, value in zip(rows, values, strict=True) if value != usual]
    return odd, rows[values.index(usual)]
