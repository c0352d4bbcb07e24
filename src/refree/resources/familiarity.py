"""In how many groups of training rows each term occurs. Labels are not used."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from refree._util.arrays import Array
from refree._util.schema import Hashes, Int64s, Integers, require, within
from refree._util.storage import stored
from refree.records import SIDES, Segment, in_batches
from refree.resources.resource import Resource, TextHeld
from refree.text.keytable import KeyTable
from refree.text.ragged import Ragged
from refree.text.terms import terms_by_kind
from refree.text.tokens import tokenise

TRAINING_TEXT = "training-text"

# Enough to cover a domain; more would only make the model larger.
_MOST_TOKENS = 600_000


@stored("familiarity")
@dataclass(frozen=True)
class Familiarity:
    """Which groups of training rows hold which terms.

    A segment whose source was trained on is never counted against its own group, so a training row
    looks just as a new one would.
    """

    term_keys: Hashes
    holdings: Int64s
    """Sorted numbers, each a group shifted left by 32 bits plus a term's id."""
    source_prints: Hashes
    source_groups: Integers

    def validate(self) -> None:
        require(
            len(self.source_prints) == len(self.source_groups) > 0
            and len(self.holdings) > 0
            and within(self.holdings & 0xFFFFFFFF, 0, len(self.term_keys)),
            "the training rows' terms do not fit their groups",
        )

    @staticmethod
    def of(segments: Sequence[Segment], groups: Array) -> "Familiarity":
        table = KeyTable()
        holdings, hashes = [], []
        tokens = 0
        order = np.random.default_rng(0).permutation(len(segments))
        for rows, batch in in_batches((row, segments[row]) for row in order.tolist()):
            source, target = (tokenise([getattr(item, side) for item in batch]) for side in SIDES)
            hashes.append(source.fingerprints())
            if tokens < _MOST_TOKENS:
                for terms in terms_by_kind(source, target).values():
                    holdings.append(_holdings(groups[rows], terms, table.add(terms.values)))
            tokens += len(source.starts) + len(target.starts)
        sources, firsts = np.unique(np.concatenate(hashes), return_index=True)
        ordered = np.sort(np.concatenate(holdings))
        distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
        return Familiarity(table.keys(), distinct, sources, groups[order[firsts]])

    def groups_of(self, source_hashes: Array) -> Array:
        """Return the group in which each source was trained on, or -1."""
        places, known = _search(self.source_prints, source_hashes)
        return np.where(known, self.source_groups[places], -1)

    def counts(self, terms: Ragged, own_groups: Array) -> Array:
        """Count the groups, other than its row's own, that hold each term."""
        ids = self._table.find(terms.values)
        counts = self._counts[ids]
        if (own_groups >= 0).any():
            counts -= _search(self.holdings, _holdings(own_groups, terms, ids))[1]
        return counts

    @cached_property
    def _table(self) -> KeyTable:
        return KeyTable.of(self.term_keys)

    @cached_property
    def _counts(self) -> Array:
        """By term id, with a last 0 for unknown terms."""
        term_ids = self.holdings & 0xFFFFFFFF
        return np.bincount(term_ids, minlength=len(self.term_keys) + 1).astype(np.int32)


def _holdings(groups: Array, terms: Ragged, ids: Array) -> Array:
    """Pack each group and term id into a number. If either is -1, it matches no holding."""
    return np.repeat(groups.astype(np.int64), terms.lengths) << 32 | ids


def _search(ordered: Array, wanted: Array) -> tuple[Array, Array]:
    places = np.minimum(np.searchsorted(ordered, wanted), len(ordered) - 1)
    return places, ordered[places] == wanted


RESOURCES = [
    Resource(
        TRAINING_TEXT,
        lambda context: Familiarity.of(context.segments, context.groups),
        stored_as=Familiarity,
        describe=lambda terms: f"hashes of {len(terms.term_keys):,} terms of the training rows",
        holds=TextHeld.TRAINING_TERMS,
    )
]
