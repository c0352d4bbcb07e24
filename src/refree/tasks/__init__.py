"""The tasks. Each is a module with a `TASK` that follows `protocol.Task`."""

from collections.abc import Collection, Mapping
from importlib import import_module

from refree.errors import InputError
from refree.formats.inputs import Data
from refree.tasks.protocol import Task

_MODULES = ("translation", "similarity", "parse")

TASKS: dict[str, Task] = {name: import_module(f"{__name__}.{name}").TASK for name in _MODULES}
DEFAULT_TASK = TASKS[_MODULES[0]]


def find_task(name: str) -> Task:
    if name not in TASKS:
        raise InputError(f"there is no task '{name}'. Choose from {', '.join(TASKS)}.")
    return TASKS[name]


def implied_task(data: Data, options: Mapping[str, object]) -> Task | None:
    """Return the task that an input or its options can only be for, if there is one."""
    return next((task for task in TASKS.values() if task.recognises(data, options)), None)


def task_that_takes(options: Collection[str]) -> Task | None:
    """Return the first task that takes all of these options, which not every task does."""
    return next((task for task in TASKS.values() if task.options.issuperset(options)), None)


def refuse_foreign_options(task: Task, options: Mapping[str, object]) -> None:
    """Refuse an option that only other tasks take."""
    foreign = {name for other in TASKS.values() for name in other.options} - task.options
    for name in sorted(foreign):
        value = options.get(name)
        # The command line gives an empty tuple for a repeatable option that is left out.
        is_unset = value is None or value is False or (isinstance(value, tuple) and not value)
        if not is_unset:
            raise InputError(
                f"--{name.replace('_', '-')} is not for the task {task.name}. Leave it out."
            )
