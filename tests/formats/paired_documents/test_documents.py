import random
import textwrap

import pytest

import refree
from refree.checks import TRANSLATION_CHECKS
from refree.checks.runner import review
from refree.formats import office
from refree.formats.documents import markdown, plain_text, word
from refree.formats.documents.paragraph_alignment import align_paragraphs
from refree.formats.documents.passages import Paragraph
from refree.formats.reading import Reading
from tests.formats.paired_documents.samples import (
    ENGLISH,
    GERMAN,
    MARKDOWN,
    WORD_BODY,
    docx,
    paragraph,
    run,
)


@pytest.fixture
def rows_of(tmp_path):
    def read(sources, targets, extension="md", **keywords):
        paths = tmp_path / f"en.{extension}", tmp_path / f"de.{extension}"
        for path, texts in zip(paths, (sources, targets), strict=True):
            if extension == "docx":
                path.write_bytes(docx("".join(paragraph(run(text)) for text in texts)))
            else:
                path.write_text("\n\n".join(texts), "utf-8")
        return list(refree.read_aligned(paths[0], paths[1:], **keywords))

    return read


def texts(rows):
    return [(row.fields["source"], row.fields["target"]) for row in rows]


def test_markdown_gives_its_text_with_lines_and_kinds():
    assert list(markdown.read_paragraphs(MARKDOWN.splitlines(), "a.md")) == [
        ("The *pump*", 5, "heading"),
        ("It moves 40 litres.", 7, "paragraph"),
        ("pump --start", 10, "code"),
        ("First", 14, "item"),
        ("Second", 15, "item"),
        ("Part", 17, "cell"),
        ("Size", 17, "cell"),
        ("Hose", 19, "cell"),
        ("Take [care](https://example.org).", 26, "paragraph"),
    ]


def test_markdown_hides_no_text():
    found = markdown.read_paragraphs(["---", "", "Not front matter.", "", "---"], "a.md")
    assert [one.text for one in found] == ["Not front matter."]
    with pytest.raises(refree.InputError, match=r"a\.md, line 1: it nests deeper"):
        list(markdown.read_paragraphs([">" * 150 + " Deep."], "a.md"))


def test_word_is_read_with_its_changes_accepted(tmp_path):
    (tmp_path / "a.docx").write_bytes(docx(WORD_BODY))
    assert word.read_paragraphs(tmp_path / "a.docx") == [
        ("Pump", 1, "heading"),
        ("It moves 40 litres.", 2, "paragraph"),
        ("At most.", 2, "footnote"),
        ("Two halves joined.", 3, "paragraph"),
        ("In a box", 4, "paragraph"),
        ("Hose", 5, "cell"),
        ("In a form", 6, "paragraph"),
        ("Acme", 7, "header"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"plain text", "is not a whole Word document"),
        (b"\xd0\xcf\x11\xe0", "is a Word 97-2003 document"),
        (docx(paragraph(run("x" * 11 * office.MB))), "a paragraph or table cell .* of 10 MB"),
    ],
    ids=["text", "old", "huge"],
)
def test_an_unreadable_word_file_is_refused(tmp_path, content, message):
    (tmp_path / "a.docx").write_bytes(content)
    with pytest.raises(refree.InputError, match=message):
        word.read_paragraphs(tmp_path / "a.docx")


@pytest.mark.parametrize("width", [40, 72, 1000])
@pytest.mark.parametrize("separator", ["\n\n", "\n \n\n"])
def test_plain_text_may_be_wrapped(width, separator):
    text = separator.join(textwrap.fill(one, width) for one in ENGLISH)
    assert [one.text for one in plain_text.read_paragraphs(text.split("\n"))] == ENGLISH


def test_plain_text_may_have_a_paragraph_on_each_line():
    lines = ["Pump", *ENGLISH[:2], "", *ENGLISH[2:]]
    assert [one.text for one in plain_text.read_paragraphs(lines)] == ["Pump", *ENGLISH]


@pytest.mark.parametrize("extension", ["md", "docx", "txt"])
@pytest.mark.parametrize("lost", range(5))
def test_a_dropped_or_added_paragraph_is_a_row(rows_of, extension, lost):
    keywords = {"format": "text"} if extension == "txt" else {}
    shorter = GERMAN[:lost] + GERMAN[lost + 1 :]
    expected = list(zip(ENGLISH, [*GERMAN[:lost], "", *GERMAN[lost + 1 :]], strict=True))
    assert texts(rows_of(ENGLISH, shorter, extension, **keywords))[:5] == expected
    backwards = texts(rows_of(shorter, ENGLISH, extension, **keywords))[:5]
    assert backwards == [(target, source) for source, target in expected]


def test_the_finding_names_the_paragraph(rows_of):
    rows = rows_of(ENGLISH, GERMAN[:1] + GERMAN[2:])
    verdicts = review([Reading().segment(row) for row in rows], TRANSLATION_CHECKS)
    found = [(row, one) for row, v in zip(rows, verdicts, strict=True) for one in v.findings]
    ((row, finding),) = found
    assert (row.fields["source_line"], finding.severity) == (3, "error")
    assert finding.message == "the translation leaves out `Keep children away.`"


def test_merged_paragraphs_are_one_row(rows_of):
    merged = [*GERMAN[:3], " ".join(GERMAN[3:])]
    assert texts(rows_of(ENGLISH, merged))[3:] == [("\n\n".join(ENGLISH[3:]), merged[3])]


def test_a_translation_with_no_paragraph_breaks_is_aligned_by_sentences(rows_of):
    found = texts(rows_of(ENGLISH, [" ".join(GERMAN[:4])]))
    assert ("Do you have questions?", "Haben Sie Fragen?") in found
    assert [pair for pair in found if not all(pair)] == [(ENGLISH[4], "")]


def test_code_is_named_only_if_it_is_lost(rows_of):
    sources = [ENGLISH[0], "```\nstart # now\n```", ENGLISH[1], "    stop", ENGLISH[2]]
    targets = [GERMAN[0], "```\nstart # jetzt\n```", *GERMAN[1:3]]
    expected = list(zip(ENGLISH[:3], GERMAN, strict=False))
    assert texts(rows_of(sources, targets)) == [*expected[:2], ("stop", ""), expected[2]]


def test_text_files_are_still_paired_by_line(rows_of):
    with pytest.raises(refree.InputError, match=r"uneven line counts.*--format text"):
        rows_of(ENGLISH, GERMAN[1:], "txt")


def test_a_long_document_recovers_after_a_lost_chapter():
    draw = random.Random(0)
    sizes = [[draw.randint(20, 200) for _ in range(draw.randint(1, 4))] for _ in range(400)]
    sources, targets = (
        [Paragraph(" ".join(f"{letter * n}." for n in own), 0) for own in sizes] for letter in "AB"
    )
    del targets[150:220]
    groups = align_paragraphs(sources, targets)
    assert [group.source_start for group in groups if group.is_one_sided] == [*range(150, 220)]
