import random

import pytest

import refree
from refree.formats.documents.cue_alignment import align_cues
from refree.formats.documents.passages import Cue
from refree.formats.documents.subtitles import read_cues, timestamp

WEBVTT = """\
WEBVTT - A film
Kind: captions

STYLE
::cue { color: red }

intro
00:01.000 --> 00:03.000 align:start line:0
<v Ann>Fish &amp; <i>chips</i>
for <00:02.000>two.</v>

NOTE checked
on Monday

01:00:04.500 --> 01:00:06.000
<ruby>東京<rt>とうきょう</rt></ruby>へ
行く。
"""
SRT = """\
1
00:00:01,000 --> 00:00:03,000
{\\an8}<font color="red">The year was</font>
1984

2
00:00:04,000 --> 00:00:05,000

3
00:00:06,000 --> 00:00:07,5
If a < b,

then stop.
4
00:00:08,000 --> 00:00:09,000
10:30 is too late.
"""


def srt(*cues):
    return "".join(
        f"{number}\n{timestamp(int(1000 * start))} --> {timestamp(int(1000 * end))}\n{text}\n\n"
        for number, (start, end, text) in enumerate(cues, 1)
    )


def paired(sources, targets):
    groups = align_cues(*(read_cues(srt(*side).split("\n"), "a") for side in (sources, targets)))
    return [tuple(" ".join(cue.text for cue in side) for side in group) for group in groups]


def test_webvtt_gives_only_the_spoken_text():
    assert read_cues(WEBVTT.splitlines(), "a.vtt") == [
        Cue(1000, 3000, 8, "Fish & chips for two."),
        Cue(3_604_500, 3_606_000, 15, "東京へ行く。"),
    ]


def test_untidy_srt_loses_no_text():
    assert read_cues(SRT.splitlines(), "a.srt") == [
        Cue(1000, 3000, 2, "The year was 1984"),
        Cue(6000, 7500, 10, "If a < b, then stop."),
        Cue(8000, 9000, 15, "10:30 is too late."),
    ]


@pytest.mark.parametrize("timing", ["00:00:06,000 -> 00:00:07,5", "00:00:0x --> 7", "soon"])
def test_a_broken_timing_is_named(timing):
    lines = SRT.replace("00:00:06,000 --> 00:00:07,5", timing).splitlines()
    with pytest.raises(refree.InputError, match=r"a.srt, line (9|10): a cue has no readable times"):
        read_cues(lines, "a.srt")


def test_merged_split_shifted_dropped_and_added_cues():
    sources = [(1, 3, "A."), (3, 5, "B."), (6, 10, "C."), (10, 12, "D."), (12, 14, "E.")]
    targets = [(1, 5, "AB."), (6, 8, "C1."), (8, 10.3, "C2."), (11.7, 14.4, "E."), (20, 22, "X.")]
    assert paired(sources, targets) == [
        ("A. B.", "AB."),
        ("C.", "C1. C2."),
        ("D.", ""),
        ("E.", "E."),
        ("", "X."),
    ]


def test_a_long_caption_does_not_join_the_cues_beneath_it():
    cues = [(0, 9, "Sign."), (0, 2, "A."), (3, 5, "B.")]
    assert paired(cues, cues[1:] + cues[:1]) == [("Sign.", "Sign."), ("A.", "A."), ("B.", "B.")]


@pytest.mark.parametrize("lost", [0, 5])
def test_evenly_spaced_cues_do_not_slip(lost):
    cues = [(2 * n, 2 * n + 2, f"N{n}.") for n in range(6)]
    late = [(start + 0.3, end + 0.3, text) for start, end, text in cues if text != f"N{lost}."]
    assert [source for source, target in paired(cues, late) if source != target] == [f"N{lost}."]


@pytest.mark.parametrize(("ratio", "shift"), [(1, 0.9), (1, 36_000), (25 / 23.976, 2)])
def test_a_shift_or_another_frame_rate_is_undone(ratio, shift):
    draw, cues, end = random.Random(0), [], 0
    for number in range(200):
        start = end + draw.uniform(0.1, 1)
        end = start + draw.uniform(0.8, 4)
        cues.append((start, end, f"N{number}."))
    moved = [(start * ratio + shift, end * ratio + shift, text) for start, end, text in cues]
    del moved[70]
    assert [pair for pair in paired(cues, moved) if pair[0] != pair[1]] == [("N70.", "")]
    assert len(paired(cues, moved)) == 200


def test_the_cues_of_one_sentence_are_one_row():
    sources = [(1, 2, "I bought 3 books"), (2, 3, "in town today."), (3, 4, "Good.")]
    targets = [(1, 2, "Ich habe heute in der Stadt"), (2, 3, "3 Bücher gekauft."), (3, 4, "Gut.")]
    assert [source for source, _ in paired(sources, targets)] == [
        "I bought 3 books in town today.",
        "Good.",
    ]


def test_rows_have_their_file_line_and_time(tmp_path):
    source, target = tmp_path / "en.srt", tmp_path / "de.vtt"
    source.write_text(srt((1, 3, "Hello."), (4, 5, "Wait.")), "utf-16", newline="\r\n")
    target.write_text("WEBVTT\n\n00:01.100 --> 00:03.000\nHallo.\n", "utf-8-sig")
    first, second = refree.read_aligned(source, [target])
    assert first.fields == {
        "file": str(target),
        "line": 3,
        "source_line": 2,
        "start": "00:00:01.000",
        "end": "00:00:03.000",
        "source": "Hello.",
        "target": "Hallo.",
    }
    assert (second.fields["start"], second.metadata.pairing_fault) == ("00:00:04.000", "missing")
