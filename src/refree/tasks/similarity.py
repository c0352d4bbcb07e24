"""The task `similarity`: how close in meaning are two sentences, in one language or two?"""

from refree.checks import TEXT_CHECKS
from refree.tasks.text_pairs import TextPairTask

TASK = TextPairTask(
    "similarity",
    checks=TEXT_CHECKS,
    example=("Good morning.", "A good morning to you."),
    may_share_language=True,
)
