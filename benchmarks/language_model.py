"""Score sentences beside KenLM's Python module, from the same ARPA file, on one core.

Both start from Python strings and end with a log probability for each. The model is an unpruned
5-gram of English news, and the sentences are other news.
"""

import tempfile
from pathlib import Path

import kenlm
import numpy as np

from benchmarks.timing import seconds, use_cores
from experiments import datasets
from refree.resources.arpa import read_arpa, write_arpa
from refree.resources.kneser_ney import train_language_model
from refree.text.tokens import split_at_spaces, tokenise

BATCH = 1000


def main() -> None:
    use_cores(1)
    training = {source for source, _ in datasets.pairs("newstest.en-de")}
    others = (datasets.pairs(f"newstest.en-{language}") for language in ("ru", "zh", "et", "ro"))
    unseen = tokenise(sorted({source for pairs in others for source, _ in pairs} - training))
    words = np.array(unseen.spellings(np.arange(len(unseen.starts))), object)
    sentences = [" ".join(row) for row in np.split(words, unseen.keys.offsets[1:-1])]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "news.arpa")
        write_arpa(train_language_model(tokenise(sorted(training)), 5), path)
        ours, theirs = read_arpa(path), kenlm.Model(str(path))

    def score() -> np.ndarray:
        batches = (sentences[start : start + BATCH] for start in range(0, len(sentences), BATCH))
        return np.concatenate(
            [ours.score(split_at_spaces(batch).keys).log10[0] for batch in batches]
        )

    def score_with_kenlm() -> list[float]:
        return list(map(theirs.score, sentences))

    difference = np.abs(score() - score_with_kenlm()).max()
    rate, peer_rate = (len(sentences) / seconds(scorer, 9) for scorer in (score, score_with_kenlm))
    print(f"{len(ours.table):,} n-grams, {len(sentences):,} sentences")
    print(
        f"refree {rate:,.0f} a second, KenLM {peer_rate:,.0f}: {rate / peer_rate:.1f} times as fast"
    )
    print(f"largest difference in a sentence's log10 probability: {difference:.1e}")


if __name__ == "__main__":
    main()
