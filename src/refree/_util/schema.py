"""Check values that were read from a model against type annotations.

Compiled kernels check neither types nor bounds, so a stored class annotates each array with one of
the aliases here, and states in `validate` how its fields must agree. Failures are `ValueError`s.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from types import UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

import numpy as np

from refree._util.arrays import Array
from refree.errors import ModelError

_KEYS_PER_RANGE = 1000


@dataclass(frozen=True)
class ArraySpec:
    """The dtypes and the number of dimensions that an array may have."""

    dtypes: tuple[str, ...]
    dimensions: tuple[int, ...] = (1,)
    finite: bool = True

    def check(self, array: Array, path: str) -> None:
        if array.dtype not in map(np.dtype, self.dtypes) or array.ndim not in self.dimensions:
            raise ValueError(f"{path} has the wrong dtype or number of dimensions")
        if self.finite and array.dtype.kind == "f" and not _is_finite(array):
            raise ValueError(f"{path} holds NaN or infinity")
        if array.dtype == np.uint64 and _is_crowded(array) and _is_crowded(np.unique(array)):
            raise ValueError(f"{path} holds numbers that are not hashes")


Bytes = Annotated[Array, ArraySpec(("uint8",))]
Hashes = Annotated[Array, ArraySpec(("uint64",))]
Integers = Annotated[Array, ArraySpec(("int32", "int64"))]
Floats = Annotated[Array, ArraySpec(("float32", "float64"))]
FloatMatrix = Annotated[Array, ArraySpec(("float32", "float64"), (2,))]
# For arrays that kernels read, which would be compiled again for any other dtype.
Int32s = Annotated[Array, ArraySpec(("int32",))]
Int64s = Annotated[Array, ArraySpec(("int64",))]
Float32s = Annotated[Array, ArraySpec(("float32",))]
Float64s = Annotated[Array, ArraySpec(("float64",))]
Int32Matrix = Annotated[Array, ArraySpec(("int32",), (2,))]
Float32Matrix = Annotated[Array, ArraySpec(("float32",), (2,))]

_ANY_ARRAY = ArraySpec(
    ("uint8", "uint32", "uint64", "int32", "int64", "float16", "float32", "float64"), (1, 2)
)


def damaged_model(cause: object, model: object = "the model") -> ModelError:
    return ModelError(
        f"{model} is damaged ({cause}). Copy the whole folder again, or train the model again."
    )


def require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def within(values: Array, lowest: float, end: float) -> bool:
    """Tell whether every value is at least `lowest` and less than `end`."""
    return values.size == 0 or bool(lowest <= values.min() and values.max() < end)


def check_type(value: Any, annotation: Any, path: str) -> None:
    """Raise ValueError unless the value, as `unpack` builds it, fits the annotation."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation is Any:
        return
    if origin in (Union, UnionType):
        _check_union(value, arguments, path)
    elif origin is Annotated or annotation == Array:
        require(isinstance(value, np.ndarray), f"{path} is not an array")
        spec = arguments[1] if origin is Annotated else _ANY_ARRAY
        spec.check(value, path)
    elif origin is Literal:
        require(isinstance(value, str) and value in arguments, f"{path} has an unknown value")
    elif origin is tuple:
        _check_tuple(value, arguments, path)
    elif origin in (dict, Mapping):
        require(isinstance(value, dict), f"{path} is not a mapping")
        for key, item in value.items():
            check_type(key, arguments[0], f"a key of {path}")
            check_type(item, arguments[1], f"{path}.{key}")
    elif is_typeddict(annotation):
        _check_typed_dict(value, annotation, path)
    else:
        require(_is_instance(value, annotation), f"{path} is not a valid {annotation.__name__}")


def _check_union(value: Any, choices: tuple[Any, ...], path: str) -> None:
    errors = []
    for choice in choices:
        try:
            return check_type(value, choice, path)
        except ValueError as error:
            errors.append(error)
    raise errors[0]


def _check_tuple(value: Any, annotations: tuple[Any, ...], path: str) -> None:
    require(isinstance(value, tuple), f"{path} is not a list")
    if annotations[-1] is Ellipsis:
        annotations = (annotations[0],) * len(value)
    require(len(value) == len(annotations), f"{path} has the wrong length")
    for index, (item, annotation) in enumerate(zip(value, annotations, strict=True)):
        check_type(item, annotation, f"{path}.{index}")


def _check_typed_dict(value: Any, typed_dict: Any, path: str) -> None:
    """Keys that the class does not name are allowed."""
    require(isinstance(value, dict), f"{path} is not a mapping")
    for key, annotation in get_type_hints(typed_dict).items():
        if key in value:
            check_type(value[key], annotation, f"{path}.{key}")
        else:
            require(key in typed_dict.__optional_keys__, f"{path}.{key} is missing")


def _is_instance(value: Any, cls: type) -> bool:
    """A `float` must be finite, while a `Real` may be NaN."""
    if type(value) is int and cls in (int, float, Real):
        return abs(value) < 2**63
    if type(value) is float:
        return cls is Real or (cls is float and math.isfinite(value))
    if type(value) is str:
        # A lone surrogate could not be printed.
        return cls is str and value.encode(errors="ignore").decode() == value
    if getattr(cls, "_is_protocol", False):
        return all(hasattr(type(value), name) for name in vars(cls) if not name.startswith("_"))
    return type(value) is cls


def _is_finite(array: Array) -> bool:
    if array.dtype == np.float16:
        # NumPy's own test is ten times slower, and a network has millions of these.
        exponent_bits = 0x7C00
        return bool((array.view(np.uint16) & exponent_bits).max(initial=0) < exponent_bits)
    return bool(np.isfinite(array).all())


def _is_crowded(keys: Array) -> bool:
    """Tell whether keys are spread so unevenly that a hash table would take quadratic time."""
    ranges = keys.size // _KEYS_PER_RANGE + 1
    places = (keys.ravel() >> 32) * ranges >> 32
    return bool(np.bincount(places.view(np.int64)).max(initial=0) > 1.5 * _KEYS_PER_RANGE)
