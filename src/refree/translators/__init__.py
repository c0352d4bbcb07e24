"""One interface to whatever translates a target, back or into a third language."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePath
from typing import Any, Protocol

from refree._util.progress import note
from refree._util.storage import stored
from refree.errors import InputError
from refree.formats.nbest import NBestList
from refree.formats.reading import Reading
from refree.formats.rows import Row, beside
from refree.records import BACK, MAX_CHARACTERS, ROLES, Segment, Translation, in_batches
from refree.translators.command import Command
from refree.translators.memory import Memory
from refree.translators.neural import NeuralModel
from refree.translators.phrases.decoder import Decoder

Pairs = Iterable[tuple[Row, Segment]]

PHRASES = "phrases"
FORMS = {
    PHRASES: "phrases or phrases:CORPUS",
    "neural": "neural:MODEL",
    "command": "command:WORDS",
    "column": "column:COL",
    "nbest": "nbest:FILE",
}
OPTIONS = dict(zip(ROLES, ("--translator", "--third"), strict=True))


class Translator(Protocol):
    @property
    def identity(self) -> str:
        """Changes whenever the translations would."""

    @property
    def score_names(self) -> tuple[str, ...]: ...

    def translate(self, texts: Sequence[str], threads: int | None) -> Iterator[list[Translation]]:
        """Yield the translations in order, some at a time. Each text is one line, and not empty."""


Source = Translator | NBestList | str
"""A translator or, for translations that the user has, their list or column."""


@dataclass(frozen=True)
class Named:
    """A translator as the user names it."""

    kind: str
    argument: str = ""
    into: str = ""
    """The third language."""

    @staticmethod
    def of(role: str, reading: Reading) -> "Named | None":
        text = reading.translator if role == BACK else reading.third
        if text is None:
            return None
        into, rest = ("", text) if role == BACK else text.partition("=")[::2]
        kind, _, argument = rest.partition(":")
        if kind not in FORMS or not (argument.strip() or (kind, role) == (PHRASES, BACK)):
            forms = ", ".join(FORMS.values()).replace("" if role == BACK else "phrases or ", "")
            before = "" if role == BACK else "a language code, =, and "
            raise InputError(f"{OPTIONS[role]} cannot be read. Give {before}one of {forms}.")
        return Named(kind, argument, into.strip().lower())

    def open(self, languages: Sequence[str], reading: Reading) -> Source:
        if self.kind == "neural":
            return NeuralModel(self.argument, *languages)
        if self.kind == "command":
            return Command(self.argument, reading.translator_timeout)
        return NBestList(self.argument, reading.encoding) if self.kind == "nbest" else self.argument


@stored("translator")
@dataclass(frozen=True)
class Held:
    """What a model keeps of a translator. Only refree's own is in it, and no command is."""

    kind: str
    name: str
    """Of a column or a neural model."""
    languages: tuple[str, ...]
    score_names: tuple[str, ...]
    decoder: Decoder | None = None

    def reopen(self, role: str, reading: Reading) -> Source:
        named = Named.of(role, reading)
        if self.decoder and (named is None or named.kind == PHRASES):
            return self.decoder
        if named is None and self.kind == "column":
            return self.name
        # Translations alone may come from anywhere, but scores suit only their own translator.
        if named is None or named.kind == PHRASES or (self.score_names and named.kind != self.kind):
            form = f"neural:{self.name}" if self.kind == "neural" else FORMS[self.kind]
            form = form if role == BACK else f"{self.languages[-1]}={form}"
            raise InputError(
                f"the model was trained with a translator of the kind '{self.kind}', and starts "
                f"none by itself. Name the same one with {OPTIONS[role]} {form}"
                if not self.decoder
                else f"the model holds its own translator. Leave out {OPTIONS[role]}."
            )
        if (
            named.kind == "neural" == self.kind
            and PurePath(named.argument).name != PurePath(self.name).name
        ):
            raise InputError(
                f"the model was trained with {OPTIONS[role]} neural:{self.name}. Name that one."
            )
        opened = named.open(self.languages, reading)
        if self.score_names and getattr(opened, "score_names", ()) != self.score_names:
            raise InputError(
                f"{named.argument} has other scores than the model was trained on "
                f"({', '.join(self.score_names)}). Translate with the same system."
            )
        return opened


def with_translations(
    pairs: Pairs, role: str, source: Source, reading: Reading, threads: int | None
) -> Iterator[tuple[Row, Segment]]:
    """Give each segment the translation of its target, unless that is empty or too long."""
    found: Iterable[tuple[Any, Translation | None]]
    if isinstance(source, str):
        found = ((pair, Translation(pair[0].text(source))) for pair in pairs)
    elif isinstance(source, NBestList):
        found = beside(pairs, source, source.name, "Give an entry for each row, in the same order.")
    else:
        found = _translated(pairs, source, Memory(source.identity, reading.cache), threads)
    for (row, segment), translation in found:
        added = (
            {role: translation}
            if translation and len(translation.text) <= 2 * MAX_CHARACTERS
            else {}
        )
        yield row, segment._replace(translations={**segment.translations, **added})


def with_every_translation(
    pairs: Pairs, resources: Mapping[str, Any], reading: Reading, threads: int | None
) -> Pairs:
    """Use the translators of a model."""
    for role in ROLES:
        if role in resources:
            pairs = with_translations(
                pairs, role, resources[role].reopen(role, reading), reading, threads
            )
        elif Named.of(role, reading):
            note(f"The model does not use {OPTIONS[role]}.")
    return pairs


def _translated(
    pairs: Pairs, translator: Translator, memory: Memory, threads: int | None
) -> Iterator[tuple[tuple[Row, Segment], Translation | None]]:
    with memory:
        for rows, segments in in_batches(pairs):
            texts = ["" if one.too_long else _one_line(one.target) for one in segments]
            known = memory.recall(list(dict.fromkeys(filter(None, texts))))
            new = [text for text in dict.fromkeys(texts) if text and text not in known]
            waiting = iter(new)
            for chunk in translator.translate(new, threads):
                finished = dict(zip(islice(waiting, len(chunk)), chunk, strict=True))
                memory.keep(finished)
                known |= finished
            yield from zip(zip(rows, segments, strict=True), map(known.get, texts), strict=True)


def _one_line(text: str) -> str:
    return " ".join(text.encode(errors="replace").decode().replace("\0", " ").split())
