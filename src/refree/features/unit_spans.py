"""List the brackets or arcs of a parse that are probably wrong."""

import numpy as np

from refree.features.parse_batch import ParseBatch
from refree.records import Arc, Bracket, Span
from refree.syntax.trees.arcs import Arcs

_THRESHOLD = 0.5


def likely_errors(parsed: ParseBatch, row: int) -> list[Span]:
    """Return the units of one parse that are more likely wrong than right, from left to right."""
    trees = parsed.parses.trees
    text = parsed.parses.words.sentences[row]
    tokens = parsed.parses.words.tokens
    right = parsed.unit_probabilities
    words = slice(*tokens.keys.offsets[row : row + 2])
    shift = tokens.characters.offsets[row]
    starts, ends = (tokens.starts[words] - shift).tolist(), (tokens.ends[words] - shift).tolist()
    found: list[Span] = []
    for place in np.flatnonzero(right[row] < _THRESHOLD).tolist():
        unit = right.offsets[row] + place
        label = trees.names[trees.labels.values[unit]]
        error = round(1 - right.values[unit].item(), 3)
        if isinstance(trees, Arcs):
            start, end = starts[place], ends[place]
            head = int(trees.heads[unit])
            found.append(Arc(start, end, text[start:end], error, label, place + 1, head))
        else:
            first = int(trees.starts[unit]) + 1
            last = int(trees.ends[unit])
            start, end = starts[first - 1], ends[last - 1]
            found.append(Bracket(start, end, text[start:end], error, label, first, last))
    return found
