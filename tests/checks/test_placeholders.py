import random

import pytest

from refree.checks import review
from refree.checks.segment import placeholders
from refree.metadata import Metadata, PluralForm, Syntax
from refree.records import MAX_CHARACTERS, Segment
from tests.checks.findings import CHECKS, of_pair

FILES = "{n, plural, one {# file} other {# files}}"
GENDER = "{g, select, female {Her {n, plural, one {# cat} other {# cats}}} other {Their {n}}}"


def finding(syntax, source, target, plural=None, langs="en-de"):
    metadata = Metadata(syntaxes=tuple(syntax.split()), plural=plural)
    return of_pair(placeholders.CHECK, source, target, metadata, langs)


@pytest.mark.parametrize(
    ("syntax", "source", "target"),
    [
        ("c", "%*d of %s", "%3$s: %2$*1$d"),
        ("java-printf", "%1$s has %2$d", "%2$d bei %s"),
        ("java-printf", "100% sure", "100 % sicher"),
        ("java-printf", "%s and %<s", "%1$s und %1$s"),
        ("no-printf", "Use %d for the day", "Nutze %T für den Tag"),
        ("apple", "%@ has %#@files@", "%2$#@files@ bei %1$@"),
        ("apple", "%.0f%% done", "%%%.0f bitti"),
        ("dotnet", "{0:N2} of {1} {{x}}", "{1,-8} {0:F1} {{y}}"),
        ("python-brace", "{} of {}", "{1} 中的 {0}"),
        ("java", "Can''t open {0}", "Impossible d''ouvrir {0}"),
        ("java", "{0,choice,0#none|1<{0} files}", "{0} Dateien"),
        ("qt", "%1 of %2 is 50%", "%L2 içinde %1, %50"),
        ("i18next", "{{ count, number }} $t(a.b)", "$t(a.b) {{count}}"),
        ("rails", "%{name} has %<n>d", "%{n} bei %{name}"),
        ("fluent", "{ $n ->\n [one] A file\n *[other] Files\n}", "{ $n } Dateien"),
        ("fluent", "{ NUMBER($n) } in { -app }", '{$n} w { -app(case: "loc") }'),
        ("webextension", "Open $SITE$", "$site$ öffnen"),
        ("icu", "Remove '{name}'?", "„{name}“ entfernen?"),
        ("icu", "Type '{' for {name}", "Tippe '{' für {name}"),
        ("", FILES, "{n}個のファイル"),
        ("", "{n} files", "{n, plural, =0 {keine} one {eine Datei} other {# Dateien}}"),
        ("", GENDER, "{n, plural, one {# Katze} other {# Katzen}}"),
        ("", "{n, plural, one {{counter} cat} other {{counter} cats}}", "{counter}匹"),
        ("", "The :attribute is :size", ":Attribute は:sizeです"),
        ("", "Size: %dx%d in %smin%s", "Größe: %dx%d in %sMin.%s"),
        ("", "{0} No files|[1,*] :count files", ":count файл|:count файла"),
        ("", "%sRead more%s", "%sWeiterlesen%s"),
        ("", "{n}% done", "%{n} bitti"),
        ("", "It costs $1 or $2.50", "Es kostet 1 $ oder 2,50 $"),
        ("", "At 10:30, note:this", "Um 10.30 Uhr :beachte"),
        ("", "Write to me@home or use @mentions", "Nutze @Erwähnungen"),
        ("", "See https://a.org/%20s", "Siehe https://a.org/%20d"),
    ],
)
def test_what_a_syntax_allows(syntax, source, target):
    assert finding(syntax, source, target) == ""


@pytest.mark.parametrize(
    ("syntax", "source", "target", "message"),
    [
        ("c", "%s has %d", "%d", "the target lacks `%s`"),
        ("c", "%d%% done", "%d%", "`%` is no valid placeholder; write `%%` for %"),
        ("c", "%s has %d", "%2$d bei %s", "`%s` mixes arguments with and without a position"),
        ("java-printf", "Hi %1$s", "Hallo %1$ s", "`%1$ s` is no valid placeholder"),
        ("java-printf", "Hi", "Hallo %s", "the target adds `%s`"),
        ("apple", "%lld files", "%d Dateien", "`%lld` became `%d`"),
        ("apple", "%#@files@", "%#@dateien@", "`%#@files@` became `%#@dateien@`"),
        ("dotnet", "Hi {0}", "Hallo {0} }", "`}` has no matching brace"),
        ("java", "Open {0}", "Impossible d'ouvrir {0}", "the target lacks `{0}`"),
        ("qt", "%2 of %12", "%2 von % 12", "the target lacks `%12`"),
        ("kde", "Hi", "Hallo %1", "the target adds `%1`"),
        ("i18next", "Hi {{name}}", "Hallo {{name}", "the target lacks `{{name}}`"),
        ("symfony", "{{ limit }}", "{{limit}}", "`{{ limit }}` became `{{limit}}`"),
        ("rails", "Hi %{name}", "Hallo % {name}", "the target lacks `%{name}`"),
        ("fluent", "Hi { $name }", "Hallo { $nom }", "`{ $name }` became `{ $nom }`"),
        ("webextension", "Hi $1", "Hallo", "the target lacks `$1`"),
        ("icu", "Hi {name}", "Hallo {name", "`{name` is no valid argument"),
        ("", FILES, "{n, plural, eins {#} other {#}}", "`eins` is no plural category"),
        ("", FILES, "{n, plural, one {# Datei}}", "`{n, plural` has no branch `other`"),
        ("", FILES, "{n, plural, one {# Datei} other {Dateien}}", "the target lacks `#`"),
        ("", FILES, "{x, plural, other {{n} Dateien}}", "the target adds `{x, plural`"),
        ("", GENDER, "{g, select, Frau {{n}} other {{n}}}", "`female` became `Frau`"),
        ("", GENDER, "{g, select, female {Ihre} other {{n}}}", "the branch `female` lacks `#`"),
        ("", "Can''t open {0}", "Impossible d'ouvrir {0}", "the target lacks `{0}`"),
        ("", "$1 sent $2", "Gesendet", "the target lacks `$1`, `$2`"),
        ("", "Saved %title", "%titel gespeichert", "`%title` became `%titel`"),
        ("", "Read %<PRIu64>", "Gelesen", "the target lacks `%<PRIu64>`"),
    ],
)
def test_what_a_syntax_forbids(syntax, source, target, message):
    assert finding(syntax, source, target).startswith(f"error: {message}")


@pytest.mark.parametrize(
    ("syntax", "source", "target"),
    [
        ("icu", "Open {name}", "Ouvrir l'{name}"),
        ("fluent", "Open { -app }", "Öffnen"),
        ("", "Hello $1", "Hallo"),
    ],
)
def test_what_may_be_right_is_a_warning(syntax, source, target):
    assert finding(syntax, source, target).startswith("warning")


def test_a_branch_drops_its_number_only_where_it_serves_one():
    target = "{n, plural, one {файл} few {# файла} other {# файлов}}"
    assert finding("", FILES, target, langs="en-ru") == "error: the branch `one` lacks `#`"
    assert finding("", FILES, target, langs="en-bg") == ""


@pytest.mark.parametrize(
    ("is_single", "target", "message"),
    [
        (True, "Eine Datei von %{name}", ""),
        (True, "%{count} Datei von %{name}", ""),
        (True, "%{count Datei von %{name}", "error: `{` has no matching brace"),
        (True, "%{counter} Datei von %{name}", "error: the target adds `%{counter}`"),
        (True, "%{count} Datei", "error: the target lacks `%{name}`"),
        (False, "%{count} файл %{name}", ""),
        (
            False,
            "Файл %{name}",
            "error: the target lacks `%{count}`, though its plural form serves many numbers",
        ),
    ],
)
def test_a_plural_form_may_follow_any_form_of_the_source(is_single, target, message):
    forms = "A file by %{name}", "%{count} files by %{name}"
    assert finding("rails", forms[0], target, PluralForm("one", is_single, forms)) == message


@pytest.mark.parametrize(("langs", "severity"), [("en-pl", "warning"), ("en-cs", "error")])
def test_a_form_that_only_fractions_have_may_go_unused(langs, severity):
    plural = PluralForm("other", False, ("{ $n } files",))
    assert finding("fluent", "{ $n } files", "Nic", plural, langs).startswith(severity)


def test_any_text_gets_findings_that_point_into_it():
    chance = random.Random(0)
    pieces = [
        *"{}{}%%$#'<>:@`*(). 1n",
        "%s",
        "%1$d",
        "{a}",
        "{n, plural,",
        "other {",
        "<b>",
        "</b>",
    ]
    pieces += ["%(a)s", "%a1%", " :abc", " @abc", "{ $a }", "{1>", "<1}", " --ab", "http://a.b/c"]

    def text():
        return "".join(chance.choices(pieces, k=chance.randint(1, 7)))

    segments = []
    for syntax in Syntax.__args__ * 100:
        plural = PluralForm("one", chance.random() < 0.5, (text(), text()))
        metadata = Metadata(
            syntaxes=chance.choice([(syntax,), ()]), plural=chance.choice([plural, None])
        )
        segments.append(Segment(text(), text(), metadata=metadata))
    for segment, verdict in zip(segments, review(segments, CHECKS[2:]), strict=True):
        for found in verdict.findings:
            assert all(0 <= one.start < one.end <= len(segment.source) for one in found.source)
            assert all(0 <= one.start < one.end <= len(segment.target) for one in found.target)
    copies = [segment._replace(target=segment.source) for segment in segments]
    copies = [segment for segment in copies if not segment.metadata.plural]
    assert not any(verdict.findings for verdict in review(copies, CHECKS[2:]))


@pytest.mark.parametrize("unit", ["{n, plural, other {", "{a}", "%1$s", "%(", "'{", " :ab"])
def test_the_longest_texts_are_checked(unit):
    text = unit * (MAX_CHARACTERS // len(unit) - 9)
    assert finding("c icu", "%d {b}", text).startswith("error")
