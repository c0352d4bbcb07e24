"""Rows from Python: pairs, dicts, named tuples, and any data frame that narwhals knows."""

import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import islice
from numbers import Integral, Number
from typing import Any

import numpy as np

from refree.errors import InputError
from refree.formats.rows import Origin, Row, find_column

_ORIGIN = Origin("the data", unit="row")
_REMEDY = "Pass a data frame, or a list with a dict or a tuple for each row"


def read(data: Any, needed: Sequence[str]) -> Iterator[Row]:
    """Take the items of a tuple, or a lone string, as the needed columns in order."""
    _refuse_columns(data, needed)
    for number, item in enumerate(items_of(data), 1):
        if isinstance(item, Row):
            yield item
        else:
            yield Row(_fields_of(item, needed, number), _ORIGIN, number)


def items_of(data: Any) -> Iterator[Any]:
    """Yield each row of a data frame as a dict, and the items of anything else as they are."""
    if (frame := _as_frame(data)) is not None:
        return _collected(frame).iter_rows(named=True)
    if isinstance(data, Mapping):
        raise InputError(
            f"the data is a {type(data).__name__}. {_REMEDY}; for a dict of columns, "
            "zip(*columns.values()) gives the rows."
        )
    if isinstance(data, set | frozenset):
        raise InputError(f"the data is a {type(data).__name__}, which has no order. {_REMEDY}.")
    if not isinstance(data, bytes | bytearray | memoryview):
        try:
            return iter(data)
        except TypeError:
            pass
    raise InputError(f"the data is of type {type(data).__name__}, which has no rows. {_REMEDY}.")


def first_items(data: Any, count: int) -> list[Any]:
    """Return the first rows, or none if looking at them would use them up."""
    if isinstance(data, Iterator) or _is_arrow_stream(data):
        return []
    if (frame := _as_frame(data)) is not None:
        return list(items_of(frame.head(count)))
    return list(islice(items_of(data), count)) if isinstance(data, Collection) else []


def rereadable(data: Any) -> Any:
    """Return data that gives the same rows each time it is read."""
    if (frame := _as_frame(data)) is not None:
        return _collected(frame)
    return data if isinstance(data, Collection) else list(items_of(data))


def fields_by_name(item: Any) -> dict[Any, Any] | None:
    """Return the fields of a dict, a named tuple or another record that names them."""
    if type(item) is tuple:
        return None
    if hasattr(item, "keys"):
        return {name: plain_value(item[name]) for name in item.keys()}  # noqa: SIM118
    names = item.dtype.names if isinstance(item, np.void) else getattr(item, "_fields", None)
    if not names:
        return None
    fields = dict(zip(names, map(plain_value, item), strict=True))
    # pandas adds this field in `itertuples`.
    if names[0] == "Index":
        del fields["Index"]
    return fields


def cells_of(item: Any) -> list[Any] | None:
    """Return the values of a tuple, list or array, or a lone value as a list of one."""
    if type(item) is tuple:
        return list(map(plain_value, item))
    item = plain_value(item)
    if item is None or isinstance(item, str | Number):
        return [item]
    if isinstance(item, Sequence) and not isinstance(item, bytes | bytearray | memoryview):
        return list(map(plain_value, item))
    return None


def plain_value(value: Any) -> Any:
    """Return None for a missing value of any library, and Python's types for NumPy's or Arrow's."""
    if type(value) is str or value is None:
        return value
    if hasattr(value, "as_py"):
        value = value.as_py()
    elif isinstance(value, np.datetime64 | np.timedelta64):
        return None if np.isnat(value) else value
    elif isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float | Decimal):
        return None if Decimal(value).is_nan() else value
    pandas = sys.modules.get("pandas")
    return None if pandas and (value is pandas.NA or value is pandas.NaT) else value


def _fields_of(item: Any, needed: Sequence[str], number: int) -> dict[Any, Any]:
    fields = fields_by_name(item)
    if fields is not None and not (isinstance(item, tuple) and _goes_by_position(fields, needed)):
        return fields
    cells = cells_of(item) if fields is None else list(fields.values())
    if cells is None or len(cells) < len(needed):
        found = type(item).__name__
        if isinstance(item, list | tuple):
            found += f" of {len(item)}"
        raise InputError(
            f"the data, row {number}: expected a dict or a tuple of ({', '.join(needed)}), and "
            f"found {found}. Pass a list of those, even for one row."
        )
    if _starts_with_index(cells, needed):
        raise InputError(
            f"the data, row {number}: the tuple starts with a number, such as an id, where "
            f"'{needed[0]}' should be. Leave that out, or pass dicts or a data frame."
        )
    names = dict.fromkeys([*needed, "target", "label"]) if len(needed) == 1 else needed
    return dict(zip(names, cells, strict=False))


def _goes_by_position(fields: Mapping[str, Any], needed: Sequence[str]) -> bool:
    """A named tuple with other names is a plain tuple, if that can mean only one thing."""
    found = [find_column(name, fields) for name in needed]
    if None not in found:
        return False
    in_order = all(name in (None, own) for name, own in zip(found, fields, strict=False))
    rest = list(fields.values())[len(needed) :]
    return in_order and not any(isinstance(value, str) for value in rest)


def _starts_with_index(cells: list[Any], needed: Sequence[str]) -> bool:
    if not needed or len(cells) <= len(needed) or not isinstance(cells[0], Integral):
        return False
    return all(isinstance(cell, str) for cell in cells[1:3])


def _refuse_columns(data: Any, needed: Sequence[str]) -> None:
    """`(sources, targets)` would pass for two long rows."""
    if not isinstance(data, list | tuple) or len(data) not in (2, 3):
        return
    if not all(isinstance(item, list | np.ndarray) for item in data):
        return
    longest_row = max(len(needed), 2 if isinstance(data, tuple) else 3)
    first = cells_of(data[0]) or []
    if len(first) > longest_row and all(isinstance(cell, str) for cell in first):
        raise InputError(
            f"the data is a {type(data).__name__} of {len(data)} long lists, which look like "
            f"columns. {_REMEDY}, such as zip(sources, targets)."
        )


def _as_frame(data: Any) -> Any:
    """Return a narwhals frame, eager or lazy, or None if the data is not a table."""
    if isinstance(data, list | tuple) or (
        isinstance(data, Iterator) and not _is_arrow_stream(data)
    ):
        return None
    import narwhals

    try:
        if _is_arrow_stream(data):
            return narwhals.from_arrow(data, backend="pyarrow")
        frame = narwhals.from_native(data, pass_through=True)
    except narwhals.exceptions.DuplicateError as error:
        raise InputError("the data has two columns with the same name. Rename one.") from error
    if isinstance(frame, narwhals.DataFrame | narwhals.LazyFrame):
        return frame
    if hasattr(data, "__arrow_c_array__") and hasattr(data, "schema"):
        return narwhals.from_arrow(data, backend="pyarrow")
    if hasattr(data, "columns"):
        # Iterating over a table often gives its columns.
        raise InputError(f"the data is a {type(data).__name__}, an unknown table. {_REMEDY}.")
    return None


def _is_arrow_stream(data: Any) -> bool:
    return hasattr(data, "read_next_batch")


def _collected(frame: Any) -> Any:
    return frame.collect() if hasattr(frame, "collect") else frame
