"""Index a file's entries by key, with the forms of each plural together."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from refree.formats.keyed.entries import Entry, KeyedFormat, Strings

# As i18next and Rails write it. An ICU message has all its forms within one text.
_COUNT = re.compile(r"[{%]\{\s*count\b")


class Messages:
    def __init__(self, entries: Sequence[Entry], format: KeyedFormat) -> None:
        usable = [entry for entry in entries if not entry.is_overridden]
        in_order = reversed(usable) if format.first_duplicate_wins else usable
        self.by_key = {entry.key: entry for entry in in_order}
        """The entry that the app uses."""
        groups = defaultdict(list)
        for entry in usable:
            if entry.group and self.by_key[entry.key] is entry:
                groups[entry.group].append(entry)
        self.groups: dict[str, list[Entry]] = {
            name: forms
            for name, forms in groups.items()
            if format.marks_plurals or _is_plural(forms, name in self.by_key)
        }

    def name_of(self, entry: Entry) -> str:
        """Return the key of the whole message that an entry belongs to."""
        return entry.group if entry.group in self.groups else entry.key

    def forms_of(self, name: str, selector: str) -> dict[str, Entry]:
        """Return a message's forms for a selector, or else for its usual one."""
        entries = self.groups.get(name, [])
        selectors = [entry.selector for entry in entries]
        if entries and selector not in selectors:
            selector = "other" if "other" in selectors else selectors[0]
        # In i18next's older files, the bare key is the singular.
        bare = {"one": self.by_key[name]} if name in self.by_key else {}
        return bare | {entry.form: entry for entry in entries if entry.selector == selector}


@lru_cache(maxsize=1024)
def source_messages(strings: Strings, format: KeyedFormat) -> Messages:
    """A source is indexed once for all its languages."""
    return Messages(strings.entries, format)


def shows_count(entry: Entry) -> bool:
    return _COUNT.search(entry.text) is not None


def _is_plural(forms: Sequence[Entry], has_bare_key: bool) -> bool:
    """`gender_other` and `step_one` are ordinary keys."""
    general = next((entry for entry in forms if entry.form == "other"), None)
    if general is None:
        return False
    is_older_style = has_bare_key and general.key.endswith("_plural")
    return is_older_style or shows_count(general) or any(entry.form == "one" for entry in forms)
