"""How well `lite` tells clean pairs from noisy ones, beside LaBSE's cosine. Needs PyTorch."""

import argparse
import random
from collections.abc import Callable
from functools import cache, partial

import numpy as np
from sklearn.metrics import roc_auc_score

import refree
from experiments import datasets
from experiments.measures import print_figures
from refree.neural.encoders import ENCODERS

LANGUAGES, PAIRS = ("de", "es", "ru"), 150

Pair = tuple[str, str]
Scorer = Callable[[list[Pair], str], list[float]]


def samples() -> dict[str, dict[str, list[Pair]]]:
    """Return each language's clean pairs and their noisy forms, from news that no model saw."""
    seen = {source for source, _ in datasets.pairs("ntrex.en-es")}
    corpora = {language: datasets.pairs(f"newstest.en-{language}") for language in LANGUAGES}
    translations = {language: dict(pairs) for language, pairs in corpora.items()}
    found = {}
    for language, other in zip(LANGUAGES, [*LANGUAGES[1:], LANGUAGES[0]], strict=True):
        pairs, third = corpora[language], translations[other]
        usable = [
            place
            for place, (source, target) in enumerate(pairs[:-1])
            if source in third and source not in seen and len(target.split()) >= 6
        ]
        places = random.Random(0).sample(usable, PAIRS)
        clean = [(pairs[place][0], pairs[place][1]) for place in places]
        found[language] = {
            "clean": clean,
            # The next sentence of the same article is what a slipped alignment gives.
            "misaligned": [(pairs[place][0], pairs[place + 1][1]) for place in places],
            "copied": [(source, source) for source, _ in clean],
            "truncated": [(source, _first_half(target)) for source, target in clean],
            "wrong language": [(source, third[source]) for source, _ in clean],
        }
    return found


def _first_half(text: str) -> str:
    words = text.split()
    return " ".join(words[: len(words) // 2])


def labse_cosine() -> Scorer:
    import torch
    from transformers import AutoModel, AutoTokenizer

    labse = ENCODERS["labse"]
    tokeniser = AutoTokenizer.from_pretrained(labse.repository, revision=labse.revision)
    encoder = AutoModel.from_pretrained(labse.repository, revision=labse.revision)

    @cache
    @torch.inference_mode()
    def vector(text: str) -> torch.Tensor:
        return encoder(**tokeniser(text, return_tensors="pt", truncation=True)).pooler_output

    def cosine(pairs: list[Pair], language: str) -> list[float]:
        return [float(torch.cosine_similarity(*map(vector, pair))) for pair in pairs]

    return cosine


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--without-labse", action="store_true", help="then PyTorch is not needed")
    given = parser.parse_args()
    model = refree.load("lite")

    def lite(pairs: list[Pair], language: str, knows_languages: bool) -> list[float]:
        langs = f"en-{language}" if knows_languages else None
        return [found.score for found in model.score(pairs, langs=langs)]

    scorers: dict[str, Scorer] = {
        "lite --langs": partial(lite, knows_languages=True),
        "lite": partial(lite, knows_languages=False),
    }
    if not given.without_labse:
        scorers["LaBSE cosine"] = labse_cosine()
    figures, by_language = {}, samples()
    for name, score in scorers.items():
        scores = {
            kind: np.ravel([score(own[kind], language) for language, own in by_language.items()])
            for kind in by_language[LANGUAGES[0]]
        }
        clean = scores.pop("clean")
        figures[name] = {
            kind: roc_auc_score(np.repeat([1, 0], len(clean)), np.r_[clean, noisy])
            for kind, noisy in scores.items()
        }
    print_figures("ROC AUC", figures)


if __name__ == "__main__":
    main()
