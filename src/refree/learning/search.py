"""Search a learner's settings, widening any range whose best value is on its edge."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

Settings = dict[str, float]

# A gain smaller than this share of the error is a plateau, and no reason to move.
_LEAST_GAIN = 2e-4


@dataclass(frozen=True)
class Axis:
    """The values first tried for one setting, and the factor by which to extend their range."""

    values: tuple[float, ...]
    step: float
    least: float
    most: float
    whole: bool = False

    def first_values(self) -> list[float]:
        return sorted({self._allowed(value) for value in self.values})

    def beyond(self, values: list[float], best: float) -> list[float]:
        """Return the next value outward if `best` is on an edge that is not a limit."""
        outward = []
        if best == min(values):
            outward.append(best / self.step)
        if best == max(values):
            outward.append(best * self.step)
        return sorted({self._allowed(value) for value in outward} - set(values))

    def _allowed(self, value: float) -> float:
        value = min(max(value, self.least), self.most)
        return round(value) if self.whole else float(f"{value:.3g}")


def search(
    axes: Mapping[str, Axis], error_of: Callable[[Settings], float], *, widen: bool = True
) -> tuple[Settings, int]:
    """Return the best settings found and how many were tried.

    This is coordinate descent. It starts in the middle of the grid, tries every value of one axis,
    moves to the best, and repeats until no axis lowers the error.
    """
    grid = {name: axis.first_values() for name, axis in axes.items()}
    best = {name: values[(len(values) - 1) // 2] for name, values in grid.items()}
    errors: dict[tuple[float, ...], float] = {}

    def error(settings: Settings) -> float:
        key = tuple(settings.values())
        if key not in errors:
            errors[key] = error_of(settings)
        return errors[key]

    moved = True
    while moved:
        moved = False
        for name, axis in axes.items():
            untried = list(grid[name])
            while untried:
                challenger = min(({**best, name: value} for value in untried), key=error)
                if error(challenger) < error(best) * (1 - _LEAST_GAIN):
                    best = challenger
                    moved = True
                untried = axis.beyond(grid[name], best[name]) if widen else []
                grid[name] += untried
    return best, max(len(errors), 1)
