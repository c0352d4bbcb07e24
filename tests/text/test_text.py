import math
from collections import Counter

import numpy as np
import pytest
from sacrebleu.metrics import BLEU

from refree.text.keytable import KeyTable
from refree.text.matching import compare, information
from refree.text.ngrams import NgramTable, number_together
from refree.text.terms import ACROSS, terms_by_kind
from refree.text.tokens import split_at_spaces, tokenise
from tests.helpers import ngrams, random_sentences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don’t pay $1,000.50, Bob!", "don ' t pay $ 1,000.50 , bob !"),
        ("In 2019. Or 3,", "in 2019 . or 3 ,"),
        ("我爱Python３。", "我 爱 python3 。"),
        ("コーヒーを飲む", "コ ー ヒ ー を 飲 む"),
        ("น้ำดื่ม", "น้ ำ ดื่ ม"),
        ("नमस्ते दुनिया।", "नमस्ते दुनिया ।"),
        ("안녕하세요 세계", "안녕하세요 세계"),
        ("می\u200cروم؟", "می\u200cروم ؟"),
        ("ΟΔΟΣ İz", "οδοσ iz"),
        ("Cafe\u0301\u00a0au\u200blait", "café au lait"),
        ("ok 👍\ud800", "ok 👍 \ud800"),
        (" \t\n", ""),
    ],
)
def test_tokenising_any_script(text, expected):
    tokens = tokenise([text])
    assert tokens.spellings(np.arange(len(tokens.starts))) == expected.split()
    assert tokens.keys.values.tolist() == split_at_spaces([expected]).keys.values.tolist()


def test_a_token_never_spans_two_texts():
    assert tokenise(["ab", "", "cd 1,", "5"]).keys.lengths.tolist() == [1, 0, 3, 1]


def test_fingerprints_ignore_case_spacing_and_punctuation():
    prints = tokenise(["Don't go!", "do n't  go", "Don't go now!"]).fingerprints()
    assert prints[0] == prints[1] != prints[2]


def test_terms_of_different_kinds_share_no_key():
    kinds = terms_by_kind(tokenise(["a b"]), tokenise(["a b"]))
    across = {key for name in ACROSS for key in kinds.pop(name).values}
    groups = [across, *(set(terms.values) for terms in kinds.values())]
    assert len(set().union(*groups)) == sum(map(len, groups))


def test_key_table_agrees_with_a_dict_while_it_grows():
    random = np.random.default_rng(0)
    distinct = random.integers(1, 2**64, 200_000, np.uint64)
    keys, table, numbers = random.choice(distinct, 400_000), KeyTable(), {}
    assert table.add(keys).tolist() == [numbers.setdefault(key, len(numbers)) for key in keys]
    assert table.find(distinct).tolist() == [numbers.get(key, -1) for key in distinct]
    assert table.keys().tolist() == list(numbers)


def test_ngram_counts_and_lookups_agree_with_a_counter():
    corpus, queries = random_sentences(200, 0), random_sentences(50, 1, vocabulary=40)
    expected = Counter(g for line in corpus for n in (1, 2, 3) for g in ngrams(line.split(), n))
    table, grams = NgramTable.build(tokenise(corpus).keys, 3)
    counts = grams.counts(len(table) + 1)
    found = table.find(table.find_words(tokenise(queries).keys))
    for order in (1, 2, 3):
        wanted = [expected[g] for line in queries for g in ngrams(line.split(), order)]
        complete = found.words.place_in_row() >= order - 1
        assert counts[found.ids[order - 1, complete]].tolist() == wanted


def test_bleu_agrees_with_sacrebleu():
    ours, theirs = random_sentences(60, 2, vocabulary=4), random_sentences(60, 3, vocabulary=4)
    scores = compare(*number_together([tokenise(ours).keys, tokenise(theirs).keys], 4)[1]).bleu()
    for sentence, reference, score in zip(ours, theirs, scores[:, 0], strict=True):
        plain = BLEU(tokenize="none", smooth_method="none", effective_order=True)
        stats = plain.sentence_score(sentence, [reference])
        logs = [
            math.log((c + 1) / (t + 1)) for c, t in zip(stats.counts, stats.totals, strict=True)
        ]
        assert score == pytest.approx(stats.bp * math.exp(sum(logs) / 4))


def test_pooled_measures_on_worked_values():
    table, (own, others) = number_together(
        [tokenise(x).keys for x in (["a a b"], ["a c", "b c"])], 1
    )
    weights = np.array([1, 2, 3], np.float32)
    matches = compare(own, others, np.array([[0, 1, -1]]), weights=weights, pooled=True)
    assert len(table) == 3
    assert matches.recall()[0] == pytest.approx([1 / 2, 1, 1])
    assert matches.precision()[0] == pytest.approx([1 / 2, 2 / 3, 2 / 3])
    assert matches.recall(weighted=True)[0, 0] == pytest.approx(1 / 3)
    assert matches.precision(weighted=True)[0, 1] == pytest.approx(3 / 6)
    # The vectors are (2, 2, 0) and, for both together, (1, 2, 6).
    assert matches.cosine()[0, 1] == pytest.approx(6 / math.sqrt(8 * 41))
    assert matches.dice()[0, 1] == pytest.approx(12 / 49)
    assert matches.jaccard()[0, 1] == pytest.approx(6 / 43)
    p, q = np.array([2 / 3, 1 / 3, 0]), np.array([1 / 4, 1 / 4, 1 / 2])
    assert matches.chi_squared()[0, 1] == pytest.approx(((p - q) ** 2 / (p + q)).sum() / 2)


def test_nist_on_worked_values():
    table, (own, reference) = number_together([tokenise([t]).keys for t in ("a b", "a b a")], 2)
    matches = compare(own, reference, weights=information(table, reference.counts(len(table)), 3))
    gain = (math.log2(3 / 2) + math.log2(3)) / 2 + math.log2(2 / 1)
    assert matches.nist()[0, 0] == pytest.approx(gain / 2)
