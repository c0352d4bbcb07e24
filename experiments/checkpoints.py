"""Keep each finished step of a long experiment, so that a second run goes on from there."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any


def kept(folder: Path, name: str, make: Callable[[], Any]) -> Any:
    path = folder / f"{name}.json"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".partial").write_text(json.dumps(make()))
        path.with_suffix(".partial").replace(path)
    return json.loads(path.read_text())
