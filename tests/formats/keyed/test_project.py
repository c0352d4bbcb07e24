"""Finding an app's files, their sources and their languages."""

import json
from pathlib import Path

import pytest

import refree
from refree.errors import InputError, OutputError
from refree.formats.outputs import write_rows
from refree.formats.project import find_pairs, read_pair
from refree.formats.unreadable import failing_at_the_end
from tests.formats.keyed.samples import SAMPLES, brief, rows_of, write

SYMFONY = (Path(__file__).parents[2] / "data/cases/symfony-keys.xlf").read_text("utf-8")
ONE, TWO = '{"a": "A"}', '{"a": "A", "b": "B"}'


def found(*paths, source_lang=None):
    return [
        (pair.source and pair.source.as_posix(), pair.target.as_posix(), pair.languages[1])
        for pair in find_pairs(paths, source_lang)
    ]


def android(*names):
    strings = "".join(f'<string name="{name}">Text</string>' for name in names)
    return f"<resources>{strings}</resources>"


@pytest.mark.parametrize(
    ("source", "target", "language"),
    [
        ("res/values/strings.xml", "res/values-de/strings.xml", "de"),
        ("res/values/strings.xml", "res/values-pt-rBR/strings.xml", "pt-BR"),
        ("res/values/strings.xml", "res/values-b+sr+Latn/strings.xml", "sr-Latn"),
        ("base/strings.xml", "de/strings.xml", "de"),
        ("en.lproj/Localizable.strings", "zh-Hans.lproj/Localizable.strings", "zh-Hans"),
        ("Base.lproj/Localizable.stringsdict", "German.lproj/Localizable.stringsdict", "de"),
        ("locales/en-US.json", "locales/de_CH.json", "de-CH"),
        ("locales/en/it.json", "locales/de/it.json", "de"),
        ("[app]/en/shop/cart.json", "[app]/de/shop/cart.json", "de"),
        ("en/messages.en.json", "de/messages.de.json", "de"),
        ("_locales/en/messages.json", "_locales/pt_BR/messages.json", "pt-BR"),
        ("package.nls.json", "package.nls.zh-cn.json", "zh-cn"),
        ("l10n/my_app_en.arb", "l10n/my_app_pt_BR.arb", "pt-BR"),
        ("messages.properties", "messages_pt_BR.properties", "pt-BR"),
        ("Resources.resx", "Resources.de-DE.resx", "de-DE"),
        ("Strings/en-US/Resources.resw", "Strings/fil/Resources.resw", "fil"),
        ("config/locales/devise.en.yml", "config/locales/devise.de.yml", "de"),
        ("templates/main.ftl", "de/main.ftl", "de"),
    ],
)
def test_the_conventions_of_each_platform(source, target, language):
    write({source: "", target: ""})
    expected = [(source, target, language)]
    assert found(".") == found(target) == found(source) == found(source, target) == expected


def test_other_files_are_passed_over():
    others = ["package.json", "tsconfig.json", "tsconfig.es.json", "pubspec.yaml", "src/de.ts"]
    others += ["docs/en/package.json", "docs/de/package.json", "ops/base/a.yml", "ops/de/a.yml"]
    others += ["app.properties", "app-it.properties", "res/layout/a.xml", "res/layout-de/a.xml"]
    others += ["res/values/a.xml", "res/values-night/a.xml", "res/values-en-rXA/a.xml"]
    others += [
        f"{top}/{tag}.json" for top in ("node_modules/x", "dist", ".git") for tag in ("en", "de")
    ]
    write(dict.fromkeys([*others, "en.json", "de.json"], ONE))
    write({"mail/en/hi.ftl": "<#if a>Hi</#if>", "mail/de/hi.ftl": "Hallo ${name}"})
    assert found(".") == [("en.json", "de.json", "de")]


def test_a_job_may_have_a_folder_named_target():
    write({"target/job.xlf": ""})
    assert found(".") == [(None, "target/job.xlf", "")]


def test_a_file_that_is_absent_or_alone_is_named():
    with pytest.raises(InputError, match=r"cannot read de\.json"):
        rows_of("de.json")
    write({"de.json": ONE})
    with pytest.raises(InputError, match=r"-s en\.json -t de\.json"):
        rows_of("de.json")


def test_another_source_language():
    write(dict.fromkeys(["de.json", "fr.json"], ONE))
    assert found(".", source_lang="de") == [("de.json", "fr.json", "fr")]
    with pytest.raises(InputError, match=r"sources are keys.*--source-lang"):
        rows_of(".")


def test_a_default_beside_english_is_the_source_only_if_english_has_little():
    write({"m.properties": "a=甲\nb=乙", "m_en.properties": "a=A\nb=B", "m_de.properties": "a=A"})
    assert found(".") == [("m_en.properties", "m_de.properties", "de")]
    write({"m_en.properties": ""})
    assert {source for source, _, _ in found(".")} == {"m.properties"}


def test_keys_that_are_text_are_the_sources():
    write({"lang/de.json": '{"Start your ride": "Fahrt starten"}'})
    assert brief(rows_of("lang")) == [("Start your ride", "Start your ride")]
    write({"lang/en.json": "{}"})
    assert brief(rows_of("lang")) == [("Start your ride", "Start your ride")]


def test_regional_files_may_fall_back():
    partial = ["en-GB", "de-AT", "pt-BR", "zh-TW"]
    write(
        {f"{tag}.json": TWO for tag in ("en", "de", "zh")} | {f"{tag}.json": ONE for tag in partial}
    )
    assert [row.fields["file"] for row in rows_of(".") if row.skip] == ["pt-BR.json", "zh-TW.json"]
    assert not any(row.skip for row in refree.read_aligned("en.json", "de-AT.json"))


def test_a_whole_file_may_be_missing():
    write(dict.fromkeys(["en/cart.json", "en/shop.json", "de/cart.json"], ONE))
    assert [(row.place, row.skip) for row in rows_of(".")] == [
        (f"{Path('de/cart.json')}, line 1", ""),
        (f"{Path('de/shop.json')}, line 1", "missing-key"),
    ]


def test_android_shares_keys_within_a_folder():
    write(
        {
            "values/strings.xml": android("a", "b", "c"),
            "values/more.xml": android("d"),
            "values-de/strings.xml": android("a", "d"),
            "values-de/own.xml": android("b"),
            "values-de-land/strings.xml": android("a"),
        }
    )
    rows = rows_of(".")
    assert len(rows) == 5
    assert [row.fields["key"] for row in rows if row.skip] == ["c"]


def test_a_catalogue_gets_its_language_from_its_path():
    write({"pt_BR/LC_MESSAGES/app.po": 'msgid "Start"\nmsgstr "Iniciar"\n'})
    assert rows_of(".")[0].fields["target_language"] == "pt-BR"


def test_sources_that_are_keys_are_refused_and_the_remedies_work():
    write({"messages.de.xlf": SYMFONY})
    with pytest.raises(InputError, match=r"sources are keys.*-s messages\.en\.xlf -t messages\.de"):
        rows_of("messages.de.xlf")
    write({"messages.en.xlf": SYMFONY.replace('"de"', '"en"').replace("Zur Kasse", "Checkout")})
    given = list(refree.read_aligned("messages.en.xlf", ["messages.de.xlf"]))
    for rows in (given, rows_of("."), rows_of("messages.de.xlf")):
        assert brief(rows)[0] == ("checkout.title", "Checkout")
        assert [row.languages for row in rows] == [("en", "de")] * 3


def test_a_source_file_of_keys_is_refused():
    keys = {"cart.title": "cart.title", "cart.empty": "cart.empty"}
    write({"en.json": json.dumps(keys), "de.json": json.dumps(dict.fromkeys(keys, "Ihr Korb"))})
    with pytest.raises(InputError, match=r"en\.json: its texts are keys"):
        rows_of("de.json")


def test_a_pair_can_be_read_as_it_once_was():
    write({"en.json": TWO, "de.json": TWO, "de.po": ""})
    earlier = {Path("en.json"): b'{"a": "Old"}', Path("de.po"): b'msgid "A"\nmsgstr "B"\n'}
    rows = [row for pair in find_pairs(["."]) for row in read_pair(pair, read=earlier.get)]
    assert [(row.fields["source"], row.skip) for row in rows] == [("Old", "missing-key"), ("A", "")]


def test_the_other_files_are_read_after_a_malformed_one(caplog):
    write({"en.json": ONE, "de.json": "{\n,", "fr.json": ONE})
    with pytest.raises(InputError, match="1 file could not be read"), failing_at_the_end():
        rows = rows_of(".")
    assert [row.fields["file"] for row in rows] == ["fr.json"]
    assert "de.json, line 2" in caplog.text
    with pytest.raises(InputError, match=r"de\.json, line 2"):
        rows_of(".")


def test_several_formats_go_into_one_table():
    catalogue = 'msgid "Start"\nmsgstr "Los"\n'
    write(
        {"app/en.json": ONE, "app/de.json": ONE, "app/x.po": catalogue, "app/y.ts": SAMPLES["ts"]}
    )
    write({"app/prices.csv": "item,price\nbell,5\n"})
    write_rows(((row, {}) for row in rows_of("app")), "all.csv")
    assert len(Path("all.csv").read_text("utf-8").splitlines()) == 8


def test_scores_go_into_a_folder_or_a_table_and_never_over_a_source():
    write({"app/en.json": TWO, "app/de.json": ONE, "app/fr.json": "{", "app/m.de.xlf": SYMFONY})
    write({"app/m.en.xlf": SYMFONY.replace('"de"', '"en"')})
    for output in ("scored", "all.jsonl"):
        with pytest.raises(InputError, match="the others are written"):
            refree.score_file("app", output, "lite")
    names = sorted(path.name for path in Path("scored").iterdir())
    assert names == ["de.json.jsonl", "m.de.xlf.jsonl"]
    rows = [json.loads(line) for line in Path("all.jsonl").read_text("utf-8").splitlines()]
    assert [row["score"] is None for row in rows] == [False, True, False, False, False]
    assert rows[1]["flags"] == ["missing-key"]
    with pytest.raises(OutputError):
        refree.score_file("app/m.de.xlf", "app/m.en.xlf", "lite")
