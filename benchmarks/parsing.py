"""Time the parsers, bracket scoring and the parse models on one core, beside the originals.

Install the peers yourself. One that is not named is left out.
"""

import argparse
import gzip
import logging
import tempfile
from pathlib import Path

import refree
from benchmarks.timing import REFREE, run, seconds, use_cores
from experiments.datasets import DATA
from experiments.parses import read

_COLLINS = (
    "LABELED 1\nCUTOFF_LEN 40\nEQ_LABEL ADVP PRT\nDELETE_LABEL_FOR_LENGTH -NONE-\n"
    + "".join(f"DELETE_LABEL {label}\n" for label in ("TOP", "-NONE-", ",", ":", "``", "''", "."))
)
_STANFORD = "edu.stanford.nlp.parser.lexparser.LexicalizedParser"


def report(what: str, count: int, unit: str, **times: float | None) -> None:
    rates = (f"{name} {count / time:,.0f} {unit}/s" for name, time in times.items() if time)
    ratio = f"; ratio {times['peer'] / times['refree']:.2f}" if times.get("peer") else ""
    print(f"{what}: {', '.join(rates)}{ratio}", flush=True)


def unpacked(name: str, folder: Path, copies: int = 1) -> Path:
    path = folder / Path(name).name
    path.write_bytes(gzip.decompress((DATA / f"{name}.gz").read_bytes()) * copies)
    return path


def text_of(name: str, folder: Path, copies: int = 1) -> tuple[Path, int, int]:
    """Return a file of a treebank's words, with its numbers of sentences and words."""
    sentences = [row["source"] for row in read(DATA / "treebanks" / f"{name}.mrg.gz")] * copies
    (path := folder / f"{name}.txt").write_text("\n".join(sentences) + "\n", "utf-8")
    return path, len(sentences), sum(sentence.count(" ") + 1 for sentence in sentences)


def brackets(folder: Path, evalb: Path | None) -> None:
    parses, gold = (unpacked(f"oracles/gum.dev.{n}.mrg", folder, 200) for n in ("stanford", "gold"))
    count = parses.read_bytes().count(b"\n")
    (prm := folder / "collins.prm").write_text(_COLLINS)
    peer = evalb and run([evalb, "-p", prm, "-e", count, gold, parses], 3).seconds
    own = seconds(lambda: list(refree.label(parses, gold)))
    report("F1 of each tree, once started", count, "trees", refree=own, peer=peer)
    for what, options in (("summary", ["--summary"]), ("with every row written", [])):
        own = run([*REFREE, "label", parses, "--gold", gold, *options], 2).seconds
        report(f"Whole process, {what}", count, "trees", refree=own, peer=peer)


def ccl(folder: Path, peer: Path | None) -> None:
    text, _, words = text_of("craft.train", folder, copies=3)

    def original(*steps: str) -> float | None:
        (script := folder / "steps").write_text("".join(f"{text} line {step}\n" for step in steps))
        return peer and run([peer, script]).seconds

    learning, both = original("learn"), original("learn", f"parse -o {folder / 'ccl-output'}")
    own = run([*REFREE, "parser", "train", "ccl", text, "-o", folder / "ccl"], 2).seconds
    report("CCL learns, whole process", words, "words", refree=own, peer=learning)
    own = run([*REFREE, "parser", "run", folder / "ccl", text], 2).seconds
    report("CCL parses, whole process", words, "words", refree=own, peer=both and both - learning)


def pcfg(folder: Path, classes: str | None) -> None:
    treebank = unpacked("treebanks/gum.train.mrg", folder)
    text, count, _ = text_of("gum.dev", folder)
    run([*REFREE, "parser", "train", "pcfg", treebank, "-o", folder / "pcfg"])
    own = run([*REFREE, "parser", "run", folder / "pcfg", text, "--tokenised"], 2).seconds
    peer = None
    if classes:
        java, grammar = ["java", "-mx4g", "-cp", classes, _STANFORD], folder / "grammar.ser.gz"
        plain = [
            "-PCFG",
            "-vMarkov",
            "1",
            "-uwm",
            "0",
            "-headFinder",
            "edu.stanford.nlp.trees.LeftHeadFinder",
        ]
        run([*java, *plain, "-train", treebank, "-saveToSerializedFile", grammar])
        peer = run([*java, "-tokenized", "-sentences", "newline", grammar, text]).seconds
    report("PCFG on GUM dev, whole process", count, "sentences", refree=own, peer=peer)


def models(folder: Path) -> None:
    gold, treebank = (DATA / "treebanks" / f"gum.{split}.mrg.gz" for split in ("dev", "train"))
    parses = DATA / "oracles/gum.dev.stanford.mrg.gz"
    inputs = {
        "rtm-text": text_of("craft.train", folder)[0],
        "auto": unpacked("oracles/masc.dev.stanford.mrg", folder, 3),
    }
    for recipe, path in inputs.items():
        given = "--gold", gold, "--treebank", treebank, "--recipe", recipe
        print(
            f"{recipe} trains in {run([*REFREE, 'train', parses, *given, '-o', folder / recipe])}"
        )
        cost = run([*REFREE, "score", path, "-m", folder / recipe], 2)
        count = path.read_bytes().count(b"\n")
        report(f"{recipe} scores, whole process ({cost})", count, "sentences", refree=cost.seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--evalb", type=Path)
    parser.add_argument("--ccl", type=Path, help="Seginer's cclparser")
    parser.add_argument("--corenlp", help="a class path")
    parser.add_argument("--only", nargs="+", default=["brackets", "ccl", "pcfg", "models"])
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    use_cores(1)
    with tempfile.TemporaryDirectory() as name:
        peers = {brackets: [given.evalb], ccl: [given.ccl], pcfg: [given.corenlp], models: []}
        for step, peer in peers.items():
            if step.__name__ in given.only:
                step(Path(name), *peer)


if __name__ == "__main__":
    main()
