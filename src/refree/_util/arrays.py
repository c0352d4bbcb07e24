"""The array type, and the decorator for compiled kernels."""

from collections.abc import Callable
from functools import partial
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
    compiled = partial(numba.njit, function, nogil=True, error_model="numpy")
    try:
        return cast(_Function, compiled(cache=True))
    except RuntimeError:
        # Neither the package's folder nor the user's can be written, so each run compiles anew.
        return cast(_Function, compiled())


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Array:
    """Divide element by element, giving 0 where the denominator is 0."""
    result = np.zeros(np.broadcast(numerator, denominator).shape)
    return np.divide(numerator, denominator, out=result, where=np.not_equal(denominator, 0))
