"""Keep text that is not to be translated from being judged."""

import re
from collections import Counter
from typing import NamedTuple

from refree.formats.localisation.content import Content
from refree.records import MAX_CHARACTERS

# Only these continue a word: in a script without spaces, a name touches the words beside it.
_LATIN = "[0-9A-Za-z]"


class Unprotected(NamedTuple):
    """A pair with spaces in place of its protected text, so that offsets stay the same."""

    source: str
    target: str
    lost: tuple[str, ...]
    """The protected phrases of the source that the target has nothing for."""


def without_protected_text(source: Content, target: Content) -> Unprotected | None:
    """Return None if nothing of the source is protected."""
    if max(len(source.text), len(target.text)) > MAX_CHARACTERS:
        return None
    source_text, in_source = _blanked(source)
    target_text, in_target = _blanked(target)
    if not in_source and not in_target:
        return None
    # Often only one side is marked, and the other just has the same words.
    source_text, added = _blank_phrases(source_text, in_target - in_source)
    target_text, missing = _blank_phrases(target_text, in_source - in_target)
    if source_text == source.text:
        return None
    lost = tuple(missing) if missing.total() > added.total() else ()
    return Unprotected(source_text, target_text, lost)


def _blanked(content: Content) -> tuple[str, Counter[str]]:
    """Return the text with its protected phrases blanked, and those phrases."""
    pieces, phrases, done = [], Counter[str](), 0
    for start, end in content.protected_ranges():
        pieces += [content.text[done:start], " " * (end - start)]
        phrases[content.text[start:end].strip()] += 1
        done = end
    return "".join([*pieces, content.text[done:]]), phrases


def _blank_phrases(text: str, phrases: Counter[str]) -> tuple[str, Counter[str]]:
    """Blank each phrase as often as it is counted, and return those that were not found."""
    not_found = phrases.copy()
    for phrase in sorted(phrases, key=len, reverse=True):
        if phrase in text:
            # The phrase comes first in the pattern, which makes the search fast.
            literal = re.escape(phrase)
            whole = f"{literal}(?<!{_LATIN}{literal})(?!{_LATIN})"
            text, count = re.subn(whole, " " * len(phrase), text, count=phrases[phrase])
            not_found[phrase] -= count
    return text, +not_found
