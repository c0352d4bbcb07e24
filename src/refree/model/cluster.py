"""Score on a Ray cluster. Rows are read and written here, so the workers need no shared disk."""

import logging
import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from refree._util.extras import optional
from refree.errors import InputError, RefreeError
from refree.formats.rows import Row
from refree.records import Estimate

_BLOCK_ROWS, _BLOCKS_PER_CORE = 250, 24

ScoreBlock = Callable[[list[Row]], list[Estimate]]

_worker_cache: dict[str, ScoreBlock] = {}


def map_on_cluster(
    score: ScoreBlock, rows: Iterable[Row], address: str
) -> Iterator[tuple[Row, Estimate]]:
    """Have the workers call `score`, which must be picklable, on blocks of rows."""
    ray = _connect(address)
    shared = ray.put(score)
    rows = iter(rows)
    while window := list(islice(rows, _BLOCK_ROWS * _BLOCKS_PER_CORE * _cores(ray))):
        blocks = [
            window[first : first + _BLOCK_ROWS] for first in range(0, len(window), _BLOCK_ROWS)
        ]
        items = [
            {"number": number, "rows": pickle.dumps(list(map(_without_document, block)))}
            for number, block in enumerate(blocks)
        ]
        # Ray runs a block again if its worker dies.
        done = ray.data.from_items(items, override_num_blocks=len(items)).map(
            _score_block, fn_args=[[shared]], num_cpus=1
        )
        for item in sorted(done.take_all(), key=lambda item: item["number"]):
            found = pickle.loads(item["found"])
            if isinstance(found, RefreeError):
                raise found
            yield from zip(blocks[item["number"]], found, strict=True)


def _connect(address: str) -> Any:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray = optional("ray", "ray")
    context = optional("ray.data", "ray").DataContext
    if not ray.is_initialized():
        try:
            ray.init(
                address, logging_level=logging.ERROR, log_to_driver=False, include_dashboard=False
            )
        except (ConnectionError, ValueError) as error:
            raise InputError(
                f"cannot reach Ray at {address}: {error} Give --ray auto, local or an address."
            ) from error
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    context.get_current().enable_progress_bars = False
    context.get_current().print_on_execution_start = False
    return ray


def _cores(ray: Any) -> int:
    return max(int(ray.cluster_resources().get("CPU", 1)), 1)


def _without_document(row: Row) -> Row:
    origin = replace(row.origin, document=None) if row.origin.document else row.origin
    return replace(row, origin=origin, anchor=None, raw=None, json=None)


def _score_block(item: dict[str, Any], references: list[Any]) -> dict[str, Any]:
    """A worker keeps its model from one block to the next."""
    (shared,) = references
    if shared.hex() not in _worker_cache:
        _worker_cache.clear()
        _worker_cache[shared.hex()] = optional("ray", "ray").get(shared)
    found: list[Estimate] | RefreeError
    try:
        found = _worker_cache[shared.hex()](pickle.loads(item["rows"]))
    except RefreeError as error:
        found = error
    return {"number": item["number"], "found": pickle.dumps(found)}
