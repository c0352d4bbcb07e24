"""The array type, and the decorator for compiled kernels."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile a function on first use, keep the machine code on disk and release the GIL.

    Numba's cache watches only a kernel's own file, so a kernel calls none in another file.
    """
    return cast(_Function, numba.njit(function, cache=True, nogil=True, error_model="numpy"))


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Array:
    """Divide element by element, giving 0 where the denominator is 0."""
    result = np.zeros(np.broadcast(numerator, denominator).shape)
    return np.divide(numerator, denominator, out=result, where=np.not_equal(denominator, 0))
