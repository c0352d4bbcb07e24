"""Decide which side of a task each column of a corpus serves."""

from collections.abc import Sequence

from refree._util.progress import note
from refree.errors import InputError
from refree.formats.corpus import Corpus
from refree.records import SIDES, Side
from refree.text.languages import Languages, detect, identifier, parse_languages


def task_languages(langs: str | None, sources: Sequence[str], targets: Sequence[str]) -> Languages:
    """Return the two languages under the names that `detect` would give them; "" for no text."""
    given = parse_languages(langs) if langs else ("", "")
    found = [detect(texts) if any(texts) else "" for texts in (sources, targets)]
    if given[0] != given[1] and tuple(found) == given[::-1]:
        raise InputError(
            f"the input reads as {'-'.join(found)}, the reverse of --langs {langs}. "
            "Name the sources' language first."
        )
    source, target = (
        code if code in identifier().languages else detected
        for code, detected in zip(given, found, strict=True)
    )
    return source, target


def sides_in(language: str, languages: Languages) -> list[Side]:
    return [side for side, own in zip(SIDES, languages, strict=True) if own == language]


def check_direction(corpus: Corpus, languages: Languages) -> None:
    """Refuse a parallel corpus whose columns are the wrong way round."""
    first, second = map(detect, corpus.sample())
    source, target = languages
    pair = f"{source}-{target}" if target else f"a source in {source}"
    right = (first == source) + (second == target)
    wrong = (first == target) + (second == source)
    if wrong > right:
        remedy = "Leave out --swap" if corpus.swapped else "Add --swap to exchange them"
        raise InputError(
            f"{corpus.name}: its columns read as {first}-{second}, the wrong way round for {pair}. "
            f"{remedy}; it applies to every parallel corpus."
        )
    if first != source or (target and second != target):
        note(f"{corpus.name} reads as {first}-{second}, which is not {pair}; it may help little.")
