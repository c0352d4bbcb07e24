"""EVALB's parameter files (Sekine and Collins)."""

from collections import defaultdict
from dataclasses import dataclass

from refree.errors import InputError
from refree.formats.streams import PathLike, name_of, read_lines

_NUMBERS = {"LABELED": 1, "CUTOFF_LEN": 40, "MAX_ERROR": 10, "DEBUG": 0}
_LISTS = {
    "DELETE_LABEL": 1,
    "DELETE_LABEL_FOR_LENGTH": 1,
    "QUOTE_LABEL": 1,
    "EQ_LABEL": 2,
    "EQ_WORD": 2,
}


@dataclass(frozen=True)
class Parameters:
    """The defaults are those of COLLINS.prm."""

    labelled: bool = True
    cutoff: int = 40
    deleted: frozenset[str] = frozenset({"TOP", "-NONE-", ",", ":", "``", "''", "."})
    deleted_for_length: frozenset[str] = frozenset({"-NONE-"})
    quote_tags: frozenset[str] = frozenset()
    equal_labels: tuple[tuple[str, ...], ...] = (("ADVP", "PRT"),)
    equal_words: tuple[tuple[str, ...], ...] = ()


def read_parameters(path: PathLike) -> Parameters:
    numbers, lists = dict(_NUMBERS), defaultdict(list)
    for number, line in enumerate(read_lines(path), 1):
        key, *values = line.split() or ["#"]
        if key in _NUMBERS and len(values) == 1 and values[0].isdecimal():
            numbers[key] = int(values[0])
        elif _LISTS.get(key) == len(values):
            lists[key].append(tuple(values))
        elif not key.startswith("#"):
            raise InputError(
                f"{name_of(path)}, line {number}: not a setting of EVALB. Write a number after "
                f"{', '.join(_NUMBERS)}, or names after {', '.join(_LISTS)}."
            )

    def labels(key: str) -> frozenset[str]:
        return frozenset(label for (label,) in lists[key])

    return Parameters(
        labelled=bool(numbers["LABELED"]),
        cutoff=numbers["CUTOFF_LEN"],
        deleted=labels("DELETE_LABEL"),
        deleted_for_length=labels("DELETE_LABEL_FOR_LENGTH"),
        quote_tags=labels("QUOTE_LABEL"),
        equal_labels=tuple(lists["EQ_LABEL"]),
        equal_words=tuple(lists["EQ_WORD"]),
    )
