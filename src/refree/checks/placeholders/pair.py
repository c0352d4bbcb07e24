"""Compare the placeholders of a source and a target, whatever their syntax."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from refree.checks.check import NO_CAP, Fault, difference, quoted
from refree.formats.keyed.plurals import plural_rule
from refree.metadata import PluralForm, Syntax
from refree.text.offsets import Range

# The usual names of the number that chooses a plural form.
_NUMBER_NAME = re.compile(
    r"(?:^|_)(?:n|num|number|total|amount|quantity)(?:$|_|(?-i:[A-Z]))|(?<!ac)(?<!dis)count(?!r)",
    re.IGNORECASE,
)
# Rails, i18next and Qt give these to every plural form.
_ALWAYS_PASSED = ("count", "n")
INTEGER = "integer"


class Placeholder(NamedTuple):
    name: str
    """Its argument's name, or position."""
    kind: str
    """The type of value that it takes, where the syntax has types."""
    place: Range

    @property
    def is_number(self) -> bool:
        return INTEGER in self.kind or bool(_NUMBER_NAME.search(self.name))


class Malformed(Exception):  # noqa: N818
    """A text breaks its syntax at some place."""

    def __init__(self, cause: str, place: Range) -> None:
        super().__init__(cause)
        self.cause = cause
        self.place = place


Parser = Callable[[str], list[Placeholder]]


@dataclass(slots=True)
class Pair:
    """A segment's texts, with spaces in place of what has been compared so far."""

    row: int
    source: str
    target: str
    syntaxes: tuple[Syntax, ...]
    plural: PluralForm | None
    language: str
    """The target's tag, or "" if it is not known."""

    @property
    def sources(self) -> tuple[str, ...]:
        """The source and its other plural forms, with the most general one last."""
        return (self.source, *self.plural.source_forms) if self.plural else (self.source,)

    def source_has(self, pattern: re.Pattern[str]) -> bool:
        return any(map(pattern.search, self.sources))

    def blank(self, pattern: re.Pattern[str]) -> None:
        self.source = pattern.sub(_spaces, self.source)
        self.target = pattern.sub(_spaces, self.target)
        if self.plural:
            forms = tuple(pattern.sub(_spaces, form) for form in self.plural.source_forms)
            self.plural = self.plural._replace(source_forms=forms)

    def difference(
        self, lost: Sequence[Range], added: Sequence[Range], ceiling: float | None = None
    ) -> Fault:
        return difference(self.row, (self.source, self.target), lost, added, ceiling)

    def malformed(self, error: Malformed, ceiling: float | None = None) -> Fault:
        message = f"{quoted([self.target[slice(*error.place)]])} {error.cause}"
        return Fault(self.row, message, target=[error.place], ceiling=ceiling)


def _spaces(match: re.Match[str]) -> str:
    return " " * len(match[0])


def compare(pair: Pair, parse: Parser, ceiling: float | None = None) -> Iterator[Fault]:
    """Yield the fault of a target whose arguments are not the source's. Each may come often."""
    try:
        forms = [parse(source) for source in pair.sources]
    except Malformed:
        # As in `msgfmt`, a malformed source demands nothing.
        return
    try:
        found = parse(pair.target)
    except Malformed as error:
        yield pair.malformed(error, ceiling)
        return
    lost, added = unmatched(forms[0], found), unmatched(found, forms[0])
    if pair.plural:
        yield from _compare_plural_form(pair, forms, found, ceiling)
    elif lost or added:
        yield pair.difference(places(lost), places(added), ceiling)


def _compare_plural_form(
    pair: Pair, forms: list[list[Placeholder]], found: list[Placeholder], ceiling: float | None
) -> Iterator[Fault]:
    """A form may follow its own source, or the most general one."""
    assert pair.plural
    own, general = forms[0], forms[-1]
    is_single = pair.plural.is_single_number
    missing = unmatched(general, found)
    may_be_number = is_the_number(missing, general)
    if not unmatched(found, general) and (not missing or (is_single and may_be_number)):
        return
    lost = unmatched(own, found)
    added = unmatched(found, [one for form in forms for one in form])
    if is_single and is_the_number(lost, own + general):
        lost = []
    added = [one for one in added if lost or one.name not in _ALWAYS_PASSED]
    if not lost and not any(one.is_number for one in general) and is_the_number(added, added):
        # The program has the number. Whether it passes it as this argument is not known.
        is_likely = added[0].is_number or "fluent" in pair.syntaxes
        yield pair.difference([], places(added), NO_CAP if is_likely else ceiling)
    elif not added and is_the_number(lost, own + general) and _is_for_fractions(pair):
        yield pair.difference(places(lost), [], NO_CAP)
    elif lost or added:
        yield pair.difference(places(lost), places(added), ceiling)
    elif may_be_number and not is_single:
        number = quoted(pair.sources[-1][start:end] for start, end in places(missing))
        message = f"the target lacks {number}, though its plural form serves many numbers"
        yield Fault(pair.row, message, ceiling=ceiling)


def _is_for_fractions(pair: Pair) -> bool:
    """In Polish and Russian no whole number is `other`, so most programs never show that form."""
    is_other = pair.plural is not None and pair.plural.category == "other"
    return is_other and not plural_rule(pair.language).numbers_of("other")


def is_the_number(some: Sequence[Placeholder], among: Sequence[Placeholder]) -> bool:
    """Whether these are one argument, which may be the number that chooses the plural form."""
    if len({one.name for one in some}) != 1:
        return False
    return some[0].is_number or not any(one.is_number for one in among)


def unmatched(own: Sequence[Placeholder], others: Sequence[Placeholder]) -> list[Placeholder]:
    known = {other[:2] for other in others}
    return [one for one in own if one[:2] not in known]


def places(placeholders: Sequence[Placeholder]) -> list[Range]:
    return [one.place for one in placeholders]
