"""Write the made-up treebank. Its words decide where a phrase attaches, which a PCFG misses."""

import random
import re
from pathlib import Path

PEOPLE = ["lawyer", "clerk", "manager", "teacher", "client", "driver", "writer", "nurse"]
THINGS = ["contract", "report", "bill", "letter", "parcel", "note", "plan", "list"]
TOOLS = ["pen", "scanner", "stamp", "laptop"]
PLACES = ["lobby", "kitchen", "hall", "garden"]
VERBS = ["reads", "signs", "checks", "sends", "copies", "finds"]
ADJECTIVES = ["new", "long", "short", "late", "small"]


def noun_phrase(chance: random.Random, nouns: list[str], depth: int = 0) -> str:
    adjective = f" (JJ {chance.choice(ADJECTIVES)})" * (chance.random() < 0.3)
    phrase = f"(NP (DT {chance.choice(['the', 'a'])}){adjective} (NN {chance.choice(nouns)}))"
    if depth < 2 and chance.random() < 0.3:
        word, others = chance.choice([("of", PEOPLE), ("about", THINGS), ("with", THINGS)])
        return f"(NP {phrase} (PP (IN {word}) {noun_phrase(chance, others, depth + 1)}))"
    if depth < 1 and chance.random() < 0.15:
        return f"(NP {phrase} (CC and) {noun_phrase(chance, nouns, depth + 1)})"
    return phrase


def clause(chance: random.Random, may_embed: bool = True) -> str:
    subject = noun_phrase(chance, PEOPLE, 1).replace("(NP", "(NP-SBJ", 1)
    if may_embed and chance.random() < 0.15:
        return f"{subject} (VP (VBZ says) (SBAR (IN that) (S {clause(chance, False)})))"
    parts = [f"(VBZ {chance.choice(VERBS)})", noun_phrase(chance, THINGS)]
    for word, nouns in (("with", TOOLS), ("in", PLACES)):
        if chance.random() < 0.35:
            parts.append(f"(PP (IN {word}) {noun_phrase(chance, nouns, 1)})")
    return f"{subject} (VP {' '.join(parts)})"


def trees(count: int, seed: int) -> list[str]:
    chance, found = random.Random(seed), {}
    while len(found) < count:
        found[f"( (S {clause(chance)} (. .)))"] = None
    return list(found)


def main() -> None:
    folder, made = Path(__file__).parent, trees(510, seed=0)
    words = (" ".join(re.findall(r"([a-z]+)\)", tree)) for tree in made[500:])
    for name, lines in (
        ("treebank.mrg", made[:300]),
        ("gold.mrg", made[300:500]),
        ("sentences.txt", [f"{sentence}." for sentence in words]),
    ):
        (folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")


if __name__ == "__main__":
    main()
