"""Every public function lists its keywords, and names the nearest one for a typo."""

import inspect
from dataclasses import fields

import pytest

import refree
from refree.cli import commands
from refree.formats.treebanks.parses import ParseReading
from refree.options import InputOptions

FUNCTIONS = {
    "best": refree.best,
    "check": refree.check,
    "compare": refree.compare,
    "download": refree.download,
    "estimate": refree.estimate,
    "evaluate": refree.evaluate,
    "features": refree.Model.features,
    "filter": refree.filter_corpus,
    "label": refree.label,
    "plan": refree.plan,
    "report": refree.write_report,
    "sample": refree.sample,
    "score": refree.score_file,
    "select": refree.select,
    "serve": refree.serve,
    "train": refree.train,
    "triage": refree.triage,
}
OTHERS = [refree.Model.score, refree.Parser.parse, refree.summarise, refree.train_parser]

# These say where the input is or how the result is shown, which Python does in other ways.
ONLY_ON_THE_COMMAND_LINE = {
    *("inputs", "sources", "translations", "labels", "features", "model", "output"),
    *("as_json", "summary", "to", "method", "labels_to", "every_row"),
}


@pytest.mark.parametrize("function", [*FUNCTIONS.values(), *OTHERS])
def test_a_signature_lists_every_keyword_with_its_type(function):
    parameters = inspect.signature(function).parameters
    assert all(one.kind is not one.VAR_KEYWORD for one in parameters.values())
    assert all(one.annotation is not one.empty for n, one in parameters.items() if n != "self")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_option_of_a_command_is_a_keyword(name):
    options = {parameter.name for parameter in commands.commands[name].params}
    missing = options - ONLY_ON_THE_COMMAND_LINE - {*inspect.signature(FUNCTIONS[name]).parameters}
    assert missing == ({"label"} if name == "features" else set())


def test_each_keyword_about_reading_reaches_the_reader():
    assert InputOptions.__annotations__.keys() - {one.name for one in fields(ParseReading)} == {
        "threads"
    }


def test_a_typo_gets_the_nearest_name_before_any_work():
    with pytest.raises(refree.InputError, match=r"no keyword 'source_colum'.*'source_column'\?"):
        refree.load("lite").score([("a", "b")], source_colum="text")
    with pytest.raises(TypeError, match=r"train\(\) has no keyword 'recipie'.*'recipe'\?"):
        refree.train("no such file", recipie="rtm")
    with pytest.raises(refree.InputError, match=r"no keyword 'xyz'\. Use data, .*seed"):
        refree.sample([], 1, xyz=1)


def test_none_means_the_default():
    drawn = refree.sample([{"source": "a", "target": "b"}], 1, source_column=None, format=None)
    assert drawn == [{"source": "a", "target": "b"}]
