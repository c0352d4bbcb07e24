"""Language codes, and language identification with py3langid's model."""

import threading
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import py3langid
from numpy.typing import NDArray
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from refree._util.cache import prepared, verify
from refree._util.progress import note
from refree.errors import ModelError
from refree.text.language_tags import language_of, parse_tags

Languages = tuple[str, str]

_SAMPLE_CHARACTERS = 6000
_GLANCE_BYTES = 64
_LONGEST_FEATURE = 6
# Log probabilities lie above -16, so that a byte holds one in sixteenths.
_STEPS_PER_NAT = 16
# No UTF-8 text holds this byte, so it returns the automaton to its start.
_FILLER = b"\xff"

_loading = threading.Lock()


@dataclass(frozen=True)
class Identifier:
    """Naive Bayes over byte n-grams. py3langid walks each text in Python; this takes batches."""

    labels: NDArray[Any]
    """The language of each column; one written in two scripts has two."""
    priors: NDArray[Any]
    costs: NDArray[Any]
    """Negative log probabilities, features by columns. The last row, of zeros, is no feature."""
    moves: NDArray[Any]
    first_moves: NDArray[Any]
    """Where each state's 256 entries of `moves` begin."""
    features: NDArray[Any]
    """The feature that ends in each state, or -1."""

    @cached_property
    def languages(self) -> list[str]:
        return self.labels.tolist()

    def evidence(self, text: str) -> NDArray[Any]:
        """Return each column's log probability over the square root of the text's bytes.

        On that scale, a lead of one language over another means much the same at any length.
        """
        data = _encoded(text)
        found, counts = np.unique(self._features_in(data), return_counts=True)
        weights = np.log1p(counts, dtype=np.float32) / _STEPS_PER_NAT
        return (self.priors - weights @ self.costs[found]) / max(len(data), 1) ** 0.5

    def glance(self, texts: Sequence[str]) -> NDArray[Any]:
        """Return a rough `evidence` for each text, from its first few words, in microseconds."""
        openings = [_encoded(text[:_GLANCE_BYTES])[: _GLANCE_BYTES - 1] for text in texts]
        data = b"".join(opening.ljust(_GLANCE_BYTES, _FILLER) for opening in openings)
        totals = np.zeros((len(texts), len(self.labels)), np.uint16)
        for found in self._features_in(data).reshape(-1, _GLANCE_BYTES).T:
            totals += self.costs.take(found, axis=0)
        sizes = np.array([len(opening) or 1 for opening in openings], np.float32)
        return totals * (np.float32(-np.log(2) / _STEPS_PER_NAT) / np.sqrt(sizes))[:, None]

    def _features_in(self, data: bytes) -> NDArray[Any]:
        # A state depends on the last few bytes alone, so every position can walk at once.
        padded = np.frombuffer(_FILLER * (_LONGEST_FEATURE - 1) + data, np.uint8)
        states = np.zeros(len(data), np.uint32)
        for step in range(_LONGEST_FEATURE):
            entries = self.first_moves.take(states) + padded[step : step + len(data)]
            states = self.moves.take(entries)
        return self.features.take(states)


def identifier() -> Identifier:
    """Return the identifier, which loads on first use."""
    with _loading:
        return _load()


def prepare_identifier(cache: Path | None = None) -> Path:
    return prepared(f"py3langid-{py3langid.__version__}", _save, cache)


def release_identifier() -> None:
    """Give back the 55 MB that detection may hold; it loads again when needed."""
    _load.cache_clear()


def detect(texts: Sequence[str]) -> str:
    """Return the language that a sample of the texts most resembles."""
    spread = texts[:: 1 + len(texts) // 100]
    sample = " ".join(text[:200] for text in spread)[:_SAMPLE_CHARACTERS]
    model = identifier()
    return model.languages[model.evidence(sample).argmax()]


def parse_languages(langs: str) -> Languages:
    """Return the two languages that `--langs` names, without their scripts and regions."""
    source, target = map(language_of, parse_tags(langs))
    return source, target


def _encoded(text: str) -> bytes:
    plain = unicodedata.normalize("NFC", text.lower() if text.isupper() else text)
    return plain.encode("utf-8", "surrogatepass")


@cache
def _load() -> Identifier:
    """Map an unpacked copy from the cache, which saves half a second of decompressing."""
    try:
        folder = prepare_identifier()
    except ModelError:
        return _unpack()
    try:
        verify(folder)
        arrays = (
            np.load(folder / f"{field.name}.npy", mmap_mode="r") for field in fields(Identifier)
        )
        return Identifier(*map(np.asarray, arrays))
    except (OSError, ValueError, EOFError) as error:
        note(f"{folder} cannot be read ({error}), which slows the start. Delete it.")
        return _unpack()


def _save(folder: Path) -> None:
    unpacked = _unpack()
    for field in fields(Identifier):
        np.save(folder / f"{field.name}.npy", getattr(unpacked, field.name))


def _unpack() -> Identifier:
    packed = LanguageIdentifier.from_model_file(MODEL_FILE)
    costs = np.zeros((len(packed.nb_ptc) + 1, len(packed.nb_classes)), np.uint8)
    costs[:-1] = np.rint(packed.nb_ptc * -_STEPS_PER_NAT).clip(0, 255)
    return Identifier(
        labels=np.array(packed.nb_classes),
        priors=packed.nb_pc,
        costs=costs,
        moves=np.asarray(packed.tk_nextmove),
        first_moves=np.asarray(packed.tk_row).astype(np.int32) * 256,
        features=np.array(packed.tk_output, np.int32),
    )
