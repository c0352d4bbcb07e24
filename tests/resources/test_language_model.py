import math
from collections import Counter, defaultdict

import numpy as np
import pytest

import refree
from refree.resources.arpa import read_arpa, write_arpa
from refree.resources.kneser_ney import train_language_model
from refree.text.tokens import split_at_spaces, tokenise
from tests.helpers import CORPUS, TRAIN, ngrams, random_sentences

TEXT = random_sentences(600, 0, vocabulary=400)
UNSEEN = [*random_sentences(30, 1, vocabulary=500), *TEXT[:10], ""]

SMALL_ARPA = """\\data\\
ngram 1=4
ngram 2=2
ngram 3=1

\\1-grams:
-99\t<s>\t-0.5
-1\t</s>
-0.3\tA\t-0.2
-0.7 b -0.1

\\2-grams:
-0.25\t<s> A\t-0.05
-0.4\tb </s>

\\3-grams:
-0.15\t<s> A b

\\end\\
"""


def textbook_kneser_ney(sentences, order):
    """Chen and Goodman's definition, word by word."""
    framed = [["<s>", *line.split(), "</s>"] for line in sentences]
    raw = [Counter(g for line in framed for g in ngrams(line, n)) for n in range(order + 1)]
    followers = [defaultdict(dict) for _ in raw]
    for n in range(1, order + 1):
        contexts = Counter(gram[1:] for gram in raw[n + 1]) if n < order else raw[n]
        for gram in raw[n].keys() - {("<s>",)}:
            followers[n][gram[:-1]][gram[-1]] = raw[n][gram] if gram[0] == "<s>" else contexts[gram]
    discounts = [None]
    for level in followers[1:]:
        seen = Counter(count for after in level.values() for count in after.values())
        y = seen[1] / (seen[1] + 2 * seen[2])
        found = [k - (k + 1) * y * seen[k + 1] / seen[k] for k in (1, 2, 3)]
        discounts.append([0, *found] if min(found) > 0 else [0, 0.5, 1, 1.5])

    def probability(context, word):
        lower = probability(context[1:], word) if context else 1 / len(raw[1])
        after, discount = followers[len(context) + 1].get(context), discounts[len(context) + 1]
        if not after:
            return lower
        count, freed = after.get(word, 0), sum(discount[min(c, 3)] for c in after.values())
        return (count - discount[min(count, 3)] + freed * lower) / sum(after.values())

    def score(line):
        words = ("<s>", *line.split(), "</s>")
        steps = ((words[max(0, n - order + 1) : n], words[n]) for n in range(1, len(words)))
        return sum(math.log10(probability(*step)) for step in steps)

    return score


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_each_order_is_the_textbook_model_of_that_order(order):
    scores = train_language_model(tokenise(TEXT), 4).score(tokenise(UNSEEN).keys, [order])
    expected = list(map(textbook_kneser_ney(TEXT, order), UNSEEN))
    assert scores.log10[0] == pytest.approx(expected, abs=1e-4)


def test_the_backward_model_is_the_model_of_reversed_text():
    def mirrored(lines):
        return tokenise([" ".join(line.split()[::-1]) for line in lines])

    backward = train_language_model(tokenise(TEXT), 3, backward=True).score(tokenise(UNSEEN).keys)
    expected = train_language_model(mirrored(TEXT), 3).score(mirrored(UNSEEN).keys)
    assert backward.log10 == pytest.approx(expected.log10)


@pytest.mark.parametrize("order", [2, 3, 5])
def test_a_pruned_model_sums_to_one_and_survives_arpa(order, tmp_path):
    model = train_language_model(tokenise(TEXT), 5, prune_from=3)
    write_arpa(model, tmp_path / "lm.arpa.gz", order)
    loaded, keys = read_arpa(tmp_path / "lm.arpa.gz"), tokenise(UNSEEN).keys
    assert loaded.order == order
    assert loaded.score(keys).log10 == pytest.approx(model.score(keys, [order]).log10)

    write_arpa(model, tmp_path / "lm.arpa", order)
    entries = [line.split("\t") for line in (tmp_path / "lm.arpa").read_text().splitlines()]
    weights = {tuple(e[1].split()): [*map(float, e[::2]), 0] for e in entries if len(e) > 1}

    def log(gram):
        if gram in weights:
            return weights[gram][0]
        return weights.get(gram[:-1], [0, 0])[1] + log(gram[1:])

    for context in [("<s>",), ("w0", "w0"), ("w1", "w0", "w0", "w0"), ("w7", "w9")]:
        total = sum(10 ** log((*context[-order + 1 :], word)) for word in model.words())
        assert total == pytest.approx(1, abs=1e-5)


def test_arpa_from_elsewhere_scores_by_its_backoff_rules(tmp_path):
    (tmp_path / "lm.arpa").write_text(SMALL_ARPA)
    model = read_arpa(tmp_path / "lm.arpa")
    scores = model.score(split_at_spaces(["A b", "b A", "A c"]).keys)
    expected = [-0.25 - 0.15 - 0.4, -1.2 - 0.4 - 1.2, -0.25 - 100.25 - 1]
    assert scores.log10[0] == pytest.approx(expected)
    assert scores.unknown_words.tolist() == [0, 0, 1]
    assert model.keeps_case


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("-0.4\tb </s>", "oops\tb </s>", "line 14.*2-gram"),
        ("-0.4\tb </s>", "-0.4\tb z", "not listed"),
        ("ngram 2=2", "ngram 2=1", "3-grams do not start"),
        ("\\end\\", "", "does not end"),
        ("\\1-grams:", "", "no header"),
    ],
)
def test_damaged_arpa_is_refused(old, new, cause, tmp_path):
    (tmp_path / "lm.arpa").write_text(SMALL_ARPA.replace(old, new))
    with pytest.raises(refree.InputError, match=cause):
        read_arpa(tmp_path / "lm.arpa")


def test_an_exported_model_can_stand_in_for_a_corpus(cli, model, model_folder):
    cli("arpa", model_folder, "--side", "target", "-o", "de.arpa")
    cli("train", TRAIN, "--recipe", "quest17", "--target-lm", "de.arpa", "-o", "imported")
    name, imported = "quest17.1012_target_log_probability", refree.load("imported")
    ours, theirs = (
        one.features(TRAIN)[:, list(one.columns).index(name)] for one in (imported, model)
    )
    assert np.corrcoef(ours, theirs)[0, 1] > 0.99
    cli(
        "train",
        TRAIN,
        "--recipe",
        "quest17",
        "--target-lm",
        "de.arpa",
        "--corpus",
        CORPUS,
        "-o",
        "both",
    )
    assert len(refree.load("both").columns) == 17


def test_an_impossible_count_in_a_header_is_refused(tmp_path):
    header = f"\\data\\\nngram 1=2\nngram 2={'9' * 30}\n"
    (path := tmp_path / "a.arpa").write_text(f"{header}\\1-grams:\n0 <s>\n0 </s>\n\\2-grams:\n")
    with pytest.raises(refree.InputError, match="not a whole ARPA file"):
        read_arpa(path)
