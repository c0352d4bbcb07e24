import csv

import pytest

from refree.checks import review
from refree.checks.check import MODERATE, NO_CAP
from refree.checks.score_caps import bounded
from refree.checks.segment import dates, length_limit, numbers, units
from refree.checks.shared.calendar_names import calendar_names
from refree.checks.shared.unit_names import unit_names
from refree.metadata import Metadata
from refree.records import MAX_CHARACTERS, Segment
from refree.scale import Scale
from refree.text.language_tags import parse_tags
from tests.checks.test_findings import without_brackets
from tests.helpers import ROOT

CHECKS = (numbers.CHECK, units.CHECK, dates.CHECK)

with (ROOT / "tests" / "data" / "cases" / "quantities.tsv").open(encoding="utf-8") as file:
    CASES = list(csv.DictReader(file, delimiter="\t"))


def verdict(source, target, langs=None):
    return review([Segment(source, target)], CHECKS, languages=langs and parse_tags(langs))[0]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["target"])
def test_the_reported_cases(case):
    for langs in (None, "en-fr" if case["target"].startswith("Le ") else "en-de"):
        assert bool(verdict(case["source"], case["target"], langs).flags) == (case["right"] == "no")


@pytest.mark.parametrize(
    ("langs", "source", "target", "flag"),
    [
        ("en-de", "It holds ⟦40 litres⟧.", "Er fasst ⟦40 Milliliter⟧.", "units"),
        ("en-de", "After ⟦3 days⟧", "Nach ⟦3 Wochen⟧", "units"),
        ("en-de", "Walk ⟦10 miles⟧.", "Geh ⟦10 km⟧.", "units"),
        ("en-de", "Cut ⟦5 m⟧ of it.", "Schneide ⟦5 cm⟧ ab.", "units"),
        ("en-de", "Give ⟦5 mg⟧.", "Gib ⟦5 ml⟧.", "units"),
        ("en-de", "Take ⟦5 mg⟧, at most 20 mg.", "Nimm ⟦5 g⟧, höchstens 20 mg.", "units"),
        ("en-de", "Bake at ⟦180 °C⟧.", "Bei ⟦180 °F⟧ backen.", "units"),
        ("en-de", "Pay ⟦50 USD⟧.", "Zahle ⟦50 CAD⟧.", "units"),
        ("en-de", "It cost ⟦$5 million⟧.", "Es kostete ⟦5 Millionen Euro⟧.", "units"),
        ("en-de", "<b>⟦%1$d</b> minutes⟧ left", "Noch <b>⟦%1$d</b> Stunden⟧", "units"),
        ("en-de", "{n, plural, other {⟦# days⟧}}", "{n, plural, other {⟦# Wochen⟧}}", "units"),
        ("en-fr", "Up to ⟦{size} MB⟧", "Jusqu’à ⟦{size} Go⟧", "units"),
        ("en-fr", "Pay ⟦20 euros⟧.", "Payez ⟦20 dollars⟧.", "units"),
        ("en-es", "A ⟦30-day⟧ trial", "Una prueba de ⟦30 meses⟧", "units"),
        ("en-ru", "Within ⟦5 minutes⟧", "В течение ⟦5 часов⟧", "units"),
        ("en-ru", "Pay ⟦€50⟧.", "Заплатите ⟦50 рублей⟧.", "units"),
        ("en-tr", "Over ⟦100MB⟧", "⟦100 GB⟧'den fazla", "units"),
        ("en-pl", "Pay ⟦€50⟧.", "Zapłać ⟦50 zł⟧.", "units"),
        ("en-ja", "Wait ⟦5 minutes⟧.", "⟦5時間⟧お待ちください。", "units"),
        ("en-zh", "It costs ⟦$50⟧.", "价格是⟦50欧元⟧。", "units"),
        ("en-ko", "Wait ⟦5 seconds⟧.", "⟦5분⟧을 기다리세요.", "units"),
        ("en-sw", "Add ⟦5 litres⟧.", "Ongeza ⟦mililita 5⟧.", "units"),
        ("de-en", "Nach ⟦5 Jahren⟧", "After ⟦5 months⟧", "units"),
        ("en-de", "Store at ⟦-20 °C⟧.", "Bei ⟦20 °C⟧ lagern.", "units"),
        ("en-fr", "Keep at ⟦4 °C⟧.", "Conserver à ⟦−4 °C⟧.", "units"),
        ("en-de", "Change: ⟦-5%⟧", "Änderung: +⟦5 %⟧", "units"),
        ("en-de", "⟦2⟧ pills every ⟦8 hours⟧", "Alle ⟦2 Stunden⟧ ⟦8⟧ Pillen", "units"),
        ("en-de", "⟦5 kg⟧ and ⟦10 km⟧", "⟦10 kg⟧ und ⟦5 km⟧", "units"),
        ("en-de", "Come on ⟦Monday⟧.", "Komm am ⟦Freitag⟧.", "dates"),
        ("en-de", "It ends in ⟦May⟧.", "Es endet im ⟦Juni⟧.", "dates"),
        ("en-de", "Due ⟦Jan⟧ 5", "Fällig am 5. ⟦Feb⟧.", "dates"),
        ("en-de", "Due ⟦March⟧ 3", "Fällig am 3. ⟦Mai⟧", "dates"),
        ("en-fr", "It ends in ⟦June⟧.", "Il finit en ⟦juillet⟧.", "dates"),
        ("en-ru", "Come on ⟦Monday⟧.", "Приходите в ⟦пятницу⟧.", "dates"),
        ("en-fi", "It ends in ⟦April⟧.", "Se päättyy ⟦maaliskuussa⟧.", "dates"),
        ("en-zh", "Come on ⟦Monday⟧.", "请⟦周五⟧来。", "dates"),
        ("en-ja", "It ends in ⟦January⟧.", "⟦11月⟧に終わります。", "dates"),
        ("en-de", "Pay ⟦1,000⟧ now.", "Zahle jetzt ⟦1⟧.", "numbers"),
        ("en-de", "Wait ⟦2⟧ to 3 days.", "Warte 3 bis ⟦3⟧ Tage.", "numbers"),
        ("en-de", "On ⟦20⟧ March 2020", "Am ⟦30⟧. März 2020", "numbers"),
        ("en-de", "On ⟦3⟧ March", "Am ⟦4⟧. März", "numbers"),
        ("en-de", "Walk ⟦10⟧ miles.", "Geh ⟦11⟧ Meilen.", "numbers"),
        ("en-de", "Add ⟦1.5⟧ kg.", "Gib ⟦1400⟧ g dazu.", "numbers"),
    ],
)
def test_a_changed_quantity_is_an_error_with_its_places(langs, source, target, flag):
    (source, in_source), (target, in_target) = map(without_brackets, (source, target))
    found = verdict(source, target, langs)
    (finding,) = found.findings
    assert (finding.flag, finding.severity, found.ceiling) == (flag, "error", MODERATE)
    assert (finding.source, finding.target) == (in_source, in_target)
    assert all(f"`{excerpt.text}`" in finding.message for excerpt in in_source + in_target)


@pytest.mark.parametrize(
    ("langs", "source", "target"),
    [
        ("en-de", "Delete the 3 files?", "Die Dateien löschen?"),
        ("de-en", "Es sind 999999999999999 Trillionen.", "There are very many."),
        ("en-de", "It changed by -5%.", "Es sank um 5 %."),
        ("en-de", "It costs $50.", "Es kostet 45 €."),
        ("en-de", "It weighs 5 kg.", "Es wiegt 5 km."),
        ("en-ja", "Store at -20 °C.", "氷点下20℃で保管します。"),
        ("en-sn", "About 30,000 deer", "Nondo zviuru 30"),
    ],
)
def test_a_doubtful_change_is_a_warning(langs, source, target):
    found = verdict(source, target, langs)
    assert [one.severity for one in found.findings] == ["warning"] and found.ceiling == NO_CAP


@pytest.mark.parametrize(
    ("langs", "source", "target"),
    [
        ("en-de", "Within 24 hours", "Innerhalb von 1 Tag"),
        ("en-de", "Add 1.5 kg.", "Gib 1500 g dazu."),
        ("en-de", "Bake at 350 °F.", "Bei 177 °C backen."),
        ("en-de", "It is 300 km (190 miles) away.", "Es ist 300 km entfernt."),
        ("en-de", "It is 30 yards away.", "Es ist 30 Meter entfernt."),
        ("en-de", "Wait 30 minutes.", "Warte eine halbe Stunde."),
        ("en-de", "At 8 pm", "Um 20 Uhr"),
        ("en-de", "It costs £5.", "Es kostet 5 Pfund."),
        ("en-fr", "It weighs 5 pounds.", "Il pèse 5 livres."),
        ("en-ru", "It costs 5 pounds.", "Это стоит 5 фунтов стерлингов."),
        ("en-es", "It costs $50.", "Cuesta 50 USD."),
        ("en-de", "It costs $2 to 8.", "Es kostet 2 bis 8 $."),
        ("en-es", "From 5 days to 10 days", "De 5 a 10 días"),
        ("en-de", "In 2019 in Rome, 5 in 10 agreed.", "2019 stimmten in Rom 5 von 10 zu."),
        ("en-fr", "It covers 5 square kilometres.", "Il couvre 5 km carrés."),
        ("en-tr", "He is 6-foot-6.", "Boyu 6 fut 6 inç."),
        ("en-tr", "%1 MB used", "%1 MB kullanıldı"),
        ("en-ja", "%1$d hours %2$d minutes", "%1$d時間%2$d分"),
        ("en-ru", "In 2019, a 55-year-old fell ill.", "55-летний заболел в декабре 2019 года."),
        ("en-de", "It is -5 °C.", "Es sind 5 Grad unter null."),
        ("en-fr", "It is -5 °C.", "Il fait moins 5 °C."),
        ("en-de", "Pages 10 -20 on COVID-19", "Seiten 10 bis 20 über COVID 19"),
        ("en-de", "Delete the 15 files?", "Die fünfzehn Dateien löschen?"),
        ("en-de", "We have 100 chairs.", "Wir haben hundert Stühle."),
        ("en-yo", "Two cats and 15 dogs", "Ológbò 2 àti ajá mẹ́ẹ̀ẹ́dógún"),
        ("en-pl", "With 3 friends", "Z trzema przyjaciółmi"),
        ("en-yo", "We have 15 chairs.", "A ní àga mẹ́ẹ̀ẹ́dógún."),
        ("en-tr", "About 40,000 people", "Yaklaşık 40 bin kişi"),
        ("en-fi", "It starts on 24 August.", "Se alkaa 24.8."),
        ("zh-de", "它在3月结束。", "Es endet im März."),
        ("en-de", "May I come in June?", "Darf ich im Juni kommen?"),
        ("en-ro", "March on, a little more!", "Înainte, mai e puțin!"),
        ("en-es", "April met Julio.", "April conoció a Julio."),
        ("en-es", "Sun and sea", "Sol y mar"),
        ("en-ru", "On Monday, the environment changed.", "В понедельник среда изменилась."),
        ("en-ru", "From May to June", "В мае и июне"),
        ("en-fa", "On Tuesday", "روز سه شنبه"),
        ("en-de", "From March 3 to May 5", "Vom 3.3. bis 5. Mai"),
        ("en-cs", "It ends in November.", "Končí v listopadu."),
        ("en-hr", "It ends in October.", "Završava u listopadu."),
    ],
)
def test_a_right_translation_has_no_flag(langs, source, target):
    assert verdict(source, target, langs).findings == ()


@pytest.mark.parametrize(
    ("source", "target", "flag"),
    [
        (
            "The tank holds 40 litres of water.",
            "El depósito contiene 40 mililitros de agua.",
            "units",
        ),
        ("Die Sitzung findet am Dienstag statt.", "The meeting will be held on Thursday.", "dates"),
        ("The meeting will be held on Tuesday.", "Совещание состоится в четверг.", "dates"),
        ("5 mg", "5 g", "units"),
    ],
)
def test_the_languages_need_not_be_given(source, target, flag):
    assert verdict(source, target).flags == (flag,)


@pytest.mark.parametrize(
    ("source", "target", "flag"),
    [
        ("5 mg, ", "5 kg, ", "units"),
        ("Monday, ", "Freitag, ", "dates"),
        ("3 of 40, ", "nie, ", "numbers"),
    ],
)
def test_the_longest_segments_are_checked(source, target, flag):
    count = MAX_CHARACTERS // 10
    found = verdict(source * 100 + "x " * count, target * 100 + "y " * count, "en-de")
    assert found.flags == (flag,) and len(found.findings[0].message) < 200


def test_a_model_saved_before_a_check_is_not_capped_by_it():
    found = verdict("Since 1987: 5 mg", "Seither: 5 kg", "en-de")
    assert found.flags == ("numbers", "units")
    scale = Scale(0, 100, 50, 20, lower_is_better=False)
    assert bounded(90, found, scale, ["numbers"]) == 90
    assert bounded(90, found, scale, ["numbers", "units"]) == 50


def test_the_arguments_of_qt_are_no_numbers():
    segments = [Segment("Open %1", "%2 öffnen", metadata=Metadata(syntaxes=("qt",)))]
    assert review(segments, CHECKS, languages=("en", "de"))[0].findings == ()


def test_a_length_limit_marks_what_is_past_it():
    segments = [Segment("Save", "Speichern", metadata=Metadata(max_length=n)) for n in (7, 9, None)]
    too_long, *others = review(segments, [length_limit.CHECK])
    (finding,) = too_long.findings
    assert finding.message == "the target has 9 characters, and its limit is 7"
    assert finding.target[0].text == "rn" and too_long.ceiling == NO_CAP
    assert not any(one.findings for one in others)


@pytest.mark.parametrize("tag", ["", "tlh", "qqq", "zh-TW", "sr-Latn", "no", "tl", "es-419"])
def test_any_tag_has_at_least_the_metric_symbols(tag):
    assert "mass-kilogram" in unit_names(tag).after_number("kg").units
    assert calendar_names(tag).mentions_in("nothing here") == []
