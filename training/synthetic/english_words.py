"""English words that contrast with each other, and wordings that mean the same.

Commas separate groups, and an underscore stands for a space.
"""

CONTRASTS = {
    "time": """
        Monday Tuesday Wednesday Thursday Friday Saturday Sunday,
        January February March April June July August September October November December,
        today tomorrow yesterday, morning evening afternoon, day week month year hour,
        days weeks months years hours minutes seconds, daily weekly monthly annually hourly,
        summer winter spring autumn, before after, before during, until after, since until,
        earlier later, early late, last next, previous next, always never sometimes, often rarely,
        usually rarely, already not_yet, still no_longer, now later, immediately later,
        temporarily permanently, temporary permanent, past future, earliest latest, ago from_now
    """,
    "quantity": """
        two three four five six seven eight nine ten twelve twenty thirty fifty,
        first second third fourth last, hundred thousand million billion, once twice,
        hundreds thousands millions dozens, half a_third a_quarter, double triple,
        all some no, all most, many few, most few, both neither, every one, each one, more less,
        more fewer, at_least at_most, at_least up_to, more_than less_than exactly, over under,
        everyone someone nobody, everything something nothing, minimum maximum, only also,
        completely partly, fully partially, slightly greatly, almost more_than, several all,
        miles kilometres metres feet, pounds kilograms grams, dollars euros cents, mg ml,
        majority minority, too_much too_little, enough too_little
    """,
    "modal": """
        must may, must can, should may, should must_not, will might, will may, can must,
        could must, must_not need_not, cannot need_not, can't needn't, have_to may, has_to may,
        need_to can, needs_to can, required optional, required allowed, mandatory voluntary,
        probably certainly, possibly definitely, likely certain, allowed forbidden,
        recommended required, may must, might will, would might
    """,
    "relation": """
        with without, if unless, because although, because_of despite, and or, for against,
        above below, inside outside, to from, into out_of, including excluding, on off, up down,
        instead_of as_well_as, except including, behind in_front_of, near far_from, so although
    """,
    "person": """
        he she, his her my your their our, him them me us, I we they, himself herself,
        you they, we you, He She, man woman, men women, boy girl
    """,
    "opposite": """
        increase decrease, increase reduce, increased reduced, increases reduces, rise fall,
        rose fell, rising falling, higher lower, highest lowest, high low, larger smaller,
        large small, longer shorter, faster slower, better worse, best worst, open close,
        opened closed, enable disable, enabled disabled, show hide, shown hidden, add remove,
        added removed, allow block, allowed blocked, accept reject, accepted rejected,
        start stop, started stopped, begin end, began ended, buy sell, bought sold, send receive,
        sent received, win lose, won lost, import export, upload download, lock unlock,
        connect disconnect, install uninstall, save delete, saved deleted, keep discard,
        include exclude, included excluded, positive negative, public private, safe dangerous,
        online offline, success failure, succeeded failed, confirm deny, confirmed denied,
        support oppose, supported opposed, improve worsen, improved worsened, prevent cause,
        severe mild, acute chronic, arrive leave, arrived left, remember forget, lend borrow,
        incoming outgoing, input output, internal external, manually automatically, new old,
        cheap expensive, easy difficult, hot cold, love hate, agree refuse, agreed refused
    """,
    "family": """
        father mother uncle, brother sister cousin, son daughter nephew, husband wife,
        parents children, grandfather grandmother
    """,
    "colour and direction": """
        red green blue yellow black white, north south east west, left right,
        northern southern eastern western, top bottom, forward backward
    """,
}

SYNONYMS = """
    have_to need_to, has_to needs_to, cannot can't, do_not don't, does_not doesn't,
    did_not didn't, is_not isn't, will_not won't, it_is it's, I_am I'm, you_are you're,
    before prior_to, because_of due_to owing_to, although even_though, unless except_if,
    about approximately roughly, almost nearly, at_least no_less_than,
    only just, often frequently, usually normally generally,
    rarely seldom, immediately right_away at_once, currently at_present, now at_this_time,
    however nevertheless, therefore thus, many a_lot_of numerous, several a_number_of,
    every each, everyone everybody, someone somebody, maybe perhaps, may might, big large,
    small little, start begin, started began, stop halt, buy purchase, bought purchased,
    need require, needs requires, needed required, show display, shows displays, shown displayed,
    showed demonstrated, choose select pick, chosen selected, allow permit, allowed permitted,
    delete erase, deleted erased, change modify alter, changed modified, enable turn_on activate,
    disable turn_off deactivate, enabled turned_on, disabled turned_off, try attempt, help assist,
    get obtain, use utilize, said stated, told informed, increased rose,
    decreased declined, reduce lower, reduced lowered, important significant, difficult hard,
    easy simple, quickly rapidly, enough sufficient, whole entire, main primary,
    people individuals, children kids, doctor physician, disease illness, drug medicine,
    company firm, country nation, problem issue, problems issues, error mistake, car automobile,
    photo picture, photos pictures, app application, apps applications, site website,
    sites websites, movie film, job occupation, found discovered, happened occurred,
    happen occur, continue go_on, finish complete, finished completed, check verify,
    provide supply, keep retain, remain stay, seems appears, think believe, want wish,
    annually every_year, daily every_day, twice two_times, half 50%, couldn't was_unable_to,
    unavailable not_available, impossible not_possible, unknown not_known, invalid not_valid,
    incorrect wrong, never at_no_time, without with_no, during in_the_course_of, until till,
    two 2, three 3, four 4, five 5, six 6, seven 7, eight 8, ten 10, twelve 12, percent per_cent
"""

PHRASE_OPENERS = """
    in on at with without for from during after before within until by because if when while unless
    but and although which except
"""
NEGATIONS = "not no never nothing nobody none neither nor cannot"


def stand_ins(table: str) -> dict[str, list[str]]:
    """Return, for each entry of a table, the other entries of its groups."""
    found: dict[str, list[str]] = {}
    for group in table.split(","):
        entries = [entry.replace("_", " ") for entry in group.split()]
        for entry in entries:
            found.setdefault(entry, []).extend(other for other in entries if other != entry)
    return found
