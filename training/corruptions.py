"""Make errors on purpose in good translations."""

import random
import string
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

import regex

from training.examples import Example, Span, exactly, key_of, standard

Edit = tuple[int, int, str]
"""The characters of the target to replace, and what replaces them."""
Neighbours = Callable[[list[str]], dict[str, list[str]]]
"""Given a language's words, finds for each the others with the nearest word vectors."""

_WORD = regex.compile(r"\p{Han}{1,2}|[[\p{L}\p{M}\u200d]--\p{Han}]+|\d+", regex.V1)
_NEGATIONS = {
    "en": ("not", "never", "no"),
    "de": ("nicht", "nie", "keine", "kein", "keinen"),
    "es": ("no", "nunca"),
    "ru": ("не", "нет"),
    "ro": ("nu", "niciodată"),
    "et": ("ei", "mitte"),
    "lv": ("nav", "nekad"),
    "zh": ("不", "没有", "未"),
    "ne": ("छैन", "होइन"),
    "si": ("නැත", "නොවේ"),
}
_ASSESSMENTS = {
    "human": (88, 100),
    "post-edit": (78, 100),
    "clumsy": (40, 78),
    "critical": (15, 58),
    "failure": (0, 10),
}


class Corrupter:
    """Each error is a method that returns an edit of the target, or None where it cannot apply."""

    def __init__(self, good: Sequence[Example], neighbours: Neighbours, seed: int) -> None:
        self.good, self.draw = good, random.Random(seed)
        self.sentences: dict[str, list[str]] = defaultdict(list)
        self.renderings: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        for example in good:
            source, target = example.pair.split("-")
            self.sentences[source].append(example.source)
            self.sentences[target].append(example.target)
            self.renderings[example.source, target][example.target] = None
        self.common, self.names, self.alike, self.forms = {}, {}, {}, {}
        for language, sentences in self.sentences.items():
            counts = Counter(word for text in sentences for word in _WORD.findall(text))
            words = [word for word in counts if not word.isdigit()]
            self.common[language] = {word.lower() for word, _ in counts.most_common(70)}
            self.names[language] = [w for w in words if w.istitle() and w.lower() not in counts]
            self.alike[language] = neighbours(words)
            self.forms[language] = defaultdict(list)
            for word in words:
                self.forms[language][word[:5]].append(word)

    def examples(self) -> Iterator[Example]:
        critical = [self.omit, self.add, self.negate, self.renumber, self.rename, self.mix]
        critical += [self.substitute] * 4 + [self.omit, self.exchange]
        clumsy = [self.inflect, self.inflect, self.transpose, self.miss_small_word, self.misspell]
        failures = [self.copy, self.paraphrase, self.loop, self.truncate, self.pad]
        failures += [self.replace_all, self.replace_all, self.take_next]
        for index in range(len(self.good)):
            example = self._prepare(index)
            if self.draw.random() < 0.7:
                bounds = self._bounds(example.kind) | exactly(changed=0)
                bounds["hter"] = (0, 0.15)
                yield Example(
                    "made-good", example.pair, example.source, example.target, bounds, [], []
                )
            for grade, errors, chance in (
                ("critical", critical, 0.8),
                ("clumsy", clumsy, 0.2),
                ("failure", failures, 0.25),
            ):
                if self.draw.random() < chance:
                    yield from self._corrupt(example, grade, errors)
            if self.draw.random() < 0.04:
                yield from self._nothing_to_translate(example)

    def _prepare(self, index: int) -> Example:
        """Now and then join sentences, and turn the pair round."""
        first = self.good[index]
        run = self.good[index : index + (self.draw.choice((2, 3)) if index % 12 == 0 else 1)]
        run = [example for example in run if example.pair == first.pair]
        sides = [" ".join(e.source for e in run), " ".join(e.target for e in run)]
        following = self.good[(index + len(run)) % len(self.good)]
        languages, upcoming = first.pair.split("-"), [following.source, following.target]
        if self.draw.random() < (0.5 if first.kind == "human" else 0.3):
            sides, languages, upcoming = sides[::-1], languages[::-1], upcoming[::-1]
        self.source, self.target, self.language = *sides, languages[1]
        self.source_language = languages[0]
        self.upcoming = upcoming[1] if key_of(upcoming[0]) != key_of(self.source) else ""
        self.words = [word.span() for word in _WORD.finditer(self.target)]
        return Example(first.kind, "-".join(languages), *sides)

    def _corrupt(
        self, good: Example, grade: str, errors: Sequence[Callable[[], Edit | None]]
    ) -> Iterator[Example]:
        for error in self.draw.sample(errors, 4) if self.words else ():
            if edit := error():
                start, end, new = edit
                target = self.target[:start] + new + self.target[end:]
                if key_of(target) in ("", key_of(self.target)):
                    continue
                bounds = self._bounds(grade)
                bounds["mqm"] = {"clumsy": (0.6, 4), "critical": (1.7, 4), "failure": (2.6, 4)}[
                    grade
                ]
                if error not in (self.copy, self.paraphrase):
                    bounds |= exactly(changed=grade != "clumsy")
                elif self.upcoming:
                    # The meaning is kept, which is what a model of similarity needs to hear.
                    bounds |= exactly(changed=0)
                bad = [(start, start + len(new))]
                yield Example(f"made-{grade}", good.pair, good.source, target, bounds, None, bad)
                return

    def _bounds(self, grade: str) -> dict[str, tuple[float, float]]:
        low, high = _ASSESSMENTS[grade]
        return {"assessment": (standard(low), standard(high))}

    def _content(self) -> list[Span]:
        common = self.common[self.language]
        return [(a, b) for a, b in self.words if self.target[a:b].lower() not in common]

    def _run_of(self, words: Sequence[Span], most: int) -> Span:
        length = self.draw.randint(1, max(min(most, len(words)), 1))
        first = self.draw.randrange(len(words) - length + 1)
        return words[first][0], words[first + length - 1][1]

    def _other(self, language: str | None = None) -> str:
        return self.draw.choice(self.sentences[language or self.language])

    def _phrase(self, text: str) -> str:
        words = [word.span() for word in _WORD.finditer(text)]
        return text[slice(*self._run_of(words, 7))] if words else ""

    def _replace_one(
        self, choices: Callable[[str], Sequence[str]], spans: list[Span]
    ) -> Edit | None:
        options = [(a, b, found) for a, b in spans if (found := choices(self.target[a:b]))]
        if not options:
            return None
        start, end, found = self.draw.choice(options)
        return start, end, self.draw.choice(found)

    def omit(self) -> Edit | None:
        content = self._content()
        return (*self._run_of(content, len(content) // 3), "") if len(content) > 1 else None

    def add(self) -> Edit | None:
        place, phrase = self.draw.choice(self.words)[1], self._phrase(self._other())
        return (place, place, f" {phrase}") if len(phrase) > 5 else None

    def negate(self) -> Edit | None:
        negations = _NEGATIONS[self.language]
        present = [(a, b) for a, b in self.words if self.target[a:b].lower() in negations]
        if present:
            return *self.draw.choice(present), ""
        place = self.draw.choice(self.words)[0]
        return place, place, f"{self.draw.choice(negations[:2])} "

    def renumber(self) -> Edit | None:
        def others(word: str) -> list[str]:
            if not word.isdigit():
                return []
            place = self.draw.randrange(len(word))
            return [word[:place] + digit + word[place + 1 :] for digit in string.digits]

        return self._replace_one(others, self.words)

    def rename(self) -> Edit | None:
        names = self.names[self.language]
        return self._replace_one(lambda word: names if word.istitle() else (), self._content()[1:])

    def substitute(self) -> Edit | None:
        """A word with a near vector is most often of the same class and of another meaning."""
        return self._replace_one(self.alike[self.language].get, self._content())

    def exchange(self) -> Edit | None:
        content = self._content()
        if len(content) < 5:
            return None
        first, second = sorted(self.draw.sample(range(len(content)), 2))
        (a, b), (c, d), text = content[first], content[second], self.target
        return (a, d, text[c:d] + text[b:c] + text[a:b]) if second - first > 1 else None

    def mix(self) -> Edit | None:
        """Put in some words of the source, or of a third language."""
        third = self._other(self.draw.choice(sorted(self.sentences)))
        phrase = self._phrase(self.draw.choice((self.source, third)))
        fits = phrase.islower() and len(phrase) > 8
        return (*self._run_of(self.words, phrase.count(" ") + 1), phrase) if fits else None

    def inflect(self) -> Edit | None:
        forms = self.forms[self.language]
        return self._replace_one(lambda word: forms[word[:5]] if len(word) > 5 else (), self.words)

    def transpose(self) -> Edit | None:
        if len(self.words) < 4:
            return None
        first = self.draw.randrange(1, len(self.words) - 1)
        (a, b), (c, d), text = *self.words[first : first + 2], self.target
        return a, d, text[c:d] + text[b:c] + text[a:b]

    def miss_small_word(self) -> Edit | None:
        small = sorted(self.common[self.language] - set(_NEGATIONS[self.language]))
        return self._replace_one(lambda word: small if word in small else (), self.words)

    def misspell(self) -> Edit | None:
        def slips(word: str) -> list[str]:
            long = len(word) > 4 and not word.isdigit()
            return [word[:n] + word[n + 1 :] for n in range(1, len(word) - 1)] if long else []

        return self._replace_one(slips, self.words)

    def copy(self) -> Edit | None:
        ordinary = sum(not word.istitle() for word in _WORD.findall(self.source)) > 2
        return (0, len(self.target), self.source) if ordinary else None

    def paraphrase(self) -> Edit | None:
        """Answer in the source's language."""
        others = self.renderings.get((self.target, self.source_language), ())
        others = [text for text in others if text != self.source]
        return (0, len(self.target), self.draw.choice(others)) if others else None

    def loop(self) -> Edit | None:
        start, end = self._run_of(self.words, 4)
        until = self.draw.choice((end, len(self.target)))
        return end, until, f" {self.target[start:end]}" * self.draw.randint(4, 9)

    def truncate(self) -> Edit | None:
        if len(self.words) < 6:
            return None
        kept = self.words[self.draw.randrange(len(self.words) * 2 // 5)][1]
        return kept, len(self.target), self.draw.choice(("", self.target[-1]))

    def pad(self) -> Edit | None:
        more = f"{self._other()} {self._other()}"
        place = self.draw.choice((0, len(self.target), len(self.target)))
        return (place, place, f" {more} ") if len(more) > 1.5 * len(self.target) else None

    def replace_all(self) -> Edit | None:
        others = [self._other() for _ in range(30)]
        return 0, len(self.target), min(others, key=lambda text: abs(len(text) - len(self.target)))

    def take_next(self) -> Edit | None:
        """The next line of a document shares its topic, as a misaligned corpus would."""
        words, own = set(_WORD.findall(self.upcoming)), set(_WORD.findall(self.target))
        distinct = words and len(words & own) < 0.35 * min(len(words), len(own))
        return (0, len(self.target), self.upcoming) if distinct else None

    def _nothing_to_translate(self, example: Example) -> Iterator[Example]:
        """Yield a name, address or number that rightly stays, and one that was changed."""
        kind = self.draw.randrange(5)
        source, target = self._literal(kind)
        bounds = {"assessment": (standard(92), standard(100))} | exactly(changed=0, hter=0, mqm=0)
        yield Example("made-good", example.pair, source, target, bounds, [], [])
        other = self._literal(kind)[1]
        if key_of(other) != key_of(source) and self.draw.random() < 0.6:
            bounds = self._bounds("failure") | exactly(changed=1)
            yield Example("made-failure", example.pair, source, other, bounds)

    def _literal(self, kind: int) -> tuple[str, str]:
        one, two = self.draw.sample(self.names["en"], 2)
        amount = self.draw.random() * 10 ** self.draw.randint(1, 7)
        number = f"{amount:,.{self.draw.randrange(3)}f}"
        if kind == 0:
            return number, number.translate(
                str.maketrans(",.", self.draw.choice((".,", " ,", ",.")))
            )
        text = self.draw.choice(
            {
                1: (one, f"{one} {two}", f"{one} {two} {int(amount) % 30}", one + two),
                2: (f"https://www.{one}.com/{two}".lower(), f"{one}@{two}.org".lower()),
                3: (one[:2].upper(), one[:3].upper(), f"{one[:4].upper()}-{int(amount)}"),
                4: (f"{{{one.lower()}}}", f"{one}_{two}.txt".lower(), f"{one} v{amount % 9:.1f}"),
            }[kind]
        )
        return text, text
