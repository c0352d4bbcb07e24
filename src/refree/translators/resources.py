"""The translators of a model as resources: open or train them, and say what the model keeps."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from refree.errors import InputError
from refree.formats.corpus import Corpus
from refree.records import BACK, ROLES
from refree.resources.context import BuildContext
from refree.resources.interpretants import ALIGNED
from refree.resources.resource import Resource
from refree.selection.languages import check_direction
from refree.text.languages import detect
from refree.translators import OPTIONS, PHRASES, SavedTranslator, TranslationSource, TranslatorSpec
from refree.translators.phrases.decoder import Decoder

OPENED = {role: f"opened-{role}" for role in ROLES}
"""By role, the name of the `OpenedTranslator` that translates the labelled rows."""

_FROM_INTERPRETANTS = "interpretants-translator"
_MOST_PAIRS = 500_000


class OpenedTranslator(NamedTuple):
    source: TranslationSource
    saved: SavedTranslator


def _open(role: str, context: BuildContext, option: str) -> OpenedTranslator | None:
    spec = TranslatorSpec.parse(role, option)
    direction = context.languages["target"], spec.into or context.languages["source"]
    if spec.kind == PHRASES:
        if not spec.argument:
            return None
        return _opened_decoder(_train_on_corpus(context, spec.argument, direction), direction)
    source = spec.open(direction, context.given.reading)
    score_names = getattr(source, "score_names", ())
    saved = SavedTranslator(spec.kind, _name_to_save(spec), direction, score_names)
    return OpenedTranslator(source, saved)


def _name_to_save(spec: TranslatorSpec) -> str:
    """A model keeps no command and no local path."""
    if spec.kind == "neural" and Path(spec.argument).is_dir():
        return Path(spec.argument).name
    return spec.argument if spec.kind in ("column", "neural") else ""


def _opened_decoder(decoder: Decoder, direction: tuple[str, str]) -> OpenedTranslator:
    saved = SavedTranslator(PHRASES, "", direction, decoder.score_names, decoder)
    return OpenedTranslator(decoder, saved)


def _train_on_corpus(context: BuildContext, path: str, direction: tuple[str, str]) -> Decoder:
    """The corpus's columns may be in either order."""
    corpus = Corpus(path)
    if not corpus.parallel:
        raise InputError(f"{path} is not parallel. Give it two languages with a tab between them.")
    first, second = map(detect, corpus.sample())
    corpus.swapped = first != direction[0] and (second == direction[0] or first == direction[1])
    check_direction(corpus, direction)
    inputs, outputs = next(iter(corpus.blocks(_MOST_PAIRS)))
    kept = np.flatnonzero(~context.is_held_out(inputs) & ~context.is_held_out(outputs))
    return Decoder.train(
        [inputs[row] for row in kept], [outputs[row] for row in kept], (), context.threads
    )


def _train_on_interpretants(
    context: BuildContext,
    option: str | None,
    aligned: bool | None,
    sources: list[str],
    targets: list[str],
    language_model_text: list[str],
) -> OpenedTranslator | None:
    if not aligned or sources is targets:
        if option is not None:
            raise InputError("--translator phrases needs a parallel --corpus. Give one.")
        return None
    # The language model's text ends with the interpretants, which the decoder adds by itself.
    other_sentences = language_model_text[: -len(sources)]
    decoder = Decoder.train(targets, sources, other_sentences, context.threads)
    return _opened_decoder(decoder, (context.languages["target"], context.languages["source"]))


def _describe(saved: SavedTranslator) -> str:
    if saved.decoder:
        what = f"{len(saved.decoder.table.words):,} phrase pairs"
    else:
        what = f"{saved.kind} {saved.name}".strip()
    return f"{what}, {'-'.join(saved.languages)}"


def _declare(role: str) -> list[Resource]:
    return [
        Resource(
            OPENED[role],
            partial(_open, role),
            built_from=(OPTIONS[role],),
            fallback=_FROM_INTERPRETANTS if role == BACK else None,
        ),
        Resource(
            role,
            lambda context, opened: opened.saved,
            built_from=(OPENED[role],),
            stored_as=SavedTranslator,
            describe=_describe,
        ),
    ]


RESOURCES = [
    *(resource for role in ROLES for resource in _declare(role)),
    Resource(
        _FROM_INTERPRETANTS,
        _train_on_interpretants,
        also_uses=(OPTIONS[BACK], ALIGNED, "source-text", "target-text", "source-lm-text"),
        hint=lambda context: "A parallel --corpus or a --translator would add back-translation",
    ),
]
