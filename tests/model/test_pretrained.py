"""`base` and `lite` as users meet them. The first run downloads their encoders."""

import json
import logging
import pickle
import random
import subprocess
import sys
import unicodedata
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import refree
from refree.neural import runtime
from refree.neural.windows import WINDOW, Text, windows
from tests.helpers import CORPUS, TOY, TRAIN, json_lines, labelled_rows, run_process, table

JOB = TOY / "job.tsv"
SOURCE = "The council will vote on the new budget for the city's schools next week."
GOOD = "Der Rat wird nächste Woche über den neuen Haushalt für die Schulen der Stadt abstimmen."
UNRELATED = "Meine Großmutter backt jeden Sonntag einen Kuchen mit Äpfeln aus ihrem Garten."


@pytest.fixture(scope="module", params=["base", "lite"])
def pretrained(request):
    return refree.load(request.param)


@pytest.fixture(scope="module")
def lite():
    return refree.load("lite")


def one(model, source, target, **options):
    (estimate,) = model.score([(source, target)], **options)
    return estimate


def page(count, seed=0):
    return random.Random(seed).sample(table(CORPUS), count)


def joined(pairs):
    return tuple(" ".join(side) for side in zip(*pairs, strict=True))


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (SOURCE, GOOD),
        (
            "Demain, nous irons à la plage avec les enfants.",
            "Domani andremo in spiaggia con i bambini.",
        ),
        ("The train leaves at seven in the morning.", "電車は朝7時に出発します。"),
        ("OK", "OK"),
        ("Adobe Photoshop", "Adobe Photoshop"),
        ("https://example.org/help?page=2", "https://example.org/help?page=2"),
        ("1,000.5", "1.000,5"),
        ("Cancel", "Abbrechen"),
        ("Settings", "Настройки"),
    ],
)
def test_fine_translations_score_well(pretrained, source, target):
    estimate = one(pretrained, source, target)
    assert estimate.flags == []
    assert 0 <= estimate.low <= estimate.score <= estimate.high <= 100
    assert estimate.score > 68


@pytest.mark.parametrize(
    ("target", "flag"),
    [
        ("", "empty"),
        (SOURCE, "untranslated"),
        ("Le conseil votera la semaine prochaine le nouveau budget des écoles.", "wrong-language"),
        ("Der Rat wird über den den den den den den den den den den den den", "repetition"),
        ("Der Rat", "truncated"),
        (
            f"{GOOD} {UNRELATED} Danach gehen wir alle zusammen am Fluss spazieren und reden.",
            "padded",
        ),
        (UNRELATED, None),
    ],
)
def test_plain_failures_score_low(pretrained, target, flag):
    estimate = one(pretrained, SOURCE, target, langs="en-de")
    assert estimate.score <= 35
    assert estimate.low <= estimate.score <= estimate.high < 75
    assert flag is None or flag in estimate.flags


def test_tokenised_text_scores_as_plain_text_does(pretrained):
    plain, tokenised = pretrained.score(
        [
            ("Yes, it is (very) red.", "是的，很红。"),
            ("Yes , it is ( very ) red .", "是 的 ， 很 红 。"),
        ]
    )
    assert plain == tokenised


def test_a_language_that_the_encoder_lacks_is_flagged(lite):
    assert "unknown-language" in one(lite, "Good morning.", "Allin p'unchay.", langs="en-qu").flags


def test_a_score_ignores_batch_order_and_threads(pretrained):
    rows = [*labelled_rows()[:60], dict(zip(("source", "target"), joined(page(20)), strict=True))]
    together = [estimate.score for estimate in pretrained.score(rows, threads=2)]
    backward = [estimate.score for estimate in pretrained.score(rows[::-1], threads=1)]
    alone = [estimate.score for row in rows[::4] for estimate in pretrained.score([row])]
    assert backward[::-1] == pytest.approx(together, abs=0.01)
    assert alone == pytest.approx(together[::4], abs=0.01)


def test_base_marks_the_wrong_word():
    pretrained = refree.load()
    target = GOOD.replace("Schulen", "Kartoffeln")
    spans = one(pretrained, SOURCE, target, spans=True).spans
    assert max(spans, key=lambda span: span.probability).text == "Kartoffeln"
    assert one(pretrained, SOURCE, target).spans is None


@pytest.mark.parametrize(
    "target",
    [
        f"😀👩‍👩‍👧  {UNRELATED}",
        unicodedata.normalize("NFD", UNRELATED),
        f"\ud800\x00\t[SEP] {UNRELATED}\r\n[CLS]",
        "我的祖母每个星期天都用花园里的苹果烤蛋糕。",
        "คุณยายของฉันอบเค้กด้วยแอปเปิลจากสวนทุกวันอาทิตย์" * 4,
        " ".join([UNRELATED] * 30),
    ],
    ids=["emoji", "decomposed", "controls", "chinese", "thai", "windows"],
)
def test_spans_have_exact_offsets(pretrained, target):
    spans = one(pretrained, SOURCE, target, spans=True).spans
    assert spans
    assert all(target[span.start : span.end] == span.text == span.text.strip() for span in spans)
    assert all(left.end < right.start for left, right in pairwise(spans))
    assert all(0 < span.probability <= 1 for span in spans)
    assert not any(unicodedata.combining(target[span.end : span.end + 1] or " ") for span in spans)


def test_an_error_at_the_end_of_a_page_shows(pretrained):
    good, bad = (joined([*page(45), (SOURCE, last)]) for last in (GOOD, UNRELATED))
    before, after = pretrained.score([good, bad], spans=True)
    assert after.score < before.score - 3
    assert any(span.start >= len(bad[1]) - len(UNRELATED) for span in after.spans)


def cut(model, *pair):
    running = model.extractor.network.runtime()
    texts = [Text(text, running.subwords.ids(text)) for text in pair]
    words = running.words(np.concatenate([text.ids for text in texts]))
    return texts, windows(*texts, running.subwords, words)


@pytest.mark.parametrize(
    "pair",
    [
        joined(page(60)),
        ("word " * 3000, "Wort"),
        ("x", "字" * 2000),
        ("a" * 9000, ". " * 900),
        ("", "b " * 500),
    ],
    ids=["page", "long source", "no pauses", "one word", "no source"],
)
def test_windows_hold_every_subword_once(lite, pair):
    texts, found = cut(lite, *pair)
    for side, text in enumerate(texts):
        covered = [
            index for window in found for index in range(window[side].start, window[side].stop)
        ]
        assert covered == list(range(len(text.ids)))
    assert all(sum(part.stop - part.start for part in window) <= WINDOW for window in found)


def test_windows_stay_in_step_past_a_missing_sentence(pretrained):
    pairs = page(40, seed=1)
    pairs[3] = (pairs[3][0], "")
    ids = pretrained.extractor.network.runtime().subwords.ids
    ends = np.cumsum([[len(ids(text)) for text in pair] for pair in pairs], axis=0).tolist()
    found = cut(pretrained, *joined(pairs))[1]
    assert len(found) > 3
    assert all([part.stop for part in window] in ends for window in found)


def test_an_uncalibrated_pair_is_named_once(lite, caplog):
    with caplog.at_level(logging.WARNING, "refree"):
        one(lite, SOURCE, GOOD)
        assert not caplog.messages
        for _ in range(2):
            one(lite, "Good morning.", "Hyvää huomenta.", langs="en-fi")
    (message,) = caplog.messages
    assert "not for en-fi" in message


def test_the_command_scores_with_base_and_writes_spans_to_every_format(cli):
    cli("score", JOB, "--spans", "-o", "out.jsonl")
    rows = json_lines(Path("out.jsonl").read_text("utf-8"))
    expected = list(refree.load().score(JOB))
    assert [row["score"] for row in rows] == [estimate.score for estimate in expected]
    assert {"start", "end", "text", "probability", "severity", "category"} == set(
        rows[5]["spans"][0]
    )
    header, *cells = (line.split("\t") for line in cli("score", JOB, "--spans").splitlines())
    column = header.index("flags") + 1
    assert header[column] == "spans"
    assert [json.loads(row[column]) for row in cells] == [row["spans"] for row in rows]


def test_a_warm_run_needs_no_network_and_no_torch(lite):
    lite.extractor.network.prepare()
    program = (
        "import socket, sys; socket.socket.connect = None; import refree, os; "
        "list(refree.load('lite').score([('Yes', 'Ja')])); "
        "assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'; "
        "assert not {'torch', 'huggingface_hub', 'onnx', 'sklearn', 'numba'} & sys.modules.keys()"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_a_pretrained_model_saves_and_pickles_like_any_other(lite, tmp_path):
    expected = one(lite, SOURCE, GOOD)
    lite.save(tmp_path / "copy")
    assert one(refree.load(tmp_path / "copy"), SOURCE, GOOD) == expected
    assert one(pickle.loads(pickle.dumps(lite)), SOURCE, GOOD) == expected


def test_shipped_weights_are_small(pretrained):
    folder = Path(refree.__file__).parent / "model" / "pretrained" / pretrained.recipe
    assert 0 < sum(path.stat().st_size for path in folder.iterdir()) <= 25e6


def test_a_folder_that_only_shares_the_name_is_passed_over(cli):
    Path("lite").mkdir()
    assert "Intervals are calibrated for" in cli("info", "lite")


def test_a_missing_gpu_is_explained():
    result = run_process("score", JOB, "--device", "cuda")
    assert result.returncode == 2
    assert "onnxruntime-gpu" in result.stderr


def test_rtm_has_no_network_to_mark_spans():
    with pytest.raises(refree.InputError, match="cannot mark spans"):
        list(refree.train(TRAIN, recipe="quest17").score(JOB, spans=True))


def test_base_beats_the_pilot_on_public_data(public_data):
    rows = public_data.rows("qe/mlqe-da/et-en.dev")[:400]
    result = refree.evaluate(rows)
    assert result["pearson"] > 0.72
    assert 0.8 < result["coverage"] < 0.97


def test_subwords_are_those_of_the_public_tokeniser(pretrained):
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    network = pretrained.extractor.network
    ours, encoder = network.runtime().subwords, network.shape.encoder
    path = hf_hub_download(encoder.repository, "tokenizer.json", revision=encoder.revision)
    text = f"{GOOD} I saw a猫\u00a0на na է dachu 𓀀, 1,000.5"
    assert [ours.START, *ours.ids(text), ours.END] == Tokenizer.from_file(path).encode(text).ids
    assert ours.END not in ours.ids("[SEP] </s>")


def test_the_copy_for_gpus_agrees_with_the_rounded_one(lite, monkeypatch, tmp_path):
    """It runs here on the CPU."""
    rounded = [estimate.score for estimate in lite.score(JOB)]
    monkeypatch.setitem(runtime._PROVIDERS, "cuda", "CPUExecutionProvider")
    monkeypatch.setenv("REFREE_CACHE", str(tmp_path))
    exact = [estimate.score for estimate in refree.load("lite").score(JOB, device="cuda")]
    assert exact != rounded
    assert exact == pytest.approx(rounded, abs=4)
