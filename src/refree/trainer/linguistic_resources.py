"""Learn the taggers, the models of tags and the error grammars."""

from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from refree._util.arrays import Array
from refree._util.progress import note
from refree.errors import InputError
from refree.formats.inputs import each_input
from refree.formats.reading import Reading
from refree.formats.streams import PathLike, extension_of
from refree.formats.treebanks.parses import ParseReading, segment_of
from refree.records import Side
from refree.resources.building import Resources
from refree.resources.error_grammars import ErrorGrammars
from refree.resources.tagging import PosTagger, TaggedText, TagModel
from refree.resources.treebank import parses_of
from refree.syntax.trees import BRACKETS, Parses, kind_of
from refree.syntax.trees.conllu import read_sentence
from refree.text.fingerprints import fingerprints
from refree.trainer.material import ENGLISH, Material

_TAGGED_CORPUS_WORDS = 300_000
_MOST_POST_EDITS, _LONGEST_POST_EDIT = 10_000, 500


def taggers(
    wanted: Collection[str],
    material: Material,
    languages: Mapping[Side, str],
    texts: Resources,
    barred: Array,
) -> Resources:
    """`texts` has the interpretants of each side that has any, under `<side>-text`."""
    for language in material.tagged.keys() - languages.values():
        raise InputError(
            f"--tagged {language}: the texts are in {' and '.join(languages.values())}. Name one "
            "of those, or name the two languages with --langs."
        )
    resources: dict[str, Any] = {}
    for side, language in languages.items():
        if f"{side}-tagger" in wanted and language in material.tagged:
            tagger, text = _tagger(material.tagged[language], barred)
            resources[f"{side}-tagger"], sentences = tagger, texts.get(f"{side}-text", [])
            sizes = accumulate(len(sentence.split()) for sentence in sentences)
            count = len(list(takewhile(lambda size: size < _TAGGED_CORPUS_WORDS, sizes)))
            if (
                f"{side}-pos-model" in wanted
                and (text := text + tagger.tag(sentences[:count])).words
            ):
                resources[f"{side}-pos-model"] = TagModel.train(text)
                resources[f"{side}-stop-model"] = TagModel.train(text, text.stop_words(language))
    return resources


def _tagger(paths: Sequence[PathLike], barred: Array) -> tuple[PosTagger, TaggedText]:
    if extension_of(paths[0]) == "udpipe":
        try:
            return PosTagger(np.frombuffer(Path(paths[0]).read_bytes(), np.uint8)), TaggedText(
                [], []
            )
        except OSError as error:
            raise InputError(
                f"cannot read {paths[0]}: {error.strerror}. Check the path."
            ) from error
    rows = [row for path in paths for row in ParseReading(format="conllu").rows(path)]
    is_barred = np.isin(fingerprints([segment_of(row).source for row in rows]), barred)
    kept = [
        read_sentence(row.text("target"))
        for row, own in zip(rows, is_barred, strict=True)
        if not own
    ]
    text = TaggedText.of([sentence for sentence in kept if "_" not in sentence.tags])
    if not text.words:
        raise InputError(
            f"{paths[0]} has no tagged sentence. Give CoNLL-U with its column UPOS filled."
        )
    return PosTagger.train(text), text


def grammars(
    wanted: Collection[str],
    material: Material,
    languages: Mapping[Side, str],
    barred: Array,
    seed: int,
) -> Resources:
    sides = [side for side, language in languages.items() if language == ENGLISH]
    names = [name for side in sides if (name := f"{side}-made-grammars") in wanted]
    has_post_edits = material.post_edits is not None and "target-real-grammars" in wanted
    if has_post_edits and not (material.treebank and "target" in sides):
        raise InputError("--post-edits needs English targets and an English --treebank.")
    if not (names and material.treebank):
        return {}
    if kind_of(material.treebank[0].parse or "") != BRACKETS:
        raise InputError("error grammars need a --treebank of bracketed trees, with Penn's tags.")
    treebank = parses_of(material.treebank, BRACKETS)
    resources = dict.fromkeys(names, ErrorGrammars.of_made_errors(treebank, seed))
    if has_post_edits:
        resources["target-real-grammars"] = _of_post_edits(treebank, material, barred)
    return resources


def _of_post_edits(treebank: Parses, material: Material, barred: Array) -> ErrorGrammars:
    how, needed = material.reading, (material.reading.target_column, "post_edit")
    plain = Reading(encoding=how.encoding)
    rows = [row for part in each_input(material.post_edits) for row in plain.table(part, *needed)]
    is_barred = np.zeros(len(rows), bool)
    for name in (how.source_column, *needed):
        texts = [row.text(name) if row.has(name) else "" for row in rows]
        is_barred |= np.isin(fingerprints(texts), barred)
    if is_barred.any():
        note(f"{is_barred.sum():,} rows of --post-edits are left out: they hold the task's text.")
    pairs = (list(map(rows[row].text, needed)) for row in np.flatnonzero(~is_barred))
    usable = [p for p in pairs if all(0 < len(text.strip()) <= _LONGEST_POST_EDIT for text in p)]
    if not usable:
        raise InputError("--post-edits has no row that can serve. Give other rows than the task's.")
    translations, post_edits = zip(*usable[:_MOST_POST_EDITS], strict=True)
    return ErrorGrammars.of_post_edits(treebank, translations, post_edits)
