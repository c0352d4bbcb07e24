"""Reduce a segment to the plain text that a network should judge, and keep the way back."""

import html
import re
from collections.abc import Callable, Collection
from functools import partial

import regex

from refree.text.markup import PRINTF, TAG, is_markup_tag
from refree.text.offsets import TrackedText

PLACEHOLDER = "X"
"""What stands for a variable, as in the interface strings that the networks learned from."""

Rarity = Callable[[str], float]
"""About the negative log probability of a spelling."""

_MAY_NEED_CLEANING = re.compile(r"[<&%{$\[\\*`\ufe0e\ufe0f\u034f]| [ :@]|^[ :@#]| $|__")
_ENTITY = re.compile(r"&(?:amp;){0,3}(#?\w{1,32};)", re.ASCII)
# Joiners are part of the spelling in Persian and in the scripts of India.
_INVISIBLE = regex.compile(
    r"(?V1)(?:(?<![\p{Arabic}\p{ccc=9}])[\u200c\u200d]"
    r"|[[\p{Default_Ignorable_Code_Point}\p{Cc}]--[\s\u200c\u200d]])+"
)
# Code between these delimiters ends at the next opening one, so that a search stays linear.
_NOT_TEXT = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<(script|style)\b(?:(?!<\1).)*?</\1>|<[?!][A-Za-z][^<>]*>"
    r"|<!\[CDATA\[|\]\]>|\{\\[^{}]*\}|\{%[^{}]*%\}",
    re.DOTALL | re.IGNORECASE,
)
_BLOCKS = re.compile(r"p|div|li|[uod]l|d[dt]|t[dhr]|table|h[1-6r]|blockquote|section|title|option")
_SHORTCODE = re.compile(r"\[(/?)([A-Za-z][\w-]{0,40})([\s=][^\[\]]{0,2000}?)?(/?)\]", re.ASCII)
_LINK_START = re.compile(r"!?\[(?=[^\[\]]{0,500}\]\([^\s()]{1,2000}\))")
_LINK_END = re.compile(r"\]\([^\s()]{1,2000}\)")
_EMPHASIS = regex.compile(
    r"(?m)\*\*+|(?<!\w)__(?=\w)|(?<=\w)__(?!\w)|`+|^#{1,6} "
    r"|(?<![\w*])\*(?=\w[^*\n]{0,200}\*)|(?<=\*\w[^*\n]{0,200})\*(?![\w*])"
)
# The key that opens a menu item: &File, Datei&name, ファイル(&F). Not R&D.
_ACCESS_KEY = regex.compile(r"\(&\w\)|(?<!\w)&(?=\p{L})|&(?=\p{Ll}++(?!=))")
_ESCAPED_SPACE = re.compile(r"(?<![:\\])\\[nNt]")

_BRANCH_TEXT = r"(?:[^{}]|\{[^{}]*+\})*+"
_BRANCH = rf"\s*+[=\w]++\s*+\{{{_BRANCH_TEXT}\}}"
_CHOICE_START = regex.compile(
    r"\{\s*+\w++\s*+,\s*+(?:plural|select|selectordinal)\s*+,(?:\s*+offset:\d++)?"
    rf"(?:{_BRANCH})*?\s*+other\s*+\{{"
)
_CHOICE_END = regex.compile(rf"{_CHOICE_START.pattern}{_BRANCH_TEXT}\K\}}(?:{_BRANCH})*+\s*+\}}")
_COUNT = re.compile("#")

_VARIABLE = re.compile(
    r"%%|%[A-Za-z_]\w{2,40}%(?![a-z])|%#@\w{1,60}@|\$\(\w{1,60}\)|\{\{\{?[^{}]{1,200}\}\}\}?"
    r"|[$%#]?\{\s?[\w.$\[\]-]{0,60}\s?(?:[:!,][^{}]{0,40})?\}"
    rf"|(?<!\d){PRINTF.pattern}",
    re.ASCII,
)
# These could be a price, a percentage or a handle, unless the other side has the very same.
_LIKELY_VARIABLE = re.compile(
    r"[$%][1-9](?!\d|[.,]\d)|(?<![\w:])[$:@][A-Za-z_]\w{1,60}\$?", re.ASCII
)
_SPACES = re.compile(r"\s{2,}|[^\S ]")
_OUTER_SPACES = re.compile(r"\A\s+|\s{1,2}\Z")

_CAPITALS_IN_A_ROW = regex.compile(r"\p{Lu}\p{Lu}\W{1,3}\p{Lu}++\W{1,3}\p{Lu}\p{Lu}")
_CAPITAL_WORDS = regex.compile(r"(?<![\p{L}\p{M}])\p{Lu}[^\p{Ll}\p{Lo}]*(?![\p{L}\p{M}])")
_WORD = regex.compile(r"\p{Lu}[\p{Lu}\p{M}]*+")
_SENTENCE_START = regex.compile(r"(?<=(?:^|\n|\p{Sentence_Terminal}\W{0,2}\s)\W{0,3})")
_CASELESS_LETTER = regex.compile(r"\p{Lo}")
# Any word has a capital at the start of a sentence or in a title.
_CAPITAL_COST = 0.7


def clean_pair(source: str, target: str, rarity: Rarity) -> tuple[TrackedText, TrackedText]:
    """Remove markup and invisible characters, and normalise variables, spaces and capitals.

    >>> source, target = clean_pair("<b>Hi</b>, %s!", "Caf&#233;, %s!", len)
    >>> source.text, target.text, target.original(0, 4)
    ('Hi, X!', 'Café, X!', (0, 9))
    """
    cleaned = _clean(source, target, rarity), _clean(target, source, rarity)
    if cleaned[0].text or cleaned[1].text:
        return cleaned
    # There is nothing but markup to judge.
    return TrackedText(source), TrackedText(target)


def _clean(text: str, other: str, rarity: Rarity) -> TrackedText:
    plain = TrackedText(text)
    if _MAY_NEED_CLEANING.search(text) or not text.isprintable():
        plain = plain.sub(_ENTITY, lambda entity: html.unescape(f"&{entity[1]}"))
        plain = _without_markup(plain.sub(_INVISIBLE, ""), other)
        plain = _without_variables(plain, other)
        plain = plain.sub(_SPACES, _one_space).sub(_OUTER_SPACES, "")
    is_shouted = plain.text.isupper() and not _CASELESS_LETTER.search(plain.text)
    if is_shouted or _CAPITALS_IN_A_ROW.search(plain.text):
        return _in_usual_case(plain, rarity, is_shouted)
    return plain


def _without_markup(text: TrackedText, other: str) -> TrackedText:
    text = text.sub(_NOT_TEXT, "")
    for pattern in (TAG, _SHORTCODE):
        closed = {tag[2].lower() for tag in pattern.finditer(text.text) if tag[1]}
        text = text.sub(pattern, partial(_in_place_of_tag, closed=closed))
    text = text.sub(_LINK_START, "").sub(_LINK_END, "")
    # No check reports Markdown that only one side has, so that is left for the network to see.
    if _EMPHASIS.search(other):
        text = text.sub(_EMPHASIS, "")
    return text.sub(_ACCESS_KEY, "").sub(_ESCAPED_SPACE, "\n")


def _in_place_of_tag(tag: re.Match[str], closed: Collection[str]) -> str:
    name = tag[2].lower()
    if not is_markup_tag(tag, closed):
        return tag[0]
    if _BLOCKS.fullmatch(name):
        return "\n\n"
    return "\n" if name == "br" else ""


def _without_variables(text: TrackedText, other: str) -> TrackedText:
    # Languages differ in the branches of an ICU plural, but all have `other`.
    chosen = text.sub(_CHOICE_END, "")
    if chosen is not text:
        text = chosen.sub(_CHOICE_START, "").sub(_COUNT, PLACEHOLDER)
    text = text.sub(_VARIABLE, lambda found: "%" if found[0] == "%%" else PLACEHOLDER)
    shared = set(_LIKELY_VARIABLE.findall(other))
    return text.sub(_LIKELY_VARIABLE, lambda found: PLACEHOLDER if found[0] in shared else found[0])


def _one_space(spaces: re.Match[str]) -> str:
    """Line breaks stay, up to a blank line, since they may end a sentence."""
    return "\n" * min(spaces[0].count("\n"), 2) or " "


def _in_usual_case(text: TrackedText, rarity: Rarity, is_shouted: bool) -> TrackedText:
    """Give each word in a run of capitals its most usual spelling: "the", "Paris" or "NATO"."""
    starts = {
        word.start()
        for run in _CAPITAL_WORDS.finditer(text.text)
        if is_shouted or _CAPITALS_IN_A_ROW.search(run[0])
        for word in _WORD.finditer(text.text, *run.span())
    }

    def respelt(word: re.Match[str]) -> str:
        if word.start() not in starts or word[0] == PLACEHOLDER:
            return word[0]
        small = word[0].replace("İ", "i").lower()
        capitalised = min(word[0][0] + small[1:], word[0], key=rarity)
        usual = capitalised if rarity(capitalised) + _CAPITAL_COST < rarity(small) else small
        if _SENTENCE_START.match(word.string, word.start()):
            return word[0][0] + usual[1:]
        return usual

    return text.sub(_WORD, respelt)
