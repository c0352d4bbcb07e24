"""What `train` and `plan` are given: settle the task and the recipe, and read the inputs."""

from dataclasses import dataclass, replace

from refree.formats.inputs import Data
from refree.formats.reading import Reading
from refree.formats.tables.quest import QuestFiles
from refree.metrics.gold import Gold
from refree.model.recipes import Recipe, load_recipe
from refree.options import TrainingOptions
from refree.records import Segment
from refree.resources.inputs import ResourceInputs, tagged_by_language
from refree.tasks import find_task, implied_task, refuse_foreign_options
from refree.tasks.labelled_rows import Labelled, LabelRequest
from refree.tasks.protocol import Task
from refree.trainer.own_parsers import parse_gold_trees, read_treebank
from refree.trainer.task_text import open_corpora, read_task_text


@dataclass(frozen=True)
class TrainingInputs:
    task: Task
    recipe: Recipe
    reading: Reading
    treebank: list[Segment]
    options: TrainingOptions

    @staticmethod
    def of(data: Data, options: TrainingOptions) -> "TrainingInputs":
        """The task is the one named, else the one that the input implies, else the recipe's."""
        task_name = options.get("task")
        if task_name is None and (implied := implied_task(data, options)):
            task_name = implied.name
        recipe = load_recipe(options.get("recipe") or "auto", task_name)
        if isinstance(data, QuestFiles):
            recipe = _for_numbers_only(recipe, data.feature_names)
        task = find_task(recipe.task)
        refuse_foreign_options(task, options)
        reading = replace(task.reading(options), has_text=bool(recipe.sides))
        treebank = read_treebank(options.get("treebank"), reading.encoding)
        return TrainingInputs(task, recipe, reading, treebank, options)

    @property
    def label(self) -> str:
        return self.options.get("label") or "label"

    @property
    def seed(self) -> int:
        return self.options.get("seed") or 0

    @property
    def threads(self) -> int | None:
        return self.options.get("threads")

    def labelled(self, data: Data) -> Labelled:
        recipe, reading = self.recipe, self.reading
        gold = Gold.of(self.options.get("gold"), self.options)
        if (parser := self.options.get("parser")) is not None:
            trees = list(reading.without_side_files().rows(data))
            data, gold = parse_gold_trees(trees, parser, gold, self.treebank, self.threads)
            reading = replace(reading, source_column="source", target_column="target")
        group = self.options.get("group")
        request = LabelRequest(
            self.label, gold, group, recipe.families, recipe.sides, recipe.columns
        )
        return self.task.read_labelled(data, request, reading)

    def resource_inputs(self) -> ResourceInputs:
        options = self.options
        given = ResourceInputs(
            open_corpora(options.get("corpus"), bool(options.get("swap")), self.reading.encoding),
            options.get("langs"),
            language_models={
                "source": options.get("source_lm"),
                "target": options.get("target_lm"),
            },
            treebank=self.treebank,
            tagged=tagged_by_language(options.get("tagged")),
            post_edits=options.get("post_edits"),
            reading=self.reading,
        )
        if (for_text := options.get("for_text")) is None:
            return given
        upcoming, references = read_task_text(for_text, replace(self.reading, format=None))
        return replace(given, upcoming=upcoming, upcoming_references=references)


def _for_numbers_only(recipe: Recipe, columns: tuple[str, ...]) -> Recipe:
    learners = [name for name in recipe.tuning.learners if name != "wording"] or ["svr"]
    tuning = replace(recipe.tuning, learners=learners)
    return replace(recipe, tuning=tuning, families=(), optional=(), sides=(), columns=columns)
