"""What a language code implies: its other codes, its close relatives and its scripts."""

from refree.text.languages import identifier

# The first code of a line stands for the others: old codes, and varieties of one language.
_SAME = """
    zh cmn yue wuu zho chi
    no nb nn nob nno
    he iw hbo
    tl fil
    id in
    yi ji
    jv jw
    ro mo
    sr sh cnr
    ar arb ary arz
    fa prs pes
    ku kmr
    ms zsm zlm
    el grc
    gn gug
    ff fuv
    ki kik
    en eng
    de deu ger
    fr fra fre
    es spa
    pt por
    it ita
    nl nld dut
    ru rus
    ja jpn jp
    ko kor
"""

# Languages that share whole sentences, or that the identifier takes for one another.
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
    en pcm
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

_USUAL_CODES = {code: line.split()[0] for line in _SAME.splitlines() for code in line.split()}
_FAMILIES = [frozenset(line.split()) for line in _RELATIVES.splitlines()]


def usual_code(code: str) -> str:
    return _USUAL_CODES.get(code, code)


def relatives(code: str) -> frozenset[str]:
    """Return the usual codes of a language and of those too close to tell from it."""
    usual = usual_code(code)
    return frozenset([usual]).union(*(family for family in _FAMILIES if usual in family))


def scripts_of(code: str) -> set[str]:
    """Return the scripts that a language is written in; none if they are not known."""
    usual = usual_code(code)
    listed = {script for script, codes in _WRITTEN_IN.items() if usual in codes.split()}
    if not listed and usual in map(usual_code, identifier().languages):
        return {"Latin"}
    return listed
