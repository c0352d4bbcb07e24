"""Show results as text for people."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from refree.records import Side

Report = Mapping[str, Any]

_Result = TypeVar("_Result")

_COVERAGE = {"source": "SCOV", "target": "TCOV"}


def print_text(text: str) -> None:
    from refree.formats.writing import open_output

    with open_output(None) as stream:
        stream.write(text + "\n")


def print_result(result: _Result, describe: Callable[[_Result], str], as_json: bool) -> None:
    print_text(json.dumps(result) if as_json else describe(result))


def table(rows: Iterable[Sequence[Any]], headers: Sequence[str] = ()) -> str:
    from tabulate import tabulate

    return tabulate(rows, headers, "simple" if headers else "plain", ".4f", ",", missingval="-")


def paragraphs(*parts: str | None) -> str:
    return "\n\n".join(filter(None, parts))


def by_reason(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in sorted(counts.items()))


def coverage(shares: Mapping[Side, float], kept_out: int) -> str:
    """Return the end of a sentence about a selection from a corpus."""
    listed = ", ".join(f"{_COVERAGE[side]} {share:.3f}" for side, share in shares.items())
    return f"; bigram coverage {listed}; kept out {kept_out:,} lines that hold task sentences."
