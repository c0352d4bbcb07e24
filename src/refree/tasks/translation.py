"""The task `translation`: how good is a translation of its source?"""

from refree.checks import TRANSLATION_CHECKS
from refree.tasks.text_pairs import PAIR_OPTIONS, TextPairTask

TASK = TextPairTask(
    "translation",
    checks=TRANSLATION_CHECKS,
    example=("Good morning, 1.", "Guten Morgen, 1."),
    options=PAIR_OPTIONS | {"glossary"},
    has_errors=True,
)
