"""Decide which side of a task each column of a corpus serves."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from refree.errors import InputError
from refree.formats.corpus import Corpus
from refree.progress import note
from refree.segment import SIDES, Side

Languages = tuple[str, str]

_SAMPLE_CHARACTERS = 6000


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


def release_identifier() -> None:
    """Give back the 100 MB that detection holds; it loads again when needed."""
    _identifier.cache_clear()


def detect(texts: Sequence[str]) -> str:
    """Return the language that a sample of the texts most resembles."""
    spread = texts[:: 1 + len(texts) // 100]
    return _identifier().classify(" ".join(text[:200] for text in spread)[:_SAMPLE_CHARACTERS])[0]


def parse_languages(langs: str) -> Languages:
    """Read `en-de`, or `en` for one language. Regions, as in `en-US-pt-BR`, are dropped."""
    parts = re.split(r"[-:,]", langs.strip())
    if len(parts) > 2:
        parts = [part for part in parts if not re.fullmatch(r"[A-Z]{2}|[A-Z][a-z]{3}|\d{3}", part)]
    codes = [part.partition("_")[0].lower() for part in parts]
    if not 1 <= len(codes) <= 2 or not all(re.fullmatch("[a-z]{2,3}", code) for code in codes):
        raise InputError(f"--langs '{langs}' is not a language pair. Write it like en-de.")
    return codes[0], codes[-1]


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
        code if code in _identifier().labels else detected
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
    right, wrong = (first == source) + (second == target), (first == target) + (second == source)
    if wrong > right:
        remedy = "Leave out --swap" if corpus.swapped else "Add --swap to exchange them"
        raise InputError(
            f"{corpus.name}: its columns read as {first}-{second}, the wrong way round for {pair}. "
            f"{remedy}; it applies to every parallel corpus."
        )
    if first != source or (target and second != target):
        note(f"{corpus.name} reads as {first}-{second}, which is not {pair}; it may help little.")
