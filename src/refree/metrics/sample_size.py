"""The RTM paper's bound (Biçici 2016, section 2): labels needed to estimate the mean score."""

import math
from dataclasses import dataclass

from scipy.special import stdtrit

RAE_LEVELS = (0.01, 0.05, 0.10, 0.20, 0.30, 0.40, 0.50, 0.75, 0.80, 0.85)


@dataclass(frozen=True)
class Level:
    """A row of the paper's Table 1."""

    rae: float
    half_width: float
    labels: int


def _student(size: int) -> float:
    return float(stdtrit(max(size - 1, 1), 0.975))


def half_width(size: int, deviation: float) -> float:
    """Return the half-width of the 95% confidence interval for a mean."""
    return _student(size) * deviation / math.sqrt(size)


def labels_needed(width: float, deviation: float, start: int) -> int:
    """Solve n = (t(n - 1) s / d)² by iterating from `start`; in a cycle, take the larger value."""
    seen: list[float] = []
    size = float(start)
    while size not in seen:
        seen.append(size)
        size = (_student(math.floor(size)) * deviation / width) ** 2
    return round(max(seen[seen.index(size) :]))


def sample_size_table(size: int, deviation: float, mean_absolute_deviation: float) -> list[Level]:
    widths = ((rae, rae * mean_absolute_deviation) for rae in RAE_LEVELS)
    return [Level(rae, width, labels_needed(width, deviation, size)) for rae, width in widths]
