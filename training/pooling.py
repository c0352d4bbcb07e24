"""Pool every kind of example, keeping out what must stay unseen."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from training import parallel, sets
from training.examples import Example, Family, key_of, share_of
from training.parallel import Parallel
from training.synthetic.families import HELD_OUT_GENERATORS, Generator, Lexicon
from training.synthetic.words import WordVectors

HELD_OUT_SHARE = 0.08
"""Documents or sentences that are not trained on, to choose settings and calibrate."""

SYNTHETIC_FAMILIES = {
    "good": 14_000,
    "edited": 16_000,
    "substituted": 2500,
    "near sentence": 4000,
    "near string": 5000,
    "paraphrase": 2000,
    "lost sentence": 1000,
    "slip": 1500,
    "failure": 5000,
    "adaptation": 600,
}


class Pool(NamedTuple):
    training: list[Family]
    held_out: list[Family]


class Part(NamedTuple):
    rated: list[Example]
    parallel: list[Parallel]


def pool(data: Path, vectors: WordVectors) -> Pool:
    training, held_out = split(sets.rated(data), _human_text(data), sets.barred_sentences(data))
    for part in (training, held_out):
        part.parallel.extend(_faultless(part.rated))
    lexicon = Lexicon(training.parallel, parallel.antonyms(data), vectors)
    for_training = Generator(training.parallel, lexicon, seed=0, without=HELD_OUT_GENERATORS)
    for_settings = Generator(held_out.parallel, lexicon, seed=1)
    fewer = {kind: round(count * HELD_OUT_SHARE) for kind, count in SYNTHETIC_FAMILIES.items()}
    return Pool(
        [*_singly(training.rated), *for_training.families(SYNTHETIC_FAMILIES)],
        [*_singly(chain(held_out.rated, sets.unseen(data))), *for_settings.families(fewer)],
    )


def split(
    rated: Iterable[Example], human: Iterable[Parallel], barred: set[str]
) -> tuple[Part, Part]:
    """Drop what holds a barred sentence, and return the parts for training and held out."""
    examples = [(example, key_of(example.source), key_of(example.target)) for example in rated]
    # The sets share sentences, so a sentence held out from one is held out from all. MLQE is held
    # out by document, and other text by sentence.
    in_documents = set()
    in_held_documents = set()
    for example, source, _ in examples:
        if example.kind == "mlqe":
            in_documents.add(source)
            if share_of(example.group) < HELD_OUT_SHARE:
                in_held_documents.add(source)

    def is_held_out(key: str) -> bool:
        return key in in_held_documents if key in in_documents else share_of(key) < HELD_OUT_SHARE

    training, held_out = Part([], []), Part([], [])
    held_sources = {source for _, source, _ in examples if is_held_out(source)}
    for example, source, target in examples:
        if source not in barred and target not in barred:
            is_held = source in held_sources or target in held_sources
            (held_out if is_held else training).rated.append(example)
    for row in human:
        key = key_of(row.english)
        if key not in barred:
            (held_out if is_held_out(key) else training).parallel.append(row)
    return training, held_out


def _human_text(data: Path) -> Iterator[Parallel]:
    for corpus in parallel.MULTIWAY:
        yield from parallel.multiway(data, corpus)
    for corpus, language in (("geneval", "de"), ("geneval", "es")):
        yield from parallel.bilingual(data, corpus, language)
    # The German part of Tatoeba is large, and is wanted for its paraphrases.
    german = list(parallel.bilingual(data, "tatoeba", "de"))
    yield from chain.from_iterable(parallel.paraphrases(german, "de"))


def _faultless(rated: list[Example]) -> Iterator[Parallel]:
    """Yield translations, mostly by machines, in which no rater or post-editor found an error."""
    for example in rated:
        is_unmarked = example.kind in sets.EXPERT.values() and example.label == 0
        is_unedited = example.bounds.get("hter") == (0, 0) and example.assessment >= 88
        if is_unmarked or is_unedited:
            languages = example.pair.split("-")
            texts = dict(zip(languages, (example.source, example.target), strict=True))
            yield Parallel(example.kind, texts)


def _singly(examples: Iterable[Example]) -> list[Family]:
    return [[example] for example in examples]
