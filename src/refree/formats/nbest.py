"""Moses n-best lists: `id ||| text ||| Name0= values ... ||| total`."""

import html
from collections.abc import Iterator
from itertools import chain, islice

from refree.errors import InputError
from refree.formats.streams import PathLike, name_of, read_lines
from refree.records import Translation

_REMEDY = "Write each line as: id ||| translation ||| Name= scores ||| total"


class NBestList:
    """The best translation of each sentence, read once. The first one sets the scores' names."""

    def __init__(self, path: PathLike, encoding: str | None = None) -> None:
        self.name = name_of(path)
        entries = self._best(read_lines(path, encoding))
        first = list(islice(entries, 1))
        self._entries = chain(first, entries)
        self.score_names = tuple(first[0][1]) if first else ()

    def __iter__(self) -> Iterator[Translation]:
        for text, scores in self._entries:
            yield Translation(text, tuple(scores.get(name, 0) for name in self.score_names))

    def _best(self, lines: Iterator[str]) -> Iterator[tuple[str, dict[str, float]]]:
        last = -1
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            place, cells = f"{self.name}, line {number}", line.split("|||")
            try:
                identifier, scores = int(cells[0]), _scores(f"{cells[2]} total= {cells[3]}")
            except (ValueError, IndexError) as error:
                raise InputError(f"{place}: not a line of an n-best list. {_REMEDY}") from error
            if identifier == last + 1:
                last = identifier
                # Moses escapes quotes and bars as XML does.
                yield html.unescape(cells[1].strip()), scores
            elif identifier != last or last < 0:
                raise InputError(
                    f"{place}: the id is {identifier} where {last + 1} is expected. Give every "
                    "sentence an entry, numbered from 0."
                )


def _scores(text: str) -> dict[str, float]:
    """Several values under one name are numbered from 1."""
    groups: dict[str, list[float]] = {}
    name = "score"
    for word in text.split():
        if word.endswith(("=", ":")):
            name = word[:-1]
        elif abs(value := float(word)) < 1e18:
            groups.setdefault(name, []).append(value)
        else:
            raise ValueError(word)
    return {
        f"{name}_{number}" if len(values) > 1 else name: value
        for name, values in groups.items()
        for number, value in enumerate(values, 1)
    }
