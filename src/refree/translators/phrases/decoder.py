"""Train the phrase-based translator, and translate with every component of its score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

import numpy as np

from refree._util.arrays import Array
from refree._util.schema import Float64s, require, within
from refree._util.storage import digest_of, stored
from refree._util.threads import map_in_order
from refree.records import Translation
from refree.resources.kneser_ney import train_language_model
from refree.resources.language_model import LanguageModel
from refree.text.ragged import Ragged, offsets_of
from refree.text.tokens import tokenise
from refree.translators.phrases.alignment import MOST_WORDS, Aligned, align
from refree.translators.phrases.operations import COUNTS, operations
from refree.translators.phrases.search import Automaton, Weights, automaton_of, best_derivations
from refree.translators.phrases.table import (
    BACKWARD,
    DISCONTINUOUS,
    FORWARD,
    MONOTONE,
    SCORES,
    SWAP,
    PhraseTable,
)

COMPONENTS = (
    *SCORES,
    "language_model",
    "distortion",
    "words",
    "phrases",
    "operations",
    *COUNTS,
    "unknown_words",
)
WEIGHTS = (0.34, 0.2, 0.06, 0.13, *[0.25] * 6, 0.5, 0.2, 0.8, 0, 0.08, -0.02, 0.02, 0, -0.03, 0)
"""Of the `COMPONENTS`; see experiments/decoder.py."""

_ORDER = 4
_AT_ONCE = 100
_MOST_WEIGHT = 1000


@stored("decoder")
@dataclass(frozen=True, eq=False)
class Decoder:
    """It reads and writes lower-cased tokens, and copies words that it does not know."""

    table: PhraseTable
    language_model: LanguageModel
    operation_model: LanguageModel
    weights: Float64s

    score_names = (*COMPONENTS, "total")

    def validate(self) -> None:
        words = len(self.language_model.table.word_keys)
        require(
            within(self.table.words, -1, words)
            and len(self._spellings) == words
            and len(self.weights) == len(COMPONENTS),
            "the translator's parts do not fit each other",
        )
        # The search finds no translation if its sums overflow.
        weights = [self.weights]
        for model in (self.language_model, self.operation_model):
            weights += [model.weights, model.top_weights]
        require(
            all(within(own, -_MOST_WEIGHT, _MOST_WEIGHT) for own in weights),
            "the translator's weights are out of range",
        )

    @staticmethod
    def train(
        inputs: Sequence[str],
        outputs: Sequence[str],
        more_text: Sequence[str] = (),
        threads: int | None = None,
    ) -> "Decoder":
        """`more_text` is in the language of the outputs, for the language model."""
        sides = [tokenise(texts).keys for texts in (inputs, outputs)]
        aligned = align(sides[0], sides[1], threads)
        model = train_language_model(tokenise([*more_text, *outputs]), _ORDER, prune_from=_ORDER)
        return Decoder(
            PhraseTable.learn(aligned, model.table.find_words(aligned.outputs).values),
            model,
            train_language_model(operations(aligned)[0], _ORDER, prune_from=2),
            np.array(WEIGHTS),
        )

    @cached_property
    def identity(self) -> str:
        return f"phrases {digest_of(self)}"

    def translate(
        self, texts: Sequence[str], threads: int | None = None
    ) -> Iterator[list[Translation]]:
        """Yield the translations, some at a time."""
        # The threads would otherwise each build these.
        _ = self._automaton, self._scores, self._spellings
        chunks = (texts[first : first + _AT_ONCE] for first in range(0, len(texts), _AT_ONCE))
        return map_in_order(self._translate, chunks, threads)

    def derivations(self, inputs: Ragged) -> tuple[Ragged, Array, Array]:
        """Return the best derivations as rows of steps, their sentences and their scores."""
        copies = self.language_model.table.find_words(inputs).values.astype(np.int64)
        copies[copies < 0] = self.language_model.markers[2]
        weights = Weights(self.weights[: len(SCORES)], *self.weights[len(SCORES) :][:4].tolist())
        table = (self.table.words, self._scores)
        ranges = self.table.options(inputs)
        steps, found, scores = best_derivations(
            self._automaton, table, weights, ranges, copies, inputs.offsets
        )
        return Ragged(steps, offsets_of(found[:, 1])), found[:, 0], scores

    def components(self, inputs: Ragged, steps: Ragged) -> tuple[Array, Ragged]:
        """Return each derivation's `COMPONENTS` and its output.

        The output is word ids. A word that is copied from position i of the input is -1 - i.
        """
        starts, ends, options = steps.values.T
        table = self.table
        last_starts, last_ends = (steps.with_values(v).shifted(0) for v in (starts, ends))
        turns = np.where(starts == last_ends, MONOTONE, DISCONTINUOUS)
        turns[ends == last_starts] = SWAP
        rows = np.arange(len(options))
        scores = np.zeros((len(options), len(SCORES)))
        scores[:, :BACKWARD] = self._scores[options, :BACKWARD]
        scores[rows, BACKWARD + turns] = self._scores[options, BACKWARD + turns]
        forward = self._scores[np.roll(options, 1), FORWARD + turns]
        scores[rows, FORWARD + turns] = forward * (steps.place_in_row() > 0)

        is_copy = options == table.copy
        present = table.words[options] >= 0
        step, place = np.nonzero(present)
        words = Ragged(
            table.words[options[step], place], offsets_of(present.sum(axis=1))[steps.offsets]
        )
        tokens = starts[step] + np.repeat(inputs.offsets[:-1], words.lengths)
        known = self.language_model.table.word_keys[words.values]
        outputs = words.with_values(np.where(is_copy[step], inputs.values[tokens], known))
        within = (1 << (ends - starts)[step]) - 1
        links = (table.links[options[step], place] & within) << starts[step]
        sequences, counts = operations(Aligned(inputs, outputs, links))
        columns = [
            *map(steps.sum, scores.T),
            self.language_model.score(outputs).log10[0] * np.log(10),
            -steps.sum(np.abs(starts - last_ends)),
            words.lengths,
            steps.lengths,
            self.operation_model.score(sequences).log10[0] * np.log(10),
            *counts.T,
            steps.sum(is_copy),
        ]
        written = np.where(is_copy[step], -1 - starts[step], words.values)
        return np.column_stack(columns), words.with_values(written)

    def _translate(self, texts: Sequence[str]) -> list[Translation]:
        tokens = tokenise(texts)
        bounds = tokens.keys.offsets.tolist()
        pieces = [tokens.pieces(*ends, MOST_WORDS) for ends in pairwise(bounds)]
        inputs = Ragged(tokens.keys.values, np.array([0, *(p.stop for own in pieces for p in own)]))
        steps, rows, _ = self.derivations(inputs)
        # The operation sequence model needs whole derivations, so it ranks the finished ones.
        components, outputs = self.components(inputs.take(rows), steps)
        table = np.column_stack([components, (components * self.weights).sum(axis=1)])
        order = np.lexsort((-table[:, -1], rows))
        best = iter(enumerate(order[np.searchsorted(rows, np.arange(len(inputs)))].tolist()))
        spellings = tokens.spellings(np.arange(bounds[-1]))
        found = []
        for own in pieces:
            chosen = list(islice(best, len(own)))
            words = [
                self._spellings[word] if word >= 0 else spellings[inputs.offsets[piece] - 1 - word]
                for piece, derivation in chosen
                for word in outputs[derivation].tolist()
            ]
            scores = table[[derivation for _, derivation in chosen]].sum(axis=0)
            found.append(Translation(" ".join(words), tuple(scores.round(4).tolist())))
        return found

    @cached_property
    def _automaton(self) -> Automaton:
        return automaton_of(self.language_model)

    @cached_property
    def _scores(self) -> Array:
        # The search would find no translation through a pair whose score is minus infinity.
        return np.maximum(self.table.scores, np.finfo(np.float16).min).astype(np.float32)

    @cached_property
    def _spellings(self) -> list[str]:
        return self.language_model.words()
