"""What `train` and `plan` are given: settle the task and the recipe, and read the inputs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from refree.errors import InputError
from refree.formats.inputs import Data
from refree.formats.reading import Reading
from refree.formats.streams import PathLike
from refree.formats.tables.quest import QuestFiles
from refree.formats.treebanks.parses import ParseReading, holds_trees
from refree.metrics.post_edit_scores import with_edit_rates
from refree.model.recipes import Recipe, load_recipe
from refree.records import Segment
from refree.tasks import PARSING, Task, find_task
from refree.trainer.labelled_parses import Truth, read_labelled_parses, read_treebank
from refree.trainer.labelled_rows import Labelled, read_labelled
from refree.trainer.material import Material, by_language
from refree.trainer.task_text import open_corpora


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
        implied = truth.parser, reading.get("second_parse"), reading.get("parser_scores")
        if task is None and (
            any(value is not None for value in implied)
            or holds_trees(data, PARSING.reading(reading))
        ):
            task = PARSING.name
        recipe = load_recipe(recipe, task)
        if isinstance(data, QuestFiles):
            learners = [name for name in recipe.tuning.learners if name != "wording"] or ["svr"]
            recipe = replace(recipe, tuning=replace(recipe.tuning, learners=learners))
            recipe = replace(recipe, families=(), optional=(), sides=(), columns=data.columns)
        chosen = find_task(recipe.task)
        of_parses = {"measure": truth.measure, "prm": truth.prm, "parser": truth.parser}
        chosen.refuse(of_parses if chosen.has_target else {"langs": langs})
        how = replace(chosen.reading(reading), has_text=bool(recipe.sides))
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
        labelled = read_labelled(data, reading, label, group, recipe.columns)
        return replace(labelled, inputs=recipe.sides), label

    def material(
        self, corpus: Any, swap: bool, langs: str | None, tagged: Any, post_edits: Any
    ) -> Material:
        if not self.task.has_target:
            self.task.refuse({"tagged": tagged or None, "post_edits": post_edits})
        return Material(
            open_corpora(corpus, swap, self.reading.encoding),
            langs,
            treebank=self.treebank,
            tagged=by_language(tagged),
            post_edits=post_edits,
            reading=self.reading,
        )
