"""How human translations score, and how well one threshold tells them from subtly wrong ones."""

import json
import random
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz, process
from sklearn.metrics import roc_auc_score

from experiments import datasets
from experiments.challenge_errors import joined
from experiments.measures import Figures, Row, Trial, risks, seeded_sample, share_caught
from training.parallel import INTERFACE, language_of

_SENTENCE_CORPORA = ("ntrex", "flores200", "tico19", "tatoeba")
_HUMAN_ROWS = {"interface strings": 1500, "sentences": 1500, "paragraphs": 200}
_SENTENCES_A_PARAGRAPH = 4
_LANGUAGES_SHOWN = ("ar", "de", "es", "fr", "hi", "ja", "ko", "pt", "ru", "sw", "th", "tr", "zh")


def fluent_figures(trial: Trial) -> Figures:
    """Each kind of error is set against the right translations of all items."""
    path = datasets.DATA / "challenge" / "fluent-errors.dev.jsonl"
    items = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    good, free, bad = (
        trial.score([{"source": item["source"], "target": item[name]} for item in items])
        for name in ("good", "free", "bad")
    )
    right, wrong = risks(good + free), risks(bad)
    kinds = np.array([item["kind"] for item in items])
    groups = {str(kind): wrong[kinds == kind] for kind in np.unique(kinds)} | {"all": wrong}
    scores = {"good": good, "free": free, "bad": bad}
    return {
        "ROC AUC of risk": {kind: _auc(own, right) for kind, own in groups.items()},
        "caught at 10% false alarms": {k: share_caught(w, right, 0.1) for k, w in groups.items()},
        "median score": {n: np.median([one.score for one in own]) for n, own in scores.items()},
        "median risk": {name: np.median(risks(own)) for name, own in scores.items()},
    }


def human_rows(kind: str, share: float) -> list[Row]:
    """Draw human translations from English. The multi-way sets hold too many to score them all."""
    if kind == "paragraphs":
        rows = _translations(["wmt24pp"]) + _paragraphs()
    else:
        rows = _translations(_SENTENCE_CORPORA if kind == "sentences" else INTERFACE)
    return seeded_sample(rows, round(share * _HUMAN_ROWS[kind]))


def human_figures(trial: Trial) -> Figures:
    figures: Figures = {"median score": {}, "share under 60": {}}
    by_language = defaultdict(list)
    for kind in _HUMAN_ROWS:
        sample = human_rows(kind, trial.share)
        scores = np.array([found.score for found in trial.score(sample)])
        figures["median score"][kind] = float(np.median(scores))
        figures["share under 60"][kind] = float(np.mean(scores < 60))
        for row, score in zip(sample, scores, strict=True):
            by_language[
                row["language"] if row["language"] in _LANGUAGES_SHOWN else "others"
            ].append(score)
    figures["median by language"] = {n: np.median(by_language[n]) for n in sorted(by_language)}
    return figures


def interface_figures(trial: Trial) -> Figures:
    """Give each dev string the translation of the string whose English is most similar."""
    figures = {}
    for among, splits in (("dev strings", ["dev"]), ("all strings", ["dev", "train"])):
        draw, cases = random.Random(0), []
        for corpus in INTERFACE:
            others = [row["texts"] for split in splits for row in _multiway(corpus, split)]
            for row in _multiway(corpus, "dev"):
                cases += _swapped(row["texts"], others, draw)
        sample = seeded_sample(cases, round(trial.share * 800))
        right, wrong = (risks(trial.score(rows)) for rows in zip(*sample, strict=True))
        figures[f"most similar of {among}"] = {
            "caught at 5% false alarms": share_caught(wrong, right, 0.05),
            "ROC AUC of risk": _auc(wrong, right),
        }
    return figures


def _swapped(
    texts: dict[str, str], others: Sequence[dict[str, str]], draw: random.Random
) -> list[tuple[Row, Row]]:
    """Return the right and the wrong translation in a few languages."""
    english = texts["en"]
    distinct = [other for other in others if other["en"].casefold() != english.casefold()]
    nearest = distinct[
        process.extractOne(english, [o["en"] for o in distinct], scorer=fuzz.ratio)[2]
    ]
    shared = sorted(texts.keys() & nearest.keys())
    tags = [tag for tag in shared if language_of(tag) != "en" and texts[tag] != nearest[tag]]
    return [
        ({"source": english, "target": texts[tag]}, {"source": english, "target": nearest[tag]})
        for tag in draw.sample(tags, min(len(tags), 3))
    ]


def _multiway(corpus: str, split: str) -> list[Row]:
    return datasets.rows(f"multiway/{corpus}.{split}")


def _translations(corpora: Sequence[str]) -> list[Row]:
    return [
        one for name in corpora for row in _multiway(name, "dev") for one in _pairs(row["texts"])
    ]


def _paragraphs() -> list[Row]:
    """Join consecutive sentences of the news documents."""
    documents = defaultdict(list)
    for row in _multiway("ntrex", "dev"):
        documents[row["group"]].append(row["texts"])
    paragraphs = []
    for sentences in documents.values():
        for end in range(_SENTENCES_A_PARAGRAPH, len(sentences) + 1, _SENTENCES_A_PARAGRAPH):
            run = sentences[end - _SENTENCES_A_PARAGRAPH : end]
            tags = sorted(set.intersection(*map(set, run)))
            paragraphs += _pairs({t: joined([one[t] for one in run], language_of(t)) for t in tags})
    return paragraphs


def _pairs(texts: dict[str, str]) -> list[Row]:
    return [
        {"source": texts["en"], "target": text, "language": language_of(tag)}
        for tag, text in texts.items()
        if language_of(tag) != "en"
    ]


def _auc(wrong: np.ndarray, right: np.ndarray) -> float:
    return roc_auc_score([1] * len(wrong) + [0] * len(right), np.concatenate([wrong, right]))
