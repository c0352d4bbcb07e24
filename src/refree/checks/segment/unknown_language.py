"""Languages and scripts that the model's encoder does not know."""

from collections.abc import Iterator

import numpy as np

from refree.checks.batch import Batch
from refree.checks.check import NO_CAP, Check, Fault, quoted
from refree.checks.shared.language_facts import twins, usual_code
from refree.checks.shared.language_identification import (
    CLEAR_LEAD,
    NO_LANGUAGE,
    SAMPLE_CHARACTERS,
    SURE_LEAD,
    columns_of,
    evidence_of,
    lead_of,
    rough_evidence_of_both_sides,
    script_mask,
)
from refree.checks.shared.words import words_of
from refree.records import SIDES
from refree.text.languages import identifier


def find(batch: Batch) -> Iterator[Fault]:
    if batch.known_languages is None:
        return
    known = frozenset(map(usual_code, batch.known_languages))
    if batch.languages is None:
        yield from _detected(known, batch)
    elif unknown := [code for code in batch.languages if code and usual_code(code) not in known]:
        message = f"the model does not know {quoted(unknown)}"
        yield from (Fault(row, message) for row in range(len(batch.segments)))


def _detected(known: frozenset[str], batch: Batch) -> Iterator[Fault]:
    letters = batch.counts.letters
    in_unknown_script = letters[:, ~script_mask(known)].sum(axis=1) > 0.5 * letters.sum(axis=1)
    for text in np.flatnonzero(in_unknown_script).tolist():
        yield Fault(text // 2, f"the model does not know the script of the {SIDES[text % 2]}")
    # Twins of a known language cannot be told from it.
    unknown = ~columns_of(frozenset([NO_LANGUAGE]).union(*map(twins, known)))
    suspicious = lead_of(batch.once(rough_evidence_of_both_sides), unknown) > CLEAR_LEAD
    for text in np.flatnonzero(suspicious & ~in_unknown_script).tolist():
        evidence = evidence_of(words_of(batch.texts[text][:SAMPLE_CHARACTERS]))
        if evidence is not None and lead_of(evidence, unknown) >= SURE_LEAD:
            language = identifier().languages[evidence.argmax()]
            message = f"the {SIDES[text % 2]} reads as `{language}`, which the model does not know"
            yield Fault(text // 2, message)


CHECK = Check(
    flag="unknown-language",
    severity="warning",
    ceiling=NO_CAP,
    message="the model does not know the language, so its score means little",
    find=find,
    blames_target=False,
)
