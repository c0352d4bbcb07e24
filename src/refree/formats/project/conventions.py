"""Where each platform writes a file's language in its path."""

import glob
import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from refree.formats.streams import PathLike, extension_of
from refree.text.language_tags import is_common_tag, is_tag

DEFAULT = ""
"""The language of the file that a platform falls back on, such as `values/strings.xml`."""

_LOCALE = re.compile(r"[a-z]{2,3}(?:[-_@][a-z\d]{2,9}){0,3}", re.IGNORECASE)
_REGISTER = re.compile(r"[-_@](?:in)?formal$")
# These are language codes too. XA and XB mark the pseudo-locales that test a layout.
_NO_LOCALE = re.compile(r"src|res|new|min|car|\w+[-_]X[ABC]", re.IGNORECASE)
_ANDROID_FOLDER = re.compile(
    r"values(?:-mcc\d+)?(?:-mnc\d+)?"
    r"-(?:b\+(?P<tag>[A-Za-z\d+]+)|(?P<language>[a-z]{2,3})(?:-r(?P<region>[A-Z]{2}|\d{3}))?)"
    r"(?P<qualifiers>-.+)?"
)
_OLD_APPLE_NAMES = {
    "Base": DEFAULT,
    "Dutch": "nl",
    "English": "en",
    "French": "fr",
    "German": "de",
    "Italian": "it",
    "Japanese": "ja",
    "Spanish": "es",
}
_DEFAULT_FOLDERS = ("base", "default", "root", "templates")
_SEPARATORS = {"properties": "_", "resx": ".", "resw": "."}
# Any other JSON file with no language in its name is as likely to be a setting.
_DEFAULT_JSON = re.compile(r"messages|strings|translations?|.+\.(?:nls|l10n|i18n)", re.IGNORECASE)
_LOCALE_FOLDER = re.compile(
    r"_?locales?|lang(?:s|uages?)?|i18n|l10n|translations?|po|.+\.lproj|lc_messages", re.IGNORECASE
)
_FOLDERS_TRIED = 5


class Slot(NamedTuple):
    """One way to read a path as that of a translation."""

    pattern: str
    """A glob for the same file in every language."""
    language: str
    is_partial: bool = False
    """Whether the file only overrides some strings, as in `values-de-land`."""


def slots_of(path: Path) -> list[Slot]:
    """Return the readings of an absolute path, the likeliest first."""
    extension = extension_of(path)
    if extension == "xml" and path.parent.name.startswith("values"):
        return list(_android_slots(path))
    in_name = list(_name_slots(path.name, extension))
    folder = glob.escape(str(path.parent))
    beside = [Slot(str(Path(folder, slot.pattern)), slot.language) for slot in in_name]
    return [*beside, *_folder_slots(path, in_name)]


def absolute(path: PathLike) -> Path:
    """Links stay as they are, since the language is in the link's name."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def is_in_locale_folder(path: Path) -> bool:
    return any(_LOCALE_FOLDER.fullmatch(folder) for folder in path.parts[-3:-1])


@lru_cache(maxsize=4096)
def _locale(name: str) -> str:
    """Return a name as a language tag, or "" if it is none."""
    if not _LOCALE.fullmatch(name) or _NO_LOCALE.fullmatch(name):
        return ""
    return name.replace("_", "-") if is_common_tag(_REGISTER.sub("", name)) else ""


def _android_slots(path: Path) -> Iterator[Slot]:
    pattern = str(Path(glob.escape(str(path.parent.parent)), "values*", glob.escape(path.name)))
    if path.parent.name == "values":
        yield Slot(pattern, DEFAULT)
    elif found := _ANDROID_FOLDER.fullmatch(path.parent.name):
        parts = found["tag"].split("+") if found["tag"] else [found["language"], found["region"]]
        tag = "-".join(filter(None, parts))
        if is_tag(tag) and not _NO_LOCALE.fullmatch(tag):
            yield Slot(pattern, tag, bool(found["qualifiers"]) or "-mcc" in path.parent.name)


def _name_slots(name: str, extension: str) -> Iterator[Slot]:
    """Read `de.json`, `app_pt_BR.arb` and `devise.de.yml`. The patterns are names alone."""
    stem = name[: name.lower().rindex(f".{extension}")]
    ending = glob.escape(name[len(stem) :])
    separators = _SEPARATORS.get(extension, "._-")
    starts = [0, *(at + 1 for at, character in enumerate(stem) if character in separators)]
    slots = [
        Slot(f"{glob.escape(stem[: max(start - 1, 0)])}*{ending}", language)
        for start in starts
        if (language := _locale(stem[start:]))
    ]
    yield from slots
    has_default = extension in _SEPARATORS or _DEFAULT_JSON.fullmatch(stem)
    if has_default and not slots:
        yield Slot(f"{glob.escape(stem)}*{ending}", DEFAULT)


def _folder_slots(path: Path, in_name: list[Slot]) -> Iterator[Slot]:
    for folder in path.parents[:_FOLDERS_TRIED]:
        language = _language_of_folder(folder.name)
        if language is None:
            continue
        # Settings are often kept in JSON or YAML, with a `base` and a variant for each country.
        may_be_setting = extension_of(path) in ("json", "yml", "yaml")
        if language == DEFAULT and may_be_setting and not is_in_locale_folder(path):
            continue
        # The name may repeat the language, as in de/messages.de.json.
        repeated = (slot.pattern for slot in in_name if language and slot.language == language)
        name = next(repeated, glob.escape(path.name))
        between = glob.escape(str(path.parent.relative_to(folder)))
        yield Slot(str(Path(glob.escape(str(folder.parent)), "*", between, name)), language)


def _language_of_folder(name: str) -> str | None:
    stem = name.removesuffix(".lproj")
    if stem != name and stem in _OLD_APPLE_NAMES:
        return _OLD_APPLE_NAMES[stem]
    return DEFAULT if name in _DEFAULT_FOLDERS else _locale(stem) or None
