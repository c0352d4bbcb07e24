import json
from dataclasses import replace

import pandas as pd
import pytest

import refree
from refree.formats.reading import Reading
from tests.helpers import ROOT

CASES = ROOT / "tests" / "data" / "cases"
ENGLISH = "The committee postponed the vote because several members were absent."
DUTCH = "De commissie stelde de stemming uit omdat meerdere leden afwezig waren."
XLIFF = """<xliff version="1.2"><file {}><body>
<trans-unit id="1"><source>a</source><target>b</target></trans-unit>
<trans-unit id="2"><source>c</source><target>d</target></trans-unit></body></file></xliff>"""


@pytest.fixture(scope="module")
def lite():
    return refree.load("lite")


def tags(data, langs=None):
    reading = Reading(langs=langs)
    return [reading.segment(row).languages for row in reading.rows(data)]


@pytest.mark.parametrize(
    ("name", "langs", "glossary", "flags"),
    [
        ("iso3.tmx", None, None, [["untranslated"], []]),
        ("lang-mismatch.xlf", "de-fr", None, [[]]),
        ("row-language.tsv", None, None, [["wrong-language"]]),
        ("regions-ptPT.xlf", None, "regions.tbx", [["missing-term", "forbidden-term"], []]),
        ("regions-ptPT.xlf", "en-pt", "regions.tbx", [["missing-term", "forbidden-term"], []]),
        ("dnt.tsv", "en-de", "dnt.tbx", [["missing-term"]]),
        ("invoice.tsv", "en-de", "three-languages.csv", [["missing-term", "forbidden-term"]]),
        ("invoice.tsv", "eng:ger", "three-languages.csv", [["missing-term", "forbidden-term"]]),
    ],
)
def test_sample_files(name, langs, glossary, flags, lite):
    estimates = lite.score(CASES / name, langs=langs, glossary=glossary and CASES / glossary)
    assert [estimate.flags for estimate in estimates] == flags


@pytest.mark.parametrize(
    ("header", "langs", "expected", "is_noted"),
    [
        ('source-language="ENG" target-language="pt_pt"', None, ("en", "pt-PT"), False),
        ('source-language="en-US" target-language="pt-PT"', "en-pt", ("en-US", "pt-PT"), False),
        ('source-language="en" target-language="pt"', "en:pt-BR", ("en", "pt-BR"), False),
        ('source-language="en" target-language="pt-PT"', "en:pt-BR", ("en", "pt-BR"), True),
        ('source-language="en" target-language="en"', "de-fr", ("de", "fr"), True),
        ('target-language="sr@latin"', None, ("en", "sr-Latn"), False),
        ('target-language="fr"', "de-fr", ("de", "fr"), False),
        ('source-language="en"', None, None, False),
    ],
)
def test_the_option_wins_over_a_header(header, langs, expected, is_noted, tmp_path, caplog):
    (path := tmp_path / "a.xlf").write_text(XLIFF.format(header))
    assert tags(path, langs) == [expected] * 2
    assert caplog.text.count("Using --langs") == is_noted


def test_the_units_of_a_memory_keep_their_languages(tmp_path):
    variants = "".join(f'<tuv xml:lang="{t}"><seg>a</seg></tuv>' for t in ("eng", "deu", "fra-CA"))
    text = f'<tmx><header srclang="en"/><body><tu>{variants}</tu></body></tmx>'
    (path := tmp_path / "a.tmx").write_text(text)
    assert tags(path) == tags(path, "en-de") == [("en", "de"), ("en", "fr-CA")]


@pytest.mark.parametrize("kind", ["csv", "jsonl", "xlsx", "frame", "dicts"])
@pytest.mark.parametrize(
    "names", [("source_language", "target_language"), ("src_lang", "Target Language")]
)
def test_a_rows_own_columns_are_used(kind, names, tmp_path, caplog):
    cells = [("en", "NLD"), ("fr_CA", "de"), (None, "es"), (None, None), ("en", "German")]
    rows = [{"source": "a", "target": "b", **dict(zip(names, two, strict=True))} for two in cells]
    frame, path = pd.DataFrame(rows), tmp_path / f"a.{kind}"
    if kind == "csv":
        frame.to_csv(path)
    elif kind == "xlsx":
        frame.to_excel(path)
    elif kind == "jsonl":
        path.write_text("\n".join(map(json.dumps, rows)))
    data = {"frame": frame, "dicts": rows}.get(kind, path)
    own = [("en", "nl"), ("fr-CA", "de")]
    assert tags(data) == [*own, ("", "es"), None, None]
    assert caplog.text.count("not language tags") == 1
    assert tags(data, "en-de") == [*own, ("en", "es"), ("en", "de"), ("en", "de")]


def test_a_source_is_not_taken_for_english_in_a_table(lite):
    rows = [{"source": DUTCH, "target": text, "target_language": "en"} for text in (DUTCH, ENGLISH)]
    assert [estimate.flags for estimate in lite.score(rows)] == [["untranslated"], []]


def test_a_glossary_needs_only_the_targets_language(lite):
    rows = [{"source": "The invoice", "target": "Die Faktura", "target_language": "de"}]
    (estimate,) = lite.score(rows, glossary=CASES / "three-languages.csv")
    assert estimate.flags == ["missing-term", "forbidden-term"]


@pytest.mark.parametrize("langs", ["en_de", "de", "pt-BR", "en-GB"])
def test_one_tag_is_not_a_pair_for_translation(langs, lite):
    with pytest.raises(refree.InputError, match="not a pair"):
        list(lite.score([(ENGLISH, DUTCH)], langs=langs))


@pytest.mark.parametrize("trained_for", ["en-nl", "eng-dut"])
def test_a_model_of_one_pair_skips_rows_in_another(trained_for, lite):
    model = replace(lite, languages=trained_for)
    rows = [{"source": ENGLISH, "target": DUTCH, "target_language": tag} for tag in ("nl-BE", "de")]
    for langs in (None, "en-nld"):
        assert [one.flags for one in model.score(rows, langs=langs)] == [[], ["other-language"]]
    with pytest.raises(refree.InputError, match="the model is for"):
        list(model.score(CASES / "regions-ptPT.xlf"))


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (("target", "source"), ("nl", "en")),
        (("source", "mt"), ("en", "fr")),
        (("source", "edit"), ("en", "nl")),
        (("target", "edit"), None),
    ],
)
def test_a_text_column_has_the_language_column_of_its_own_name(columns, expected):
    row = dict.fromkeys(["source", "target", "mt", "edit"], "text")
    row |= {"src_lang": "en", "target_language": "nl", "MT Language": "fr"}
    reading = Reading(source_column=columns[0], target_column=columns[1])
    assert [reading.segment(one).languages for one in reading.rows([row])] == [expected]
