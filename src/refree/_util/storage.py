"""Turn fitted objects into JSON and arrays, and back, without running any stored code."""

import dataclasses
import hashlib
import json
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

_Class = TypeVar("_Class", bound=type)

_CLASSES: dict[str, type] = {}
_NAMES: dict[type, str] = {}


def stored(name: str) -> Callable[[_Class], _Class]:
    """Let a dataclass be saved. The name and the field names are part of the model format."""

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
    """Rebuild what `pack` took apart. Sequences come back as tuples."""
    built: dict[str, Any] = {}

    def visit(value: Any, path: str) -> Any:
        if isinstance(value, list):
            return tuple(visit(item, f"{path}.{index}") for index, item in enumerate(value))
        if not isinstance(value, dict):
            return value
        if "$same" in value:
            return built[value["$same"]]
        if "$array" in value:
            built[path] = arrays[value["$array"]]
        else:
            fields = {k: visit(item, f"{path}.{k}") for k, item in value.items() if k != "$type"}
            built[path] = _CLASSES[value["$type"]](**fields) if "$type" in value else fields
        return built[path]

    return visit(tree, "model")
