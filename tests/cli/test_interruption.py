"""A command that is stopped at any point shows no traceback, and spoils no file."""

import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import refree
from refree._util.storage import digest_of
from tests.helpers import CORPUS, NEW, ROOT, TRAIN, run_process, table

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

ROUNDS = int(os.environ.get("REFREE_KILL_ROUNDS", "1"))
EARLIER = ROOT / "tests/data/format-1"


@pytest.fixture
def job(cli):
    rows = "".join(f"{source}\t{target}\t0.5\n" for source, target, _ in table(TRAIN)[1:])
    Path("job.tsv").write_text(f"source\ttarget\tconfidence\n{rows * 20}", "utf-8")
    return "job.tsv"


def start(*arguments):
    command = [sys.executable, "-m", "refree", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize("command", ["train", "score", "filter"])
def test_the_output_is_the_earlier_one_or_the_whole_new_one(command, job):
    arguments = {
        "train": ["train", TRAIN, "--corpus", CORPUS, "--recipe", "quest17", "-o", "out"],
        "score": ["score", job, "-m", EARLIER, "-o", "out"],
        "filter": ["filter", job, "-m", EARLIER, "--keep", 0.5, "-o", "out"],
    }[command]

    def output():
        return digest_of(refree.load("out")) if command == "train" else Path("out").read_bytes()

    began = time.monotonic()
    assert run_process(*arguments).returncode == 0
    took, whole, draw = time.monotonic() - began, output(), random.Random(0)
    for number in (signal.SIGKILL, signal.SIGINT, signal.SIGTERM) * ROUNDS:
        if command == "train":
            refree.load(EARLIER).save("out")
        else:
            Path("out").write_text("earlier")
        earlier, process = output(), start(*arguments)
        # Until it has started, Python itself answers Ctrl-C with a traceback.
        time.sleep(draw.uniform(0.3, 1) * took)
        process.send_signal(number)
        assert "Traceback" not in process.communicate(timeout=60)[1]
        assert output() in ((earlier, whole) if process.returncode else (whole,))


def test_a_stopped_first_run_leaves_nothing_that_a_later_one_uses(tmp_path, monkeypatch):
    whole, draw = run_process("score", NEW, "-m", "lite").stdout, random.Random(0)
    monkeypatch.setenv("REFREE_CACHE", str(tmp_path))
    for number in (signal.SIGKILL, signal.SIGINT, signal.SIGTERM) * ROUNDS:
        process = start("score", NEW, "-m", "lite")
        process.stderr.readline()
        time.sleep(draw.uniform(0, 1))
        process.send_signal(number)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert run_process("score", NEW, "-m", "lite").stdout == whole != ""


@pytest.mark.parametrize("command", [["score"], ["filter", "--min-score", 0]], ids=str)
def test_a_closed_pipe_ends_the_run_quietly(command, job):
    with start(*command, job, "-m", EARLIER) as process:
        assert process.stdout.readline().startswith("source")
        process.stdout.close()
        errors = process.stderr.read()
    assert process.returncode and "Traceback" not in errors and "Exception" not in errors
