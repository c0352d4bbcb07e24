"""How often a good translation outscores its copy with one critical error, or a plain failure.

The good translations are news and captions that training does not use. The errors are made by
rule and nobody has checked them one by one, so a few may be harmless. A tie is a loss.
"""

import argparse
import random
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain, islice, zip_longest
from statistics import fmean
from typing import Any, NamedTuple, TypeVar

import numpy as np
from tabulate import tabulate

import refree
from experiments import datasets
from experiments.challenge_errors import (
    CRITICAL_ERRORS,
    PLAIN_FAILURES,
    Error,
    Setting,
    Translation,
    joined,
    unrelated,
)
from training.examples import key_of

NEWS = [f"newstest.en-{language}" for language in ("de", "es", "et", "ro", "ru", "zh")]
CAPTIONS = "multi30k.en-de"
PAGE_SENTENCES = (20, 40)
PARAGRAPH_SENTENCES = 10

FINE_ODDITIES = [
    ("OK", "OK"),
    ("PDF", "PDF"),
    ("Wi-Fi", "Wi-Fi"),
    ("iPhone 15 Pro", "iPhone 15 Pro"),
    ("Microsoft Excel", "Microsoft Excel"),
    ("Adobe Photoshop Lightroom Classic", "Adobe Photoshop Lightroom Classic"),
    ("Angela Merkel", "Angela Merkel"),
    ("https://example.com/help?page=2", "https://example.com/help?page=2"),
    ("support@example.org", "support@example.org"),
    ("Cancel", "Abbrechen"),
    ("Save", "Guardar"),
    ("Settings", "Настройки"),
    ("Delete", "删除"),
    ("Yes", "Jah"),
    ("No", "No"),
    ("Hotel", "Hotel"),
    ("42", "42"),
    ("v2.4.1", "v2.4.1"),
    ("1,000.5", "1.000,5"),
    ("1,000.5", "1 000,5"),
    ("The tank holds 1,000.5 litres.", "Der Tank fasst 1.000,5 Liter."),
    ("We close at 6 p.m.", "Wir schließen um 18 Uhr."),
    ("The city has 3 million inhabitants.", "这座城市有300万居民。"),
    ("She has 2 brothers.", "Tiene dos hermanos."),
    ("Due on 12/31/2024", "Fällig am 31.12.2024"),
    ("{count} files copied", "{count} Dateien kopiert"),
    ("Click <b>Next</b>.", "Haga clic en <b>Siguiente</b>."),
    ("No, no, no, no!", "Nein, nein, nein, nein!"),
]

_Item = TypeVar("_Item")


class Case(NamedTuple):
    good: Translation
    bad: Translation
    langs: str | None = None


Cases = dict[str, list[Case]]
"""By kind of error."""


def directions(name: str) -> list[list[Translation]]:
    language = name.rpartition("-")[2]
    pairs = datasets.pairs(name)
    return [
        [Translation(english, other, "en", language) for english, other in pairs],
        [Translation(other, english, language, "en") for english, other in pairs],
    ]


def is_sound(good: Translation) -> bool:
    """Keep whole sentences, and leave out pairs that look misaligned or freely rendered."""
    english, other = good.text_in("en"), good.text_in(good.foreign_language)
    shortest, longest = (0.2, 0.5) if good.foreign_language == "zh" else (0.75, 1.5)
    return (
        8 <= len(english.split()) <= 40
        and english != other
        and english.endswith((".", "?", "!", '"'))
        and shortest <= len(other) / len(english) <= longest
        and sorted(re.findall(r"\d", english)) == sorted(re.findall(r"\d", other))
    )


@cache
def in_training() -> set[str]:
    """NTREX translates the English of one of the news sets."""
    paths = (datasets.DATA / "parallel").glob("ntrex.*")
    names = [path.name.removesuffix(".tsv.gz") for path in paths]
    return {key_of(english) for name in names for english, _ in datasets.pairs(name)}


def candidates(corpus: list[Translation], seed: int) -> list[Setting]:
    """Return sound translations from the half of the English sentences that the seed picks."""
    return [
        Setting(corpus, line)
        for line, good in enumerate(corpus)
        if line >= PAGE_SENTENCES[1]
        and zlib.crc32(good.text_in("en").encode()) % 2 == seed % 2
        and is_sound(good)
        and key_of(good.text_in("en")) not in in_training()
    ]


def draw(
    pools: list[list[Setting]],
    make: Callable[[Setting], _Item | None],
    count: int,
    chance: random.Random,
) -> list[_Item]:
    """Take from the directions in turn, skipping the translations that `make` turns down."""
    streams = [filter(None, map(make, chance.sample(pool, len(pool)))) for pool in pools]
    return list(islice(filter(None, chain.from_iterable(zip_longest(*streams))), count))


def critical_cases(
    pools: list[list[Setting]], error: Error, count: int, chance: random.Random
) -> list[Case]:
    def make(setting: Setting) -> Case | None:
        bad = error(setting.good, chance)
        return None if bad is None else Case(setting.good, bad)

    return draw(pools, make, count, chance)


def third_language_cases(
    news: list[list[Setting]], count: int, chance: random.Random
) -> list[Case]:
    versions: dict[str, dict[str, str]] = defaultdict(dict)
    for setting in chain.from_iterable(news):
        language = setting.good.foreign_language
        versions[setting.good.text_in("en")][language] = setting.good.text_in(language)

    def make(setting: Setting) -> Case | None:
        good = setting.good
        known = versions[good.text_in("en")]
        others = [text for language, text in known.items() if language != good.foreign_language]
        if not others:
            return None
        langs = f"{good.source_language}-{good.target_language}"
        return Case(good, good._replace(target=chance.choice(others)), langs)

    return draw(news, make, count, chance)


def failure_cases(news: list[list[Setting]], count: int, chance: random.Random) -> Cases:
    settings = draw(news, lambda setting: setting, count, chance)
    cases = {
        kind: [Case(each.good, each.good._replace(target=fail(each, chance))) for each in settings]
        for kind, fail in PLAIN_FAILURES.items()
    }
    return {**cases, "third language": third_language_cases(news, count, chance)}


def page(sentences: list[Translation]) -> Translation:
    last = sentences[-1]
    return last._replace(
        source=joined([each.source for each in sentences], last.source_language),
        target=joined([each.target for each in sentences], last.target_language),
    )


def page_cases(news: list[list[Setting]], count: int, chance: random.Random) -> Cases:
    def make(setting: Setting) -> tuple[Case, Case] | None:
        critical = chance.choice(list(CRITICAL_ERRORS.values()))(setting.good, chance)
        if critical is None:
            return None
        stranger = setting.good._replace(target=unrelated(setting, chance))
        first = setting.line - chance.randint(*PAGE_SENTENCES) + 1
        before = setting.corpus[first : setting.line]
        good = page([*before, setting.good])
        return Case(good, page([*before, critical])), Case(good, page([*before, stranger]))

    critical, strangers = zip(*draw(news, make, count, chance), strict=True)
    return {"critical error": list(critical), "unrelated sentence": list(strangers)}


def paragraph_cases(
    news: list[list[Setting]], count: int, chance: random.Random
) -> list[tuple[Translation, Translation]]:
    """Return paragraphs with one critical error, each with the sentence that holds it."""

    def make(setting: Setting) -> tuple[Translation, Translation] | None:
        wrong = chance.choice(list(CRITICAL_ERRORS.values()))(setting.good, chance)
        if wrong is None:
            return None
        first = setting.line - chance.randrange(PARAGRAPH_SENTENCES)
        sentences = setting.corpus[first : first + PARAGRAPH_SENTENCES]
        sentences[setting.line - first] = wrong
        return page(sentences), wrong

    return draw(news, make, count, chance)


def share_named(
    model: "refree.Model", cases: list[tuple[Translation, Translation]], threads: int | None
) -> float:
    """How often the riskiest of `sentences` holds the middle of the wrong sentence's target."""
    pairs = [(paragraph.source, paragraph.target) for paragraph, _ in cases]
    named = []
    for (paragraph, wrong), found in zip(
        cases, model.score(pairs, spans=True, threads=threads), strict=True
    ):
        middle = paragraph.target.index(wrong.target) + len(wrong.target) // 2
        riskiest = max(found.sentences or (), key=lambda sentence: sentence.risk, default=None)
        named.append(bool(riskiest and riskiest.target_start <= middle < riskiest.target_end))
    return fmean(named)


def build(news: list[list[Setting]], seed: int, count: int, pages: int) -> dict[str, Cases]:
    captions = [candidates(corpus, seed) for corpus in directions(CAPTIONS)]

    def chance(part: str) -> random.Random:
        # Each part has its own generator, so that changing one rule leaves the other samples be.
        return random.Random(f"{seed} {part}")

    return {
        "critical errors": {
            kind: critical_cases(news + captions, error, count, chance(kind))
            for kind, error in CRITICAL_ERRORS.items()
        },
        "plain failures": failure_cases(news, count, chance("failures")),
        "last sentence of a page": page_cases(news, pages, chance("pages")),
    }


def score_cases(
    model: "refree.Model", cases: Cases, threads: int | None
) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each kind with its good and its bad scores in two columns; NaN if not scored."""
    wanted: dict[str | None, dict[Translation, None]] = defaultdict(dict)
    for case in chain.from_iterable(cases.values()):
        wanted[case.langs].update(dict.fromkeys([case.good, case.bad]))
    scores = {}
    for langs, translations in wanted.items():
        pairs = [(each.source, each.target) for each in translations]
        estimates = model.score(pairs, langs=langs, threads=threads)
        for each, found in zip(translations, estimates, strict=True):
            scores[langs, each] = found.score
    for kind, some in cases.items():
        both = [(scores[case.langs, case.good], scores[case.langs, case.bad]) for case in some]
        yield kind, np.array(both, dtype=float)


def summary(title: str, scored: Iterable[tuple[str, np.ndarray]]) -> str:
    table: list[dict[str, Any]] = [
        {
            title: kind,
            "cases": len(scores),
            "wins, %": 100 * np.mean(scores[:, 0] > scores[:, 1]),
            "median good": np.median(scores[:, 0]),
            "median bad": np.median(scores[:, 1]),
            "median drop": np.median(scores[:, 0] - scores[:, 1]),
        }
        for kind, scores in scored
    ]
    table.append({title: "mean", "wins, %": fmean(row["wins, %"] for row in table)})
    return tabulate(table, "keys", floatfmt=".1f")


def oddities(title: str, model: "refree.Model", threads: int | None) -> str:
    estimates = model.score(FINE_ODDITIES, threads=threads)
    table = [
        [*pair, found.score, ", ".join(found.flags)]
        for pair, found in zip(FINE_ODDITIES, estimates, strict=True)
    ]
    return tabulate(table, [title, "target", "score", "flags"], floatfmt=".1f")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", metavar="MODEL", help="base, lite or a folder")
    parser.add_argument(
        "--seed", type=int, default=0, help="even and odd seeds spoil different sentences"
    )
    parser.add_argument("--cases", type=int, default=150, help="for each kind of error")
    parser.add_argument("--pages", type=int, default=24)
    parser.add_argument("--paragraphs", type=int, default=100)
    parser.add_argument("--threads", type=int)
    given = parser.parse_args()
    news = [candidates(corpus, given.seed) for name in NEWS for corpus in directions(name)]
    parts = build(news, given.seed, given.cases, given.pages)
    paragraphs = paragraph_cases(news, given.paragraphs, random.Random(given.seed))
    for name in given.models:
        model = refree.load(name)
        for part, cases in parts.items():
            scored = score_cases(model, cases, given.threads)
            print(summary(f"{name}, {part}", scored), end="\n\n", flush=True)
        named = share_named(model, paragraphs, given.threads)
        print(f"{name}, the wrong one of {PARAGRAPH_SENTENCES} sentences is named: {named:.0%}\n")
        print(oddities(f"{name}, fine oddities", model, given.threads), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
