"""Informal address in a job that is mostly formal, or the reverse: du and Sie, tu and vous."""

import re
from collections.abc import Iterator

from refree.checks.check import Fault, quoted
from refree.checks.job.check import Job, JobCheck
from refree.checks.shared.scripts import is_unspaced

# The informal pronouns and the formal ones. A capital must be there. A word marked * has other
# senses, such as "she" or "his", and counts only where an English source leaves no doubt.
_PRONOUNS = {
    "bg": (
        "теб тебе твой твоя твоят твоята твоето твоите",
        "вие вас ваш вашия вашата вашето вашите",
    ),
    "ca": ("tu teu teva teus teves", "vostè vós vostre vostra vostres"),
    "cs": ("tě tebe tobě tvůj tvoje tvá tvé tvého", "vy vás vám váš vaše vaši vašeho vašem"),
    "de": (
        "du dich dir dein deine deinem deinen deiner deines",
        "Sie* Ihnen* Ihr* Ihre* Ihrem* Ihren* Ihrer* Ihres*",
    ),
    "el": ("εσύ εσένα σου", "εσείς εσάς σας"),
    "es": ("tú tu tus te ti contigo tuyo tuya", "usted su* sus*"),
    "et": ("sina sinu sul sulle sind", "teie teil teile teid"),
    "fr": ("tu te toi ta tes ton*", "vous votre vos"),
    "hi": ("तुम तुम्हें तुम्हारा तुम्हारी तुम्हारे", "आप आपको आपका आपकी आपके आपने"),
    "hr": ("tebe tebi tvoj tvoja tvoje", "vas vam vaš vaša vaše"),
    "id": ("kamu", "anda"),
    "it": ("tu ti tuo tua tuoi tue", "Lei* suo* sua* suoi* sue*"),
    "nl": ("je jij jou jouw", "u* uw"),
    "pt": ("tu teu tua teus tuas contigo", "você"),
    "ro": ("tu tău ta tale tăi îți", "dumneavoastră dvs vă"),
    "ru": (
        "ты тебя тебе тобой твой твоя твоё твое твои твоего твоей твоих твою",
        "вы вас вам вами ваш ваша ваше ваши вашего вашей ваших вашу вашем",
    ),
    "sk": ("ťa teba tebe tvoj tvoja tvoje", "vy vás vám váš vaša vaše"),
    "tr": ("sen seni sana senin", "siz sizi size* sizin"),
    "uk": ("ти тебе тобі твій твоя твоє твої", "ви вас вам вами ваш ваша ваше ваші вашого"),
    "zh": ("你", "您"),
}
_STYLES = ("informal", "formal")
_SECOND_PERSON = re.compile(r"\byou(?:rs?)?\b", re.IGNORECASE)
_THIRD_PERSON = re.compile(r"\b(?:s?he|his|her|its?|they|them|their)\b", re.IGNORECASE)
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n>\"„“»«])\W*$")


def find(job: Job) -> Iterator[Fault]:
    if job.target_language not in _PRONOUNS:
        return
    uses = [_uses(job, pronouns) for pronouns in _PRONOUNS[job.target_language]]
    if not all(uses):
        return
    # In a tie, the style that comes first wins.
    odd, usual = sorted((0, 1), key=lambda style: (len(uses[style]), -min(uses[style])))
    example_row, example = next(iter(uses[usual].items()))
    others = "1 segment is" if len(uses[usual]) == 1 else f"{len(uses[usual]):,} segments are"
    for row, match in uses[odd].items():
        message = (
            f"{quoted([match[0]])} is {_STYLES[odd]}, and {others} {_STYLES[usual]}, "
            f"as {quoted([example[0]])} at {job.place(example_row)}"
        )
        yield Fault(row, message, target=[match.span()])


def _uses(job: Job, pronouns: str) -> dict[int, re.Match[str]]:
    """Return the first of the pronouns in each row that has one."""
    doubtful = {word[:-1].lower() for word in pronouns.split() if word.endswith("*")}
    pattern = _pattern(pronouns.replace("*", "").split())
    uses = {}
    for row, target in enumerate(job.targets):
        for match in pattern.finditer(target):
            if match[0].lower() not in doubtful or _addresses_reader(match, job.sources[row]):
                uses[row] = match
                break
    return uses


def _pattern(words: list[str]) -> re.Pattern[str]:
    if is_unspaced(words[0]):
        # 迷你 is "mini".
        return re.compile(f"(?<!迷){words[0]}")
    choices = "|".join(dict.fromkeys([*words, *map(str.capitalize, words)]))
    # A hyphen may follow a verb, as in "voulez-vous", but "rendez-vous" is a noun.
    return re.compile(rf"(?<![\w%$&{{/.·\\])(?:{choices})(?<!endez-vous)(?![\w\u0900-\u0963-])")


def _addresses_reader(match: re.Match[str], source: str) -> bool:
    if match[0].istitle() and not _SENTENCE_START.search(match.string[: match.start()][-20:]):
        return True
    return bool(_SECOND_PERSON.search(source)) and not _THIRD_PERSON.search(source)


CHECK = JobCheck(
    flag="mixed-address",
    message="the form of address differs from that of most of the job",
    find=find,
)
