"""Write a model's features of every row."""

from collections.abc import Iterator

import orjson

from refree._util.progress import bar
from refree.formats.inputs import Data
from refree.formats.outputs import write_rows
from refree.formats.rows import Result
from refree.formats.streams import PathLike
from refree.formats.tables import quest
from refree.formats.writing import open_output, will_write
from refree.model.scoring import Scorer


def write_features(scorer: Scorer, data: Data, output: PathLike | None) -> None:
    """Write each row with a column for each feature."""

    def results() -> Iterator[Result]:
        for rows, matrix in scorer.features(data):
            # By way of text, 32-bit values keep their short form: 0.1, not 0.10000000149.
            text = orjson.dumps(matrix, option=orjson.OPT_SERIALIZE_NUMPY)
            for row, values in zip(rows, orjson.loads(text), strict=True):
                yield row, dict(zip(scorer.model.columns, values, strict=True))

    write_rows(bar("Features", results(), unit="rows"), output, source=data)


def write_quest_features(
    scorer: Scorer,
    data: Data,
    output: PathLike | None,
    labels_to: PathLike | None,
    label: str | None,
) -> None:
    """Write only the numbers, as QuEst does, and the rows' labels to a file of their own."""
    labels: list[float] = []
    if labels_to:
        will_write(output, labels_to)

    def lines() -> Iterator[str]:
        for rows, matrix in scorer.features(data):
            if labels_to:
                labels.extend(row.number(label or scorer.model.label) for row in rows)
            yield from quest.feature_lines(matrix)

    with open_output(output) as stream:
        stream.writelines(bar("Features", lines(), unit="rows"))
        if labels_to:
            with open_output(labels_to) as label_stream:
                label_stream.writelines(quest.label_lines(labels))
