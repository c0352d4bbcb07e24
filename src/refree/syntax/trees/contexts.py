"""Keys of each bracket or arc together with parts of its surroundings."""

import numpy as np

from refree._util.arrays import Array
from refree.syntax.trees import Parses
from refree.syntax.trees.arcs import Arcs
from refree.syntax.trees.brackets import Trees
from refree.syntax.trees.words import EDGE, keys_of
from refree.text.ngrams import mixed_keys
from refree.text.ragged import Ragged

_OF_BRACKETS = """rule, parent rule, tags, words, parent, parent grandparent, size, first_word,
    last_word, word_before first_tag, last_tag word_after, tag_before first_tag, last_tag tag_after,
    tag_before first_tag last_tag tag_after, parent sibling_before sibling_after,
    first_child last_child, word_before first_word, last_word word_after, parent first_word,
    first_word last_tag tag_after, parent parents_rule"""
_OF_ARCS = """tag, tag head_tag side, tag head_tag size, word, head_word, word head_word,
    word head_tag side, tag head_word side, rule, tag rule, head_tag parent, head_tag parents_rule,
    tag head_tag sibling_before, tag head_tag sibling_after, first_word head_word,
    first_word head_tag side, tag_before tag tag_after, word_before tag side, tag word_after side,
    tag head_tag parent grandparent"""


def contexts(parses: Parses) -> dict[str, Array]:
    """Return keys of each unit's label alone, and with each of several sets of facts."""
    trees, labels = parses.trees, parses.label_keys
    is_arcs = isinstance(trees, Arcs)
    facts = _of_arcs(parses, trees) if isinstance(trees, Arcs) else _of_brackets(parses, trees)
    found = {}
    for names in map(str.split, ["", *(_OF_ARCS if is_arcs else _OF_BRACKETS).split(",")]):
        name = "+".join(["label", *names])
        found[name] = mixed_keys(labels, keys_of([name]))
        for fact in names:
            found[name] = mixed_keys(found[name], facts[fact])
    return found


def _of_brackets(parses: Parses, trees: Trees) -> dict[str, Array]:
    nodes, count = trees.nodes, len(trees.starts)
    firsts, lasts, parents = trees.first_words, trees.last_words, nodes.parents[:count]
    keys = trees.name_keys[nodes.names]
    children = nodes.children.with_values(keys[nodes.children.values])
    rules, tags = _sequence_keys(children), parses.tag_keys
    parent = _of_parent(parses.label_keys, parents)
    before, after = _siblings(keys, nodes.children)
    return {
        "rule": rules[:count],
        "parents_rule": rules[parents],
        "parent": parent,
        "grandparent": _of_parent(parent, parents),
        "tags": _run_keys(tags, firsts, lasts),
        "words": _run_keys(parses.words.lowered, firsts, lasts),
        "size": _size_keys(lasts - firsts + 1),
        "first_child": children.values[children.offsets[:count]],
        "last_child": children.values[children.offsets[1 : count + 1] - 1],
        "sibling_before": before[:count],
        "sibling_after": after[:count],
        **_edges(parses, firsts, lasts),
    }


def _of_arcs(parses: Parses, arcs: Arcs) -> dict[str, Array]:
    count, rows = len(arcs.heads), arcs.tags.row_of_each_value()
    words, parents = np.arange(count), np.where(arcs.parents < 0, count + rows, arcs.parents)
    steps = np.where(arcs.parents < 0, 0, arcs.parents - words)
    sides = np.sign(steps).astype(np.uint64)
    children = Ragged(parents, np.arange(count + 1)).inverted(count + len(arcs))
    keys = mixed_keys(parses.label_keys, sides)
    rules = _sequence_keys(children.with_values(keys[children.values]))
    parent, (before, after) = _of_parent(parses.label_keys, parents), _siblings(keys, children)
    firsts, ends = (ends + arcs.tags.offsets[rows] for ends in arcs.extents)
    return {
        "word": parses.words.lowered,
        "tag": parses.tag_keys,
        "head_word": _of_parent(parses.words.lowered, parents),
        "head_tag": _of_parent(parses.tag_keys, parents),
        "side": sides,
        "size": mixed_keys(sides, _size_keys(np.abs(steps))),
        "rule": rules[:count],
        "parents_rule": rules[parents],
        "parent": parent,
        "grandparent": _of_parent(parent, parents),
        "sibling_before": before,
        "sibling_after": after,
        **_edges(parses, firsts, ends - 1),
    }


def _edges(parses: Parses, firsts: Array, lasts: Array) -> dict[str, Array]:
    found = {}
    for name, keys in (("word", parses.words.lowered), ("tag", parses.tag_keys)):
        found[f"first_{name}"], found[f"last_{name}"] = keys[firsts], keys[lasts]
        found[f"{name}_before"] = parses.words.beside(keys, -1)[firsts]
        found[f"{name}_after"] = parses.words.beside(keys, 1)[lasts]
    return found


def _of_parent(keys: Array, parents: Array) -> Array:
    """A parent past the last unit is the sentence."""
    return np.append(keys, EDGE).take(parents, mode="clip")


def _siblings(keys: Array, children: Ragged) -> tuple[Array, Array]:
    before, after = np.empty_like(keys), np.empty_like(keys)
    for found, order in ((before, children), (after, children.reversed())):
        found[order.values] = order.with_values(keys[order.values]).shifted(EDGE)
    return before, after


def _size_keys(sizes: Array) -> Array:
    return (2 * np.log2(sizes + 1)).astype(np.uint64)


def _sequence_keys(rows: Ragged) -> Array:
    placed = mixed_keys(rows.values, rows.place_in_row().astype(np.uint64))
    return np.diff(np.append(np.uint64(0), placed.cumsum())[rows.offsets])


def _run_keys(keys: Array, firsts: Array, lasts: Array) -> Array:
    """Runs have the same key if they start alike and hold the same pairs of neighbours."""
    sums = mixed_keys(np.roll(keys, 1), keys).cumsum()
    return mixed_keys(keys[firsts], sums[lasts] - sums[firsts])
