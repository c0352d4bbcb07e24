"""Tell ordinary words, which get translated, from names, which do not."""

import regex

from refree.checks.literals import without_literals

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}"
# Where no spaces mark the words, a word's worth of characters stands in for one.
_WORD = regex.compile(
    rf"(?V1)[\p{{L}}--[{_UNSPACED}]][[\p{{L}}\p{{M}}\u200c\u200d]--[{_UNSPACED}]]*"
    r"|\p{Han}{1,2}|[\p{Hiragana}\p{Katakana}ー]{1,4}|[\p{Line_Break=SA}&&[\p{L}\p{M}]]{1,5}"
)

# Small words that names hold too: Bank of America, Ludwig van Beethoven, Rio de Janeiro.
_PARTICLES = """
    of the and for on in de del della di da do dos du des la le el al van von der den und y e et
    bin ibn vs
"""

# Words that mark prose even when capitalised, as in a heading. None is usual in a product's name
# or as a label in another language.
_EVERYDAY = """
    you your yours we our they their them he she his her its this that these those there here
    is are was were be been has have had does did would could should cannot must not
    what which who why when where how with without from into about after before than because
    if but or to an all any some every very too again already please thanks thank sorry hello
    goodbye welcome yes good morning evening save cancel delete remove add close choose select
    enter create change changes settings continue try failed unable found forgot learn read
    show hide send sign next previous back more available required invalid
    nicht ist sind und ich wir sie ihre ihr ein eine einen für mit auf bitte danke wird werden
    est sont vous votre nous une pour avec dans pas merci bonjour
    está son una para por con que su sus gracias hola não você uma obrigado
    che non sono per grazie niet het een zijn voor
    не на что это для вы мы как или все ваш да нет спасибо привет
"""

PARTICLES = frozenset(_PARTICLES.split())
EVERYDAY = frozenset(_EVERYDAY.split())


def words_of(text: str) -> list[str]:
    """Return the words outside addresses, markup and code."""
    return _WORD.findall(without_literals(text))


def is_ordinary(word: str) -> bool:
    """Whether a word shows no sign of being a name, an acronym or a unit."""
    lowered = word.lower()
    if lowered in PARTICLES:
        return False
    if lowered in EVERYDAY:
        return True
    return word == lowered and (len(word) > 2 or not word.isascii())
