"""Rows from Python: pairs, dicts or a DataFrame."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from refree.errors import InputError
from refree.formats.rows import Origin, Row

_ORIGIN = Origin("the data", unit="row")


def read(data: Any, needed: Sequence[str]) -> Iterator[Row]:
    """Take the items of a tuple, or a lone string, as the needed columns in order."""
    if hasattr(data, "itertuples"):
        columns = list(data.columns)
        data = (dict(zip(columns, cells, strict=True)) for cells in data.itertuples(index=False))
    for number, item in enumerate(data, 1):
        if isinstance(item, Row):
            yield item
        elif isinstance(item, Mapping):
            yield Row(item, _ORIGIN, number)
        else:
            cells = [item] if isinstance(item, str) or not hasattr(item, "__len__") else item
            if len(cells) < len(needed):
                raise InputError(
                    f"the data, row {number}: expected a dict or a tuple of ({', '.join(needed)}). "
                    "Pass a list of those, even for one row."
                )
            names = [*needed, *(name for name in ("target", "label") if len(needed) == 1)]
            yield Row(dict(zip(names, cells, strict=False)), _ORIGIN, number)
