import random
from pathlib import Path

import pytest

import refree
from refree.formats.outputs import write_rows
from refree.formats.treebanks import penn
from refree.formats.treebanks.parses import ParseReading
from refree.syntax.trees import ARCS, BRACKETS, Parses
from refree.syntax.trees.conllu import read_sentence
from refree.syntax.trees.words import split_words
from tests.trees import GOLD, conllu, lines

TREE = "(S (NP (PRP It)) (VP (VBZ works)) (. .))"
SENTENCE = conllu([("It", 2, "nsubj"), ("works", 0, "root"), (".", 2, "punct")])
RICH = (
    "# newdoc\n# sent_id = s1\n# text = Vámonos al mar\n"
    + conllu(
        [("Vámonos", None, 2), ("Vamos", 0, "root"), ("nos", 1, "obj"), ("el mar", 1, "obl:to")]
    )
).replace("3\tel mar", "2.1\tir\t_\t_\t_\t_\t_\t_\t1:conj\t_\n3\tel mar")


def read(tmp_path, name, text, **options):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return list(ParseReading(**options).rows(tmp_path / name))


def brackets(row):
    trees = Parses.read([row.segment.source], [row.segment.parse], BRACKETS).trees
    found = zip(trees.labels.values, trees.starts.tolist(), trees.ends.tolist(), strict=True)
    return [(trees.names[label], start, end) for label, start, end in found]


@pytest.mark.parametrize(
    "text",
    [
        TREE,
        f"( {TREE} )",
        f"({TREE})",
        TREE.replace("(", "( ").replace(")", " )"),
        TREE.replace("(. .)", "( .)"),
        f"(ROOT {TREE})\r\n\r\n",
        f"(S1 {TREE})\r",
        f"*x* header *x*\n; note\n(TOP {TREE})\n# the end",
        "( (S\n  (NP-SBJ-1 (PRP It))\n\n\t(VP=2 (VBZ works)\n  (NP (-NONE- *T*-1)))\n (. .)) )\n",
        f"\ufeff{TREE}",
        TREE.encode("utf-16"),
    ],
)
@pytest.mark.parametrize("name", ["a.mrg", "a.parsed"])
def test_trees_read_alike_however_they_are_written(text, name, tmp_path):
    (row,) = read(tmp_path, name, text)
    assert row.fields["source"] == "It works ."
    assert brackets(row) == [("S", 0, 3), ("NP", 0, 1), ("VP", 1, 2)]


@pytest.mark.parametrize(
    "failed", ["(())", "()", "( )", "(ROOT)", "(ROOT ())", "SENTENCE_SKIPPED_OR_UNPARSABLE"]
)
def test_a_failed_parse_keeps_its_place(failed, tmp_path):
    rows = read(tmp_path, "a.mrg", f"{TREE}\n{failed}\n{TREE}\n")
    assert [(row.line, bool(row.segment.parse)) for row in rows] == [
        (1, True),
        (2, False),
        (3, True),
    ]


def test_words_are_unescaped_and_split_only_at_ascii_spaces(tmp_path):
    (row,) = read(tmp_path, "a.mrg", "(NP (-LRB- -LRB-) (CD 1\\/2\u2009g) (-RRB- -RSB-))")
    assert row.fields["source"].split(" ") == ["(", "1/2\u2009g", "]"]


@pytest.mark.parametrize("joint", ["\n", " ", "\n\n"])
def test_blocks_keep_count_of_trees_and_lines(joint, tmp_path, monkeypatch):
    monkeypatch.setattr(penn, "BLOCK_TREES", 7)
    trees = [tree.replace("(VP", "\n (VP") if n % 3 else tree for n, tree in enumerate(lines(GOLD))]
    rows = read(tmp_path, "a.mrg", text := joint.join(trees))
    assert [row.fields["id"] for row in rows] == list(range(1, 201))
    assert [row.line for row in rows] == [text[: text.index(t)].count("\n") + 1 for t in trees]


def test_every_public_treebank_is_read(public_data):
    for path in (public_data.DATA / "treebanks").glob("*.mrg.gz"):
        assert all(row.segment.source for row in ParseReading().rows(path))


def test_distributed_files_equal_their_one_line_forms(public_data):
    folder, reading = public_data.DATA / "treebanks", ParseReading()
    known = {
        (row.fields["source"], *brackets(row)) for row in reading.rows(folder / "masc.dev.mrg.gz")
    }
    rows = reading.rows(sorted(folder.glob("raw/masc*")))
    found = {(r.fields["source"], *brackets(r)) for r in rows if "(CODE" not in r.fields["target"]}
    assert len(found) > 50 and found <= known


DEEP = "(A " * 1001 + "(x y)" + ")" * 1001
CHAIN = conllu([("w", head, "dep") for head in range(1002)])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.mrg", f"{TREE}\n{TREE[:-1]}\n", "line 2: unbalanced"),
        ("a.mrg", f"( {TREE})\n( {TREE}\n( {TREE})\n", "line 2: unbalanced"),
        ("a.mrg", f"{TREE}\n\n{TREE})\n", "line 3: unbalanced"),
        ("a.mrg", f"{TREE}\nplain words\n", "line 2: there is text outside"),
        ("a.mrg", "(NP two words)", "line 1: a word is not alone"),
        ("a.mrg", f"{TREE}\n(S (A a) (P (-LRB- () (B b) (-RRB- ))))", "line 2: .* -LRB- or"),
        ("a.mrg", "(S\n (-LRB- ()\n (B b) (-RRB- )))", "line 2: .* -LRB- or"),
        ("a.mrg", "(ROOT (X (-LRB- () (-RRB- ))))", "line 1: .* -LRB- or"),
        ("a.mrg", "( S ( A a ) ( -LRB- ( ) ( -RRB- ) ) )", "line 1: .* -LRB- or"),
        ("a.mrg", "(S (LS (a)) (B b))", "line 1: .* -LRB- or"),
        ("a.mrg", "(S (A a) (-LRB- ())", "line 1: .* -LRB- or"),
        ("a.mrg", "(S (A a) (-RRB- )))", "line 1: .* -RRB-"),
        ("a.mrg", "(S (A 1) (-RRB- )) (B b))", "line 1: .* -RRB-"),
        ("a.tsv", "target\n(S (-LRB- () (B b) (-RRB- )))\n", "line 2: .* -LRB- or"),
        ("a.conllu", SENTENCE.replace("nsubj\t", "nsubj "), "line 1: .* 9 cells"),
        ("a.conllu", SENTENCE.replace("root\t_\t_", "root"), "line 2: .* 8 cells"),
        ("a.conllu", SENTENCE.replace("works\t", "works\t_\t"), "line 2: .* 11 cells"),
        ("a.conllu", SENTENCE.replace("root\t_\t_", "root _\t_\t"), "line 2: .* a space"),
        ("a.mrg", f"{TREE}\n{DEEP}", "line 2: .* limit of 1,000"),
        ("a.conllu", SENTENCE + SENTENCE.replace("\t0\t", "\t1\t"), "line 5: .* cycle"),
        ("a.conllu", SENTENCE.replace("\t0\t", "\t4\t"), "line 2: bad head '4'"),
        ("a.conllu", SENTENCE.replace("\t0\t", "\t-1\t"), "line 2: bad head"),
        ("a.conllu", SENTENCE[:-1] + SENTENCE, "line 4: the id is '1'"),
        ("a.conllu", SENTENCE.replace("\t", " "), "line 1: not a CoNLL-U word"),
        ("a.conllu", CHAIN, "line 1: .* limit of 1,000"),
        ("a.tsv", f"target\n{TREE}\n{TREE[:-1]}\n", "line 3: unbalanced"),
        ("a.tsv", "target\nIt works.\n", "line 2: it is text, not a tree"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_tree_is_named_by_file_and_line(name, text, message, tmp_path):
    with pytest.raises(refree.InputError, match=f"{name}, {message}"):
        read(tmp_path, name, text)


@pytest.mark.parametrize("ending", ["\n", "\t_\t_\t\t\n"], ids=["eight cells", "closing tabs"])
def test_conllu_lines_may_all_be_short_or_end_in_tabs(ending, tmp_path):
    text = SENTENCE.replace("\t_\t_\n", ending)
    assert text != SENTENCE
    (row,) = read(tmp_path, "a.conllu", text)
    assert read_sentence(row.segment.parse) == read_sentence(SENTENCE)


def test_conllu_words_leave_out_multiword_tokens_and_empty_nodes(tmp_path):
    (row,) = read(tmp_path, "a.conllu", RICH)
    assert (row.fields["id"], row.fields["source"]) == ("s1", "Vamos nos el\u00a0mar")
    arcs = Parses.read([row.segment.source], [row.segment.parse], ARCS).trees
    assert [arcs.names[label] for label in arcs.labels.values] == ["root", "obj", "obl"]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_conllu_gains_comments_and_nothing_else(ending, tmp_path):
    text = f"\n{RICH}\n# score = 7\n{SENTENCE}# the end\n".replace("\n", ending)
    rows = read(tmp_path, "a.conllu", text)
    write_rows(((row, {"low": 0.5, "flags": ["a", "b"]}) for row in rows), tmp_path / "b.conllu")
    added = f"# low = 0.5{ending}# flags = a b{ending}"
    written = (tmp_path / "b.conllu").read_bytes().decode()
    assert written.count(f"{added}1") == 2
    assert written.replace(added, "") == text


def mutated(chance, text, pieces):
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(text) + 1)
        text = text[:at] + chance.choice(["", *pieces]) + text[at + chance.randrange(4) :]
    return text


@pytest.mark.parametrize(
    ("name", "text", "pieces"),
    [
        ("a.mrg", "\n".join(lines(GOLD)[:3]), [*"()()  \n\r\0#é\u2028", "-NONE-", "(())", "(A )"]),
        ("a.conllu", RICH + SENTENCE, [*"0123_-.\t\t\n\r #²", "\n\n", "1-9", "9" * 30]),
    ],
    ids=["brackets", "conllu"],
)
def test_fuzzed_files_are_read_whole_or_refused_with_a_line(name, text, pieces, tmp_path):
    chance, read_count = random.Random(0), 0
    for _ in range(600):
        try:
            rows = read(tmp_path, name, mutated(chance, text, pieces))
        except refree.InputError as error:
            assert f"{name}, line " in str(error)
            continue
        read_count += 1
        sources, trees = [r.segment.source for r in rows], [r.segment.parse for r in rows]
        parses = Parses.read(sources, trees, BRACKETS if name == "a.mrg" else ARCS)
        assert parses.words.keys.lengths.tolist() == parses.trees.tags.lengths.tolist()
        labels = refree.label(Path(tmp_path, name), Path(tmp_path, name))
        assert list(labels) == [1 if tree else None for tree in trees]
    assert read_count > 30


def test_raw_text_is_split_as_treebanks_do():
    text = "Dr. Lee doesn't pay $1,000.50 (see www.a.org/b), it's well-known..."
    assert split_words(text) == (
        "Dr. Lee does n't pay $ 1,000.50 ( see www.a.org/b ) , it 's well-known ..."
    )
