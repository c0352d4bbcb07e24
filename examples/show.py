"""Print some columns of a TSV or JSON Lines file as an aligned table, for the guides."""

import argparse
import csv
import json
from itertools import islice
from pathlib import Path

from tabulate import tabulate

_WIDEST = 60


def read(path: Path) -> list[dict[str, object]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        if path.suffix == ".jsonl":
            return [json.loads(line) for line in file]
        return list(csv.DictReader(file, delimiter="\t"))


def cell(value: object) -> str:
    text = "" if value is None else str(value)
    try:
        number = float(text)
    except ValueError:
        return text if len(text) <= _WIDEST else text[: _WIDEST - 1] + "…"
    return f"{number:.2f}" if 0 < number <= 1 else f"{number:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("columns", nargs="+")
    parser.add_argument("--rows", type=int, help="show only the first ones")
    given = parser.parse_args()
    rows = islice(read(given.file), given.rows)
    table = [[cell(row.get(name)) for name in given.columns] for row in rows]
    print(tabulate(table, given.columns, disable_numparse=True))


if __name__ == "__main__":
    main()
