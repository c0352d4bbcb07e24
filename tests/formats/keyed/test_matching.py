"""Pairing by key, plural forms, and the findings about keys."""

import json

import pytest

import refree
from refree.checks.runner import review
from refree.checks.segment import TRANSLATION_CHECKS
from refree.errors import InputError
from refree.formats.reading import Reading
from tests.formats.keyed.samples import brief, paired, write


def from_json(source, target, language="de"):
    return paired("json", json.dumps(source, indent=0), json.dumps(target, indent=0), language)


def findings(rows):
    verdicts = review([Reading().segment(row) for row in rows], TRANSLATION_CHECKS)
    return [
        (finding.severity, finding.message)
        for row, verdict in zip(rows, verdicts, strict=True)
        for finding in verdict.findings
        if finding.flag == row.skip
    ]


def plurals(**forms):
    items = "".join(f'<item quantity="{form}">{text}</item>' for form, text in forms.items())
    return f'<resources><plurals name="n">{items}</plurals></resources>'


ENGLISH = plurals(one="One ride", other="%d rides")


def test_entries_are_paired_by_key_whatever_their_order_and_nesting():
    rows = from_json({"a": {"b": "Start"}, "c": "Stop"}, {"c": "Halt", "a.b": "Los"})
    assert brief(rows) == [("c", "Stop"), ("a.b", "Start")]
    assert rows[1].fields == {
        "file": "de.json",
        "key": "a.b",
        "line": 3,
        "source": "Start",
        "target": "Los",
        "source_language": "en",
        "target_language": "de",
    }


def test_missing_and_extra_keys_are_warnings():
    rows = from_json({"a": "A", "b": "B", "c": "C"}, {"old": "Alt", "a": "A", "c": "C"})
    assert [(row.skip, row.line) for row in rows if row.skip] == [
        ("extra-key", 2),
        ("missing-key", 3),
    ]
    assert findings(rows) == [
        ("warning", "`old` is not in the source's file"),
        ("warning", "`b` has no translation"),
    ]


def test_a_duplicate_is_an_error_if_a_text_is_lost():
    source = '{"a": "A", "b": "B", "c": {"d": "D"}}'
    target = '{"a": "1",\n"a": "2", "b": "3",\n"b": "3", "c": {"d": "4"},\n"c": {"d": "5"}}'
    rows = paired("json", source, target)
    assert [row.fields["target"] for row in rows if not row.skip] == ["2", "3", "5"]
    assert [severity for severity, _ in findings(rows)] == ["error", "warning", "error"]


def test_the_first_duplicate_counts_in_fluent():
    rows = paired("ftl", "a = A", "a = Eins\na = Zwei")
    assert [row.skip for row in rows] == ["", "duplicate-key"]


def test_a_duplicate_in_the_source_is_reported_once():
    write({"en.json": '{"a": "A",\n"a": "B"}', "de.json": '{"a": "B"}', "fr.json": '{"a": "B"}'})
    rows = refree.read_aligned("en.json", ["de.json", "fr.json"])
    assert [(row.place, row.skip) for row in rows if row.skip] == [
        ("en.json, line 1", "duplicate-key")
    ]


def test_many_empty_strings_are_missing_and_one_is_a_fault():
    source = dict.fromkeys("abcdef", "Text")
    assert {row.skip for row in from_json(source, dict.fromkeys(source, ""))} == {"missing-key"}
    assert {row.skip for row in from_json(source, source | {"a": ""})} == {""}


@pytest.mark.parametrize(
    ("language", "singular", "plural", "single_numbers"),
    [
        ("ja", "", "other", ""),
        ("de", "one", "other", "one"),
        ("fr", "one", "many other", "one"),
        ("ru", "one", "few many other", ""),
        ("ar", "one", "zero two few many other", "one zero two"),
    ],
)
def test_each_form_meets_the_source_form_for_its_numbers(
    language, singular, plural, single_numbers
):
    sources = dict.fromkeys(singular.split(), "One ride") | dict.fromkeys(
        plural.split(), "%d rides"
    )
    rows = paired("xml", ENGLISH, plurals(**dict.fromkeys(sources, "x")), language)
    assert brief(rows) == [(f"n[{form}]", source) for form, source in sources.items()]
    forms = [row.metadata.plural for row in rows]
    assert [form.category for form in forms if form.is_single_number] == single_numbers.split()
    assert {form.source_forms for form in forms} == {("One ride", "%d rides")}


@pytest.mark.parametrize(
    ("language", "forms", "expected"),
    [
        ("fr", "one other", []),
        ("cs", "one few other", []),
        ("ru", "one few many", []),
        ("tlh", "one few", []),
        ("ru", "one few other", [("warning", "`n[many]` is missing")]),
        ("de", "one", [("error", "`n[other]` is missing")]),
        ("ja", "one other", [("warning", "`n[one]` is never shown")]),
    ],
)
def test_forms_that_a_language_needs_or_lacks(language, forms, expected):
    rows = paired("xml", ENGLISH, plurals(**dict.fromkeys(forms.split(), "x")), language)
    found = findings(rows)
    assert len(found) == len(expected)
    for (severity, message), (wanted, start) in zip(found, expected, strict=True):
        assert severity == wanted
        assert message.startswith(start)


def test_suffixes_of_i18next():
    source = {"n_zero": "None", "n_one": "One", "n_other": "{{count}}", "sex_other": "Other"}
    target = {"n_zero": "0", "n_one": "1", "n_few": "2", "n_many": "5", "sex_other": "x"}
    assert brief(from_json(source, target, "ru")) == [
        ("n_zero", "None"),
        ("n_one", "One"),
        ("n_few", "{{count}}"),
        ("n_many", "{{count}}"),
        ("sex_other", "Other"),
    ]


def test_older_suffixes_of_i18next():
    source = {"n": "One", "n_plural": "Many"}
    assert brief(from_json(source, source)) == [("n", "One"), ("n_plural", "Many")]
    numbered = from_json(source, {"n_0": "1", "n_1": "2", "n_2": "5"}, "ru")
    assert brief(numbered) == [("n_0", "One"), ("n_1", "Many"), ("n_2", "Many")]


def test_ordinals_have_their_own_categories():
    source = {f"n_ordinal_{form}": form for form in ("one", "two", "few", "other")}
    assert brief(from_json(source, {"n_ordinal_other": "x"})) == [("n_ordinal_other", "other")]


def test_rails_may_have_one_text_for_every_number():
    source = "en:\n  n:\n    one: One\n    other: Many\n"
    assert brief(paired("yml", source, "ja:\n  n: 多\n", "ja")) == [("n", "Many")]
    forms = paired("yml", "en:\n  n: Million\n", "de:\n  n:\n    one: A\n    other: B\n")
    assert brief(forms) == [("n.one", "Million"), ("n.other", "Million")]


def test_fluent_may_vary_where_its_source_does_not():
    target = "-own = Rad\na = { $g ->\n [feminine] Sie\n *[other] Er\n}\n"
    assert brief(paired("ftl", "a = They", target)) == [
        ("a[feminine]", "They"),
        ("a[other]", "They"),
    ]


def test_several_translations_are_named_as_systems():
    write(dict.fromkeys(["source.json", "big.json", "small.json"], '{"a": "A"}'))
    rows = list(refree.read_aligned("source.json", ["big.json", "small.json"], langs="fr-de"))
    assert [row.fields["system"] for row in rows] == ["big.json", "small.json"]
    assert rows[0].languages == ("fr", "de")


def test_lines_can_still_be_asked_for():
    write({"a.json": "One\n", "b.json": "Eins\n", "c.yml": "a: b"})
    [row] = refree.read_aligned("a.json", ["b.json"], format="txt")
    assert row.fields == {"source": "One", "target": "Eins"}
    with pytest.raises(InputError, match="one format"):
        list(refree.read_aligned("a.json", ["c.yml"]))
