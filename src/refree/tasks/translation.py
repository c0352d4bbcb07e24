"""The task `translation`: how good is a translation of its source?"""

from refree.checks.score_caps import RULES
from refree.tasks.text_pairs import PAIR_OPTIONS, TextPairTask

TASK = TextPairTask(
    "translation",
    checks=RULES,
    example=("Good morning, 1.", "Guten Morgen, 1."),
    options=PAIR_OPTIONS | {"glossary"},
)
