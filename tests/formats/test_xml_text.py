"""Encodings, limits, and units that are not XML."""

import os
import random
import re

import pytest

import refree
from refree.formats.edited_text import ELEMENT_LIMIT
from tests.formats.documents import (
    CASES,
    XML_FORMATS,
    memory,
    memory_unit,
    rows_of,
    saved,
    texts_of,
    unit_1,
    version_1,
    with_scores,
    without_scores,
)

ROUNDS = int(os.environ.get("REFREE_FUZZ_ROUNDS", "150"))
FAULTS = {
    **dict.fromkeys(["\x1e", "\0", "\uffff", "&#x1E;", "&#0;", "&#xD800;"], "malformed"),
    **dict.fromkeys(["&#99999999;", " & ", "&nbsp;", " < "], "malformed"),
    **dict.fromkeys(["\udcff", "\udcc3 ", "\udced\udca0\udc80"], "undecodable"),
}


def test_the_sound_units_of_a_memory_are_scored(tmp_path, caplog):
    counts = refree.score_file(CASES / "control-char.tmx", tmp_path / "out.tmx", "lite")
    assert (counts.scored, counts.skipped) == (2, {"malformed": 1})
    assert "control-char.tmx, line 4: a unit is not scored" in caplog.text
    written = (tmp_path / "out.tmx").read_bytes().decode()
    assert without_scores(written).encode() == (CASES / "control-char.tmx").read_bytes()


@pytest.mark.parametrize("name", XML_FORMATS)
def test_bad_units_are_flagged_and_keep_their_bytes_wherever_they_are(name, tmp_path, caplog):
    document, unit = XML_FORMATS[name]
    for seed in range(30):
        draw = random.Random(seed)
        faults = [draw.choice(["", draw.choice(list(FAULTS))]) for _ in range(8)]
        faults.insert(draw.randrange(9), "")
        units = []
        for fault in faults:
            texts = ["Grüße " * draw.choice([1, 200]), "<![CDATA[&#x1E; & <]]>", "u"]
            texts[draw.randrange(3)] += fault
            units.append(unit(*texts))
        text = document("\n".join(units))
        path = saved(tmp_path, name, text)
        caplog.clear()
        rows = rows_of(path)
        assert [row.skip for row in rows] == [FAULTS.get(fault, "") for fault in faults]
        assert [row.line for row in rows] == list(range(3, 12))
        noted = [row.line for row in rows if f"line {row.line}: a unit" in caplog.text]
        assert noted == [row.line for row in rows if row.skip]
        written = with_scores(path).decode(errors="surrogateescape")
        assert without_scores(written) == text
        assert [line in units for line in written.split("\n")[2:-1]] == list(map(bool, faults))


def test_many_bad_units_get_a_few_notes_and_a_bad_header_none(tmp_path, caplog):
    text = memory(memory_unit("a\x01&#10;", "b") * 30 + "\n" + memory_unit("c&nbsp;", "d"))
    text = '<!DOCTYPE tmx SYSTEM "tmx14.dtd">' + text.replace("<header", '<header o-tmf="\x02"')
    *bad, sound = rows_of(saved(tmp_path, "a.tmx", text))
    assert [row.fields["source"] for row in bad] == ["a\ufffd"] * 30
    assert (sound.fields["source"], sound.skip, sound.line) == ("c\xa0", "", 4)
    assert len(caplog.records) == 11 and "30 units" in caplog.text


@pytest.mark.parametrize(
    ("units", "message"),
    [
        (memory_unit("a", "b") + "\n\x01" + memory_unit("a", "b"), "line 4: not well-formed"),
        (memory_unit("\x01", "b").replace("</tu>", "") + memory_unit("a", "b"), "line 3: not well"),
        (memory_unit("\x01<hi>", "b"), "line 3: not well-formed"),
        (memory_unit("Gr\udcfc\udcdfe", "b"), "line 3: .* --encoding"),
    ],
    ids=["between units", "no end tag", "open tag", "no unit can be decoded"],
)
def test_damage_that_is_not_confined_to_some_units_is_refused(units, message, tmp_path):
    with pytest.raises(refree.InputError, match=message):
        rows_of(saved(tmp_path, "a.tmx", memory(units)))


@pytest.mark.parametrize(
    ("encoding", "start", "given"),
    [
        ("utf-8", '<?xml version="1.0" encoding="UTF-16"?>', None),
        ("utf-8", '\ufeff<?xml version="1.0" encoding="latin-1"?>', "cp1252"),
        *((f"utf-{kind}", "\ufeff", None) for kind in ("16-le", "16-be", "32-le", "32-be")),
        *((f"utf-{kind}", '<?xml version="1.0"?>', "cp1252") for kind in ("16-le", "32-be")),
        ("shift_jis", "<?xml version='1.0' encoding='Shift_JIS'?>", None),
        ("iso2022_jp", '<?xml version="1.0" encoding="ISO-2022-JP"?>', None),
        ("gbk", '<?xml version="1.0" encoding="UTF-8"?>', "gbk"),
        ("utf-8", "", "utf-8-sig"),
    ],
)
def test_a_file_comes_back_in_its_encoding(encoding, start, given, tmp_path):
    text = start + memory(memory_unit("table", "表"))
    path = saved(tmp_path, "a.tmx", text, encoding)
    assert texts_of(path, encoding=given) == [("table", "表")]
    assert without_scores(with_scores(path, encoding=given).decode(encoding)) == text


def test_bytes_that_an_encoder_would_change_or_refuse_are_kept(tmp_path):
    twice_in_cp932 = b"\xfb\xfc"
    units = memory(memory_unit("a", "@") + memory_unit("b", "~"))
    data = units.encode().replace(b"@", twice_in_cp932).replace(b"~", b"\x81 ")
    path = saved(tmp_path, "a.tmx", data)
    assert [row.skip for row in rows_of(path, encoding="cp932")] == ["", "undecodable"]
    written = with_scores(path, encoding="cp932")
    assert without_scores(written.decode("latin-1")) == data.decode("latin-1")
    wide = units.replace("~", "\ud800").encode("utf-16", "surrogatepass")
    written = with_scores(saved(tmp_path, "b.tmx", wide)).decode("utf-16", "surrogatepass")
    assert without_scores(written).encode("utf-16", "surrogatepass") == wide


@pytest.mark.parametrize("declared", ["no-such", "base64", "undefined"])
def test_an_unknown_encoding_is_named(declared, tmp_path):
    text = f'<?xml version="1.0" encoding="{declared}"?>{memory("")}'
    with pytest.raises(refree.InputError, match=f"a.tmx: unknown encoding '{declared}'"):
        rows_of(saved(tmp_path, "a.tmx", text))


@pytest.mark.parametrize(
    "units", [memory_unit("@", "b"), memory_unit("a", "b", "@"), "<!--@-->"], ids=range(3)
)
def test_an_element_or_a_tag_past_the_limit_is_refused(units, tmp_path):
    text = memory(units).replace("@", "x" * (ELEMENT_LIMIT + 1))
    with pytest.raises(refree.InputError, match=r"line 3: .* limit of 20,000,000 bytes"):
        rows_of(saved(tmp_path, "a.tmx", text))


def test_an_embedded_document_may_be_longer_than_the_limit(tmp_path):
    header = f"<header><skl><internal-file>{'x' * 2 * ELEMENT_LIMIT}</internal-file></skl></header>"
    path = saved(tmp_path, "a.xlf", version_1(unit_1("a", "b"), header=header))
    assert texts_of(path) == [("a", "b")]


@pytest.mark.parametrize(
    "name", ["mrk-translate-no.xlf", "storyline.xlf", "spans.xlf", "control-char.tmx"]
)
def test_a_file_with_pieces_moved_keeps_its_bytes_or_is_refused_with_a_line(name, tmp_path):
    pieces = re.findall(
        r'<[^<>]*/>|</?[\w-]+| [\w:-]+="[^"]*"|[^<>]+|.', (CASES / name).read_text("utf-8")
    )
    odd = ["", "\x01", "\udcff", "&", "<![CDATA[", '<sm id="m" translate="no"/>', "<cp/>", "<em/>"]
    refused = 0
    for seed in range(ROUNDS):
        draw, changed = random.Random(seed), pieces.copy()
        for _ in range(2):
            changed[draw.randrange(4, len(changed))] = draw.choice(draw.choice([pieces, odd]))
        text = "".join(changed)
        try:
            written = with_scores(saved(tmp_path, name, text))
        except refree.InputError as error:
            assert f"{name}, line " in str(error)
            refused += 1
        else:
            assert without_scores(written.decode(errors="surrogateescape")) == text
    assert 0 < refused < ROUNDS
