"""Outputs: never an input, never more readable than one, and never left half written."""

import os
import stat
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pytest

from refree.errors import OutputError
from refree.formats import temporary
from refree.formats.file_guard import guarding_files
from refree.formats.streams import read_bytes
from refree.formats.writing import make_folder, open_output, scratch_folder

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes and links")

HOLD_FILES = """
import sys
from refree.formats.writing import open_output, scratch_folder
with open_output("out") as output, scratch_folder() as folder:
    output.write("secret" * 10_000)
    (folder / "copy").touch(0o600)
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    umask = os.umask(0o022)
    yield
    os.umask(umask)


def saved(name, mode=0o644, text="old\n"):
    Path(name).write_text(text)
    Path(name).chmod(mode)
    return name


def write(path, *inputs):
    """Like a command, it opens its inputs after its output."""
    with open_output(path) as output:
        for one in inputs:
            read_bytes(one)
        output.write("new\n")


def mode_of(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def other_group():
    groups = {12345} if os.geteuid() == 0 else set(os.getgroups()) - {Path().stat().st_gid}
    return min(groups) if groups else pytest.skip("the user is in one group only")


@pytest.mark.parametrize("name", ["in", "./in", "symbolic", "hard", "folder/in"])
def test_an_input_is_not_written_under_any_name_or_in_either_order(name):
    saved("in")
    Path("symbolic").symlink_to("in")
    Path("hard").hardlink_to("in")
    Path("folder").symlink_to(".")
    with pytest.raises(OutputError, match="also an input"):
        write(name, "in")
    with guarding_files(), pytest.raises(OutputError, match="also an input"):
        read_bytes(name)
        write("in")
    assert Path("in").read_text() == "old\n" and len(list(Path().iterdir())) == 4


def test_standard_streams_are_known_by_their_files(monkeypatch):
    with Path(saved("in")).open() as reading, Path("in").open("a") as appending:
        monkeypatch.setattr(sys, "stdin", reading)
        monkeypatch.setattr(sys, "stdout", appending)
        for output, source in (("in", "-"), (None, "in"), (f"/dev/fd/{appending.fileno()}", "in")):
            with pytest.raises(OutputError, match="also an input"):
                write(output, source)
    assert Path("in").read_text() == "old\n"


def test_separate_calls_do_not_share_their_files():
    read_bytes(saved("a", 0o600))
    write("b", "a")
    write("a", "b")
    write("c")
    assert Path("a").read_text() == "new\n" and mode_of("c") == 0o644


def test_two_outputs_are_not_one_file():
    Path("link").symlink_to("out")
    with pytest.raises(OutputError, match="same file"), open_output("out"):
        write("link")
    assert not Path("out").exists()
    with guarding_files(), pytest.raises(OutputError, match="same file"):
        write("out")
        write("link")
    with open_output(os.devnull):
        write(os.devnull, os.devnull)


@pytest.mark.parametrize("folder", ["/dev/fd", "/proc/self/fd", "link"])
@pytest.mark.parametrize("mode", ["ab", "r+b"])
def test_a_descriptor_is_written_where_it_stands(folder, mode):
    Path("link").symlink_to("/dev/fd")
    if not Path(folder).exists():
        pytest.skip(f"there is no {folder}")
    with Path(saved("log")).open(mode, buffering=0) as log:
        log.seek(0, os.SEEK_END)
        Path("alias").symlink_to(f"{folder}/{log.fileno()}")
        write(f"{folder}/{log.fileno()}")
        write("alias")
        log.write(b"end\n")
    assert Path("log").read_text() == "old\nnew\nnew\nend\n"


def test_dev_stdout_appends():
    script = "from tests.formats.test_writing import write; write('/dev/stdout')"
    with Path(saved("log")).open("a") as log:
        subprocess.run([sys.executable, "-c", script], stdout=log, cwd=Path(__file__).parents[2])
    assert Path("log").read_text() == "old\nnew\n"


def test_a_named_pipe_stays_one():
    os.mkfifo("pipe")
    writer = threading.Thread(target=write, args=["pipe"])
    writer.start()
    assert Path("pipe").read_text() == "new\n" and Path("pipe").is_fifo()
    writer.join()


@pytest.mark.parametrize(
    ("inputs", "earlier", "expected"),
    [
        ([0o644], None, 0o644),
        ([0o444], None, 0o644),
        ([0o666], None, 0o644),
        ([0o640], None, 0o640),
        ([0o604], None, 0o600),
        ([0o644, 0o600, 0o640], None, 0o600),
        ([0o600], 0o666, 0o600),
        ([0o644], 0o600, 0o600),
        ([0o644], 0o664, 0o664),
    ],
)
def test_an_output_is_no_more_readable_than_any_input(inputs, earlier, expected):
    if earlier:
        saved("out", earlier)
    write("out", *(saved(f"in{number}", mode) for number, mode in enumerate(inputs)))
    assert mode_of("out") == expected


def test_one_groups_text_is_not_given_to_another():
    os.chown(saved("in", 0o640), -1, other_group())
    write("out", "in")
    assert mode_of("out") == 0o600
    os.chown(saved("shared", 0o640), -1, other_group())
    write("shared", "in")
    assert mode_of("shared") == 0o640 and Path("shared").stat().st_gid == other_group()


def test_text_from_a_pipe_is_private():
    reading, writing = os.pipe()
    os.close(writing)
    write("out", f"/dev/fd/{reading}")
    os.close(reading)
    assert mode_of("out") == 0o600


@pytest.mark.parametrize(("mode", "expected"), [(0o644, 0o755), (0o640, 0o750), (0o600, 0o700)])
def test_new_folders_follow_the_inputs(mode, expected):
    with guarding_files():
        read_bytes(saved("in", mode))
        make_folder(Path("a/b"))
    assert mode_of("a") == mode_of("a/b") == expected


def test_a_later_run_clears_a_killed_one_and_spares_a_live_one():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD_FILES], **pipes) as process:
        process.stdout.readline()
        held = set(Path().rglob("*"))
        assert held and not any(mode_of(path) & 0o077 for path in held)
        write("out")
        assert set(Path().rglob("*")) == held | {Path("out")}
        process.kill()
    write("other")
    assert sorted(path.name for path in Path().iterdir()) == ["other", "out"]


def test_another_machines_folder_is_cleared_only_for_the_same_output():
    folder = Path(".out.refree-00000000-00000000.partial")
    folder.mkdir()
    saved(folder / temporary._LOCK)
    with scratch_folder():
        write("other")
    assert folder.exists()
    write("out")
    assert not folder.exists()


def test_the_longest_name_can_be_written():
    write("n" * 255)
    assert Path("n" * 255).read_text() == "new\n"
