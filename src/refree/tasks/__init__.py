"""What a segment holds in each task, and how it is read."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from refree.errors import InputError
from refree.formats.reading import Reading
from refree.formats.treebanks.parses import ParseReading


@dataclass(frozen=True)
class Task:
    name: str
    may_share_language: bool
    """Whether both sides can be in one language, and so draw on one monolingual corpus."""
    reader: type[Reading] = Reading

    @property
    def has_target(self) -> bool:
        return self.reader is Reading

    def reading(self, options: Mapping[str, Any]) -> Reading:
        """The options are the fields of `Reading` or `ParseReading`. None is one not given."""
        given = {name: value for name, value in options.items() if value is not None}
        if self.has_target:
            self.refuse({name: given.get(name) for name in _OF_PARSES})
        return self.reader(**given)

    def refuse(self, options: Mapping[str, Any]) -> None:
        """Refuse any of these options that is given."""
        for name, value in options.items():
            if value is not None and value is not False:
                raise InputError(
                    f"--{name.replace('_', '-')} is not for the task {self.name}. Leave it out."
                )


TRANSLATION = Task("translation", may_share_language=False)
PARSING = Task("parse", may_share_language=True, reader=ParseReading)
TASKS = {
    task.name: task
    for task in (
        TRANSLATION,
        Task("similarity", may_share_language=True),
        PARSING,
    )
}

_OF_PARSES = ("second_parse", "parser_scores", "tokenised")


def find_task(name: str) -> Task:
    if name not in TASKS:
        raise InputError(f"there is no task '{name}'. Choose from {', '.join(TASKS)}.")
    return TASKS[name]
