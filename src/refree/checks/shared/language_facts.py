"""What a language code implies: its varieties, its close relatives and its scripts."""

from functools import cache

from refree.text.languages import identifier

# The checks treat the varieties on a line as its first language.
_SAME = """
    zh yue wuu
    no nn
    he hbo
    ar ary arz
    el grc
    gn gug
    ff fuv
    ki kik
"""

# Twins: languages that the identifier cannot tell apart.
_TWINS = """
    bs hr sr
    ms id
    en pcm
"""

# Languages that share whole sentences, or that the identifier confuses in short text.
_RELATIVES = """
    bs hr sr sl
    ms id jv su ace
    no da sv
    is fo
    cs sk
    bg mk sr
    ru be uk
    hi mr ne sa gom mai bho
    bn as
    es gl an ext ast
    pt gl ext
    ca oc an
    fr oc wa
    it lij vec co
    nl af fy
    de lb
    lv ltg
    tr az crh
    tt ba
    fa uzs ps
    ku sdh ckb
    xh zu
    st nso tn
    rw rn
    ht gcf gcr
    tl bcl ceb
    bo dz
"""

# A language that the identifier knows and that is not listed here is written in Latin letters.
_WRITTEN_IN = {
    "Latin": "az bs ceb cnr co crh gom ha haw hmn kab kk ku mi ny sm sr su tk tt uz wo",
    "Cyrillic": "az ba be bg bs crh kk ky mk mn ru sr tg tk tt uk uz",
    "Greek": "el",
    "Armenian": "hy",
    "Georgian": "ka",
    "Arabic": "ar az ckb fa ku pa ps sd sdh ug ur uzs",
    "Hebrew": "he yi",
    "Thaana": "dv",
    "Ethiopic": "am ti",
    "Tifinagh": "kab",
    "Devanagari": "bho gom hi mai mr ne sa sd",
    "Bengali": "as bn",
    "Gurmukhi": "pa",
    "Gujarati": "gu",
    "Oriya": "or",
    "Tamil": "ta",
    "Telugu": "te",
    "Kannada": "kn",
    "Malayalam": "ml",
    "Sinhala": "si",
    "Tibetan": "bo dz",
    "Thai": "th",
    "Lao": "lo",
    "Khmer": "km",
    "Myanmar": "my",
    "Han": "ja ko zh",
    "Hiragana": "ja",
    "Katakana": "ja",
    "Hangul": "ko",
}

# The identifier learned these languages in one of their scripts only.
_IDENTIFIED_IN = {
    "Latin": "az bs crh kab ku tk",
    "Cyrillic": "kk tt",
    "Gurmukhi": "pa",
}

_USUAL_CODES = {code: line.split()[0] for line in _SAME.splitlines() for code in line.split()}


def usual_code(code: str) -> str:
    """Return the language that a variety is checked as. The code is one from `language_of`."""
    return _USUAL_CODES.get(code, code)


@cache
def twins(code: str) -> frozenset[str]:
    """Return the usual codes of a language and of those that cannot be told from it."""
    return _family(code, _TWINS)


@cache
def relatives(code: str) -> frozenset[str]:
    """Return the usual codes of a language and of those close to it."""
    return _family(code, _TWINS + _RELATIVES)


def scripts_of(code: str) -> frozenset[str]:
    """Return the scripts that a language is written in; none if they are not known."""
    listed = _listing(code, _WRITTEN_IN)
    return listed or frozenset(["Latin"] if _is_identified(code) else [])


@cache
def identified_scripts(code: str) -> frozenset[str]:
    """Return the scripts in which the identifier would recognise a language."""
    if not _is_identified(code):
        return frozenset()
    return _listing(code, _IDENTIFIED_IN) or scripts_of(code)


def _is_identified(code: str) -> bool:
    return usual_code(code) in map(usual_code, identifier().languages)


def _family(code: str, families: str) -> frozenset[str]:
    usual = usual_code(code)
    lines = map(str.split, families.splitlines())
    return frozenset([usual]).union(*(family for family in lines if usual in family))


def _listing(code: str, table: dict[str, str]) -> frozenset[str]:
    return frozenset(key for key, codes in table.items() if usual_code(code) in codes.split())
