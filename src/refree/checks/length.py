"""Targets far too short or too long for their source."""

import re
from collections.abc import Iterator

import numpy as np

from refree.checks.literals import without_literals
from refree.checks.scripts import weighed_kinds
from refree.checks.survey import Survey
from refree.checks.verdict import ERROR, FAILURE, NO_CAP, SEVERE, Finding

# Added to both lengths: a short label may well be a third or three times as long as its source.
_SLACK = 20
# Ratios of the longer side to the shorter, with the ceiling from each on.
_TRUNCATED = ((3.0, FAILURE), (2.4, SEVERE), (1.9, NO_CAP))
_PADDED = ((3.5, FAILURE), (2.7, SEVERE), (2.1, NO_CAP))
_BROKEN_OFF = ((2.6, FAILURE), (1.8, SEVERE), (1.55, ERROR))
_LEAST_RATIO = 1.55

_FINISHED = re.compile(r"""[.!?…:;。．！？।॥۔؟։።។။།෴|]\W{0,4}$""")


def find_length_faults(survey: Survey) -> Iterator[tuple[int, Finding]]:
    lengths = survey.lengths.reshape(-1, 2) + _SLACK
    for row in np.flatnonzero(lengths.max(axis=1) >= _LEAST_RATIO * lengths.min(axis=1)).tolist():
        source, target = survey.texts[2 * row : 2 * row + 2]
        # Lost markup has a flag of its own.
        source_length, target_length = (
            weighed_kinds(without_literals(text)).sum() + _SLACK for text in (source, target)
        )
        if target_length > source_length:
            flag, ratio, steps = "padded", target_length / source_length, _PADDED
        else:
            broken_off = _is_finished(source) and not _is_finished(target)
            flag, ratio = "truncated", source_length / target_length
            steps = _BROKEN_OFF if broken_off else _TRUNCATED
        if ceilings := [ceiling for least, ceiling in steps if ratio >= least]:
            yield row, Finding(flag, ceilings[0])


def _is_finished(text: str) -> bool:
    ending = text.rstrip()[-8:]
    # Thai and Lao end a sentence with no mark.
    return bool(_FINISHED.search(ending)) or "\u0e00" <= ending[-1:] <= "\u0eff"
