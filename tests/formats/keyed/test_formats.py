"""Each keyed format's own syntax."""

import random

import pytest

from refree.errors import InputError
from refree.formats.keyed.registry import KEYED_FORMATS
from refree.formats.streams import InMemory
from tests.formats.keyed.samples import SAMPLES, brief, paired, rows_of, write
from tests.formats.test_fuzz import ROUNDS, damaged


def parse(extension, content):
    data = content if isinstance(content, bytes) else content.encode()
    return KEYED_FORMATS[extension].parse(InMemory(f"file.{extension}", data), None)


def texts(extension, content):
    return [(entry.key, entry.text, entry.line) for entry in parse(extension, content).entries]


EXPECTED = {
    "xml": [
        ("start", "Start Paperwing", 5),
        ("escapes", 'It\'s "on"\né@ now   kept  ', 6),
        ("styled", 'Hi <b>%1$s</b>, <a href="x">go</a>', 7),
        ("data", "<i>5% off</i>", 8),
        ("url", "https://example.com", 9),
        ("alias", "@string/start", 10),
        ("rides[one]", "One ride", 12),
        ("rides[other]", "%d rides", 13),
        ("modes[0]", "Eco", 16),
        ("modes[1]", "Sport", 17),
    ],
    "strings": [
        ("start", 'Start "now"\né🚲', 2),
        ("plain", "Two\nlines; /* text */", 4),
        ("Its own text", "Its own text", 6),
    ],
    "stringsdict": [
        ("rides[one]", "%1$@ took one ride", 9),
        ("rides[other]", "%1$@ took %2$d rides", 10),
    ],
    "json": [
        ("a.b", 'Say "{x}"', 2),
        ("a.steps[0]", "One", 3),
        ("a.steps[1]", "Two", 4),
        ("url", "http://example.com/*", 6),
    ],
    "arb": [("rides", "{n, plural, one{One ride} other{{n} rides}}", 2)],
    "properties": [("start", "Start nowé\n", 2), ("two words", "Größe {0}", 5)],
    "resx": [("Start", " Start {0} ", 3), ("Brand", "Paperwing", 5)],
    "yml": [
        ("shared.save", "Save", 3),
        ("shared.answer", "No", 4),
        ("form.answer", "No", 4),
        ("form.save", "It's saved", 7),
        ("form.hint", "Two lines", 8),
        ("time.formats.short", "%d %b", 14),
    ],
    "ftl": [
        ("start", "Start { $bike }", 2),
        ("-brand", "Paperwing", 3),
        ("rides[one]", "You took one ride today", 6),
        ("rides[other]", "You took { $n } rides today", 7),
        ("field.label", "Two\nlines", 10),
        ("last", "{ NUMBER($n) } km", 12),
    ],
}


@pytest.mark.parametrize("extension", EXPECTED)
def test_texts_and_lines_however_the_file_is_saved(extension):
    sample = SAMPLES[extension]
    assert texts(extension, sample) == EXPECTED[extension]
    assert texts(extension, "\ufeff" + sample.replace("\n", "\r\n")) == EXPECTED[extension]
    assert texts(extension, sample.encode("utf-16")) == EXPECTED[extension]


def test_properties_in_latin_1():
    assert texts("properties", SAMPLES["properties"].encode("latin-1")) == EXPECTED["properties"]


@pytest.mark.parametrize(
    ("extension", "locked"),
    [("xml", ["url", "alias"]), ("resx", ["Brand"]), ("yml", ["time.formats.short"])],
)
def test_what_is_not_to_be_translated_is_neither_scored_nor_missed(extension, locked):
    rows = paired(extension, SAMPLES[extension], SAMPLES[extension])
    assert [row.fields["key"] for row in rows if row.skip == "locked"] == locked
    nothing = {"xml": "<resources/>", "resx": "<root/>", "yml": "de:\n"}[extension]
    missing = {row.fields["key"] for row in paired(extension, SAMPLES[extension], nothing)}
    assert missing
    assert missing.isdisjoint(locked)


@pytest.mark.parametrize(
    ("extension", "limit", "syntax"),
    [
        ("xml", 12, "java-printf"),
        ("strings", 12, "apple"),
        ("arb", 30, "icu"),
        ("resx", 12, "dotnet"),
    ],
)
def test_the_checks_are_told_the_syntax_and_the_limit(extension, limit, syntax):
    first, *others = paired(extension, SAMPLES[extension], SAMPLES[extension])
    assert (first.metadata.max_length, first.metadata.syntaxes) == (limit, (syntax,))
    assert all(row.metadata.max_length is None for row in others)


def test_protected_text_of_android_must_stay():
    string = '<resources><string name="a">{}</string></resources>'.format
    [row] = paired("xml", string("Get <xliff:g>Paperwing</xliff:g>"), string("Hol Papierflügel"))
    assert row.metadata.lost_protected_text == ("Paperwing",)


def test_a_browser_extension_has_only_its_messages():
    messages = """{"hi": {"description": "A greeting",
        "message": "Hi $USER$", "placeholders": {"user": {"content": "$1"}}}}"""
    assert texts("json", messages) == [("hi", "Hi $USER$", 2)]
    assert parse("json", messages).syntaxes == ("webextension",)
    dialogue = '{"error": {"title": "Oh", "message": "It failed"}}'
    assert [key for key, _, _ in texts("json", dialogue)] == ["error.title", "error.message"]


def test_a_string_catalogue_holds_every_language():
    write({"Localizable.xcstrings": SAMPLES["xcstrings"]})
    rows = rows_of("Localizable.xcstrings")
    names = ("target_language", "key", "line", "source", "target")
    assert [tuple(row.fields[name] for name in names) for row in rows] == [
        ("de", "Start ride", 3, "Start ride", "Fahrt starten"),
        ("de", "rides[one]", 13, "%lld ride", "Schon %lld Fahrt"),
        ("de", "rides[other]", 14, "%lld rides", "Schon %lld Fahrten"),
        ("de", "Tap[mac]", 16, "Tap", "Klicken"),
        ("de", "Tap[other]", 17, "Tap", "Tippen"),
        ("de", "Lock", 6, "Lock", ""),
        ("de-AT", "Start ride", 4, "Start ride", "Fahrt beginnen"),
    ]


def test_qt_holds_both_sides():
    write({"app.ts": SAMPLES["ts"]})
    rows = rows_of("app.ts")
    assert brief(rows) == [
        ("Main|&Open|verb", "&Open"),
        *((f"Main|%n ride(s)[{index}]", "%n ride(s)") for index in range(3)),
        ("Main|Lock", "missing-key"),
    ]
    assert [row.metadata.plural.category for row in rows[1:4]] == ["one", "few", "many"]
    assert rows[0].languages == ("en", "ru-RU")


@pytest.mark.parametrize(
    ("extension", "content"),
    [
        ("xml", '<resources>\n<string name="a">A & B</string></resources>'),
        ("xml", '<resources><plurals name="a">\n<item>A</item></plurals></resources>'),
        ("strings", '"a" = "A";\n"b" = "say "B"";'),
        ("stringsdict", "<plist><dict>\n<key>a</key></dict></plist>"),
        ("json", '{"a": "A",\n"b" "B"}'),
        ("properties", "a = A\nb = C:\\users"),
        ("yml", "de:\n  a: b: c\n"),
        ("yml", "de:\n  a: \x07\n"),
        ("ftl", "a = A\nb = { $n\n"),
        ("strings", b'"a" = "A";\n"b" = "\xe4";'),
    ],
)
def test_a_malformed_file_is_named_with_its_line(extension, content):
    with pytest.raises(InputError, match=f"^file.{extension}, line 2: "):
        parse(extension, content)


def test_a_compiled_strings_file_is_named_as_such():
    with pytest.raises(InputError, match="compiled"):
        parse("strings", b"bplist00\xd1\x01")


def test_a_list_of_messages_is_keyed_by_their_ids():
    assert texts("json", '[{"id": "hi", "translation": "Hallo"}]') == [("hi", "Hallo", 1)]


def test_a_message_with_too_many_forms_is_refused():
    write(
        {"app.ts": SAMPLES["ts"].replace("<numerusform>", "<numerusform/>" * 200 + "<numerusform>")}
    )
    with pytest.raises(InputError, match="line 6: a message has more than the limit of 500"):
        rows_of("app.ts")


def test_bombs_are_refused():
    aliases = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20))
    entities = "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 9}">' for n in range(20))
    for extension, content, cause in [
        ("yml", f"a0: &a0 text\n{aliases}", "aliases"),
        ("yml", "a: &a [*a]", "alias"),
        ("yml", "a: " + "[" * 500, "nests"),
        ("json", '{"a":' * 5000, "nests"),
        ("ftl", "a = " + "{" * 5000, "nest"),
        ("xml", f'<!DOCTYPE resources [<!ENTITY a0 "text">{entities}]><resources/>', "entities"),
        ("xml", '<!DOCTYPE resources [<!ENTITY a SYSTEM "a.txt">]><resources/>', "entity"),
        ("resx", '<!DOCTYPE root [<!ENTITY a "text">]><root/>', "entity"),
    ]:
        with pytest.raises(InputError, match=cause):
            parse(extension, content)


@pytest.mark.parametrize("extension", SAMPLES)
def test_a_damaged_file_is_read_or_refused(extension):
    draw, sample, read = random.Random(extension), SAMPLES[extension].encode(), 0
    for _ in range(ROUNDS // 2):
        files = [sample, damaged(sample, draw)]
        draw.shuffle(files)
        try:
            if KEYED_FORMATS[extension].holds_both_sides:
                write({f"app.{extension}": files[0]})
                rows = rows_of(f"app.{extension}")
            else:
                rows = paired(extension, *files, "ru")
        except InputError as error:
            assert f".{extension}" in str(error)
            continue
        read += 1
        for row in rows:
            assert row.line >= 1
            assert "".join(map(str, row.fields.values())).encode()
    assert read
