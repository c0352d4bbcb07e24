"""Recipes: which features and learners make a model. The built-in ones are TOML files too."""

import os
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from refree._util.version import __version__
from refree.errors import InputError
from refree.features.families import FAMILIES
from refree.formats.streams import PathLike, read_lines
from refree.learning.learners import LEARNERS
from refree.learning.validation import CRITERIA, Tuning
from refree.neural.network import PRETRAINED
from refree.records import SIDES
from refree.selection.fda import Fda5
from refree.selection.interpretants import Budget
from refree.tasks import TASKS, find_task

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}

_TUNING = {"learners": [str], "stack": bool, "folds": int, "criterion": str, "widen": bool}
_BUDGET = {"words": int, "lm_words": int, "splits": int}
_FDA = {setting.name: setting.type for setting in fields(Fda5)}
_SETTINGS = {name for learner in LEARNERS.values() for name in learner.axes(100, 100, 1)}
_KEYS: dict[str, Any] = {
    "description": str,
    "extends": str,
    "task": str,
    "families": [str],
    "optional": [str],
    "sides": [str],
    "columns": [str],
    "pretrained": str,
    **_TUNING,
    "grid": {name: [float] for name in sorted(_SETTINGS)},
    "selection": _BUDGET | _FDA,
}
_KEYS["for"] = dict.fromkeys(TASKS, _KEYS.copy())
_MAY_BE_EMPTY = ("families", "optional", "columns", "sides")
_KINDS = {str: "text", bool: "true or false", int: "a whole number", float: "a number"}


@dataclass(frozen=True)
class Recipe:
    name: str = ""
    description: str = ""
    task: str = "translation"
    families: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    """Families that are used only if an option that they need is given."""
    sides: tuple[str, ...] = SIDES
    """The texts that features may look at."""
    columns: tuple[str, ...] = ()
    """Numeric input columns to use as features."""
    pretrained: str = "base"
    """The model that the family `pretrained` runs."""
    tuning: Tuning = field(default_factory=Tuning)
    selection: Budget = field(default_factory=Budget)


def load_recipe(recipe: "Recipe | PathLike", task: str | None = None) -> Recipe:
    """Load a built-in recipe by name, or a TOML file, for the given task or else its own."""
    if task:
        task = find_task(task).name
    if isinstance(recipe, Recipe):
        return replace(recipe, task=task or recipe.task)
    name = os.fspath(recipe)
    if name not in BUILT_IN and not Path(name).is_file():
        raise InputError(f"there is no recipe '{name}'. Name {', '.join(BUILT_IN)} or a TOML file.")
    text = "".join(read_lines(BUILT_IN.get(name, name)))
    try:
        return _recipe(Path(name).stem, tomllib.loads(text), task)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{name}: not TOML: {error}. Correct that line.") from error
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def catalogue() -> dict[str, Any]:
    """List the tasks, families and learners that a recipe can use, and the built-in recipes."""
    return {
        "version": __version__,
        "tasks": list(TASKS),
        "pretrained": list(PRETRAINED),
        "recipes": {name: load_recipe(name).description for name in BUILT_IN},
        "families": {name: family.summary for name, family in FAMILIES.items()},
        "learners": list(LEARNERS),
    }


def _recipe(name: str, table: dict[str, Any], task: str | None) -> Recipe:
    _check_types(table, _KEYS, "the recipe")
    task = task or table.get("task")
    recipe = _changed(Recipe(task=task or Recipe.task), table, task)
    recipe = _changed(recipe, table.get("for", {}).get(recipe.task, {}), recipe.task)
    _check(recipe)
    return replace(recipe, name=name, description=table.get("description", ""))


def _changed(base: Recipe, table: dict[str, Any], task: str | None) -> Recipe:
    if "extends" in table:
        _check_choices("built-in recipe", [table["extends"]], BUILT_IN)
        base = load_recipe(table["extends"], task)

    def pick(source: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
        return {key: source[key] for key in names if key in source}

    selection = table.get("selection", {})
    fda = replace(base.selection.fda, **pick(selection, _FDA))
    return replace(
        base,
        families=tuple(dict.fromkeys([*base.families, *table.get("families", [])])),
        optional=tuple(table.get("optional", base.optional)),
        sides=tuple(table.get("sides", base.sides)),
        columns=tuple(dict.fromkeys([*base.columns, *table.get("columns", [])])),
        pretrained=table.get("pretrained", base.pretrained),
        tuning=replace(base.tuning, **pick(table, [*_TUNING, "grid"])),
        selection=replace(base.selection, fda=fda, **pick(selection, _BUDGET)),
    )


def _check(recipe: Recipe) -> None:
    _check_choices("task", [recipe.task], TASKS)
    _check_choices("feature family", recipe.families + recipe.optional, FAMILIES)
    _check_choices("side", recipe.sides, SIDES)
    if recipe.families and not recipe.sides:
        raise InputError("families need text. Give `sides`, or only `columns`.")
    _check_choices("learner", recipe.tuning.learners, LEARNERS)
    _check_choices("criterion", [recipe.tuning.criterion], CRITERIA)
    if not (recipe.families or recipe.columns):
        raise InputError("it has no features. Give it `families`, `columns` or `extends`.")
    if recipe.tuning.folds < 2:
        raise InputError("`folds` must be 2 or more.")
    if not all(value > 0 for values in recipe.tuning.grid.values() for value in values):
        raise InputError("the values under [grid] must be above 0.")


def _check_types(value: Any, expected: Any, name: str) -> None:
    if isinstance(expected, dict):
        if not isinstance(value, dict):
            raise InputError(f"{name} must be a table.")
        _check_choices("key", value, expected)
        for key, item in value.items():
            _check_types(item, expected[key], f"`{key}`")
    elif isinstance(expected, list):
        if not isinstance(value, list) or not (value or name.strip("`") in _MAY_BE_EMPTY):
            raise InputError(f"{name} must be a list that is not empty.")
        for item in value:
            _check_types(item, expected[0], f"each of {name}")
    elif type(value) is not expected and (type(value), expected) != (int, float):
        raise InputError(f"{name} must be {_KINDS[expected]}, not {value!r}.")


def _check_choices(what: str, names: Iterable[str], choices: Iterable[str]) -> None:
    for name in names:
        if name not in choices:
            raise InputError(f"there is no {what} '{name}'. Choose from {', '.join(choices)}.")
