"""Terms of the source whose translation in the glossary the target lacks."""

from collections.abc import Iterator

from refree.checks.batch import Batch
from refree.checks.check import NO_CAP, Check, Fault, quoted


def find(batch: Batch) -> Iterator[Fault]:
    for row, use in batch.terms.items():
        for term, ranges in use.missing:
            name = quoted([term.source.text])
            if term.is_name:
                message = f"{name} must stay as it is"
            else:
                choices = " or ".join(quoted([one.text]) for one in term.translations)
                message = f"{name} should be {choices}"
            yield Fault(row, message, source=ranges, in_original=True)


CHECK = Check(
    flag="missing-term",
    # Terms are matched by their stems, so an irregular form can be a false alarm.
    severity="warning",
    ceiling=NO_CAP,
    message="the target lacks the glossary's translation of a term",
    find=find,
    needs_text=False,
)
