"""Decoding, and the limits on a line and on a gzipped file."""

import codecs
import gzip
import tracemalloc

import pytest

from refree.errors import InputError
from refree.formats import streams
from refree.formats.inputs import read_rows
from refree.formats.rows import Opening
from refree.formats.streams import read_bytes, read_lines

TEXT = "Größe\tsize\nzwei\ttwo\n"


@pytest.fixture(scope="module")
def bomb(tmp_path_factory):
    """2 MB that unpack to a header and one line of 2 GB."""
    path = tmp_path_factory.mktemp("bomb") / "bomb.tsv.gz"
    path.write_bytes(gzip.compress(b"source\ttarget\n") + gzip.compress(b"a" * 10_000_000) * 200)
    return path


@pytest.mark.parametrize(
    ("data", "encoding"),
    [
        *((TEXT.encode(name), None) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32")),
        *((TEXT.encode(name), None) for name in ("utf-16-le", "utf-16-be", "utf-32-le")),
        (codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"), None),
        (TEXT.encode("cp1252"), "cp1252"),
        (TEXT.encode("utf-16-be"), "utf-16-be"),
        (TEXT.encode("utf-8-sig"), "cp1252"),
        (TEXT.encode("utf-8-sig"), "utf-8"),
        (TEXT.encode("utf-16"), "utf-16-le"),
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_byte_order_mark_and_then_the_option_give_the_encoding(data, encoding, pack, tmp_path):
    (tmp_path / "a").write_bytes(pack(data))
    assert "".join(read_lines(tmp_path / "a", encoding)) == TEXT


@pytest.mark.parametrize("encoding", ["no-such", "hex", "utf-16", "ascii"])
def test_a_wrong_encoding_is_a_clear_error(encoding, tmp_path):
    (tmp_path / "a").write_bytes(TEXT.encode())
    with pytest.raises(InputError, match="--encoding"):
        list(read_lines(tmp_path / "a", encoding))


@pytest.mark.parametrize(
    ("read", "message"),
    [(read_lines, "line 2 is over 20,000,000 characters"), (read_bytes, "over 100 times its size")],
)
def test_a_gzip_bomb_is_refused_without_being_held(read, message, bomb):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            list(read(bomb))
        assert tracemalloc.get_traced_memory()[1] < 100_000_000
    finally:
        tracemalloc.stop()


def test_a_small_file_is_unpacked_however_well_it_packs(tmp_path):
    (tmp_path / "a").write_bytes(gzip.compress(b"a" * 5_000_000))
    assert read_bytes(tmp_path / "a") == b"a" * 5_000_000


def test_a_line_far_past_the_limit_of_a_segment_is_read(tmp_path):
    (tmp_path / "a").write_text("a" * 5_000_000 + "\nb\n")
    assert list(map(len, read_lines(tmp_path / "a"))) == [5_000_001, 2]


@pytest.mark.parametrize("length", [100, 101, 201, 202, 1000])
@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("a.tsv", "source\ttarget\n", "a\tb\n"),
        ("a.csv", "source,target\n", "a,b\n"),
        ("a.jsonl", "", '{"source": "a", "target": "b"}\n'),
    ],
)
def test_lenient_reading_flags_a_line_past_the_limit(
    name, header, row, length, tmp_path, monkeypatch
):
    monkeypatch.setattr(streams, "LINE_LIMIT", 100)
    (tmp_path / name).write_text(header + row + '"' + "x" * (length - 1) + "\n" + row + "y" * 500)
    rows = read_rows(tmp_path / name, ("source", "target"), Opening(lenient=True))
    assert [row.skip for row in rows] == ["", "too-long", "", "too-long"]
