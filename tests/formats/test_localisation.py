# ruff: noqa: E501 (the samples are files, line for line)
import re
import shutil
from pathlib import Path

import polib
import pytest
from lxml import etree

import refree
from refree.formats.localisation.xliff_scores import ITS
from refree.formats.reading import Reading
from tests.formats.documents import saved, without_scores
from tests.helpers import json_lines

RATING = f"{{{ITS}}}locQualityRatingScore"
FIRST = """<?xml version='1.0' encoding='UTF-8'?>
<!-- a comment --><xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" xmlns:sdl="s" xmlns:mq="m">
<file original="a" datatype="x-a" source-language="en-US" target-language="de-DE"><body>
<trans-unit id="plain" sdl:note='it&apos;s > 1'><source>Save the <g id="1">file</g><x id="2"/>now.</source>
<target state="final">Speichern Sie die <g id="1">Datei</g><x id="2"/>jetzt.</target>
<alt-trans><target>Nie bewerten.</target></alt-trans></trans-unit>
<trans-unit id="lost"><source>Click <bpt id="1">&lt;b></bpt>here<ept id="1">&lt;/b></ept> to go on.</source>
<target><![CDATA[Klicken Sie hier, um fortzufahren.]]></target></trans-unit>
<trans-unit id="cut"><source>x</source><seg-source><mrk mtype="seg" mid="1">Good morning.</mrk>
<mrk mtype="seg" mid="2">Good night.</mrk><mrk mtype="seg" mid="3">Thank you.</mrk></seg-source>
<target><mrk mtype="seg" mid="3"/><mrk mtype="seg" mid="2">Gute Nacht.</mrk><mrk mtype="seg"
mid="1">Guten <mrk mtype="x-sdl-deleted">Tag</mrk>Morgen.</mrk></target>
<sdl:seg-defs><sdl:seg id="2" locked="true"/></sdl:seg-defs></trans-unit>
<group translate="no"><trans-unit id="no"><source>A cat.</source><target>Ein Hund.</target></trans-unit></group>
<trans-unit id="mq" mq:locked="locked"><source>A cat.</source><target>Ein Hund.</target></trans-unit>
<trans-unit id="new"><source>A cat.</source><target state="new">A cat.</target></trans-unit>
<trans-unit id="fr"><source>The cat sleeps in the garden all day long.</source>
<target>Le chat dort dans le jardin pendant toute la journée.</target></trans-unit>
</body></file></xliff>
"""
SECOND = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en" trgLang="de">
<file id="f"><unit id="one"><segment><source>Good morning.</source><target>Guten Morgen.</target></segment></unit>
<unit id="two"><segment id="a"><source><pc id="1">Thank</pc> you.<ph id="2"/></source>
<target><sc id="1"/>Vielen<ec startRef="1"/> Dank.</target></segment><ignorable><source> </source></ignorable>
<segment id="b"><source>Good night.</source><target><ph id="2"/>Gute Nacht.</target></segment></unit></file></xliff>"""
TMX = """<!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx version="1.4"><header srclang="en-GB"/><body>
<tu tuid="t"><tuv xml:lang="de"><prop type="x-theirs">1</prop><seg>Guten&nbsp;Morgen.</seg></tuv>
<tuv xml:lang="EN-gb"><seg>Good morning.<ph x="1">{br}</ph></seg></tuv>
<tuv xml:lang="fr"><seg>Bonjour.<ph x="1">{br}</ph></seg></tuv></tu></body></tmx>"""
PO = r"""msgid ""
msgstr "Content-Type: text/plain; charset=KOI8-R\nLanguage: ru_RU\n"
"Plural-Forms: nplurals=3; plural=n==0 ? 0 : n==1 ? 1 : 2;\n"

# A translator's comment
#: a.c:1
#, fuzzy, c-format
msgctxt "menu"
msgid "%d file"
msgid_plural "%d files"
msgstr[0] "%d файлов"
msgstr[1] "%d файл"
msgstr[2] ""
msgid "Say \"yes\"\n"
"now"
msgstr "Скажите \"да\"\nсейчас"

#~ msgid "Old"
#~ msgstr "Старый"
""".replace("KOI8-R\\nLanguage", 'KOI8-R\\n"\n"Language').replace(
    'msgstr "Content', 'msgstr ""\n"Content'
)


@pytest.fixture(scope="module")
def lite():
    return refree.load("lite")


def scored(model, path, **options):
    """Score a file twice over, check that its rows stay the same, and return the result."""
    first, second = (path.with_stem(f"{path.stem}{n}") for n in (1, 2))
    counts = refree.score_file(path, first, model, **options)
    assert refree.score_file(first, second, model, **options) == counts
    assert first.read_bytes() == second.read_bytes()
    before, after = (
        [row.fields | {"file": "", "line": 0} for row in Reading().rows(p)] for p in (path, first)
    )
    assert before == after
    return first, counts


def summary(model, path, **options):
    return {
        row.fields["id"]: (row.fields["source"], row.fields["target"], found.flags)
        for row, found in model.score_rows(path, **options)
    }


def test_xliff_1_segments_are_read_without_codes_and_locked_ones_are_left(lite, tmp_path):
    found = summary(lite, saved(tmp_path, "a.sdlxliff", FIRST))
    assert "wrong-language" in found.pop("fr")[2]
    assert found == {
        "plain": ("Save the file now.", "Speichern Sie die Datei jetzt.", []),
        "lost": ("Click here to go on.", "Klicken Sie hier, um fortzufahren.", ["tags"]),
        "cut/1": ("Good morning.", "Guten Morgen.", []),
        "cut/2": ("Good night.", "Gute Nacht.", ["locked"]),
        "cut/3": ("Thank you.", "", ["no-target"]),
        "no": ("A cat.", "Ein Hund.", ["locked"]),
        "mq": ("A cat.", "Ein Hund.", ["locked"]),
        "new": ("A cat.", "A cat.", ["no-target"]),
    }


@pytest.mark.parametrize(
    ("encoding", "declared"),
    [("utf-8", "UTF-8"), ("utf-8-sig", "UTF-8"), ("utf-16", "UTF-16"), ("cp1252", "windows-1252")],
)
def test_xliff_1_gains_its_ratings_and_keeps_every_other_byte(encoding, declared, lite, tmp_path):
    text = FIRST.replace("UTF-8", declared).replace("\n", "\r\n")
    path, counts = scored(lite, saved(tmp_path, "a.xlf", text, encoding), spans=True)
    assert without_scores(path.read_bytes().decode(encoding)).encode(encoding) == text.encode(
        encoding
    )
    rated = [node for node in etree.parse(path).iter("{*}*") if RATING in node.attrib]
    assert [etree.QName(node).localname for node in rated] == ["target", "target", "mrk", "target"]
    expected = [found.score for found in lite.score(tmp_path / "a.xlf") if found.score is not None]
    assert [float(node.get(RATING)) for node in rated] == pytest.approx(expected, abs=0.006)
    assert (counts.scored, counts.skipped) == (4, {"locked": 3, "no-target": 2})


def test_xliff_2_rates_a_unit_or_a_marker_around_each_segment(lite, tmp_path):
    source = saved(tmp_path, "a.xliff", SECOND)
    assert [flags for _, _, flags in summary(lite, source).values()] == [[], [], []]
    tree = etree.parse(scored(lite, source)[0])
    rated = [
        (etree.QName(n).localname, n.get("type")) for n in tree.iter("{*}*") if RATING in n.attrib
    ]
    assert rated == [("unit", None), ("mrk", "its:generic"), ("mrk", "its:generic")]
    assert len({mark.get("id") for mark in tree.iter("{*}mrk")}) == 2


def test_another_tools_rating_is_kept_and_ours_is_best_at_100(lite, quick, tmp_path, caplog):
    theirs = f'<target xmlns:q="{ITS}" q:locQualityRatingScore="7" state'
    path = scored(lite, saved(tmp_path, "a.xlf", FIRST.replace("<target state", theirs, 1)))[0]
    target = next(etree.parse(path).iter("{*}target"))
    assert target.get(RATING) == "7" and float(target.get("{urn:refree}score")) > 50
    assert "another rating" in caplog.text
    rows = [(f"word {n}", "Wort " * (n % 5 + 1), n % 5 / 4) for n in range(40)]
    rates = refree.train(rows, recipe=quick, lower_is_better=True)
    unit = next(etree.parse(scored(rates, saved(tmp_path, "b.xlf", SECOND))[0]).iter("{*}unit"))
    assert float(unit.get(RATING)) == pytest.approx(
        100 * (1 - float(unit.get("{urn:refree}score"))), abs=0.01
    )


def test_each_language_of_a_memory_is_scored_by_itself(lite, model, tmp_path):
    source = saved(tmp_path, "a.tmx", TMX, "utf-16")
    assert summary(lite, source) == {
        "t/de": ("Good morning.", "Guten\xa0Morgen.", ["tags"]),
        "t/fr": ("Good morning.", "Bonjour.", []),
    }
    text = scored(lite, source)[0].read_text("utf-16")
    assert without_scores(text) == TMX
    assert (
        len(
            re.findall(r'<prop type="x-refree-score">[\d.]+</prop>(?:<prop[^/]*/prop>)*<seg>', text)
        )
        == 2
    )
    assert summary(model, source)["t/fr"][2] == ["other-language"]
    with pytest.raises(refree.InputError, match="for en-de, not en-fr"):
        summary(model, saved(tmp_path, "a.xlf", SECOND.replace('"de"', '"fr"')))


def test_each_plural_form_gets_a_comment(lite, tmp_path):
    source = saved(tmp_path, "a.po", PO, "koi8-r")
    assert summary(lite, source) == {
        "1[0]": ("%d files", "%d файлов", []),
        "1[1]": ("%d file", "%d файл", []),
        "1[2]": ("%d files", "", ["no-target"]),
        "2": ('Say "yes"\nnow', 'Скажите "да"\nсейчас', []),
    }
    path = scored(lite, source)[0]
    assert without_scores(path.read_text("koi8-r")) == PO
    comments = [re.sub(r"score=.*", "", entry.tcomment) for entry in polib.pofile(path)]
    assert comments == ["A translator's comment\nrefree[0]: \nrefree[1]: ", "refree: ", ""]


def test_languages_come_from_the_option_and_else_from_the_file(lite, tmp_path):
    bare = saved(tmp_path, "a.xlf", FIRST.replace(' target-language="de-DE"', ""))
    assert not summary(lite, bare)["fr"][2]
    assert summary(lite, bare, langs="en-de")["fr"][2] == ["wrong-language"]
    assert not summary(lite, saved(tmp_path, "b.xlf", FIRST), langs="en-fr")["fr"][2]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.xlf", FIRST.replace("</g>", "", 1), "line 4: not well-formed XML: mismatched tag"),
        ("a.xlf", FIRST[:900], "line \\d+: not well-formed"),
        ("a.xlf", TMX, "line 1: its root is <tmx>"),
        (
            "a.tmx",
            '<!DOCTYPE tmx [\n<!ENTITY a SYSTEM "secret.txt">]><tmx>&a;</tmx>',
            "line 2: .* entity",
        ),
        ("a.tmx", "<tmx>" + "<a>" * 999, "line 1: .* limit of 200"),
        ("a.po", 'msgid "a"\nmsgstr "b\n', "line 2: not PO"),
        ("a.po", 'msgid "a"\n\nmsgid "b"\nmsgstr ""', "line 3: not PO"),
        ("a.po", '# \udcff\nmsgid "a"', "line 1: the text is not in the encoding"),
    ],
    ids=lambda value: value[:10].encode(errors="replace").decode(),
)
def test_a_malformed_file_is_named_with_line_and_cause_and_nothing_is_written(
    name, text, message, lite, tmp_path
):
    (path := tmp_path / name).write_bytes(text.encode(errors="surrogateescape"))
    with pytest.raises(refree.InputError, match=f"{name}, {message}"):
        refree.score_file(path, tmp_path / f"out-{name}", lite)
    assert list(tmp_path.iterdir()) == [path]


def test_a_folder_goes_into_a_folder_or_one_table(cli, tmp_path, lite):
    Path("job/sub").mkdir(parents=True)
    for name, text in (
        ("a.xlf", FIRST),
        ("sub/b.tmx", TMX),
        ("empty.po", 'msgid ""\nmsgstr ""\n'),
        ("notes.txt", "x"),
    ):
        saved(tmp_path / "job", name, text)
    for _ in range(2):
        cli("score", "job", "-m", "lite", "-o", "job/out")
    written = sorted(str(path.relative_to("job/out")) for path in Path("job/out").rglob("*.*"))
    assert written == ["a.xlf", "empty.po", str(Path("sub/b.tmx"))]
    assert Path("job/out/empty.po").read_bytes() == Path("job/empty.po").read_bytes()
    shutil.rmtree("job/out")
    assert len(json_lines(cli("score", "job", "-m", "lite"))) == 11
    for source, output in (
        ("job", "job"),
        ("job/a.xlf", "job/a.xlf"),
        ("job", "job/a.xlf"),
        ("job/a.xlf", "a.po"),
    ):
        with pytest.raises(refree.OutputError):
            refree.score_file(source, output, lite)
    assert Path("job/a.xlf").read_text("utf-8") == FIRST
    saved(tmp_path / "job", "0.xlf", "<xliff")
    with pytest.raises(refree.InputError, match="1 of 4 files"):
        refree.score_file("job", "out", lite)
    assert Path("out/a.xlf").exists() and not Path("out/0.xlf").exists()


def filled_in(path, folder):
    """Give every segment of an XLIFF sample a target: a copy of its source."""
    tree = etree.parse(path)
    for unit in tree.iter("{*}trans-unit", "{*}segment"):
        source = next(iter(unit.findall("{*}seg-source") + unit.findall("{*}source")))
        if (old := unit.find("{*}target")) is not None:
            unit.remove(old)
        source.addnext(target := etree.fromstring(etree.tostring(source, with_tail=False)))
        target.tag = re.sub("(seg-)?source$", "target", source.tag)
        target.attrib.clear()
        if unit.tag.endswith("segment"):
            unit.set("state", "translated")
    tree.write(folder / path.name, encoding="utf-8", xml_declaration=True)
    return folder / path.name


def test_real_files_come_back_as_they_were_with_a_score_for_each_segment(
    public_data, lite, tmp_path
):
    paths = sorted((public_data.DATA / "formats").glob("*/*"))
    assert len(paths) > 15
    for sample in paths:
        source = (
            Path(shutil.copy(sample, tmp_path))
            if sample.suffix in (".po", ".tmx")
            else filled_in(sample, tmp_path)
        )
        path, counts = scored(lite, source)
        encoding = "utf-16" if "utf16" in path.name else "latin-1"
        before, after = (one.read_bytes().decode(encoding) for one in (source, path))
        assert counts.scored == len(re.findall("RatingScore=|x-refree-score|# refree", after)) > 0
        assert without_scores(after) == before
