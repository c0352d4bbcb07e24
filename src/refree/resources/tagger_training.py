"""Each side's part-of-speech tagger and its language models of tags, from `--tagged`."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from refree.errors import InputError
from refree.formats.streams import PathLike, extension_of, read_bytes
from refree.formats.treebanks.parses import ParseReading, segment_of
from refree.records import Side
from refree.resources.context import BuildContext
from refree.resources.resource import Resource
from refree.resources.tagging import PosTagger, TaggedText, TagModel
from refree.syntax.trees.conllu import read_sentence

_MOST_WORDS_TO_TAG = 300_000


class _TaggerWithText(NamedTuple):
    tagger: PosTagger
    text: TaggedText
    """What it learned from. Empty for a ready-made UDPipe model."""


def _read_tagged(
    side: Side, context: BuildContext, tagged: Mapping[str, Sequence[PathLike]]
) -> _TaggerWithText | None:
    languages = context.languages.values()
    if others := sorted(tagged.keys() - languages):
        raise InputError(
            f"--tagged {others[0]}: the texts are in {' and '.join(languages)}. Name one "
            "of those, or name the two languages with --langs."
        )
    paths = tagged.get(context.languages[side])
    if not paths:
        return None
    if extension_of(paths[0]) == "udpipe":
        tagger = PosTagger(np.frombuffer(read_bytes(paths[0]), np.uint8))
        return _TaggerWithText(tagger, TaggedText([], []))
    text = _read_conllu(context, paths)
    return _TaggerWithText(PosTagger.train(text), text)


def _read_conllu(context: BuildContext, paths: Sequence[PathLike]) -> TaggedText:
    rows = [row for path in paths for row in ParseReading(format="conllu").rows(path)]
    held_out = context.is_held_out([segment_of(row).source for row in rows])
    sentences = [read_sentence(rows[index].text("target")) for index in np.flatnonzero(~held_out)]
    text = TaggedText.of([sentence for sentence in sentences if "_" not in sentence.tags])
    if not text.words:
        raise InputError(
            f"{paths[0]} has no tagged sentence. Give CoNLL-U with its column UPOS filled."
        )
    return text


def _tag_interpretants(
    context: BuildContext, tagged: _TaggerWithText, interpretants: list[str] | None
) -> TaggedText | None:
    """Return the tagger's own training text, followed by the first interpretants."""
    first = []
    words = 0
    for sentence in interpretants or ():
        words += len(sentence.split())
        if words >= _MOST_WORDS_TO_TAG:
            break
        first.append(sentence)
    text = tagged.text + tagged.tagger.tag(first)
    return text if text.words else None


def _pos_model(context: BuildContext, text: TaggedText) -> TagModel:
    return TagModel.train(text)


def _stop_word_model(side: Side, context: BuildContext, text: TaggedText) -> TagModel:
    return TagModel.train(text, text.stop_words(context.languages[side]))


def _describe_model(model: TagModel) -> str:
    return f"n-grams of tags and {len(model.kept_words):,} stop words"


def _hint(side: Side, context: BuildContext) -> str:
    return f"--tagged {context.languages[side] or 'LANG'}=FILE would add a tagger"


def _declare(side: Side) -> list[Resource]:
    tagged, tags = f"{side}-tagged", f"{side}-tag-text"
    return [
        Resource(
            tagged, partial(_read_tagged, side), built_from=("--tagged",), hint=partial(_hint, side)
        ),
        Resource(
            f"{side}-tagger",
            lambda context, read: read.tagger,
            built_from=(tagged,),
            stored_as=PosTagger,
            describe=lambda tagger: "a UDPipe model",
        ),
        Resource(tags, _tag_interpretants, built_from=(tagged,), also_uses=(f"{side}-text",)),
        Resource(
            f"{side}-pos-model",
            _pos_model,
            built_from=(tags,),
            stored_as=TagModel,
            describe=_describe_model,
        ),
        Resource(
            f"{side}-stop-model",
            partial(_stop_word_model, side),
            built_from=(tags,),
            stored_as=TagModel,
            describe=_describe_model,
        ),
    ]


RESOURCES = [*_declare("source"), *_declare("target")]
