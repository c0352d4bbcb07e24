"""Keep translations on disk, where only their owner can read them."""

import hashlib
import shutil
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import orjson

from refree._util.cache import cache_folder
from refree._util.progress import note
from refree.formats.permissions import set_mode
from refree.formats.writing import reporting_write_errors
from refree.records import Translation


def memory_folder() -> Path:
    return cache_folder() / "translations"


def clear_translations() -> int:
    """Delete every cached translation, and return the bytes freed."""
    size = cached_bytes()
    with reporting_write_errors(str(memory_folder())):
        if memory_folder().exists():
            shutil.rmtree(memory_folder())
    return size


def cached_bytes() -> int:
    return sum(path.stat().st_size for path in memory_folder().glob("*"))


class Memory:
    """One translator's cache, keyed by hashes of the texts. A run goes on if it fails."""

    def __init__(self, identity: str, is_on: bool = True) -> None:
        self._path = memory_folder() / f"{_key(identity).hex()}.sqlite"
        self._is_on = is_on
        self._database = sqlite3.connect(":memory:", check_same_thread=False)

    def __enter__(self) -> Self:
        with self._turned_off_on_error():
            if self._is_on:
                self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
                self._path.touch(0o600)
                # A cache that was copied or restored may have come back with wider permissions.
                set_mode(self._path.parent, 0o700)
                set_mode(self._path, 0o600)
                self._database.close()
                self._database = sqlite3.connect(self._path, timeout=60, check_same_thread=False)
                self._database.execute("CREATE TABLE IF NOT EXISTS kept (key PRIMARY KEY, value)")
        return self

    def __exit__(self, *error: object) -> None:
        self._database.close()

    def recall(self, texts: Sequence[str]) -> dict[str, Translation]:
        found = {}
        with self._turned_off_on_error():
            for text in texts if self._is_on else ():
                rows = self._database.execute("SELECT value FROM kept WHERE key = ?", [_key(text)])
                for (value,) in rows:
                    translation, *scores = orjson.loads(value)
                    found[text] = Translation(translation, tuple(scores))
        return found

    def keep(self, translations: Mapping[str, Translation]) -> None:
        rows = ((_key(text), orjson.dumps([t.text, *t.scores])) for text, t in translations.items())
        if self._is_on:
            with self._turned_off_on_error(), self._database:
                self._database.executemany("REPLACE INTO kept VALUES (?, ?)", rows)

    @contextmanager
    def _turned_off_on_error(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, orjson.JSONDecodeError) as error:
            self._is_on = False
            note(
                f"Translations are not cached: {self._path}: {error}. Make room there, or run "
                "`refree cache --clear`."
            )


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
