"""The interpretants' original text, for features over characters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from refree._util.arrays import Array
from refree._util.schema import require
from refree._util.storage import stored
from refree.records import SIDES
from refree.resources.context import BuildContext
from refree.resources.resource import Resource
from refree.text.ragged import Ragged, offsets_of
from refree.text.tokens import tokenise


@stored("spellings")
@dataclass(frozen=True)
class Spellings:
    texts: Ragged
    """The UTF-8 bytes of each."""

    def validate(self) -> None:
        values = self.texts.values
        require(values.dtype == np.uint8 and values.ndim == 1, "the corpus's text is not bytes")

    @staticmethod
    def of(sentences: Sequence[str]) -> "Spellings":
        texts = [sentence.encode(errors="replace") for sentence in sentences]
        offsets = offsets_of(np.array(list(map(len, texts))))
        return Spellings(Ragged(np.frombuffer(b"".join(texts), np.uint8), offsets))

    def character_keys(self, rows: Array) -> Ragged:
        """Return the character keys of the given sentences; -1 gives an empty one."""
        texts = self.texts.take(rows)
        sentences = [texts[row].tobytes().decode(errors="replace") for row in range(len(rows))]
        return tokenise(sentences).character_keys()


def _build(context: BuildContext, sentences: list[str]) -> Spellings:
    return Spellings.of(sentences)


RESOURCES = [
    Resource(
        f"{side}-spellings",
        _build,
        built_from=(f"{side}-text",),
        stored_as=Spellings,
        describe=lambda spellings: "the interpretants' text",
    )
    for side in SIDES
]
