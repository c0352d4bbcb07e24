"""The sentences to select from, kept on disk so that a corpus may be larger than memory."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

BLOCK_LINES = 4000


class Pool:
    """A file of sentences, or of tab-separated pairs."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines = 0
        path.touch(0o600)

    @property
    def bytes(self) -> int:
        return self.path.stat().st_size

    def add(self, columns: Sequence[Sequence[str]]) -> None:
        lines = columns[0]
        if len(columns) > 1:
            lines = ["\t".join(cells) for cells in zip(*columns, strict=True)]
        if lines:
            with self.path.open("ab") as file:
                file.write("\n".join([*lines, ""]).encode("utf-8", "surrogatepass"))
            self.lines += len(lines)

    def blocks(self, size: int = BLOCK_LINES) -> Iterator[list[str]]:
        """Yield the lines, each with its line break."""
        with self.path.open(encoding="utf-8", errors="surrogatepass", newline="\n") as file:
            while block := list(islice(file, size)):
                yield block

    def split(self, count: int, seed: int) -> "list[Pool]":
        """Distribute the lines at random over `count` pools."""
        if count == 1:
            return [self]
        random = np.random.default_rng(seed)
        splits = [Pool(self.path.with_name(f"{self.path.name}-{n}")) for n in range(count)]
        for block in self.blocks(BLOCK_LINES * min(count, 64)):
            lines = [block[index][:-1] for index in random.permutation(len(block))]
            for start, split in enumerate(random.permutation(count)):
                splits[split].add([lines[start::count]])
        return splits
