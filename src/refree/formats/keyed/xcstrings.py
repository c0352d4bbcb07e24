"""Xcode's string catalogues, which hold every language in one JSON file."""

from collections import defaultdict
from collections.abc import Iterator

from refree.formats.keyed.apple_variables import whole_sentences
from refree.formats.keyed.entries import Entry, KeyedFormat, Strings, malformed, max_length_in
from refree.formats.keyed.nested import Item, parse_json
from refree.formats.streams import PathLike


def parse(path: PathLike, encoding: str | None) -> Strings:
    root = parse_json(path, encoding)
    language = root.text("sourceLanguage")
    if not language:
        raise malformed(path, 1, "it has no sourceLanguage. Save it from Xcode")
    sources: list[Entry] = []
    targets = defaultdict[str, list[Entry]](list)
    for message in root.child("strings").children:
        key = str(message.name)
        template = Entry(
            key,
            key,
            message.line,
            is_translatable=message.child("shouldTranslate").value is not False,
            is_optional=message.text("extractionState") == "stale",
            max_length=max_length_in(message.text("comment")),
        )
        localisations = message.child("localizations")
        # Without an entry for the source's language, the key is the text.
        sources += list(_entries_of(localisations.child(language), template)) or [template]
        for localisation in localisations.children:
            if localisation.name != language:
                targets[str(localisation.name)] += _entries_of(localisation, template)
    translations = [Strings(entries, language=tag) for tag, entries in sorted(targets.items())]
    return Strings(sources, ("apple",), language, translations)


def _entries_of(
    node: Item, template: Entry, outer_substitutions: Item | None = None
) -> Iterator[Entry]:
    substitutions = outer_substitutions or node.child("substitutions")
    value = node.child("stringUnit").child("value")
    if isinstance(value.value, str):
        variables = {
            str(variable.name): _forms_of(variable)
            for variable in substitutions.children
            if f"#@{variable.name}@" in value.value
        }
        yield from whole_sentences(template._replace(text=value.value, line=value.line), variables)
    for kind in node.child("variations").children:
        for variant in kind.children:
            name = str(variant.name)
            own = template._replace(
                key=f"{template.key}[{name}]", group=template.group or template.key
            )
            own = own._replace(form=name) if kind.name == "plural" else own._replace(selector=name)
            yield from _entries_of(variant, own, substitutions if substitutions.children else None)


def _forms_of(variable: Item) -> dict[str, Entry]:
    """In a form, `%arg` stands for the variable's number."""
    number = f"%{variable.text('formatSpecifier') or 'lld'}"
    forms = {}
    for form in variable.child("variations").child("plural").children:
        value = form.child("stringUnit").child("value")
        if isinstance(value.value, str):
            forms[str(form.name)] = Entry("", value.value.replace("%arg", number), value.line)
    return forms


FORMATS = {"xcstrings": KeyedFormat(parse, holds_both_sides=True, forms_of_any_language=("zero",))}
