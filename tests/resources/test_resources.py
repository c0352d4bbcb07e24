import math
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity

from refree.resources.diversity import measure_diversity
from refree.resources.ibm import train_lexicon
from refree.resources.index import Index
from refree.text.tokens import tokenise
from tests.helpers import random_sentences

SOURCES = random_sentences(300, 0)
TARGETS = [line.replace("w", "v") + " the" for line in SOURCES]


def keys(*lines):
    return tokenise(lines).keys


@pytest.fixture(scope="module")
def lexicon():
    return train_lexicon(Index.of(keys(*SOURCES)), Index.of(keys(*TARGETS)))


def probability(lexicon, table, source, target):
    row = lexicon.given(keys(source)).values[0] if source else len(lexicon.given_keys)
    found = lexicon.entries[row] == lexicon.generated(keys(target)).values[0]
    return float(lexicon.entries.with_values(table)[row][found].sum())


def test_ibm1_agrees_with_plain_expectation_maximisation(lexicon):
    expected = defaultdict(lambda: 1.0)
    for _ in range(5):
        counts, totals = Counter(), Counter()
        for source, target in zip(SOURCES, TARGETS, strict=True):
            for t in target.split():
                words = ["", *source.split()]
                total = sum(expected[s, t] for s in words)
                for s in words:
                    counts[s, t] += expected[s, t] / total
                    totals[s] += expected[s, t] / total
        expected = {(s, t): count / totals[s] for (s, t), count in counts.items()}
    for (s, t), value in expected.items():
        if value > 0.002:
            assert probability(lexicon, lexicon.ibm1, s, t) == pytest.approx(value, rel=1e-3)


def test_ibm2_learns_word_order(lexicon):
    given = lexicon.given(keys("w3 w4 w5 w6 w7", "w3 w4 w5 w6 w7"))
    generated = lexicon.generated(keys("v3 v4 v5 v6 v7", "v7 v6 v5 v4 v3"))
    alignment = lexicon.align(given, generated)
    in_order, reversed_order = generated.sum(np.log(alignment.probability))
    assert in_order > reversed_order + 5
    assert alignment.jump[:5].tolist() == [0] * 5
    assert probability(lexicon, lexicon.ibm2, "w5", "v5") > 0.8


def test_ibm1_scores_follow_the_formula(lexicon):
    def p(s, t):
        return probability(lexicon, lexicon.ibm1, s, t) if "x" not in s + t else 0

    source, target = ["w1", "x", "w2"], ["v2", "v1", "x", "v2"]
    given, generated = keys(" ".join(source)), keys(" ".join(target))
    logs = lexicon.unit_logs(lexicon.given(given), lexicon.generated(generated))[:, 0]
    words = [sum(max(p(s, t), 1e-7) for s in ["", *source]) / 4 for t in target]
    units = [[""], source[:2], source[1:]]
    bigrams = [
        sum(math.prod(max(np.mean([p(s, t) for s in unit]), 1e-7) for t in pair) for unit in units)
        / 3
        for pair in pairwise(target)
    ]
    assert logs[:2] == pytest.approx([np.log2(words).sum(), np.log2(bigrams).sum()], rel=1e-5)


def test_retrieval_finds_the_nearest_by_tf_idf_cosine():
    corpus, queries = random_sentences(5000, 1, 2000, 20), random_sentences(100, 2, 2500, 20)
    index = Index.of(keys(*corpus))
    words = index.table.number(keys(*queries)).words

    def vectors(sentences):
        size = len(index.word_keys)
        counts = [np.bincount(sentences[n], minlength=size)[:size] for n in range(len(sentences))]
        return np.array(counts) * index.idf[:size]

    cosines = cosine_similarity(vectors(words), vectors(index.ngrams.words))
    nearest = index.nearest(words, 10)
    found = np.take_along_axis(cosines, nearest, axis=1) * (nearest >= 0)
    assert np.isclose(found, -np.sort(-cosines)[:, :10], atol=1e-5).mean() > 0.98


def test_retrieval_returns_nothing_unrelated():
    index = Index.of(keys("a b", "c d"))
    assert index.nearest(index.table.number(keys("b z", "z", "")).words, 2).tolist() == [
        [0, -1],
        [-1, -1],
        [-1, -1],
    ]


def test_diversity_counts_distinct_cooccurring_ngrams():
    index = Index.of(keys("a b a", "a c", "d"))
    diversity, ids = measure_diversity(index), index.table.number(keys("a b d z")).ids
    assert diversity.cooccurring(ids[0], (1,)).tolist() == [2, 1, 0, 0]
    assert diversity.cooccurring(ids[1, 1:], (2,)).tolist() == [1, 0, 0]
    assert diversity.cooccurring(ids[0], (1, 2)).tolist() == [5, 3, 0, 0]
