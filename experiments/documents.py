"""How often paragraph alignment names a dropped or added paragraph, and how often it is wrong.

Documents are assembled from multi-way text, with no headings or other structure to help.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Iterator

from tabulate import tabulate

from experiments import datasets
from refree.formats.documents.paragraph_alignment import align_paragraphs
from refree.formats.documents.passages import Paragraph

CORPORA = ("ntrex", "tico19", "wmt24pp")
LANGUAGES = {
    "Latin script": ("de", "es", "es-419", "fi", "id", "tr", "vi"),
    "other scripts": ("ar", "hi", "ja", "ko", "ru", "th", "zh"),
}
CHANGES = ("none", "merged or split", "dropped", "added", "cut short")
LEAST_PARAGRAPHS, MOST_PARAGRAPHS = 4, 30

Document = list[tuple[str, str]]


def documents(split: str, languages: tuple[str, ...], draw: random.Random) -> Iterator[Document]:
    """Join a document's segments into paragraphs of one to four."""
    for corpus in CORPORA:
        groups = defaultdict(list)
        for row in datasets.rows(f"multiway/{corpus}.{split}"):
            groups[row["group"]].append(row["texts"])
        for segments in groups.values():
            for language in languages:
                pairs = [(one["en"], one[language]) for one in segments if language in one]
                paragraphs = []
                while pairs:
                    size = 1 if corpus == "wmt24pp" else draw.randint(1, 4)
                    sources, targets = zip(*pairs[:size], strict=True)
                    paragraphs.append((" ".join(sources), " ".join(targets)))
                    del pairs[:size]
                for start in range(0, len(paragraphs) - LEAST_PARAGRAPHS + 1, MOST_PARAGRAPHS):
                    yield paragraphs[start : start + MOST_PARAGRAPHS]


def changed(document: Document, change: str, draw: random.Random) -> Document:
    """Return the pairs after the change. An empty text is no paragraph."""
    pairs = list(document)
    place = draw.randrange(len(pairs))
    source, target = pairs[place]
    if change == "dropped":
        pairs[place] = (source, "")
    elif change == "added":
        pairs[place] = ("", target)
    elif change == "cut short":
        place = max(place, len(pairs) // 2)
        pairs[place:] = [(source, "") for source, _ in pairs[place:]]
    elif change == "merged or split":
        place = max(place, 1)
        (first_source, first_target), (source, target) = pairs[place - 1 : place + 1]
        merged = (f"{first_source}\n{source}", f"{first_target} {target}")
        split = (f"{first_source} {source}", f"{first_target}\n{target}")
        pairs[place - 1 : place + 1] = [draw.choice([merged, split])]
    return pairs


def outcome(pairs: Document) -> Counter[str]:
    sources, targets = (
        [
            Paragraph(text, number)
            for number, pair in enumerate(pairs)
            for text in pair[side].split("\n")
            if text
        ]
        for side in (0, 1)
    )
    planted = {number for number, pair in enumerate(pairs) if not all(pair)}
    named = {
        (sources[top:bottom] or targets[left:right])[0].place
        for top, bottom, left, right in align_paragraphs(sources, targets)
        if top == bottom or left == right
    }
    return Counter(
        documents=1,
        planted=len(planted),
        named=len(planted & named),
        noticed=bool(planted and named),
        sound=len(pairs) - len(planted),
        false=len(named - planted),
    )


def totals(found: list[Document], change: str) -> Counter[str]:
    draw = random.Random(change)
    return sum((outcome(changed(document, change, draw)) for document in found), Counter())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["train", "dev"], default="dev")
    parser.add_argument("--documents", type=int, default=300, help="for each line of the table")
    arguments = parser.parse_args()
    table = []
    for name, languages in LANGUAGES.items():
        draw = random.Random(0)
        found = list(documents(arguments.split, languages, draw))
        # The dev split is small, so a document is used again with its change in another place.
        found = draw.choices(found, k=arguments.documents)
        for change in CHANGES:
            total = totals(found, change)
            named = noticed = ""
            if total["planted"]:
                named = f"{total['named'] / total['planted']:.1%}"
                noticed = f"{total['noticed'] / total['documents']:.1%}"
            table.append([name, change, named, noticed, f"{total['false']} of {total['sound']:,}"])
    print(tabulate(table, ["targets", "change", "named", "documents flagged", "false alarms"]))


if __name__ == "__main__":
    main()
