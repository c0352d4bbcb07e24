"""Language tags (BCP 47) as files and users write them, and the pair that `--langs` names."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from refree.errors import InputError

if TYPE_CHECKING:
    from langcodes import Language

Tags = tuple[str, str]
"""The source's tag and the target's."""

# A tag, then the encoding and the modifier of a POSIX locale: sr_RS.UTF-8@latin.
_LOCALE = re.compile(r"([a-z]{2,3}(?:[-_][a-z\d]+)*)(?:\.[\w-]+)?(?:@(\w+))?", re.IGNORECASE)
_LEADING_CODE = re.compile(r"[a-z]{2,3}(?![a-z])", re.IGNORECASE)
_SCRIPT_MODIFIERS = {"latin": "Latn", "latn": "Latn", "cyrillic": "Cyrl", "cyrl": "Cyrl"}
_NONSTANDARD = {"jp": "ja", "zh-chs": "zh-Hans", "zh-cht": "zh-Hant"}
_LONGEST_TAG = 64
_NO_LANGUAGE = (None, "und", "mul", "zxx")
# Where the encoders and the identifier use another code than the standard prefers.
_MODEL_CODES = {"nb": "no", "fil": "tl", "bik": "bcl"}
# These could be pairs, such as Portuguese to Breton, but are far more often one locale.
_LOCALES_LIKE_PAIRS = frozenset(
    {"de-ch", "en-ie", "en-in", "en-sg", "en-za", "fr-ch", "it-ch", "pt-br", "sv-se", "zh-tw"}
)


@lru_cache(maxsize=1024)
def standard_tag(written: str) -> str:
    """Return a tag as `language[-Script][-REGION]`, or "" if it names no language.

    The language has the code that the encoders and the identifier use. A file's tag is read
    leniently: an unregistered code is kept, and whatever is malformed after a code is dropped.

    >>> [standard_tag(tag) for tag in ("POR_br", "sr@latin", "iw", "nb-NO", "und")]
    ['pt-BR', 'sr-Latn', 'he', 'no-NO', '']
    """
    code = _LEADING_CODE.match(written.strip())
    tag = _parsed(written) or _parsed(code[0]) if code else None
    if tag is None or tag.language in _NO_LANGUAGE:
        return ""
    language = str(tag.prefer_macrolanguage().language)
    return "-".join(filter(None, [_MODEL_CODES.get(language, language), tag.script, tag.territory]))


def language_of(written: str) -> str:
    """Return a tag's language alone, such as `pt` for `pt-BR`; "" if it names none."""
    return standard_tag(written).partition("-")[0]


def is_tag(written: str) -> bool:
    """Whether the text is one tag, and all its parts are registered."""
    tag = _parsed(written)
    if tag is None or tag.language in _NO_LANGUAGE:
        return False
    # A registered extended subtag is gone by now (zh-yue is yue); any other is a second language.
    return tag.is_valid() and not tag.extlangs


def is_common_tag(written: str) -> bool:
    """Whether the text is the tag of a language that CLDR has data on.

    Most words of three letters, such as `key` and `pos`, are also the code of some language.
    """
    from langcodes.data_dicts import LIKELY_SUBTAGS

    language = language_of(written)
    return is_tag(written) and (len(language) == 2 or language in LIKELY_SUBTAGS)


@lru_cache(maxsize=4096)
def closeness(offered: str, wanted: str) -> int | None:
    """Return how well text for one tag suits another, from 0 up; None if it does not.

    A tag with no region or script suits all regions or scripts of its language.

    >>> [closeness(tag, "es-MX") for tag in ("es-MX", "es-419", "es", "es-ES", "pt")]
    [4, 2, 0, None, None]
    """
    one, other = _parsed(offered), _parsed(wanted)
    if one is None or other is None or language_of(offered) != language_of(wanted):
        return None
    scripts = _script_of(one), _script_of(other)
    if all(scripts) and scripts[0] != scripts[1]:
        return None
    same_script = int(all(scripts))
    if not (one.territory and other.territory):
        return same_script
    if one.territory == other.territory:
        return 4 + same_script
    # A numbered region is a group of countries, and CLDR puts its members at a distance of 1.
    is_group = one.territory.isdigit() or other.territory.isdigit()
    return 2 + same_script if is_group and other.distance(one) <= 1 else None


@lru_cache(maxsize=256)
def parse_tags(langs: str, *, one_is_enough: bool = True) -> Tags:
    """Return the standard tags of a pair such as `en-de`, `en-US-pt-BR` or `en_US:pt_BR`.

    If `one_is_enough`, a language alone, such as `en`, stands for both sides.
    """
    text = langs.strip()
    if one_is_enough and text.isalpha() and is_tag(text):
        return standard_tag(text), standard_tag(text)
    readings = {
        (standard_tag(source), standard_tag(target))
        for source, target in _splits(text)
        if is_tag(source) and is_tag(target)
    }
    if len(readings) == 1:
        return readings.pop()
    raise InputError(f"--langs '{langs[:60]}' {_why_no_pair(text, readings)}")


def _splits(text: str) -> list[Tags]:
    """Return the ways to cut the text in two. An underscore always joins the parts of one tag."""
    if separator := re.search("[:,]", text):
        return [(text[: separator.start()], text[separator.end() :])]
    parts = text.split("-", maxsplit=12)
    return [
        ("-".join(parts[:cut]), "-".join(parts[cut:]))
        for cut in range(1, len(parts))
        if not _is_region_of(parts[cut - 1], parts[cut], has_case=not text.isupper())
    ]


def _is_region_of(previous: str, part: str, *, has_case: bool) -> bool:
    """Whether a part belongs to the tag before it, as in `fr-CA`; `fr-ca` is French to Catalan."""
    if f"{previous}-{part}".lower() in {*_LOCALES_LIKE_PAIRS, *_NONSTANDARD}:
        return True
    return has_case and part.isupper() and is_tag(f"en-{part}")


def _why_no_pair(text: str, readings: set[Tags]) -> str:
    if readings:
        choices = " or ".join(sorted(map(":".join, readings)))
        return f"can be read in several ways. Put a colon between the two languages: {choices}."
    parts = re.split(r"[-_:,]", text)
    if len(parts) == 2 and all(map(is_tag, parts)):
        return (
            f"reads as one language tag, not a pair. If you mean two languages, write "
            f"{':'.join(parts).lower()}. Otherwise name the source's too, as in en:pt-BR."
        )
    problem = "is one language tag, not a pair" if is_tag(text) else "is not a language pair"
    if len(parts) <= 2 and (unknown := [part for part in parts if not is_tag(part)]):
        problem += f" ('{unknown[0][:20]}' is not a language code)"
    return f"{problem}. Name the source's language and the target's, as in en-de or en:pt-BR."


def _script_of(tag: "Language") -> str | None:
    """Chinese tags usually imply their script by a region."""
    return tag.maximize().script if tag.language == "zh" and tag.territory else tag.script


def _parsed(written: str) -> "Language | None":
    # Imported on first use: it takes 50 ms, and many runs name no language.
    from langcodes import Language

    locale = _LOCALE.fullmatch(written.strip())
    if locale is None or len(written) > _LONGEST_TAG:
        return None
    name, modifier = locale[1].lower().replace("_", "-"), (locale[2] or "").lower()
    try:
        tag = Language.get(_NONSTANDARD.get(name, name))
    except ValueError:
        return None
    script = _SCRIPT_MODIFIERS.get(modifier)
    return tag.update_dict({"script": script}) if script else tag
