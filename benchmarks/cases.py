"""Every command and recipe, as a command line and as a call from Python."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import refree
from benchmarks.inputs import Inputs
from refree.model.recipes import BUILT_IN
from refree.translators.memory import cached_bytes

_OF_PARSES = ("rtm-text", "rtm-ccl", "rtm-tree")
_OTHER_TEXTS = ("pages", "chinese", "software")


@dataclass(frozen=True)
class Case:
    name: str
    usual: int
    """In sentences; 0 if the work has no size."""
    command: Callable[[Inputs], list[Any]]
    call: Callable[[Inputs], object]
    model: str | None = None
    """The one that it needs. The case `train MODEL` makes it."""
    served: str | None = None
    """The input to send to a server of that model."""
    tiny: int = 1

    @property
    def sizes(self) -> dict[str, int]:
        sizes = {"tiny": self.tiny, "usual": self.usual, "large": 10 * self.usual}
        return sizes if self.usual else {"tiny": self.tiny}


_load = cache(refree.load)


def _as_options(given: Mapping[str, object]) -> list[str]:
    words = []
    for name, values in given.items():
        option = name.replace("_", "-")
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, bool):
                words.append(f"--{option}" if value else f"--no-{option}")
            else:
                words.append(f"--{option}={value}")
    return words


def _using(
    words: str,
    function: str,
    model: str,
    text: str,
    usual: int,
    out: str = "",
    **options: bool | float,
) -> Case:
    """A command that takes an input and a model. `out` is its output's extension."""

    def keywords(given: Inputs) -> dict[str, Any]:
        files = {"labelled": given.sample} if function == "triage" else {}
        return options | files | ({"output": f"{given.out}.{out}"} if out else {})

    def command(given: Inputs) -> list[Any]:
        own = {"model": given.model(model), **keywords(given)}
        return [words.split()[0], getattr(given, text), *_as_options(own)]

    def call(given: Inputs) -> object:
        loaded = _load(given.model(model))
        if function == "features":
            return loaded.features(getattr(given, text))
        return getattr(refree, function)(getattr(given, text), model=loaded, **keywords(given))

    served = text if words == "score" and text != "xliff" else None
    tiny = 1 if function == "score_file" else 10
    return Case(f"{words} {model}, {text}", usual, command, call, model, served, tiny)


def _scoring(model: str, text: str, usual: int, **options: bool) -> Case:
    return _using("score", "score_file", model, text, usual, "jsonl", **options)


def _training(recipe: str, task: str) -> Case:
    name = recipe if recipe != "auto" or task == "translation" else f"auto-{task}"
    text = {"translation": "labelled", "similarity": "similar", "parse": "parses"}[task]

    def keywords(given: Inputs) -> dict[str, Any]:
        own: dict[str, Any] = {"recipe": recipe, "task": task}
        if task == "parse":
            own |= {"gold_column": "gold", "treebank": given.treebank}
        elif task == "translation":
            own |= {"corpus": given.corpus, "langs": "en-de", "cache": False}
        if "dcu" in recipe:
            own |= {"tagged": [f"en={given.english}", f"de={given.german}"]}
            own |= {"treebank": given.treebank}
        return own

    def command(given: Inputs) -> list[Any]:
        own = _as_options(keywords(given) | {"output": given.model(name)})
        return ["train", getattr(given, text), *own]

    def call(given: Inputs) -> None:
        refree.train(getattr(given, text), **keywords(given)).save(given.model(name))

    return Case(f"train {name}", 100, command, call, tiny=40)


def _parsers(name: str) -> Iterator[Case]:
    yield Case(
        f"train {name}",
        1000,
        lambda given: ["parser", "train", name, given.gold, "-o", given.model(name)],
        lambda given: refree.train_parser(name, given.gold).save(given.model(name)),
    )
    yield Case(
        f"parser run {name}",
        200,
        lambda given: ["parser", "run", given.model(name), given.gold],
        lambda given: sum(1 for _ in refree.load_parser(given.model(name)).parse(given.gold)),
        name,
    )


def _with_no_model() -> Iterator[Case]:
    yield Case(
        "label, HTER",
        2000,
        lambda given: ["label", given.labelled, "--gold-column", "post_edit"],
        lambda given: list(refree.label(given.labelled, gold_column="post_edit")),
    )
    yield Case(
        "label, F1",
        10_000,
        lambda given: ["label", given.trees, "--gold", given.gold],
        lambda given: list(refree.label(given.trees, given.gold)),
    )
    yield Case(
        "select",
        20_000,
        lambda given: ["select", given.pool, "--for", given.sample, "--words", given.size],
        lambda given: refree.select(given.pool, given.sample, words=given.size),
        tiny=10,
    )
    yield Case(
        "sample",
        10_000,
        lambda given: ["sample", given.news, "-n", 300],
        lambda given: refree.sample(given.news, 300),
    )
    # An update of the baseline does all the work of a check, and exits with 0.
    yield Case(
        "check",
        10_000,
        lambda given: [
            "check",
            given.software,
            "--update-baseline",
            f"--baseline={given.out}.known",
        ],
        lambda given: refree.check(given.software),
    )
    yield Case(
        "plan",
        100,
        lambda given: ["plan", given.labelled, "--recipe", "quest17"],
        lambda given: refree.plan(given.labelled, recipe="quest17"),
        tiny=60,
    )


def _with_no_size() -> Iterator[Case]:
    yield Case("info", 0, lambda given: ["info", "base"], lambda given: refree.load().info())
    yield Case("download", 0, lambda given: ["download"], lambda given: refree.download())
    yield Case("cache", 0, lambda given: ["cache"], lambda given: cached_bytes())
    yield Case(
        "arpa",
        0,
        lambda given: ["arpa", given.model("rtm")],
        lambda given: _load(given.model("rtm")).export_arpa(given.out),
        "rtm",
    )


def _cases() -> Iterator[Case]:
    yield _scoring("base", "news", 100)
    yield _scoring("lite", "news", 1000)
    for text in _OTHER_TEXTS:
        yield _scoring("base", text, 40)
        yield _scoring("lite", text, 200)
    yield _using("score --spans", "score_file", "lite", "news", 200, "jsonl", spans=True)

    for recipe in BUILT_IN:
        is_slow = "dcu" in recipe or recipe == "auto"
        yield _training(recipe, "parse" if recipe in _OF_PARSES else "translation")
        if recipe in _OF_PARSES:
            yield _scoring(recipe, "parses", 1000)
        else:
            yield _scoring(recipe, "news", 50 if is_slow else 2000, cache=False)
    for task, text in (("similarity", "similar"), ("parse", "parses")):
        yield _training("auto", task)
        yield _scoring(f"auto-{task}", text, 100)
    yield from (_scoring("rtm", text, 1000) for text in _OTHER_TEXTS)

    # With the fastest model, what is timed is the command's own work.
    for out in ("xlsx", "parquet"):
        yield _using(f"score to {out}", "score_file", "quest17", "news", 2000, out)
    yield _using("score", "score_file", "quest17", "xliff", 2000, "xlf")
    yield _using("filter", "filter_corpus", "quest17", "news", 5000, "jsonl", keep=0.5)
    yield _using("triage", "triage", "quest17", "news", 2000, good=0.3, risk=0.2)
    yield _using("report", "write_report", "quest17", "labelled", 2000, "html")
    yield _using("compare", "compare", "quest17", "systems", 2000)
    yield _using("best", "best", "quest17", "systems", 2000)
    yield _using("evaluate", "evaluate", "quest17", "labelled", 2000)
    yield _using("features", "features", "rtm", "news", 1000)
    yield _using("estimate", "estimate", "rtm-text", "parses", 1000)
    for name in ("pcfg", "ccl"):
        yield from _parsers(name)
    yield from _with_no_model()
    yield from _with_no_size()


CASES = {case.name: case for case in _cases()}
