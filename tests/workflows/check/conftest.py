import subprocess

import pytest
from click.testing import CliRunner

from refree.cli import commands


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run():
    def invoke(*arguments, stdin=None):
        words = ["check", *map(str, arguments)]
        return CliRunner().invoke(commands, words, stdin, catch_exceptions=False)

    return invoke


@pytest.fixture
def git():
    """Make the current folder a repository, and return a way to run git in it."""

    def invoke(*arguments):
        author = ["-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=0"]
        subprocess.run(["git", *author, *arguments], check=True, capture_output=True)

    invoke("init", "-b", "main")
    return invoke
