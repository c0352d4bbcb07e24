"""The service answers with the fields that its model gives, and describes them."""

from dataclasses import asdict

from fastapi.testclient import TestClient

from refree.model.scoring import Scorer
from refree.server.app import make_app
from tests.networks import WITH_OMISSION, with_risk, without_risk

QUESTION = {"segments": [dict(zip(("source", "target"), WITH_OMISSION, strict=True))]}


def client_of(model):
    return TestClient(make_app(Scorer.of(model, {}), None), "http://127.0.0.1")


def test_a_model_with_risk_gives_every_field():
    model = with_risk(span_threshold=0.0)
    with client_of(model) as client:
        (answer,) = client.post("/score", json=QUESTION | {"spans": True}).json()["estimates"]
        (brief,) = client.post("/score", json=QUESTION).json()["estimates"]
        schemas = client.get("/openapi.json").json()["components"]["schemas"]
    assert [answer] == [asdict(found) for found in model.score([WITH_OMISSION], spans=True)]
    assert brief == answer | dict.fromkeys(["spans", "omissions", "sentences"])
    assert list(schemas["Rating"]["properties"]) == list(answer)
    assert list(schemas["ErrorSpan"]["properties"]) == list(answer["spans"][0])
    assert list(schemas["Sentence"]["properties"]) == list(answer["sentences"][0])


def test_another_model_gives_only_its_own():
    with client_of(without_risk()) as client:
        (answer,) = client.post("/score", json=QUESTION).json()["estimates"]
    assert list(answer) == ["score", "low", "high", "flags", "spans", "findings"]
