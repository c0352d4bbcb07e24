"""Score on a Ray cluster. Rows are read and written here, so the workers need no shared disk."""

import logging
import os
import pickle
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from refree._util.extras import optional
from refree.errors import InputError, RefreeError
from refree.formats.inputs import Data
from refree.formats.rows import Row
from refree.formats.treebanks.parses import ALREADY_READ
from refree.model.model import Model
from refree.records import Estimate

_BLOCK_ROWS, _BLOCKS_PER_CORE = 250, 24

_jobs: dict[str, tuple[Model, dict[str, Any]]] = {}


def scored_rows(
    model: Model, data: Data, *, ray: str | None = None, **options: Any
) -> Iterator[tuple[Row, Estimate]]:
    """Do what `Model.score_rows` does, here or on the cluster at the address `ray`."""
    return _on_cluster(model, data, ray, options) if ray else model.score_rows(data, **options)


def _on_cluster(
    model: Model, data: Data, address: str, options: dict[str, Any]
) -> Iterator[tuple[Row, Estimate]]:
    if any("nbest:" in (options.get(name) or "") for name in ("translator", "third")):
        raise InputError(
            "an n-best list cannot be shared out with --ray. Give its texts as a column."
        )
    ray = _connect(address)
    options["glossary"] = model.open_glossary(options.get("glossary"), options.get("encoding"))
    reading = model.reading(options)
    rows = reading.rows(data, *model.extractor.numbers)
    job = ray.put((model, options | ALREADY_READ | {"pool_alternatives": False, "threads": 1}))
    while window := list(islice(rows, _BLOCK_ROWS * _BLOCKS_PER_CORE * _cores(ray))):
        blocks = [
            window[first : first + _BLOCK_ROWS] for first in range(0, len(window), _BLOCK_ROWS)
        ]
        items = [
            {"number": n, "rows": pickle.dumps(list(map(_bare, block)))}
            for n, block in enumerate(blocks)
        ]
        # Ray runs a block again if its worker dies.
        done = ray.data.from_items(items, override_num_blocks=len(items)).map(
            _score_block, fn_args=[[job]], num_cpus=1
        )
        for item in sorted(done.take_all(), key=lambda item: item["number"]):
            found = pickle.loads(item["found"])
            if isinstance(found, RefreeError):
                raise found
            yield from zip(blocks[item["number"]], found, strict=True)


def _connect(address: str) -> Any:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray, context = optional("ray", "ray"), optional("ray.data", "ray").DataContext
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


def _bare(row: Row) -> Row:
    origin = replace(row.origin, document=None) if row.origin.document else row.origin
    return replace(row, origin=origin, anchor=None, raw=None, json=None)


def _score_block(item: dict[str, Any], references: list[Any]) -> dict[str, Any]:
    """A worker keeps its model from one block to the next."""
    (job,) = references
    if job.hex() not in _jobs:
        _jobs.clear()
        _jobs[job.hex()] = optional("ray", "ray").get(job)
    model, options = _jobs[job.hex()]
    found: object
    try:
        found = list(model.score(pickle.loads(item["rows"]), **options))
    except RefreeError as error:
        found = error
    return {"number": item["number"], "found": pickle.dumps(found)}
