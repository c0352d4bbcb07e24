"""The files that the cases read, each written on first use. No speed was tuned on their text."""

import gzip
import json
import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from xml.sax.saxutils import escape

from experiments import datasets
from refree.neural.network import PRETRAINED

_SENTENCES_A_PAGE = 20
_CORPUS_PAIRS, _TREEBANK_TREES, _TAGGED_SENTENCES = 10_000, 1000, 100
_PARSED = ("gum", "masc", "craft")


@dataclass(frozen=True)
class Inputs:
    """An attribute is the path of the file of that name in `FILES` or `RESOURCES`."""

    folder: Path
    size: int
    """In sentences."""

    def __getattr__(self, name: str) -> Path:
        (file,) = (file for file in FILES | RESOURCES if file.partition(".")[0] == name)
        path = self.folder / (f"{self.size}-{file}" if file in FILES else file)
        if not path.exists():
            lines = FILES[file](self.size) if file in FILES else RESOURCES[file]()
            path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return path

    @property
    def out(self) -> Path:
        return self.folder / "out"

    def model(self, name: str) -> Path | str:
        return name if name in PRETRAINED else self.folder / "models" / name


def _some(items: list, size: int) -> list:
    return list(islice(cycle(random.Random(0).sample(items, len(items))), size))


def _news(size: int, pair: str = "en-de") -> list[list[str]]:
    return _some(datasets.pairs(f"newstest.{pair}"), size)


def _pairs(pairs: Iterable[Iterable[str]]) -> Iterable[str]:
    return (json.dumps({"source": source, "target": target}) for source, target in pairs)


def _pages(size: int) -> Iterable[str]:
    pairs = datasets.pairs("newstest.en-de")[:size]
    starts = range(0, size, _SENTENCES_A_PAGE)
    pages = (zip(*pairs[start : start + _SENTENCES_A_PAGE], strict=True) for start in starts)
    return _pairs(map(" ".join, page) for page in pages)


def _rows(name: str) -> Callable[[int], Iterable[str]]:
    return lambda size: map(json.dumps, _some(datasets.rows(name), size))


def _systems(size: int) -> Iterable[str]:
    for row in _some(datasets.rows("qe/wmt18-hter/en-de.train"), size // 2):
        for system in ("target", "post_edit"):
            yield json.dumps({"source": row["source"], "target": row[system], "system": system})


def _xliff(size: int) -> Iterable[str]:
    yield '<xliff version="1.2"><file source-language="en" target-language="de"><body>'
    for number, pair in enumerate(_news(size)):
        texts = "<source>{}</source><target>{}</target>".format(*map(escape, pair))
        yield f'<trans-unit id="{number}">{texts}</trans-unit>'
    yield "</body></file></xliff>"


def _text(name: str) -> str:
    return gzip.decompress((datasets.DATA / f"{name}.gz").read_bytes()).decode()


def _trees(kind: str, size: int) -> list[str]:
    files = (_text(f"oracles/{name}.dev.{kind}.mrg") for name in _PARSED)
    return _some([line for text in files for line in text.splitlines()], size)


def _parses(size: int) -> Iterable[str]:
    pairs = zip(_trees("stanford", size), _trees("gold", size), strict=True)
    return (json.dumps({"source": "", "target": own, "gold": gold}) for own, gold in pairs)


def _tagged(name: str) -> Iterable[str]:
    sentences = _text(f"ud/{name}.dev.conllu").split("\n\n")[:_TAGGED_SENTENCES]
    return (f"{sentence}\n" for sentence in sentences)


FILES: dict[str, Callable[[int], Iterable[str]]] = {
    "news.jsonl": lambda size: _pairs(_news(size)),
    "chinese.jsonl": lambda size: _pairs(_news(size, "en-zh")),
    "pages.jsonl": _pages,
    "software.jsonl": _rows("qe/autodesk/en-es.train"),
    "labelled.jsonl": _rows("qe/wmt18-hter/en-de.train"),
    "similar.jsonl": _rows("sts/sick.train"),
    "systems.jsonl": _systems,
    "xliff.xlf": _xliff,
    "pool.tsv": lambda size: map("\t".join, _news(size)),
    "parses.jsonl": _parses,
    "trees.mrg": lambda size: _trees("stanford", size),
    "gold.mrg": lambda size: _trees("gold", size),
}
RESOURCES: dict[str, Callable[[], Iterable[str]]] = {
    "corpus.tsv": lambda: map("\t".join, datasets.pairs("multi30k.en-de")[:_CORPUS_PAIRS]),
    "sample.jsonl": lambda: _rows("qe/wmt18-hter/en-de.dev")(100),
    "treebank.mrg": lambda: _text("treebanks/gum.train.mrg").splitlines()[:_TREEBANK_TREES],
    "english.conllu": lambda: _tagged("en_ewt"),
    "german.conllu": lambda: _tagged("de_gsd"),
}
"""These are the same at every size."""
