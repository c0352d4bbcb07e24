"""The limits on a model's estimates, past which a segment fails."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from refree._util.progress import note
from refree.errors import InputError
from refree.records import Estimate, Finding

if TYPE_CHECKING:
    from refree.model.scoring import Scorer

HIGH_RISK, LOW_SCORE, HIGH_SCORE = "high-risk", "low-score", "high-score"
THRESHOLD_FLAGS = {
    HIGH_RISK: "the risk of a major error is above --max-risk",
    LOW_SCORE: "the score is below --min-score",
    HIGH_SCORE: "the score is above --max-score",
}


@dataclass(frozen=True)
class Thresholds:
    max_risk: float | None = None
    min_score: float | None = None
    max_score: float | None = None

    def __post_init__(self) -> None:
        if self.max_risk is not None and not 0 <= self.max_risk <= 1:
            raise InputError(
                f"--max-risk is {self.max_risk:g}. Give a probability from 0 to 1, such as 0.5."
            )
        if not all(math.isfinite(score or 0) for score in (self.min_score, self.max_score)):
            raise InputError("--min-score and --max-score need a plain number, such as 60.")

    @property
    def flags(self) -> set[str]:
        """Those that it can raise; empty if no threshold is set."""
        limits = {HIGH_RISK: self.max_risk, LOW_SCORE: self.min_score, HIGH_SCORE: self.max_score}
        return {flag for flag, limit in limits.items() if limit is not None}

    def check_against(self, scorer: "Scorer") -> None:
        """Refuse a threshold that would let this model's worst segments pass."""
        if self.max_risk is not None:
            scorer.require_risk("--max-risk")
        scale = scorer.model.scale
        limits = {"--min-score": self.min_score, "--max-score": self.max_score}
        right, wrong = reversed(limits) if scale.lower_is_better else limits
        if limits[wrong] is not None:
            raise InputError(
                f"for this model {scale.direction}, so {wrong} would fail the best segments. "
                f"Use {right}."
            )
        limit = limits[right]
        if limit is None:
            return
        if not 0.01 < (limit - scale.lowest) / (scale.highest - scale.lowest) < 1:
            scores = f"{scale.lowest:g} to {scale.highest:g}"
            note(f"This model's scores run from {scores}; check {right}.")

    def findings(self, estimate: Estimate) -> Iterator[Finding]:
        risk, score = estimate.risk, estimate.score
        if risk is not None and self.max_risk is not None and risk > self.max_risk:
            message = f"the risk of a major error is {risk:g}, above {self.max_risk:g}"
            yield Finding(HIGH_RISK, "error", message)
        if score is None:
            return
        if self.min_score is not None and score < self.min_score:
            yield Finding(LOW_SCORE, "error", f"the score is {score:g}, below {self.min_score:g}")
        if self.max_score is not None and score > self.max_score:
            yield Finding(HIGH_SCORE, "error", f"the score is {score:g}, above {self.max_score:g}")
