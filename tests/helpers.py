import json
import random
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
TOY = ROOT / "tests" / "data" / "toy"
"""Generated sentences and trees, which are quick to train on."""
TRAIN, CORPUS, NEW = (TOY / f"{name}.tsv" for name in ("train", "corpus", "new"))


def table(path):
    return [line.split("\t") for line in Path(path).read_text("utf-8").splitlines()]


def labelled_rows():
    return [{"source": s, "target": t, "label": float(label)} for s, t, label in table(TRAIN)[1:]]


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def random_sentences(count, seed, vocabulary=30, longest=12):
    """Sentences whose word frequencies fall as in real text."""
    chance = random.Random(seed)
    words, weights = [f"w{n}" for n in range(vocabulary)], [1 / (n + 1) for n in range(vocabulary)]
    lengths = (chance.randint(1, longest) for _ in range(count))
    return [" ".join(chance.choices(words, weights, k=length)) for length in lengths]


def ngrams(words, order):
    return [tuple(words[start : start + order]) for start in range(len(words) - order + 1)]


def run_process(*arguments, **options):
    command = [sys.executable, "-m", "refree", *map(str, arguments)]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run(command, encoding="utf-8", **options)
