import os
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

import refree
from experiments import datasets
from refree.cli import commands
from refree.recipes import load_recipe
from tests.helpers import CORPUS, TRAIN
from tests.trees import GOLD, TREEBANK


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
    return refree.train(TRAIN, corpus=CORPUS, langs="en-de")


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
