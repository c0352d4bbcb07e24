"""Read the rated sets. Only those whose stated licence allows commercial use are trained on."""

import gzip
import json
import math
import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean, pstdev
from typing import Any

from rapidfuzz.distance import Levenshtein

from training.examples import (
    ASSESSMENT_SPREAD,
    Example,
    Span,
    Tags,
    exactly,
    key_of,
    share_of,
    standard,
)

CREDIT = (
    "MLQE-PE, WMT18, WMT19 and WMT21 quality estimation, Autodesk post-edits, Google's expert MQM, "
    "Amazon's biomedical MQM, Tatoeba, MT-GenEval, TICO-19, NTREX, FLoRes, FLORES-200, WMT24++, "
    "Android, Chromium and Open English WordNet"
)
EXPERT = {"expert-mqm-spans": "mqm", "bio-mqm-spans": "bio"}
"""The sets with experts' error spans, and their examples' kind."""
UNSEEN = ("wmt23-da", "wmt22-mqm", "wmt12")
"""Sets with no stated licence. Their training splits only show how a design fares on new pairs."""
MISLABELLED_PAIR = "en-ar"
"""Its raters in news25-esa judged whether the Arabic was Egyptian, which no source says."""

_MOST_UNSEEN = 2000
_SCALE_ROWS = {"news25-esa": 35, "chat24": 120}
"""For each language pair."""
_MEANING_CATEGORIES = ("Accuracy", "Terminology", "Non-translation", "Unintelligible")
_OMISSION = "Accuracy/Omission"
# Experts mark far fewer words than post-editors change, and one threshold has to serve both.
_EXPERT_ERROR_WEIGHT = 2
# MLQE's guidelines keep scores of 50 or less for major errors.
_SURELY_MAJOR_BELOW, _SURELY_SOUND_ABOVE = 40, 88

Row = dict[str, Any]


def read_rows(path: Path) -> list[Row]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def splits(data: Path, name: str, split: str = "train") -> Iterator[tuple[str, list[Row]]]:
    """Yield each language pair of a set with its rows."""
    paths = sorted((data / "qe" / name).glob(f"*.{split}.jsonl.gz"))
    if not paths:
        raise SystemExit(f"{data / 'qe' / name} holds no {split} split. Name the data folder.")
    for path in paths:
        yield path.name.partition(".")[0], read_rows(path)


def barred_sentences(data: Path) -> set[str]:
    """Return the keys of every source in a dev or test split, and of the unseen sets' sources."""
    patterns = ["qe/*/*.dev", "qe/*/*.test", "sts/*.dev", *(f"qe/{name}/*" for name in UNSEEN)]
    paths = {path for pattern in patterns for path in data.glob(f"{pattern}.jsonl.gz")}
    sources = {row["source"] for path in paths for row in read_rows(path)}
    for path in data.glob("multiway/*.dev.jsonl.gz"):
        sources.update(row["texts"]["en"] for row in read_rows(path))
    return set(map(key_of, sources))


def is_for_settings(row: Row) -> bool:
    """Halve a set that may not be trained on: one half fits the scale, the other is reported."""
    # The dev splits were drawn by the hash of the group alone.
    return share_of(f"scale {row['group']}") < 0.5


def rated(data: Path) -> Iterator[Example]:
    yield from _mlqe(data)
    for pair, rows in splits(data, "mlqe-critical"):
        for row in rows:
            is_critical = row["label"]
            bounds = exactly(critical=is_critical)
            if is_critical:
                bounds |= exactly(risk=1)
            yield Example(
                "critical", pair, row["source"], row["target"], bounds, label=-is_critical
            )
    for name, kind in EXPERT.items():
        for pair, rows in splits(data, name):
            distinct = {(row["source"], row["target"]): row for row in rows}
            yield from (expert_example(kind, pair, row) for row in distinct.values())


def unseen(data: Path) -> Iterator[Example]:
    for name in UNSEEN:
        for pair, rows in splits(data, name):
            for row in random.Random(0).sample(rows, min(len(rows), _MOST_UNSEEN)):
                label = row.get("z", row["label"])
                yield Example(name, pair, row["source"], row["target"], label=label)


def scale_rows(data: Path) -> dict[str, list[Example]]:
    """Return ratings of today's translations, which may only fit the scale and the intervals."""
    found = {}
    for name, count in _SCALE_ROWS.items():
        found[name] = []
        for pair, rows in splits(data, name, "dev"):
            own = list(filter(is_for_settings, rows)) if pair != MISLABELLED_PAIR else []
            for row in random.Random(0).sample(own, min(count, len(own))):
                # Some chat messages were already in the target language, and were rated as such.
                if row["source"] == row["target"]:
                    continue
                example = Example(name, pair, row["source"], row["target"], label=row["label"])
                found[name].append(replace(example, assessment=row["label"]))
    return found


def expert_example(kind: str, pair: str, row: Row) -> Example:
    """A word is in error if any rater marked it. `risk` is the share of raters who saw one."""
    example = Example(kind, pair, row["source"], row["target"], label=-row["label"])
    example.error_weight = _EXPERT_ERROR_WEIGHT
    example.bounds = exactly(mqm=math.log1p(row["label"]))
    alarmed = {span["rater"] for span in row["spans"] if _is_major(span) and _is_of_meaning(span)}
    # An error that has no place may be a major omission, and may lie in any word.
    is_complete = not row["unplaced"]
    if alarmed or is_complete:
        example.bounds |= exactly(risk=len(alarmed) / row["raters"])
    elsewhere = 0 if is_complete else None

    errors = sorted((span for span in row["spans"] if span["side"] == "target"), key=_is_major)
    example.target_tags = {
        "bad": Tags.at(map(_place, errors), elsewhere=elsewhere),
        "major": Tags([(_place(span), _is_major(span)) for span in errors], None),
        "accuracy": Tags([(_place(span), _is_of_meaning(span)) for span in errors], None),
    }
    omissions = [span for span in row["spans"] if span["category"] == _OMISSION]
    if all(span["side"] == "source" for span in omissions):
        example.source_tags = {"omitted": Tags.at(map(_place, omissions), elsewhere=elsewhere)}
    return example


def _place(span: Row) -> Span:
    return span["start"], span["end"]


def _is_major(span: Row) -> bool:
    return span["severity"] != "minor"


def _is_of_meaning(span: Row) -> bool:
    return span["category"].startswith(_MEANING_CATEGORIES)


def _mlqe(data: Path) -> Iterator[Example]:
    """Join each assessed segment with its tokenised, post-edited twin."""
    edits = dict(splits(data, "mlqe-pe"))
    for pair, rows in splits(data, "mlqe-da"):
        twins = {(key_of(row["source"]), key_of(row["target"])): row for row in edits[pair]}
        mean, spread = _mean_and_spread(rows, "label")
        z_mean, z_spread = _mean_and_spread(rows, "z")
        confidence_mean, confidence_spread = _mean_and_spread(rows, "model_score")
        for row in rows:
            # `z` is free of each rater's habits; this puts it back on the pair's own scale.
            assessment = mean + spread * (row["z"] - z_mean) / z_spread
            confidence = (row["model_score"] - confidence_mean) / confidence_spread
            bounds = exactly(assessment=standard(assessment), confidence=confidence)
            if not _SURELY_MAJOR_BELOW <= assessment <= _SURELY_SOUND_ABOVE:
                bounds |= exactly(risk=assessment < _SURELY_MAJOR_BELOW)
            example = Example("mlqe", pair, row["source"], row["target"], bounds, label=row["z"])
            # Pairs whose scores vary little would otherwise count for little.
            example.assessment_weight = ASSESSMENT_SPREAD / spread
            example.group = f"{pair} {row['group']}"
            example.assessment = row["label"]
            pieces = _locate(row["model_tokens"].replace("@@", ""), example.target)
            probabilities = zip(pieces, map(math.exp, row["model_logprobs"]), strict=False)
            example.target_tags["confidence"] = Tags(list(probabilities), None)
            if twin := twins.get((key_of(example.source), key_of(example.target))):
                _add_post_edit(example, twin)
            yield example


def _add_post_edit(example: Example, twin: Row) -> None:
    example.bounds |= exactly(hter=min(twin["hter"], 1))
    in_source = _tagged(twin["source"], twin["source_tags"], example.source)
    if in_source is not None:
        example.source_tags["bad"] = Tags.at(in_source)
        # A source word that needed no edit was not left out.
        example.source_tags["omitted"] = Tags.at(in_source, value=math.nan)
    in_target = _tagged(twin["target"], twin["tags"], example.target)
    if in_target is not None:
        example.target_tags["bad"] = Tags.at(in_target)


def _mean_and_spread(rows: list[Row], column: str) -> tuple[float, float]:
    values = [row[column] for row in rows]
    return fmean(values), pstdev(values)


def _locate(tokenised: str, text: str) -> list[Span]:
    """Return where each token of a tokenised copy lies in the text."""
    visible = [index for index, character in enumerate(text) if not character.isspace()]
    tokens = tokenised.split()
    places: dict[int, int] = {}
    for edit in Levenshtein.opcodes("".join(tokens), "".join(text[index] for index in visible)):
        own = range(edit.src_start, edit.src_end)
        places |= zip(own, visible[edit.dest_start : edit.dest_end], strict=False)
    spans, start = [], 0
    for token in tokens:
        found = [places[index] for index in range(start, start + len(token)) if index in places]
        spans.append((found[0], found[-1] + 1) if found else (0, 0))
        start += len(token)
    return spans


def _tagged(tokenised: str, tags: list[str], text: str) -> list[Span] | None:
    spans = _locate(tokenised, text)
    if len(spans) != len(tags):
        return None
    return [span for span, tag in zip(spans, tags, strict=True) if tag == "BAD"]
