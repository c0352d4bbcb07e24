"""Read the public data. Only sets whose stated licence allows commercial use are trained on."""

import gzip
import json
import math
import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from statistics import fmean, pstdev
from typing import Any

import regex
from rapidfuzz.distance import Levenshtein

from training.examples import ASSESSMENT_SPREAD, Example, Span, exactly, key_of, standard

POST_EDITED = ("wmt18-hter", "wmt19-hter", "autodesk")
PARALLEL = (
    "tatoeba.en-de",
    "tatoeba.en-es",
    "geneval.*",
    "tico19.*",
    "ntrex.*",
    "flores1.*",
)
CREDIT = (
    "MLQE-PE, WMT18, WMT19 and WMT21 quality estimation, Autodesk post-edits, Google's expert MQM, "
    "Tatoeba, MT-GenEval, TICO-19, NTREX and FLoRes v1"
)
UNSEEN = ("wmt23-da", "wmt22-mqm", "wmt12")
"""Sets with no stated licence. Their training splits only show how a design fares on new pairs."""

_MOST_FROM_A_CORPUS = 12_000
_MOST_UNSEEN = 2000
_WORD = regex.compile(r"\S+")

Row = dict[str, Any]


def _rows(path: Path) -> list[Row]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def _training_splits(data: Path, name: str) -> Iterator[tuple[str, list[Row]]]:
    paths = sorted((data / "qe" / name).glob("*.train.jsonl.gz"))
    if not paths:
        raise SystemExit(f"{data / 'qe' / name} holds no training split. Name the data folder.")
    for path in paths:
        yield path.name.partition(".")[0], _rows(path)


def barred_sentences(data: Path) -> set[str]:
    """Return the keys of every source in a dev or test split, and of the unseen sets' sources."""
    paths = [path for split in ("dev", "test") for path in data.rglob(f"*.{split}.jsonl.gz")]
    paths += [path for name in UNSEEN for path in (data / "qe" / name).glob("*.jsonl.gz")]
    return {key_of(row["source"]) for path in paths for row in _rows(path) if "source" in row}


def labelled(data: Path) -> Iterator[Example]:
    yield from _mlqe(data)
    for pair, rows in _training_splits(data, "mlqe-critical"):
        for row in rows:
            bounds = exactly(critical=row["label"])
            yield Example(
                "critical", pair, row["source"], row["target"], bounds, label=-row["label"]
            )
    for name in POST_EDITED:
        for pair, rows in _training_splits(data, name):
            for row in rows:
                source, target, hter = row["source"], row["target"], min(row["hter"], 1)
                bad = _edited_words(target, row["post_edit"])
                yield Example(
                    "edited", pair, source, target, exactly(hter=hter), None, bad, label=-hter
                )
    for pair, rows in _training_splits(data, "expert-mqm"):
        penalties = defaultdict(list)
        for row in rows:
            penalties[row["source"], row["target"]].append(row["label"])
        for texts, found in penalties.items():
            penalty = fmean(found)
            yield Example("mqm", pair, *texts, exactly(mqm=math.log1p(penalty)), label=-penalty)


def unseen(data: Path) -> Iterator[Example]:
    for name in UNSEEN:
        for pair, rows in _training_splits(data, name):
            for row in random.Random(0).sample(rows, min(len(rows), _MOST_UNSEEN)):
                label = row.get("z", row["label"])
                yield Example(name, pair, row["source"], row["target"], label=label)


def good_translations(data: Path) -> Iterator[Example]:
    """Yield human translations, post-edits and translations in which experts found no fault."""
    draw = random.Random(0)

    def some(examples: list[Example], most: int) -> list[Example]:
        # A run of lines, so that neighbours in a document stay neighbours.
        start = draw.randrange(max(len(examples) - most, 0) + 1)
        return examples[start : start + most]

    for pattern in PARALLEL:
        by_english: dict[str, dict[str, str]] = defaultdict(dict)
        for path in sorted((data / "parallel").glob(f"{pattern}.tsv.gz")):
            pair = path.name.split(".")[1]
            with gzip.open(path, "rt", encoding="utf-8", newline="\n") as file:
                lines = [Example("human", pair, *line.rstrip("\n").split("\t")) for line in file]
            if len(lines) > _MOST_FROM_A_CORPUS:
                lines = draw.sample(lines, _MOST_FROM_A_CORPUS)
            yield from lines
            for line in lines:
                by_english[line.source][pair[3:]] = line.target
        for english, texts in by_english.items():
            choices = list(combinations(texts, 2))
            for one, other in draw.sample(choices, min(len(choices), 2)):
                yield Example("human", f"{one}-{other}", texts[one], texts[other], group=english)
    for name in ("mlqe-pe", *POST_EDITED):
        for pair, rows in _training_splits(data, name):
            edits = [Example("post-edit", pair, row["source"], row["post_edit"]) for row in rows]
            yield from some(edits, 7000 if name in ("mlqe-pe", "autodesk") else 4000)
    for pair, rows in _training_splits(data, "expert-mqm"):
        faultless = {(row["source"], row["target"]): 0 for row in rows if row["label"] < 0.5}
        yield from some([Example("human", pair, *texts) for texts in faultless], 6000)


def _mlqe(data: Path) -> Iterator[Example]:
    """Join each assessed segment with its tokenised, post-edited twin."""
    edits = dict(_training_splits(data, "mlqe-pe"))
    for pair, rows in _training_splits(data, "mlqe-da"):
        twins = {(key_of(row["source"]), key_of(row["target"])): row for row in edits[pair]}
        (mean, spread), (z_mean, z_spread), (sure_mean, sure_spread) = (
            (fmean(values), pstdev(values))
            for values in ([row[name] for row in rows] for name in ("label", "z", "model_score"))
        )
        for row in rows:
            # `z` is free of each rater's habits; this puts it back on the pair's own scale.
            assessment = mean + spread * (row["z"] - z_mean) / z_spread
            confidence = (row["model_score"] - sure_mean) / sure_spread
            bounds = exactly(assessment=standard(assessment), confidence=confidence)
            example = Example("mlqe", pair, row["source"], row["target"], bounds, label=row["z"])
            # Pairs whose scores vary little would otherwise count for little.
            example.weight, example.group = ASSESSMENT_SPREAD / spread, f"{pair} {row['group']}"
            example.assessment = row["label"]
            pieces = row["model_tokens"].replace("@@", "")
            found = zip(_locate(pieces, example.target), row["model_logprobs"], strict=False)
            example.confidences = [(span, math.exp(value)) for span, value in found]
            if twin := twins.get((key_of(example.source), key_of(example.target))):
                bounds |= exactly(hter=min(twin["hter"], 1))
                example.bad_source = _tagged(twin["source"], twin["source_tags"], example.source)
                example.bad_target = _tagged(twin["target"], twin["tags"], example.target)
            yield example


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


def _edited_words(target: str, post_edit: str) -> list[Span]:
    words = list(_WORD.finditer(target))
    edits = Levenshtein.editops([word[0] for word in words], post_edit.split())
    return [words[edit.src_pos].span() for edit in edits if edit.tag != "insert"]
