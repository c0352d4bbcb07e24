"""Read and write language models in ARPA format."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from refree._util.arrays import Array
from refree._util.progress import bar
from refree.errors import InputError
from refree.formats.streams import PathLike, name_of, read_lines
from refree.formats.writing import open_output
from refree.records import SIDES
from refree.resources.context import BuildContext
from refree.resources.language_model import (
    BACKOFF,
    BEGIN,
    END,
    LOG_PROBABILITY,
    MARKERS,
    UNKNOWN,
    LanguageModel,
    pack_spellings,
)
from refree.resources.resource import Resource
from refree.text.ngrams import NgramTable
from refree.text.ragged import Ragged
from refree.text.tokens import split_at_spaces

_BLOCK_LINES = 100_000
_FIELD = re.compile(r"[^ \t\r\n]+")
# KenLM's value for a model that has no entry for unknown words.
_MISSING_UNKNOWN = -100.0


def write_arpa(model: LanguageModel, path: PathLike | None, order: int | None = None) -> None:
    """Write the model of one order, by default the highest."""
    order = order or model.order
    if not 1 <= order <= model.order:
        raise InputError(f"this language model has orders 1 to {model.order}, not {order}.")
    table = model.table
    words = model.words()
    with open_output(path) as output:
        output.write("\\data\\\n")
        for n in range(1, order + 1):
            output.write(f"ngram {n}={table.order_starts[n] - table.order_starts[n - 1]}\n")
        grams = words
        for n in bar("Writing", range(1, order + 1), unit="orders"):
            ids = table.ids_of_order(n)
            if n > 1:
                prefixes, lasts = table.parts_of_order(n)
                parts = zip(
                    (prefixes - table.order_starts[n - 2]).tolist(), lasts.tolist(), strict=True
                )
                grams = [f"{grams[prefix]} {words[last]}" for prefix, last in parts]
            logs = (model.top_weights if n == order else model.weights)[ids, LOG_PROBABILITY]
            backoffs = (model.top_weights if n == order - 1 else model.weights)[ids, BACKOFF]
            line = "{:.8g}\t{}\n" if n == order else "{:.8g}\t{}\t{:.8g}\n"
            output.write(f"\n\\{n}-grams:\n")
            output.writelines(map(line.format, logs.tolist(), grams, backoffs.tolist()))
        output.write("\n\\end\\\n")


def read_arpa(path: PathLike) -> LanguageModel:
    """Read a model. One with capital letters in its vocabulary scores text with its case kept."""
    name = name_of(path)
    lines = ((n, line) for n, line in enumerate(read_lines(path), 1) if line.strip())
    sizes = _read_sizes(lines, name)
    words, weights = _read_entries(lines, 1, sizes[0], name)
    if UNKNOWN not in words:
        words = [*words, UNKNOWN]
        weights = np.vstack([weights, [[_MISSING_UNKNOWN, 0]]])
    if len(set(words)) < len(words) or not {BEGIN, END} <= set(words):
        raise _damaged(name, f"its words must differ and include {BEGIN} and {END}")
    none = np.empty(0, np.int32)
    table = NgramTable(split_at_spaces(words).keys.values.copy(), none, none, (0, len(words)))
    all_weights = [weights]
    holds_suffixes = True
    for order, size in enumerate(sizes[1:], 2):
        if next(lines, (0, ""))[1].strip() != f"\\{order}-grams:":
            raise _damaged(name, f"the {order}-grams do not start where its header says")
        prefixes, lasts = [table.prefixes], [table.last_words]
        for start in bar(f"Reading {order}-grams", range(0, size, _BLOCK_LINES), unit="blocks"):
            grams, weights = _read_entries(lines, order, min(_BLOCK_LINES, size - start), name)
            keys = split_at_spaces([" ".join(grams)]).keys.values
            ids = table.find(table.find_words(Ragged(keys, np.arange(0, len(keys) + 1, order)))).ids
            prefixes.append(ids[order - 2, order - 2 :: order])
            lasts.append(ids[0, order - 1 :: order])
            if min(prefixes[-1].min(), lasts[-1].min()) < 0:
                raise _damaged(name, f"a {order}-gram's context or last word is not listed")
            holds_suffixes &= bool(ids[order - 2, order - 1 :: order].min() >= 0)
            all_weights.append(weights)
        starts = (*table.order_starts, len(table) + size)
        parts = np.concatenate(prefixes), np.concatenate(lasts)
        table = NgramTable(table.word_keys, *parts, starts, holds_suffixes)
    if next(lines, (0, ""))[1].strip() != "\\end\\":
        raise _damaged(name, "it does not end where its header says")
    weights = np.maximum(np.concatenate(all_weights), _MISSING_UNKNOWN).astype(np.float32)
    cased = any(word != word.lower() for word in words if word.lower() not in MARKERS)
    return LanguageModel(table, pack_spellings(words), weights, weights, keeps_case=cased)


def _damaged(place: str, cause: str) -> InputError:
    return InputError(f"{place}: not a whole ARPA file: {cause}. Export it again as ARPA text.")


def _read_sizes(lines: Iterator[tuple[int, str]], name: str) -> list[int]:
    sizes: list[int] = []
    for _, line in islice(lines, 1000):
        if declared := re.fullmatch(r"ngram\s+\d+\s*=\s*(\d{1,10})", line.strip()):
            sizes.append(int(declared[1]))
        elif sizes and line.strip() == "\\1-grams:":
            return sizes
    raise _damaged(name, "it has no header of n-gram counts")


def _read_entries(
    lines: Iterator[tuple[int, str]], order: int, count: int, name: str
) -> tuple[list[str], Array]:
    """Return the words of `count` n-grams in one flat list, and their two weights."""
    words: list[str] = []
    weights: list[tuple[float, float]] = []
    for number, line in islice(lines, count):
        fields = _FIELD.findall(line)
        try:
            (backoff,) = fields[order + 1 :] or ["0"]
            weight = float(fields[0]), float(backoff)
            if len(fields) <= order or not weight[0] + weight[1] < np.inf:
                raise ValueError(line)
        except (ValueError, IndexError) as error:
            raise _damaged(f"{name}, line {number}", f"expected a {order}-gram") from error
        words += fields[1 : order + 1]
        weights.append(weight)
    if len(weights) < count:
        raise _damaged(name, f"it ends among the {order}-grams")
    return words, np.array(weights).reshape(-1, 2)


def _read_given(context: BuildContext, path: PathLike) -> LanguageModel:
    return read_arpa(path)


RESOURCES = [Resource(f"{side}-arpa", _read_given, built_from=(f"--{side}-lm",)) for side in SIDES]
