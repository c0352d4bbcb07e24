"""One interface to whatever translates a target, back or into a third language."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePath
from typing import Any, Protocol

from refree._util.progress import note
from refree._util.schema import require
from refree._util.storage import stored
from refree.errors import InputError
from refree.formats.nbest import NBestList
from refree.formats.reading import Reading
from refree.formats.rows import Row, beside
from refree.records import BACK, MAX_CHARACTERS, ROLES, Segment, Translation, in_batches
from refree.text.language_tags import language_of
from refree.translators.command import Command
from refree.translators.memory import Memory
from refree.translators.neural import NeuralModel
from refree.translators.phrases.decoder import Decoder

Pairs = Iterable[tuple[Row, Segment]]

PHRASES = "phrases"
FORMS = {
    PHRASES: "phrases:CORPUS",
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


TranslationSource = Translator | NBestList | str
"""A translator or, for translations that the user has, their list or column."""


@dataclass(frozen=True)
class TranslatorSpec:
    """A translator as the user names it."""

    kind: str
    argument: str = ""
    into: str = ""
    """The third language."""

    @staticmethod
    def of(role: str, reading: Reading) -> "TranslatorSpec | None":
        text = reading.translator if role == BACK else reading.third
        return None if text is None else TranslatorSpec.parse(role, text)

    @staticmethod
    def parse(role: str, text: str) -> "TranslatorSpec":
        """Read `KIND:ARGUMENT`, which for a third language comes after `LANG=`."""
        into = ""
        if role != BACK:
            into, _, text = text.partition("=")
        kind, _, argument = text.partition(":")
        # Only back-translation can learn from the interpretants, and so do without a corpus.
        needs_argument = not (kind == PHRASES and role == BACK)
        lacks_language = role != BACK and not language_of(into)
        if kind not in FORMS or lacks_language or (needs_argument and not argument.strip()):
            forms = ", ".join(FORMS.values())
            if role == BACK:
                expected = f"one of phrases or {forms}"
            else:
                expected = f"a language code, =, and one of {forms}"
            raise InputError(f"{OPTIONS[role]} cannot be read. Give {expected}.")
        return TranslatorSpec(kind, argument, language_of(into))

    def open(self, languages: Sequence[str], reading: Reading) -> TranslationSource:
        if self.kind == "neural":
            return NeuralModel(self.argument, *languages)
        if self.kind == "command":
            return Command(self.argument, reading.translator_timeout)
        if self.kind == "nbest":
            return NBestList(self.argument, reading.encoding)
        return self.argument


@stored("translator")
@dataclass(frozen=True)
class SavedTranslator:
    """What a model keeps of a translator. That is all of refree's own, and never a command."""

    kind: str
    name: str
    """Of a column or a neural model."""
    languages: tuple[str, ...]
    score_names: tuple[str, ...]
    decoder: Decoder | None = None

    def validate(self) -> None:
        require(
            self.kind in FORMS
            and len(self.languages) == 2
            and (self.decoder is None or self.score_names == self.decoder.score_names),
            "a translator's description does not fit it",
        )

    def reopen(self, role: str, reading: Reading) -> TranslationSource:
        spec = TranslatorSpec.of(role, reading)
        if self.decoder and (spec is None or spec.kind == PHRASES):
            return self.decoder
        if spec is None and self.kind == "column":
            return self.name
        # Translations alone may come from anywhere, but scores suit only their own translator.
        if spec is None or spec.kind == PHRASES or (self.score_names and spec.kind != self.kind):
            raise self._wrong_translator(role)
        if (
            spec.kind == "neural" == self.kind
            and PurePath(spec.argument).name != PurePath(self.name).name
        ):
            raise InputError(
                f"the model was trained with {OPTIONS[role]} neural:{self.name}. Name that one."
            )
        opened = spec.open(self.languages, reading)
        if self.score_names and getattr(opened, "score_names", ()) != self.score_names:
            raise InputError(
                f"{spec.argument} has other scores than the model was trained on "
                f"({', '.join(self.score_names)}). Translate with the same system."
            )
        return opened

    def _wrong_translator(self, role: str) -> InputError:
        if self.decoder:
            return InputError(f"the model holds its own translator. Leave out {OPTIONS[role]}.")
        form = f"neural:{self.name}" if self.kind == "neural" else FORMS[self.kind]
        if role != BACK:
            form = f"{self.languages[-1]}={form}"
        return InputError(
            f"the model was trained with a translator of the kind '{self.kind}', and starts "
            f"none by itself. Name the same one with {OPTIONS[role]} {form}"
        )


def with_translations(
    pairs: Pairs, role: str, source: TranslationSource, reading: Reading, threads: int | None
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
        if translation and len(translation.text) <= 2 * MAX_CHARACTERS:
            yield row, segment._replace(translations={**segment.translations, role: translation})
        else:
            yield row, segment


def with_every_translation(
    pairs: Pairs, resources: Mapping[str, Any], reading: Reading, threads: int | None
) -> Pairs:
    """Give each segment the translations by all of a model's translators."""
    for role in ROLES:
        if role in resources:
            pairs = with_translations(
                pairs, role, resources[role].reopen(role, reading), reading, threads
            )
        elif TranslatorSpec.of(role, reading):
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
