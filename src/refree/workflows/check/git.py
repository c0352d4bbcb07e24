"""Find the files that changed since a commit, and read them as they were."""

import os
import subprocess
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from refree.errors import InputError

# Git sets these for a hook, and they would hide the repository that a file is really in.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")


def repository_of(path: Path) -> Path | None:
    """Return the top of the working tree that holds an absolute path."""
    return next((folder for folder in (path, *path.parents) if (folder / ".git").exists()), None)


def relative_to(folder: Path, file: str) -> str:
    """Return a file's path from a folder, as it is written on every platform."""
    try:
        return Path(os.path.relpath(file, folder)).as_posix()
    except ValueError:
        # It is on another drive of Windows.
        return Path(file).absolute().as_posix()


class History:
    """Input files as they were where the current branch of their repository left `ref`."""

    def __init__(self, ref: str, files: Collection[Path]) -> None:
        # From here on git is given only the commit's hash, so the name cannot pass for an option.
        if ref.startswith("-") or not ref.isprintable():
            raise InputError("--since needs a commit, a branch or a tag, such as origin/main.")
        self._real = {file: Path(os.path.realpath(file)) for file in files}
        by_root = defaultdict(list)
        for file, real in self._real.items():
            root = repository_of(real)
            if root is None:
                raise InputError(f"{file} is not in a git repository. Leave out --since.")
            by_root[root].append(real)
        self._revisions: dict[Path, _Revision] = {}
        for root, own in by_root.items():
            self._revisions.update(dict.fromkeys(own, _Revision(root, ref, own)))
        self._contents: dict[Path, bytes | None] = {}

    def is_unchanged(self, files: Collection[Path]) -> bool:
        """A file that git does not track has changed, also if it is ignored."""
        paths = [self._real[file] for file in files]
        return all(self._revisions[path].is_unchanged(path) for path in paths)

    def content(self, file: Path) -> bytes | None:
        """Return None if the file was not there."""
        path = self._real[file]
        if path not in self._contents:
            self._contents[path] = self._revisions[path].content(path)
        return self._contents[path]


class _Revision:
    """Some files of one repository at one commit."""

    def __init__(self, root: Path, ref: str, files: Collection[Path]) -> None:
        self._root, self._ref = root, ref
        self._scope = os.path.commonpath(list(files))
        self._commit = self._find_commit()

    def is_unchanged(self, file: Path) -> bool:
        return file in self._tracked and file not in self._differing

    def content(self, file: Path) -> bytes | None:
        """Filters such as Git LFS and line endings apply, as in a checkout."""
        if file not in self._tracked:
            return None
        name = file.relative_to(self._root).as_posix()
        return self._output("cat-file", "--filters", f"{self._commit}:{name}")

    @cached_property
    def _tracked(self) -> set[Path]:
        return self._listed("ls-tree", "-r")

    @cached_property
    def _differing(self) -> set[Path]:
        return self._listed("diff", "--no-renames")

    def _listed(self, *command: str) -> set[Path]:
        names = self._output(*command, "--name-only", "-z", self._commit, "--", self._scope)
        return {self._root / os.fsdecode(name) for name in names.split(b"\0") if name}

    def _find_commit(self) -> str:
        found = self._run("rev-parse", "--verify", "--quiet", f"{self._ref}^{{commit}}")
        commit = found.stdout.decode(errors="replace").strip()
        if found.returncode or not commit.isalnum():
            cause = found.stderr.decode(errors="replace").strip() or "git has no such commit"
            raise InputError(
                f"--since {self._ref}: {cause}. Name a commit, a branch or a tag of {self._root}; "
                "a shallow clone must fetch it first."
            )
        # What the other branch has changed since then is no change of ours. A shallow clone may
        # lack the common ancestor.
        ancestor = self._run("merge-base", commit, "HEAD")
        return commit if ancestor.returncode else ancestor.stdout.decode().strip()

    def _output(self, *arguments: str) -> bytes:
        done = self._run(*arguments)
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip()
            raise InputError(f"--since {self._ref}: git {arguments[0]} failed: {cause}")
        return done.stdout

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        variables = {name: text for name, text in os.environ.items() if name not in _HOOK_VARIABLES}
        try:
            return subprocess.run(
                ["git", "--literal-pathspecs", "--no-optional-locks", *arguments],
                cwd=self._root,
                env=variables,
                stdin=subprocess.DEVNULL,
                capture_output=True,
            )
        except FileNotFoundError as error:
            raise InputError("--since needs git. Install it, or leave the option out.") from error
