"""What the user supplies for building resources, besides the labelled rows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from refree.errors import InputError
from refree.formats.corpus import Corpus
from refree.formats.inputs import Data
from refree.formats.reading import Reading
from refree.formats.streams import PathLike
from refree.records import Segment, Side
from refree.text.language_tags import language_of


@dataclass(frozen=True)
class ResourceInputs:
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
    """Among other things, it names the translators."""

    @property
    def options(self) -> dict[str, Any]:
        """The value of each option that a resource can be built from; None if it is not given."""
        return {
            "--corpus": self.corpora or None,
            "--source-lm": self.language_models.get("source") or None,
            "--target-lm": self.language_models.get("target") or None,
            "--treebank": self.treebank or None,
            "--tagged": self.tagged or None,
            "--post-edits": self.post_edits,
            "--translator": self.reading.translator,
            "--third": self.reading.third,
        }


def tagged_by_language(
    tagged: Mapping[str, PathLike] | Sequence[str] | str | None,
) -> dict[str, list[PathLike]]:
    """Read `--tagged`: a dict from language to file, or texts such as `de=gsd.conllu`."""
    items = [tagged] if isinstance(tagged, str) else tagged or ()
    paths: dict[str, list[PathLike]] = defaultdict(list)
    for item in items:
        if isinstance(items, Mapping):
            language, path = item, items[item]
        else:
            language, _, path = item.partition("=")
        if not (language_of(language) and path):
            raise InputError(f"--tagged {item}: give a language and a file, as in de=gsd.conllu.")
        paths[language_of(language)].append(path)
    return dict(paths)
