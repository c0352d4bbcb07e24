"""Run work on several cores. Kernels and learners release the GIL, so threads are enough."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from refree.errors import InputError

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

# Each worker holds a batch or a kernel matrix, so more than this must be asked for.
_MOST_BY_DEFAULT = 8


def worker_count(threads: int | None) -> int:
    """Return the number asked for or, by default, the cores that this process may use."""
    if threads is None:
        from joblib import cpu_count

        return min(cpu_count(), _MOST_BY_DEFAULT)
    if threads < 1:
        raise InputError(f"threads must be 1 or more, not {threads}")
    return threads


def one_blas_thread(*, with_scipy: bool = True) -> AbstractContextManager[Any]:
    """Hold BLAS to one thread: ours fill the cores, and results must not depend on their number."""
    return _thread_pools(with_scipy).limit(limits=1, user_api="blas")


@cache
def _thread_pools(with_scipy: bool) -> Any:
    # SciPy has a BLAS of its own, which must be loaded to be found. Scoring does not use it.
    import_module("scipy.linalg" if with_scipy else "numpy")
    return ThreadpoolController()


def map_in_order(
    function: Callable[[_Item], _Result],
    items: Iterable[_Item],
    threads: int | None,
    *,
    ahead: int = 0,
) -> Iterator[_Result]:
    """Map lazily, reading only a few items ahead, so that a stream takes constant memory."""
    workers = worker_count(threads)
    if workers == 1:
        yield from map(function, items)
        return
    pending: deque[Future[_Result]] = deque()
    pool = ThreadPoolExecutor(workers)
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > max(workers, ahead):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
