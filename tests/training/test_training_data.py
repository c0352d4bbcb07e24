"""What the pretrained models learn from."""

import random

import pytest

from tests.helpers import CORPUS, table
from training import sets
from training.corruptions import Corrupter
from training.examples import Example, key_of, standard
from training.plans import HEADS
from training.pooling import split


def test_a_sentence_is_barred_or_held_out_in_every_set_and_spelling():
    texts = [f"This is sentence number {number}." for number in range(300)]
    assessed = [
        Example("mlqe", "en-de", t, f"Satz {n}", group=str(n // 3)) for n, t in enumerate(texts)
    ]
    turned = [
        Example("human", "de-en", f"Nummer {n}", t.lower()[:-1] + " .") for n, t in enumerate(texts)
    ]
    parts = split(assessed, turned, {key_of(texts[0])})
    trained, held = (
        {key_of(text) for kind in parts[apart] for e in kind for text in (e.source, e.target)}
        for apart in (False, True)
    )
    assert key_of(texts[0]) not in trained | held
    assert parts[True][0]
    assert not {key_of(example.source) for example in parts[True][0]} & trained
    assert not {e.group for e in parts[True][0]} & {e.group for e in parts[False][0]}


def test_tags_find_their_characters_in_the_untokenised_text():
    text = "It's  a “test”, 好的."
    tokens, tags = (
        "It 's a “ test ” , 好的 .",
        ["OK", "BAD", "OK", "OK", "BAD", "OK", "OK", "BAD", "OK"],
    )
    assert [text[a:b] for a, b in sets._tagged(tokens, tags, text)] == ["'s", "test", "好的"]


def test_made_errors_change_the_text_and_bound_the_assessment():
    names = random.Random(0).choices(["Anna", "Boris", "Chen"], k=500)
    good = [
        Example("human", "en-de", f"{source} Ask {name}.", f"{target} Frag {name}.")
        for (source, target), name in zip(table(CORPUS), names, strict=True)
    ]
    sound = {text for example in good for text in (example.source, example.target)}
    made = list(Corrupter(good, lambda words: {}, seed=0).examples())
    assert made == list(Corrupter(good, lambda words: {}, seed=0).examples())
    assert {e.kind for e in made} == {"made-good", "made-clumsy", "made-critical", "made-failure"}
    for example in made:
        assert example.bounds.keys() <= HEADS.sentence.keys()
        assert (example.bounds["assessment"][0] > standard(80)) == (example.kind == "made-good")
        if example.kind == "made-critical":
            assert example.target not in sound
            assert example.bad_target[0][1] <= len(example.target)


@pytest.mark.parametrize(
    "name", ["qe/mlqe-da/en-de.dev", "qe/bio-mqm/de-en.dev", "qe/wmt12/en-es.test"]
)
def test_dev_and_test_sources_are_barred(public_data, barred, name):
    assert all(key_of(row["source"]) in barred for row in public_data.rows(name))


@pytest.fixture(scope="module")
def barred(public_data):
    return sets.barred_sentences(public_data.DATA)
