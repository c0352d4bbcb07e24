"""Made-up trees for tests."""

import random
import re

from tests.helpers import TOY

TREEBANK, GOLD, SENTENCES = (TOY / name for name in ("treebank.mrg", "gold.mrg", "sentences.txt"))
_HEADS = {"S": "VP", "VP": "VBZ", "PP": "NP", "SBAR": "S", "NP": "NN NP", "TOP": "S", "": "S"}


def lines(path):
    return path.read_text("utf-8").splitlines()


def nested(tree):
    """Return [label, child, ...], where a word is [tag, text]."""
    stack = [[]]
    for label, word, _ in re.findall(r"\(([^\s()]*)|([^\s()]+)|(\))", tree):
        if word:
            stack[-1].append(word)
        elif _:
            stack[-2].append(stack.pop())
        else:
            stack.append([label])
    return stack[0][0]


def spans_and_lineages(node, above=("root",), start=0):
    if isinstance(node[1], str):
        return [], [above]
    spans, lineages = [], []
    for child in node[1:]:
        inner, below = spans_and_lineages(child, (*above, node[0]), start + len(lineages))
        spans, lineages = spans + inner, lineages + below
    return [*spans, (node[0], start, start + len(lineages))], lineages


def conllu(words, text_id=None):
    """Take (form, head, relation) for each word, or (form, None, count) for a multiword token."""
    found, number = [f"# sent_id = {text_id}\n"] if text_id else [], 1
    for form, head, relation, *tag in words:
        if head is None:
            cells = [f"{number}-{number + relation - 1}", form, *"________"]
        else:
            cells = [number, form, "_", *(tag or "X"), "_", "_", head, relation, "_", "_"]
            number += 1
        found.append("\t".join(map(str, cells)) + "\n")
    return "".join(found) + "\n"


def as_arcs(tree):
    """Turn one of the example trees into a dependency tree."""
    words = []

    def head_of(node):
        if isinstance(node[1], str):
            words.append([node[1], 0, "root", node[0]])
            return len(words)
        heads, names = list(map(head_of, node[1:])), [c[0].partition("-")[0] for c in node[1:]]
        wanted = _HEADS[node[0].partition("-")[0]].split()
        chosen = heads[next((names.index(name) for name in wanted if name in names), 0)]
        for head, name in zip(heads, names, strict=True):
            if head != chosen:
                words[head - 1][1:3] = chosen, name.lower()
        return chosen

    head_of(nested(tree))
    return conllu(words)


def random_tree(chance: random.Random, words, labels="ABC"):
    if len(words) == 1 and chance.random() < 0.7:
        return f"({chance.choice('xyz')} {words[0]})"
    cuts = sorted(chance.sample(range(1, len(words)), min(len(words) - 1, chance.randint(1, 2))))
    parts = (words[a:b] for a, b in zip([0, *cuts], [*cuts, len(words)], strict=True))
    return f"({chance.choice(labels)} {' '.join(random_tree(chance, p, labels) for p in parts)})"
