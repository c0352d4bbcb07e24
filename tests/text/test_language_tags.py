import random

import pytest

from refree import InputError
from refree.neural.encoders import ENCODERS
from refree.records import THIRD
from refree.resources.inputs import tagged_by_language
from refree.text.language_tags import language_of, parse_tags, standard_tag
from refree.translators import TranslatorSpec


@pytest.mark.parametrize(
    ("written", "tag"),
    [
        ("eng", "en"), ("POL", "pl"), ("ger", "de"), ("deu-CH", "de-CH"), (" pt_br ", "pt-BR"),
        ("ZH_hans_cn", "zh-Hans-CN"), ("zho_Hant", "zh-Hant"), ("zh-CHT", "zh-Hant"),
        ("sr@latin", "sr-Latn"), ("sr_RS.UTF-8@latin", "sr-Latn-RS"), ("ca@valencia", "ca"),
        ("iw", "he"), ("in-ID", "id-ID"), ("nb", "no"), ("nob", "no"), ("nn", "nn"), ("fil", "tl"),
        ("tgl", "tl"), ("cmn", "zh"), ("arb_Arab", "ar-Arab"), ("es-419", "es-419"),
        ("de-DE-1996", "de-DE"), ("de-x-formal", "de"), ("de (Germany)", "de"), ("xx", "xx"),
        ("", ""), ("und", ""), ("mul", ""), ("*all*", ""), ("German", ""), ("x-none", ""),
    ],
)  # fmt: skip
def test_tags_are_standardised(written, tag):
    assert standard_tag(written) == tag == standard_tag(tag)
    assert language_of(written) == tag.partition("-")[0]


def test_the_encoders_codes_are_standard():
    for encoder in ENCODERS.values():
        assert [code for code in encoder.languages if language_of(code) != code] == []


@pytest.mark.parametrize(
    ("written", "pair"),
    [
        ("en-de", "en de"), ("EN-DE", "en de"), ("EN-de", "en de"), ("En-De", "en de"),
        ("de-EN", "de en"), ("eng-pol", "en pl"), ("en:de", "en de"), ("en, de", "en de"),
        ("en-en", "en en"), ("de-de", "de de"), ("en-ca", "en ca"), ("en-uk", "en uk"),
        ("fr-br", "fr br"), ("pt:br", "pt br"), ("en-qaa", "en qaa"),
        ("en-US-de-DE", "en-US de-DE"), ("en-us-de-de", "en-US de-DE"),
        ("EN-US-PT-BR", "en-US pt-BR"), ("en_US-de_DE", "en-US de-DE"),
        ("zh-Hans-en", "zh-Hans en"), ("en-zh-Hant-TW", "en zh-Hant-TW"),
        ("en-pt-BR", "en pt-BR"), ("en-pt-br", "en pt-BR"), ("en-CA-fr", "en-CA fr"),
        ("en-fr-CA", "en fr-CA"), ("en-es-419", "en es-419"), ("en-sr@latin", "en sr-Latn"),
        ("eng_Latn-deu_Latn", "en-Latn de-Latn"), ("en-US-en-GB", "en-US en-GB"),
    ],
)  # fmt: skip
def test_pairs_are_read(written, pair):
    assert parse_tags(written) == tuple(pair.split())


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("en_de", "write en:de"),
        *((tag, "one language tag") for tag in ("pt-BR", "pt-br", "PT-BR", "pt_BR", "en-GB")),
        *((tag, "one language tag") for tag in ("en-us", "de-DE", "zh-Hans", "sr-Latn-BA")),
        ("en-fr-ca", "en-FR:ca or en:fr-CA"),
        ("en:cz", "'cz' is not a language code"),
        ("en-cz", "cz. is not a language code"),
        ("en-zzz", "'zzz' is not a language code"),
        ("english-german", "'english' is not a language code"),
        *((text, "not a language pair") for text in ("", "en-", "en:de:fr", "en de", "und-de")),
    ],
)
def test_what_is_not_a_pair_is_refused(written, message):
    with pytest.raises(InputError, match=message):
        parse_tags(written)


def test_taggers_and_third_languages_take_any_tag():
    assert tagged_by_language(["deu=a", "de_CH=b", "nb=c"]) == {"de": ["a", "b"], "no": ["c"]}
    assert TranslatorSpec.parse(THIRD, "RON=neural:t5").into == "ro"
    with pytest.raises(InputError, match="a language code"):
        TranslatorSpec.parse(THIRD, "Romanian=neural:t5")


def test_any_text_is_read_or_refused():
    chance = random.Random(0)
    pieces = [*"--__:,@. xiu1é", "en", "DE", "pt", "BR", "Hans", "419", "latin", "deu", "ſ"]
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randrange(8)))
        tag = standard_tag(text)
        assert standard_tag(tag) == tag
        try:
            assert all(parse_tags(text))
        except InputError as error:
            assert str(error).startswith("--langs")
