"""Select from a corpus the lines that are closest to a text."""

from dataclasses import dataclass
from typing import Unpack

from refree._util.keywords import checked_keywords
from refree.errors import InputError
from refree.formats.corpus import Corpus, CorpusData
from refree.formats.inputs import Data
from refree.formats.reading import Reading
from refree.formats.writing import scratch_folder
from refree.options import FileOptions
from refree.records import SIDES, Side
from refree.selection import parfda
from refree.selection.fda import Fda5
from refree.selection.interpretants import Budget, copy_corpus
from refree.selection.languages import check_direction, sides_in, task_languages
from refree.selection.parfda import Request
from refree.selection.pool import Pool
from refree.text.fingerprints import fingerprints
from refree.text.languages import detect
from refree.trainer.task_text import open_corpora, read_task_text


@dataclass(frozen=True)
class Selected:
    lines: list[str]
    """Best first: sentences, or source TAB target."""
    words: int
    """Tokens on the side that was matched."""
    coverage: dict[Side, float]
    """SCOV and TCOV: the shares of the text's bigram types that the selection holds."""
    kept_out: int
    """Corpus lines left out because they hold one of the text's own sentences."""


@checked_keywords
def select(
    corpus: CorpusData,
    for_text: Data,
    *,
    words: int,
    swap: bool = False,
    splits: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    order: int = 3,
    idf: float = 1.0,
    length: float = 1.0,
    decay: float = 0.5,
    polynomial_decay: float = 0.0,
    sentence_length: float = 1.0,
    **options: Unpack[FileOptions],
) -> Selected:
    """Select about `words` tokens by FDA5, or by ParFDA over `splits` random parts.

    The corpus is streamed through temporary files, so it may be larger than memory.
    """
    reading = Reading.of(options)
    fda = Fda5(order, idf, length, decay, polynomial_decay, sentence_length)
    budget = Budget(words, fda=fda, splits=splits)
    corpora = open_corpora(corpus, swap, reading.encoding)
    task, references = read_task_text(for_text, reading)
    excluded = fingerprints([*task["source"], *task["target"], *references])
    parallel = _all_parallel(corpora)
    sides: list[Side] = ["source"]
    if parallel or any(task["target"]):
        languages = task_languages(reading.langs, task["source"], task["target"])
        if parallel:
            for one in corpora:
                check_direction(one, languages)
        else:
            sides = sides_in(detect(corpora[0].sample()[0]), languages) or sides
    with scratch_folder() as folder:
        pool = Pool(folder / "pool")
        for one in corpora:
            copy_corpus(one, [(pool, [0, 1] if parallel else [0])])
        request = Request.for_text([text for side in sides for text in task[side]], excluded, fda)
        found = parfda.select(
            pool, request, budget.words, splits=budget.splits, threads=threads, seed=seed
        )
    columns = dict(zip(SIDES, (0, 1), strict=True)) if parallel else dict.fromkeys(sides, 0)
    coverage = {
        name: parfda.bigram_coverage(task[name], found.column(column))
        for name, column in columns.items()
        if any(task[name])
    }
    return Selected(found.lines, int(found.lengths.sum()), coverage, found.excluded)


def _all_parallel(corpora: list[Corpus]) -> bool:
    kinds = {corpus.parallel for corpus in corpora}
    if len(kinds) != 1:
        raise InputError("give one or more corpora, either all parallel or all monolingual.")
    return kinds.pop()
