"""The baseline for the pretrained models: frozen LaBSE, token matching and kernel ridge regression.

It encodes each side alone, and learns `z` from a third of mlqe-da train with one head for all
language pairs. Needs PyTorch and transformers.
"""

import argparse
import hashlib
import json
import random
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import torch
from sklearn.model_selection import GroupKFold
from threadpoolctl import threadpool_limits
from torch import Tensor
from torch.nn.functional import cosine_similarity, normalize
from transformers import AutoModel, AutoTokenizer

from experiments.pretrained import RATED_SETS, Row, print_figures, rows_by_pair, with_mean

ENCODER, REVISION = "sentence-transformers/LaBSE", "836121a0533e5664b21c7aacc5d22951f2b8b25b"
LAYERS, VECTOR_LAYER, WIDTH = (2, 4, 6, 8, 10, 12), 8, 768
BATCH_TOKENS, WINDOW_TOKENS = 1024, 512
TRAINING_ROWS, FOLDS = 17_240, 3


class Encoded(NamedTuple):
    tokens: Tensor
    """Layers by tokens by width."""
    sentence: Tensor
    """LaBSE's own sentence vector."""


class Settings(NamedTuple):
    """The kernel is exp(-match_gamma * d(matches) - vector_gamma * d(vectors))."""

    match_gamma: float
    vector_gamma: float
    penalty: float


class Distances(NamedTuple):
    """Mean squared differences between rows, within each block of standardised features."""

    matches: Tensor
    vectors: Tensor

    def kernel(self, settings: Settings) -> Tensor:
        exponent = self.matches * -settings.match_gamma
        return exponent.sub_(self.vectors, alpha=settings.vector_gamma).exp_()


@cache
def encoder() -> tuple[Any, Any]:
    model = AutoModel.from_pretrained(ENCODER, revision=REVISION, dtype=torch.bfloat16)
    return AutoTokenizer.from_pretrained(ENCODER, revision=REVISION), model.eval()


def encode(texts: Iterable[str]) -> dict[str, Encoded]:
    tokenizer, model = encoder()
    ids = {
        text: tokenizer(text, truncation=True, max_length=WINDOW_TOKENS)["input_ids"]
        for text in dict.fromkeys(texts)
    }
    waiting = sorted(ids, key=lambda text: -len(ids[text]))
    encoded = {}
    while waiting:
        size = BATCH_TOKENS // len(ids[waiting[0]])
        batch, waiting = waiting[:size], waiting[size:]
        inputs = tokenizer.pad({"input_ids": [ids[text] for text in batch]}, return_tensors="pt")
        output = model(**inputs, output_hidden_states=True)
        states = torch.stack([output.hidden_states[layer] for layer in LAYERS], dim=1)
        for text, tokens, sentence in zip(batch, states, output.pooler_output, strict=True):
            # The two markers are left out, but an empty text needs one token to match.
            encoded[text] = Encoded(tokens[:, 1 : max(len(ids[text]) - 1, 2)], sentence)
    return encoded


def match_statistics(similarity: Tensor) -> list[Tensor]:
    """Describe, per layer, how well the tokens of the rows find a match among the columns."""
    best, partner = similarity.max(dim=2)
    mutual = similarity.argmax(dim=1).gather(1, partner) == torch.arange(best.shape[1])
    return [
        best.mean(dim=1),
        best.amin(dim=1),
        best.quantile(0.25, dim=1),
        best.std(dim=1, correction=0),
        mutual.float().mean(dim=1),
    ]


def pair_features(source: Encoded, target: Encoded) -> Tensor:
    """Return match statistics, cosines and lengths, then two vectors."""
    source_tokens, target_tokens = source.tokens.float(), target.tokens.float()
    similarity = normalize(source_tokens, dim=2) @ normalize(target_tokens, dim=2).mT
    source_means, target_means = source_tokens.mean(dim=1), target_tokens.mean(dim=1)
    layer = LAYERS.index(VECTOR_LAYER)
    return torch.cat(
        [
            *match_statistics(similarity),
            *match_statistics(similarity.mT),
            cosine_similarity(source_means, target_means),
            cosine_similarity(source.sentence.float()[None], target.sentence.float()[None]),
            torch.tensor(similarity.shape[1:]).log(),
            target_means[layer],
            (target_means[layer] - source_means[layer]).abs(),
        ]
    )


def features(rows: list[Row], checkpoints: Path) -> Tensor:
    pairs = [(row["source"], row["target"]) for row in rows]
    digest = hashlib.sha256(json.dumps([REVISION, LAYERS, VECTOR_LAYER, pairs]).encode())
    path = checkpoints / f"{digest.hexdigest()[:16]}.npy"
    if not path.exists():
        print(f"Encoding {len(pairs):,} pairs", file=sys.stderr, flush=True)
        encoded = encode(text for pair in pairs for text in pair)
        matrix = [pair_features(encoded[source], encoded[target]) for source, target in pairs]
        partial = path.with_suffix(".partial.npy")
        np.save(partial, torch.stack(matrix).numpy())
        partial.replace(path)
    return torch.from_numpy(np.load(path))


def distances(matrix: Tensor, training: Tensor) -> Distances:
    mean, deviation = training.mean(dim=0), training.std(dim=0)
    sizes = [training.shape[1] - 2 * WIDTH, 2 * WIDTH]
    blocks = [((part - mean) / deviation).split(sizes, dim=1) for part in (matrix, training)]
    return Distances(
        *(
            torch.cdist(left, right).square_().div_(left.shape[1])
            for left, right in zip(*blocks, strict=True)
        )
    )


def ridge_weights(within: Distances, labels: Tensor, settings: Settings) -> Tensor:
    kernel = within.kernel(settings)
    kernel.diagonal().add_(settings.penalty)
    centred = (labels - labels.mean())[:, None]
    return torch.cholesky_solve(centred, torch.linalg.cholesky(kernel))[:, 0]


def choose_settings(matrix: Tensor, labels: Tensor, rows: list[Row]) -> Settings:
    """Triple or third one setting at a time while the cross-validated Pearson per pair rises."""
    documents = [row["group"] for row in rows]
    pairs = np.array([row["pair"] for row in rows])
    folds = [
        (kept, held, distances(matrix[kept], matrix[kept]), distances(matrix[held], matrix[kept]))
        for kept, held in GroupKFold(FOLDS).split(rows, groups=documents)
    ]

    def settings_at(powers: tuple[int, ...]) -> Settings:
        start = Settings(match_gamma=0.1, vector_gamma=0.1, penalty=1.0)
        return Settings(*(value * 3.0**power for value, power in zip(start, powers, strict=True)))

    @cache
    def quality(powers: tuple[int, ...]) -> float:
        settings, scores = settings_at(powers), torch.empty_like(labels)
        for kept, held, within, across in folds:
            weights = ridge_weights(within, labels[kept], settings)
            scores[held] = across.kernel(settings) @ weights + labels[kept].mean()
        both = np.stack([scores.numpy(), labels.numpy()])
        mean = fmean(np.corrcoef(both[:, pairs == pair])[0, 1] for pair in np.unique(pairs))
        print(f"{describe(settings)}: {mean:.4f}", file=sys.stderr, flush=True)
        return mean

    best = (0, 0, 0)
    while True:
        neighbours = [
            (*best[:axis], best[axis] + step, *best[axis + 1 :])
            for axis in range(len(best))
            for step in (-1, 1)
        ]
        # Smaller gains than this are noise.
        better = next((near for near in neighbours if quality(near) > quality(best) + 3e-4), None)
        if better is None:
            return settings_at(best)
        best = better


def describe(settings: Settings) -> str:
    return ", ".join(f"{name} {value:.3g}" for name, value in settings._asdict().items())


def training_sample(seed: int) -> list[list[Row]]:
    """Draw the training rows, grouped by language pair."""
    by_pair = rows_by_pair("mlqe-da", "train")
    pool = [{**row, "pair": pair} for pair, rows in by_pair.items() for row in rows]
    sample = random.Random(seed).sample(pool, TRAINING_ROWS)
    return [[row for row in sample if row["pair"] == pair] for pair in by_pair]


@torch.inference_mode()
def run(checkpoints: Path, seed: int) -> None:
    sample = training_sample(seed)
    rows = [row for part in sample for row in part]
    training = torch.cat([features(part, checkpoints) for part in sample])
    labels = torch.tensor([row["z"] for row in rows])
    settings = choose_settings(training, labels, rows)
    print(f"Chosen by cross-validation: {describe(settings)}", end="\n\n", flush=True)
    weights = ridge_weights(distances(training, training), labels, settings)
    for name, rated in RATED_SETS.items():
        by_pair = {}
        for pair, dev in rows_by_pair(name).items():
            scores = distances(features(dev, checkpoints), training).kernel(settings) @ weights
            by_pair[pair] = rated.correlate(scores.numpy(), dev)
        print_figures(f"pilot, {name}", {rated.correlation.__name__: with_mean(by_pair)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--checkpoints", type=Path, default=Path("build/pilot"), help="where features are kept"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    given = parser.parse_args()
    given.checkpoints.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(given.threads)
    with threadpool_limits(given.threads):
        run(given.checkpoints, given.seed)


if __name__ == "__main__":
    main()
