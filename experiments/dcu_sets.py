"""The sets on which the DCU system is tried, and every feature of their rows."""

import random
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from experiments import datasets
from experiments.checkpoints import kept
from refree.features.extractor import Extractor
from refree.formats.pairing import read_aligned
from refree.formats.reading import Reading
from refree.learning.splits import calibration_rows
from refree.model.recipes import load_recipe
from refree.records import BACK, THIRD, in_batches
from refree.trainer.features import prepare_features
from refree.trainer.inputs import TrainingInputs
from refree.translators import with_every_translation

Rows = list[dict[str, Any]]

NAMES = ("mqm", "wmt12", "wmt14-words", "wmt18-de-en")
GROUPS = {
    "QuEst's other 30": "quest30",
    "POS language models": r"tag_models.*\.pos",
    "Stop-word language models": r"tag_models.*\.stop",
    "Pseudo-references": "pseudo_reference",
    "Inverse glass-box": r"glass_box\.back",
    "Random indexing": "random_indexing",
    "Error grammars": r"error_grammars.*\.made",
    "Error grammars from post-edits": r"error_grammars.*\.real",
    "Glass-box, third language": r"glass_box\.third",
    "Another back-translator": "other",
}
"""The start of each group's column names. The first seven are the paper's."""
ALL = "|".join(["quest17", *list(GROUPS.values())[:7]])

_TAGGED = {"en": ("en_ewt", "en_gum"), "de": ("de_gsd", "de_pud"), "es": ("es_gsd", "es_pud")}
_OTHER_TRANSLATOR = {"en-es": "command:apertium -u spa-eng", "de-en": "neural:google-t5/t5-small"}
_TIMED_ROWS = 200


@dataclass(frozen=True)
class Labels:
    train: Rows
    dev: Rows
    langs: str
    lower_is_better: bool
    post_edits: Rows | None = None


@dataclass(frozen=True)
class Features:
    names: list[str]
    train: np.ndarray
    dev: np.ndarray
    labels: np.ndarray
    dev_labels: np.ndarray
    groups: np.ndarray
    dev_groups: np.ndarray
    milliseconds: dict[str, float] = field(default_factory=dict)
    """For each row, on one core."""

    def only(self, pattern: str) -> "Features":
        columns = [n for n, name in enumerate(self.names) if re.match(pattern, name)]
        names = [self.names[column] for column in columns]
        return replace(self, names=names, train=self.train[:, columns], dev=self.dev[:, columns])


def labelled(name: str, wmt14: Path | None = None) -> Labels:
    if name == "mqm":
        rows = _mqm_rows()
        return Labels(rows[:3000], rows[3000:5400], "en-de", True)
    if name == "wmt14":
        return Labels(*(_wmt14_rows(wmt14, part) for part in ("training", "test")), "en-de", True)
    if name == "wmt18-de-en":
        rows = datasets.rows("qe/wmt18-hter/de-en.train")
        random.Random(0).shuffle(rows)
        return Labels(
            rows[:2000], datasets.rows("qe/wmt18-hter/de-en.dev"), "de-en", True, rows[2000:]
        )
    parts = (datasets.rows(f"qe/{name}/en-es.{part}") for part in ("train", "test"))
    return Labels(*parts, "en-es", name != "wmt12")


def _mqm_rows() -> Rows:
    """Three machine translations and a human one of each source, graded 1, 2 or 3."""
    chance, by_source = random.Random(0), defaultdict(lambda: ([], []))
    for row in datasets.rows("qe/expert-mqm/en-de.train"):
        grade = 1 if row["label"] == 0 else 2 if row["label"] < 5 else 3
        by_source[row["source"]][row["system"].startswith(("Human", "ref"))].append(
            row | {"label": grade}
        )
    sources = [pair for pair in by_source.values() if len(pair[0]) >= 3 and pair[1]]
    chance.shuffle(sources)
    return [
        row
        for machine, human in sources
        for row in (*chance.sample(machine, 3), chance.choice(human))
    ]


def _wmt14_rows(folder: Path, part: str) -> Rows:
    files = [next(folder.rglob(f"en-de_{kind}.{part}*")) for kind in ("source", "target", "score")]
    return [dict(row.fields) for row in read_aligned(files[0], files[1:2], files[2:])]


def options_of(data: Labels) -> dict[str, Any]:
    """Return the paper's resources, as keywords of `refree.train`."""
    languages = data.langs.split("-")
    return {
        "langs": data.langs,
        "corpus": datasets.corpora("en-" + min(set(languages) - {"en"})),
        "swap": languages[0] != "en",
        "treebank": datasets.DATA / "treebanks/gum.train.mrg.gz",
        "tagged": [
            f"{language}={datasets.DATA}/ud/{name}.dev.conllu.gz"
            for language in languages
            for name in _TAGGED[language]
        ],
    }


def _third(data: Labels, work: Path) -> str:
    """German and Spanish sentences are paired through their English."""
    if data.langs.endswith("en"):
        return f"es=phrases:{datasets.DATA}/parallel/newstest.en-es.tsv.gz"
    german, spanish = (
        dict(
            pair for name in ("tatoeba", "newstest") for pair in datasets.pairs(f"{name}.en-{code}")
        )
        for code in ("de", "es")
    )
    lines = (f"{german[english]}\t{spanish[english]}\n" for english in german if english in spanish)
    (path := work / "de-es.tsv").write_text("".join(lines), "utf-8")
    return f"{'es' if data.langs.endswith('de') else 'de'}=phrases:{path}"


def features_of(name: str, work: Path, wmt14: Path | None = None) -> Features:
    found = kept(work, f"features-{name}", lambda: _features(name, labelled(name, wmt14), work))
    arrays = {
        key: np.array(value) for key, value in found.items() if key not in ("names", "milliseconds")
    }
    return Features(**found | arrays)


def _features(name: str, data: Labels, work: Path) -> dict[str, Any]:
    work.mkdir(parents=True, exist_ok=True)
    families = load_recipe("rtm-dcu").families
    # base has learned from the other sets.
    families += ("surface", "pretrained") * (name in ("wmt12", "wmt14-words"))
    options = options_of(data) | {"post_edits": data.post_edits}
    found = _extract(data, families, options, {"third": _third(data, work)})
    if translator := _OTHER_TRANSLATOR.get(data.langs):
        plain = dict.fromkeys(options) | {"langs": data.langs}
        other = _extract(data, ("pseudo_reference", "glass_box"), plain, {"translator": translator})
        found["names"] += [f"other.{column}" for column in other["names"]]
        for part in ("train", "dev"):
            found[part] = np.hstack([found[part], other[part]])
        found["milliseconds"]["other"] = other["milliseconds"]["pseudo_reference"]
    return {
        key: value.tolist() if isinstance(value, np.ndarray) else value
        for key, value in found.items()
    }


def _extract(
    data: Labels, families: tuple[str, ...], options: dict[str, Any], reading: dict[str, str]
) -> dict[str, Any]:
    """Take the steps of `refree.train` up to the learner."""
    recipe = replace(load_recipe("quest17"), families=families)
    given = {key: options[key] for key in ("treebank", "corpus", "swap", "tagged", "post_edits")}
    inputs = TrainingInputs.of(
        data.train, {"recipe": recipe, "langs": data.langs, **given, **reading}
    )
    train, dev = inputs.labelled(data.train), inputs.labelled(data.dev)
    resource_inputs = inputs.resource_inputs()
    if data.post_edits:
        # No dev row's post-edit may reach a grammar.
        resource_inputs = replace(
            resource_inputs,
            upcoming_references=[*dev.references, *(s.source for s in dev.segments)],
        )
    extractor, table, _ = prepare_features(
        train, calibration_rows(train.groups, 0), resource_inputs, recipe, 0, None
    )
    pairs = list(zip(dev.rows, dev.segments, strict=True))
    return {
        "names": list(extractor.columns),
        "train": table.matrix,
        "dev": _matrix(extractor, pairs, inputs.reading),
        "labels": train.labels,
        "dev_labels": dev.labels,
        "groups": train.groups,
        "dev_groups": dev.groups,
        "milliseconds": _costs(
            extractor, pairs[:_TIMED_ROWS], replace(inputs.reading, cache=False)
        ),
    }


def _matrix(
    extractor: Extractor, pairs: list[Any], reading: Reading, threads: int | None = None
) -> np.ndarray:
    batches = in_batches(with_every_translation(pairs, extractor.resources, reading, threads))
    return np.concatenate([batch.table.matrix for batch in extractor.extract(batches, threads)])


def _costs(extractor: Extractor, pairs: list[Any], reading: Reading) -> dict[str, float]:
    """Time each group alone, with whatever tagging or translating it needs."""
    without = {
        "tag_models.*\\.pos": "stop-model",
        "tag_models.*\\.stop": "pos-model",
        "glass_box\\.third": BACK,
        "error_grammars.*\\.made": f"real|{BACK}|{THIRD}",
        "error_grammars.*\\.real": f"made|{BACK}|{THIRD}",
    }
    found = {}
    for pattern in (
        p for p in GROUPS.values() if any(re.match(p, name) for name in extractor.columns)
    ):
        family = re.match(r"\w+", pattern)[0]
        unused = without.get(pattern, THIRD) + "|translator" * (
            family not in ("pseudo_reference", "glass_box")
        )
        resources = {
            name: held
            for name, held in extractor.resources.items()
            if not re.search(f"network|{unused}", name)
        }
        alone = replace(extractor, families={family: 1}, resources=resources)
        alone = replace(alone, stand_ins=np.zeros(len(alone.columns), np.float32))
        start = time.perf_counter()
        _matrix(alone, pairs, reading, threads=1)
        found[pattern] = 1000 * (time.perf_counter() - start) / len(pairs)
    return found
