"""How the checks' verdicts bound a model's scores."""

from collections.abc import Collection, Sequence

from refree._util.arrays import Array
from refree.checks import FLAGS, TRANSLATION_CHECKS, Verdict
from refree.scale import Scale

FINE_COPY = "nothing-to-translate"
RULES = (*FLAGS, FINE_COPY)

_FINE_COPY_FLOOR = 0.92
_ROWS_TO_OVERRULE = 3
_ALWAYS_KEPT = {check.flag for check in TRANSLATION_CHECKS if not check.can_be_overruled}


def bounded(score: float, verdict: Verdict, scale: Scale, rules: Collection[str]) -> float:
    """Return the score, lowered to the verdict's ceiling or raised for a fine copy."""
    better, worse = (min, max) if scale.lower_is_better else (max, min)
    if verdict.ceiling < 1:
        obeyed = any(flag in rules for flag in verdict.flags)
        return worse(score, scale.at(verdict.ceiling)) if obeyed else score
    if verdict.fine_as_copy and FINE_COPY in rules:
        return better(score, scale.at(_FINE_COPY_FLOOR))
    return score


def bounded_estimate(
    predicted: Sequence[float], verdict: Verdict, scale: Scale, rules: Collection[str]
) -> tuple[float, float, float]:
    """Return a score and its interval, rounded. A check that moves the one moves the other."""
    score, low, high = predicted
    if verdict.findings or verdict.fine_as_copy:
        shift = bounded(score, verdict, scale, rules) - score
        score, low, high = scale.clip([score + shift, low + shift, high + shift]).tolist()
    return round(score, scale.decimals), round(low, scale.decimals), round(high, scale.decimals)


def rules_borne_out(verdicts: Sequence[Verdict], labels: Array, scale: Scale) -> tuple[str, ...]:
    """Return the rules, except those that most labels of the affected rows contradict."""
    touched = [
        (verdict, label)
        for verdict, label in zip(verdicts, labels.tolist(), strict=True)
        if verdict.ceiling < 1 or verdict.fine_as_copy
    ]

    def holds(rule: str) -> bool:
        moved = [
            bounded(label, verdict, scale, [rule]) != label
            for verdict, label in touched
            if (verdict.fine_as_copy if rule == FINE_COPY else rule in verdict.flags)
        ]
        return rule in _ALWAYS_KEPT or sum(moved) < max(_ROWS_TO_OVERRULE, len(moved) / 2)

    return tuple(filter(holds, RULES))
