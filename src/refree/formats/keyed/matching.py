"""Pair the entries of a translation with those of its source, by key."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from refree.formats.keyed.entries import Entry, KeyedFormat, Strings
from refree.formats.keyed.messages import Messages, shows_count, source_messages
from refree.formats.keyed.plurals import (
    CATEGORIES,
    ORDINAL,
    UNKNOWN_RULE,
    PluralRule,
    general_form,
    plural_rule,
    source_form,
)
from refree.formats.localisation.bilingual import LOCKED, NO_TEXT
from refree.formats.rows import Origin, Row
from refree.metadata import Metadata, PairingFault, PluralForm
from refree.text.language_tags import Tags

# Extraction tools write an empty string for each key that is not translated yet.
_EMPTY_STRINGS_OF_A_TEMPLATE = 5
_NO_SOURCE = Entry("", "", 0)
# Such a row gets no score. The check with the same flag gives its finding.
_FLAGS: dict[PairingFault, str] = {
    "missing": "missing-key",
    "extra": "extra-key",
    "duplicate": "duplicate-key",
    "repeated": "duplicate-key",
    "missing-form": "plural-forms",
    "no-form": "plural-forms",
    "unused-form": "plural-forms",
}


@dataclass
class Matcher:
    """Gives a row for each entry of the target, and then for each that it lacks."""

    source: Strings
    target: Strings
    format: KeyedFormat
    origin: Origin
    languages: Tags
    falls_back: bool = False
    """Whether the target is meant to hold only what differs from another file."""
    other_sources: Callable[[], list[Entry]] = list
    other_targets: Callable[[], list[Entry]] = list
    """The entries of files that share their keys with these two. They are read only if needed."""

    def rows(self) -> Iterator[Row]:
        own = Messages(self.target.entries, self.format)
        empty = sum(not entry.text for entry in self.target.entries)
        empty_is_missing = self.format.empty_is_missing or empty >= _EMPTY_STRINGS_OF_A_TEMPLATE
        lines: dict[str, int] = {}
        plurals = defaultdict[tuple[str, str], list[Entry]](list)
        for entry in self.target.entries:
            if own.by_key.get(entry.key) is not entry:
                yield self._duplicate(entry, own)
                continue
            sources = self._sources
            name = self._message_of(entry, sources)
            if not name:
                sources = self._sources_elsewhere
                name = self._message_of(entry, sources)
            if not name:
                if entry.text and entry.is_translatable and not entry.is_private:
                    yield self._faulty(entry, _NO_SOURCE, "extra")
                continue
            lines[name] = entry.line
            if name == entry.key and name not in sources.groups:
                row = self._row(entry, sources.by_key[name])
            else:
                row = self._row_of_form(entry, name, sources)
                plurals[name, entry.selector].append(entry)
            if entry.text or row.skip or not empty_is_missing:
                yield row
            elif not self.falls_back:
                yield _with_fault(row, "missing")
        if self.format.needs_every_form:
            for (name, _), entries in plurals.items():
                yield from self._missing_forms(name, entries)
        if not self.falls_back:
            yield from self._missing_keys(lines)

    def duplicates_in_source(self, origin: Origin) -> Iterator[Row]:
        for entry in self.source.entries:
            used = self._sources.by_key.get(entry.key)
            if used is not entry:
                row = self._row(entry._replace(text=""), entry, origin=origin)
                row.fields = {**row.fields, "target_language": self.languages[0]}
                yield _with_fault(row, _kind_of_duplicate(entry, used))

    @cached_property
    def _sources(self) -> Messages:
        return source_messages(self.source, self.format)

    @cached_property
    def _sources_elsewhere(self) -> Messages:
        return Messages(self.other_sources(), self.format)

    @cached_property
    def _translated_elsewhere(self) -> set[str]:
        return {entry.group or entry.key for entry in self.other_targets()}

    def _message_of(self, entry: Entry, sources: Messages) -> str:
        """Either side may have forms where the other has one text for every number."""
        if entry.group in sources.groups:
            return entry.group
        if entry.key in sources.by_key or entry.key in sources.groups:
            return entry.key
        plain = sources.by_key.get(entry.group) if entry.group else None
        is_nested = entry.key == f"{entry.group}.{entry.form}"
        if plain and (self.format.marks_plurals or is_nested or shows_count(plain)):
            return entry.group
        return ""

    def _rules(self, selector: str) -> tuple[PluralRule, PluralRule]:
        source, target = self.languages
        return plural_rule(source, selector == ORDINAL), plural_rule(target, selector == ORDINAL)

    def _source_forms(self, name: str, selector: str, sources: Messages) -> dict[str, Entry]:
        rule, _ = self._rules(selector)
        forms = sources.forms_of(name, selector)
        return {rule.name_of(form): entry for form, entry in forms.items()}

    def _row_of_form(self, entry: Entry, name: str, sources: Messages) -> Row:
        source_rule, rule = self._rules(entry.selector)
        forms = self._source_forms(name, entry.selector, sources)
        form = self._form_of(entry, name, sources)
        original = source_form(form, rule, forms, source_rule)
        if not (form in CATEGORIES or form.startswith("=")):
            return self._row(entry, original)
        general = general_form(forms)
        texts = (*(other.text for other in forms.values() if other is not general), general.text)
        row = self._row(entry, original, PluralForm(form, rule.is_single_number(form), texts))
        is_shown = form in rule.categories or form in self.format.forms_of_any_language
        if is_shown or row.skip or entry.key == name or not self.format.needs_every_form:
            return row
        return _with_fault(row, "unused-form")

    def _form_of(self, entry: Entry, name: str, sources: Messages) -> str:
        _, rule = self._rules(entry.selector)
        if entry.key != name:
            return rule.name_of(entry.form)
        return "one" if name in sources.by_key and "one" in rule.categories else "other"

    def _missing_forms(self, name: str, entries: list[Entry]) -> Iterator[Row]:
        last = entries[-1]
        source_rule, rule = self._rules(last.selector)
        sources = self._sources if self._message_of(last, self._sources) else None
        if sources is None or rule is UNKNOWN_RULE:
            return
        has_one_text = name not in sources.by_key and any(entry.key == name for entry in entries)
        present = {self._form_of(entry, name, sources) for entry in entries}
        if has_one_text or present.isdisjoint(CATEGORIES):
            return
        forms = self._source_forms(name, last.selector, sources)
        if not general_form(forms).is_translatable:
            return
        fault: PairingFault = "missing-form" if "other" in present else "no-form"
        if self.falls_back and not self.format.marks_plurals:
            # Each form is a key of its own there, which falls back like any other.
            return
        for category in rule.numbers:
            if category not in present:
                original = source_form(category, rule, forms, source_rule)
                plural = PluralForm(category, rule.is_single_number(category), (original.text,))
                absent = Entry(_key_of_form(last, category), "", entries[0].line)
                yield _with_fault(self._row(absent, original, plural), fault)

    def _missing_keys(self, lines: dict[str, int]) -> Iterator[Row]:
        """A missing key is reported at the translation of the key before it."""
        sources, line = self._sources, 1
        for entry in self.source.entries:
            name = sources.name_of(entry)
            if name in lines:
                line = lines[name]
                continue
            if entry.is_optional or entry.is_overridden or not entry.is_translatable:
                continue
            lines[name] = line = entry.line if self.format.holds_both_sides else line
            original = general_form(sources.forms_of(name, entry.selector))
            if original.text.strip() and name not in self._translated_elsewhere:
                yield self._faulty(Entry(name.removesuffix("[]"), "", line), original, "missing")

    def _duplicate(self, entry: Entry, own: Messages) -> Row:
        original = self._sources.by_key.get(entry.key, _NO_SOURCE)
        return self._faulty(entry, original, _kind_of_duplicate(entry, own.by_key.get(entry.key)))

    def _faulty(self, entry: Entry, original: Entry, fault: PairingFault) -> Row:
        return _with_fault(self._row(entry, original), fault)

    def _row(
        self,
        entry: Entry,
        original: Entry,
        plural: PluralForm | None = None,
        origin: Origin | None = None,
    ) -> Row:
        origin = origin or self.origin
        fields = {
            "file": origin.name,
            "key": entry.key,
            "line": entry.line,
            "source": original.text,
            "target": entry.text,
            "source_language": self.languages[0],
            "target_language": self.languages[1],
        }
        syntaxes = original.syntaxes or self.source.syntaxes
        metadata = Metadata(
            entry.key, "", syntaxes, plural, original.max_length, is_app_string=True
        )
        if original.protected:
            lost = tuple(phrase for phrase in original.protected if phrase not in entry.text)
            metadata = metadata._replace(lost_protected_text=lost)
        row = Row(fields, origin, entry.line, languages=self.languages, metadata=metadata)
        if not (original.is_translatable and entry.is_translatable):
            row.skip = LOCKED
        elif not original.text.strip():
            row.skip = NO_TEXT
        return row


def _with_fault(row: Row, fault: PairingFault) -> Row:
    row.skip = _FLAGS[fault]
    row.metadata = row.metadata._replace(pairing_fault=fault)
    return row


def _kind_of_duplicate(ignored: Entry, used: Entry | None) -> PairingFault:
    is_same = used is not None and used.text == ignored.text and not ignored.is_overridden
    return "repeated" if is_same else "duplicate"


def _key_of_form(sibling: Entry, category: str) -> str:
    """Spell a form's key as another form of its message is spelled."""
    before, found, after = sibling.key.rpartition(sibling.form or "\0")
    return f"{before}{category}{after}" if found else f"{sibling.key}_{category}"
