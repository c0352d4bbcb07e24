"""Read the numbers in a text, in every way that a locale might have meant them."""

import re
from typing import NamedTuple

from refree.text.offsets import TrackedText

_SCALES = (
    (r"万亿|萬億|兆|조|trillion|trilli|трлн|триллион|tn\b", (1e12, 1e18)),
    (r"billion|billón|billon|bilion|bilh|bili[õã]|biljon|bio\b", (1e9, 1e12)),
    (
        r"十亿|thousand\smillion|mil\smillones|mil\smilhões|mill?[ij]ard|mil[iy]ar|mrd|mld|mdr?s?\b|bn\b|b\b|млрд"
        r"|мил+иард|мільярд|अरब|अर्ब|बिलियन|බිලියන|مليار|میلیارد|tỷ",
        (1e9,),
    ),
    (r"亿|億|억", (1e8,)),
    (r"千万|千萬|천만|crore|cr\b|करोड|কোটি|கோடி|కోట్|కోటి|කෝටි", (1e7,)),
    (
        r"百万|百萬|백만|mill?[ij][oó]|mill[oó]n|milh[ãõ]|mil[iy]o|mio\b|ml?n\b|mill\b|m\b|млн"
        r"|мил+ион|мільйон|मिलियन|மில்லியன்|మిలియన్|මිලියන|مليون|میلیون|juta|triệu|ล้าน",
        (1e6,),
    ),
    (r"mil\b", (1e3, 1e6)),
    (r"lakh|lacs?\b|लाख|লাখ|লক্ষ|லட்ச|లక్ష|ලක්ෂ", (1e5,)),
    (r"万|萬|만", (1e4,)),
    (
        r"千|천|thousand|tausend|tsd|mille\b|mila\b|mii\b|tuha|tys|тыс|тис|k\b|हजार|हज़ार|ألف|هزار",
        (1e3,),
    ),
    (r"百|백|hundred", (1e2,)),
)
_SCALE = re.compile(
    r"[\s-]?(?:de\s|[多余餘])?(?:"
    + "|".join(f"({names})" for names, _ in _SCALES)
    + ")[a-zà-žа-я]{0,8}",
    re.IGNORECASE,
)
# The second branch takes groups of thousands separated by spaces, as in 1 000 or 1 , 000.
_NUMBER = re.compile(r"\d+(?:[.,:'’٫٬،．：·]\d+|(?<!\d{4})(?:\s|\s?[.,，]\s?)\d{3}(?!\d))*+")
_BARE_POINT = re.compile(r"(?<![^\s($])\.(?=\d)")
_FRACTIONS = ((re.compile("½"), ".5"), (re.compile("¼"), ".25"), (re.compile("¾"), ".75"))
_DIGITS = re.compile(r"\d+")
_CLOCK_AFTER = re.compile(
    r"\s?(?:[ap]\.?\s?m\b|h(?![a-z])|hrs?\b|o.clock|uhr|uur|heure|hora|hour|ore\b|[点點时時시]|час|बज)",
    re.IGNORECASE,
)
_CLOCK = re.compile(r"[012]?\d[.:：][0-5]\d(?:[.:：][0-5]\d)?")
_DAY_AND_YEAR = re.compile(r"\d\d?[.,](?:1[6-9]|20)\d\d")
# Longer runs of digits are codes, and past what a float holds.
_MOST_DIGITS = 15

_UNITS = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen
"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_MONTHS = "january february march april may june july august september october november december"
_ENGLISH = {
    **{word: value for value, word in enumerate(_UNITS.split())},
    **{word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)},
    **{word: value for value, word in enumerate(_ORDINALS.split(), 1)},
    **{word: value for value, word in enumerate(_MONTHS.split(), 1)},
    **{word[:3]: value for value, word in enumerate(_MONTHS.split(), 1)},
    "dozen": 12,
    "noon": 12,
    "midnight": 12,
    "fortnight": 14,
}
_ENGLISH_POWERS = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_ENGLISH_WORD = re.compile(r"[a-z]+")
_TENS_ENDING = re.compile(r"tie(?:th|s)\b")
_HAN_DIGITS = dict(zip("〇一二三四五六七八九零两兩", [*range(10), 0, 2, 2], strict=True))
_HAN_POWERS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_HAN_NUMBER = re.compile(f"[{''.join([*_HAN_DIGITS, *_HAN_POWERS])}]{{1,{_MOST_DIGITS}}}")
_ROMAN_NUMBER = re.compile(r"\b(?!I )[IVXL]{1,7}(?=e?\b)")
_ROMAN_DIGITS = {"I": 1, "V": 5, "X": 10, "L": 50}


class Numeral(NamedTuple):
    values: frozenset[float]
    """What it may mean as a whole: 1,500 is 1500 or 1.5. A scale word is multiplied in."""
    parts: tuple[float, ...]
    """Its fields, if it may be a date, a time or a list."""
    digits: str
    """Its digits, without the zeros at both ends."""
    scaled: bool
    is_time: bool
    start: int
    end: int
    """Offsets in the text that was read."""
    digits_end: int
    """Where its scale word starts, or else `end`."""


def with_plain_decimals(text: TrackedText) -> TrackedText:
    """Write ½ and .5 as `numerals_in` reads them."""
    if not text.text.isascii():
        for fraction, decimals in _FRACTIONS:
            text = text.sub(fraction, decimals)
    return text.sub(_BARE_POINT, "0.")


def numerals_in(text: str) -> list[Numeral]:
    numerals: list[Numeral] = []
    for match in _NUMBER.finditer(text):
        numeral = _read(match, text)
        last = numerals[-1] if numerals else None
        if last and last.scaled and _continues(last, numeral, text[last.end : match.start()]):
            numerals[-1] = _joined(last, numeral)
        else:
            numerals.append(numeral)
    return numerals


def spelled_values(text: str) -> set[float]:
    """Return the numbers written in English words, Chinese characters or Roman numerals."""
    values: set[float] = set()
    running = 0
    for word in _ENGLISH_WORD.findall(_TENS_ENDING.sub("ty", text.lower())):
        if word in _ENGLISH:
            values.add(_ENGLISH[word])
            running += _ENGLISH[word]
        elif word in _ENGLISH_POWERS:
            running = min((running or 1) * _ENGLISH_POWERS[word], 10**_MOST_DIGITS)
        elif word != "and":
            running = 0
        if running:
            values.add(running)
    values.update(map(_han_value, _HAN_NUMBER.findall(text)))
    values.update(map(_roman_value, _ROMAN_NUMBER.findall(text)))
    return values


def _read(match: re.Match[str], text: str) -> Numeral:
    written = match[0]
    start, end = match.span()
    fields = [_in_ascii(field) for field in _DIGITS.findall(written)]
    digits = "".join(fields)
    if len(digits) > _MOST_DIGITS:
        parts = tuple(float(field[-_MOST_DIGITS:]) for field in fields)
        return Numeral(frozenset(), parts, digits, False, False, start, end, end)
    values = set()
    if _is_grouped(fields) or len(digits) > 8:
        values.add(float(digits))
    # "1,000" is never taken for 1.
    has_decimals = len(fields) > 1 and not (values and fields[-1] == "000")
    if has_decimals and _is_grouped(fields[:-1]) and ":" not in written:
        values.add(float(f"{''.join(fields[:-1])}.{fields[-1]}"))
    is_clock = bool(_CLOCK.fullmatch(written))
    is_time = is_clock or bool(_CLOCK_AFTER.match(text, end))
    is_amount = len(fields) == 2 and written[len(fields[0])] in ".,٫" and not is_clock
    # "May 4,1963" lacks a space.
    is_amount = is_amount and not _DAY_AND_YEAR.fullmatch(written)
    parts = () if len(fields) == 1 or is_amount else tuple(map(float, fields))
    if is_clock and ":" in written:
        values.add(float(digits))
    if is_clock:
        parts = (parts[0], *filter(None, parts[1:]))
    if not (scale := _SCALE.match(text, end)):
        return Numeral(frozenset(values), parts, digits.strip("0"), False, is_time, start, end, end)
    _, factors = _SCALES[(scale.lastindex or 1) - 1]
    scaled = frozenset(round(value * factor, 3) for value in values for factor in factors)
    return Numeral(scaled, parts, digits.strip("0"), True, False, start, scale.end(), end)


def _in_ascii(digits: str) -> str:
    return digits if digits.isascii() else "".join(str(int(digit)) for digit in digits)


def _is_grouped(fields: list[str]) -> bool:
    """Whether the fields are groups of thousands, or of lakhs and crores."""
    if len(fields) == 1:
        return True
    is_led = len(fields[0]) <= 3 and fields[0] != "0"
    return is_led and len(fields[-1]) == 3 and all(len(field) in (2, 3) for field in fields[1:])


def _continues(last: Numeral, numeral: Numeral, gap: str) -> bool:
    """Whether two numerals make one number, as in 1億2000万 or 2 lakh 50 thousand."""
    if gap not in ("", " ") or not last.values or not numeral.values:
        return False
    is_rest = numeral.scaled or not gap or min(last.values) < 10**6
    return is_rest and max(numeral.values) < min(last.values)


def _joined(last: Numeral, numeral: Numeral) -> Numeral:
    total = min(last.values) + max(numeral.values)
    digits = f"{total:.0f}".strip("0")
    return Numeral(
        frozenset([total]), (), digits, True, False, last.start, numeral.end, numeral.end
    )


def _han_value(written: str) -> int:
    total = section = digits = 0
    for character in written:
        if character in _HAN_DIGITS:
            digits = 10 * digits + _HAN_DIGITS[character]
        elif (power := _HAN_POWERS[character]) < 10**4:
            section, digits = section + (digits or 1) * power, 0
        else:
            total, section, digits = total + (section + digits or 1) * power, 0, 0
    return total + section + digits


def _roman_value(written: str) -> int:
    digits = [_ROMAN_DIGITS[letter] for letter in written]
    following = [*digits[1:], 0]
    return sum(-one if one < after else one for one, after in zip(digits, following, strict=True))
