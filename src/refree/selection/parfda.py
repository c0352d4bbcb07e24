"""ParFDA (Biçici, Liu and Way 2014): FDA5 on random splits of a pool, merged by score."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from refree._util.arrays import Array
from refree._util.progress import bar
from refree._util.threads import worker_count
from refree.selection import fda
from refree.selection.fda import Fda5
from refree.selection.pool import Pool
from refree.text.keytable import KeyTable
from refree.text.ngrams import NgramTable
from refree.text.ragged import Ragged, offsets_of
from refree.text.tokens import Tokens, tokenise

SPLIT_BYTES = 200_000_000
MAX_TOKENS = 250


@dataclass(frozen=True)
class Request:
    """What to select for."""

    features: NgramTable
    """The task text's n-grams."""
    excluded: Array
    """Fingerprints of sentences that no selected line may contain, on either side."""
    settings: Fda5
    column: int = 0
    """The side of a pair that is matched and counted."""

    @staticmethod
    def for_text(
        texts: Sequence[str], excluded: Array, settings: Fda5, column: int = 0
    ) -> "Request":
        table = NgramTable.build(tokenise(texts).keys, settings.order)[0]
        return Request(table, excluded, settings, column)


@dataclass(frozen=True)
class Selection:
    """Selected lines, best first, with their log scores and the words on their matched side."""

    lines: list[str]
    scores: Array
    lengths: Array
    excluded: int
    """How many lines of the pool were skipped for containing a excluded sentence."""

    def column(self, index: int) -> list[str]:
        return [line.split("\t")[index] for line in self.lines]


def select(
    pool: Pool,
    request: Request,
    words: int,
    *,
    splits: int | None = None,
    threads: int | None = None,
    seed: int = 0,
) -> Selection:
    """Select about `words` words. The result depends on `splits` and never on `threads`.

    By default a pool is split only as far as memory needs; one split is plain FDA5.
    """
    count = max(1, min(splits or math.ceil(pool.bytes / SPLIT_BYTES), pool.lines))
    share = math.ceil(words / count)
    if count == 1:
        return _select_from(pool, request, words, show_progress=True)
    from joblib import Parallel, delayed

    workers = Parallel(min(count, worker_count(threads)), return_as="generator", max_nbytes=None)
    jobs = workers(delayed(_select_from)(part, request, share) for part in pool.split(count, seed))
    parts: list[Selection] = list(bar("Selecting", jobs, unit="splits", total=count))
    lines = [line for part in parts for line in part.lines]
    scores = np.concatenate([part.scores for part in parts])
    lengths = np.concatenate([part.lengths for part in parts])
    best = np.argsort(-scores, kind="stable")
    best = best[offsets_of(lengths[best])[:-1] < words]
    excluded = sum(part.excluded for part in parts)
    return Selection([lines[row] for row in best], scores[best], lengths[best], excluded)


def _select_from(
    pool: Pool, request: Request, words: int, *, show_progress: bool = False
) -> Selection:
    features, lengths, excluded = _read_features(pool, request, show_progress)
    rows, scores = fda.select(features, lengths, request.features.orders(), words, request.settings)
    del features
    ranks = np.full(pool.lines, -1)
    ranks[rows] = np.arange(len(rows))
    lines = [""] * len(rows)
    start = 0
    for block in pool.blocks():
        own = ranks[start : start + len(block)]
        for index in np.flatnonzero(own >= 0).tolist():
            lines[own[index]] = block[index][:-1]
        start += len(block)
    return Selection(lines, scores, lengths[rows], excluded)


def _read_features(pool: Pool, request: Request, show_progress: bool) -> tuple[Ragged, Array, int]:
    """Return each line's features and length, and how many lines were excluded."""
    table = request.features
    excluded_keys = KeyTable.of(request.excluded)
    excluded = 0
    found = bytearray()
    lengths = [np.empty(0, np.int64)]
    sizes = [np.empty(0, np.int64)]
    with bar("Selecting", unit="lines", total=pool.lines) as progress:
        for block in pool.blocks():
            sides = _tokenised_sides(block)
            is_excluded = np.any(
                [excluded_keys.find(side.fingerprints()) >= 0 for side in sides], 0
            )
            too_long = np.any([side.keys.lengths > MAX_TOKENS for side in sides], 0)
            words = table.find_words(sides[request.column].keys)
            words.values[np.repeat(is_excluded | too_long, words.lengths)] = -1
            features = table.find(words).of_orders(*range(1, table.order + 1))
            found += features.values.data
            sizes.append(features.lengths)
            lengths.append(words.lengths)
            excluded += int(is_excluded.sum())
            if show_progress:
                progress.update(len(block))
    features = Ragged(np.frombuffer(found, np.int32), offsets_of(np.concatenate(sizes)))
    return features, np.concatenate(lengths), excluded


def _tokenised_sides(lines: list[str]) -> list[Tokens]:
    if "\t" not in lines[0]:
        return [tokenise(lines)]
    cells = "\t".join(lines).split("\t")
    return [tokenise(cells[::2]), tokenise(cells[1::2])]


def bigram_coverage(task: Sequence[str], selected: Sequence[str]) -> float:
    """Return the share of the task's bigram types that the selection holds: SCOV or TCOV."""
    table = NgramTable.build(tokenise(task).keys, 2)[0]
    counts = table.find(table.find_words(tokenise(selected).keys)).counts(len(table))
    bigrams = counts[table.ids_of_order(2)]
    return float((bigrams > 0).mean()) if len(bigrams) else 0.0
