from dataclasses import replace

import numpy as np
import pytest
from sacrebleu import corpus_bleu

from refree.model.folder import read_model, write_model
from refree.text.tokens import tokenise
from refree.translators.phrases import operations as ops
from refree.translators.phrases.alignment import Aligned, align
from refree.translators.phrases.decoder import COMPONENTS, Decoder
from refree.translators.phrases.table import SCORES, PhraseTable
from tests.helpers import CORPUS, table


@pytest.fixture(scope="module")
def decoder():
    english, german = zip(*table(CORPUS)[:450], strict=True)
    return Decoder.train(german, english)


def translate(decoder, texts, threads=1):
    return [found for chunk in decoder.translate(texts, threads) for found in chunk]


def aligned(*pairs):
    """Take (input, output, the input places of each output word)."""
    inputs, outputs, links = zip(*pairs, strict=True)
    bits = [sum(1 << place for place in places) for row in links for places in row]
    return Aligned(tokenise(inputs).keys, tokenise(outputs).keys, np.array(bits))


def test_words_are_aligned_across_a_change_of_order():
    nouns, colours = ["haus", "boot", "auto", "rad"], ["rot", "blau", "grün"]
    pairs = [(f"{c} {n}", f"{n}x {c}x") for n in nouns for c in colours] + [
        (n, f"{n}x") for n in nouns
    ]
    found = align(*(tokenise(side).keys for side in zip(*pairs, strict=True)))
    assert found.links.tolist() == [2, 1] * 12 + [1] * 4


def test_the_phrase_table_holds_the_consistent_pairs_with_their_scores():
    pairs = aligned(("a b", "x y", [[1], [0]]), ("a c", "y u z", [[0], [], [1]]))
    found = PhraseTable.learn(pairs, np.array([0, 1, 1, 2, 3]))

    def options(text):
        first, end = found.options(tokenise([text]).keys)[0, len(text.split()) - 1]
        names = [
            " ".join("xyuz"[word] for word in row if word >= 0) for row in found.words[first:end]
        ]
        scores = (dict(zip(SCORES, np.exp(row), strict=True)) for row in found.scores[first:end])
        return dict(zip(names, scores, strict=True))

    assert {text: set(options(text)) for text in ("a", "b", "c", "a b", "b a")} == {
        "a": {"y", "y u"},
        "b": {"x"},
        "c": {"z", "u z"},
        "a b": {"x y"},
        "b a": set(),
    }
    # "a" has three pairs. So few are discounted by 1 if seen twice and by 1/2 if once.
    assert options("a")["y"]["phrase"] == pytest.approx(1 / 3, abs=1e-3)
    assert options("a")["y u"]["phrase"] == pytest.approx(1 / 6, abs=1e-3)
    assert options("a")["y u"]["inverse_phrase"] == pytest.approx(1 / 2, abs=1e-3)
    assert options("a")["y u"]["lexical"] == 1
    assert options("b")["x"]["forward_swap"] > options("c")["z"]["forward_swap"]


def test_operations_leave_a_gap_jump_back_and_go_on():
    pair = (
        "er hat ja ein buch gelesen .",
        "he has read a good book .",
        [[0], [1], [5], [3], [], [4], [6]],
    )
    kinds, _, _, counts = ops.listed_operations(aligned(pair))
    assert kinds.tolist() == [
        *(ops.GENERATE, ops.GENERATE, ops.INPUT_ONLY, ops.GAP, ops.GENERATE),
        *(ops.BACK, ops.GENERATE, ops.OUTPUT_ONLY, ops.GENERATE, ops.FORWARD, ops.IDENTICAL),
    ]
    assert dict(zip(ops.COUNTS, counts[0], strict=True)) == {
        "gaps": 1,
        "open_gaps": 2,
        "gap_width": 2,
        "deletions": 1,
    }


def test_it_translates_new_sentences(decoder):
    english, german = zip(*table(CORPUS)[450:], strict=True)
    texts = [found.text for found in translate(decoder, german)]
    assert corpus_bleu(texts, [english], lowercase=True).score > 80


def test_the_search_scores_derivations_as_their_components_add_up(decoder):
    words = [german.split() for _, german in table(CORPUS)[450:]]
    inputs = tokenise([" ".join([*row[3:], "Xyz", *row[:3]]) for row in words]).keys
    steps, rows, scores = decoder.derivations(inputs)
    components = decoder.components(inputs.take(rows), steps)[0]
    in_search = COMPONENTS.index("operations")
    assert (components[:, COMPONENTS.index("distortion")] < 0).any()
    assert components[:, :in_search] @ decoder.weights[:in_search] == pytest.approx(
        scores, abs=0.01
    )
    covered = steps.sum(steps.values[:, 1] - steps.values[:, 0])
    assert covered.tolist() == inputs.lengths[rows].tolist()


def test_any_text_is_translated_alike_alone_together_and_after_saving(decoder, tmp_path):
    sentence = table(CORPUS)[0][1]
    texts = [sentence, "Xyz 我 \0", "\u200b", f"{sentence} " * 40, "?"] * 25
    found = translate(decoder, texts, threads=2)
    assert found[:5] == [translate(decoder, [text])[0] for text in texts[:5]] == found[-5:]
    scores = dict(zip(decoder.score_names, found[1].scores, strict=True))
    assert (found[1].text, scores["unknown_words"]) == ("xyz 我", 2)
    assert scores["total"] == pytest.approx(found[1].scores[:-1] @ decoder.weights, abs=0.01)
    assert found[3].text.count(found[0].text) > 30
    write_model(decoder, tmp_path / "saved")
    saved = read_model(tmp_path / "saved")
    assert translate(saved, texts) == found
    assert saved.identity == decoder.identity != replace(decoder, weights=-decoder.weights).identity


def test_a_tiny_corpus_leaves_every_phrase_pair_some_probability():
    """With no pair seen four times, discounting takes the whole count of one seen three times."""
    german = ["ja"] * 3 + ["nein"] * 2 + ["gut", "rot", "alt"]
    english = ["yes"] * 3 + ["no"] * 2 + ["good", "red", "old"]
    decoder = Decoder.train(german, english)
    assert np.isfinite(decoder.table.scores).all()
    assert next(decoder.translate(["ja"]))[0].text == "yes"

    as_released = replace(decoder.table, scores=np.full_like(decoder.table.scores, -np.inf))
    assert next(replace(decoder, table=as_released).translate(["ja"]))[0].text == "yes"
