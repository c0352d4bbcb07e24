from dataclasses import replace

import pytest

import refree
from refree.model.recipes import load_recipe
from refree.tasks import TASKS, implied_task, refuse_foreign_options
from refree.tasks.text_pairs import TextPairTask
from tests.helpers import TRAIN
from tests.trees import GOLD


def test_only_trees_or_their_options_imply_a_task():
    assert implied_task(GOLD, {}).name == "parse"
    assert implied_task(TRAIN, {"parser": "pcfg"}).name == "parse"
    assert implied_task(TRAIN, {}) is None


@pytest.mark.parametrize(
    ("task", "option"),
    [
        ("translation", "second_parse"),
        ("translation", "measure"),
        ("similarity", "glossary"),
        ("parse", "langs"),
        ("parse", "post_edits"),
    ],
)
def test_another_tasks_option_is_refused_by_name(task, option):
    with pytest.raises(refree.InputError, match=f"--{option.replace('_', '-')} is not for.*{task}"):
        refuse_foreign_options(TASKS[task], {option: "given"})
    refuse_foreign_options(TASKS[task], {option: None})


def test_a_new_task_needs_only_its_entry(monkeypatch, tmp_path):
    task = replace(TASKS["similarity"], name="simplification")
    assert isinstance(task, TextPairTask)
    monkeypatch.setitem(TASKS, task.name, task)
    recipe = replace(load_recipe("quest17"), families=("length",))
    refree.train(TRAIN, task=task.name, recipe=recipe).save(tmp_path / "model")
    model = refree.load(tmp_path / "model")
    (copied,) = model.score([("The lawyer reads the contract.", "The lawyer reads the contract.")])
    assert (model.task, copied.flags) == ("simplification", [])
