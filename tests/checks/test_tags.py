import pytest

from refree.checks.segment import tags
from tests.checks.findings import described, of_file, of_pair
from tests.formats.documents import XML_FORMATS, rows_of, saved, version_1, version_2

BOLD = '<bpt i="{0}"{1}>&lt;{2}></bpt>go<ept i="{0}">&lt;/{2}></ept>'


def of_unit(folder, name, source, target):
    document, unit = XML_FORMATS[name]
    (verdict,) = of_file(saved(folder, name, document(unit(f"Now {source}", f"Jetzt {target}"))))
    return verdict


@pytest.mark.parametrize(
    ("name", "source", "target", "message"),
    [
        ("1.xlf", '<g id="1">go</g>', '<bx id="1"/>los<ex id="1"/>', ""),
        ("1.xlf", '<x id="1"/><x id="2"/>', '<x id="2"/><x id="1"/>', ""),
        ("1.xlf", "go", '<mrk mtype="term">los</mrk>', ""),
        ("1.xlf", '<ph id="1">&lt;img alt="Go"></ph>', '<ph id="1">&lt;img alt="Los"></ph>', ""),
        ("1.xlf", '<ph id="1">%s</ph>', '<x id="1"/>', ""),
        ("1.xlf", '<x id="1"/>', '<x id="2"/>', "`<1/>` became `<2/>`"),
        ("1.xlf", "<b>go</b>", "<i>los</i>", "`<b>`, `</b>` became `<i>`, `</i>`"),
        (
            "1.xlf",
            '<g id="1">a</g><g id="2">b</g>',
            '<bx id="1"/>a<bx id="2"/><ex id="1"/>b<ex id="2"/>',
            "`</1>` is not nested as in the source",
        ),
        ("2.xlf", '<ph id="1"/>', '<ph id="1"/><ph id="2" copyOf="1"/>', ""),
        ("2.xlf", '<pc id="1">go</pc>', '<sc id="1"/>los', "the target lacks `</1>`"),
        ("a.tmx", BOLD.format(1, ' x="1"', "b"), BOLD.format(7, ' x="1"', "b"), ""),
        ("a.tmx", BOLD.format(1, "", "b"), BOLD.format(1, "", "i"), "`<b>`, `</b>` became `<i>`"),
        ("a.tmx", '<ph x="1"/>', '<ph x="1"/><ph x="1"/>', "the target repeats `<1/>`"),
    ],
)
def test_inline_codes(name, source, target, message, tmp_path):
    found = described(of_unit(tmp_path, name, source, target))
    assert found.startswith(f"tags error: {message}") if message else not found


def test_a_code_is_placed_where_it_stood(tmp_path):
    (finding,) = of_unit(tmp_path, "1.xlf", '   go  <x id="1"/> on', 'los<x id="2"/>').findings
    assert (finding.source[0].start, finding.target[0].start) == (len("Now go "), len("Jetzt los"))


def test_a_code_may_move_to_another_segment_of_its_unit(tmp_path):
    segment = "<segment><source>One {}</source><target>Eins {}</target></segment>"
    unit = segment.format('<ph id="1"/>', "") + segment.format('<ph id="2"/>', '<ph id="1"/>')
    verdicts = of_file(saved(tmp_path, "a.xlf", version_2(f'<unit id="u">{unit}</unit>')))
    assert list(map(described, verdicts)) == ["", "tags error: the target lacks `<2/>`"]


def test_a_unit_states_its_key_syntax_and_limit(tmp_path):
    unit = '<trans-unit id="1" {}><source>Go</source><target>Los</target></trans-unit>'
    units = unit.format('resname="go" datatype="c" maxwidth="9" size-unit="char"')
    rows = rows_of(saved(tmp_path, "a.xlf", version_1(units + unit.format('maxwidth="90"'))))
    stated = [(row.metadata.key, row.metadata.syntaxes, row.metadata.max_length) for row in rows]
    assert stated == [("go", ("c",), 9), ("1", (), None)]


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("{n, plural, other {<b>#</b>}}", "{n, plural, few {<b>#</b>} other {<b>#</b>}}", ""),
        ("a<br>b", "a<br/>b", ""),
        ("<b>a</b> b", "<b>a</b> <b>b</b>", "warning: the target repeats `<b>`, `</b>`"),
        ("<b>a</b> b", "<b>a <b>b</b>", "error: the target repeats `<b>`"),
        ("<b>a</b><i>b</i>", "<b>a<i></b>b</i>", "error: `</b>` is not nested as in the source"),
        ("{1>a<1}", "<1}a{1>", "error: `<1}` is not nested as in the source"),
    ],
)
def test_tags_in_the_text(source, target, message):
    assert of_pair(tags.CHECK, source, target) == message
