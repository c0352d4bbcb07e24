"""What `train` and `plan` are given: settle the task and the recipe, and read the inputs."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from refree.errors import InputError
from refree.formats import Data
from refree.formats.fields import Reading
from refree.formats.parses import ParseReading, holds_trees
from refree.formats.streams import PathLike
from refree.recipes import Recipe, load_recipe
from refree.segment import Segment
from refree.tasks import PARSING, Task, find_task
from refree.workflows.labelled import Labelled, read_labelled
from refree.workflows.labelled_parses import Truth, read_labelled_parses, read_treebank
from refree.workflows.labelling import with_edit_rates


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    reading: Reading
    truth: Truth
    treebank: list[Segment]

    @staticmethod
    def of(
        data: Any,
        recipe: Recipe | PathLike,
        task: str | None,
        truth: Truth,
        treebank: Data | None,
        langs: str | None,
        reading: Mapping[str, Any],
    ) -> "Job":
        """With no `task`, trees in the input or an option for parses make it `parse`."""
        treebank = None if isinstance(treebank, list | tuple) and not treebank else treebank
        of_parses = {field.name: getattr(truth, field.name) for field in fields(truth)[2:]}
        of_parses["treebank"] = treebank
        implied = treebank, truth.parser, reading.get("second_parse"), reading.get("parser_scores")
        if task is None and (
            any(value is not None for value in implied)
            or holds_trees(data, PARSING.reading(reading))
        ):
            task = PARSING.name
        recipe = load_recipe(recipe, task)
        chosen = find_task(recipe.task)
        chosen.refuse(of_parses if chosen.has_target else {"langs": langs})
        how = chosen.reading(reading)
        return Job(recipe, how, truth, read_treebank(treebank, how.encoding))

    @property
    def task(self) -> Task:
        return find_task(self.recipe.task)

    def read(
        self, data: Data, label: str, group: str | None, threads: int | None
    ) -> tuple[Labelled, str]:
        """Return the labelled rows, and the name of the label's column."""
        recipe, reading, truth = self.recipe, self.reading, self.truth
        has_gold = truth.gold is not None or truth.gold_column is not None
        if has_gold and self.task.has_target:
            data, label = with_edit_rates(data, truth.gold, reading, truth.gold_column), "hter"
        if label.casefold() in map(str.casefold, recipe.columns):
            raise InputError(
                f"the recipe uses the label '{label}' as a feature. Take it out of `columns`."
            )
        if isinstance(reading, ParseReading):
            given = label, group, truth, self.treebank, threads
            return read_labelled_parses(data, reading, recipe, *given), label
        return read_labelled(data, reading, label, group, recipe.columns), label
