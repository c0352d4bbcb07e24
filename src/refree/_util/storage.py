"""Turn fitted objects into JSON and arrays, and back, without running any stored code."""

import dataclasses
import hashlib
import json
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray

from refree._util.schema import check_type, require

_Class = TypeVar("_Class", bound=type)

_CLASSES: dict[str, type] = {}
_NAMES: dict[type, str] = {}


def stored(name: str) -> Callable[[_Class], _Class]:
    """Let a dataclass be saved. The name and the field names are part of the model format.

    Loading checks each field against its annotation, and then calls the object's `validate`, if it
    has one; see `schema`. A field that is added later needs a default.
    """

    def register(cls: _Class) -> _Class:
        _CLASSES[name], _NAMES[cls] = cls, name
        return cls

    return register


def pack(root: object) -> tuple[Any, dict[str, NDArray[Any]]]:
    """Return a tree of JSON values and the arrays that it names. Shared objects stay shared."""
    arrays: dict[str, NDArray[Any]] = {}
    paths: dict[int, str] = {}

    def visit(value: Any, path: str) -> Any:
        if isinstance(value, np.ndarray) or type(value) in _NAMES:
            if id(value) in paths:
                return {"$same": paths[id(value)]}
            paths[id(value)] = path
        if isinstance(value, np.ndarray):
            arrays[path] = value
            return {"$array": path}
        if type(value) in _NAMES:
            fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
            return {"$type": _NAMES[type(value)], **visit(fields, path)}
        if isinstance(value, dict):
            return {key: visit(item, f"{path}.{key}") for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [visit(item, f"{path}.{index}") for index, item in enumerate(value)]
        return value.item() if isinstance(value, np.generic) else value

    return visit(root, "model"), arrays


def digest_of(root: object) -> str:
    """Return a hash that changes with anything in an object."""
    tree, arrays = pack(root)
    digest = hashlib.sha256(json.dumps(tree).encode())
    for array in arrays.values():
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def unpack(tree: Any, arrays: Mapping[str, NDArray[Any]]) -> Any:
    """Rebuild what `pack` took apart, and check it. Sequences come back as tuples.

    Anything that `pack` cannot have written raises ValueError, LookupError or TypeError.
    """
    shared: dict[str, Any] = {}

    def visit(value: Any, path: str) -> Any:
        if isinstance(value, list):
            return tuple(visit(item, f"{path}.{index}") for index, item in enumerate(value))
        if not isinstance(value, dict):
            return value
        if "$same" in value:
            require(value["$same"] in shared, f"{path} refers to nothing")
            return shared[value["$same"]]
        if "$array" in value:
            require(value["$array"] in arrays, f"the array {path} is missing")
            shared[path] = arrays[value["$array"]]
            return shared[path]
        fields = {k: visit(item, f"{path}.{k}") for k, item in value.items() if k != "$type"}
        if "$type" not in value:
            return fields
        require(value["$type"] in _CLASSES, f"{path} is of an unknown kind")
        shared[path] = _build(_CLASSES[value["$type"]], fields, path)
        return shared[path]

    return visit(tree, "model")


def _build(cls: type, fields: dict[str, Any], path: str) -> Any:
    annotations = _annotations(cls)
    for name, value in fields.items():
        require(name in annotations, f"{path}.{name} is an unknown field")
        check_type(value, annotations[name], f"{path}.{name}")
    built = cls(**fields)
    if hasattr(built, "validate"):
        built.validate()
    return built


@cache
def _annotations(cls: type) -> dict[str, Any]:
    # An annotation in quotes may name a stored class that its module cannot import.
    stored_classes = {other.__name__: other for other in _NAMES}
    return get_type_hints(cls, localns=stored_classes, include_extras=True)
