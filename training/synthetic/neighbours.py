"""Find nearly identical English sentences. Each one's translation is subtly wrong for the other."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

from training.examples import Span, key_of
from training.parallel import Parallel
from training.synthetic.english_words import CONTRASTS, NEGATIONS, SYNONYMS, stand_ins
from training.synthetic.words import WORD, Vocabulary, word_spans

_LEAST_WORDS = 4
_MOST_IN_A_GAP = 2
_CANDIDATES = 6
_LEAST_SIMILARITY = 55
# Translators of two strings that mean the same rarely agree in more languages than this by chance.
_MOST_SHARED_TRANSLATIONS = 0.1


class Neighbours:
    """Tells a difference of meaning from one of wording, and finds rows that have one."""

    def __init__(self, vocabulary: Vocabulary, synonyms: Mapping[str, Sequence[str]]) -> None:
        self._vocabulary = vocabulary
        self._synonyms = [synonyms, stand_ins(SYNONYMS)]
        self._contrasts = stand_ins(",".join(CONTRASTS.values()).lower())

    def differ_in_meaning(self, one: Parallel, other: Parallel) -> bool:
        shared = one.texts.keys() & other.texts.keys() - {"en"}
        same = sum(one.texts[tag] == other.texts[tag] for tag in shared)
        if same > _MOST_SHARED_TRANSLATIONS * len(shared):
            return False
        ours, theirs = (set(WORD.findall(row.english.lower())) for row in (one, other))
        if _is_negative(ours) != _is_negative(theirs) or self.contrast(one.english, other.english):
            return True
        return self._has_own_content(ours - theirs, theirs) or self._has_own_content(
            theirs - ours, ours
        )

    def contrast(self, one: str, other: str) -> bool:
        """Whether one sentence has a word whose listed contrast only the other has."""
        ours, theirs = (set(WORD.findall(text.lower())) for text in (one, other))
        return any(
            (theirs - ours).intersection(self._contrasts.get(word, ())) for word in ours - theirs
        )

    def _has_own_content(self, words: set[str], others: set[str]) -> bool:
        stems = {other[:4] for other in others}
        return any(
            self._vocabulary.is_content(word)
            and word[:4] not in stems
            and not any(others.intersection(table.get(word, ())) for table in self._synonyms)
            for word in words
        )

    def by_gaps(
        self, rows: Sequence[Parallel], count: int, draw: random.Random
    ) -> list[tuple[Parallel, Parallel]]:
        """Pair rows that are the same but for a gap of up to two words. Fast on large corpora."""
        frames: dict[str, list[int]] = defaultdict(list)
        for index, row in enumerate(rows):
            words = row.english.lower().rstrip(".?!").split()
            if len(words) >= _LEAST_WORDS:
                frames[" ".join(words)].append(index)
                widest = _MOST_IN_A_GAP if len(words) > _LEAST_WORDS + 1 else 1
                for width in range(1, widest + 1):
                    for start in range(len(words) - width + 1):
                        frames[" ".join(words[:start] + words[start + width :])].append(index)
        groups = [group for group in frames.values() if len(group) > 1]
        draw.shuffle(groups)
        pairs: dict[frozenset[int], tuple[Parallel, Parallel]] = {}
        for group in groups:
            first, second = draw.sample(group, 2)
            if self.differ_in_meaning(rows[first], rows[second]):
                pairs[frozenset((first, second))] = rows[first], rows[second]
            if len(pairs) == count:
                break
        return list(pairs.values())

    def most_similar(self, rows: Sequence[Parallel]) -> list[tuple[Parallel, Parallel]]:
        """Pair each row with the most similar one of another meaning, if any is near."""
        texts = [row.english.lower() for row in rows]
        pairs = []
        for row, text in zip(rows, texts, strict=True):
            nearest = process.extract(
                text, texts, scorer=fuzz.ratio, limit=_CANDIDATES, score_cutoff=_LEAST_SIMILARITY
            )
            others = (rows[index] for found, _, index in nearest if key_of(found) != key_of(text))
            if other := next((one for one in others if self.differ_in_meaning(row, one)), None):
                pairs.append((row, other))
        return pairs


def differences(text: str, other: str) -> list[Span]:
    """Return the words of a text that another text in its language lacks at that place."""
    spans = word_spans(text)
    edits = Indel.editops(WORD.findall(text.lower()), WORD.findall(other.lower()))
    return [
        spans[edit.src_pos] for edit in edits if edit.tag == "delete" and edit.src_pos < len(spans)
    ]


def _is_negative(words: set[str]) -> bool:
    return any(word.endswith(("n't", "n’t")) or word in NEGATIONS.split() for word in words)
