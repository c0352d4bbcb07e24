import os
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest
from click.testing import CliRunner

import refree
from experiments import datasets
from refree.cli import commands
from refree.model.recipes import load_recipe
from refree.syntax.trees.words import split_words
from tests.helpers import CORPUS, TRAIN, labelled_rows, table
from tests.trees import GOLD, TREEBANK, conllu


@pytest.fixture(scope="session")
def public_data():
    if not datasets.DATA.is_dir():
        stop = pytest.fail if os.environ.get("REFREE_REQUIRE_DATA") else pytest.skip
        stop("the public data sets are absent; REFREE_DATA names their folder")
    return datasets


@pytest.fixture(scope="session")
def quick():
    """Every feature that needs no download, with one fast learner."""
    recipe = load_recipe("auto")
    families = tuple(name for name in recipe.families if name != "pretrained")
    return replace(recipe, families=families, tuning=replace(recipe.tuning, learners=["ridge"]))


@pytest.fixture(scope="session")
def model():
    """`auto` on the faster network."""
    recipe = replace(load_recipe("auto"), pretrained="lite")
    return refree.train(TRAIN, recipe=recipe, corpus=CORPUS, langs="en-de")


@pytest.fixture(scope="session")
def model_folder(model, tmp_path_factory) -> Path:
    folder = tmp_path_factory.mktemp("models") / "model"
    model.save(folder)
    return folder


@pytest.fixture(scope="session")
def parse_rows():
    """The PCFG's parses, with their gold trees, their scores and CCL's trees."""
    own, second = (refree.train_parser(name, TREEBANK).parse(GOLD) for name in ("pcfg", "ccl"))
    return [row | {"second_parse": other["target"]} for row, other in zip(own, second, strict=True)]


@pytest.fixture(scope="session")
def parse_model(parse_rows):
    return refree.train(parse_rows[:150], gold_column="gold", treebank=TREEBANK)


@pytest.fixture(scope="session", autouse=True)
def _own_cache_of_translations(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        folder = tmp_path_factory.mktemp("cache")
        patch.setattr("refree.translators.memory.cache_folder", lambda: folder)
        yield


@pytest.fixture(scope="session")
def tagged(tmp_path_factory):
    """CoNLL-U for both languages of the corpus, tagged by the look of each word."""

    def tag(word):
        kinds = {"PUNCT": not word.isalpha(), "DET": len(word) < 4, "VERB": word[-1] in "st"}
        return next((name for name, fits in kinds.items() if fits), "NOUN")

    folder = tmp_path_factory.mktemp("tagged")
    for language, texts in zip(("en", "de"), zip(*table(CORPUS), strict=True), strict=True):
        rows = ([(word, "_", "_", tag(word)) for word in split_words(t).split()] for t in texts)
        (folder / language).write_text("".join(map(conllu, islice(rows, 100))), "utf-8")
    return {language: folder / language for language in ("en", "de")}


@pytest.fixture(scope="session")
def dcu_model(tagged):
    """From German into English, with every resource of the DCU families."""
    rows = [row | {"source": row["target"], "target": row["source"]} for row in labelled_rows()]
    edits = [(text.replace("the ", "", 1), text) for text, _ in table(CORPUS)[:60]]
    recipe = load_recipe("dcu-svr")
    return refree.train(
        rows,
        recipe=replace(recipe, tuning=replace(recipe.tuning, learners=["ridge"])),
        corpus=CORPUS,
        swap=True,
        langs="de-en",
        tagged=tagged,
        treebank=TREEBANK,
        post_edits=edits,
        third=f"de=phrases:{CORPUS}",
    )


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run a command in this process, inside an empty folder, and return what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=None):
        result = CliRunner().invoke(
            commands, list(map(str, arguments)), stdin, catch_exceptions=False
        )
        assert result.exit_code == 0, result.output
        return result.stdout

    return run
