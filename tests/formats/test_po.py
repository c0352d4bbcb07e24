import random
import re
import shutil
import struct
import subprocess

import pytest

import refree
from refree.formats.edited_text import ELEMENT_LIMIT
from tests.formats.documents import CASES, rows_of, saved, texts_of, with_scores, without_scores

HEADER = 'msgid ""\nmsgstr "Language: de\\nContent-Type: text/plain; charset={}\\n"\n'
# In the three charsets of East Asia, the first character ends in the byte of a backslash.
LETTERS = {
    "UTF-8": "ßж表😀\u2028\x85",
    "ISO-8859-1": "ßé\x85\xa0",
    "KOI8-R": "жя",
    "EUC-JP": "表語",
    "SHIFT_JIS": "表ソ語",
    "BIG5": "功許語",
    "GBK": "乗语",
}
ESCAPES = {"\n": r"\n", "\t": r"\t", "\a": r"\a", '"': r"\"", "\\": r"\\"}


@pytest.mark.parametrize("name", ["keyword-newline.po", "octal.po"])
def test_a_keyword_on_its_own_line_and_escaped_bytes_are_read(name):
    assert texts_of(CASES / name) == [("Close the window", "Fenster schließen")]


def test_rows_carry_their_context_line_and_fuzzy_state():
    rows = rows_of(CASES / "fuzzy.po")
    assert list(rows[0].fields)[-4:] == ["target_language", "context", "line", "fuzzy"]
    assert [list(row.fields.values())[-3:] for row in rows] == [
        ["", 15, True],
        ["verb", 19, False],
        ["state", 23, False],
        ["", 31, False],
    ]


class RandomCatalogue:
    """Valid PO in every layout that gettext's grammar allows."""

    def __init__(self, seed):
        self.draw = random.Random(seed)
        self.charset = list(LETTERS)[seed % len(LETTERS)]

    def text(self):
        header = f"Content-Type: text/plain; charset={self.charset}\n"
        entries = [self.field("msgid", "") + self.field("msgstr", header)]
        entries += [self.entry(number) for number in range(25)]
        return "".join(entries)

    def entry(self, number):
        comments = ["# a\n", "#. b\n", "#: c.c:1\n", "#\n", "# d\\\n e\n", '# msgid "f"\n']
        flags = ["", "", "#, fuzzy\n", "#,no-wrap,fuzzy\r\n", "#, no-wrap\n", "#! fuzzy\n"]
        text = "".join(self.draw.sample(comments, self.draw.randrange(3))) + self.draw.choice(flags)
        if self.draw.random() < 0.1:
            return f'{text}#~| msgid "was"\n#~ msgid "old {number}"\n#~ msgstr ""\n#~ "alt"\n'
        text += self.draw.choice(["", "", "", '#| msgid ""\n#| "was"\n', 'domain "other"\n'])
        if self.draw.random() < 0.3:
            text += self.field("msgctxt", self.words())
        text += self.field("msgid", f"{number} {self.words()}")
        if self.draw.random() < 0.7:
            return text + self.field("msgstr", self.words())
        text += self.field("msgid_plural", self.words())
        for index in range(2):
            brackets = self.draw.choice(["[{}]", " [ {} ]", "\n[0{}\n]"]).format(index)
            text += self.field(f"msgstr{brackets}", self.words())
        return text

    def words(self):
        letters = [*LETTERS[self.charset], *ESCAPES, *"a7 #"]
        return "".join(["x", *self.draw.choices(letters, k=self.draw.randrange(8)), "x"])

    def field(self, keyword, text):
        pieces = [piece for letter in text for piece in self.written(letter)]
        breaks = ['""', '"\n"', '" \t"', "\\\n", r'\0 unread" "', *[""] * 20]
        strings = "".join(piece + self.draw.choice(breaks) for piece in pieces)
        before, after = self.draw.choices(["", " ", "\n", "\r\n", "\n\n\f", "\\\n"], k=2)
        keyword = keyword.replace("msg", self.draw.choice(["msg"] * 9 + ["m\\\nsg"]))
        return f'{keyword}{before}"{strings}"{after}'

    def written(self, letter):
        if self.draw.random() < 0.8:
            return [ESCAPES.get(letter, letter)]
        # A hexadecimal escape takes every digit that follows it.
        form = self.draw.choice(["\\{:03o}", '\\x{:x}""', '\\x1{:02X}""'])
        return [form.format(byte) for byte in letter.encode(self.charset)]


def compiled(data, *options):
    command = ["msgfmt", *options, "-o", "-", "-"]
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def messages(mo, charset):
    """Return the translations of a compiled catalogue, without its header."""
    count, originals, translations = struct.unpack_from("=3I", mo, 8)

    def strings(table):
        places = struct.iter_unpack("=2I", mo[table : table + 8 * count])
        return [mo[start : start + length].decode(charset) for length, start in places]

    found = dict(zip(strings(originals), strings(translations), strict=True))
    del found[""]
    return found


def messages_of_rows(rows):
    entries = {}
    for row in rows:
        entries.setdefault(row.fields["id"].partition("[")[0], []).append(row.fields)
    found = {}
    for forms in entries.values():
        context = f"{forms[0]['context']}\x04" if forms[0]["context"] else ""
        sources, targets = ([form[side] for form in forms] for side in ("source", "target"))
        found[context + "\0".join(sources)] = "\0".join(targets)
    return found


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs msgfmt, of GNU gettext")
@pytest.mark.parametrize("seed", range(21))
def test_a_catalogue_is_read_as_msgfmt_reads_it_and_compiles_the_same_once_scored(seed, tmp_path):
    catalogue = RandomCatalogue(seed)
    text, charset = catalogue.text(), catalogue.charset
    path = saved(tmp_path, "a.po", text, charset)
    rows, written = rows_of(path), with_scores(path)
    sure = [row for row in rows if not row.fields["fuzzy"]]
    for expected, options in [(sure, []), (rows, ["--use-fuzzy"])]:
        mo = compiled(path.read_bytes(), *options)
        assert messages_of_rows(expected) == messages(mo, charset)
        assert compiled(written, *options) == mo
    lines = text.split("\n")
    assert all(re.search(r"msgid|m\\$", lines[row.fields["line"] - 1]) for row in rows)
    assert written.count(b"# refree") == len(rows)
    assert without_scores(written.decode(charset)) == text
    assert with_scores(saved(tmp_path, "b.po", with_scores(path, score=7.0))) == written


def test_a_damaged_catalogue_keeps_its_bytes_or_is_refused_with_a_line(tmp_path):
    refused = 0
    for seed in range(200):
        catalogue = RandomCatalogue(seed)
        data = (HEADER.format(catalogue.charset) + catalogue.entry(1)).encode(catalogue.charset)
        for _ in range(2):
            at = catalogue.draw.randrange(len(data))
            odd = catalogue.draw.choice([b"", b'"', b"\\", b"\n", b"\xff", b"\0", b"#", b"\\377"])
            data = data[:at] + odd + data[at + catalogue.draw.randrange(3) :]
        try:
            written = with_scores(saved(tmp_path, "a.po", data))
        except refree.InputError as error:
            assert re.search(r"a\.po, line \d+: ", str(error))
            refused += 1
        else:
            assert without_scores(written.decode("latin-1")) == data.decode("latin-1")
    assert 0 < refused < 200


@pytest.mark.parametrize(
    ("start", "encoding", "given", "ending"),
    [
        ("", "utf-8", None, "\n"),
        (HEADER.format("CHARSET"), "utf-8", None, "\r\n"),
        (HEADER.format("UTF-16"), "utf-8", None, "\r"),
        ("\ufeff" + HEADER.format("ISO-8859-1"), "utf-8", None, "\n"),
        ("\ufeff" + HEADER.format("UTF-16"), "utf-16-be", None, "\r\n"),
        (HEADER.format("UTF-8"), "cp1252", "cp1252", "\n"),
        ("# charset=UTF-8\n" + HEADER.format("CP1252"), "cp1252", None, "\n"),
    ],
    ids=range(7),
)
def test_a_catalogue_comes_back_in_its_encoding(start, encoding, given, ending, tmp_path):
    text = f'{start}#: a.c\nmsgid "Greetings"\nmsgstr "Grüße"\n'.replace("\n", ending)
    path = saved(tmp_path, "a.po", text, encoding)
    assert texts_of(path, encoding=given) == [("Greetings", "Grüße")]
    written = with_scores(path, encoding=given).decode(encoding)
    assert f"}}]{ending}#: a.c" in written and without_scores(written) == text


def test_each_domain_has_its_header_which_need_not_come_first(tmp_path):
    entry, header = 'msgid "a" msgstr "ü"\n', HEADER.format("ISO-8859-1")
    text = f'{entry}{header}domain "other"\n{header.replace(" de", " tr")}{entry}'
    rows = rows_of(saved(tmp_path, "a.po", text, "latin-1"))
    found = [(row.fields["target"], row.fields["target_language"]) for row in rows]
    assert found == [("ü", "de"), ("ü", "tr")]


def test_escaped_bytes_that_are_no_text_cost_only_their_entry(tmp_path, caplog):
    path = saved(tmp_path, "a.po", '# \udcff\nmsgid "a" msgstr "\\377"\nmsgid "b" msgstr "c"')
    assert [row.skip for row in rows_of(path)] == ["undecodable", ""]
    assert "a.po, line 2" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('msgid "a"\nmsgstr ""\n"\udcfc"', "line 3: the text is not in the encoding utf-8"),
        ('msgid "a"\nmsgstr "b"\nmsgid "c"\n', "line 3: .* lacks its msgid or its msgstr"),
        ('msgid "a"\nmsgstr\nmsgid "c"\nmsgstr "d"', "line 2: not PO"),
        ('msgid "a"\nmsgstr "@"', "line 2: a msgstr is longer than the limit"),
    ],
    ids=range(4),
)
def test_what_cannot_be_read_is_refused_with_its_line(text, message, tmp_path):
    with pytest.raises(refree.InputError, match=message):
        rows_of(saved(tmp_path, "a.po", text.replace("@", "x" * ELEMENT_LIMIT)))
