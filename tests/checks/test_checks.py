import random
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import py3langid
import pytest

from refree.checks import FLAGS, TEXT_CHECKS, TRANSLATION_CHECKS, review
from refree.records import MAX_CHARACTERS, Segment
from refree.text import languages
from refree.text.language_tags import parse_tags
from tests.helpers import ROOT

KNOWN = ("de", "en", "es", "he", "hi", "id", "ja", "no", "ru", "tl", "zh")

ENGLISH = "The ferry leaves the harbour early, so we should buy our tickets tonight."
GERMAN = "Die Fähre verlässt den Hafen früh, also sollten wir die Karten heute Abend kaufen."
SPANISH = "El ferri sale temprano del puerto, así que deberíamos comprar los billetes esta noche."
RUSSIAN = "Паром уходит из гавани рано, поэтому нам стоит купить билеты сегодня вечером."
UKRAINIAN = "Пором відходить із гавані рано, тому нам варто придбати квитки сьогодні ввечері."
CROATIAN = "Trajekt rano isplovljava iz luke, pa bismo karte trebali kupiti večeras."
CHINESE = "渡轮很早就离港，所以我们应该今晚把票买好。"
JAPANESE = "フェリーは朝早く港を出るので、今夜のうちに切符を買いましょう。"
KOREAN = "배가 아침 일찍 항구를 떠나니 오늘 밤에 표를 사야 합니다."
THAI = "เรือข้ามฟากออกจากท่าแต่เช้า เราจึงควรซื้อตั๋วคืนนี้"
HINDI = "नौका बंदरगाह से जल्दी निकलती है, इसलिए हमें आज रात ही टिकट खरीद लेने चाहिए।"
TAMIL = "படகு அதிகாலையில் புறப்படுவதால், இன்றிரவே நாம் சீட்டுகளை வாங்க வேண்டும்."
TRANSLATIONS = {
    "de": GERMAN, "es": SPANISH, "ru": RUSSIAN, "uk": UKRAINIAN, "hr": CROATIAN, "zh": CHINESE,
    "ja": JAPANESE, "ko": KOREAN, "th": THAI, "hi": HINDI, "ta": TAMIL,
}  # fmt: skip


class Outcome(NamedTuple):
    flags: tuple = ()
    ceiling: float = 1.0
    fine_as_copy: bool = False


def verdicts(pairs, langs=None, known=None, checks=TRANSLATION_CHECKS):
    segments = [Segment(*pair) for pair in pairs]
    found = review(segments, checks, languages=langs and parse_tags(langs), known_languages=known)
    return [Outcome(one.flags, one.ceiling, one.fine_as_copy) for one in found]


def verdict(source, target, langs=None, known=None):
    return verdicts([(source, target)], langs, known)[0]


@pytest.mark.parametrize("code", TRANSLATIONS)
def test_good_translations_pass(code):
    text = TRANSLATIONS[code]
    assert verdict(ENGLISH, text) == verdict(ENGLISH, text, f"en-{code}") == Outcome()
    assert verdict(text, ENGLISH) == verdict(text, ENGLISH, f"{code}-en") == Outcome()


@pytest.mark.parametrize("checks", [TRANSLATION_CHECKS, TEXT_CHECKS])
def test_an_empty_side_scores_worst(checks):
    pairs = [(ENGLISH, ""), (" \u200b\n", GERMAN), ("", "")]
    assert verdicts(pairs, checks=checks) == [Outcome(("empty",), 0.0)] * 3
    assert verdicts([], checks=checks) == []


def test_similar_sentences_get_no_other_check():
    pairs = [(ENGLISH, ENGLISH), ("We own 12 {0}.", "No. " * 30)]
    assert verdicts(pairs, "en-de", KNOWN, checks=TEXT_CHECKS) == [Outcome()] * 2


@pytest.mark.parametrize(
    "text",
    [
        *TRANSLATIONS.values(),
        ENGLISH,
        ENGLISH.upper(),
        ENGLISH.title(),
        RUSSIAN.title(),
        "Restart Your Computer To Finish",
        "Please wait",
        "Thanks!",
        "git is a tool that you will need.",
        "Price = amount before any tax",
    ],
)
def test_a_copied_sentence_is_untranslated(text):
    for langs in (None, "en-fi"):
        found = verdict(text, text, langs)
        assert "untranslated" in found.flags and found.ceiling <= 0.3 and not found.fine_as_copy


@pytest.mark.parametrize(
    ("source", "target", "langs", "ceiling"),
    [
        (ENGLISH, ENGLISH.lower().replace("tonight", "heute"), None, 0.15),
        (ENGLISH, "Die Fähre verlässt " + ENGLISH[17:], "en-de", 0.5),
        (ENGLISH, ENGLISH, "en-US-en-GB", None),
        (GERMAN, GERMAN, "en-de", None),
        ("Karte kupujemo sutra.", "Karte kupujemo sutra.", "hr-bs", None),
        (RUSSIAN, RUSSIAN, "ru-uk", 0.15),
        ("设置", "设置", "zh-en", 0.15),
        ("Moss, Ada, A History of Lighthouses, Tern Press, 1988.",) * 2 + ("en-de", 1.0),
    ],
)
def test_near_copies_and_copies_that_may_stay(source, target, langs, ceiling):
    found = verdict(source, target, langs)
    assert ("untranslated" in found.flags) == (ceiling is not None)
    assert found.ceiling == (ceiling or 1.0)


@pytest.mark.parametrize(
    "row",
    [
        "OK", "OK.", "Hotel", "Wi-Fi", "PDF", "iPhone 15 Pro",
        "Microsoft Visual Studio Code", "Bank of America", "Ludwig van Beethoven", "Acme Inc.",
        "https://example.org/how-to/save-your-work?page=2", "help@example.org", "notes.txt",
        "/usr/local/share/doc", r"C:\Program Files\Acme\run.exe", "pip install refree",
        "total = price * count", "user.getName()", "SELECT name FROM users;", "{0}", "%s: %d",
        "{{ user_name }}", "<br/>", "42", "…", "👍", "1,000.5 -> 1.000,5", "1,000.5 -> 1 000,5",
        "$5.50 -> 5,50 $", "2.5 kg -> 2,5 kg", "12/31/2031 -> 31.12.2031", "PDF: -> PDF :",
    ],
)  # fmt: skip
def test_a_copy_with_nothing_to_translate_is_fine(row):
    source, _, target = row.partition(" -> ")
    for langs in (None, "en-de", "en-ja"):
        assert verdict(source, target or source, langs, KNOWN) == Outcome(fine_as_copy=True)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("1.5", "15"),
        ("-5", "5"),
        ("$5", "5 €"),
        ("?", "!"),
        ("https://example.org/a", "https://example.org/b"),
        ("notes.txt", "notes. txt"),
        ("Hotel", "Motel"),
        ("Anna Left Quietly", "Anna Left Quietly"),
    ],
)
def test_a_doubtful_copy_is_not_called_fine(source, target):
    assert not verdict(source, target).fine_as_copy


@pytest.mark.parametrize(
    ("source", "target", "langs", "is_wrong"),
    [
        (ENGLISH, SPANISH, "en-de", True),
        (ENGLISH, RUSSIAN, "en-uk", True),
        (ENGLISH, CHINESE, "en-ja", True),
        (ENGLISH, JAPANESE, "en-zh", True),
        ("Yes", "Да", "en-de", True),
        ("Good night", "Gute Nacht, schlaf gut", "en-hi", True),
        (ENGLISH, "We had better get them today because the boat goes at dawn.", None, True),
        (ENGLISH, SPANISH, None, False),
        (ENGLISH, CROATIAN, "en-bs", False),
        (ENGLISH, CROATIAN, "en-sr", False),
        (ENGLISH, CHINESE, "en-yue", False),
        (ENGLISH, SPANISH, "en-ast", False),
        (ENGLISH, "Feri berangkat pagi, jadi kita harus membeli tiket malam ini.", "en-ms", False),
        ("Tokyo University", "東京大学", "en-ja", False),
        ("微软", "Microsoft", "zh-ru", False),
        ("Open Visual Studio Code", "打开 Visual Studio Code", "en-zh", False),
    ],
)
def test_wrong_language(source, target, langs, is_wrong):
    found = verdict(source, target, langs)
    assert ("wrong-language" in found.flags) == is_wrong == (found.ceiling <= 0.3)


@pytest.mark.parametrize(
    ("source", "target", "langs", "is_unknown"),
    [
        (ENGLISH, GERMAN, "en-de", False),
        (ENGLISH, GERMAN, None, False),
        *((ENGLISH, "42", f"en-{code}", False) for code in ("nb", "nn", "iw", "fil", "cmn")),
        (ENGLISH, TAMIL, "en-ta", True),
        (ENGLISH, THAI, None, True),
        (CROATIAN, ENGLISH, None, True),
    ],
)
def test_unknown_language(source, target, langs, is_unknown):
    found = verdict(source, target, langs, KNOWN)
    assert (found == Outcome(("unknown-language",))) == is_unknown
    assert is_unknown or "unknown-language" not in found.flags
    assert "unknown-language" not in verdict(source, target, langs).flags


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (ENGLISH, f"{GERMAN} {GERMAN}"),
        (ENGLISH, GERMAN[:30] + "den Hafen " * 6),
        (ENGLISH, CHINESE[:10] + "我们" * 8),
        (ENGLISH, THAI + "คืนนี้" * 8),
        (ENGLISH, GERMAN + "n" * 60),
        (ENGLISH, GERMAN + "!" * 100),
        ("Thanks.", "Danke. Danke."),
        ("No, no.", "Nein, " * 12),
    ],
)
def test_loops(source, target):
    found = verdict(source, target)
    assert "repetition" in found.flags and found.ceiling <= 0.3


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (f"{ENGLISH} {ENGLISH}", f"{GERMAN} {GERMAN}"),
        ("Run, run, run, run!", "Lauf, lauf, lauf, lauf!"),
        ("That is so funny", "哈哈哈，太好笑了"),
        ("The companies", "perusahaan-perusahaan"),
        ("It costs 1,000,000,000,000.", "Es kostet 1.000.000.000.000."),
        ("Contents " + "." * 30, "Inhalt " + "." * 34),
        ("FAQ", "Häufig gestellte Fragen"),
        ("The operation was successful", "操作成功"),
    ],
)
def test_fair_repeats_and_lengths_pass(source, target):
    assert verdict(source, target) == Outcome()


@pytest.mark.parametrize("text", TRANSLATIONS.values())
def test_length_is_judged_in_every_script(text):
    cut, padded = verdict(ENGLISH, text[: len(text) // 5]), verdict("It is early.", text)
    assert "truncated" in cut.flags and cut.ceiling <= 0.3
    assert "padded" in padded.flags and padded.ceiling <= 0.5


def test_a_lost_or_added_sentence():
    longer = f"{ENGLISH} The office on the pier stays open until the last bus has gone."
    assert verdict(longer, CHINESE).flags == ("truncated",)
    assert verdict(CHINESE, longer).flags == ("padded",)


@pytest.mark.parametrize(
    ("source", "target", "ceiling"),
    [
        ("Take 15 mg.", "Nimm 50 mg.", 0.5),
        ("Take 1.5 mg.", "Nimm 15 mg.", 0.5),
        ("Take 1.5 mg.", "Nimm 5,1 mg.", 0.5),
        ("Pay 1,000 now.", "Zahle 10.000.", 0.5),
        ("Built in 1987.", "Erbaut 1978.", 0.5),
        ("5 million people", "5 Milliarden Leute", 0.5),
        ("5 million people", "50万人", 0.5),
        ("Gate 42", "द्वार ४३", 0.5),
        ("At 3:30 pm", "Um 16:30 Uhr", 0.5),
        ("It is 10 miles.", "Es sind 70 Meilen.", 1.0),
        ("Built in 1987.", "Damals erbaut.", 1.0),
        ("Built back then.", "Erbaut 1987.", 1.0),
        ("Pay 12,345.60 now.", "Zahle 12 345,6.", None),
        ("Pay 1,250,000.", "12,50,000 दें।", None),
        ("Gate 42", "بوابة ٤٢", None),
        ("At 3:30 pm", "Um 15.30 Uhr", None),
        ("At 8 p.m.", "À 20h00", None),
        ("On 03/09/2031", "Am 9.3.31", None),
        ("On March 9, 2031", "2031年3月9日", None),
        ("In the 1990s", "20世纪90年代", None),
        ("1.5 million people", "150万人", None),
        ("120 million people", "1億2000万人", None),
        ("2.5 million people", "25 लाख लोग", None),
        ("3 billion stars", "3.000 millones de estrellas", None),
        ("4 million people", "watu milioni 4", None),
        ("We need 3 chairs.", "Wir brauchen drei Stühle.", None),
        ("We need 350 chairs.", "我们需要三百五十把椅子。", None),
        ("It is 10 miles.", "Es sind 16 km.", None),
        ("Call 555-0142.", "Wähle 55 50 14 2.", None),
    ],
)
def test_numbers(source, target, ceiling):
    expected = Outcome(("numbers",), ceiling) if ceiling else Outcome()
    assert verdict(source, target) == verdict(target, source) == expected


PLURAL = "{n, plural, one {# file} other {# files}}"


@pytest.mark.parametrize(
    ("source", "target", "flag"),
    [
        ("Hello, %s!", "Hallo!", "placeholders"),
        ("%d of %d", "%d von", "placeholders"),
        ("Size: %d", "Größe: %s", "placeholders"),
        ("Hi %(name)s", "Hallo %(Name)s", "placeholders"),
        ("Hi {name}", "Hallo {Vorname}", "placeholders"),
        ("{0} of {1}", "{0} von {0}", "placeholders"),
        ("{} of {}", "{} von", "placeholders"),
        ("Hi {{name}}", "Hallo {name}", "placeholders"),
        ("Hi ${name}", "Hallo {name}", "placeholders"),
        ("Hi %1", "Hallo", "placeholders"),
        ("Hi %USER%", "Hallo %NUTZER%", "placeholders"),
        (PLURAL, "{n, Mehrzahl, one {# Datei} other {# Dateien}}", "placeholders"),
        (PLURAL, "{n, plural, one {# Datei} other {# Dateien}", "placeholders"),
        (PLURAL, "{n, plural, one {# plik} few {# pliki} other {# plików}}", None),
        ("{g, select, f {She} other {They}} left", "{g, select, f {Sie} other {Er}} ging", None),
        ("%s has %d", "%2$d gehören %1$s", None),
        ("{0} of {1}", "{1} 中的 {0}", None),
        ("Hi {{name}}", "Hallo {{ name }}", None),
        ("I am 100% sure", "Ich bin 100%ig sicher", None),
        ("Save 5% today", "Bugün %5 kazanın", None),
        ("It costs $5", "Es kostet 5 $", None),
        ("Due %b %d, %Y", "Fällig am %e. %B %Y", None),
        ("Press <b>Go</b>", "Drücke Los", "tags"),
        ("Press <b>Go</b>", "Drücke <b>Los<b>", "tags"),
        ("Press <b>Go</b>", "Drücke </b>Los<b>", "tags"),
        ("Press Go", "Drücke<br>Los", "tags"),
        ('Go <x id="a"/>', 'Los <x id="b"/>', "tags"),
        ("<b>Red</b> <i>wine</i>", "<i>Vino</i> <b>tinto</b>", None),
        ('<a title="Top">Up</a>', '<a title="Oben">Hoch</a>', None),
        ("Usage: copy <file>", "Aufruf: copy <Datei>", None),
        ("If a < b and c > d", "Wenn a < b und c > d", None),
    ],
)
def test_placeholders_and_tags(source, target, flag):
    assert verdict(source, target) == (Outcome((flag,), 0.5) if flag else Outcome())


def test_a_verdict_depends_on_its_row_alone():
    chance = random.Random(0)
    pieces = [ENGLISH, GERMAN, CHINESE, THAI, "OK", "İ", "\ud800", "\0", "²", "½", "万", " ", " "]
    pieces += [*"{}<>%$.,:/-", "%s", "<b>", "0", "12", "३", "9" * 20, " million", " pm", " miles"]

    def text():
        return "".join(chance.choices(pieces, k=chance.randrange(7)))

    pairs = [(text(), text()) for _ in range(200)]
    pairs += [(source, source + text()) for source, _ in pairs[:100]]
    for langs in (None, "en-de"):
        with ThreadPoolExecutor(2) as pool:
            alone = [pool.submit(verdict, *pair, langs, KNOWN) for pair in pairs]
        assert [one.result() for one in alone] == verdicts(pairs, langs, KNOWN)


@pytest.mark.parametrize(
    "unit",
    ["a", "1", " ", "1 ", "1,", "a.", "a-", "a@", "<a ", "{", "{{ ", "%", "十", "1万", ENGLISH],
)
def test_the_longest_segments_are_checked(unit):
    text = (unit * MAX_CHARACTERS)[: MAX_CHARACTERS - 10]
    assert verdict(f"{text}x 7 {{a}}", f"{text}y 8 <b>").flags


def test_a_fault_at_the_end_of_a_page_shows():
    chance = random.Random(0)
    source, target = (" ".join(chance.choices(text.split(), k=5000)) for text in (ENGLISH, GERMAN))
    found = verdict(f"{source} 1987 {{0}}", f"{target} 1978" + " und so weiter" * 9)
    assert found.flags == ("repetition", "numbers", "placeholders")


def test_detection_agrees_with_py3langid():
    for code, text in TRANSLATIONS.items():
        assert languages.detect([text]) == py3langid.classify(text)[0]
        assert languages.detect([text]) == code or code == "hr"


def test_detection_survives_a_cache_that_is_unwritable_or_damaged(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    damaged = tmp_path / f"py3langid-{py3langid.__version__}"
    damaged.mkdir()
    (damaged / "labels.npy").touch()
    for cache in (tmp_path / "file" / "cache", tmp_path):
        monkeypatch.setenv("REFREE_CACHE", str(cache))
        languages.release_identifier()
        assert languages.detect([GERMAN]) == "de"
    languages.release_identifier()


def test_the_manual_lists_every_flag():
    page = (ROOT / "docs" / "flags.md").read_text("utf-8")
    assert [flag for flag in FLAGS if f"| `{flag}` |" not in page] == []
