"""Tell ordinary words, which get translated, from names, which do not."""

import regex

from refree.checks.shared.literals import without_literals
from refree.text.characters import UNSPACED_SCRIPTS
from refree.text.offsets import Range

_SPACED_WORD = (
    rf"[\p{{L}}--[{UNSPACED_SCRIPTS}]][[\p{{L}}\p{{M}}\u200c\u200d]--[{UNSPACED_SCRIPTS}]]*+"
)
# Where no spaces separate the words, a word's worth of characters stands in for one.
_WORD = regex.compile(
    rf"(?V1){_SPACED_WORD}(?:['’-]{_SPACED_WORD})*+"
    r"|\p{Han}{1,2}|[\p{Hiragana}\p{Katakana}ー]{1,4}|[\p{Line_Break=SA}&&[\p{L}\p{M}]]{1,5}"
)

# Small words that names hold too: Bank of America, Ludwig van Beethoven, Rio de Janeiro.
_PARTICLES = """
    of the and for on in de del della di da do dos du des la le el al van von der den und y e et
    bin ibn vs
"""

# Words that need translating even when they stand alone.
_UTTERANCES = """
    yes please thanks goodbye welcome cancel save close remove add choose continue settings
    previous loading warning search
    danke bitte abbrechen speichern merci bonjour annuler gracias obrigado grazie спасибо
"""

# Words that indicate prose even when capitalised, as in a heading. Few names hold one.
_EVERYDAY = """
    my me then yet will can am you your yours we our they their them he she him his her its
    this that these those there here
    is are was were be been has have had does did would could should cannot must not
    i'm i've i'll it's that's he's she's we're you're they're let's there's what's
    don't doesn't didn't isn't aren't wasn't can't won't couldn't
    what which who why when where how with without from into about after before than because
    if but or to at as by an all any some every very too again already never always still only
    says said say gets got goes went came made makes know want wants need needs think like likes
    thank sorry hello good morning evening delete select enter create change changes try failed
    unable found forgot learn read show hide send sign more available required invalid
    nicht ist sind ich du er sich mir dir zu das wir sie ihre ihr ein eine einen
    für mit auf wird werden
    est sont vous votre nous une pour avec dans pas
    está una para por con que su sus hola não você uma
    che non sono per niet het een zijn voor
    я ты он она они в с у к но бы не на что это для вы мы как или все ваш да нет привет
"""

PARTICLES = frozenset(_PARTICLES.split())
UTTERANCES = frozenset(_UTTERANCES.split())
EVERYDAY = UTTERANCES | {*_EVERYDAY.split(), *_EVERYDAY.replace("'", "’").split()}


def words_of(text: str) -> list[str]:
    """Return the words outside addresses, markup and code."""
    return _WORD.findall(without_literals(text).text)


def word_ranges(text: str) -> list[Range]:
    """Return where each of `words_of(text)` is."""
    plain = without_literals(text)
    return plain.originals(match.span() for match in _WORD.finditer(plain.text))


def is_ordinary(word: str) -> bool:
    """Whether a word shows no sign of being a name, an acronym or a unit."""
    lowered = word.lower()
    if lowered in PARTICLES:
        return False
    if lowered in EVERYDAY:
        return True
    return word == lowered and (len(word) > 2 or not word.isascii())
