"""The Penn Treebank's notation for trees: `(S (NP (PRP It)) (VP (VBZ works)))`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from refree._util.arrays import Array, kernel
from refree.syntax.trees.brackets import EMPTY_TAG, MAX_DEPTH, Trees
from refree.syntax.trees.words import Words, escape, unescape
from refree.text.keytable import KeyTable
from refree.text.ragged import Ragged

FAILED = "(())"

_OPEN, _CLOSE, _SPACE, _NEW_LINE = b"() \n"
_SEED, _MULTIPLIER = np.uint64(0xCBF29CE484222325), np.uint64(0x9E3779B97F4A7C15)
_IN_NAME = np.array([byte > _SPACE and byte not in b"()" for byte in range(256)])
_NAME = re.compile(rb"[^\0- ()]*")
_LAYOUT = re.compile(r"[\0- ]*[\0-\x1f][\0- ]*")

_SOUND, _UNCLOSED, _UNOPENED, _STRAY, _UNTAGGED, _TOO_DEEP, _UNFINISHED, _EMPTY = range(8)
_CAUSES = {
    _UNCLOSED: "unbalanced brackets: the tree that starts here is never closed. Add the missing )",
    _UNOPENED: (
        "unbalanced brackets: a ) closes nothing. Remove it, add the missing (, or if a ) in this "
        "tree is a word, write it as -RRB-"
    ),
    _EMPTY: (
        "a pair of brackets holds no tagged word. If a ( or ) is a word or part of one, write it "
        "as -LRB- or -RRB-"
    ),
    _STRAY: "there is text outside any tree. Remove it, or correct the brackets before it",
    _UNTAGGED: "a word is not alone with its tag. Write each as (TAG word), and a bracket as -LRB-",
    _TOO_DEEP: f"the tree is deeper than the limit of {MAX_DEPTH:,} levels. Correct or remove it",
}


class NotationError(ValueError):
    def __init__(self, cause: str, line: int, *, stray: bool = False) -> None:
        super().__init__(cause)
        self.line, self.stray = line, stray
        """The line is counted from 0."""


@dataclass(frozen=True)
class Notation:
    """Trees exactly as they were written, and where their parts lie in the text."""

    text: bytes
    trees: Trees
    word_keys: Array
    word_starts: Array
    extents: Array
    """Each tree's first byte, the byte after its last, and its first and last line from 0."""

    def __len__(self) -> int:
        return len(self.trees)

    @cached_property
    def is_word(self) -> Array:
        """False for traces and other empty elements."""
        return self.trees.named(lambda name: name != EMPTY_TAG)[self.trees.tags.values]

    def first(self, count: int) -> "Notation":
        return self if count == len(self) else read_notation(self.text, count)

    def spelling(self, word: int) -> str:
        return _name_at(self.text, self.word_starts[word])

    def sentences(self) -> list[str]:
        """Return each tree's words, unescaped, with spaces between them."""
        words = self.trees.tags.with_values(self.word_starts).where(self.is_word)
        joined = _joined(np.frombuffer(self.text, np.uint8), words.values, words.offsets)
        return unescape(_decoded(joined.tobytes())).split("\n")[:-1]

    def one_line_each(self) -> list[str]:
        texts = (_decoded(self.text[start:end]) for start, end in self.extents[:, :2].tolist())
        return [text if text.isprintable() else _LAYOUT.sub(" ", text) for text in texts]


def encoded(texts: Iterable[str]) -> bytes:
    return "".join(texts).encode("utf-8", "surrogatepass")


def read_notation(text: bytes, most: int = -1, *, whole: bool = True) -> Notation:
    """Read up to `most` trees. Unless the text is `whole`, it may end inside one."""
    raw = np.frombuffer(text, np.uint8)
    fault, line, words, brackets, extents = _scan(raw, most)
    if fault not in (_SOUND, _UNFINISHED) or (fault and whole):
        raise NotationError(_CAUSES.get(fault, _CAUSES[_UNCLOSED]), line, stray=fault == _STRAY)
    tag_keys, tag_starts, word_keys, word_starts = words
    label_keys, label_starts, *spans = brackets
    table = KeyTable(256)
    tags, labels = table.add(tag_keys), table.add(label_keys)
    examples = np.empty(len(table), np.int64)
    examples[tags], examples[labels] = tag_starts, label_starts
    trees = Trees(
        [_name_at(text, start) for start in examples.tolist()],
        Ragged(tags, np.append(0, extents[:, 4])),
        Ragged(labels, np.append(0, extents[:, 5])),
        *spans,
    )
    return Notation(text, trees, word_keys, word_starts, extents[:, :4])


def read_trees(texts: Iterable[str]) -> Notation:
    """Read texts that each hold one tree, or nothing for a failed parse."""
    return read_notation(encoded(f"{text or FAILED}\n" for text in texts))


def write_trees(trees: Trees, words: Words) -> list[str]:
    """Return each tree on one line, in a bracket named TOP."""
    names = trees.names
    leaves = [
        f"({names[tag]} {word})"
        for tag, word in zip(trees.tags.values.tolist(), _escaped(words), strict=True)
    ]
    opening = [f"({name} " for name in names]
    spans = (column[::-1].tolist() for column in (trees.first_words, trees.last_words))
    for label, first, last in zip(trees.labels.values[::-1].tolist(), *spans, strict=True):
        leaves[first] = opening[label] + leaves[first]
        leaves[last] += ")"
    bounds = trees.tags.offsets.tolist()
    return [
        f"(TOP {' '.join(leaves[start:end])})" if end > start else FAILED
        for start, end in pairwise(bounds)
    ]


def _escaped(words: Words) -> list[str]:
    # A control character would end the word when the tree is read.
    joined = re.sub(r"[\0-\x1f]", "\ufffd", escape(" ".join(words.spellings)))
    return joined.split(" ") if joined else []


def _decoded(text: bytes) -> str:
    return text.decode("utf-8", "surrogatepass")


def _name_at(text: bytes, start: int) -> str:
    found = _NAME.match(text, start)
    return _decoded(found[0]) if found else ""


@kernel
def _read_name(text: Array, at: int) -> tuple[np.uint64, int]:
    state = _SEED
    while at < len(text) and _IN_NAME[text[np.uint64(at)]]:
        state = (state ^ np.uint64(text[np.uint64(at)])) * _MULTIPLIER
        at += 1
    return ((state ^ (state >> np.uint64(32))) * _MULTIPLIER) | np.uint64(1), at


@kernel
def _skip_spaces(text: Array, at: int, line: int) -> tuple[int, int]:
    while at < len(text) and text[np.uint64(at)] <= _SPACE:
        line += text[np.uint64(at)] == _NEW_LINE
        at += 1
    return at, line


@kernel
def _scan(
    text: Array, most: int
) -> tuple[int, int, tuple[Array, Array, Array, Array], tuple[Array, Array, Array, Array], Array]:
    """Return any fault and its line, and the words, brackets and extents of the whole trees."""
    size = np.count_nonzero(text == _OPEN)
    tag_keys, word_keys = np.empty(size, np.uint64), np.empty(size, np.uint64)
    tag_starts, word_starts = np.empty(size, np.int64), np.empty(size, np.int64)
    label_keys, label_starts = np.empty(size, np.uint64), np.empty(size, np.int64)
    starts, ends = np.empty(size, np.int32), np.empty(size, np.int32)
    extents = np.empty((size if most < 0 else most, 6), np.int64)
    opened = np.empty(MAX_DEPTH, np.int64)
    at = line = depth = words = brackets = trees = first_word = first_bracket = 0
    fault, tree_start, tree_line = _SOUND, 0, 0
    empty_line = -1
    while trees != most:
        at, line = _skip_spaces(text, at, line)
        if at == len(text):
            fault = _UNFINISHED if depth else _SOUND
            break
        if text[at] == _OPEN:
            if depth == 0:
                tree_start, tree_line, empty_line = at, line, -1
            elif empty_line >= 0:
                fault, line = _EMPTY, empty_line
                break
            label_start = at + 1
            key, at = _read_name(text, label_start)
            # Another tree begins, with the same outer bracket in the first column.
            if depth and words > first_word and key == label_keys[first_bracket]:
                is_wrapper = at == label_start or at - label_start > 2
                if is_wrapper and text[label_start - 2] == _NEW_LINE and depth < 3:
                    fault = _UNCLOSED
                    break
            if depth == MAX_DEPTH:
                fault = _TOO_DEEP
                break
            is_named = at > label_start
            at, line = _skip_spaces(text, at, line)
            if not is_named and at < len(text) and _IN_NAME[text[at]]:
                # `( NP (` has a space before its label, and `( ;)` is a word with no tag.
                spaced_key, end = _read_name(text, at)
                end, end_line = _skip_spaces(text, end, line)
                if end < len(text) and text[end] != _CLOSE:
                    key, label_start, at, line = spaced_key, at, end, end_line
            if at < len(text) and _IN_NAME[text[at]]:
                tag_keys[words], tag_starts[words], word_starts[words] = key, label_start, at
                word_keys[words], at = _read_name(text, at)
                at, line = _skip_spaces(text, at, line)
                if at == len(text) or text[at] != _CLOSE:
                    fault = _UNFINISHED if at == len(text) else _UNTAGGED
                    break
                at, words = at + 1, words + 1
            else:
                # Only a failed parse may hold `()` or `(a)`. Elsewhere they are words, as in
                # `(-LRB- ()` and `(LS (a))`, which would be dropped.
                if (
                    at < len(text)
                    and text[at] == _CLOSE
                    and (not is_named or text[at - 1] > _SPACE)
                ):
                    empty_line = line
                    if words > first_word:
                        fault = _EMPTY
                        break
                label_keys[brackets], label_starts[brackets] = key, label_start
                starts[brackets], opened[depth] = words - first_word, brackets
                depth, brackets = depth + 1, brackets + 1
        elif text[at] == _CLOSE and depth:
            at, depth = at + 1, depth - 1
            ends[opened[depth]] = words - first_word
        else:
            fault = _UNOPENED if text[at] == _CLOSE else _UNTAGGED if depth else _STRAY
            break
        if depth == 0:
            for column, value in enumerate((tree_start, at, tree_line, line, words, brackets)):
                extents[trees, column] = value
            trees, first_word, first_bracket = trees + 1, words, brackets
    w, b = first_word, first_bracket
    return (
        fault,
        tree_line if fault in (_UNCLOSED, _UNFINISHED, _TOO_DEEP) else line,
        (tag_keys[:w], tag_starts[:w], word_keys[:w], word_starts[:w]),
        (label_keys[:b], label_starts[:b], starts[:b], ends[:b]),
        extents[:trees],
    )


@kernel
def _joined(text: Array, starts: Array, offsets: Array) -> Array:
    joined, count = np.empty(len(text), np.uint8), 0
    for row in range(len(offsets) - 1):
        for at in starts[offsets[row] : offsets[row + 1]]:
            while _IN_NAME[text[at]]:
                joined[count] = text[at]
                count, at = count + 1, at + 1
            joined[count] = _SPACE
            count += 1
        count += offsets[row] == offsets[row + 1]
        joined[count - 1] = _NEW_LINE
    return joined[:count]
