"""BLEU and speed of the phrase-based translator, from German into English on one core.

It learns from every English-German corpus, less a run of 3,000 pairs of WMT news and any pair that
shares a sentence with them. The first 1,000 of those tune the weights, and the rest test them.
"""

import argparse
import re
import time
from dataclasses import replace

import numpy as np
from sacrebleu import corpus_bleu

from experiments import datasets
from refree.text.fingerprints import fingerprints
from refree.translators.phrases.decoder import COMPONENTS, Decoder

_STEPS = {"language_model": 0, "unknown_words": 0, "words": 0.15, "phrases": 0.15}
_GROUPS = [[name] for name in COMPONENTS if "ward_" not in name and _STEPS.get(name, 1)]
_GROUPS += [
    [name for name in COMPONENTS if name.startswith(way)] for way in ("backward", "forward")
]


def split() -> list[list[list[str]]]:
    held = datasets.pairs("newstest.en-de")[15_000:18_000]
    names = (path.name.removesuffix(".tsv.gz") for path in datasets.corpora("en-de"))
    pairs = [pair for name in names for pair in datasets.pairs(name)]
    excluded = fingerprints([text for pair in held for text in pair])
    is_held = np.isin(fingerprints([text for pair in pairs for text in pair]), excluded)
    kept = [pair for pair, own in zip(pairs, is_held.reshape(-1, 2), strict=True) if not own.any()]
    return [kept, held[:1000], held[1000:]]


def bleu(decoder: Decoder, pairs: list[list[str]]) -> float:
    """sacreBLEU in lower case, after joining the tokens at hyphens and apostrophes."""
    found = decoder.translate([german for _, german in pairs], threads=1)
    texts = [
        re.sub(r" (-) | (')(?: (?=(?:s|t|re|ve|ll|d|m)\b))", r"\1\2", t.text)
        for c in found
        for t in c
    ]
    return corpus_bleu(texts, [[english for english, _ in pairs]], lowercase=True, force=True).score


def tuned(decoder: Decoder, pairs: list[list[str]]) -> Decoder:
    """Move one weight at a time while BLEU rises."""
    best = bleu(decoder, pairs)
    for names in _GROUPS:
        step = np.isin(COMPONENTS, names) * _STEPS.get(names[0], 0.07)
        for sign in (1, -1):
            before = best
            while (
                found := bleu(
                    other := replace(decoder, weights=decoder.weights + sign * step), pairs
                )
            ) > best + 0.02:
                decoder, best = other, found
            if best > before:
                break
        print(f"{names[0]}: BLEU {best:.2f} with {decoder.weights.round(2).tolist()}", flush=True)
    return decoder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tune", action="store_true")
    given, (training, tuning, test), start = parser.parse_args(), split(), time.process_time()
    english, german = zip(*training, strict=True)
    decoder = Decoder.train(german, english, threads=1)
    print(f"Trained on {len(training):,} pairs in {time.process_time() - start:.0f} s", flush=True)
    decoder = tuned(decoder, tuning) if given.tune else decoder
    print(f"BLEU {bleu(decoder, test):.2f} on {len(test):,} sentences")
    start = time.process_time()
    list(decoder.translate([german for _, german in test], threads=1))
    print(f"{len(test) / (time.process_time() - start):.0f} sentences a second")


if __name__ == "__main__":
    main()
