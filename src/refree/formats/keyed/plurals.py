"""A language's plural categories by CLDR, and the numbers that each one serves."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from refree.formats.keyed.entries import Entry
from refree.metadata import MANY_NUMBERS, NUMBERS_TRIED
from refree.text.language_tags import language_of, standard_tag

CATEGORIES = ("zero", "one", "two", "few", "many", "other")
ORDINAL = "ordinal"
"""The selector of forms such as 1st and 2nd."""

_NAMED_NUMBERS = {"zero": 0, "one": 1}
# gettext, Qt and i18next number the forms in CLDR's order, except in Latvian.
_NUMBERED_ORDERS = {"lv": ("one", "other", "zero")}


@dataclass(frozen=True)
class PluralRule:
    categories: frozenset[str]
    """With those that only fractions or millions have, such as `many` in Czech and French."""
    numbers: Mapping[str, Sequence[int]]
    """The whole numbers up to 1,000 by category, in the order in which files number the forms."""
    category_of: Sequence[str]
    """For each of those numbers."""

    def name_of(self, form: str) -> str:
        """Return the category of a form that its file only numbers, and any other form as it is."""
        if not form.isdecimal():
            return form
        return dict(enumerate(self.numbers)).get(int(form), "other")

    def numbers_of(self, form: str) -> Sequence[int]:
        if form.startswith("=") and form[1:].isdecimal() and len(form) < 5:
            return [int(form[1:])]
        named = [_NAMED_NUMBERS[form]] if form in _NAMED_NUMBERS else []
        return self.numbers.get(form, named)

    def is_single_number(self, form: str) -> bool:
        return 0 < len(self.numbers_of(form)) < MANY_NUMBERS


_ENGLISH_CATEGORIES = tuple("one" if number == 1 else "other" for number in range(NUMBERS_TRIED))
UNKNOWN_RULE = PluralRule(
    frozenset(CATEGORIES), {"one": [1], "other": range(2, NUMBERS_TRIED)}, _ENGLISH_CATEGORIES
)
"""For a language that is not named, or that CLDR lacks."""


@lru_cache(maxsize=512)
def plural_rule(tag: str, is_ordinal: bool = False) -> PluralRule:
    from babel import Locale, UnknownLocaleError

    for name in (standard_tag(tag), language_of(tag)):
        with suppress(UnknownLocaleError, ValueError):
            locale = Locale.parse(name, sep="-")
            break
    else:
        return UNKNOWN_RULE
    rule = locale.ordinal_form if is_ordinal else locale.plural_form
    category_of = [rule(number) for number in range(NUMBERS_TRIED)]
    numbers = defaultdict(list)
    for number, category in enumerate(category_of):
        numbers[category].append(number)
    order = _NUMBERED_ORDERS.get(locale.language, CATEGORIES)
    in_order = {category: numbers[category] for category in order if category in numbers}
    return PluralRule(frozenset({*rule.tags, "other"}), in_order, category_of)


def general_form(forms: Mapping[str, Entry]) -> Entry:
    return forms.get("other") or list(forms.values())[-1]


def source_form(
    form: str, target: PluralRule, forms: Mapping[str, Entry], source: PluralRule
) -> Entry:
    """Return what the source shows for a number that is typical of the target's form."""
    numbers = target.numbers_of(form)
    if not numbers:
        named = None if form in CATEGORIES else forms.get(form)
        return named or general_form(forms)
    number = 1 if form == "one" else numbers[-1]
    names = [f"={number}", "zero" if number == 0 else "", source.category_of[number]]
    return next((forms[name] for name in names if name and name in forms), general_form(forms))
