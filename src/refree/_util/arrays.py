"""The array type, and the decorator for compiled kernels."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

_Function = TypeVar("_Function", bound=Callable[..., Any])

_importing_numba = threading.Lock()


def kernel(function: _Function) -> _Function:
    """Compile a function on first use, keep the machine code on disk and release the GIL.

    Numba's cache watches only a kernel's own file, so a kernel calls none in another file.
    """
    return cast(_Function, _Deferred(function, _jit))


def intrinsic(function: Callable[..., Any]) -> Callable[..., Any]:
    """Numba's decorator of the same name, for a function that only kernels call."""
    return _Deferred(function, _intrinsic)


class _Deferred:
    """Stands for a kernel until one of its module's is called. Importing Numba takes 70 MB."""

    def __init__(self, function: Callable[..., Any], decorate: Callable[[Any], Any]) -> None:
        self._function = function
        self._decorate = decorate
        self._decorated: Any = None
        self._is_ready = False

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if not self._is_ready:
            with _importing_numba:
                # Numba looks up the kernels that a kernel calls among its module's globals.
                namespace = self._function.__globals__
                for name, value in list(namespace.items()):
                    if isinstance(value, _Deferred):
                        namespace[name] = value._resolve()
                self._resolve()
                self._is_ready = True
        return self._decorated(*arguments, **keywords)

    def _resolve(self) -> Any:
        if self._decorated is None:
            self._decorated = self._decorate(self._function)
        return self._decorated


def _jit(function: Callable[..., Any]) -> Any:
    import numba

    compiled = partial(numba.njit, function, nogil=True, error_model="numpy")
    try:
        return compiled(cache=True)
    except RuntimeError:
        # Neither the package's folder nor the user's can be written, so each run compiles again.
        return compiled()


def _intrinsic(function: Callable[..., Any]) -> Any:
    from numba import extending

    return extending.intrinsic(function)


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Array:
    """Divide element by element, giving 0 where the denominator is 0."""
    result = np.zeros(np.broadcast(numerator, denominator).shape)
    return np.divide(numerator, denominator, out=result, where=np.not_equal(denominator, 0))
