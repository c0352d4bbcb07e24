"""Where the public data sets lie: REFREE_DATA, by default ../shared/data."""

import gzip
import json
import os
from pathlib import Path
from typing import Any

DATA = Path(os.environ.get("REFREE_DATA", Path(__file__).parents[2] / "shared" / "data"))


def rows(name: str) -> list[dict[str, Any]]:
    """Read a labelled set, such as `qe/wmt12/en-es.train`."""
    with gzip.open(DATA / f"{name}.jsonl.gz", "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def corpora(pair: str) -> list[Path]:
    """Return every parallel corpus of a pair, such as `en-de`."""
    return sorted((DATA / "parallel").glob(f"*.{pair}.tsv.gz"))


def pairs(name: str) -> list[list[str]]:
    """Read a parallel corpus, such as `newstest.en-de`."""
    with gzip.open(
        DATA / "parallel" / f"{name}.tsv.gz", "rt", encoding="utf-8", newline="\n"
    ) as file:
        return [line.rstrip("\n").split("\t") for line in file]
