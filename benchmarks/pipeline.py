"""Time training on two cores, then start-up, features and scoring on one.

Training has 7,000 HTER rows and 250,000 English-German pairs. The scored text is news that is
neither in that corpus nor among the rows.
"""

import json
import tempfile
from itertools import cycle, islice
from pathlib import Path

import refree
from benchmarks.timing import REFREE, run, seconds, use_cores
from experiments import datasets

ROWS, CORPUS_PAIRS = 7000, 250_000
STREAMED_ROWS = {"quest17": 200_000, "rtm": 20_000}


def write_rows(path: Path, rows: list[dict[str, object]], count: int) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in islice(cycle(rows), count)))
    return path


def time_scoring(folder: Path, recipe: str, news: list[dict[str, object]]) -> None:
    model = refree.load(folder / recipe)
    features = len(news) / seconds(lambda: model.features(news, threads=1))
    scores = len(news) / seconds(lambda: list(model.score(news, threads=1)))
    print(f"{recipe} from Python: features {features:,.0f} pairs a second, scores {scores:,.0f}")
    for count in (1, STREAMED_ROWS[recipe] // 10, STREAMED_ROWS[recipe]):
        rows = write_rows(folder / "rows.jsonl", news, count)
        for command in ("features", "score"):
            cost = run([*REFREE, command, rows, "-m", folder / recipe, "--threads", 1])
            print(
                f"  refree {command}, {count:,} rows: {cost}, {count / cost.seconds:,.0f} a second"
            )


def main() -> None:
    names = [path.name.removesuffix(".tsv.gz") for path in datasets.corpora("en-de")]
    pairs = [pair for name in names for pair in datasets.pairs(name)]
    news: list[dict[str, object]] = [
        {"source": source, "target": target} for source, target in datasets.pairs("newstest.en-de")
    ][::8]
    held_out = {row["source"] for row in news}
    pairs = [pair for pair in pairs if pair[0] not in held_out]
    # The corpora hold a little under 250,000 pairs, so the longest ones are repeated to fill up.
    pairs += sorted(pairs, key=lambda pair: -len(pair[0]))[: max(0, CORPUS_PAIRS - len(pairs))]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        corpus = folder / "corpus.tsv"
        corpus.write_text("".join("\t".join(pair) + "\n" for pair in pairs))
        rows = write_rows(folder / "train.jsonl", datasets.rows("qe/wmt18-hter/en-de.train"), ROWS)
        use_cores(2)
        for recipe in STREAMED_ROWS:
            options = ["--recipe", recipe, "--corpus", corpus, "-o", folder / recipe]
            cost = run([*REFREE, "train", rows, *options])
            size = sum(file.stat().st_size for file in (folder / recipe).iterdir()) / 2**20
            print(
                f"refree train --recipe {recipe}: {cost}; the model takes {size:.0f} MB", flush=True
            )
        use_cores(1)
        print(f"refree --help: {run([*REFREE, '--help'], 5)}")
        for recipe in STREAMED_ROWS:
            time_scoring(folder, recipe, news)


if __name__ == "__main__":
    main()
