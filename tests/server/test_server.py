import json
import os
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict

import httpx
import pytest

import refree
from refree.formats.estimate_fields import fields_given, values_of
from refree.formats.reading import Reading
from refree.formats.tables import python_data
from refree.model.scoring import Scorer
from refree.server import batching
from refree.server.batching import Batcher, OverloadError
from tests.helpers import labelled_rows, run_process

PAIRS = [{"source": row["source"], "target": row["target"]} for row in labelled_rows()[:40]]


def as_answer(estimate):
    fields = fields_given(spans=True, risk=estimate.risk is not None)
    return json.loads(json.dumps(values_of(estimate, fields), default=asdict))


@contextmanager
def served(*options, model="lite", **environment):
    command = [sys.executable, "-m", "refree", "serve", "-m", model, "--port", "0", *options]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | environment
    ) as process:
        try:
            address = next(
                filter(None, (re.search(r"http://\S+", line) for line in process.stderr))
            )[0]
            with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
                yield client
        finally:
            process.kill()


@pytest.fixture(scope="module")
def client():
    with served() as client:
        yield client


def test_many_clients_get_what_python_gives(client):
    assert client.base_url.host == "127.0.0.1" and client.get("/health").json()["status"] == "ok"
    assert "/score" in client.get("/openapi.json").json()["paths"]
    expected = [as_answer(found) for found in refree.load("lite").score(PAIRS, spans=True)]

    def ask(number):
        question = {
            "segments": PAIRS[number : number + 2],
            "spans": True,
            "langs": "no such" if number == 8 else None,
        }
        return client.post("/score", json=question)

    with ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(ask, range(0, 40, 2)))
    assert (bad := answers.pop(4)).status_code == 422 and "not a language pair" in bad.text
    assert [one for answer in answers for one in answer.json()["estimates"]] == expected[
        :8
    ] + expected[10:]


def test_bad_requests_are_refused_and_the_service_goes_on(client):
    as_json = {"Content-Type": "application/json"}
    odd = json.dumps(
        {
            "segments": [
                {"source": "a \ud800", "target": "b"},
                {"source": "x" * 100_001, "target": ""},
            ]
        }
    )
    for options, status in (
        ({"content": b" " * 10_000_001, "headers": as_json}, 413),
        ({"content": (b" " * 1_000_000 for _ in range(11)), "headers": as_json}, 413),
        ({"json": {"segments": PAIRS[:1] * 10_001}}, 413),
        ({"json": {"segments": [{"source": "confidential"}]}}, 422),
        ({"content": b"{", "headers": as_json}, 422),
        ({"content": b"{}", "headers": {"Content-Type": "text/plain"}}, 415),
        ({"json": {"segments": []}, "headers": {"Host": "other.example"}}, 403),
        ({"json": {"segments": []}}, 200),
        ({"content": odd, "headers": as_json}, 200),
    ):
        answer = client.post("/score", **options)
        assert answer.status_code == status and "confidential" not in answer.text
    assert answer.json()["estimates"][1]["flags"] == ["too-long"]


def test_a_token_is_needed_away_from_loopback_and_then_checked():
    assert "needs a token" in run_process("serve", "--host", "0.0.0.0").stderr
    with served(REFREE_TOKEN="sesame") as client:
        tried = ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer sesame"})
        statuses = [
            client.post("/score", json={"segments": PAIRS[:1]}, headers=h).status_code
            for h in tried
        ]
        assert statuses == [401, 401, 200] and client.get("/health").status_code == 200


class SlowScorer:
    reading, spans = Reading(), False

    def __init__(self):
        self.has_begun, self.may_go_on, self.sizes = threading.Event(), threading.Event(), []

    def read(self, rows):
        return rows

    def estimates(self, rows):
        self.has_begun.set()
        self.may_go_on.wait()
        self.sizes.append(len(rows))
        return [refree.Estimate(row.line, 0, 0, []) for row in rows]


def test_waiting_requests_share_batches_up_to_a_limit(monkeypatch):
    monkeypatch.setattr(batching, "MOST_WAITING_SEGMENTS", 305)
    model, rows = SlowScorer(), list(python_data.read(PAIRS * 8, ()))
    batcher = Batcher(1)
    large = batcher.submit(rows[:300], model, 0)
    model.has_begun.wait()
    small = [batcher.submit(rows[n : n + 1], model, 0) for n in range(5)]
    with pytest.raises(OverloadError):
        batcher.submit(rows[:1], model, 0)
    model.may_go_on.set()
    assert [found.score for found in large.result(10)] == list(range(1, 301))
    assert [one.result()[0].score for one in small] == [1, 2, 3, 4, 5]
    assert model.sizes[:2] == [128, 21 + 5] and batcher.submit(rows[:1], model, 0).result(10)
    batcher.close()


def test_overload_is_answered_with_429(monkeypatch):
    from fastapi.testclient import TestClient

    from refree.server.app import make_app

    monkeypatch.setattr(batching, "MOST_WAITING_REQUESTS", 0)
    app = make_app(Scorer.of(refree.load("lite"), {"threads": 1}), None)
    with TestClient(app, "http://localhost") as client:
        answer = client.post("/score", json={"segments": PAIRS[:1]})
    assert (answer.status_code, answer.headers["Retry-After"]) == (429, "1")
