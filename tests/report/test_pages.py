"""The report and the served page, in headless Chromium."""

import shutil
from pathlib import Path

import pytest

import refree
from tests.helpers import labelled_rows
from tests.networks import LOST, WITH_OMISSION, with_risk
from tests.server.test_server import served

playwright = pytest.importorskip("playwright.sync_api")

HOSTILE = '</script><img src=x onerror="document.title=1"> 😀 <b>&amp;'


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield (browser := driver.chromium.launch(executable_path=shutil.which("chromium")))
        browser.close()


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on(
        "console",
        lambda message: (
            message.type == "error" and "401" not in message.text and faults.append(message.text)
        ),
    )
    yield page
    page.close()
    assert not faults


def cells(page, kind):
    return page.locator(f"#rows td.{kind}").all_inner_texts()


def test_the_report_lists_the_worst_first_and_works_by_keyboard(page, cli):
    rows = [
        *labelled_rows(),
        {"source": f"{HOSTILE} The cat is 3.", "target": f"{HOSTILE} Der Hund ist 4.", "label": 0},
    ]
    refree.score_file(rows, "scored.tsv", "lite", spans=True)
    cli("report", "scored.tsv", "--scored", "-m", "lite", "-o", "r.html")
    refree.write_report(rows, "direct.html", "lite")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(Path("direct.html").resolve().as_uri())
    direct = cells(page, "score")
    page.goto(Path("r.html").resolve().as_uri())
    scores = [float(text.split()[0]) for text in cells(page, "score")]
    assert len(scores) == 100 and scores == sorted(scores) and direct == cells(page, "score")
    assert page.locator("h2").all_inner_texts() == [
        "Scores",
        "Flags",
        "Label against score",
        "Mean error by score",
    ]
    assert "intervals hold" in page.inner_text("#panels") and len(requests) == 2

    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.inner_text("#shown") == "101 to 200 of 201"
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert float(cells(page, "score")[0].split()[0]) > scores[-1]
    page.keyboard.press("/")
    page.keyboard.type("ONERROR")
    assert cells(page, "text") == [rows[-1]["source"], rows[-1]["target"]]
    assert page.title() == "scored.tsv" and not page.locator("img, td b").count()
    spans = next(refree.load("lite").score(rows[-1:], spans=True)).spans
    assert page.locator("mark:not(.omitted)").all_inner_texts() == [span.text for span in spans]


def test_the_report_shows_each_finding_as_text(page, tmp_path):
    pair = "Open <b>the page</b> now.", "Öffnen Sie jetzt die Seite."
    refree.write_report([pair], tmp_path / "r.html", "lite")
    page.goto((tmp_path / "r.html").as_uri())
    assert cells(page, "flags") == ["tags\nthe target lacks `<b>`, `</b>`"]


def test_a_long_finding_wraps_and_leaves_the_ids_readable(page, tmp_path):
    address = "https://example.org/" + "long-" * 30
    row = {"id": "12345", "source": f"Open {address} now.", "target": "Öffnen Sie jetzt die Seite."}
    refree.write_report([row], tmp_path / "r.html", "lite")
    page.goto((tmp_path / "r.html").as_uri())
    assert "long-" in cells(page, "flags")[0]
    assert page.locator("td.id").bounding_box()["width"] > 60
    assert page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")


def test_the_report_draws_doubtful_brackets(page, cli, parse_model, parse_rows):
    refree.write_report(parse_rows[150:], "r.html", parse_model)
    page.goto(Path("r.html").resolve().as_uri())
    spans = [
        span for found in parse_model.score(parse_rows[150:], spans=True) for span in found.spans
    ]
    drawn = page.locator(".doubtful").all_text_contents()
    words = sorted(
        " ".join(word for word in text.split() if not word[0].isupper()) for text in drawn
    )
    assert words == sorted(span.text for span in spans) != []


def test_the_served_page_scores_a_pasted_pair_as_text(page):
    with served(REFREE_TOKEN="sesame") as client:
        page.goto(str(client.base_url))
        page.fill("#source", "Good morning, 3.")
        page.fill("#target", HOSTILE)
        page.click("button")
        playwright.expect(page.locator("#flags")).to_contain_text("token")
        page.fill("#token", "sesame")
        page.keyboard.press("Enter")
        playwright.expect(page.locator("#score")).to_contain_text("Score ")
        assert page.inner_text("#marked") == HOSTILE and not page.locator("img").count()


def test_the_pages_show_risk_severity_and_omissions(page, cli):
    with_risk(span_threshold=0.0).save("model")
    refree.score_file([WITH_OMISSION], "scored.csv", "model", spans=True)
    cli("report", "scored.csv", "--scored", "-m", "model", "-o", "r.html")
    (found,) = refree.load("model").score([WITH_OMISSION], spans=True)
    major = [span.text for span in found.spans if span.severity == "major"]
    page.goto(Path("r.html").resolve().as_uri())
    assert cells(page, "risk") == ["1.00"]
    assert LOST in page.locator("mark.omitted").all_inner_texts()
    assert page.locator("mark.major").all_inner_texts() == major
    assert page.locator("mark.minor").count() == len(found.spans) - len(major)

    with served(model="model") as client:
        page.goto(str(client.base_url))
        page.fill("#source", WITH_OMISSION[0])
        page.fill("#target", WITH_OMISSION[1])
        page.click("button")
        playwright.expect(page.locator("#score")).to_contain_text("error: 100%", timeout=60_000)
        assert f"Left out: {LOST}" in page.inner_text("#omitted")
        assert page.locator("mark.major").all_inner_texts() == major
