from dataclasses import dataclass, replace

import numpy as np
import pytest

import refree
from refree._util.storage import stored
from refree.features.families import FAMILIES
from refree.features.family import Column, Family, Part
from refree.model.recipes import Recipe, load_recipe
from refree.model.resources import RESOURCES
from refree.resources.inputs import ResourceInputs
from refree.resources.resource import Resource, TextHeld
from refree.trainer.features import without_label_dependent_families
from tests.helpers import CORPUS, NEW, TRAIN, table


def train(*families, optional=(), **options):
    tuning = replace(Recipe().tuning, learners=["ridge"])
    recipe = Recipe(name="own", families=families, optional=optional, tuning=tuning)
    return refree.train(TRAIN, recipe=recipe, **options)


def dependencies(resource):
    names = (*resource.built_from, *resource.also_uses, resource.override, resource.fallback)
    return [name for name in names if name]


def test_declarations_name_known_inputs_and_have_no_cycle():
    known = set(ResourceInputs().options)
    waiting = list(RESOURCES.values())
    while ready := [one for one in waiting if known.issuperset(dependencies(one))]:
        known.update(one.name for one in ready)
        waiting = [one for one in waiting if one.name not in known]
    assert [one.name for one in waiting] == []


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_needs_only_resources_that_can_be_saved(family):
    for part in FAMILIES[family].parts:
        assert all(RESOURCES[name].stored_as for name in (*part.needs, *part.also_uses))


@stored("test-usual-length")
@dataclass(frozen=True)
class UsualLength:
    characters: float


@pytest.fixture
def new_family(monkeypatch):
    def build(context, sentences):
        return UsualLength(float(np.mean([len(sentence) for sentence in sentences])))

    def columns(batch):
        lengths = np.array([len(segment.target) for segment in batch.segments])
        yield Column("ratio", "relative length", lengths / batch.resources["usual"].characters)

    resource = Resource(
        "usual",
        build,
        built_from=("target-text",),
        stored_as=UsualLength,
        describe=lambda usual: "one mean",
        holds=TextHeld.NOTHING,
    )
    monkeypatch.setitem(RESOURCES, "usual", resource)
    monkeypatch.setitem(FAMILIES, "usual_length", Family("length", (Part(columns, ("usual",)),)))


def test_a_new_resource_is_built_saved_and_described(new_family, tmp_path):
    model = train("usual_length", corpus=CORPUS)
    model.save(tmp_path / "model")
    loaded = refree.load(tmp_path / "model")
    assert list(loaded.score(NEW)) == list(model.score(NEW))
    assert loaded.info()["resources"] == {"usual": "one mean"}
    assert not loaded.info()["holds_corpus_text"]


def test_a_new_resource_gets_the_hint_of_what_it_is_built_from(new_family, caplog):
    assert list(train("length", "usual_length").info()["families"]) == ["length"]
    assert "A --corpus would add" in caplog.text and "part: usual_length." in caplog.text


def test_an_optional_family_is_dropped_silently_without_its_resources(caplog):
    assert list(train("length", optional=("entropy",)).info()["families"]) == ["length"]
    assert "would add" not in caplog.text
    assert "entropy" in train("length", optional=("entropy",), corpus=CORPUS).info()["families"]


def test_a_corpus_that_no_feature_can_use_is_named_and_not_kept(caplog):
    model = train("length", "mbr", corpus=[source for source, _ in table(CORPUS)])
    assert not model.info()["holds_corpus_text"]
    assert "does not use --corpus" in caplog.text and "A parallel --corpus" in caplog.text


def test_a_given_language_model_replaces_the_trained_one(tmp_path, caplog):
    train("quest17", corpus=CORPUS).export_arpa(arpa := tmp_path / "de.arpa", order=2)
    resources = train("quest17", corpus=CORPUS, target_lm=arpa).extractor.resources
    assert (resources["source-lm"].order, resources["target-lm"].order) == (5, 2)
    assert "does not use" not in caplog.text
    train("length", target_lm=arpa)
    assert "does not use --target-lm" in caplog.text


def test_word_vectors_are_reported_as_sentences_that_can_be_read_back():
    info = train("random_indexing", corpus=CORPUS).info()
    assert info["corpus_sentences"] == 2 * info["training"]["corpus"]["interpretants"]


def test_only_the_unit_model_learns_from_labels():
    recipe = load_recipe("auto", "parse")
    kept = without_label_dependent_families(recipe).families
    assert set(recipe.families) - set(kept) == {"units"}
