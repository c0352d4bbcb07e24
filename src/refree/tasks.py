"""What a segment holds in each task."""

from dataclasses import dataclass

from refree.errors import InputError


@dataclass(frozen=True)
class Task:
    name: str
    may_share_language: bool
    """Whether both sides can be in one language, and so draw on one monolingual corpus."""


TASKS = {
    task.name: task
    for task in (
        Task("translation", may_share_language=False),
        Task("similarity", may_share_language=True),
    )
}


def find_task(name: str) -> Task:
    if name not in TASKS:
        raise InputError(f"there is no task '{name}'. Choose from {', '.join(TASKS)}.")
    return TASKS[name]
