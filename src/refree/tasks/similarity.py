"""The task `similarity`: how close in meaning are two sentences, in one language or two?"""

from refree.tasks.text_pairs import TextPairTask

TASK = TextPairTask(
    "similarity",
    checks=("empty",),
    example=("Good morning.", "A good morning to you."),
    may_share_language=True,
)
