"""Read human translations: each English segment with its text in other languages."""

import gzip
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import regex

from training.sets import read_rows

INTERFACE = ("android", "chromium")
MULTIWAY = ("ntrex", "flores200", "tico19", "wmt24pp", "tatoeba", *INTERFACE)

_PLACEHOLDER = regex.compile(r"%(?:\d+\$)?[sd]|[$^]\d")
_TAG = regex.compile(r"</?[a-zA-Z][^<>]*>|\(&\w\)|&(?=\w)|[\u200b\u200e\u200f\u202a-\u202e]")


class Parallel(NamedTuple):
    corpus: str
    texts: dict[str, str]
    """By language tag. English is always there."""

    @property
    def english(self) -> str:
        return self.texts["en"]


def multiway(data: Path, corpus: str, split: str = "train") -> Iterator[Parallel]:
    for row in read_rows(data / "multiway" / f"{corpus}.{split}.jsonl.gz"):
        texts = row["texts"]
        if corpus not in INTERFACE:
            yield Parallel(corpus, texts)
        # An ICU message holds several strings.
        elif "{" not in texts["en"]:
            yield Parallel(corpus, {tag: plain_text(text) for tag, text in texts.items()})


def bilingual(data: Path, corpus: str, language: str) -> Iterator[Parallel]:
    path = data / "parallel" / f"{corpus}.en-{language}.tsv.gz"
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as file:
        for line in file:
            english, text = line.rstrip("\n").split("\t")
            yield Parallel(corpus, {"en": english, language: text})


def plain_text(string: str) -> str:
    """Return an interface string as scoring shows it to a network: no markup, X for a variable."""
    return " ".join(_PLACEHOLDER.sub("X", _TAG.sub("", string)).split())


def paraphrases(rows: list[Parallel], language: str) -> list[list[Parallel]]:
    """Return the groups of rows whose English differs and whose text in a language is the same."""
    by_text: dict[str, dict[str, Parallel]] = defaultdict(dict)
    for row in rows:
        if language in row.texts:
            by_text[row.texts[language]][row.english] = row
    return [list(group.values()) for group in by_text.values() if len(group) > 1]


def antonyms(data: Path) -> list[tuple[str, str]]:
    with gzip.open(data / "dictionaries/antonyms.en.tsv.gz", "rt", encoding="utf-8") as file:
        return [(word, antonym) for word, antonym, _ in (line.split("\t") for line in file)]


def language_of(tag: str) -> str:
    return tag.partition("-")[0]
