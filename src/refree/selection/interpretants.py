"""Step one of an RTM: from corpora to the interpretants and the language-model text."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from refree._util.arrays import Array
from refree._util.progress import bar, note
from refree.errors import InputError
from refree.formats.corpus import Corpus
from refree.records import SIDES, Side
from refree.selection import parfda
from refree.selection.fda import Fda5
from refree.selection.languages import check_direction, sides_in
from refree.selection.parfda import Request, Selection, bigram_coverage
from refree.selection.pool import BLOCK_LINES, Pool
from refree.text.fingerprints import fingerprints
from refree.text.languages import Languages, detect, release_identifier


@dataclass(frozen=True)
class Budget:
    """How much to select, and how."""

    words: int = 1_000_000
    lm_words: int = 2_000_000
    """Words selected for each language model, on top of the interpretants."""
    fda: Fda5 = field(default_factory=Fda5)
    splits: int | None = None

    def __post_init__(self) -> None:
        if self.words < 1 or self.lm_words < 0 or (self.splits is not None and self.splits < 1):
            raise InputError("words and splits must be 1 or more, and lm_words 0 or more.")


@dataclass(frozen=True)
class Pools:
    """The corpus text, divided into parallel text and monolingual text for each side."""

    parallel: Pool
    monolingual: dict[Side, Pool]
    """With one language, both sides are the same pool."""

    @property
    def one_language(self) -> bool:
        return self.monolingual["source"] is self.monolingual["target"]


def fill_pools(
    corpora: Sequence[Corpus], languages: Languages, folder: Path, *, may_share_language: bool
) -> Pools:
    """Copy the corpora into `folder`, each column to the side whose language it is in."""
    found = [[detect(column) for column in corpus.sample()] for corpus in corpora]
    same = languages[0] == languages[1] or not languages[1]
    paraphrases = list(languages) in found
    one_language = same and may_share_language and not paraphrases
    monolingual = {side: Pool(folder / side) for side in SIDES}
    if one_language:
        monolingual["target"] = monolingual["source"]
    pools = Pools(Pool(folder / "parallel"), monolingual)
    for corpus, detected in zip(corpora, found, strict=True):
        routes: list[tuple[Pool, list[int]]]
        if one_language:
            columns = [n for n, language in enumerate(detected) if language == languages[0]]
            routes = [(monolingual["source"], [column]) for column in columns or [0]]
            fits = bool(columns)
        elif corpus.parallel:
            check_direction(corpus, languages)
            routes = [(pools.parallel, [0, 1])]
            fits = True
        else:
            sides = sides_in(detected[0], languages)
            routes = [(monolingual[side], [0]) for side in sides or SIDES[1:]]
            fits = bool(sides)
        if not fits:
            note(
                f"{corpus.name} reads as {'-'.join(detected)}, unlike the task; it may help little."
            )
        copy_corpus(corpus, routes)
    release_identifier()
    return pools


def copy_corpus(corpus: Corpus, routes: Sequence[tuple[Pool, list[int]]]) -> None:
    """Add the given columns of a corpus to each pool."""
    with bar(f"Reading {corpus.name}", unit="lines") as progress:
        for block in corpus.blocks(BLOCK_LINES):
            for pool, columns in routes:
                pool.add([block[column] for column in columns])
            progress.update(len(block[0]))


@dataclass(frozen=True)
class Interpretants:
    """The selected sentences of each side that has any."""

    sentences: dict[Side, list[str]]
    aligned: bool
    """Whether sentence i of one side translates sentence i of the other."""
    coverage: dict[Side, float]
    """The share of the task's bigram types that each side holds: SCOV and TCOV."""
    excluded: int


@dataclass(frozen=True)
class Selector:
    """Selects from pools for a task, skipping any line that contains a excluded sentence."""

    pools: Pools
    excluded: Array
    budget: Budget
    threads: int | None = None
    seed: int = 0

    def interpretants(self, task: dict[Side, list[str]]) -> Interpretants:
        """Select pairs by their source side or, with no pairs, sentences for each side."""
        pools = self.pools
        words = self.budget.words
        if pools.parallel.lines:
            runs = [self._run(pools.parallel, task["source"], words)]
            sentences = {side: runs[0].column(n) for n, side in enumerate(SIDES)}
        elif pools.one_language:
            runs = [self._run(pools.monolingual["source"], task["source"] + task["target"], words)]
            sentences = dict.fromkeys(SIDES, runs[0].lines)
        else:
            runs = [self._run(pools.monolingual[side], task[side], words) for side in SIDES]
            sentences = {side: run.lines for side, run in zip(SIDES, runs, strict=True)}
        sentences = {side: lines for side, lines in sentences.items() if lines}
        coverage = {
            side: bigram_coverage(task[side], lines)
            for side, lines in sentences.items()
            if any(task[side])
        }
        excluded = sum(run.excluded for run in runs)
        return Interpretants(sentences, bool(pools.parallel.lines), coverage, excluded)

    def language_model_text(self, side: Side, interpretants: list[str]) -> list[str]:
        """Select more sentences by the interpretants' words, then append the interpretants."""
        wider = replace(
            self,
            excluded=np.append(self.excluded, fingerprints(interpretants)),
            budget=replace(self.budget, fda=replace(self.budget.fda, order=1)),
        )
        sources = [(self.pools.monolingual[side], 0), (self.pools.parallel, SIDES.index(side))]
        text = []
        words = self.budget.lm_words
        for pool, column in sources:
            if pool.lines and words > 0:
                selection = wider._run(pool, interpretants, words, column)
                text += selection.column(column)
                words -= int(selection.lengths.sum())
        return text + interpretants

    def _run(self, pool: Pool, task: list[str], words: int, column: int = 0) -> Selection:
        request = Request.for_text(task, self.excluded, self.budget.fda, column)
        splits = self.budget.splits
        return parfda.select(
            pool, request, words, splits=splits, threads=self.threads, seed=self.seed
        )
