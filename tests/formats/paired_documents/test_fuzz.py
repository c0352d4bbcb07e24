"""A damaged translation is refused with a message, or paired with no text of the source lost."""

import random

import pytest

import refree
from tests.formats.paired_documents.samples import ENGLISH, MARKDOWN, WORD_BODY, docx
from tests.formats.paired_documents.test_subtitles import SRT, WEBVTT
from tests.formats.test_fuzz import ROUNDS, damaged

SAMPLES = {
    "srt": SRT,
    "vtt": WEBVTT,
    "md": MARKDOWN.replace("```", ""),
    "text": "\n\n".join(ENGLISH),
    "docx": WORD_BODY,
}


def characters_of_source(source, target):
    rows = refree.read_aligned(source, [target])
    return sorted("".join(row.fields["source"] for row in rows).replace("\n", "").replace(" ", ""))


@pytest.mark.parametrize("extension", SAMPLES)
def test_a_damaged_translation(tmp_path, extension):
    def write(path, data):
        path.write_bytes(docx(data) if extension == "docx" else data)

    source, target = tmp_path / f"a.{extension}", tmp_path / f"b.{extension}"
    sample, draw, paired = SAMPLES[extension].encode(), random.Random(0), 0
    write(source, sample)
    expected = characters_of_source(source, source)
    for _ in range(ROUNDS // 3):
        write(target, damaged(sample, draw))
        try:
            assert characters_of_source(source, target) == expected
            paired += 1
        except refree.InputError as error:
            assert str(target) in str(error)
    assert paired > 0
