"""Single edits of an English sentence. Each serves every language that it is translated into."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from training.synthetic.changes import Edit
from training.synthetic.english_words import CONTRASTS, PHRASE_OPENERS, SYNONYMS, stand_ins
from training.synthetic.words import WORD, Vocabulary

Editor = Callable[[str], Edit | None]
"""Returns None for a text to which it does not apply."""

_TOKEN = re.compile(r"[\w'%]+")
_LONGEST_ENTRY = 3
_AUXILIARY = re.compile(
    r"(?<=\w )(?:is|are|was|were|will|would|should|could|must|(?:has|have|had)(?= \w+e[dn]\b))"
    r"\b(?!'| no| never)"
)
_NEGATION = re.compile(
    r"\b(?:[Dd]o not |[Dd]on't |can't|cannot|won't)|n't\b| (?:not|never|no longer)\b(?! only)"
)
_AFFIRMATIVES = {"can't": "can", "cannot": "can", "won't": "will"}
_PHRASE = re.compile(
    rf",? (?:{'|'.join(PHRASE_OPENERS.split())})(?: [\w'-]+){{2,8}}(?=[.,;?!](?: |$)|$)"
)
_MODIFIER = re.compile(r"(?:(?<=\bthe )|(?<=\byour )|(?<=\ba ))([a-z]+) (?=([a-z]+))")
_PARTICIPANT = re.compile(r"(?<=\b[Tt]he )[a-z]{3,}(?= |[.,])|(?<=[a-z] )[A-Z][a-z]+|^Tom|\b\d+\b")
_FRONTED = re.compile(
    r"((?:If|When|Because|Although|After|Before|While|In|During) [^,.]+), ([^,.]+)\."
)
_TRAILING = re.compile(
    r"([^,.]{12,}?),? ((?:if|when|because|although|after|before|during|unless|until) [^,.]+)\."
)
_LEAST_COUNT = 3


class EnglishEditor:
    """`errors` change a sentence's meaning, and `rewordings` keep it."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        antonyms: Iterable[tuple[str, str]],
        synonyms: Mapping[str, Sequence[str]],
        sentences: Sequence[str],
        draw: random.Random,
    ) -> None:
        self._vocabulary, self._sentences, self._draw = vocabulary, sentences, draw
        self._synonyms = synonyms
        self.errors: dict[str, Editor] = {
            **{name: self._replacer(stand_ins(table)) for name, table in CONTRASTS.items()},
            "antonym": self._replacer(self._inflected(antonyms)),
            "negation": self.negate,
            "number": self.change_number,
            "related word": self.replace_word,
            "swapped roles": self.swap_roles,
            "dropped phrase": self.drop_phrase,
            "dropped modifier": self.drop_modifier,
            "added phrase": self.add_phrase,
        }
        self.rewordings: dict[str, Editor] = {
            "synonym": self._replacer(stand_ins(SYNONYMS)),
            "moved clause": self.move_clause,
        }

    def _replacer(self, table: Mapping[str, Sequence[str]]) -> Editor:
        return partial(self._replace_listed, table)

    def _replace_listed(self, table: Mapping[str, Sequence[str]], text: str) -> Edit | None:
        tokens = list(_TOKEN.finditer(text))
        options = []
        for index, first in enumerate(tokens):
            for last in tokens[index : index + _LONGEST_ENTRY]:
                entry = text[first.start() : last.end()]
                if others := table.get(entry) or (table.get(entry.lower()) if not index else None):
                    options.append((first.start(), last.end(), entry, others))
        if not options:
            return None
        # Otherwise "and" and "to" would take nearly every turn.
        rarities = [(self._vocabulary.counts[entry] + 50) ** -0.7 for _, _, entry, _ in options]
        start, end, _, others = self._draw.choices(options, rarities)[0]
        return _fitted(text, Edit(start, end, self._draw.choice(others)))

    def _inflected(self, antonyms: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
        """Keep the pairs whose words are in use, with their regular forms."""
        table: dict[str, list[str]] = {}
        counts = self._vocabulary.counts
        for pair in antonyms:
            for ending in ("", "s", "ed", "ing"):
                word, antonym = (_with_ending(one, ending) for one in pair)
                is_used = min(counts[word], counts[antonym]) >= _LEAST_COUNT
                if is_used and self._vocabulary.is_content(word):
                    table.setdefault(word, []).append(antonym)
        return table

    def negate(self, text: str) -> Edit | None:
        if found := _NEGATION.search(text):
            if found.start() == 0 and text.endswith("?"):
                return None
            if found[0] in ("Do not ", "Don't "):
                return Edit(0, found.end() + 1, text[: found.start()] + text[found.end()].upper())
            return Edit(*found.span(), _AFFIRMATIVES.get(found[0], ""))
        if text.endswith("?"):
            return None
        if found := _AUXILIARY.search(text):
            return Edit(*found.span(), f"{found[0]} not")
        first = text.partition(" ")[0]
        if first.lower() in self._vocabulary.after["Don't"] and " " in text:
            return Edit(0, len(first), f"{self._draw.choice(('Do not', 'Never'))} {first.lower()}")
        return None

    def change_number(self, text: str) -> Edit | None:
        numbers = list(re.finditer(r"(?<![\w-])\d+\b", text))
        if not numbers:
            return None
        found = self._draw.choice(numbers)
        place = self._draw.randrange(len(found[0]))
        digit = self._draw.choice("123456789".replace(found[0][place], ""))
        return Edit(*found.span(), found[0][:place] + digit + found[0][place + 1 :])

    def replace_word(self, text: str) -> Edit | None:
        edit = replace_related(text, self._vocabulary, self._draw)
        if edit is None or edit.new in self._synonyms.get(text[edit.start : edit.end], ()):
            return None
        return edit

    def swap_roles(self, text: str) -> Edit | None:
        found = list(_PARTICIPANT.finditer(text))
        options = [
            (first, second)
            for index, first in enumerate(found)
            for second in found[index + 1 : index + 3]
            if first[0] != second[0] and _word_class(first[0]) == _word_class(second[0])
            # The members of a list can change places harmlessly.
            if not re.search(r",|\b(?:and|or|with)\b|^\W*$", text[first.end() : second.start()])
        ]
        if not options:
            return None
        first, second = self._draw.choice(options)
        between = text[first.end() : second.start()]
        return Edit(first.start(), second.end(), second[0] + between + first[0])

    def drop_phrase(self, text: str) -> Edit | None:
        phrases = [found for found in _phrases(text) if text.count(" ", 0, found.start()) >= 2]
        return Edit(*self._draw.choice(phrases).span(), "") if phrases else None

    def drop_modifier(self, text: str) -> Edit | None:
        options = [
            found
            for found in _MODIFIER.finditer(text)
            if all(map(self._vocabulary.is_content, found.groups()))
            if found[2] in self._vocabulary.after["the"] and not found[2].endswith(("ed", "ing"))
        ]
        return Edit(*self._draw.choice(options).span(), "") if options else None

    def add_phrase(self, text: str) -> Edit | None:
        end = len(text.rstrip('.?!"”'))
        last_word = text[:end].rpartition(" ")[2]
        for other in self._draw.choices(self._sentences, k=20):
            for phrase in _phrases(other):
                opener = WORD.findall(phrase[0])[0]
                if opener in self._vocabulary.after[last_word] and phrase[0] not in text:
                    return Edit(end, end, phrase[0])
        return None

    def move_clause(self, text: str) -> Edit | None:
        if found := _FRONTED.fullmatch(text):
            moved = f"{_capitalised(found[2])} {found[1][0].lower()}{found[1][1:]}."
        elif found := _TRAILING.fullmatch(text):
            first, _, rest = found[1].partition(" ")
            counts = self._vocabulary.counts
            is_name = first.startswith("I'") or counts[first.lower()] * 20 < counts[first]
            moved = f"{_capitalised(found[2])}, {first if is_name else first.lower()} {rest}."
        else:
            return None
        return Edit(0, len(text), moved)


def replace_related(text: str, vocabulary: Vocabulary, draw: random.Random) -> Edit | None:
    """Replace a content word, in any language, by a related one that fits its neighbours."""
    found = list(WORD.finditer(text))
    words = ["", *(word[0] for word in found), ""]
    places = [index for index, word in enumerate(found) if vocabulary.is_content(word[0])]
    for index in draw.sample(places, min(len(places), 3)):
        if others := vocabulary.replacements(*words[index : index + 3]):
            return Edit(*found[index].span(), draw.choice(others))
    return None


def mined_synonyms(paraphrases: Iterable[Sequence[str]]) -> dict[str, list[str]]:
    """Return the words that are the only difference within several pairs of paraphrases."""
    counts: Counter[tuple[str, str]] = Counter()
    for group in paraphrases:
        sentences = [WORD.findall(sentence) for sentence in group]
        for one in sentences:
            for other in (other for other in sentences if len(other) == len(one)):
                differences = [pair for pair in zip(one, other, strict=True) if pair[0] != pair[1]]
                if len(differences) == 1:
                    counts[differences[0]] += 1
    # German has one word for "she" and "they", for example.
    contrasts = stand_ins(",".join(CONTRASTS.values()))
    table: dict[str, list[str]] = {}
    for (word, other), count in counts.items():
        is_plain = all(one.isalpha() and one.islower() and len(one) > 3 for one in (word, other))
        if count >= _LEAST_COUNT and is_plain and other not in contrasts.get(word, ()):
            table.setdefault(word, []).append(other)
    return table


def _phrases(text: str) -> list[re.Match[str]]:
    starts = (space.start() for space in re.finditer(",? ", text))
    return [found for start in starts if (found := _PHRASE.match(text, start))]


def _fitted(text: str, edit: Edit) -> Edit:
    """Keep the capital and the article right, so that grammar does not give the edit away."""
    start, end, new = edit
    if text[start].isupper() and start == 0:
        new = _capitalised(new)
    if article := re.search(r"\ban? $", text[:start]):
        return Edit(article.start(), end, f"{'an' if new[0] in 'aeiou' else 'a'} {new}")
    return Edit(start, end, new)


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _word_class(word: str) -> tuple[bool, bool, bool]:
    return word.isdigit(), word.istitle(), word.islower() and word.endswith("s")


def _with_ending(word: str, ending: str) -> str:
    return word.removesuffix("e") + ending if ending in ("ed", "ing") else word + ending
