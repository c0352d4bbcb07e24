"""The parsers' outputs on the public treebanks, as rows with their gold trees."""

import gzip
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import refree
from experiments import udpipe
from experiments.checkpoints import kept
from experiments.datasets import DATA
from refree.formats.treebanks.parses import ParseReading

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Output:
    """What a parser made of a dev set."""

    text: str
    parser: str
    trained_on: str | None = None
    """The treebank that refree is given, if not the text's own."""

    @property
    def gold(self) -> Path:
        return _path(self.text, "dev")

    @property
    def treebank(self) -> Path:
        return _path(self.trained_on or self.text, "train")

    def rows(self, work: Path) -> Rows:
        return kept(work, f"parses-{self.text}-{self.parser}", self._rows)

    def _rows(self) -> Rows:
        gold, oracle = read(self.gold), DATA / "oracles" / f"{self.text}.dev.{self.parser}"
        if found := [
            *oracle.parent.glob(f"{oracle.name}.mrg.gz"),
            *oracle.parent.glob(f"{oracle.name}.conllu.gz"),
        ]:
            parses = trees(found[0])
        elif self.parser == "udpipe":
            parses = udpipe.train_and_parse(trees(self.treebank), trees(self.gold))
        else:
            parser = refree.train_parser(self.parser, self.treebank)
            parses = [row["target"] for row in parser.parse(self.gold)]
        rows = [
            {"source": row["source"], "target": tree, "gold": row["target"]}
            for row, tree in zip(gold, parses, strict=True)
        ]
        for row, line in zip(rows, _lines(Path(f"{oracle}.scores.tsv.gz")), strict=False):
            row.update(zip(("parser_score", "parser_score_2"), line.split(), strict=False))
        genres = _lines(DATA / "treebanks" / f"{self.text}.dev.genre.txt.gz")
        for row, genre in zip(rows, genres, strict=False):
            row["genre"] = genre
        return rows


def read(path: Path | list[Path]) -> Rows:
    return [dict(row.fields) for row in ParseReading().rows(path)]


def trees(path: Path) -> list[str]:
    return [row["target"] for row in read(path)]


def _path(name: str, split: str) -> Path:
    kind, extension = ("ud", "conllu") if "_" in name else ("treebanks", "mrg")
    return DATA / kind / f"{name}.{split}.{extension}.gz"


def _lines(path: Path) -> list[str]:
    return gzip.decompress(path.read_bytes()).decode().splitlines() if path.exists() else []
