# ruff: noqa: E501 (the samples are files, line for line)
import pytest

import refree

TABLE = """source,target,forbidden
hard drive,Festplatte,Harddisk
drive,Laufwerk,
contract,Vertrag|Abkommen,Kontrakt
log in,anmelden,
,,Handy
Make Some Noise Now,Make Some Noise Now,
"""
TBX = {
    2: """<martif type="TBX"><text><body><termEntry>
<langSet xml:lang="de-DE"><tig><term>Vertrag</term></tig><ntig><termGrp><term>Kontrakt</term>
<termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></termGrp></ntig></langSet>
<langSet xml:lang="en"><tig><term>contract</term></tig></langSet>
<langSet xml:lang="fr"><tig><term>contrat</term></tig></langSet></termEntry></body></text></martif>""",
    3: """<tbx xmlns="urn:iso:std:iso:30042:ed-2"><text><body><conceptEntry>
<langSec xml:lang="en"><termSec><term>contract</term></termSec></langSec>
<langSec xml:lang="de"><termSec><term>Vertrag</term></termSec><termSec><term>Kontrakt</term>
<termNote type="usageStatus">deprecated</termNote></termSec></langSec></conceptEntry></body></text></tbx>""",
}


@pytest.fixture(scope="module")
def lite():
    return refree.load("lite")


@pytest.mark.parametrize(
    ("source", "target", "flags"),
    [
        ("Sign the contracts.", "Unterschreiben Sie die Verträge.", []),
        ("Sign the contract.", "Unterschreiben Sie den Mietvertrag.", []),
        ("Sign the contract.", "Unterschreiben Sie das Abkommen.", []),
        ("Sign the contract.", "Unterschreiben Sie das Papier.", ["missing-term"]),
        (
            "Sign the contract.",
            "Unterschreiben Sie den Kontrakt.",
            ["missing-term", "forbidden-term"],
        ),
        ("Ask the contractor.", "Fragen Sie den Unternehmer.", []),
        ("The hard drive is full.", "Die Festplatte ist voll.", []),
        ("The drive is full.", "Die Festplatte ist voll.", ["missing-term"]),
        ("Phones are off.", "Die Handys sind aus.", ["forbidden-term"]),
    ],
)
def test_terms_are_found_in_their_forms(source, target, flags, lite, tmp_path):
    (path := tmp_path / "terms.csv").write_text(TABLE)
    assert next(lite.score([(source, target)], glossary=path)).flags == flags


def test_a_name_that_stays_is_excused(lite, tmp_path):
    (path := tmp_path / "terms.csv").write_text(TABLE)
    pairs = [("Make Some Noise Now",) * 2, ("Make Some Noise Now is a very good show.",) * 2]
    plain, excused = (list(lite.score(pairs, glossary=given)) for given in (None, path))
    assert plain[0].flags == ["untranslated"] == excused[1].flags
    assert not excused[0].flags and excused[0].score > 90 > plain[0].score


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tbx", TBX[2]),
        ("a.tbx", TBX[3]),
        (
            "a.tsv",
            "ID\ten-US\tde\tStatus\n1\tcontract\tVertrag\t\n2\tcontract\tKontrakt\tForbidden\n",
        ),
    ],
    ids=["tbx2", "tbx3", "languages"],
)
def test_glossaries_by_language_need_the_languages(name, text, lite, tmp_path):
    (path := tmp_path / name).write_text(text)
    pairs = [("The contract.", "Der Vertrag."), ("The contract.", "Der Kontrakt.")]
    found = [one.flags for one in lite.score(pairs, glossary=path, langs="en-de")]
    assert found == [[], ["missing-term", "forbidden-term"]]
    with pytest.raises(refree.InputError, match="--langs en-de"):
        list(lite.score(pairs, glossary=path))
