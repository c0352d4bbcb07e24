"""How often each flag is raised on human translations, and how many made faults it finds.

python -m experiments.flags
"""

import random
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator

from tabulate import tabulate

from experiments import datasets
from refree.checks import FLAGS, TRANSLATION_CHECKS, Verdict, review
from refree.records import Segment, in_batches

Pair = tuple[str, str]

# Other corpora are crawled, or stripped of their capitals.
CORPORA = ("flores1", "geneval", "multi30k", "newstest", "ntrex", "tatoeba", "tico19")
PAIRS_PER_CORPUS = 2000
POST_EDITS = ("autodesk/en-es", "wmt12/en-es", "wmt19-hter/en-de", "wmt19-hter/en-ru")
FAULTS_PER_CORPUS = 300
# Any other language that is detected here counts as a false alarm.
KNOWN = ("de", "en", "es", "et", "ne", "ro", "ru", "si", "zh")


def change_a_digit(text: str) -> str:
    return re.sub("[1-9]", lambda digit: str(int(digit[0]) % 9 + 1), text, count=1)


def loop_the_ending(text: str) -> str:
    return text[:-1] + text[-len(text) // 4 : -1] * 4


# Each takes a pair and another pair of the same corpus, and returns a faulty target.
FAULTS: dict[str, tuple[str, Callable[[Pair, Pair], str]]] = {
    "source copied": ("untranslated", lambda pair, _: pair[0]),
    "another source": ("wrong-language", lambda _, other: other[0]),
    "target doubled": ("repetition", lambda pair, _: f"{pair[1]} {pair[1]}"),
    "ending looped": ("repetition", lambda pair, _: loop_the_ending(pair[1])),
    "cut to a half": ("truncated", lambda pair, _: pair[1][: len(pair[1]) // 2]),
    "cut to a third": ("truncated", lambda pair, _: pair[1][: len(pair[1]) // 3]),
    "sentence added": ("padded", lambda pair, other: f"{pair[1]} {other[1]}"),
    "digit changed": ("numbers", lambda pair, _: change_a_digit(pair[1])),
}


def sample(pairs: list[Pair], size: int) -> list[Pair]:
    return random.Random(1).sample(pairs, min(size, len(pairs)))


def translations(corpora: tuple[str, ...], size: int) -> Iterator[tuple[Pair, list[Pair]]]:
    """Yield languages with pairs in them, for each corpus in both directions."""
    for path in datasets.corpora("en-*"):
        name, languages, *_ = path.name.split(".")
        if name in corpora:
            pairs = sample([(a, b) for a, b in datasets.pairs(f"{name}.{languages}")], size)
            yield ("en", languages[3:]), pairs
            yield (languages[3:], "en"), [(b, a) for a, b in pairs]


def post_edits() -> Iterator[tuple[Pair, list[Pair]]]:
    for name in POST_EDITS:
        pairs = [(row["source"], row["post_edit"]) for row in datasets.rows(f"qe/{name}.train")]
        yield ("en", name[-2:]), sample(pairs, PAIRS_PER_CORPUS)


def verdicts(pairs: list[Pair], languages: Pair | None, known: list[str]) -> Iterator[Verdict]:
    for _, segments in in_batches((None, Segment(*pair)) for pair in pairs):
        yield from review(segments, TRANSLATION_CHECKS, languages=languages, known_languages=known)


def false_alarms(sets: dict[str, list[tuple[Pair, list[Pair]]]], known: list[str]) -> str:
    table: dict[str, list[str]] = {"Flagged (capped) in 10,000": [*FLAGS, "any", "µs a pair"]}
    for name, groups in sets.items():
        for named in (False, True):
            started = time.process_time()
            found = [
                verdict
                for languages, pairs in groups
                for verdict in verdicts(pairs, languages if named else None, known)
            ]
            seconds = time.process_time() - started
            raised: Counter[tuple[str, bool]] = Counter()
            for verdict in found:
                for flag in verdict.flags and (*verdict.flags, "any"):
                    raised[flag, False] += 1
                    raised[flag, True] += verdict.ceiling < 1
            rates = {key: 10_000 * count / len(found) for key, count in raised.items()}
            table[f"{len(found):,} {name}" + ", --langs" * named] = [
                f"{rates.get((flag, False), 0):.1f} ({rates.get((flag, True), 0):.1f})"
                for flag in (*FLAGS, "any")
            ] + [f"{1e6 * seconds / len(found):.0f}"]
    return tabulate(table, "keys", "github", disable_numparse=True)


def faults_found(known: list[str]) -> str:
    table: dict[str, list[str]] = {"Found": list(FAULTS)}
    for corpus in ("newstest", "tatoeba"):
        groups = list(translations((corpus,), FAULTS_PER_CORPUS))
        for named in (False, True):
            column = table[corpus + ", --langs" * named] = []
            for flag, spoil in FAULTS.values():
                found = []
                for languages, pairs in groups:
                    others = pairs[1:] + pairs[:1]
                    spoiled = [
                        (pair[0], target)
                        for pair, other in zip(pairs, others, strict=True)
                        if (target := spoil(pair, other)) != pair[1]
                    ]
                    found += verdicts(spoiled, languages if named else None, known)
                column.append(f"{sum(flag in one.flags for one in found) / len(found):.0%}")
    return tabulate(table, "keys", "github")


def main() -> None:
    sets = {
        "translations": list(translations(CORPORA, PAIRS_PER_CORPUS)),
        "post-edits": list(post_edits()),
    }
    known = list(KNOWN)
    print(false_alarms(sets, known), faults_found(known), sep="\n\n")


if __name__ == "__main__":
    main()
