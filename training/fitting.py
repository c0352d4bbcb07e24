"""Train a network on batches of examples."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from refree._util.arrays import Array
from refree.neural.architecture import Inputs, Outputs
from refree.neural.heads import ERROR_TAG
from training.network import TorchOperations
from training.plans import HEADS, SENTENCE_LOSS_WEIGHTS, SUBWORD_LOSS_WEIGHTS, Plan
from training.tensors import Encoded, padded

_LOG_ODDS = ("critical", "changed", "risk")
_WARM_UP_STEPS = 50
_TYPICAL_ROW = 50
_CHECKPOINT_SECONDS = 120

Forward = Callable[[Inputs], Outputs]


def fit(
    ops: TorchOperations,
    forward: Forward,
    plan: Plan,
    batches: Iterable[Sequence[Encoded]],
    words: Array,
    checkpoint: Path,
) -> None:
    """Train in place, going on from the checkpoint if there is one."""
    optimiser = _optimiser(ops, plan)
    first = 0
    if checkpoint.exists():
        state = torch.load(checkpoint, ops.device)
        for name, weight in ops.weights.items():
            weight.data.copy_(state["weights"][name])
        optimiser.load_state_dict(state["optimiser"])
        first = state["step"]
    saved, losses = time.monotonic(), []
    for step, rows in enumerate(islice(batches, first, None), first + 1):
        share = min(step / _WARM_UP_STEPS, 1, (plan.steps + 1 - step) / plan.decay_steps)
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * share
        arrays = padded(rows)
        outputs = forward(ops.inputs(arrays, words))
        labels = {name: torch.as_tensor(a, device=ops.device) for name, a in arrays.items()}
        # Each row counts the same, however many fit in its batch.
        total = _sentence_loss(outputs, labels) + _subword_loss(outputs, labels)
        loss = total * _TYPICAL_ROW / plan.batch_subwords
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(ops.weights.values(), 4.0)
        optimiser.step()
        losses.append(loss.item())
        if time.monotonic() - saved > _CHECKPOINT_SECONDS or step == plan.steps:
            print(f"step {step:,} of {plan.steps:,}: loss {np.mean(losses):.3f}", flush=True)
            state = {"weights": ops.weights, "optimiser": optimiser.state_dict(), "step": step}
            torch.save(state, checkpoint.with_suffix(".partial"))
            checkpoint.with_suffix(".partial").replace(checkpoint)
            saved, losses = time.monotonic(), []


@torch.no_grad()
def widen_ranges(
    ops: TorchOperations,
    forward: Callable[[Inputs], object],
    batches: Iterable[Mapping[str, Array]],
    words: Array,
) -> None:
    """Make the range of each rounded input hold what it is in these batches."""
    ops.peaks = {}
    for batch in batches:
        forward(ops.inputs(batch, words))
    for name, peaks in ops.peaks.items():
        # A unit that was quiet in this sample may not be on other text.
        floor = np.quantile(peaks, 0.9 if name.endswith(".out") else 0.6)
        ops.ranges[name] = np.maximum(ops.ranges.get(name, floor), peaks)
    ops.peaks = None


def _optimiser(ops: TorchOperations, plan: Plan) -> torch.optim.Optimizer:
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for name, weight in ops.weights.items():
        if name.endswith((".up", ".down")):
            rate = 5 * plan.encoder_rate
        else:
            rate = plan.encoder_rate if name.startswith("encoder.") else plan.rate
        decay = 0.05 if weight.ndim > 1 else 0
        groups.setdefault((rate, decay), []).append(weight)
    return torch.optim.AdamW(
        [
            {"params": own, "peak": rate, "weight_decay": decay}
            for (rate, decay), own in groups.items()
        ],
        betas=(0.9, 0.98),
        fused=True,
    )


def _sentence_loss(outputs: Outputs, labels: Mapping[str, Tensor]) -> Tensor:
    """An output anywhere within its bounds costs nothing."""
    total = 0
    for column, name in enumerate(HEADS.sentence):
        found, bounds = outputs.sentence[:, 0, column], labels["bounds"][:, column]
        low, high = bounds.nan_to_num().unbind(1)
        if name in _LOG_ODDS:
            losses = _cross_entropy(found, low)
        else:
            nearest = found.detach().clamp(low, high)
            losses = 2 * functional.huber_loss(found, nearest, reduction="none", delta=1.5)
        if name == "assessment":
            losses = losses * labels["assessment_weights"]
        total += SENTENCE_LOSS_WEIGHTS[name] * losses[~bounds[:, 0].isnan()].sum()
    return total


def _subword_loss(outputs: Outputs, labels: Mapping[str, Tensor]) -> Tensor:
    total = 0
    for column, name in enumerate(HEADS.subword_names):
        tags = labels["tags"][..., column]
        losses = _cross_entropy(outputs.subwords[..., column], tags.nan_to_num())
        losses = losses * labels["tag_weights"][:, None]
        if name == ERROR_TAG:
            losses = losses * torch.where(tags > 0, labels["error_weights"][:, None], 1)
        total += SUBWORD_LOSS_WEIGHTS[name] * losses[~tags.isnan()].sum()
    return total


def _cross_entropy(log_odds: Tensor, wanted: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(log_odds, wanted, reduction="none")
