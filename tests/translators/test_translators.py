import os
import shlex
import shutil
import stat
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import refree
from refree.formats.nbest import NBestList
from refree.learning.validation import Tuning
from refree.model.recipes import Recipe
from refree.translators import memory
from tests.helpers import CORPUS, labelled_rows

RECIPE = Recipe("own", families=("pseudo_reference", "glass_box"), tuning=Tuning(["ridge"]))
ROWS = labelled_rows()
SCRIPT = """
import os, sys, time
lines = sys.stdin.buffer.read().decode().splitlines()
with open(sys.argv[1], "a", encoding="utf-8") as log:
    print(*lines, sep="\\n", file=log)
if "poison" in lines and (fault := os.environ.get("FAULT")):
    print("out of ink", file=sys.stderr, flush=True)
    time.sleep(60 * (fault == "hang"))
    print("one line")
    sys.exit(fault == "fail")
sys.stdout.buffer.write("".join(f"the {line}\\n" for line in lines).encode())
"""


@pytest.fixture
def command(tmp_path, monkeypatch):
    """A translator that logs its input. A file among its words would be part of its identity."""
    monkeypatch.setenv("LOG", str(log := tmp_path / "log"))
    log.touch()
    (script := tmp_path / "it's.py").write_text(SCRIPT.replace("sys.argv[1]", "os.environ['LOG']"))
    return f"command:{shlex.join([sys.executable, str(script)])}"


def sent():
    log = Path(os.environ["LOG"])
    lines = log.read_text("utf-8").splitlines()
    log.write_text("")
    return lines


def test_a_command_gets_each_text_once_as_one_line_and_no_shell(command, tmp_path):
    model = refree.train(ROWS, recipe=RECIPE, translator=f"{command} ; touch {tmp_path}/x")
    assert sorted(sent()) == sorted({row["target"] for row in ROWS})
    pairs = [
        ("a", "two\nlines\u2028 $(x)"),
        ("a", ""),
        ("a", "x" * 100_001),
        ("b", "two lines $(x)"),
    ]
    first = list(model.score(pairs, translator=command))
    assert sent() == ["two lines $(x)"]
    assert list(model.score(pairs, translator=command)) == first
    assert not sent() and not (tmp_path / "x").exists()


def test_a_model_neither_holds_nor_starts_a_command(command, tmp_path):
    refree.train(ROWS, recipe=RECIPE, translator=f"{command} --key SECRET").save(tmp_path / "m")
    assert "SECRET" not in (tmp_path / "m/model.json").read_text() and sent()
    with pytest.raises(refree.InputError, match=r"starts none by itself.*--translator command:"):
        list(refree.load(tmp_path / "m").score([("new", "neu")]))
    assert not sent()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("fail", "failed with status 1"), ("hang", "timeout, 2 s"), ("short", "returned 1 lines for")],
)
def test_a_fault_ends_the_run_with_the_translators_message_and_it_resumes(
    fault, cause, command, monkeypatch
):
    rows = [{**row, "target": f"{n} {row['target']}"} for n, row in enumerate(ROWS)]
    rows[-1]["target"], start = "poison", time.monotonic()
    monkeypatch.setenv("FAULT", fault)
    with pytest.raises(refree.TranslatorError, match=f"(?s){cause}.*out of ink"):
        refree.train(rows, recipe=RECIPE, translator=command, translator_timeout=2)
    assert len(sent()) == 200 and time.monotonic() - start < 50
    monkeypatch.delenv("FAULT")
    refree.train(rows, recipe=RECIPE, translator=command)
    assert "poison" in (again := sent()) and len(again) < 110


def test_the_cache_is_private_and_can_be_cleared_or_declined(cli, command, caplog):
    cli("cache", "--clear")
    refree.train(ROWS, recipe=RECIPE, translator=command, cache=False)
    assert not memory.memory_folder().exists()
    model = refree.train(ROWS, recipe=RECIPE, translator=command)
    (file,) = memory.memory_folder().iterdir()
    if os.name == "posix":
        assert [stat.S_IMODE(path.stat().st_mode) for path in (file.parent, file)] == [0o700, 0o600]
    expected = list(model.score(ROWS, translator=command))
    file.write_bytes(b"damaged" * 1000)
    assert list(model.score(ROWS, translator=command)) == expected and "not cached" in caplog.text
    assert "Deleted" in cli("cache", "--clear") and not file.exists()


def test_a_column_and_an_nbest_list_give_the_same_back_translations(tmp_path):
    rows = [row | {"back": row["source"][: int(row["label"]) // 2] + " 's"} for row in ROWS]
    rows[3]["target"] = "x" * 100_001
    (path := tmp_path / "nbest").write_text(
        "".join(
            f"{n} ||| {text} ||| LM0= {-len(text)} TM0= -1 {n % 3} ||| -{n}.5 ||| 0-0\n"
            for n, row in enumerate(rows)
            for text in (row["back"].replace("'", "&apos;"), "a worse one")
        )
    )
    column = refree.train(rows, recipe=RECIPE, translator="column:back")
    listed = refree.train(rows, recipe=RECIPE, translator=f"nbest:{path}")
    assert NBestList(path).score_names == ("LM0", "TM0_1", "TM0_2", "total")
    found = listed.features(rows, translator=f"nbest:{path}")
    np.testing.assert_array_equal(found[:, :4], column.features(rows))
    assert found[7, list(listed.columns).index("glass_box.back.total")] == -7.5
    assert refree.evaluate(rows, column)["pearson"] > 0.5
    with pytest.raises(refree.InputError, match="uneven counts"):
        list(listed.score(rows[1:], translator=f"nbest:{path}"))
    with pytest.raises(refree.InputError, match="--translator nbest:FILE"):
        list(listed.score(rows, translator="column:back"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 ||| a ||| LM0= -1 ||| -1\n2 ||| a ||| LM0= -1 ||| -1", "line 2: the id is 2 where 1"),
        ("0 ||| a ||| LM0= nan ||| -1", "line 1: not a line"),
        ("a translation", "line 1: not a line"),
    ],
)
def test_a_bad_nbest_list_is_named_by_line(text, message, tmp_path):
    (tmp_path / "nbest").write_text(text)
    with pytest.raises(refree.InputError, match=message):
        list(NBestList(tmp_path / "nbest"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"translator": "apertium spa-eng"}, "command:WORDS"),
        ({"third": "phrases"}, "a language code, ="),
        ({"translator": "command:no-such-program"}, "no program 'no-such-program'"),
        ({"translator": "phrases"}, "needs a parallel --corpus"),
    ],
)
def test_a_translator_that_cannot_be_used_is_refused(options, message):
    with pytest.raises(refree.RefreeError, match=message):
        refree.train(ROWS, recipe=RECIPE, **options)


def test_the_default_translator_needs_only_a_corpus_and_is_in_the_model(tmp_path):
    refree.train(ROWS[:150], recipe=RECIPE, corpus=CORPUS).save(tmp_path / "m")
    model = refree.load(tmp_path / "m")
    assert refree.evaluate(ROWS[150:], model)["pearson"] > 0.7
    assert list(model.info()["resources"]) == ["back-translator"]
    with pytest.raises(refree.InputError, match="holds its own translator"):
        list(model.score(ROWS, translator="column:source"))


def test_apertium_translates_back():
    if not shutil.which("apertium"):
        stop = pytest.fail if os.environ.get("REFREE_REQUIRE_DATA") else pytest.skip
        stop("Debian's apertium-eng-spa is not installed")
    words = {"dog": "perro", "cat": "gato", "horse": "caballo", "book": "libro", "tree": "árbol"}
    rows = [
        (
            f"The {english} is {colour}.",
            f"El {spanish} es {tone}.",
            float(words[english] == spanish),
        )
        for english in words
        for spanish in words.values()
        for colour, tone in (("white", "blanco"), ("black", "negro"), ("red", "rojo"))
    ]
    options = {"translator": "command:apertium -u spa-eng", "langs": "en-es"}
    assert (
        refree.evaluate(rows, refree.train(rows, recipe=RECIPE, **options), **options)["pearson"]
        > 0.9
    )
