"""How well predictions match labels. A measure that is undefined for its input is NaN."""

from collections.abc import Callable

import numpy as np

from refree._util.arrays import Array, kernel
from refree._util.progress import bar

Metric = Callable[[Array, Array], float]


def _varies(*columns: Array) -> bool:
    return all(column.min() < column.max() for column in columns)


def pearson(predicted: Array, gold: Array) -> float:
    if not _varies(predicted, gold):
        return np.nan
    return float(np.corrcoef(predicted, gold)[0, 1])


def spearman(predicted: Array, gold: Array) -> float:
    from scipy.stats import rankdata

    return pearson(rankdata(predicted), rankdata(gold))


def kendall(predicted: Array, gold: Array) -> float:
    """Kendall's tau-b, which allows for ties."""
    from scipy.stats import kendalltau

    if not _varies(predicted, gold):
        return np.nan
    return float(kendalltau(predicted, gold).statistic)


def mae(predicted: Array, gold: Array) -> float:
    return float(np.abs(predicted - gold).mean())


def rmse(predicted: Array, gold: Array) -> float:
    return float(np.sqrt(np.square(predicted - gold).mean()))


def rae(predicted: Array, gold: Array) -> float:
    """MAE relative to that of predicting the labels' own mean."""
    if not _varies(gold):
        return np.nan
    return mae(predicted, gold) / float(np.abs(gold - gold.mean()).mean())


def maer(predicted: Array, gold: Array) -> float:
    """The mean error relative to each label's size."""
    return _relative_error(predicted, gold, np.abs(gold))


def mraer(predicted: Array, gold: Array) -> float:
    """The mean error relative to each label's distance from the mean label."""
    return _relative_error(predicted, gold, np.abs(gold - gold.mean()))


def _relative_error(predicted: Array, gold: Array, sizes: Array) -> float:
    errors = np.abs(predicted - gold)
    floor = errors.mean() / 2
    return float((errors / np.maximum(sizes, floor)).mean()) if floor else 0.0


def delta_avg(predicted: Array, gold: Array) -> float:
    """How far the top quantiles by prediction lie above the mean label; higher labels are better.

    A reversed ranking is negative. Tied predictions share their labels, so row order has no effect.
    """
    if len(gold) < 4:
        return 0.0
    _, ties, sizes = np.unique(-predicted, return_inverse=True, return_counts=True)
    ranked = np.repeat(np.bincount(ties, gold - gold.mean()) / sizes, sizes)
    return _mean_over_quantiles(np.cumsum(ranked) / np.arange(1, len(gold) + 1))


@kernel
def _mean_over_quantiles(head_means: Array) -> float:
    rows = len(head_means)
    total = 0.0
    for quantiles in range(2, rows // 2 + 1):
        step = rows // quantiles
        # One sum serves every count of quantiles of the same size, which keeps this n log n.
        if quantiles == 2 or step != rows // (quantiles - 1):
            heads = head_means[step - 1 : (quantiles - 1) * step : step].sum()
        else:
            heads += head_means[(quantiles - 1) * step - 1]
        total += heads / (quantiles - 1)
    return total / (rows // 2 - 1)


RANKING: dict[str, Metric] = {"pearson": pearson, "spearman": spearman, "kendall": kendall}
ERRORS: dict[str, Metric] = {"mae": mae, "rmse": rmse, "rae": rae, "maer": maer, "mraer": mraer}
METRICS: dict[str, Metric] = {**RANKING, **ERRORS, "delta_avg": delta_avg}

Scores = dict[str, float | None]


def measure(predicted: Array, gold: Array, metrics: dict[str, Metric] = METRICS) -> Scores:
    """Return every metric by name: None if it is undefined or not among `metrics`."""
    values = {name: metric(predicted, gold) for name, metric in metrics.items()}
    return {name: None if np.isnan(values.get(name, np.nan)) else values[name] for name in METRICS}


def bootstrap(
    predicted: Array, gold: Array, metrics: dict[str, Metric] = METRICS, *, seed: int = 0
) -> dict[str, tuple[float, float] | None]:
    """Return each metric's 95% percentile interval over resampled rows.

    There are 1,000 resamples, falling to 200 as rows grow from 5,000 to 25,000.
    """
    random = np.random.default_rng(seed)
    resamples = int(np.clip(5_000_000 // len(gold), 200, 1000))
    draws = []
    for _ in bar("Bootstrap", range(resamples), unit="resamples"):
        rows = random.integers(len(gold), size=len(gold))
        draws.append(measure(predicted[rows], gold[rows], metrics))
    intervals: dict[str, tuple[float, float] | None] = dict.fromkeys(METRICS)
    for name in metrics:
        values = [value for draw in draws if (value := draw[name]) is not None]
        if values:
            low, high = np.percentile(values, [2.5, 97.5])
            intervals[name] = float(low), float(high)
    return intervals
