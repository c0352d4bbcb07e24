"""Table 1 and Figure 2 of Biçici (2016): the labels needed to place the mean score."""

import argparse
from pathlib import Path

import numpy as np
from tabulate import tabulate

from refree.metrics.sample_size import half_width, sample_size_table

# Size, deviation and mean absolute deviation. The paper omits the last; these values fit its rows.
SETS = {"WSJ24": (1346, 0.1636, 0.133915), "WSJ02-21": (6960, 0.1633, 0.132714)}
PUBLISHED = {
    "WSJ24": [
        (0.0013, 57335), (0.0067, 2296), (0.0134, 576), (0.0268, 146), (0.0402, 66),
        (0.0536, 38), (0.0670, 25), (0.1004, 13), (0.1071, 12), (0.1138, 11),
    ],
    "WSJ02-21": [
        (0.0013, 58164), (0.0066, 2329), (0.0133, 584), (0.0265, 148), (0.0398, 67),
        (0.0531, 39), (0.0664, 26), (0.0995, 13), (0.1062, 12), (0.1128, 11),
    ],
}  # fmt: skip
FIGURE_MEAN = 0.2316


def table_rows() -> list[tuple[str, float, tuple[float, int], tuple[float, int]]]:
    """Return each row's set, RAE level, our values and the paper's."""
    return [
        (name, level.rae, (round(level.half_width, 4), level.labels), published)
        for name, summary in SETS.items()
        for level, published in zip(sample_size_table(*summary), PUBLISHED[name], strict=True)
    ]


def draw_figure(path: Path) -> None:
    """Draw normal samples, as the paper does, and plot the half-width that each one gives."""
    from matplotlib.figure import Figure

    random, sizes = np.random.default_rng(0), np.unique(np.geomspace(5, 5000, 60).astype(int))
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    for sigma in (0.4, 0.2, 0.1, 0.05):
        widths = [half_width(n, random.normal(FIGURE_MEAN, sigma, n).std(ddof=1)) for n in sizes]
        axes.loglog(sizes, widths, label=f"σ = {sigma}")
    axes.set(xlabel="labels, n", ylabel="half-width for the mean, d", title=f"μ = {FIGURE_MEAN}")
    axes.legend()
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--figure", type=Path, default=Path("docs/sample-size.png"))
    figure = parser.parse_args().figure
    rows = table_rows()
    headers = ["set", "RAE", "d", "n", "paper's d", "paper's n"]
    print(tabulate([(name, rae, *ours, *paper) for name, rae, ours, paper in rows], headers))
    print(f"{sum(ours == paper for *_, ours, paper in rows)} of {len(rows)} rows equal the paper's")
    for name, (size, deviation, _) in SETS.items():
        print(f"{name}: d = {half_width(size, deviation):.4f}")
    draw_figure(figure)


if __name__ == "__main__":
    main()
