"""Where the post-edits or gold trees are, from which true scores are computed."""

from dataclasses import dataclass

from refree.formats.inputs import Data
from refree.formats.streams import PathLike
from refree.options import GoldOptions


@dataclass(frozen=True)
class Gold:
    data: Data | None = None
    """One post-edit or tree for each row. With none, `column` is the input's own."""
    column: str | None = None
    measure: str | None = None
    prm: PathLike | None = None
    strict: bool = False
    tokenised: bool | None = None
    """Whether post-edits are tokenised already; None to judge from the first rows."""

    @staticmethod
    def of(data: Data | None, options: GoldOptions) -> "Gold":
        return Gold(data, options.get("gold_column"), options.get("measure"), options.get("prm"))

    @property
    def is_given(self) -> bool:
        return self.data is not None or self.column is not None
