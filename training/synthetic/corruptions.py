"""Errors that can be made in a target of any language: slips of fluency, and plain failures."""

import random
from collections.abc import Callable, Sequence

from training.synthetic.changes import Edit
from training.synthetic.words import WORD, word_spans


class Corrupter:
    """Each method returns an edit of the target, or None where it cannot apply."""

    def __init__(self, target: str, others: Sequence[str], draw: random.Random) -> None:
        """`others` are sentences in the target's language."""
        self._target, self._others, self._draw = target, others, draw
        self._words = word_spans(target)

    @property
    def slips(self) -> list[Callable[[], Edit | None]]:
        return [self.misspell, self.inflect, self.inflect, self.transpose, self.double_word]

    @property
    def failures(self) -> list[Callable[[], Edit | None]]:
        return [self.loop, self.truncate, self.pad, *[self.replace_all] * 4]

    def misspell(self) -> Edit | None:
        long = [(start, end) for start, end in self._words if end - start > 4]
        if not long:
            return None
        start, end = self._draw.choice(long)
        lost = self._draw.randrange(start + 1, end - 1)
        return Edit(start, end, self._target[start:lost] + self._target[lost + 1 : end])

    def inflect(self) -> Edit | None:
        """Take another form of a word, which is one with the same first letters."""
        own = {self._target[start:end]: (start, end) for start, end in self._words}
        stems = {word[:-2]: word for word in own if len(word) > 5}
        for form in WORD.findall(" ".join(self._draw.choices(self._others, k=60))):
            word = stems.get(form[:-1]) or stems.get(form[:-2]) or stems.get(form[:-3])
            if word and word != form:
                return Edit(*own[word], form)
        return None

    def transpose(self) -> Edit | None:
        if len(self._words) < 4:
            return None
        index = self._draw.randrange(1, len(self._words) - 1)
        first, second = (slice(*span) for span in self._words[index : index + 2])
        between = self._target[first.stop : second.start]
        return Edit(first.start, second.stop, self._target[second] + between + self._target[first])

    def double_word(self) -> Edit | None:
        if len(self._words) < 4:
            return None
        start, end = self._draw.choice(self._words)
        return Edit(end, end, f" {self._target[start:end]}")

    def loop(self) -> Edit | None:
        if not self._words:
            return None
        first = self._draw.randrange(len(self._words))
        run = self._words[first : first + self._draw.randint(1, 3)]
        start, end = run[0][0], run[-1][1]
        until = self._draw.choice((end, len(self._target)))
        return Edit(end, until, f" {self._target[start:end]}" * self._draw.randint(4, 7))

    def truncate(self) -> Edit | None:
        if len(self._words) < 6:
            return None
        kept = self._words[self._draw.randrange(len(self._words) * 2 // 5)][1]
        return Edit(kept, len(self._target), "")

    def pad(self) -> Edit | None:
        more = " ".join(self._draw.choices(self._others, k=2))
        place = self._draw.choice((0, len(self._target), len(self._target)))
        return Edit(place, place, f" {more} ") if len(more) > 1.5 * len(self._target) else None

    def replace_all(self) -> Edit | None:
        others = [text for text in self._draw.choices(self._others, k=30) if text != self._target]
        if not others:
            return None
        closest = min(others, key=lambda text: abs(len(text) - len(self._target)))
        return Edit(0, len(self._target), closest)
