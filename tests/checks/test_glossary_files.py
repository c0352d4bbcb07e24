import itertools
import random

import pytest

from refree import InputError
from refree.checks import TRANSLATION_CHECKS, review
from refree.checks.glossary import Glossary
from refree.formats.localisation.glossaries import read_glossary
from refree.records import Segment
from refree.text.language_tags import parse_tags

MISSING, FORBIDDEN = "missing-term", "forbidden-term"
BOTH = f"{MISSING} {FORBIDDEN}"


@pytest.fixture
def check(tmp_path):
    """Return the glossary's flags for each target of one source."""

    def flags(text, langs, source, *targets):
        path = tmp_path / ("terms.tbx" if text.startswith("<") else "terms.csv")
        path.write_text(text, "utf-8")
        verdicts = review(
            [Segment(source, target) for target in targets],
            [one for one in TRANSLATION_CHECKS if one.flag in (MISSING, FORBIDDEN)],
            languages=langs and parse_tags(langs),
            glossary=Glossary(read_glossary(path, None)),
        )
        return [" ".join(verdict.flags) for verdict in verdicts]

    return flags


def in_every_column_order(text):
    rows = [line.split(",") for line in text.split("\n")]
    for order in itertools.permutations(range(len(rows[0]))):
        yield "".join(",".join(row[index] for index in order) + "\n" for row in rows)


def tbx(version, entry):
    """Write an entry given with the element names of version 2 in either version."""
    text = f"<martif><text><body><termEntry>{entry}</termEntry></body></text></martif>"
    names = {"martif": "tbx", "termEntry": "conceptEntry", "langSet": "langSec", "tig": "termSec"}
    for old, new in names.items() if version == 3 else ():
        text = text.replace(old, new)
    return text


def section(tag, term, note=""):
    return f'<langSet xml:lang="{tag}"><tig><term>{term}</term>{note}</tig></langSet>'


@pytest.mark.parametrize(
    "table",
    [
        "source,target,forbidden\ninvoice,Rechnung,Faktura",
        "source,target,Status\ninvoice,Rechnung,\ninvoice,Faktura,Deprecated",
        "en,de,forbidden\ninvoice,Rechnung,Faktura",
        "en,de,fr,Forbidden terms\ninvoice,Rechnung,facture,Faktura",
        "eng,GER,forbidden_fr,Forbidden (de)\ninvoice,Rechnung,Rechnung,Faktura",
        "Term [en],Term [de],Status [de]\ninvoice,Rechnung,\ninvoice,Faktura,NOT_RECOMMENDED",
        "en,de,forbidden\ninvoice,Rechnung,no\ninvoice,Faktura,yes",
        "en,de,fr,status\ninvoice,Rechnung,facture,\ninvoice,Faktura,facture,deprecated",
        "id,en,de,forbidden\n1,invoice,Rechnung,\n2,invoice,Faktura,x",
        "en,de,source,do not use\ninvoice,Rechnung,manual,Faktura",
    ],
)
def test_forbidden_terms_in_any_column_order(table, check):
    for text in in_every_column_order(table):
        assert check(text, "en-de", "The invoice", "Die Rechnung", "Die Faktura") == ["", BOTH]


def test_a_table_by_language_serves_both_directions(check):
    table = "de,en,status\nRechnung,invoice,\nFaktura,invoice,deprecated"
    for text in in_every_column_order(table):
        assert check(text, "de-en", "Die Faktura", "The invoice", "The bill") == ["", MISSING]


def test_a_row_forbids_its_target_when_no_other_row_says_which(check):
    for text in in_every_column_order("en,de,forbidden\nphone,Handy,yes"):
        assert check(text, "en-de", "My phone", "Mein Handy", "Mein Telefon") == [FORBIDDEN, ""]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("en,de,fr,forbidden\nphone,Handy,mobile,yes", "line 2: 'forbidden' .* 'forbidden fr'"),
        ("en,status,de,status\nphone,,Handy,deprecated", "several columns are named 'status'"),
        ("en,de,DNT\nphone,Telefon,perhaps", "line 2: 'DNT' is neither yes nor no"),
        ("English,German\nphone,Telefon", "no header names the columns"),
        ("source,German,forbidden\nphone,Telefon,Handy", "no header names the columns"),
        ("en,de\n,", "holds no term"),
    ],
)
def test_an_ambiguous_table_gets_a_message(table, message, check):
    with pytest.raises(InputError, match=message):
        check(table, "en-de", "a", "b")


def test_a_column_that_is_not_understood_is_named(check, caplog):
    check("en,de,Forbidden (German)\nphone,Telefon,Handy", "en-de", "a", "b")
    assert "'Forbidden (German)' is not used" in caplog.text


def test_headers_as_people_write_them(check):
    assert check("Terms, March\nen,de,de\nphone,Telefon,Handy", "en-de", "phone", "Handy") == [""]
    assert check("en,id\nphone,telepon", "en-id", "phone", "telepon", "ponsel") == ["", MISSING]


NAME = "Harbor Manager"


@pytest.mark.parametrize(
    "text",
    [
        *in_every_column_order(f"source,target,DNT\n{NAME},,yes\nfirst,zuerst,no"),
        *in_every_column_order(f"en,de,Do not translate\n{NAME},,x\nfirst,zuerst,"),
        f"source,translatable\n{NAME},FALSE\nInstall,TRUE",
        f"en,fr,status\n{NAME},,do-not-translate",
        f"en,de\n{NAME},DNT",
        f"en,dnt_de,dnt_fr\n{NAME},yes,no\nInstall,no,yes",
        *(
            tbx(version, entry)
            for version in (2, 3)
            for entry in [
                '<descrip type="Translation needed">No</descrip>' + section("en", NAME),
                section("fr", NAME) + '<descrip type="x-doNotTranslate">true</descrip>',
                section("en-US", NAME, '<termNote type="translatable">false</termNote>'),
                section("en", NAME, '<termNote type="translationNote">no</termNote>'),
            ]
        ),
    ],
)
def test_a_term_that_must_not_be_translated(text, check):
    targets = [f"Zuerst {name} einrichten" for name in (f"{NAME}s", "Hafenverwalter")]
    targets.append("Zuerst Harbor Management einrichten")
    assert check(text, "en-de", f"Install {NAME} first", *targets) == ["", MISSING, MISSING]


DEPRECATED = '<termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote>'
PORTUGUESE = section("en-US", "screen") + section("pt-BR", "tela") + section("pt-PT", "ecrã")


@pytest.mark.parametrize(
    "text",
    [
        *(tbx(version, PORTUGUESE + section("pt_pt", "tela", DEPRECATED)) for version in (2, 3)),
        "pt-PT,forbidden pt-PT,en-US,pt-BR\necrã,tela,screen,tela",
        "en,pt-BR,pt-PT,forbidden\nscreen,tela,ecrã,tela",
        "source,target,target_language,forbidden\nscreen,tela,pt-BR,\nscreen,ecrã,pt-PT,tela",
    ],
)
def test_regions_are_kept_apart(text, check):
    def flags(langs):
        return check(text, langs, "The screen", "A tela", "O ecrã")

    assert flags("en:pt-PT") == flags("en-GB:pt-PT") == [BOTH, ""]
    assert flags("en:pt-BR") == ["", MISSING]
    assert flags("en:pt") == ["", ""]
    with pytest.raises(InputError, match="--langs en-de"):
        flags(None)


@pytest.mark.parametrize(
    ("header", "tag", "flags"),
    [
        ("pt,pt-PT", "pt-PT", [MISSING, ""]),
        ("pt,pt-PT", "pt-BR", ["", MISSING]),
        ("es-ES,es-419", "es-MX", [MISSING, ""]),
        ("es-ES,es-419", "es-ES", ["", MISSING]),
        ("zh-Hans,zh-Hant", "zh-TW", [MISSING, ""]),
        ("zh-CN,zh-TW", "zh-Hans", ["", MISSING]),
        ("zh,zh-TW", "zh-Hant", [MISSING, ""]),
        ("sr-Cyrl,sr@latin", "sr-Latn-RS", [MISSING, ""]),
        ("nb,nn", "no", ["", MISSING]),
        ("iw,fil", "tl", [MISSING, ""]),
    ],
)
def test_the_closest_tag_wins(header, tag, flags, check):
    assert check(f"en,{header}\nterm,first,second", f"en:{tag}", "term", "first", "second") == flags


def test_another_regions_terms_are_not_applied(check, caplog):
    assert check("en,pt-BR,forbidden\nscreen,tela,ecrã", "en:pt-PT", "screen", "ecrã") == [""]
    assert "no translations for en:pt-PT. Its terms are in en, pt-BR" in caplog.text


def test_any_glossary_is_read_or_refused(check):
    chance = random.Random(0)
    headers = [
        "source",
        "target",
        "en",
        "de",
        "de",
        "pt-BR",
        "id",
        "forbidden",
        "status",
        "dnt",
        "translatable",
    ]
    headers += ["forbidden de", "forbidden source", "status target", "target_language", "", "x y"]
    cells = ["", "", "a", "a|b;", "yes", "no", "DNT", "deprecated", "de", "1", "…", '"', "東京"]
    parts = [section(tag, term) for tag in ("en", "de", "", "?") for term in ("a", "", "…")]
    parts += [DEPRECATED, '<descrip type="dnt">yes</descrip>', "<tig/>", "<term>a</term>", "<tig>"]
    read = 0
    for _ in range(600):
        width = chance.randint(1, 5)
        rows = [chance.choices(headers, k=width)]
        rows += [chance.choices(cells, k=width) for _ in range(chance.randrange(4))]
        entry = "".join(chance.choices(parts, k=chance.randrange(4)))
        for text in ("\n".join(map(",".join, rows)), tbx(chance.choice([2, 3]), entry)):
            try:
                check(text, chance.choice(["en-de", None]), "a b 東京", "b", "")
                read += 1
            except InputError as error:
                assert "terms." in str(error) or "--langs" in str(error)
    assert read > 50
