"""Make `**options: Unpack[...]` behave at run time like keywords that are written out."""

from collections.abc import Callable, Collection, Iterator
from difflib import get_close_matches
from functools import wraps
from inspect import Parameter, signature
from typing import ParamSpec, TypeVar, get_args

from refree.errors import OptionError

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def checked_keywords(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """List every keyword in the function's signature, and refuse any other by name."""
    declared = signature(function)
    listed = declared.replace(parameters=list(_written_out(declared.parameters.values())))
    names = listed.parameters.keys()

    @wraps(function)
    def checked(*arguments: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
        for name in keywords:
            if name not in names:
                raise _unknown_keyword(function.__name__, name, names - {"self"})
        return function(*arguments, **keywords)

    checked.__dict__["__signature__"] = listed
    return checked


def _written_out(parameters: Collection[Parameter]) -> Iterator[Parameter]:
    for parameter in parameters:
        if parameter.kind is not Parameter.VAR_KEYWORD:
            yield parameter
            continue
        (options,) = get_args(parameter.annotation)
        for name, annotation in options.__annotations__.items():
            yield Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _unknown_keyword(function: str, name: str, known: Collection[str]) -> OptionError:
    nearest = get_close_matches(name, known, n=1)
    remedy = f"Did you mean '{nearest[0]}'?" if nearest else f"Use {', '.join(sorted(known))}."
    return OptionError(f"{function}() has no keyword '{name}'. {remedy}")
