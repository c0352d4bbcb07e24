"""What a network reads of a segment, and the way back to the user's text."""

import random

import pytest

from refree.text.cleaning import clean_pair
from refree.text.sentences import sentences

USUAL = {"Paris", "NATO", "we", "ship", "to", "the", "it", "said"}


def cleaned(text, other=None):
    return clean_pair(text, text if other is None else other, lambda word: word not in USUAL)[0]


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ('<!-- wp:p {"a":1} -->\n<p class="x">Go <b>home</b>.</p>', "Go home."),
        ('[vc_row][vc_column width="1/2"]Go.[/vc_column][/vc_row]', "Go."),
        ("<ul><li>Gloves</li><li>Boots</li></ul>", "Gloves\n\nBoots"),
        ("<style>p { color: red }</style>Go<br/>now", "Go\nnow"),
        ("**Read** the *new* [guide](https://example.org/a).", "Read the new guide."),
        ("Caf&#233; &amp;amp; t&eacute;&nbsp;&lt;b&gt;now&lt;/b&gt;", "Café & té now"),
        ("\u200fco\u00adop\u200berate\u202c\ufeff", "cooperate"),
        ("  Save \t &As (&A)", "Save As"),
        ("%s, %1$d, %(n)s, {0}, {{ a }}, ${b}, %name%, $1, :attribute", "X, " * 8 + "X"),
        ("{n, plural, one {# file} other {# files in {dir}}} left", "X files in X left"),
        ("WE SHIP IT TO PARIS. THE NATO SAID", "We ship it to Paris. The NATO said"),
        ("He said: WE SHIP IT, and left.", "He said: we ship it, and left."),
    ],
)
def test_only_the_wording_is_left(text, plain):
    assert cleaned(text).text == plain


@pytest.mark.parametrize(
    "text",
    [
        "Usage: copy <file> [option]",
        "100% sure, 50%off, 2 * 3 * 4, a < b > c",
        "R&D at AT&T, see ?a=1&b=2",
        "The WHO and the US agree.",
        "WHO の発表",
        "می\u200cرود",
        "<b></b>",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert cleaned(text).text == text


def test_a_price_is_no_variable():
    assert cleaned("It costs $5.", "Es kostet 5 $.").text == "It costs $5."


def test_emphasis_that_the_other_side_lacks_stays():
    assert cleaned("**Los!**", "Go!").text == "**Los!**"


def test_every_word_leads_back_to_its_own_characters():
    draw = random.Random(0)
    noise = ["<b>", "</b>", "\u200e", "&nbsp;", "  ", "<!-- a -->", "\n", "<br/>"]
    for _ in range(200):
        words = [f"w{number}" for number in range(draw.randint(1, 6))]
        text = " ".join("".join(draw.choices(noise, k=2)) + word for word in words)
        plain = cleaned(text)
        for word in words:
            start = plain.text.index(word)
            assert text[slice(*plain.original(start, start + len(word)))] == word


@pytest.mark.parametrize(
    "parts",
    [
        ["Dr. Smith paid 3.5 euros, e.g. for tea."],
        ['He said: "Go.', 'Now."', "Then he left."],
        ["Il a dit : « Non. »", "Am 3. Mai kam er."],
        ["他来了。", "她说：“好。”", "我们走了！"],
        ["هل أتى؟", "نعم أتى.", "यह है।", "वह है।"],
        ["1. Open it.", "2. Close it! 😀"],
        ["One line\nWrapped once"],
        ["วันนี้อากาศดีมากและฉันอยากออกไปเดินเล่น", "แต่ฉันต้องทำงานให้เสร็จก่อน"],
        [""],
    ],
)
def test_sentences(parts):
    text = " ".join(parts)
    assert [text[start:end] for start, end in sentences(text)] == parts


def test_the_lines_of_a_list_are_sentences():
    assert sentences("Gloves\nBoots\nA hat,\nor a cap") == [(0, 6), (7, 12), (13, 28)]
