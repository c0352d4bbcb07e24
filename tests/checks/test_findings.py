import random
import re

import pytest

from refree.checks import TRANSLATION_CHECKS, Check, review
from refree.checks.check import MODERATE, NO_CAP, Fault, quoted
from refree.checks.glossary import Glossary
from refree.formats.localisation.glossaries import read_glossary
from refree.metadata import Metadata
from refree.records import Excerpt, Finding, Segment
from refree.text.offsets import TrackedText

FERRY = "The ferry leaves the harbour early, so we should buy our tickets tonight."
TERMS = [
    {"source": "Paperwing Cloud", "target": "Paperwing Cloud", "forbidden": ""},
    {"source": "invoice", "target": "Rechnung", "forbidden": "Faktura"},
]


def findings(source, target, checks=TRANSLATION_CHECKS, **fields):
    glossary = Glossary(read_glossary(TERMS, None))
    segment = Segment(source, target, **fields)
    return review([segment], checks, languages=("en", "de"), glossary=glossary)[0].findings


def without_brackets(marked):
    """Return the text without its ⟦brackets⟧, and what they enclosed."""
    text, excerpts = "", []
    for index, part in enumerate(re.split("[⟦⟧]", marked)):
        if index % 2:
            excerpts.append(Excerpt(len(text), len(text) + len(part), part))
        text += part
    return text, tuple(excerpts)


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("Take ⟦15⟧ mg.", "Nimm ⟦50⟧ mg.", "numbers error `15` became `50`"),
        ("<b>15</b> or ⟦.5⟧", "<b>15</b> oder ⟦2½⟧", "numbers error `.5` became `2½`"),
        ("Built in ⟦1987⟧.", "Damals erbaut.", "numbers warning the target lacks `1987`"),
        (
            "Paperwing Cloud has ⟦15⟧ users.",
            "Paperwing Cloud hat ⟦51⟧ Nutzer.",
            "numbers error `15` became `51`",
        ),
        ("⟦%1$s⟧ sent %2$s", "%2$s gesendet", "placeholders error the target lacks `%1$s`"),
        ("%1$s sent ⟦%2$s⟧", "%1$s sendete", "placeholders error the target lacks `%2$s`"),
        (
            "www.a.org/%20s 100%% ⟦%d⟧",
            "www.a.org/%20s 100%% ⟦%s⟧",
            "placeholders error `%d` became `%s`",
        ),
        ("{{a}} ⟦${b}⟧", "{{a}} ⟦{b}⟧", "placeholders error `${b}` became `{b}`"),
        ("One file", "⟦%d⟧ Datei", "placeholders warning the target adds `%d`"),
        ("Press ⟦<b>⟧Go⟦</b>⟧", "Drücke Los", "tags error the target lacks `<b>`, `</b>`"),
        ("<b>Go</b>", "⟦</b>⟧Los<b>", "tags error `</b>` is not nested as in the source"),
        ("Say no.", "İ: ⟦Nein Nein Nein Nein⟧", "repetition error `Nein` comes 4 times in a row"),
        (f"⟦{FERRY}⟧", f"⟦{FERRY}⟧", "untranslated error the target is a copy of the source"),
        (
            FERRY,
            f"Die Fähre verlässt ⟦{FERRY[17:-1]}⟧.",
            f"untranslated error the target copies `{FERRY[17:-1]}`",
        ),
        ("Yes", "Да", "wrong-language error the target does not read as `de`"),
        (FERRY, "Die Fähre", "truncated error the target is about 13% as long as the source"),
        (FERRY, " ", "empty error the target has no visible text"),
        ("Pay ⟦invoices⟧.", "Zahle Belege.", "missing-term warning `invoice` should be `Rechnung`"),
        (
            "Invoice or bill",
            "Rechnung oder ⟦Faktura⟧",
            "forbidden-term error the glossary forbids `Faktura`",
        ),
    ],
)
def test_a_finding_names_its_items_and_their_places(source, target, expected):
    (source, in_source), (target, in_target) = map(without_brackets, (source, target))
    assert findings(source, target) == (Finding(*expected.split(" ", 2), in_source, in_target),)


def test_the_faults_of_one_check_make_one_finding():
    (finding,) = findings("Go<br>", "Los", metadata=Metadata(lost_protected_text=("Acme",)))
    assert finding.message == "the target lacks `<br>`; the target lacks the protected `Acme`"


def test_long_lists_and_items_are_shortened():
    assert quoted(["a" * 99, *"bbcdefg"]) == f"`{'a' * 60}…`, `b`, `c`, `d`, `e` and 2 more"


def test_the_runner_needs_nothing_but_a_checks_declaration():
    def find(batch):
        for row, _, target in batch.pairs():
            for match in re.finditer("!+", target):
                yield Fault(row, target=[match.span()], ceiling=None if match[0][1:] else NO_CAP)

    checks = [Check(flag="loud", severity="error", ceiling=MODERATE, message="shouts", find=find)]
    assert findings("Paperwing Cloud is up", "Paperwing Cloud läuft!!", checks) == (
        Finding("loud", "error", "shouts", (), (Excerpt(21, 23, "!!"),)),
    )
    verdicts = review([Segment("a", "b!!"), Segment("a", "b!"), Segment("", "b!!")], checks)
    assert [one.ceiling for one in verdicts] == [MODERATE, NO_CAP, NO_CAP]
    assert [[found.severity for found in one.findings] for one in verdicts] == [
        ["error"],
        ["warning"],
        [],
    ]


def test_offsets_survive_any_substitutions():
    chance = random.Random(0)
    for _ in range(500):
        text = "".join(chance.choices(["a", "bb", "c", " ", "X", "YY"], k=chance.randrange(12)))
        tracked = TrackedText(text)
        for pattern in chance.sample(["a+", "b", "c ?"], 3):
            tracked = tracked.sub(re.compile(pattern), chance.choice(["", " ", "___"]))
        kept = tracked.originals(match.span() for match in re.finditer("[XY]", tracked.text))
        assert kept == [match.span() for match in re.finditer("[XY]", text)]
