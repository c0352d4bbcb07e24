"""A network with a calibration judges clean text, one group of sentences at a time."""

import random
from dataclasses import replace

import numpy as np
import pytest

from refree.neural import alignment
from refree.neural.aligned_pairs import aligned_pairs
from refree.neural.inference import predict
from refree.records import ErrorSpan, Segment
from tests.networks import LOST, PARAGRAPH, SENTENCES, WITH_OMISSION, with_risk, without_risk


@pytest.fixture(scope="module")
def model():
    return with_risk()


@pytest.fixture(scope="module")
def network(model):
    return model.extractor.network


def predicted(network, *pairs, threads=1):
    ((_, found),) = predict(network, [(None, [Segment(*pair) for pair in pairs])], threads, "cpu")
    return found


def groups_of(network, sources, targets, space=" "):
    segment = Segment(" ".join(sources), space.join(targets))
    return aligned_pairs([segment], network.runtime())[0].texts()


@pytest.mark.parametrize(
    "dressed",
    [
        '<p class="lead"><b>{}</b></p>'.format,
        "[vc_row]{}[/vc_row]".format,
        "\u200f{}\u200e\n".format,
        lambda text: text.replace("e", "e\u00ad"),
        lambda text: text.replace("u", "&#117;").replace(" ", "&nbsp;"),
    ],
)
def test_markup_does_not_move_a_score(network, dressed):
    for pair in (SENTENCES[0], PARAGRAPH):
        found = predicted(network, pair, map(dressed, pair))
        assert found.scores[0] == found.scores[1]
        assert found.risks[0] == found.risks[1]


def test_capitals_get_the_vocabularys_spelling(network):
    source, target = SENTENCES[1]
    ((plain, _),) = groups_of(network, [source.upper()], [target.upper()])
    assert plain == source


def test_right_sentences_are_paired(network):
    assert groups_of(network, *zip(*SENTENCES, strict=True)) == SENTENCES


def test_a_sentence_that_became_two_is_one_group(network):
    sources, targets = map(list, zip(*SENTENCES, strict=True))
    targets[2] = "Die Kinder müssen im Sommer mehr Wasser trinken. Das sagt der Arzt."
    assert groups_of(network, sources, targets) == list(zip(sources, targets, strict=True))


def test_a_lost_sentence_is_found_in_another_script(network):
    sources = [source for source, _ in SENTENCES]
    targets = [
        "博物馆周一9点开门。",
        "我哥哥在巴黎买了一辆红色的汽车。",
        "总统签署了新法律。",
        "安娜每天晚上弹钢琴。",
    ]
    assert (LOST, "") in groups_of(network, sources, targets, "")


def test_text_with_no_punctuation_is_not_lost(network):
    more = [
        ("The train to Berlin leaves at noon.", "Der Zug nach Berlin fährt mittags ab."),
        ("Our garden is full of flowers.", "Unser Garten ist voller Blumen."),
        ("The school is closed today.", "Die Schule ist heute geschlossen."),
    ]
    sources, targets = zip(*SENTENCES, *more, strict=True)
    run_on = " ".join(target.rstrip(".") for target in targets[:-1])
    groups = groups_of(network, sources, [f"{run_on}.", targets[-1]])
    assert all(source and target for source, target in groups)


def test_a_lost_sentence_is_an_omission(model):
    source, target = (f"<p>{text}</p>" for text in WITH_OMISSION)
    (found,) = model.score([(source, target)], spans=True)
    assert LOST in [span.text for span in found.omissions]
    lost = found.sentences[2]
    assert source[lost.source_start : lost.source_end] == LOST
    assert lost.target_start == lost.target_end
    assert (lost.score, lost.risk, found.risk) == (0, 1, 1)


def test_an_added_sentence_is_a_major_error(model):
    source, target = PARAGRAPH[0].replace(f" {LOST}", ""), PARAGRAPH[1]
    (found,) = model.score([(source, target)], spans=True)
    start, added = target.index(SENTENCES[2][1]), SENTENCES[2][1]
    assert ErrorSpan(start, start + len(added), added, 1, "major", "accuracy") in found.spans


def test_a_long_page_is_judged_like_its_sentences(network, monkeypatch):
    monkeypatch.setattr(alignment, "_MOST_SENTENCES", 64)
    pairs = random.Random(0).choices(SENTENCES, k=200)
    found = predicted(network, map(" ".join, zip(*pairs, strict=True)), *SENTENCES)
    assert found.pairs[0].texts() == pairs
    assert found.scores[1:].min() <= found.scores[0] <= found.scores[1:].max()
    assert found.risks[0] == found.risks[1:].max()


def test_the_lost_half_of_a_long_page_is_named(network, monkeypatch):
    monkeypatch.setattr(alignment, "_MOST_SENTENCES", 64)
    sources, targets = zip(*random.Random(1).choices(SENTENCES, k=200), strict=True)
    groups = groups_of(network, sources, targets[:100])
    assert groups[:50] == list(zip(sources[:50], targets[:50], strict=True))
    assert 80 <= sum(not target for _, target in groups) <= 100


def test_offsets_are_in_the_users_text():
    marks_every_word = with_risk(span_threshold=0.0)
    draw = random.Random(0)
    pieces = [*SENTENCES[0], *SENTENCES[1], "<b>", "</b>", "%s", "&#233;", "A\u00adB", "😀", "\n\n"]
    pieces += ["\ud800", "好。", "NO WAY OUT", "{n, plural, other {#}}", ". ", "word " * 150]
    pairs = [
        [" ".join(draw.choices(pieces, k=draw.randint(0, 6))) for _ in "st"] for _ in range(80)
    ]
    estimates = list(marks_every_word.score(pairs, spans=True))
    assert sum(bool(found.sentences) for found in estimates) >= 5
    for (source, target), found in zip(pairs, estimates, strict=True):
        assert all(target[span.start : span.end] == span.text != "" for span in found.spans)
        assert all(source[span.start : span.end] == span.text != "" for span in found.omissions)
        for one in found.sentences:
            assert 0 <= one.source_start <= one.source_end <= len(source)
            assert 0 <= one.target_start <= one.target_end <= len(target)


def test_a_row_does_not_depend_on_its_batch(network):
    pairs = [PARAGRAPH, ("", ""), WITH_OMISSION, SENTENCES[0]]
    together = predicted(network, *pairs, threads=2)
    assert together.scores == pytest.approx([predicted(network, one).scores[0] for one in pairs])


@pytest.mark.parametrize("langs", ["en-US:en-GB", "en-en"])
def test_an_adaptation_may_leave_a_sentence_as_it_is(model, langs):
    (found,) = model.score([(PARAGRAPH[0], PARAGRAPH[0])], langs=langs, spans=True)
    assert found.risk < 0.01
    assert found.spans == found.omissions == []


def test_checks_move_the_risk(model):
    source, target = SENTENCES[0]
    rows = [(source, source), (source, target.replace("9", "11")), (source, "")]
    assert all(found.risk >= 0.9 for found in model.score(rows))
    plain, lost_tag = model.score([(source, target), (f"<b>{source}</b>", target)])
    assert (lost_tag.flags, lost_tag.risk) == (["tags"], plain.risk)
    (copy,) = with_risk(span_threshold=0.0).score([("https://example.org",) * 2], spans=True)
    assert copy.risk <= 0.02
    assert copy.spans == []


def test_a_second_network_reads_each_distinct_window_once(network):
    class Counting:
        def __init__(self):
            self.pairs = []

        def predict(self, pairs, device):
            self.pairs += pairs
            return np.array([(0.0, 9.0 if "Anna" in source else -9.0) for source, _ in pairs])

    risk_blend = np.array([*[0.0] * 7, 1, 0])
    large = replace(
        network,
        entailment=Counting(),
        blend=np.insert(network.blend, 6, [0, 0]),
        calibration=replace(network.calibration, risk_blend=risk_blend),
    )
    vars(large)["_runtimes"] = {"cpu": network.runtime()}
    found = predicted(large, [f"<i>{side}</i> {side}" for side in PARAGRAPH])
    assert sorted(large.entailment.pairs) == sorted(SENTENCES)
    assert [one.risk > 0.5 for one in found.of_groups[0]] == [False, False, False, False, True] * 2

    long = " ".join(f"a{n}" for n in range(150)), " ".join(f"b{n}" for n in range(150))
    large.entailment.pairs.clear()
    predicted(large, long)
    read = "".join(source + target for source, target in large.entailment.pairs)
    assert len(large.entailment.pairs) > 1
    assert sorted(read.replace(" ", "")) == sorted("".join(long).replace(" ", ""))


def test_models_with_no_calibration_or_of_similarity_have_no_risk(model):
    for other in (without_risk(), replace(model, task="similarity")):
        (found,) = other.score([WITH_OMISSION], spans=True)
        assert (found.risk, found.omissions, found.sentences) == (None, None, None)
        assert not any(isinstance(span, ErrorSpan) for span in found.spans)
