import csv
import gzip
import json

import pandas as pd
import pytest

import refree
from refree.formats.corpus import Corpus
from refree.formats.inputs import read_rows
from refree.formats.outputs import write_rows
from refree.formats.reading import Reading
from refree.formats.rows import Opening

NEEDED = ["source", "target", "label"]
EXPECTED = [("Größe, bitte", 'a "b"', 0.5), ("two", "zwei", 62.125)]
CLEAN = 'source,target,label\n"Größe, bitte","a ""b""",0.5\ntwo,zwei,62.125\n'
BARE_TSV = 'source\ttarget\tlabel\nGröße, bitte\ta "b"\t0.5\ntwo\tzwei\t62.125\n'


def read(path, **options):
    rows = read_rows(path, NEEDED, Opening(**options))
    return [(row.text("source"), row.text("target"), row.number("label")) for row in rows]


def saved(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


SAME_TABLE = {
    "clean.csv": CLEAN,
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "crlf.CSV": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "zipped.csv.gz": gzip.compress(CLEAN.encode()),
    "case.csv": CLEAN.replace("source,target", "Source , TARGET"),
    "comet.csv": CLEAN.replace("source,target", "src,mt"),
    "title.csv": "Review, March\n\n" + CLEAN + ",,\n\n",
    "spaced.csv": 'source, target, label\n"Größe, bitte", "a ""b""", 0.5\ntwo, zwei, 62.125',
    "german.csv": 'sep=;\nsource;target;label;\nGröße, bitte;"a ""b""";0,5;\ntwo;zwei;62,125;\n',
    "bare.tsv": BARE_TSV,
    "quoted.tsv": BARE_TSV.replace('a "b"', '"a ""b"""'),
    "excel.txt": BARE_TSV.replace('a "b"', '"a ""b"""').replace("\n", "\r\n").encode("utf-16"),
    "no-extension": CLEAN,
    "rows.jsonl": "\n\n".join(json.dumps(dict(zip(NEEDED, row, strict=True))) for row in EXPECTED),
}


@pytest.mark.parametrize("name", SAME_TABLE)
def test_a_table_reads_the_same_however_it_was_saved(name, tmp_path):
    assert read(saved(tmp_path, name, SAME_TABLE[name])) == EXPECTED


def test_stray_quotation_marks_in_a_tsv_join_no_rows(tmp_path):
    text = 'source\ttarget\tlabel\n"open\tx\t1\nclose"\t"y"\t2\n'
    assert read(saved(tmp_path, "a.tsv", text)) == [('"open', "x", 1), ('close"', '"y"', 2)]


def test_a_spreadsheets_tsv_may_hold_line_breaks(tmp_path):
    text = 'source\ttarget\tlabel\n"one\ntwo"\tx\t1\n'
    assert read(saved(tmp_path, "a.tsv", text)) == [("one\ntwo", "x", 1)]


def test_plain_lines_are_told_from_tables_and_json(tmp_path):
    def sources(content):
        return [
            row.text("source") for row in read_rows(saved(tmp_path, "a.txt", content), ["source"])
        ]

    assert sources("Source, unknown\n{0} files\n") == ["Source, unknown", "{0} files"]
    assert sources("id\tsource\n1\ta\n") == sources('{"source": "a"}\n') == ["a"]


def test_a_code_page_is_named_and_never_guessed(tmp_path):
    path = saved(tmp_path, "a.csv", CLEAN.encode("cp1252"))
    with pytest.raises(refree.InputError, match=r"line 2.*--encoding"):
        read(path)
    assert read(path, encoding="cp1252") == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.csv",
            "source,text,label\na,b,1\n",
            r"a.csv, line 1: no column 'target' \(found: source, text",
        ),
        ("a.csv", CLEAN + "a,b,good\n", "line 4: 'label' is 'good', which is not a number"),
        ("a.csv", CLEAN + "a,b,nan\n", "line 4: 'label' is 'nan'"),
        ("a.csv", CLEAN + "a,b,1e200\n", "past the limit"),
        ("a.csv", CLEAN + "a,b,\n", "line 4: 'label' is empty"),
        ("a.csv", CLEAN + 'a,b,"1,234"\n', "decimals or thousands"),
        ("a.csv", CLEAN + "a,b,c,1\n", "line 4: 4 cells under a header of 3"),
        ("a.csv", CLEAN + '"a,b,1\nc,d,2\n', "line 4: broken quoting"),
        ("a.csv", "source,target,label,Label\na,b,1,2\n", "two columns are named 'label'"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-9], "gzip data is damaged"),
        ("a.jsonl", '{"source": "a", "target": "b", "label": 1}\n{"source"', "line 2: not JSON"),
        ("a.jsonl", "[1]", "line 1: not a JSON object"),
        ("a.jsonl", "[" * 100_000, "line 1: not JSON"),
        ("a.jsonl", '{"source": ["a"], "target": "b"}', "holds a list"),
        ("a.txt", "one\ntwo\n", "-s and -t"),
        ("a.docx", "x", "--format"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_bad_input_names_its_place_and_cause(name, content, message, tmp_path):
    with pytest.raises(refree.InputError, match=message):
        read(saved(tmp_path, name, content))


def test_python_objects():
    dicts = [dict(zip(["src", "mt", "label"], row, strict=True)) for row in EXPECTED]
    assert read(iter(EXPECTED)) == read(dicts) == read(pd.DataFrame(dicts)) == EXPECTED
    assert read(pd.DataFrame([{"source": "a", "target": None, "label": 1}])) == [("a", "", 1)]
    with pytest.raises(refree.InputError, match="row 1: expected a dict or a tuple"):
        read(("Good morning.", "Guten Morgen."))


def test_json_lines_that_were_joined_may_each_start_with_a_byte_order_mark(tmp_path):
    line = '\ufeff{"source": "a", "target": "b", "label": 1}\r\n'
    assert read(saved(tmp_path, "a.jsonl", line * 2)) == [("a", "b", 1)] * 2


@pytest.mark.parametrize(
    "text", ["a\tb\n", "\nSource\tTarget\tlabel\na\tb\t1\n", "id\ttgt\tsrc\n1\tb\ta\n"]
)
def test_a_corpus_goes_by_its_header(text, tmp_path):
    assert Corpus(saved(tmp_path, "a.tsv", text)).sample() == [["a"], ["b"]]


@pytest.mark.parametrize("line", ['"Yes, sir",Jawohl', "Yes, sir;Jawohl", '"Yes"\t"Ja"'])
def test_a_corpus_that_was_saved_as_csv_is_refused(line, tmp_path):
    with pytest.raises(refree.InputError, match="with a tab between the sides"):
        Corpus(saved(tmp_path, "a.tsv", f"{line}\n" * 3))
    assert not Corpus(saved(tmp_path, "a.txt", "Yes, sir\n" * 3)).parallel


@pytest.mark.parametrize(
    "line", ["1.5\t2\t", "1.5 2", "1,5 2", "1,5;2", "1.5,2", "1.5, 2", "1.5|2"]
)
def test_quests_features_may_have_any_separator(line, tmp_path):
    (row,) = refree.QuestFiles(saved(tmp_path, "a.features", f"{line}\n"))
    assert [row.number(name) for name in row.fields] == [1.5, 2]


def test_line_aligned_files(tmp_path):
    paths = [
        saved(tmp_path, name, text)
        for name, text in (("s", "a\n\n"), ("t", "b\nc"), ("u", "d\r\ne\r\n"))
    ]
    segments = [
        Reading().segment(row, alternatives=True)[:3]
        for row in refree.read_aligned(paths[0], paths[1:])
    ]
    assert segments == [
        ("a", "b", ("d",)),
        ("a", "d", ("b",)),
        ("", "c", ("e",)),
        ("", "e", ("c",)),
    ]
    with pytest.raises(refree.InputError, match=r"s has 2, .*long has 4"):
        list(refree.read_aligned(paths[0], [saved(tmp_path, "long", "1\n2\n3\n4\n")]))


def test_empty_lines_at_the_end_of_one_aligned_file_are_ignored(tmp_path):
    rows = refree.read_aligned(saved(tmp_path, "s", "a\n\n \n"), [saved(tmp_path, "t", "b")])
    assert [row.fields for row in rows] == [{"source": "a", "target": "b"}]


def test_rows_with_one_source_can_be_each_others_alternatives():
    rows = Reading(pool_alternatives=True).rows([("a", "x"), ("b", "y"), ("a", "z")])
    assert [row.alternatives for row in rows] == [("z",), (), ("x",)]


def copy(source, destination, added):
    write_rows(((row, added) for row in read_rows(source, NEEDED[:2])), destination)
    return destination.read_text("utf-8")


def test_fields_are_written_back_untouched(tmp_path):
    line = '{"source":"\\u00e4", "target": "b", "id": 123456789012345678901234567890, "x": 1.10'
    source = saved(tmp_path, "a.jsonl", line + "}\n")
    assert copy(source, tmp_path / "b.jsonl", {"score": 1}) == line + ', "score":1}\n'
    written = copy(saved(tmp_path, "a.tsv", BARE_TSV), tmp_path / "b.tsv", {"flags": ["a", "b"]})
    assert written.splitlines()[1] == 'Größe, bitte\ta "b"\t0.5\ta b'


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
def test_any_text_survives_a_table(name, tmp_path):
    row = {"source": 'tab\t"quote",\r\nbreak', "target": "lone\rreturn"}
    copy([row], tmp_path / name, {"score": None})
    with (tmp_path / name).open(newline="", encoding="utf-8") as file:
        found = list(csv.DictReader(file, delimiter="," if name == "out.csv" else "\t"))
    assert (
        found == [row | {"score": ""}] == [r.fields for r in read_rows(tmp_path / name, NEEDED[:2])]
    )


def test_an_input_field_is_never_overwritten(tmp_path, caplog):
    plain, scored = {"source": "a", "target": "b"}, {"source": "a", "target": "b", "score": "old"}
    assert json.loads(copy([scored], tmp_path / "a.jsonl", {"score": 1})) == scored | {
        "refree_score": 1
    }
    assert "refree_score" in caplog.text
    with pytest.raises(refree.InputError, match="row 2: the field 'score' would be overwritten"):
        copy([plain, scored], tmp_path / "b.jsonl", {"score": 1})
    with pytest.raises(refree.OutputError, match=r"Write \.jsonl"):
        copy([plain, plain | {"id": 2}], tmp_path / "b.csv", {"score": 1})
    assert [path.name for path in tmp_path.iterdir()] == ["a.jsonl"]
