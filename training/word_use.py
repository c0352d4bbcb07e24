"""Learn which English words each language translates, and which it uses as they are.

python -m training.word_use

It writes the table by which the check `untranslated` judges copied labels.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from experiments import datasets
from refree.checks.shared.language_facts import scripts_of
from refree.checks.shared.literals import without_literals
from refree.checks.shared.word_use import TABLE
from refree.text.language_tags import language_of

INTERFACES = ("android", "chromium")
PROSE = ("ntrex", "flores200", "tico19", "wmt24pp")
# A language keeps a word if this share of its translations have it.
KEPT_SHARE = 0.1
# With fewer translations than this, a word also counts as kept inside a longer one.
FEW = 6
WORD = re.compile(r"[^\W\d_]+")


def rows(corpus: str) -> list[dict[str, str]]:
    return [row["texts"] for row in datasets.rows(f"multiway/{corpus}.train")]


class Counts:
    def __init__(self, languages: list[str]) -> None:
        self.languages = languages
        self.in_interfaces = Counter[str]()
        self.in_lower_case = Counter[str]()
        self.translations = {language: Counter[str]() for language in languages}
        self.kept_whole = defaultdict[str, Counter[str]](Counter)
        self.kept_inside = defaultdict[str, Counter[str]](Counter)

    def add(self, texts: dict[str, str], is_interface: bool) -> None:
        written = WORD.findall(without_literals(texts["en"]).text.replace("-", ""))
        words = {word.lower() for word in written if word.isascii() and len(word) > 2}
        self.in_lower_case.update(words.intersection(written))
        if is_interface:
            self.in_interfaces.update(words)
        for tag, text in texts.items():
            language = language_of(tag)
            if language in self.translations:
                plain = text.lower().replace("-", "")
                self.translations[language].update(words)
                if inside := [word for word in words if word in plain]:
                    self.kept_inside[language].update(inside)
                    self.kept_whole[language].update(words.intersection(WORD.findall(plain)))

    def keeps(self, language: str, word: str) -> bool:
        """A language with no translation of the word may keep it, for all that is known."""
        seen = self.translations[language][word]
        kept = self.kept_inside if seen < FEW else self.kept_whole
        return kept[language][word] >= KEPT_SHARE * seen


def lines(counts: Counts) -> Iterator[str]:
    """Names are left out: they are never in lower case, or most languages keep them."""
    latin = [language for language in counts.languages if scripts_of(language) == {"Latin"}]
    yield " ".join(counts.languages)
    for word in sorted(counts.in_lower_case | counts.in_interfaces):
        keeping = [language for language in counts.languages if counts.keeps(language, word)]
        share = len(set(keeping).intersection(latin)) / len(latin)
        if share < (0.8 if counts.in_lower_case[word] else 0.1) and len(keeping) < 30:
            yield " ".join([word, str(counts.in_interfaces[word]), *keeping])


def main() -> None:
    tags = {tag for texts in rows("chromium") for tag in texts}
    counts = Counts(sorted(set(map(language_of, tags)) - {"en"}))
    for corpus in (*INTERFACES, *PROSE):
        for texts in rows(corpus):
            counts.add(texts, corpus in INTERFACES)
    TABLE.write_text("".join(f"{line}\n" for line in lines(counts)), "utf-8")


if __name__ == "__main__":
    main()
