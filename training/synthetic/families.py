"""Draw families of synthetic examples: a right translation, and its copy with an error."""

import random
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import islice

from training.examples import Example, Family, exactly, key_of
from training.parallel import INTERFACE, Parallel, language_of, paraphrases
from training.synthetic.changes import Edit, Effect, Side, labelled
from training.synthetic.corruptions import Corrupter
from training.synthetic.english_edits import EnglishEditor, mined_synonyms, replace_related
from training.synthetic.neighbours import Neighbours, differences
from training.synthetic.words import Vocabulary, WordVectors

HELD_OUT_GENERATORS = ("family", "colour and direction", "dropped modifier")
"""Never trained on, so that they show what carries over to other errors."""

_ERROR_SHARES = {
    "time": 8,
    "quantity": 8,
    "modal": 7,
    "relation": 6,
    "person": 3,
    "opposite": 9,
    "antonym": 9,
    "negation": 8,
    "number": 2,
    "related word": 16,
    "swapped roles": 7,
    "dropped phrase": 8,
    "added phrase": 6,
    **dict.fromkeys(HELD_OUT_GENERATORS, 8),
}
_CORPUS_SHARES = {
    "tatoeba": 22,
    "chromium": 18,
    "android": 7,
    "tico19": 12,
    "ntrex": 11,
    "flores200": 3,
    "wmt24pp": 2,
    "geneval": 5,
    "mqm": 11,
    "bio": 7,
    "mlqe": 6,
}
# These are drawn more often than the other languages, as more is translated into them.
_MAJOR_WITH_SPACES = (
    "de", "fr", "es", "it", "pt", "nl", "pl", "ru", "cs", "uk", "tr",
    "sv", "ar", "hi", "ko", "id", "vi", "ro", "fi", "da",
)  # fmt: skip
_MAJOR = {*_MAJOR_WITH_SPACES, "zh", "ja"}
_MAJOR_WEIGHT = 6
_FROM_ENGLISH_SHARE = 0.62
_REWORDED_SHARE = 0.6
# Characters of English. Short sentences teach as much about one word, at less cost.
_LONGEST_EDITED, _LONGEST = 140, 320
_TRIES = 60
_MOST_FAILED_DRAWS = 200


class Lexicon:
    """What the generators know of each language, learned from training text."""

    def __init__(
        self, rows: Sequence[Parallel], antonyms: list[tuple[str, str]], vectors: WordVectors
    ) -> None:
        self.antonyms, self.vectors = antonyms, vectors
        sentences = _sentences_by_language(rows)
        self.vocabularies = {
            tag: Vocabulary(sentences[tag][:: len(sentences[tag]) // 100_000 + 1], vectors)
            for tag in ("en", *_MAJOR_WITH_SPACES)
            if tag in sentences
        }
        groups = paraphrases([row for row in rows if row.corpus == "tatoeba"], "de")
        self.synonyms = mined_synonyms([row.english for row in group] for group in groups)


class Generator:
    def __init__(
        self, rows: Sequence[Parallel], lexicon: Lexicon, seed: int, without: Collection[str] = ()
    ) -> None:
        """`without` names the English edits that are not to be made."""
        self._lexicon, self._draw = lexicon, random.Random(seed)
        self._rows: dict[str, list[Parallel]] = defaultdict(list)
        for row in rows:
            if len(row.english) <= _LONGEST and len(row.texts) > 1:
                self._rows[row.corpus].append(row)
        self._sentences = _sentences_by_language([r for own in self._rows.values() for r in own])
        english = lexicon.vocabularies["en"]
        self._editor = EnglishEditor(
            english, lexicon.antonyms, lexicon.synonyms, self._sentences["en"], self._draw
        )
        self._neighbours = Neighbours(english, lexicon.synonyms)
        self._error_shares = {n: share for n, share in _ERROR_SHARES.items() if n not in without}

    def families(self, counts: Mapping[str, int]) -> Iterator[Family]:
        """Yield up to so many families of each kind."""
        makers: dict[str, Callable[[], Family | None]] = {
            "good": self._good,
            "edited": self._edited_english,
            "substituted": self._substituted,
            "lost sentence": self._lost_sentence,
            "slip": self._slip,
            "failure": self._failure,
            "adaptation": self._adaptation,
        }
        streams = {kind: _repeatedly(make) for kind, make in makers.items()}
        streams["near sentence"] = self._near_sentences(counts.get("near sentence", 0))
        streams["near string"] = self._near_strings()
        streams["paraphrase"] = self._paraphrases()
        for kind, count in counts.items():
            for family in islice(streams[kind], count):
                for example in family:
                    example.kind = kind
                yield family

    def _corpus(self) -> list[Parallel]:
        names = list(self._rows)
        shares = [_CORPUS_SHARES[name] for name in names]
        return self._rows[self._draw.choices(names, shares)[0]]

    def _foreign(self, tags: Collection[str]) -> str | None:
        foreign = sorted(tag for tag in tags if language_of(tag) != "en")
        weights = [_MAJOR_WEIGHT if language_of(tag) in _MAJOR else 1 for tag in foreign]
        # A regional variant shares its language's turn with the plain tag.
        weights = [w / 2 if "-" in tag else w for tag, w in zip(foreign, weights, strict=True)]
        return self._draw.choices(foreign, weights)[0] if foreign else None

    def _languages(self, tags: Collection[str], pivot_share: float = 0) -> tuple[str, str] | None:
        """Draw a direction. Two translations of one English text are freer than either is."""
        first, second = self._foreign(tags), self._foreign(tags)
        if first is None or second is None:
            return None
        if language_of(first) != language_of(second) and self._draw.random() < pivot_share:
            return first, second
        return ("en", first) if self._draw.random() < _FROM_ENGLISH_SHARE else (first, "en")

    def _sides(self, row: Parallel, pivot_share: float = 0) -> tuple[Side, Side] | None:
        tags = self._languages(row.texts, pivot_share)
        if tags is None:
            return None
        source, target = (_side(row, tag) for tag in tags)
        return None if key_of(source.text) in ("", key_of(target.text)) else (source, target)

    def _good(self) -> Family | None:
        sides = self._sides(self._draw.choice(self._corpus()), pivot_share=0.25)
        return [_right("human", *sides)] if sides else None

    def _edited_english(self) -> Family | None:
        name = self._draw.choices(list(self._error_shares), list(self._error_shares.values()))[0]
        for _ in range(_TRIES):
            row = self._draw.choice(self._corpus())
            edit = self._editor.errors[name](row.english) if _is_short(row) else None
            if edit and (sides := self._sides(row)):
                source, target = sides
                if source.language == "en":
                    wrong = self._with_edit(source, target, edit)
                else:
                    wrong = self._with_edit(target, source, edit)[::-1]
                return [self._reworded(source, target), _wrong(name, *wrong)]
        return None

    def _with_edit(self, side: Side, other: Side, edit: Edit) -> tuple[Side, Side]:
        """Return an edited side and its translation, each with the place of the difference."""
        edited = side._replace(text=edit.applied_to(side.text), errors=edit.new_spans)
        if edit.start == edit.end:
            return edited, other
        place = self._lexicon.vectors.counterpart(side.text, (edit.start, edit.end), other.text)
        if side.text[edit.start : edit.end] in (" not", "n't", " never", " no longer"):
            # A lost "not" makes its neighbour wrong; it is more than an omission.
            edited = edited._replace(errors=[(max(edit.start - 1, 0), edit.start + 2)])
        return edited, other._replace(errors=place)

    def _reworded(self, source: Side, target: Side) -> Example:
        """Often edit the right translation too, so that an edit alone does not mean an error."""
        english = source if source.language == "en" else target
        for name, reword in self._editor.rewordings.items():
            if self._draw.random() < _REWORDED_SHARE and (edit := reword(english.text)):
                reworded = english._replace(text=edit.applied_to(english.text))
                sides = (reworded, target) if english is source else (source, reworded)
                return _right(name, *sides)
        return _right("human", source, target)

    def _substituted(self) -> Family | None:
        row = self._draw.choice(self._corpus())
        tag = self._foreign(row.texts.keys() & self._lexicon.vocabularies.keys())
        if tag is None or not _is_short(row):
            return None
        source, target = _side(row, "en"), _side(row, tag)
        edit = replace_related(target.text, self._lexicon.vocabularies[tag], self._draw)
        if edit is None:
            return None
        wrong = self._with_edit(target, source, edit)[::-1]
        return [self._reworded(source, target), _wrong("related foreign word", *wrong)]

    def _lost_sentence(self) -> Family | None:
        """One side has two sentences, and the other only one of them."""
        corpus = self._corpus()
        rows = self._draw.choices(corpus, k=2)
        tags = self._languages(rows[0].texts.keys() & rows[1].texts.keys())
        if tags is None or rows[0] is rows[1] or sum(len(r.english) for r in rows) > _LONGEST / 2:
            return None
        whole = [Side(language_of(tag), " ".join(r.texts[tag] for r in rows), []) for tag in tags]
        cut, kept = self._draw.choice((0, 1, 1)), self._draw.randrange(2)
        boundary = len(rows[0].texts[tags[1 - cut]])
        extra = (0, boundary) if kept else (boundary, len(whole[1 - cut].text))
        wrong = [side._replace(errors=[extra]) for side in whole]
        wrong[cut] = _side(rows[kept], tags[cut])
        return [_right("human", *whole), _wrong("lost sentence", *wrong)]

    def _near_sentences(self, count: int) -> Iterator[Family]:
        for row, other in self._neighbours.by_gaps(self._rows["tatoeba"], count, self._draw):
            if sides := self._sides(row):
                yield self._with_english_of(other, *sides)

    def _with_english_of(self, other: Parallel, source: Side, target: Side) -> Family:
        english, foreign = (source, target) if source.language == "en" else (target, source)
        lost = differences(english.text, other.english)
        place = []
        if lost:
            span = lost[0][0], lost[-1][1]
            place = self._lexicon.vectors.counterpart(english.text, span, foreign.text)
        wrong = [
            Side("en", other.english, differences(other.english, english.text)),
            foreign._replace(errors=place),
        ]
        if english is target:
            wrong.reverse()
        return [self._reworded(source, target), _wrong("near sentence", *wrong)]

    def _near_strings(self) -> Iterator[Family]:
        pairs = [
            pair
            for corpus in INTERFACE
            for pair in self._neighbours.most_similar(
                list(filter(_is_short, self._rows.get(corpus, ())))
            )
        ]

        def make() -> Family | None:
            row, other = self._draw.choice(pairs)
            tags = self._languages(row.texts.keys() & other.texts.keys(), pivot_share=0.1)
            if tags is None or any(key_of(row.texts[t]) == key_of(other.texts[t]) for t in tags):
                return None
            source, target = (_side(row, tag) for tag in tags)
            their_source, their_target = (_side(other, tag) for tag in tags)
            in_source = differences(source.text, their_source.text)
            in_target = differences(their_target.text, target.text)
            wrong = source._replace(errors=in_source), their_target._replace(errors=in_target)
            return [_right("human", source, target), _wrong("near string", *wrong)]

        if pairs:
            yield from _repeatedly(make)

    def _paraphrases(self) -> Iterator[Family]:
        """Two English sentences that share their German lend each other their translations."""
        by_english: dict[str, dict[str, str]] = defaultdict(dict)
        for row in self._rows["tatoeba"]:
            by_english[row.english] |= row.texts
        groups = paraphrases(self._rows["tatoeba"], "de")
        self._draw.shuffle(groups)
        for group in groups:
            one, other = (row.english for row in self._draw.sample(group, 2))
            if len(differences(one, other)) < 2 or self._neighbours.contrast(one, other):
                continue
            if sides := self._sides(Parallel("tatoeba", by_english[one] | {"en": other})):
                yield [_right("paraphrase", *sides)]

    def _slip(self) -> Family | None:
        row = self._draw.choice(self._corpus())
        sides = self._sides(row) if _is_short(row) else None
        if sides is None or sides[1].language not in ("en", *_MAJOR_WITH_SPACES):
            return None
        source, target = sides
        slip = self._draw.choice(self._corrupter(target).slips)
        if edit := slip():
            wrong = target._replace(text=edit.applied_to(target.text), errors=edit.new_spans)
            return [labelled(slip.__name__, Effect.FLUENCY, source, wrong)]
        return None

    def _failure(self) -> Family | None:
        row = self._draw.choice(self._corpus())
        sides = self._sides(row, pivot_share=0.1) if _is_short(row) else None
        if sides is None:
            return None
        source, target = sides
        unplaced = source._replace(errors=None)
        if self._draw.random() < 0.1 and sum(map(str.islower, source.text.split())) > 2:
            copy = source._replace(errors=[(0, len(source.text))])
            return [labelled("copy", Effect.UNTRANSLATED, unplaced, copy)]
        fail = self._draw.choice(self._corrupter(target).failures)
        if edit := fail():
            wrong = target._replace(text=edit.applied_to(target.text), errors=edit.new_spans)
            return [labelled(fail.__name__, Effect.FAILURE, unplaced, wrong)]
        return None

    def _corrupter(self, target: Side) -> Corrupter:
        return Corrupter(target.text, self._sentences[target.language], self._draw)

    def _adaptation(self) -> Family | None:
        """Within one language only `changed` is taught, since a near copy may be right or not."""
        row = self._draw.choice(self._corpus())
        variants = [tag for tag in row.texts if "-" in tag and language_of(tag) in row.texts]
        if not variants or not _is_short(row):
            return None
        tag = self._draw.choice(variants)
        language = language_of(tag)
        source, target = row.texts[language], row.texts[tag]
        if language == "en":
            edit = self._editor.errors[self._draw.choice(list(self._error_shares))](target)
        elif language in self._lexicon.vocabularies:
            edit = replace_related(target, self._lexicon.vocabularies[language], self._draw)
        else:
            edit = self._corrupter(_side(row, tag)).replace_all()
        if edit is None:
            return None
        pair = f"{language}-{language}"
        right = Example("synthetic", pair, source, target, exactly(changed=0), generator="variant")
        wrong = Example("synthetic", pair, source, edit.applied_to(target), exactly(changed=1))
        wrong.generator = "edited variant"
        return [right, wrong]


def _repeatedly(make: Callable[[], Family | None]) -> Iterator[Family]:
    """End only where the text allows no such family."""
    failed = 0
    while failed < _MOST_FAILED_DRAWS:
        if family := make():
            failed = 0
            yield family
        else:
            failed += 1


def _sentences_by_language(rows: Sequence[Parallel]) -> dict[str, list[str]]:
    sentences: dict[str, dict[str, None]] = defaultdict(dict)
    for row in rows:
        for tag, text in row.texts.items():
            sentences[language_of(tag)][text] = None
    return {language: list(texts) for language, texts in sentences.items()}


def _is_short(row: Parallel) -> bool:
    return len(row.english) <= _LONGEST_EDITED


def _side(row: Parallel, tag: str) -> Side:
    return Side(language_of(tag), row.texts[tag], [])


def _right(generator: str, source: Side, target: Side) -> Example:
    return labelled(generator, Effect.NONE, source, target)


def _wrong(generator: str, source: Side, target: Side) -> Example:
    return labelled(generator, Effect.MEANING, source, target)
