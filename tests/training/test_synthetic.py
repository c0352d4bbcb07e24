"""Synthetic errors and rewordings."""

import random

import pytest

from tests.helpers import CORPUS, table
from training.parallel import Parallel
from training.plans import HEADS
from training.synthetic.changes import Effect, Side, labelled
from training.synthetic.english_edits import EnglishEditor, mined_synonyms
from training.synthetic.families import HELD_OUT_GENERATORS, Generator, Lexicon
from training.synthetic.neighbours import Neighbours, differences
from training.synthetic.words import Vocabulary


class NoVectors:
    def of_word(self, word):
        return None

    def counterpart(self, text, span, translation):
        return None


@pytest.fixture(scope="module")
def rows():
    return [Parallel("tatoeba", {"en": english, "de": text}) for english, text in table(CORPUS)]


@pytest.fixture(scope="module")
def vocabulary():
    found = Vocabulary(["Don't open it."], NoVectors())
    found.function_words = {"the", "are", "you", "not"}
    return found


@pytest.mark.parametrize(
    ("name", "text", "edited"),
    [
        ("negation", "The door is open.", "The door is not open."),
        ("negation", "She can't swim.", "She can swim."),
        ("negation", "Do not open it.", "Open it."),
        ("opposite", "It is a cheap car.", "It is an expensive car."),
        ("opposite", "Enable sharing", "Disable sharing"),
        ("swapped roles", "Then the cat bit the dog.", "Then the dog bit the cat."),
        ("swapped roles", "I saw the cat and the dog.", None),
        ("dropped phrase", "Take two pills before each meal.", "Take two pills."),
        ("moved clause", "If it rains, we stay here.", "We stay here if it rains."),
    ],
)
def test_an_english_edit(vocabulary, name, text, edited):
    editor = EnglishEditor(vocabulary, [], {}, [], random.Random(0))
    edit = (editor.errors | editor.rewordings)[name](text)
    assert (edit and edit.applied_to(text)) == edited


def test_synonyms_come_from_paraphrases_but_never_from_contrasts():
    groups = [
        [f"{start} {word} it" for word in words]
        for start in ("We", "They", "You")
        for words in (("fixed", "repaired"), ("sent", "received"))
    ]
    assert mined_synonyms(groups) == {"fixed": ["repaired"], "repaired": ["fixed"]}


def test_neighbours_differ_in_meaning_and_not_only_in_wording(vocabulary):
    texts = ["We sold the big house.", "We sold the large house.", "They ate the red plums."]
    texts += ["They ate the red pears."]
    rows = [Parallel("tatoeba", {"en": text}) for text in texts]
    (pair,) = Neighbours(vocabulary, {}).by_gaps(rows, 5, random.Random(0))
    assert {row.english for row in pair} == set(texts[2:])
    assert differences(texts[2], texts[3]) == [(17, 22)]


def test_source_words_are_omitted_only_if_nothing_stands_for_them():
    source = Side("en", "the old dog", [(4, 7)])
    for target, omitted in (
        (Side("de", "der Hund", []), 1),
        (Side("de", "der junge", [(4, 9)]), 0),
    ):
        example = labelled("test", Effect.MEANING, source, target)
        assert len(example.source_tags["omitted"].spans) == omitted


def test_families_are_seeded_and_subtle_errors_leave_the_assessment_alone(rows):
    counts = {"good": 20, "edited": 60, "lost sentence": 10, "slip": 10, "failure": 20}
    lexicon = Lexicon(rows, [], NoVectors())
    families, again = (
        list(Generator(rows, lexicon, 0, without=HELD_OUT_GENERATORS).families(counts))
        for _ in range(2)
    )
    assert repr(families) == repr(again)
    assert {family[0].kind for family in families} == counts.keys()
    for family in families:
        assert all(example.bounds.keys() <= HEADS.sentence.keys() for example in family)
        if family[0].kind in ("edited", "lost sentence"):
            right, wrong = family
            assert (right.source, right.target) != (wrong.source, wrong.target)
            assert right.bounds["risk"] == (0, 0)
            assert wrong.bounds == {"risk": (1, 1), "changed": (1, 1)}
            assert wrong.generator not in HELD_OUT_GENERATORS
