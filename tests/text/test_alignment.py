from functools import cache

import numpy as np
import pytest

from refree.text.alignment import _STEPS, Costs, Group, search

COSTS = Costs(merge=0.5, skip=2.0, further_skip=0.25)


def value(group, previous, merits):
    top, bottom, left, right = group
    if not group.is_one_sided:
        return merits[group] - COSTS.merge * (bottom - top + right - left - 2)
    continues = previous == (bottom - top, right - left)
    return -COSTS.further_skip if continues else -COSTS.skip


@pytest.mark.parametrize("seed", range(20))
def test_the_search_finds_the_best_total(seed):
    draw = np.random.default_rng(seed)
    sources, targets = draw.integers(1, 8, 2).tolist()
    merits = draw.normal(-2, 2, (sources + 1, sources + 1, targets + 1, targets + 1))

    @cache
    def best_from(row, column, previous):
        totals = [
            value(Group(row, row + down, column, column + across), previous, merits)
            + best_from(row + down, column + across, (down, across))
            for down, across in [*_STEPS.tolist(), (1, 0), (0, 1)]
            if row + down <= sources and column + across <= targets
        ]
        return max(totals, default=0)

    total, previous, end = 0, None, (0, 0)
    for group in search(lambda *ranges: merits[ranges], sources, targets, COSTS, (False, False)):
        assert (group.source_start, group.target_start) == end
        total += value(group, previous, merits)
        end = group.source_end, group.target_end
        previous = end[0] - group.source_start, end[1] - group.target_start
    assert end == (sources, targets)
    assert total == pytest.approx(best_from(0, 0, None))
