"""What a user supplies beside the labelled rows, and which option supplies each resource."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from refree._util.progress import note
from refree.errors import InputError
from refree.features.extractor import needed_resources, usable_parts
from refree.formats.corpus import Corpus
from refree.formats.inputs import Data
from refree.formats.reading import Reading
from refree.formats.streams import PathLike
from refree.model.recipes import Recipe
from refree.records import BACK, SIDES, TARGET, THIRD, Segment, Side
from refree.resources.treebank import TREEBANK

ENGLISH = "en"

_OPTIONS = {
    "tagger": "--tagged",
    "pos-model": "--tagged",
    "stop-model": "--tagged",
    "made-grammars": "--treebank",
    "real-grammars": "--post-edits",
    BACK: "--translator",
    THIRD: "--third",
}


@dataclass(frozen=True)
class Material:
    corpora: Sequence[Corpus] = ()
    langs: str | None = None
    upcoming: Mapping[Side, list[str]] = field(default_factory=dict)
    """Unlabelled text that the model will score."""
    upcoming_references: Sequence[str] = ()
    language_models: Mapping[Side, PathLike | None] = field(default_factory=dict)
    treebank: Sequence[Segment] = ()
    tagged: Mapping[str, Sequence[PathLike]] = field(default_factory=dict)
    """By language."""
    post_edits: Data | None = None
    reading: Reading = field(default_factory=Reading)
    """It names the translators."""

    @property
    def options(self) -> set[str]:
        """Those that are given, of the ones that only some families need."""
        given = {
            "--tagged": self.tagged,
            "--treebank": self.treebank,
            "--post-edits": self.post_edits is not None,
            "--translator": self.reading.translator,
            "--third": self.reading.third,
        }
        return {option for option, value in given.items() if value}

    def with_optional_families(self, recipe: Recipe, inputs: Collection[str]) -> Recipe:
        """Add those whose option is given, and say which options no family uses."""

        def options_of(families: Sequence[str]) -> set[str | None]:
            return set(map(option_for, needed_resources(families, inputs)))

        added = [name for name in recipe.optional if options_of([name]) & self.options]
        recipe = replace(recipe, families=tuple(dict.fromkeys([*recipe.families, *added])))
        # For parses, a treebank is at least a corpus.
        used = options_of(recipe.families) | {"--treebank" * (TARGET not in inputs)}
        for option in sorted(self.options - used):
            note(f"The recipe {recipe.name} does not use {option}.")
        return recipe


def option_for(resource: str) -> str | None:
    return _OPTIONS.get(resource) or _OPTIONS.get(resource.partition("-")[2])


def by_language(
    tagged: Mapping[str, PathLike] | Sequence[str] | str | None,
) -> dict[str, list[PathLike]]:
    """Read `--tagged`: a dict, or texts such as `de=gsd.conllu`."""
    found, given = defaultdict(list), [tagged] if isinstance(tagged, str) else tagged or ()
    for item in given:
        language, path = (
            (item, given[item]) if isinstance(given, Mapping) else item.partition("=")[::2]
        )
        if not (language and path):
            raise InputError(f"--tagged {item}: give a language and a file, as in de=gsd.conllu.")
        found[language.strip().lower()].append(path)
    return dict(found)


def say_what_is_missing(
    recipe: Recipe,
    inputs: Collection[str],
    available: Collection[str],
    material: Material,
    languages: Sequence[str],
) -> None:
    """Name each option that would add features. Languages are needed only for DCU's families."""
    lacking: dict[str, dict[str, None]] = defaultdict(dict)
    for family in (name for name in recipe.families if name not in recipe.optional):
        for name in (need for part in usable_parts(family, inputs) for need in part.needs):
            if name not in available and (
                remedy := _remedy(name, inputs, available, material, languages)
            ):
                lacking[remedy][family] = None
    if TREEBANK in needed_resources(recipe.families, inputs) and not material.treebank:
        note("A --treebank, such as the parser's training set, would add the strongest evidence.")
        return
    for remedy, families in lacking.items():
        note(f"{remedy}: these families are left out in whole or in part: {', '.join(families)}.")


def _remedy(
    resource: str,
    inputs: Collection[str],
    available: Collection[str],
    material: Material,
    languages: Sequence[str],
) -> str | None:
    side, option = resource.partition("-")[0], option_for(resource)
    language = dict(zip(SIDES, languages, strict=False)).get(side)  # type: ignore[call-overload]
    match option:
        case "--tagged" if f"{side}-tagger" not in available:
            return f"--tagged {language or 'LANG'}=FILE would add a tagger"
        case "--treebank" if ENGLISH not in languages:
            return "Neither side is English, which error grammars need"
        case "--treebank" if language == ENGLISH:
            return "An English --treebank of brackets would add the error grammars"
        case "--translator":
            return "A parallel --corpus or a --translator would add back-translation"
        case "--treebank" | "--post-edits" | "--third":
            # The last two go beyond the paper, and no recipe is incomplete without them.
            return None
    corpus = "A parallel --corpus (source TAB target)" if material.corpora else "A --corpus"
    corpus = corpus if TARGET in inputs else "A --treebank or --corpus"
    return f"{corpus} would add language-model, alignment and retrieval features"
