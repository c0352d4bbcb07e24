"""A sequence-to-sequence model from Hugging Face or a folder, with its uncertainty."""

import os
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from refree._util.arrays import Array
from refree._util.extras import optional
from refree.errors import TranslatorError
from refree.records import SIDES, Translation
from refree.text.characters import as_text
from refree.text.language_tags import language_of
from refree.text.tokens import tokenise

_CHUNK_TEXTS, _BATCH_SUBWORDS, _MOST_TOKENS = 128, 800, 80


class NeuralModel:
    """It translates greedily. The scores are those of Fomicheva et al. (2020)."""

    score_names = ("log_probability", "spread", "entropy", "least_log_probability")

    def __init__(self, name: str, source: str, target: str) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        _, library = (optional(module, "neural") for module in ("torch", "transformers"))
        try:
            self._tokeniser = library.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            self._model = library.AutoModelForSeq2SeqLM.from_pretrained(
                name, trust_remote_code=False
            ).eval()
        except (OSError, ValueError) as error:
            reason = " ".join(str(error).split())
            raise TranslatorError(f"cannot load the translator {name}: {reason}") from error
        self._name, self._prefix = name, self._prefix_for(name, source, target)

    @property
    def identity(self) -> str:
        files = sorted(Path(self._name).glob("*")) if Path(self._name).is_dir() else []
        states = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        revision = getattr(self._model.config, "_commit_hash", None)
        return f"neural {self._name} {revision} {states} {self._prefix}"

    def translate(self, texts: Sequence[str], threads: int | None) -> Iterator[list[Translation]]:
        import torch

        if threads:
            torch.set_num_threads(threads)
        for first in range(0, len(texts), _CHUNK_TEXTS):
            pieces = _in_pieces(texts[first : first + _CHUNK_TEXTS])
            found = iter(self._generate([piece for own in pieces for piece in own]))
            yield [_joined([next(found) for _ in own]) for own in pieces]

    def _prefix_for(self, name: str, source: str, target: str) -> str:
        """T5 is told its task. A model of one pair must not be for the other direction."""
        tasks = getattr(self._model.config, "task_specific_params", None) or {}
        prefixes = {
            key.removeprefix("translation_").replace("_to_", "-"): task["prefix"]
            for key, task in tasks.items()
            if key.startswith("translation_") and "prefix" in task
        }
        own = [language_of(getattr(self._tokeniser, f"{side}_lang", None) or "") for side in SIDES]
        is_reversed = own == [target, source]
        pairs = list(prefixes) or ([f"{target}-{source}"] if is_reversed else [])
        if pairs and f"{source}-{target}" not in pairs:
            raise TranslatorError(
                f"{name} translates {', '.join(pairs)}, and the targets must go {source}-{target}. "
                "Name a model for that direction."
            )
        return prefixes.get(f"{source}-{target}", "")

    def _generate(self, texts: Sequence[str]) -> list[tuple[str, Array]]:
        """Return each translation with its subwords' log probabilities and entropies."""
        inputs = self._tokeniser([self._prefix + text for text in texts], truncation=True).input_ids
        order = sorted(range(len(texts)), key=lambda row: -len(inputs[row]))
        found: dict[int, tuple[str, Array]] = {}
        while order:
            size = max(_BATCH_SUBWORDS // len(inputs[order[0]]), 1)
            rows, order = order[:size], order[size:]
            found |= dict(zip(rows, self._batch([inputs[row] for row in rows]), strict=True))
        return [found[row] for row in range(len(texts))]

    def _batch(self, inputs: list[list[int]]) -> Iterator[tuple[str, Array]]:
        import torch

        steps, limits = [], [2 * len(ids) + 10 for ids in inputs]

        def watch(_: Any, scores: Any) -> Any:
            logs = scores.log_softmax(-1)
            steps.append(torch.stack([logs.amax(-1), torch.special.entr(logs.exp()).sum(-1)], 1))
            return scores

        # A model's own settings would otherwise bring a beam, sampling or a forced end.
        greedy = {
            "num_beams": 1,
            "do_sample": False,
            "forced_eos_token_id": None,
            "max_length": max(limits) + 1,
        }
        padded = self._tokeniser.pad({"input_ids": inputs}, return_tensors="pt")
        with torch.inference_mode():
            outputs = self._model.generate(**padded, **greedy, logits_processor=[watch])[
                :, 1:
            ].tolist()
        for ids, limit, scores in zip(outputs, limits, torch.stack(steps, 1).numpy(), strict=True):
            end = min(
                [*ids, self._tokeniser.eos_token_id].index(self._tokeniser.eos_token_id) + 1, limit
            )
            yield self._tokeniser.decode(ids[:end], skip_special_tokens=True), scores[:end]


def _in_pieces(texts: Sequence[str]) -> list[list[str]]:
    """Models of sentences drop what follows the first few lines of a page."""
    tokens, found = tokenise(texts), []
    for text, ends in zip(texts, pairwise(tokens.keys.offsets.tolist()), strict=True):
        pieces = tokens.pieces(*ends, _MOST_TOKENS)
        spans = (slice(tokens.starts[piece.start], tokens.ends[piece.stop - 1]) for piece in pieces)
        found.append([as_text(tokens.characters.values[span]) for span in spans] or [text])
    return found


def _joined(pieces: Sequence[tuple[str, Array]]) -> Translation:
    logs, entropies = np.concatenate([scores for _, scores in pieces]).T
    scores = logs.mean(), logs.std(), entropies.mean(), logs.min()
    return Translation(
        " ".join(text for text, _ in pieces), tuple(round(float(s), 3) for s in scores)
    )
