"""Use the estimates that a scored file has, and score only the rows that have none."""

from collections.abc import Iterable, Sequence
from statistics import median

from refree._util.progress import bar, note
from refree.errors import InputError
from refree.formats.estimate_fields import FIELDS
from refree.formats.inputs import Data
from refree.formats.rows import Row
from refree.formats.scored import earlier_estimate, is_lacking, read_scored
from refree.model.scoring import Scored, Scorer

_ROWS_CONFIRMED = 5
_SUSPECT_SHARE = 0.1
_TOLERANCE = 0.005
"""As a share of the scale. Processors round a little differently."""
_REMEDY = "Give the -m and the options that it was scored with, or leave out --scored."


class ScoredJob:
    """The rows of a scored file with their estimates."""

    def __init__(self, scorer: Scorer, data: Data) -> None:
        self._scorer = scorer
        found = list(read_scored(data, scorer.reading, FIELDS))
        for row, estimate in found:
            if estimate.score is None and estimate.flags:
                row.skip = estimate.flags[0]
        self._unconfirmed = [(row, one) for row, one in found if one.score is not None]
        self._check_scale(self._unconfirmed)
        self.scored = self._completed(found)

    def beside(self, rows: Iterable[Row]) -> list[Scored]:
        """Return estimates for rows of another file, which can be compared with the job's."""
        found = [(row, earlier_estimate(row, FIELDS)) for row in rows]
        if found:
            self._confirm_job()
            self._confirm([(row, one) for row, one in found if one.score is not None])
        return self._completed(found)

    def _completed(self, found: Sequence[Scored]) -> list[Scored]:
        lacking = [row for row, estimate in found if is_lacking(estimate)]
        if not lacking:
            return list(found)
        self._confirm_job()
        note(f"{lacking[0].origin.name}: scoring the {len(lacking):,} rows that have no score.")
        new = iter(list(bar("Scoring", self._scorer.score_rows(lacking), unit="rows")))
        return [next(new) if is_lacking(one) else (row, one) for row, one in found]

    def _confirm_job(self) -> None:
        self._confirm(self._unconfirmed)
        self._unconfirmed = []

    def _confirm(self, scored: Sequence[Scored]) -> None:
        """A file does not name its model, so a few rows are scored again before any are mixed."""
        unflagged = [(row, one) for row, one in scored if not one.flags] or scored
        chosen = unflagged[:: max(len(unflagged) // _ROWS_CONFIRMED, 1)][:_ROWS_CONFIRMED]
        again = self._scorer.estimates(row for row, _ in chosen)
        differences = [
            abs(new.score - old.score)
            for (_, old), new in zip(chosen, again, strict=True)
            if new.score is not None and old.score is not None
        ]
        scale = self._scorer.model.scale
        if differences and median(differences) > _TOLERANCE * (scale.highest - scale.lowest):
            name = chosen[0][0].origin.name
            raise InputError(f"{name}: its scores are not this model's. {_REMEDY}")

    def _check_scale(self, scored: Sequence[Scored]) -> None:
        scale = self._scorer.model.scale
        margin = _TOLERANCE * (scale.highest - scale.lowest)
        for row, estimate in scored:
            if not scale.lowest - margin <= (estimate.score or 0) <= scale.highest + margin:
                raise InputError(f"{row.place}: its score is not on this model's scale. {_REMEDY}")
        # So low a job is more likely on another scale, as HTER or 1 to 5 is against 0 to 100.
        if all(scale.share(estimate.score or 0) < _SUSPECT_SHARE for _, estimate in scored):
            self._confirm_job()
