"""Split plain text into sentences. Where unsure it splits, and alignment joins the parts again."""

from collections.abc import Iterator

import regex
from sentencex import get_sentence_boundaries

from refree.text.offsets import Range

# Thai and Lao end their sentences, and their clauses too, with a space.
_STOPS_WITH_SPACE = r"[\p{Thai}\p{Lao}]"
_POSSIBLE_BREAK = regex.compile(rf"\p{{Sentence_Terminal}}.|\n|{_STOPS_WITH_SPACE} ")
# sentencex keeps a quotation whole, but seldom in both languages, whose quotation marks differ.
_HIDDEN = regex.compile(r"[\p{Quotation_Mark}\p{Ps}\p{Pe}\p{Cs}\n]")
_CLOSING = regex.compile(r"(?: ?[\p{Quotation_Mark}\p{Pe}])++(?=\s|$)|[\p{Pe}\p{Pf}]*+")
_LINE_END = regex.compile(r"(?<![,，、،])\n(?!\p{Ll})")
_SPACE_AS_STOP = regex.compile(rf'(?<={_STOPS_WITH_SPACE}) (?=[\w\p{{Pi}}"])')
# A stop before a small letter or after a short number, as in "am 3. Mai", seldom ends a sentence.
_FALSE_END = regex.compile(r"(?=\s*+\p{Ll})|(?<=(?<![\w.,:-])\d\d?\.)")
_CONTENT = regex.compile(r"\p{L}\p{M}*\p{L}")
_SHORTEST_CLAUSE = 30
_MOST_FALSE_END_CHARACTERS = 250


def sentences(text: str, language: str = "") -> list[Range]:
    """Return the range of each sentence, without the spaces around it. There is at least one.

    >>> text = 'Dr. Lee said: "Wait." Then she left.'
    >>> [text[start:end] for start, end in sentences(text)]
    ['Dr. Lee said: "Wait."', 'Then she left.']
    """
    if not _POSSIBLE_BREAK.search(text):
        return [(0, len(text))]
    found: list[Range] = []
    start = checked = 0
    for end, is_clause in sorted(_ends(text, language)):
        # A number, a bullet or a symbol goes with the sentence after it.
        is_empty = not _CONTENT.search(text, max(start, checked - 1), end)
        if is_empty:
            checked = end
        elif not is_clause or end - start >= _SHORTEST_CLAUSE:
            found.append(_stripped(text, start, end))
            start = end
    if found and not _CONTENT.search(text, start):
        start = found.pop()[0]
    return [*found, _stripped(text, start, len(text))]


def may_be_clause(sentence: str) -> bool:
    """Whether it was cut off at a space, and so may be only a part of a sentence."""
    return bool(regex.match(_STOPS_WITH_SPACE, sentence[-1:]))


def _ends(text: str, language: str) -> Iterator[tuple[int, bool]]:
    """Yield where sentences may end, and whether that may as well be the end of a clause."""
    previous = 0
    for sentence in get_sentence_boundaries(language or "en", _HIDDEN.sub(" ", text))[:-1]:
        end = sentence["start_index"] + len(sentence["text"].rstrip())
        end = _CLOSING.match(text, end).end()
        if end - previous > _MOST_FALSE_END_CHARACTERS or not _FALSE_END.match(text, end):
            yield end, False
            previous = end
    # A single line break is more often a wrapped sentence, as in a subtitle, than a list.
    if text.count("\n") > 1:
        yield from ((line.start(), False) for line in _LINE_END.finditer(text))
    yield from ((space.start(), True) for space in _SPACE_AS_STOP.finditer(text))


def _stripped(text: str, start: int, end: int) -> Range:
    part = text[start:end]
    return end - len(part.lstrip()), start + len(part.rstrip())
