"""States, protected text, inline codes, offsets and validity, in XLIFF and in TMX."""

import json
import random

import pytest
from lxml import etree

import refree
from refree.formats.localisation.xliff_scores import ITS
from tests.formats.documents import (
    CASES,
    XML_FORMATS,
    memory,
    memory_unit,
    pair,
    rows_of,
    saved,
    texts_of,
    unit_1,
    unit_2,
    version_1,
    version_2,
    with_scores,
    without_scores,
)

RATING = f"{{{ITS}}}locQualityRatingScore"
EXTENDED = ' xmlns:m="urn:m" m:level="1"'


@pytest.fixture(scope="module")
def lite():
    return refree.load("lite")


def one_row(folder, name, source, target):
    document, unit = XML_FORMATS[name]
    (row,) = rows_of(saved(folder, name, document(unit(source, target))))
    return row


def words_to_score(row):
    return tuple(" ".join(row.text_to_score(side).split()) for side in ("source", "target"))


def test_a_missing_state_is_initial_in_version_2_only(tmp_path):
    assert [row.skip for row in rows_of(CASES / "default-state.xlf")] == ["no-target"] * 2
    assert one_row(tmp_path, "2.xlf", "Save", "Speichern").skip == ""
    assert one_row(tmp_path, "1.xlf", "Save", "Save").skip == ""
    done = version_2(unit_2("Save", "Save")).replace("<segment>", '<segment state="translated">')
    assert rows_of(saved(tmp_path, "a.xlf", done))[0].skip == ""


def test_a_target_that_is_declared_no_translation_of_its_source_is_not_scored(tmp_path):
    unit = unit_1("Constrained text", "Text").replace("<target>", '<target equiv-trans="no">')
    assert rows_of(saved(tmp_path, "a.xlf", version_1(unit)))[0].skip == "not-equivalent"


def test_protected_text_is_not_judged_but_stays_in_the_row(lite):
    (row, part), (_, whole) = lite.score_rows(CASES / "mrk-translate-no.xlf", spans=True)
    assert part.flags == [] and part.score > 60
    assert row.fields["target"] == "Wählen Sie im Menü Save and close all open documents."
    for span in part.spans:
        assert row.fields["target"][span.start : span.end] == span.text not in "Save and close"
    assert (whole.score, whole.flags) == (None, ["locked"])


@pytest.mark.parametrize(
    ("name", "marked"),
    [
        ("1.xlf", '<mrk mtype="protected">Acme <g id="1">Cloud</g></mrk>'),
        ("2.xlf", '<mrk id="m" translate="no">Acme <mrk id="n" type="term">Cloud</mrk></mrk>'),
        ("2.xlf", '<sm id="m" translate="no"/>Acme <pc id="1">Cloud<em startRef="m"/></pc>'),
        ("a.tmx", '<hi type="protected">Acme Cloud</hi>'),
    ],
)
def test_text_that_either_side_protects_is_left_out_of_both(name, marked, tmp_path):
    for source, target in [(marked, marked), (marked, "Acme Cloud"), ("Acme Cloud", marked)]:
        row = one_row(tmp_path, name, f"Open {source} now", f"Jetzt {target} öffnen")
        assert words_to_score(row) == ("Open now", "Jetzt öffnen")
        assert row.fields["target"] == "Jetzt Acme Cloud öffnen"
        assert len(row.text_to_score("target")) == len(row.fields["target"])
    assert one_row(tmp_path, name, f"{marked}.", "Acme Cloud!").skip == "locked"


def test_protected_text_that_the_target_lacks_is_a_lost_tag(tmp_path):
    source = 'Open <mrk mtype="protected">Acme</mrk>'
    assert one_row(tmp_path, "1.xlf", source, "Öffnen").metadata.lost_protected_text == ("Acme",)
    assert one_row(tmp_path, "1.xlf", source, "MyAcme und Acmes").metadata.lost_protected_text
    assert not one_row(tmp_path, "1.xlf", source, "打开Acme吧").metadata.lost_protected_text


def test_translate_is_inherited_and_the_innermost_wins(tmp_path):
    inner = 'Code <mrk id="m" translate="yes">{}</mrk> stays'
    units = [
        unit_2("One", "Eins"),
        f'<group id="g" translate="yes">{unit_2("Two", "Zwei")}</group>',
        unit_2(inner.format("three"), inner.format("drei")),
        unit_2(inner.format("four"), "Code vier stays"),
    ]
    rows = rows_of(saved(tmp_path, "a.xlf", version_2("".join(units), ' translate="no"')))
    assert [row.skip for row in rows] == ["locked", "", "", ""]
    assert [words_to_score(row) for row in rows[2:]] == [("three", "drei"), ("four", "vier")]


def test_a_marker_protects_across_segments_in_the_order_of_each_side(tmp_path):
    start, end = '<sm id="m" translate="no"/>', '<em startRef="m"/>'
    unit = f"""<unit id="u">
    <segment><source>First.</source><target order="4">Erstens.</target></segment>
    <ignorable><source>{start}</source><target order="1">{start}</target></ignorable>
    <segment><source>Keep.</source><target order="2">Stay.</target></segment>
    <segment><source>Keep{end} last</source><target order="3">Stay{end} zuletzt</target></segment>
    </unit>"""
    first, kept, last = rows_of(saved(tmp_path, "a.xlf", version_2(unit)))
    assert (words_to_score(first), kept.skip) == (("First.", "Erstens."), "locked")
    assert words_to_score(last) == ("last", "zuletzt")


def test_paragraphs_and_list_items_stay_apart():
    assert texts_of(CASES / "storyline.xlf") == [
        ("Safety rules Wear a helmet", "Sicherheitsregeln Tragen Sie einen Helm"),
        ("Gloves Boots", "Handschuhe Stiefel"),
    ]
    paragraphs = texts_of(CASES / "raw-html.xlf")[0]
    assert paragraphs == ("Pay now. Ship later.", "Jetzt zahlen. Später versenden.")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("1.xlf", '(a)<x id="1" ctype="lb"/>(b)', "(a) (b)"),
        ("1.xlf", '<bx id="1" rid="r" ctype="x-table-cell"/>a<ex id="2" rid="r"/>b', "a b"),
        ("1.xlf", '<bpt id="1">&lt;TD class="x"></bpt>a<ept id="1">&lt;/TD></ept>b', "a b"),
        ("1.xlf", '„a“<x id="START_LIST_ITEM" equiv-text="&lt;li>"/>„b“', "„a“ „b“"),
        ("1.xlf", 'a<it id="1" pos="close">&lt;/w:p></it>b', "a b"),
        ("1.xlf", '一。<ph id="1">&lt;mq:rxt val="&amp;lt;br/&amp;gt;"/></ph>二', "一。 二"),
        ("1.xlf", "<ul><li>a</li><li>b<br/>c</li></ul>", "a b c"),
        ("1.xlf", "&lt;li>a&lt;/li>&lt;li>b&lt;/li>", "<li>a</li><li>b</li>"),
        ("1.xlf", 'a<x id="1"/>b', "a b"),
        ("1.xlf", '<g id="1" ctype="bold">S</g>ave<b>d</b>', "Saved"),
        ("1.xlf", '<ph id="1">&lt;u></ph>S<ph id="2">&lt;/u></ph>ave', "Save"),
        ("1.xlf", 'H<x id="1" ctype="x-sub"/>2<x id="2" equiv-text="&lt;/sub>"/>O', "H2O"),
        ("1.xlf", 'Zu<ph id="1">&amp;shy;</ph>cker', "Zucker"),
        ("2.xlf", '(a)<ph id="1" type="fmt" subType="xlf:lb"/>(b)', "(a) (b)"),
        ("2.xlf", '<pc id="1" dispStart="&lt;p>">a</pc><pc id="2" type="fmt">b</pc>c', "a bc"),
        ("2.xlf", '<sc id="1" subType="x:paragraph"/>a<ec startRef="1"/>b', "a b"),
        ("2.xlf", 'a<cp hex="000B"/>b<cp hex="00E9"/><cp hex="D800"/>c<cp hex="z"/>', "a bé c"),
        ("a.tmx", '<bpt i="1">&lt;li></bpt>a<ept i="1">&lt;/li></ept>b', "a b"),
        ("a.tmx", r'(a)<ph type="lb"/>(b)<ut>\par </ut>(c)', "(a) (b) (c)"),
        ("a.tmx", '<bpt i="1" type="bold">{\\b </bpt>S<ept i="1">}</ept>ave', "Save"),
    ],
)
def test_a_block_separates_words_and_formatting_does_not(name, content, expected, tmp_path):
    assert one_row(tmp_path, name, content, "x").fields["source"] == expected


def test_native_code_that_is_kept_outside_the_segment_is_looked_up(tmp_path):
    data = '<originalData><data id="d">&lt;li></data></originalData><segment>'
    unit = unit_2('<pc id="1" dataRefStart="d">a</pc>b', "x").replace("<segment>", data)
    assert texts_of(saved(tmp_path, "a.xlf", version_2(unit))) == [("a b", "x")]
    tags = '<tag id="7"><bpt name="li">&lt;li></bpt></tag>'
    header = f'<header><tag-defs xmlns="urn:sdl">{tags}</tag-defs></header>'
    trados = version_1(unit_1('<g id="7">a</g>b', "x"), header=header)
    assert texts_of(saved(tmp_path, "a.sdlxliff", trados)) == [("a b", "x")]


def test_white_space_is_collapsed_unless_it_is_to_be_preserved(tmp_path):
    content = ' a\n  b <x id="1" ctype="lb"/>c<x id="2" ctype="lb"/>d '
    units = unit_1(content, "x") + unit_1(content, "x", attributes=' xml:space="preserve"')
    found = texts_of(saved(tmp_path, "a.xlf", version_1(units)))
    assert found == [("a b c d", "x"), (" a\n  b c d ", "x")]


def spans_in(data):
    """Yield the text of each scored element, as any XML library gives it, with its spans."""
    for node in etree.fromstring(data).iter("{*}*"):
        if node.get("type") == "x-refree-spans":
            element, spans = node.getparent().find("seg"), node.text
        elif node.get("context-type") == "x-refree-spans":
            element, spans = node.getparent().getparent().find("{*}target"), node.text
            if mid := node.getparent().findtext("{*}context[@context-type='x-refree-mid']"):
                element = element.find(f".//{{*}}mrk[@mid='{mid}']")
        elif spans := node.get("{urn:refree}spans"):
            element = node.find("{*}segment/{*}target") if node.tag.endswith("}unit") else node
        else:
            continue
        yield element.xpath("string()"), json.loads(spans)


def test_spans_count_the_text_that_a_reader_of_the_file_gets(lite, tmp_path):
    refree.score_file(CASES / "spans.xlf", tmp_path / "out.xlf", lite, spans=True)
    found = list(spans_in((tmp_path / "out.xlf").read_bytes()))
    assert found[0][0] == "  Klicken   Sie hier,um die  Banane Kuh zu essen."
    assert {"Banane", "Kuh"} & {span["text"] for span in found[0][1]}
    for text, spans in found:
        assert all(text[span["start"] : span["end"]] == span["text"] for span in spans)
    for row, estimate in lite.score_rows(CASES / "spans.xlf", spans=True):
        assert all(row.fields["target"][one.start : one.end] == one.text for one in estimate.spans)


PIECES = [
    *["Haus", "tür", "😀", "𠮷野", " ", "  ", "\r\n\t", ".", "&amp;", "&#233;", "&#13;"],
    *["<![CDATA[ a<b ]]>", "<!-- note -->", "<?pi x?>", '<x id="1"/>', '<x id="2" ctype="lb"/>'],
    *['<ph id="3">%%</ph>', '<g id="4">fett</g>', '<bpt id="5">{}</bpt>', "<p>Absatz</p>"],
    *['<mrk mtype="x-sdl-deleted">%%%</mrk>', '<mrk mtype="protected">Acme</mrk>'],
]


def two_segments_1(first, second):
    markers = '<mrk mtype="seg" mid="1">{}</mrk> <mrk mtype="seg" mid="2">{}</mrk>'
    sources = f"<source>a b</source><seg-source>{markers.format('a', 'b')}</seg-source>"
    return (
        f'<trans-unit id="s">{sources}<target>{markers.format(first, second)}</target></trans-unit>'
    )


def two_segments_2(first, second):
    segments = "".join(f"<segment>{pair('s', target)}</segment>" for target in (first, second))
    return f'<unit id="s">{segments}</unit>'


@pytest.mark.parametrize("kind", ["strict", "extended", "version 2", "tmx"])
def test_each_word_is_found_at_its_offsets_and_all_other_bytes_stay(kind, tmp_path):
    for seed in range(40):
        draw = random.Random(seed)
        a, b, c = ("".join([*draw.choices(PIECES, k=8), " x"]) for _ in range(3))
        space = draw.choice(["", ' xml:space="preserve"'])
        if kind == "tmx":
            text = memory("".join(memory_unit("s", one, attributes=space) for one in (a, b, c)))
        elif kind == "version 2":
            text = version_2(unit_2("s", a, attributes=space) + two_segments_2(b, c))
        else:
            units = unit_1("s", a, attributes=space) + two_segments_1(b, c)
            text = version_1(units, EXTENDED if kind == "extended" else "")
        if kind == "strict":
            text = text.replace("<p>", '<g id="6" ctype="x-p">').replace("</p>", "</g>")
        path = saved(tmp_path, "a.tmx" if kind == "tmx" else "a.xlf", text)
        rows, written = rows_of(path), with_scores(path)
        assert without_scores(written.decode()) == text
        assert (b"context-group" in written) == (kind == "strict")
        for row, (in_file, spans) in zip(rows, spans_in(written), strict=True):
            assert all(in_file[span["start"] : span["end"]] == span["text"] for span in spans)
            letters = "".join(span["text"] for span in spans).translate(dict.fromkeys(b"%{}"))
            assert letters == "".join(filter(str.isalnum, row.text_to_score("target")))
        first = saved(tmp_path, f"first{path.suffix}", with_scores(path, score=7.0))
        assert with_scores(first) == written


def test_a_strict_file_gains_only_what_the_strict_schema_allows(tmp_path):
    """That is, a `context-group` with no name after the target, and types that start with x-."""
    written = with_scores(CASES / "strict-schema.xliff")
    assert without_scores(written.decode()).encode() == (CASES / "strict-schema.xliff").read_bytes()
    root = etree.fromstring(written)
    assert not [name for node in root.iter() for name in node.attrib if name.startswith("{")]
    (group,) = root.iter("{urn:oasis:names:tc:xliff:document:1.2}context-group")
    assert group.getprevious().tag.endswith("}target")
    assert dict(group.attrib) == {"purpose": "information"}
    contexts = {context.get("context-type"): context.text for context in group}
    assert list(contexts) == [f"x-refree-{name}" for name in ("rating", "score", "flags", "spans")]
    assert (contexts["x-refree-rating"], contexts["x-refree-flags"]) == ("50.00", "tags numbers")


SCHEMA = ' xmlns:s="http://www.w3.org/2001/XMLSchema-instance" s:schemaLocation="urn:x {}.xsd"'
PLAIN = version_1(unit_1("a", "b"))


@pytest.mark.parametrize(
    ("text", "has_rating"),
    [
        (version_1(unit_1("a", "b", attributes=' xml:space="preserve"'), ' xmlns:m="m"'), False),
        (version_1(unit_1("a", "b"), SCHEMA.format("xliff-core-1.2-transitional")), False),
        (version_1(unit_1("a", "b"), SCHEMA.format("xliff-core-1.2-strict") + EXTENDED), False),
        (PLAIN.replace("<", "<x:").replace("<x:/", "</x:").replace("xmlns", "xmlns:x"), False),
        (version_1(unit_1("a", "b"), f' xmlns:its="{ITS}" its:version="2.0"'), True),
        (version_1(unit_1("a", "b") + unit_1("c", "", attributes=EXTENDED)), True),
        (version_1(unit_1("a", "b", attributes=' ts="1"')), True),
        (PLAIN.replace("document:1.2", "document:1.1"), True),
        (PLAIN.replace(' datatype="html"', ""), True),
    ],
    ids=range(9),
)
def test_the_its_rating_stays_wherever_the_file_is_not_strict(text, has_rating, tmp_path):
    root = etree.fromstring(with_scores(saved(tmp_path, "a.xlf", text)))
    assert (RATING in root.find(".//{*}target").attrib) == has_rating
    assert (root.find(".//{*}context") is None) == has_rating


def test_scores_of_the_first_release_are_replaced(tmp_path):
    root = f' xmlns:its="{ITS}" its:version="2.0" xmlns:refree="urn:refree"'
    earlier = (
        '<target its:locQualityRatingScore="7.00" its:locQualityRatingProfileRef="urn:refree" '
        'refree:score="7.0" refree:low="1.0" refree:flags="empty">'
    )
    plain = version_1(unit_1("a", "b") + unit_1('<mrk mtype="protected">c</mrk>', "c"), root)
    written = with_scores(saved(tmp_path, "a.xlf", plain.replace("<target>", earlier)))
    assert written == with_scores(saved(tmp_path, "b.xlf", plain))
    assert written.count(b"RatingScore") == 1


def test_langs_chooses_the_source_of_a_memory_over_its_header(tmp_path, caplog):
    path = saved(tmp_path, "a.tmx", memory(memory_unit("Yes", "Ja") * 2))
    assert texts_of(path, langs="en-de") == texts_of(path, langs="fr-de") == [("Yes", "Ja")] * 2
    assert not caplog.text
    assert texts_of(path, langs="de-en") == [("Ja", "Yes")] * 2
    assert caplog.text.count("the source is de") == 1
