"""The rated sets that the pretrained models learn from."""

import math

import pytest

from training import sets
from training.examples import Example, key_of
from training.parallel import Parallel, plain_text
from training.pooling import split


def test_a_sentence_is_barred_or_held_out_in_every_set_and_spelling():
    texts = [f"This is sentence number {number}." for number in range(300)]
    assessed = [
        Example("mlqe", "en-de", t, f"Satz {n}", group=str(n // 3)) for n, t in enumerate(texts)
    ]
    turned = [Example("mqm", "de-en", f"Nummer {n}", t.upper()) for n, t in enumerate(texts)]
    human = [Parallel("ntrex", {"en": t.lower()[:-1] + " .", "fr": "Phrase"}) for t in texts]
    parts = split(assessed + turned, human, {key_of(texts[0])})
    trained, held = (
        {key_of(text) for one in part.rated for text in (one.source, one.target)}
        | {key_of(row.english) for row in part.parallel}
        for part in parts
    )
    assert key_of(texts[0]) not in trained | held
    held_documents = [example for example in parts[1].rated if example.kind == "mlqe"]
    assert held_documents
    assert not {key_of(example.source) for example in held_documents} & trained
    assert not {e.group for e in held_documents} & {e.group for e in parts[0].rated}


def test_tags_find_their_characters_in_the_untokenised_text():
    text = "It's  a “test”, 好的."
    tokens = "It 's a “ test ” , 好的 ."
    tags = ["OK", "BAD", "OK", "OK", "BAD", "OK", "OK", "BAD", "OK"]
    assert [text[a:b] for a, b in sets._tagged(tokens, tags, text)] == ["'s", "test", "好的"]


def expert_row(*spans, unplaced=0):
    names = ("side", "start", "end", "severity", "category", "rater")
    spans = [dict(zip(names, span, strict=True)) for span in spans]
    texts = {"source": "The old dog", "target": "Die Katze"}
    return {**texts, "label": 5, "spans": spans, "raters": 2, "unplaced": unplaced}


def test_experts_spans_give_risk_severity_category_and_omissions():
    example = sets.expert_example(
        "mqm",
        "en-de",
        expert_row(
            ("target", 4, 9, "major", "Accuracy/Mistranslation", "a"),
            ("target", 0, 3, "minor", "Fluency/Grammar", "b"),
            ("source", 4, 7, "minor", "Accuracy/Omission", "b"),
        ),
    )
    assert example.bounds == {"mqm": (math.log(6),) * 2, "risk": (0.5, 0.5)}
    for name in ("major", "accuracy"):
        assert example.target_tags[name] == ([((0, 3), 0), ((4, 9), 1)], None)
    assert example.source_tags["omitted"] == ([((4, 7), 1)], 0)


def test_an_unplaced_error_leaves_unmarked_words_and_the_risk_unknown():
    example = sets.expert_example("mqm", "en-de", expert_row(unplaced=1))
    assert "risk" not in example.bounds
    assert example.target_tags["bad"].elsewhere is None


def test_an_interface_string_loses_its_markup():
    assert plain_text("<b>Send</b> %1$s to\n$2?") == "Send X to X?"


@pytest.mark.parametrize(
    "name", ["qe/mlqe-da/en-de.dev", "qe/bio-mqm-spans/de-en.dev", "qe/chat24/en-de.dev"]
)
def test_dev_sources_are_barred(public_data, barred, name):
    assert all(key_of(row["source"]) in barred for row in public_data.rows(name))


def test_multiway_dev_is_barred(public_data, barred):
    rows = public_data.rows("multiway/android.dev")
    assert all(key_of(row["texts"]["en"]) in barred for row in rows)


@pytest.fixture(scope="module")
def barred(public_data):
    return sets.barred_sentences(public_data.DATA)
