import pytest

from refree.checks.segment import literals
from tests.checks.findings import of_pair


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("See https://a.org/help.", "https://a.org/help を参照。"),
        ("See https://a.org/help/", "Katso https://a.org/help:sta"),
        ("See https://a.org/en-US/help", "Siehe https://a.org/de/help"),
        ("See https://en.wikipedia.org/wiki/Cat", "Siehe https://de.wikipedia.org/wiki/Katze"),
        ("Write to help@a.org.", "请写信至help@a.org。"),
        ("Use --dry-run or `git add`", "Nutze „--dry-run“ oder „git add“"),
        ("He left --and never came back", "Er ging – und kam nie zurück"),
        ("On and/or off, e.g. 3/4/25", "An oder aus, z. B. 4.3.25"),
        ("pro_perties", "Ei_genschaften"),
        ('<a href="%{url}">Go</a>', '<a href="%{url}">Los</a>'),
    ],
)
def test_what_is_kept_or_is_prose(source, target):
    assert of_pair(literals.CHECK, source, target) == ""


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("See www.a.org/a", "Siehe dort", "error: the target lacks `www.a.org/a`"),
        ("See www.a.org/a", "Siehe www.a.org/ab", "error: `www.a.org/a` became `www.a.org/ab`"),
        ('<a href="/terms">', '<a href="/agb">', "error: `/terms` became `/agb`"),
        ("Use --force", "Nutze –force", "error: the target lacks `--force`"),
        ("Use --all", "Nutze --alle", "error: `--all` became `--alle`"),
        ("Edit /etc/hosts", "Ändere /usw/hosts", "error: `/etc/hosts` became `/usw/hosts`"),
        ("Edit setup.cfg", "Ändere aufbau.cfg", "error: `setup.cfg` became `aufbau.cfg`"),
        ("Call open()", "Rufe oeffne() auf", "error: `open()` became `oeffne()`"),
        ("Set `max_size`", "Setze `max_wert`", "error: `max_size` became `max_wert`"),
        ("Set MAX_SIZE", "Setze MAX_WERT", "warning: `MAX_SIZE` became `MAX_WERT`"),
        ("you@a.org", "du@a.org", "warning: `you@a.org` became `du@a.org`"),
    ],
)
def test_what_is_changed(source, target, message):
    assert of_pair(literals.CHECK, source, target) == message
