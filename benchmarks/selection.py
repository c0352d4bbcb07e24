"""Select a million words from a million sentences, beside ai-ku/fda, on one core.

The pool is synthetic: each sentence joins the start of one English news sentence to the end of
another. Both programs read the same tokenised files, and run FDA5 at its defaults.
"""

import argparse
import random
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import REFREE, run, use_cores
from experiments import datasets
from refree.text.tokens import tokenise

TASK_SENTENCES, WORDS = 3000, 1_000_000


def write_inputs(pool: Path, task: Path, size: int) -> None:
    tokens = tokenise(sorted({source for source, _ in datasets.pairs("newstest.en-de")}))
    words = tokens.keys.with_values(
        np.array(tokens.spellings(np.arange(len(tokens.starts))), object)
    )
    sentences = [words[row].tolist() for row in range(len(words))]
    chance = random.Random(0)
    chance.shuffle(sentences)
    task.write_text("".join(" ".join(words) + "\n" for words in sentences[:TASK_SENTENCES]))
    rest = sentences[TASK_SENTENCES:]
    with pool.open("w") as file:
        for _ in range(size):
            first, second = chance.choice(rest), chance.choice(rest)
            print(*first[: len(first) // 2], *second[len(second) // 2 :], file=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, help="the fda program")
    parser.add_argument("--sentences", type=int, default=1_000_000)
    given = parser.parse_args()
    use_cores(1)
    with tempfile.TemporaryDirectory() as folder:
        pool, task, ours, theirs = (
            Path(folder, f"{name}.txt") for name in ("pool", "task", "a", "b")
        )
        write_inputs(pool, task, given.sentences)
        cost = run([*REFREE, "select", pool, "--for", task, "--words", WORDS, "-o", ours], 3)
        print(f"refree select: {cost}")
        if given.peer:
            peer = run([given.peer, "-v0", f"-t{WORDS}", "-o", theirs, pool, task], 2)
            print(f"ai-ku/fda: {peer}; refree is {peer.seconds / cost.seconds:.1f} times as fast")
            selected = {line.split("\t")[0] for line in theirs.read_text().splitlines()}
            shared = selected & set(ours.read_text().splitlines())
            print(f"{len(shared) / len(selected):.1%} of its sentences are in refree's selection")


if __name__ == "__main__":
    main()
