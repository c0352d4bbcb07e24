"""Read the settings of `check` from `refree.toml`, or from `[tool.refree]` in `pyproject.toml`."""

import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, get_args

from refree.errors import InputError
from refree.formats.streams import PathLike, read_lines
from refree.records import Severity
from refree.text.language_tags import is_tag, standard_tag
from refree.workflows.check.git import relative_to, repository_of
from refree.workflows.check.results import Entry

_PYPROJECT = "pyproject.toml"
_FILE_NAMES = ("refree.toml", _PYPROJECT)

_TEXT, _NUMBER, _SWITCH = "text in quotes", "a number", "true or false"
_TEXTS, _TABLE, _TABLES = "text, or a list of texts", "a table", "a list of tables"
# No setting names a command to run or a file to write, since a pull request can change them.
_KEYWORDS = {
    "max-risk": _NUMBER,
    "min-score": _NUMBER,
    "max-score": _NUMBER,
    "rules-only": _SWITCH,
    **dict.fromkeys(("model", "since", "baseline", "to", "glossary"), _TEXT),
    **dict.fromkeys(("langs", "source-lang"), _TEXT),
    **dict.fromkeys(("source-column", "target-column", "sheet", "format", "encoding"), _TEXT),
}
_SETTINGS = {**_KEYWORDS, "inputs": _TEXTS, "severity": _TABLE, "ignore": _TABLES}
_CRITERIA = dict.fromkeys(("flag", "file", "key", "language"), _TEXTS)
_PATHS = ("baseline", "glossary")


@dataclass(frozen=True)
class Ignore:
    """Silences the findings that meet all its criteria. An empty criterion is always met."""

    flags: list[str]
    files: list[str]
    keys: list[str]
    languages: list[str]
    folder: Path
    """That of the settings, from which `files` are written."""

    def matches(self, entry: Entry, flag: str) -> bool:
        return (
            (not self.flags or flag in self.flags)
            and (not self.keys or _matches(entry.key or entry.source, self.keys))
            and (not self.languages or _matches(standard_tag(entry.language), self.languages))
            and (not self.files or self._matches_file(entry.file))
        )

    def _matches_file(self, file: str) -> bool:
        return bool(file) and _matches(relative_to(self.folder, file), self.files)


@dataclass(frozen=True)
class Settings:
    keywords: dict[str, Any] = field(default_factory=dict)
    """Defaults for those of `check`."""
    inputs: list[str] = field(default_factory=list)
    severities: dict[str, Severity] = field(default_factory=dict)
    ignores: list[Ignore] = field(default_factory=list)

    def value(self, name: str, given: Any) -> Any:
        """Return a keyword as it was given or, if that is None, as the settings have it."""
        return self.keywords.get(name) if given is None else given


def read_settings(path: PathLike | None, flags: Collection[str]) -> Settings:
    """Read a file or else the nearest one, from the current folder up to the repository's top."""
    for candidate in _candidates() if path is None else [Path(path)]:
        table = _table_in(candidate)
        if table is not None:
            return _parsed(table, candidate, flags)
    if path is not None:
        raise InputError(f"{path} has no table [tool.refree]. Add it, or leave out --config.")
    return Settings()


def _candidates() -> list[Path]:
    here = Path.cwd()
    depth = len(here.relative_to(repository_of(here) or here).parts)
    files = (Path(*[".."] * up, name) for up in range(depth + 1) for name in _FILE_NAMES)
    return [file for file in files if file.is_file()]


def _table_in(path: Path) -> Any:
    try:
        document = tomllib.loads("".join(read_lines(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}. Correct it.") from error
    tools = document.get("tool")
    if isinstance(tools, dict) and "refree" in tools:
        return tools["refree"]
    return None if path.name == _PYPROJECT else document


def _parsed(table: Any, path: Path, flags: Collection[str]) -> Settings:
    place, folder = str(path), path.parent
    values = _checked(table, _SETTINGS, place)
    for name in _PATHS:
        if name in values:
            values[name] = str(folder / values[name])
    # Anything else may be the name of a pretrained model.
    if "model" in values and (folder / values["model"]).is_dir():
        values["model"] = str(folder / values["model"])
    for flag, severity in values.get("severity", {}).items():
        _require_known(flag, flags, "flag", f"{place}, [severity]")
        _require_known(str(severity), get_args(Severity), "severity", f"{place}, [severity]")
    return Settings(
        {name.replace("-", "_"): value for name, value in values.items() if name in _KEYWORDS},
        [str(folder / name) for name in values.get("inputs", [])],
        values.get("severity", {}),
        [
            _parsed_ignore(entry, folder, flags, f"{place}, [[ignore]] number {number}")
            for number, entry in enumerate(values.get("ignore", []), 1)
        ],
    )


def _parsed_ignore(table: Any, folder: Path, flags: Collection[str], place: str) -> Ignore:
    values = _checked(table, {**_CRITERIA, "reason": _TEXT}, place)
    if values.keys().isdisjoint(_CRITERIA):
        raise InputError(
            f"{place} would silence everything. Give it a flag, file, key or language."
        )
    for flag in values.get("flag", []):
        _require_known(flag, flags, "flag", place)
    for language in values.get("language", []):
        if not is_tag(language):
            raise InputError(f"{place}: '{language}' is no language. Write a tag such as pt-BR.")
    # A folder covers its files, and a language its regions.
    files = [Path(name).as_posix() for name in values.get("file", [])]
    languages = [standard_tag(language) for language in values.get("language", [])]
    return Ignore(
        values.get("flag", []),
        [*files, *(f"{name}/*" for name in files)],
        values.get("key", []),
        [*languages, *(f"{tag}-*" for tag in languages)],
        folder,
    )


def _checked(table: Any, kinds: Mapping[str, str], place: str) -> dict[str, Any]:
    """Return a table's values, with a list in place of one text where several may be given."""
    if not isinstance(table, dict):
        raise InputError(f"{place}: expected a table of settings.")
    values = {}
    for written, value in table.items():
        name = written.replace("_", "-")
        _require_known(name, kinds, "setting", place)
        values[name] = [value] if kinds[name] == _TEXTS and isinstance(value, str) else value
        if not _is_of_kind(values[name], kinds[name]):
            raise InputError(f"{place}: '{written}' must be {kinds[name]}.")
    return values


def _is_of_kind(value: Any, kind: str) -> bool:
    if kind == _TEXT:
        return isinstance(value, str) and "\0" not in value
    if kind == _TEXTS:
        return isinstance(value, list) and bool(value) and all(_is_of_kind(v, _TEXT) for v in value)
    if kind == _TABLES:
        return isinstance(value, list) and all(isinstance(item, dict) for item in value)
    return type(value) in {_NUMBER: (int, float), _SWITCH: (bool,), _TABLE: (dict,)}[kind]


def _require_known(name: str, known: Collection[str], kind: str, place: str) -> None:
    if name not in known:
        nearest = get_close_matches(name, known, n=1)
        remedy = f"Did you mean '{nearest[0]}'?" if nearest else f"Use {', '.join(sorted(known))}."
        raise InputError(f"{place}: there is no {kind} '{name}'. {remedy}")


def _matches(text: str, patterns: Collection[str]) -> bool:
    """Only `*` is special, since keys often hold brackets and question marks."""
    return any(fnmatchcase(text, re.sub(r"[\[?]", r"[\g<0>]", pattern)) for pattern in patterns)
