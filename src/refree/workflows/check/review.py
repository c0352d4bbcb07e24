"""Get the findings of rows: from the rules alone, or from a model's scoring, which runs them."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Protocol, cast

from refree._util.progress import bar
from refree.checks import FLAGS, TRANSLATION_CHECKS, review
from refree.checks.glossary import Glossary
from refree.checks.job import JOB_FLAGS
from refree.checks.row_flags import ROW_FINDINGS, row_findings
from refree.formats.inputs import Data
from refree.formats.localisation.glossaries import read_glossary
from refree.formats.reading import Reading
from refree.formats.rows import Row
from refree.formats.streams import PathLike
from refree.options import CheckingOptions, ScoringOptions
from refree.records import Finding, Segment, in_batches
from refree.text.language_tags import parse_tags
from refree.workflows.check.thresholds import THRESHOLD_FLAGS, Thresholds

if TYPE_CHECKING:
    from refree.model.model import Model

MEANINGS = {
    **{flag: finding.message for flag, finding in ROW_FINDINGS.items()},
    **FLAGS,
    **JOB_FLAGS,
    **THRESHOLD_FLAGS,
}
"""Every flag that `check` can report."""


class Reviewer(Protocol):
    reading: Reading
    reads_translations: bool
    """If not, the checks of a whole job do not apply."""
    uses_alternatives: bool
    """Whether it judges a translation beside the others of its source."""

    def read(self, data: Data) -> Iterator[Row]: ...

    def findings(self, pairs: Sequence[tuple[Row, Segment]]) -> Iterator[list[Finding]]:
        """Yield a list for each row."""


class RuleReviewer:
    """Imports none of the code that models need, which takes longer than checking a file."""

    reads_translations = True
    uses_alternatives = False

    def __init__(self, options: CheckingOptions) -> None:
        self.reading = Reading.of(options)
        langs, glossary = self.reading.langs, options.get("glossary")
        self._languages = parse_tags(langs, one_is_enough=False) if langs else None
        self._glossary = None
        if glossary is not None:
            self._glossary = Glossary(read_glossary(glossary, self.reading.encoding))

    def read(self, data: Data) -> Iterator[Row]:
        return self.reading.rows(data)

    def findings(self, pairs: Sequence[tuple[Row, Segment]]) -> Iterator[list[Finding]]:
        for rows, segments in in_batches(pairs):
            verdicts = review(
                segments, TRANSLATION_CHECKS, languages=self._languages, glossary=self._glossary
            )
            for row, verdict in zip(rows, verdicts, strict=True):
                yield row_findings(verdict, row.skip)


class ModelReviewer:
    def __init__(
        self, model: "Model | PathLike | None", thresholds: Thresholds, options: CheckingOptions
    ) -> None:
        from refree.model.model import load
        from refree.model.scoring import Scorer

        self._scorer = Scorer.of(load(model), cast(ScoringOptions, options))
        self._thresholds = thresholds
        thresholds.check_against(self._scorer)
        self.reading = self._scorer.reading
        self.reads_translations = self._scorer.task.checks == TRANSLATION_CHECKS
        self.uses_alternatives = self._scorer.model.extractor.uses_alternatives

    def read(self, data: Data) -> Iterator[Row]:
        return self._scorer.read(data)

    def findings(self, pairs: Sequence[tuple[Row, Segment]]) -> Iterator[list[Finding]]:
        scored = self._scorer.score_rows(row for row, _ in pairs)
        for _, estimate in bar("Scoring", scored, unit="rows", total=len(pairs)):
            yield [*estimate.findings, *self._thresholds.findings(estimate)]
