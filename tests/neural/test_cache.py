"""The first run: preparing the cached copy, and what can go wrong with it."""

import errno
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import refree
from refree._util.cache import prepared
from refree.neural import download
from refree.neural.encoders import ENCODERS, WEIGHTS
from tests.helpers import NEW, TRAIN, run_process

BUILDER = """
import sys, time
from pathlib import Path
from refree._util.cache import prepared

def build(folder):
    (folder / "first").write_text("1")
    print("building", flush=True)
    time.sleep(float(sys.argv[2]))
    (folder / "second").write_text("2")

print(*sorted(path.name for path in prepared("thing", build, Path(sys.argv[1])).iterdir()))
"""


def builder(cache, seconds):
    command = [sys.executable, "-c", BUILDER, str(cache), str(seconds)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def test_two_processes_build_once(tmp_path):
    printed = sorted(run.communicate()[0] for run in [builder(tmp_path, 1), builder(tmp_path, 1)])
    assert printed == ["building\nchecksums.json first second\n", "checksums.json first second\n"]


def test_a_killed_build_leaves_nothing_that_is_used(tmp_path):
    with builder(tmp_path, 60) as killed:
        assert killed.stdout.readline() == "building\n"
        killed.kill()
    assert builder(tmp_path, 0).communicate()[0] == "building\nchecksums.json first second\n"
    assert not list(tmp_path.glob("*.partial"))


def test_a_full_disk_is_named(tmp_path):
    def build(folder):
        (folder / "half").write_text("...")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.raises(refree.ModelError, match=r"No space left.*REFREE_CACHE"):
        prepared("thing", build, tmp_path)
    assert not any(path.is_dir() for path in tmp_path.iterdir())


@pytest.fixture
def refusing_hub(tmp_path):
    """The environment of a fresh machine whose hub answers 403."""

    class Refuse(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(403)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Refuse) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "NO_PROXY": "127.0.0.1",
            "REFREE_CACHE": str(tmp_path / "cache"),
        }
        server.shutdown()


def test_a_failed_download_gives_its_cause_and_the_remedy(refusing_hub):
    result = run_process("score", NEW, env=refusing_hub)
    assert (result.returncode, result.stdout) == (2, "")
    assert "403" in result.stderr
    assert "refree download -o DIR" in result.stderr
    assert "Traceback" not in result.stderr


def test_auto_trains_without_the_network_if_it_cannot_be_had(refusing_hub, tmp_path):
    recipe = tmp_path / "quick.toml"
    recipe.write_text('extends = "auto"\nlearners = ["prior", "ridge"]')
    result = run_process("train", TRAIN, "--recipe", recipe, "-o", tmp_path / "m", env=refusing_hub)
    assert "without the pretrained network" in result.stderr
    assert "pretrained" not in refree.load(tmp_path / "m").info()["families"]


def test_a_download_that_stays_wrong_is_refused(monkeypatch, tmp_path):
    (tmp_path / "page").write_text("<html>Please sign in</html>")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: tmp_path / "page")
    with pytest.raises(refree.ModelError, match="wrong checksum"):
        download.fetch(ENCODERS["minilm"], WEIGHTS)


@pytest.fixture(scope="module")
def downloaded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("offline")
    assert str(folder) in run_process("download", "lite", "-o", folder).stdout
    return folder


def test_a_downloaded_folder_works_elsewhere_with_no_hub(downloaded, refusing_hub):
    shutil.copytree(downloaded, refusing_hub["REFREE_CACHE"])
    result = run_process("score", NEW, "-m", "lite", env=refusing_hub)
    assert result.stdout == run_process("score", NEW, "-m", "lite").stdout != ""


@pytest.mark.parametrize("name", ["graph.onnx", "vocabulary", "words.bin", "checksums.json"])
def test_a_damaged_copy_is_refused(downloaded, tmp_path, monkeypatch, name):
    shutil.copytree(downloaded, tmp_path / "cache")
    monkeypatch.setenv("REFREE_CACHE", str(tmp_path / "cache"))
    (path,) = (tmp_path / "cache").glob(f"network-*/{name}")
    with path.open("r+b") as stream:
        stream.write(bytes(min(path.stat().st_size, 100_000)))
    with pytest.raises(refree.ModelError, match=r"is damaged.*refree download"):
        list(refree.load("lite").score(NEW))
    if name == "words.bin":
        refree.download("lite")
        assert len(list(refree.load("lite").score(NEW))) == 10


def test_a_damaged_language_identifier_is_passed_over(downloaded, tmp_path):
    shutil.copytree(downloaded, tmp_path / "cache")
    (path,) = (tmp_path / "cache").glob("py3langid-*/moves.npy")
    path.write_bytes(path.read_bytes()[:-5000] + b"\x7f" * 5000)
    result = run_process(
        "score", NEW, "-m", "lite", env=os.environ | {"REFREE_CACHE": str(path.parents[1])}
    )
    assert "moves.npy is cut short or changed" in result.stderr
    assert result.stdout == run_process("score", NEW, "-m", "lite").stdout
