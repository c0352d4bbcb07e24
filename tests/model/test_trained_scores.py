"""What the pretrained models must get right, whichever run of training made them."""

import html.entities
import random
from statistics import mean

import pytest

import refree
from tests.formats.documents import CASES
from tests.networks import LOST, SENTENCES, WITH_OMISSION

SOURCE = "The manager said that the café would stay closed until further notice."
TARGET = "Le gérant a déclaré que le café resterait fermé jusqu'à nouvel ordre."


@pytest.fixture(scope="module", params=["base", "lite"])
def pretrained(request):
    return refree.load(request.param)


def known_miss(reason):
    """The model card lists these. Weights that get one right fail, so that both are updated."""
    return pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True)


def by_column(model, name, column, langs=None):
    scored = model.score_rows(CASES / name, spans=True, langs=langs)
    return {row.text(column): (row, found) for row, found in scored}


def test_markup_does_not_change_a_score(pretrained):
    units = by_column(pretrained, "wordpress.xliff", "id")
    scores = {name: found.score for name, (_, found) in units.items()}
    assert scores["ok"] == scores["ok-short"] == scores["plain-ok"] > 80
    assert scores["bad-unrelated"] == scores["plain-unrelated"] < 40
    assert scores["bad-copy"] < 40


def as_entities(text):
    names = html.entities.codepoint2name
    return "".join(f"&{names[ord(one)]};" if not one.isascii() else one for one in text)


@pytest.mark.parametrize(
    ("written", "tolerance"),
    [
        (str.upper, 5),
        (lambda text: text.replace("r", "r\u00ad"), 0),
        (lambda text: f"\u202a{text}\u202c\u200e", 0),
        (lambda text: text.replace("é", "&#233;"), 0),
        (as_entities, 0),
    ],
)
def test_the_way_a_text_is_written_does_not_change_its_score(pretrained, written, tolerance):
    rows = [(SOURCE, TARGET), (SOURCE, written(TARGET)), (written(SOURCE), written(TARGET))]
    plain, *others = (found.score for found in pretrained.score(rows))
    assert others == pytest.approx([plain, plain], abs=tolerance)


def test_variables_do_not_change_a_score(pretrained):
    rows = [
        (f"{name} shared a folder with you.", f"{name} hat einen Ordner mit Ihnen geteilt.")
        for name in ("%s", "%1$s", "{user_name}", "{{ user }}", "%(name)s", "$1")
    ]
    (score,) = {found.score for found in pretrained.score(rows)}
    assert score > 75


@pytest.mark.parametrize("language", ["de", "fr", "es"])
@pytest.mark.parametrize(("kind", "place"), [("3rd dropped", 2), ("last sentence dropped", 4)])
def test_the_missing_sentence_is_named(pretrained, language, kind, place, request):
    if (language, kind) == ("es", "3rd dropped"):
        request.applymarker(known_miss("alignment joins the lost sentence to its neighbours"))
    rows = by_column(pretrained, "paragraphs.tsv", "kind")
    row, found = rows[f"{language} {kind}"]
    lost = row.text("source").split(". ")[place]
    start = row.text("source").index(lost)
    places = range(start, start + len(lost))
    named = sum(span.start <= place < span.end for span in found.omissions for place in places)
    assert named > len(lost) / 2
    assert found.risk > 0.5
    assert found.score < rows[f"{language} good"][1].score - 10


@pytest.mark.parametrize(
    "language",
    [
        pytest.param("de", marks=known_miss("licensor and licensee change places")),
        "fr",
        pytest.param("es", marks=known_miss("revocable becomes irrevocable")),
    ],
)
def test_the_wrong_sentence_is_named(language):
    rows = by_column(refree.load("base"), "paragraphs.tsv", "kind")
    good, wrong = (rows[f"{language} {kind}"][1] for kind in ("good", "one error"))
    assert len(good.sentences) == len(wrong.sentences) == 5
    assert max(wrong.sentences, key=lambda sentence: sentence.risk) is wrong.sentences[1]
    assert wrong.risk > good.risk


def test_faithful_candidates_come_first():
    # One candidate is a faithful translation into Dutch, which only the languages rule out.
    rows = by_column(refree.load("base"), "llm-candidates.jsonl", "kind", langs="en-de")
    scores = {kind: found.score for kind, (_, found) in rows.items()}
    worst_faithful = min(scores.pop("good"), scores.pop("free"))
    # These are the words of `good`, in quotation marks or in bold.
    del scores["quotes"], scores["md"]
    assert {kind: score for kind, score in scores.items() if score >= worst_faithful} == {}
    assert rows["antonym"][1].risk > rows["free"][1].risk


@pytest.mark.parametrize("name", ["base", pytest.param("lite", marks=known_miss("too short"))])
def test_an_unrelated_target_is_far_below_60(name):
    (found,) = refree.load(name).score(CASES / "lite-unrelated.tsv")
    assert found.score < 45
    assert found.risk > 0.5


def test_large_adds_an_entailment_model_that_notices_a_contradiction():
    model = refree.load("large")
    right, wrong = model.score([(SOURCE, TARGET), (SOURCE, TARGET.replace("fermé", "ouvert"))])
    assert right.risk < 0.15 < 0.4 < wrong.risk
    assert right.score > 85 > wrong.score
    assert any("entailment_risk" in column for column in model.columns)


def test_a_right_adaptation_scores_well(pretrained):
    for found in pretrained.score(CASES / "en-gb.po", spans=True):
        assert found.score > 85
        assert found.flags == found.spans == []
    (wrong,) = pretrained.score([(SOURCE, "The cat sleeps on the sofa.")], langs="en-US:en-GB")
    assert wrong.score < 60


def test_a_long_right_page_scores_like_its_sentences(pretrained):
    pairs = random.Random(0).choices(SENTENCES, k=200)
    page = tuple(map(" ".join, zip(*pairs, strict=True)))
    whole, *alone = pretrained.score([page, *pairs], spans=True)
    assert whole.score == pytest.approx(mean(found.score for found in alone), abs=3)
    assert whole.score > 85
    assert len(whole.spans) <= sum(len(found.spans) for found in alone)


def test_a_users_model_gives_risk_and_locates_errors(model):
    (found,) = model.score([WITH_OMISSION], spans=True)
    assert found.risk == 1
    assert LOST in [span.text for span in found.omissions]
