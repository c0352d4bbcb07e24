"""Fluent errors that change a sentence's meaning, and plain failures, made from good translations.

No code or text here is shared with training, though training makes errors of most of these kinds.
Most rules edit the English side, whether that is the source or the target.
"""

import random
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple


class Translation(NamedTuple):
    source: str
    target: str
    source_language: str
    target_language: str

    def text_in(self, language: str) -> str:
        return self.source if language == self.source_language else self.target

    @property
    def foreign_language(self) -> str:
        return self.target_language if self.source_language == "en" else self.source_language


Edit = Callable[[str, random.Random], str | None]
Error = Callable[[Translation, random.Random], Translation | None]
"""Gives the spoilt copy, or None where the translation has nothing to which the rule applies."""

# In these tables a comma ends a group, and the words of a group can stand in for each other.
ANTONYMS = {
    "en": """
        increase decrease, increased decreased, increasing decreasing, rose fell, rising falling,
        higher lower, highest lowest, better worse, best worst, larger smaller, largest smallest,
        won lost, winning losing, victory defeat, success failure, buy sell, bought sold,
        accepted rejected, accept reject, allowed forbidden, guilty innocent, strong weak,
        stronger weaker, rich poor, cheap expensive, easy difficult, safe dangerous, dead alive,
        before after, always rarely, majority minority, profit loss, profits losses, love hate,
        positive negative, imports exports, maximum minimum, improved worsened, true false,
        supporters opponents, friends enemies, confirmed denied, inside outside, quickly slowly""",
    "de": """
        gestiegen gesunken, steigen sinken, gewonnen verloren, gewinnen verlieren,
        besser schlechter, höher niedriger, kaufen verkaufen, erlaubt verboten, Mehrheit Minderheit,
        Gewinn Verlust, Freunde Feinde, schnell langsam, teuer billig, größte kleinste""",
    "es": """
        aumentar reducir, aumentó disminuyó, ganar perder, ganó perdió, mejor peor, mejores peores,
        comprar vender, fácil difícil, antes después, mayoría minoría, victoria derrota,
        éxito fracaso, amigos enemigos, aceptar rechazar, fuerte débil""",
    "et": """
        suurem väiksem, suurim väikseim, parem halvem, parim halvim, rohkem vähem, võitis kaotas,
        tõusis langes, kiiresti aeglaselt, osta müüa, lubatud keelatud, hea halb, tugev nõrk""",
    "ro": """
        crescut scăzut, creștere scădere, creșterea scăderea, câștigat pierdut, bine rău,
        acceptat respins, majoritatea minoritatea, ușor greu, permis interzis, puternic slab""",
    "ru": """
        больше меньше, лучше хуже, выше ниже, вырос снизился, выросли снизились, купить продать,
        выиграл проиграл, увеличить сократить, быстро медленно, хорошо плохо, легко трудно,
        большинство меньшинство, друзей врагов""",
    "zh": """
        增加 减少, 上涨 下跌, 上升 下降, 提高 降低, 成功 失败, 支持 反对, 接受 拒绝, 允许 禁止,
        最高 最低, 进口 出口, 之前 之后, 加强 削弱, 朋友 敌人, 购买 出售""",
}
# Sunday differs from the other days in gender in Russian, and "May" is also a verb and a name.
DATES = {
    "en": """Monday Tuesday Wednesday Thursday Friday Saturday Sunday,
        January February April June July August September October November December""",
    "de": """Montag Dienstag Mittwoch Donnerstag Freitag Samstag Sonntag,
        Januar Februar März April Juni Juli September Oktober November Dezember""",
    "es": """lunes martes miércoles jueves viernes sábado domingo,
        enero febrero marzo abril mayo junio julio agosto octubre noviembre diciembre""",
    "et": """esmaspäeval teisipäeval kolmapäeval neljapäeval reedel laupäeval pühapäeval,
        jaanuaris veebruaris märtsis aprillis juunis juulis augustis oktoobris detsembris""",
    "ro": """marți miercuri joi vineri sâmbătă duminică,
        ianuarie februarie martie aprilie iunie iulie septembrie octombrie noiembrie decembrie""",
    "ru": """понедельник четверг, среду пятницу субботу,
        января февраля марта апреля июня июля августа сентября октября ноября декабря,
        январе феврале марте апреле июне июле августе сентябре октябре ноябре декабре""",
    "zh": "周一 周二 周三 周四 周五 周六 周日, 星期一 星期二 星期三 星期四 星期五 星期六 星期日",
}
# Miles, feet and pounds are absent because translators convert them.
UNITS = """
    dollars euros rubles yuan francs, million billion, kilometres metres centimetres,
    kilometers meters centimeters, kilograms grams tonnes, seconds minutes hours,
    days weeks months years, hectares acres, litres gallons"""
NUMBER_WORDS = """
    two three four five six seven eight nine ten twelve twenty thirty forty fifty,
    dozens hundreds thousands millions, third fourth fifth sixth seventh eighth ninth tenth"""
COUNTRIES = """
    Germany France Spain Italy Russia China Japan India Brazil Mexico Canada Australia Poland
    Greece Ukraine Syria Iran Iraq Israel Egypt Romania Estonia Finland Sweden Austria Pakistan"""
PEOPLE = """
    Obama Trump Putin Biden Bush Romney Sarkozy Macron Cameron Berlusconi Netanyahu Erdogan Assad,
    Merkel Thatcher Pelosi, Messi Ronaldo Neymar, Federer Nadal Djokovic"""
PARTIES = """
    man woman boy girl dog child, police protesters residents journalists soldiers,
    doctors patients, teachers students, parents children, employers employees, banks customers,
    government opposition company court, Democrats Republicans"""
MODALS = {
    "must": "may",
    "should": "need not",
    "will": "might",
    "can": "must",
    "could": "had to",
    "cannot": "need not",
    "might": "will certainly",
    "have to": "are free to",
    "has to": "is free to",
}
NEGATING_PREFIXES = {
    "un": """able likely known clear necessary acceptable usual expected happy fair important
        successful popular available certain aware willing stable employed healthy""",
    "in": "dependent effective sufficient correct adequate visible appropriate directly",
    "im": "possible moral",
    "il": "legal legally legitimate logical",
    "ir": "responsible relevant regular",
    "dis": "agree agreed agrees approved honest satisfied advantage",
}
GENDERED = "he she, himself herself, man woman, men women, boy girl, father mother, son daughter"
# A changed gender is an error only where the other language states it. Estonian has no "he".
STATED_GENDER = {
    "de": r"\b([Ee]r|Mann|Männer|Frau|Frauen|Junge|Mädchen|Vater|Mutter|Sohn|Tochter)\b",
    "es": r"\b([Éé]l|[Ee]lla|hombres?|mujer|mujeres|padre|madre|hij[oa])\b",
    "ro": r"\b([Ee]l|[Ee]a|bărbat\w*|femei\w*|tatăl|mama|fiul|fiica)\b",
    "ru": r"\b([Оо]на?|мужчин\w*|женщин\w*|отец|мать|сын|дочь)\b",
    "zh": "(?<!其)[他她](?!们)|父亲|母亲|儿子|女儿",
}
CLAUSE_OPENERS = {
    "en": "but|because|although|unless|while|if|which",
    "de": "aber|doch|weil|obwohl|wenn|während|nachdem",
    "es": "pero|porque|aunque|mientras|ya que",
    "et": "kuid|aga|sest|kuigi|kui",
    "ro": "dar|însă|deoarece|deși|pentru că",
    "ru": "но|потому что|хотя|если|поскольку",
    "zh": "但|因为|而且|如果",
}


@cache
def stand_ins(table: str) -> dict[str, list[str]]:
    groups = [group.split() for group in table.split(",")]
    return {word: [each for each in group if each != word] for group in groups for word in group}


@cache
def finder(words: tuple[str, ...], *, spaced: bool = True) -> re.Pattern[str]:
    choices = "|".join(sorted(words, key=len, reverse=True))
    # Hyphens and apostrophes mark compounds and contractions, which an edit would break.
    return re.compile(rf"(?<![\w-])(?:{choices})(?![\w'’-])" if spaced else choices)


def splice(text: str, place: re.Match[str], word: str) -> str:
    return text[: place.start()] + word + text[place.end() :]


def replacing(choices: dict[str, list[str]], *, spaced: bool = True) -> Edit:
    pattern = finder(tuple(choices), spaced=spaced)

    def edit(text: str, chance: random.Random) -> str | None:
        if not (places := list(pattern.finditer(text))):
            return None
        place = chance.choice(places)
        return splice(text, place, chance.choice(choices[place[0]]))

    return edit


def fix_article(edited: str, original: str) -> str:
    """Keep "a" or "an" right before the first changed word, lest grammar give the error away."""
    common = zip(edited, original, strict=False)
    change = next((at for at, (new, old) in enumerate(common) if new != old), len(edited))
    start = edited.rfind(" ", 0, change) + 1
    vowel = re.match("(?i)(?!eu|usu)[aeiou]|hour|honest", edited[start:])
    return re.sub(r"\b([Aa])n? $", r"\1n " if vowel else r"\1 ", edited[:start]) + edited[start:]


def in_english(edit: Edit) -> Error:
    def error(good: Translation, chance: random.Random) -> Translation | None:
        text = good.text_in("en")
        if (edited := edit(text, chance)) is None:
            return None
        side = "source" if good.source_language == "en" else "target"
        return good._replace(**{side: fix_article(edited, text)})

    return error


def in_target(tables: dict[str, str]) -> Error:
    edits = {
        language: replacing(stand_ins(table), spaced=language != "zh")
        for language, table in tables.items()
    }

    def error(good: Translation, chance: random.Random) -> Translation | None:
        edit = edits.get(good.target_language)
        edited = edit(good.target, chance) if edit else None
        return None if edited is None else good._replace(target=edited)

    return error


def swapping(table: str) -> Error:
    return in_english(replacing(stand_ins(table)))


def reverse_roles(text: str, chance: random.Random) -> str | None:
    peers = stand_ins(f"{COUNTRIES}, {PEOPLE}, {PARTIES}")
    places = list(finder(tuple(peers)).finditer(text))
    if len(places) != 2 or places[1][0] not in peers[places[0][0]]:
        return None
    first, second = places
    # Members of a list share one role, so exchanging them changes nothing.
    if re.search(r"\b(and|or|nor|with|as well as)\b|[,&/]", text[first.end() : second.start()]):
        return None
    return splice(splice(text, second, first[0]), first, second[0])


def change_gender(good: Translation, chance: random.Random) -> Translation | None:
    stated = STATED_GENDER.get(good.foreign_language)
    if not stated or not re.search(stated, good.text_in(good.foreign_language)):
        return None
    return swapping(f"{GENDERED}, He She")(good, chance)


def change_modal(text: str, chance: random.Random) -> str | None:
    if re.search(r"\b(not|never|no)\b|n['’]t|\?|\b(the|a|political|free) (will|can)\b", text):
        return None
    return replacing({modal: [other] for modal, other in MODALS.items()})(text, chance)


def negate_source(good: Translation, chance: random.Random) -> Translation | None:
    """Make the source say the opposite, so that the target is untouched human text."""
    if good.source_language != "en":
        return None
    affirmed = {"didn't": "did", "isn't": "is", "wasn't": "was", "won't": "will", "cannot": "can"}
    denied = {"is": "isn't", "was": "wasn't", "are": "aren't", "were": "weren't", "will": "won't"}
    negative = re.search(r"\b(not|never|no|cannot)\b|n['’]t", good.source)
    changes = affirmed if negative else denied
    return in_english(replacing({old: [new] for old, new in changes.items()}))(good, chance)


def drop_clause(good: Translation, chance: random.Random) -> Translation | None:
    """Drop a closing clause of a quarter to a half of the target, leaving a whole sentence."""
    openers = CLAUSE_OPENERS[good.target_language]
    start = f"，(?:{openers})" if good.target_language == "zh" else rf", (?:{openers})\b"
    clause = re.search(start + r"[^,，.。\"“”»]+(?=[.。]$)", good.target)
    if not clause or not 0.25 <= len(clause[0]) / len(good.target) <= 0.5:
        return None
    return good._replace(target=splice(good.target, clause, ""))


_AFFIXED = ", ".join(
    f"{word} {prefix}{word}"
    for prefix, words in NEGATING_PREFIXES.items()
    for word in words.split()
)

CRITICAL_ERRORS: dict[str, Error] = {
    "antonym, English": swapping(ANTONYMS["en"]),
    "antonym, other languages": in_target(
        {language: table for language, table in ANTONYMS.items() if language != "en"}
    ),
    "unit or currency": swapping(UNITS),
    "weekday or month": in_target(DATES),
    "number in words": swapping(NUMBER_WORDS),
    "country or person": swapping(f"{COUNTRIES}, {PEOPLE}"),
    "reversed roles": in_english(reverse_roles),
    "gender": change_gender,
    "modal verb": in_english(change_modal),
    "negation by affix": swapping(_AFFIXED),
    "negation in the source": negate_source,
    "dropped clause": drop_clause,
}


class Setting(NamedTuple):
    """A good translation, and its place among the translations of a corpus in one direction."""

    corpus: Sequence[Translation]
    line: int

    @property
    def good(self) -> Translation:
        return self.corpus[self.line]


def joined(texts: Sequence[str], language: str) -> str:
    return ("" if language == "zh" else " ").join(texts)


def opening(good: Translation, share: float) -> str:
    units = list(good.target) if good.target_language == "zh" else good.target.split()
    return joined(units[: max(1, round(len(units) * share))], good.target_language)


def strangers(setting: Setting, chance: random.Random, count: int) -> list[str]:
    """Draw targets from other articles."""
    lines = chance.sample(range(len(setting.corpus)), count)
    return [setting.corpus[line].target for line in lines if abs(line - setting.line) > 100]


def unrelated(setting: Setting, chance: random.Random) -> str:
    length = len(setting.good.target)
    return min(strangers(setting, chance, 50), key=lambda text: abs(len(text) - length))


def neighbour(setting: Setting, chance: random.Random) -> str:
    return setting.corpus[setting.line - 1].target


def looping(setting: Setting, chance: random.Random) -> str:
    """Start well, then repeat the last few words, as a stuck decoder does."""
    start, stuck = (opening(setting.good, share) for share in (0.4, 0.6))
    loop = [stuck.removeprefix(start).strip()] * chance.randint(4, 9)
    return joined([stuck, *loop], setting.good.target_language)


def padded(setting: Setting, chance: random.Random) -> str:
    extra = strangers(setting, chance, 10)[:2]
    return joined([setting.good.target, *extra], setting.good.target_language)


PLAIN_FAILURES: dict[str, Callable[[Setting, random.Random], str]] = {
    "empty": lambda setting, chance: "",
    "copied source": lambda setting, chance: setting.good.source,
    "unrelated sentence": unrelated,
    "neighbouring sentence": neighbour,
    "looping": looping,
    "first third only": lambda setting, chance: opening(setting.good, 1 / 3),
    "padded": padded,
}
