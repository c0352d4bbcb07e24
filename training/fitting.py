"""Fit a network to the pooled examples, and to a teacher if it has one."""

import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from refree.neural.architecture import Inputs, Outputs
from training.network import Network
from training.plans import HEADS, Plan
from training.tensors import Array, Tensors

_ODDS = [name in ("critical", "changed") for name in HEADS.sentence]
_SUMMARY_WEIGHT = 0.02
_CHECKPOINT_SECONDS = 300
_SAMPLE_ROWS = 2000

Batch = dict[str, Tensor]


def fit(
    network: Network,
    plan: Plan,
    examples: Tensors,
    words: Tensor,
    checkpoint: Path,
    taught: Array | None = None,
) -> None:
    """Train in place, going on from the checkpoint if there is one.

    `taught` has a teacher's sentence outputs for each pooled example, or NaN. The teacher's summary
    follows them if the network started as the teacher.
    """
    batches = schedule(plan, examples)
    optimiser = _optimiser(network, plan)
    first, saved = 0, time.monotonic()
    if checkpoint.exists():
        state = torch.load(checkpoint, network.device)
        network.assign(state["weights"])
        optimiser.load_state_dict(state["optimiser"])
        first = state["step"]
    scales = torch.tensor(plan.sentence_weights, device=network.device)
    odds = torch.tensor(_ODDS, device=network.device)
    network.learning = True
    for step, arrays in enumerate(examples.padded(batches[first:]), first):
        progress = (step + 1) / len(batches)
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * min(progress / 0.05, (1 - progress) / 0.95)
        inputs, batch = _load(arrays, words)
        outputs = network(inputs)
        # Each row counts the same, however many fit in its batch.
        share = len(arrays["ids"]) * 55 / plan.batch_subwords
        loss = share * (_sentence_losses(outputs, batch, odds) * scales).sum(1).mean()
        loss = loss + plan.tag_weight * _subword_loss(outputs, batch)
        if taught is not None:
            wanted = torch.as_tensor(taught[arrays["indices"]], device=network.device)
            imitation = _imitation(outputs, wanted, scales * torch.where(odds, 0.1, 1))
            loss = loss + plan.teacher_weight * share * imitation
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.weights.values(), 2.0)
        optimiser.step()
        if time.monotonic() - saved > _CHECKPOINT_SECONDS:
            print(f"step {step + 1:,} of {len(batches):,}: loss {loss.item():.3f}", flush=True)
            state = {"weights": network.weights, "step": step + 1}
            partial = checkpoint.with_suffix(".partial")
            torch.save(state | {"optimiser": optimiser.state_dict()}, partial)
            partial.replace(checkpoint)
            saved = time.monotonic()
    network.learning = False


@torch.no_grad()
def predict(network: Network, examples: Tensors, rows: Array, words: Tensor) -> dict[str, Array]:
    """Return the rows' sentence outputs, and each tagged target subword's row, tag and log-odds."""
    batches = examples.group(rows, 2000, np.random.default_rng(0))
    sentence, tags = np.zeros((len(examples.lengths), len(HEADS.sentence)), np.float32), []
    for own, arrays in zip(batches, examples.padded(batches), strict=True):
        outputs = network(_load(arrays, words)[0])
        sentence[own] = outputs.sentence[:, 0].cpu().numpy()
        known = (arrays["bad"] >= 0) & (arrays["target"][..., 0] > 0)
        odds = outputs.subwords[..., 0].cpu().numpy()
        tags.append(np.column_stack([own[known.nonzero()[0]], arrays["bad"][known], odds[known]]))
    return {"sentence": sentence[rows], "tags": np.concatenate(tags)}


def sample_inputs(
    examples: Tensors, rows: Array, words: Tensor, *, odd_share: float = 0
) -> Iterator[Inputs]:
    """Yield some of the rows. A share of the batches get random words, as of unknown languages."""
    draw = np.random.default_rng(0)
    rows = draw.choice(rows, _SAMPLE_ROWS)
    for index, arrays in enumerate(examples.padded(examples.group(rows, 1500, draw))):
        if index * odd_share % 1 < odd_share:
            others = draw.integers(len(words), size=arrays["ids"].shape)
            arrays["ids"] = np.where(draw.random(others.shape) < 0.5, others, arrays["ids"])
        yield _load(arrays, words)[0]


@torch.no_grad()
def measure_ranges(network: Network, examples: Tensors, words: Tensor) -> dict[str, Array]:
    """Return the range within which each input of each product will be rounded."""
    peaks: dict[str, Array] = {}
    rows = np.flatnonzero(~examples.held_out)
    for inputs in sample_inputs(examples, rows, words, odd_share=0.25):
        present = (inputs.source + inputs.target)[..., 0] > 0
        for name, (x, _) in network.watched(inputs)[1].items():
            peak = x[present].float().abs().amax(0).cpu().numpy()
            peaks[name] = np.maximum(peaks.get(name, 1e-3), peak)
    # A unit that was quiet in this sample may not be on other text.
    floors = {
        name: np.quantile(p, 0.9 if name.endswith(".out") else 0.6) for name, p in peaks.items()
    }
    return {f"{n}.ranges": np.maximum(peaks[n], floors[n]).astype(np.float16) for n in peaks}


def schedule(plan: Plan, examples: Tensors) -> list[Array]:
    """Spread each kind's passes evenly over the run."""
    draw, rows, times = np.random.default_rng(plan.seed), [], []
    left_out = [
        pair for pair in set(examples.pairs.tolist()) if set(pair.split("-")) & set(plan.without)
    ]
    usable = ~examples.held_out & ~np.isin(examples.pairs, left_out)
    for kind, passes in plan.passes.items():
        own = np.flatnonzero((examples.kinds == kind) & usable)
        repeated = np.concatenate([draw.permutation(own) for _ in range(int(passes) + 1)])
        rows.append(repeated[: int(passes * len(own))])
        times.append(np.linspace(0, 1, len(rows[-1])))
    ordered = np.concatenate(rows)[np.argsort(np.concatenate(times))]
    return examples.group(ordered, plan.batch_subwords, draw)


def _optimiser(network: Network, plan: Plan) -> torch.optim.Optimizer:
    groups: dict[tuple[float, float], list[Any]] = {}
    for name, weight in network.weights.items():
        rate = 5 * plan.encoder_rate if name.endswith((".up", ".down")) else plan.rate
        rate = plan.encoder_rate if name in network.public else rate
        groups.setdefault((rate, 0.05 if weight.ndim > 1 else 0), []).append(weight)
    return torch.optim.AdamW(
        [
            {"params": own, "peak": rate, "weight_decay": decay}
            for (rate, decay), own in groups.items()
        ],
        betas=(0.9, 0.98),
        fused=True,
    )


def _load(arrays: Mapping[str, Array], words: Tensor) -> tuple[Inputs, Batch]:
    batch = {
        name: torch.as_tensor(a).to(words.device, non_blocking=True) for name, a in arrays.items()
    }
    return Inputs(words[batch["ids"]], *(batch[name] for name in Inputs._fields[1:])), batch


def _sentence_losses(outputs: Outputs, batch: Batch, odds: Tensor) -> Tensor:
    """An output anywhere within its bounds costs nothing."""
    found, known = outputs.sentence[:, 0], ~batch["bounds"][..., 0].isnan()
    low, high = batch["bounds"].nan_to_num().unbind(2)
    misses = 2 * functional.huber_loss(
        found, found.detach().clamp(low, high), reduction="none", delta=1.5
    )
    losses = torch.where(odds, _cross_entropy(found, low), misses) * known
    return torch.cat([losses[:, :1] * batch["weights"][:, None], losses[:, 1:]], 1)


def _imitation(outputs: Outputs, wanted: Tensor, scales: Tensor) -> Tensor:
    found = torch.cat([outputs.sentence, outputs.summary], 2)[:, 0, : wanted.shape[1]]
    gaps = (found - wanted.nan_to_num()).square() * ~wanted.isnan()
    of_sentence, of_summary = gaps[:, : len(scales)], gaps[:, len(scales) :]
    return (of_sentence @ scales + _SUMMARY_WEIGHT * of_summary.sum(1)).mean()


def _subword_loss(outputs: Outputs, batch: Batch) -> Tensor:
    wanted = torch.stack([batch["bad"].float(), batch["confidence"] / 100], 2)
    return (_cross_entropy(outputs.subwords, wanted.clamp(0)) * (wanted >= 0)).sum(2).mean()


def _cross_entropy(odds: Tensor, wanted: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(odds, wanted, reduction="none")
