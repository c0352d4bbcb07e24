"""The outputs that a network was trained to give. Each saved network names its own."""

from dataclasses import dataclass

from refree._util.storage import stored

ERROR_TAG = "bad"
"""The subword output from which error spans are made."""
# Further outputs that every network with a calibration has.
MAJOR_TAG, ACCURACY_TAG, OMITTED_TAG = "major", "accuracy", "omitted"
CHANGED = "changed"


@stored("network-heads")
@dataclass(frozen=True)
class Heads:
    """Each field maps an output's name to its description, in the order of the last layer's rows.

    Subword outputs are log-odds. One layer computes them at every position, so a name that is in
    both `target` and `source` is one output that was trained on both sides.
    """

    sentence: dict[str, str]
    target: dict[str, str]
    source: dict[str, str]

    @property
    def subword_names(self) -> list[str]:
        """The rows of the subword layer: the target's outputs, then the source's other ones."""
        return list(self.target | self.source)


FIRST_HEADS = Heads(
    sentence={
        "assessment": "direct assessment, standardised",
        "hter": "share of words that a post-editor would change",
        "mqm": "log of one plus the MQM penalty",
        "critical": "log-odds of a critical error",
        "changed": "log-odds that the meaning has changed",
        "confidence": "confidence that a translating system would have, standardised",
    },
    target={
        ERROR_TAG: "the subword is part of an error",
        "confidence": "confidence that a translating system would have in the subword",
    },
    source={ERROR_TAG: "the subword is mistranslated or left out"},
)
"""The outputs of every network saved before model format 4. Never change them: define new ones."""
