"""Small files in the shape of bug reports."""

import pytest

from tests.checks.findings import of_file
from tests.formats.documents import CASES

LETTERS = {"placeholders": "p", "tags": "t", "literals": "l", "untranslated": "u"}


@pytest.mark.parametrize(
    ("name", "langs", "expected"),
    [
        ("plural-de.po", None, "--"),
        ("plural-ar.po", None, "------"),
        ("printf-order.po", None, "p"),
        ("printf-order.tsv", None, "pp-"),
        ("symfony-percent.tsv", None, "ppppp-p"),
        ("laravel-drupal.tsv", None, "ppppp"),
        ("inttypes.po", None, "p--"),
        ("inline-added.xlf", None, "tttt"),
        ("spans.xlf", None, "-ttt"),
        ("phrase.mxliff", None, "--tt"),
        ("raw-html.xlf", None, "-t"),
        ("ept.tmx", None, "-"),
        ("ja-kanji.tsv", "en-ja", "-----"),
        ("fr-short.tsv", "en-fr", "-"),
        ("ui-strings.jsonl", "en-de", "ppppptpppp" + "llll-" + "uuuuuuu" + "---------u"),
        ("en-gb.po", None, "--"),
    ],
)
def test_each_row_has_its_flag(name, langs, expected):
    """`expected` has a letter for each row, or a dash for a row with no flag."""
    flags = [verdict.flags or ["-"] for verdict in of_file(CASES / name, langs)]
    assert "".join(LETTERS.get(flag, flag) for of_row in flags for flag in of_row) == expected
