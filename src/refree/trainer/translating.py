"""Train or open the translators of a recipe, and translate the labelled rows."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from refree._util.arrays import Array
from refree._util.progress import bar
from refree.errors import InputError
from refree.formats.corpus import Corpus
from refree.records import BACK, ROLES, Segment, Side
from refree.resources.building import Resources
from refree.selection.languages import check_direction
from refree.text.fingerprints import fingerprints
from refree.text.languages import detect
from refree.trainer.labelled_rows import Labelled
from refree.trainer.material import Material
from refree.translators import PHRASES, Held, Named, Source, with_translations
from refree.translators.phrases.decoder import Decoder

FOR_THE_DECODER = ("source-text", "target-text", "source-lm-text", "source-translations")
"""What it needs of a corpus. The last is there only if the sides are aligned."""

_MOST_PAIRS = 500_000


def wants_corpus(wanted: Collection[str], material: Material) -> bool:
    return BACK in wanted and Named.of(BACK, material.reading) in (None, Named(PHRASES))


def translate_rows(
    wanted: Collection[str],
    data: Labelled,
    material: Material,
    languages: Mapping[Side, str],
    texts: Resources,
    barred: Array,
    threads: int | None,
) -> tuple[Labelled, Resources]:
    """Return the rows with their translations, and what a model keeps of each translator."""
    if not data.rows:
        return data, {}
    resources, own = {}, dict(zip(data.places, data.segments, strict=True))
    pairs = [(row, own.get(place, Segment("", ""))) for place, row in enumerate(data.rows)]
    for role in (role for role in ROLES if role in wanted):
        given = Named.of(role, material.reading)
        if given is None and role != BACK:
            continue
        named = given or Named(PHRASES)
        direction = languages["target"], named.into or languages["source"]
        source: Source
        if named.kind != PHRASES:
            source = named.open(direction, material.reading)
        elif named.argument:
            source = _from_own_corpus(named.argument, direction, barred, threads)
        elif "source-translations" in texts and texts["source-text"] is not texts["target-text"]:
            lines = texts["source-lm-text"][: -len(texts["source-text"])]
            source = Decoder.train(texts["target-text"], texts["source-text"], lines, threads)
        elif given:
            raise InputError("--translator phrases needs a parallel --corpus. Give one.")
        else:
            continue
        translated = with_translations(pairs, role, source, material.reading, threads)
        pairs = list(bar("Translating", translated, unit="rows", total=len(pairs)))
        name = named.argument if named.kind in ("column", "neural") else ""
        resources[role] = Held(
            named.kind,
            Path(name).name if named.kind == "neural" and Path(name).is_dir() else name,
            direction,
            getattr(source, "score_names", ()),
            source if isinstance(source, Decoder) else None,
        )
    segments = [pairs[place][1] for place in data.places] if resources else data.segments
    return replace(data, segments=segments), resources


def _from_own_corpus(
    path: str, direction: tuple[str, str], barred: Array, threads: int | None
) -> Decoder:
    """Its columns may be in either order."""
    corpus = Corpus(path)
    if not corpus.parallel:
        raise InputError(f"{path} is not parallel. Give it two languages with a tab between them.")
    found = [detect(column) for column in corpus.sample()]
    corpus.swapped = found[0] != direction[0] and (
        found[1] == direction[0] or found[0] == direction[1]
    )
    check_direction(corpus, direction)
    (inputs, outputs), *_ = islice(corpus.blocks(_MOST_PAIRS), 1)
    kept = np.flatnonzero(
        ~np.isin(fingerprints(inputs), barred) & ~np.isin(fingerprints(outputs), barred)
    )
    return Decoder.train([inputs[row] for row in kept], [outputs[row] for row in kept], (), threads)
