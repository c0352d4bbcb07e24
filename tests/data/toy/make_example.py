"""Write the example files: made-up English-German office sentences, some with errors put in.

A label is 100 * (1 - HTER) against the correct translation. No person rated these rows.
"""

import itertools
import random
from pathlib import Path

import refree

PEOPLE = [
    ("The editor", "Die Redakteurin"),
    ("Our accountant", "Unser Buchhalter"),
    ("The new colleague", "Der neue Kollege"),
    ("A customer", "Eine Kundin"),
    ("The project manager", "Die Projektleiterin"),
    ("My neighbour", "Mein Nachbar"),
    ("The lawyer", "Der Anwalt"),
    ("Her assistant", "Ihr Assistent"),
]
ACTIONS = [
    ("checks", "prüft"),
    ("prints", "druckt"),
    ("reads", "liest"),
    ("signs", "unterschreibt"),
    ("translates", "übersetzt"),
    ("corrects", "korrigiert"),
    ("saves", "speichert"),
]
THINGS = [
    ("the contract", "den Vertrag"),
    ("a short letter", "einen kurzen Brief"),
    ("the last invoice", "die letzte Rechnung"),
    ("our annual report", "unseren Jahresbericht"),
    ("the 12 forms", "die 12 Formulare"),
    ("an urgent message", "eine dringende Nachricht"),
    ("the list of guests", "die Liste der Gäste"),
]
TIMES = [
    ("", ""),
    ("today", "heute"),
    ("every morning", "jeden Morgen"),
    ("on Friday", "am Freitag"),
]
REASONS = [
    ("", ""),
    (" because the office closes early", ", weil das Büro früh schließt"),
    (" before the meeting begins", ", bevor die Besprechung beginnt"),
    (" although nobody has time", ", obwohl niemand Zeit hat"),
]
STRAY_WORDS = ["Kartoffel", "gestern", "Fenster", "schwimmt", "blau", "nicht"]


def sentence_pairs() -> list[tuple[str, str]]:
    pairs = []
    for who, does, what, when, why in itertools.product(PEOPLE, ACTIONS, THINGS, TIMES, REASONS):
        english = " ".join(filter(None, [who[0], does[0], what[0], when[0]]))
        german = " ".join(filter(None, [who[1], does[1], when[1], what[1]]))
        pairs.append((f"{english}{why[0]}.", f"{german}{why[1]}."))
    return pairs


def with_errors(source: str, translation: str, errors: int, chance: random.Random) -> str:
    words = translation.removesuffix(".").split()
    for _ in range(errors):
        at = chance.randrange(len(words))
        match chance.choice(["omit", "leave in English", "mistranslate", "repeat", "move"]):
            case "omit" if len(words) > 2:
                del words[at]
            case "leave in English":
                words[at] = chance.choice(source.removesuffix(".").split())
            case "repeat":
                words.insert(at, words[at])
            case "move":
                words.insert(chance.randrange(len(words)), words.pop(at))
            case _:
                words[at] = chance.choice(STRAY_WORDS)
    return " ".join(words) + "."


def main() -> None:
    chance, folder = random.Random(1), Path(__file__).parent
    pairs = chance.sample(sentence_pairs(), 710)
    rows = []
    for source, correct in pairs[500:]:
        target = with_errors(source, correct, chance.choice([0, 0, 1, 2, 3, 5]), chance)
        rows.append((source, target, f"{100 * (1 - (refree.hter(target, correct) or 0)):.0f}"))
    header = [("source", "target", "label")]
    files = {
        "corpus.tsv": pairs[:500],
        "train.tsv": header + rows[:200],
        "new.tsv": header + rows[200:],
    }
    for name, lines in files.items():
        (folder / name).write_text("".join("\t".join(line) + "\n" for line in lines), "utf-8")


if __name__ == "__main__":
    main()
