"""How the checks' verdicts bound a model's scores."""

from collections.abc import Collection, Sequence

from refree._util.arrays import Array
from refree.checks import TRANSLATION_CHECKS, Check, Verdict
from refree.records import RISK_DECIMALS
from refree.scale import Scale

FINE_COPY = "nothing-to-translate"

_FINE_COPY_FLOOR = 0.92
_FINE_COPY_RISK = 0.02
# The higher a rule's ceiling, the less sure it is: one of 0.5 leaves a risk of at least 0.9.
_DOUBT_PER_CEILING = 0.2
_ERRORS_OF_MEANING = frozenset(
    check.flag for check in TRANSLATION_CHECKS if check.changes_meaning and check.ceiling < 1
)
_ROWS_TO_OVERRULE = 3


def rules_of(checks: Sequence[Check]) -> tuple[str, ...]:
    """Return the names under which `Model.rules` lets these checks change a score."""
    flags = tuple(check.flag for check in checks)
    return (*flags, FINE_COPY) if any(check.finds_fine_copies for check in checks) else flags


RULES = rules_of(TRANSLATION_CHECKS)


def bounded(score: float, verdict: Verdict, scale: Scale, rules: Collection[str]) -> float:
    """Return the score, lowered to the verdict's ceiling or raised for a fine copy."""
    better, worse = (min, max) if scale.lower_is_better else (max, min)
    if verdict.ceiling < 1:
        # A warning sets no ceiling, so it must not let another check's ceiling apply.
        obeyed = any(one.flag in rules and one.severity == "error" for one in verdict.findings)
        return worse(score, scale.at(verdict.ceiling)) if obeyed else score
    if is_fine_copy(verdict, rules):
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


def bounded_risk(risk: float, verdict: Verdict, rules: Collection[str]) -> float:
    """Return the risk, rounded. An error of meaning raises it, and a fine copy lowers it."""
    if verdict.ceiling < 1:
        errors = {finding.flag for finding in verdict.findings if finding.severity == "error"}
        if any(flag in rules for flag in errors & _ERRORS_OF_MEANING):
            risk = 1 - (1 - risk) * _DOUBT_PER_CEILING * verdict.ceiling
    elif is_fine_copy(verdict, rules):
        risk = min(risk, _FINE_COPY_RISK)
    return round(risk, RISK_DECIMALS)


def is_fine_copy(verdict: Verdict, rules: Collection[str]) -> bool:
    return verdict.fine_as_copy and FINE_COPY in rules


def rules_borne_out(
    verdicts: Sequence[Verdict], labels: Array, scale: Scale, checks: Sequence[Check]
) -> tuple[str, ...]:
    """Return the rules, except those that most labels of the affected rows contradict."""
    always_kept = {check.flag for check in checks if not check.can_be_overruled}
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
        return rule in always_kept or sum(moved) < max(_ROWS_TO_OVERRULE, len(moved) / 2)

    return tuple(filter(holds, rules_of(checks)))
