import random

import pytest

from refree.checks.job import JOB_CHECKS, JOB_FLAGS, review_job
from refree.metadata import InlineCode, Metadata, PluralForm
from refree.records import MAX_CHARACTERS, Segment
from tests.helpers import ROOT


def messages(flag, rows, languages=("en", "de")):
    """Return the messages of one check by row. A row is two texts, and maybe its metadata."""
    segments = [Segment(*row[:2], metadata=row[2] if row[2:] else Metadata()) for row in rows]
    checks = [check for check in JOB_CHECKS if check.flag == flag]
    found = review_job(segments, "de.po:{}".format, checks=checks, languages=languages)
    return {row: finding.message for row, (finding,) in found.items()}


def test_the_rarer_translation_of_a_source_is_blamed():
    rows = [("Save", "Sichern"), ("Save", "Speichern"), ("Open", "Öffnen"), ("Save", "&speichern.")]
    assert messages("inconsistent-translation", rows) == {
        0: "the same source is translated as `Speichern` at de.po:1"
    }
    assert list(messages("inconsistent-translation", rows[:2])) == [1]


@pytest.mark.parametrize(
    ("one", "other", "is_justified"),
    [
        (Metadata(context="door"), Metadata(context="shop"), True),
        (Metadata(key="open"), Metadata(key="openShort"), True),
        (Metadata(key="menu.open"), Metadata(key="status.open"), True),
        (Metadata(max_length=5), Metadata(), True),
        (*(Metadata(plural=PluralForm(form, False, ())) for form in ("few", "many")), True),
        (Metadata(key="menu.open"), Metadata(key="toolbar.open"), False),
    ],
)
def test_a_file_can_justify_two_translations(one, other, is_justified):
    rows = [("Open", "Öffnen", one), ("Open", "Offen", other)]
    assert (not messages("inconsistent-translation", rows)) == is_justified


def test_a_label_may_agree_with_its_noun():
    assert not messages("inconsistent-translation", [("On", "Activé"), ("On", "Activées")])


def test_languages_are_compared_apart():
    segments = [
        Segment("Save", target, languages=("en", tag))
        for tag, target in [
            ("pt-BR", "Salvar"),
            ("pt-PT", "Guardar"),
            ("pt-BR", ""),
            ("pt-BR", "Gravar"),
        ]
    ]
    assert list(review_job(segments, str)) == [3]


def test_different_sources_with_one_translation():
    rows = [("Disable", "Aktivieren"), ("Enable", "Aktivieren"), ("Enable", "Aktivieren")]
    assert messages("same-translation", rows) == {0: "`Enable` at de.po:1 has the same translation"}
    assert messages("same-translation", [("Step 1", "Schritt 1"), ("Step 12", "Schritt 1")])


@pytest.mark.parametrize(
    "sources",
    [
        ("Folder", "Folders"),
        ("Log in", "Login"),
        ("Max size", "Maximum Size:"),
        ("Choose a file", "Please choose file"),
        ("Download", "Downloading…"),
    ],
)
def test_sources_that_differ_only_in_form_may_share_a_translation(sources):
    assert not messages("same-translation", [(source, "X") for source in sources])


FOLDERS = {
    "en": ["New folder", "Rename folder", "Delete folders", "Share this folder", "Help"],
    "de": [
        "Neuer Ordner",
        "Ordner umbenennen",
        "Unterordner löschen",
        "Verzeichnis teilen",
        "Hilfe",
    ],
    "ru": ["Новая папка", "Переименовать папку", "Удалить папки", "Отправить каталог", "Справка"],
    "zh": ["新建文件夹", "重命名文件夹", "删除文件夹", "共享此目录", "帮助"],
}


@pytest.mark.parametrize(("tag", "usual"), [("de", "Ordner"), ("ru", "папка"), ("zh", "文件夹")])
def test_a_term_that_lacks_its_usual_translation(tag, usual):
    rows = list(zip(FOLDERS["en"], FOLDERS[tag], strict=True))
    assert messages("inconsistent-term", rows, ("en", tag)) == {
        3: f"`folder` is translated with `{usual}` in 3 of 4 segments, as at de.po:0"
    }
    assert not messages("inconsistent-term", rows[1:], ("en", tag))


def test_the_other_word_of_a_phrase_is_not_the_terms_translation():
    verbs = [("Show", "Voir"), ("Hide", "Cacher"), ("Limit", "Limiter")]
    rows = [(f"{verb} memory usage", f"{verbe} la mémoire") for verb, verbe in verbs]
    assert not messages("inconsistent-term", [*rows, ("Usage", "Utilisation")], ("en", "fr"))


@pytest.mark.parametrize(
    ("tag", "usual", "odd"),
    [
        ("de", "Bitte prüfen Sie das.", "Prüfe dein Konto."),
        ("de", "Prüfe dein Konto.", "Sie haben Post."),
        ("fr", "Voulez-vous continuer ?", "Vérifie ton compte."),
        ("es", "Revisa tu cuenta.", "Revise su cuenta."),
        ("ru", "Проверьте ваш счёт.", "Проверь твой счёт."),
        ("zh", "请检查您的账户。", "请检查你的账户。"),
    ],
)
def test_the_rarer_form_of_address_is_blamed(tag, usual, odd):
    rows = [("Check your account.", target) for target in (odd, usual, usual)]
    found = messages("mixed-address", rows, ("en", tag))
    assert list(found) == [0] and "2 segments are" in found[0] and found[0].endswith("de.po:1")


@pytest.mark.parametrize(
    ("tag", "rows"),
    [
        ("de", [("You can.", "Du kannst."), ("They are gone.", "Sie sind weg. Ich sah sie.")]),
        ("fr", [("You can.", "Tu peux."), ("A meeting", "Un rendez-vous")]),
        ("es", [("You can.", "Tú puedes."), ("You saw his car.", "Viste su coche.")]),
    ],
)
def test_other_senses_of_a_pronoun_are_no_address(tag, rows):
    assert not messages("mixed-address", rows, ("en", tag))


def test_the_language_is_detected_if_not_given():
    rows = [
        ("You can save.", f"Jetzt {verb} die Datei speichern.")
        for verb in ("können Sie", "kannst du")
    ]
    assert list(messages("mixed-address", rows, None)) == [1]


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("Name: ", "Name:", "the target lacks the source's trailing space"),
        ("Name", " Name", "the target adds a leading space"),
        ("Done\n", "Fertig ", "the trailing line break became a space"),
        ("Name: ", "名前：", None),
        (": done", "\u00a0: fini", None),
        (" a ", " b\u00a0", None),
    ],
)
def test_spaces(source, target, message):
    assert messages("spaces", [(source, target)]).get(0) == message


def test_a_space_beside_an_inline_code_is_not_at_the_end():
    metadata = Metadata(source_codes=(InlineCode("1", "standalone", "%s", 5),))
    assert not messages("spaces", [("Open ", " öffnen", metadata)])


@pytest.mark.parametrize(
    ("tag", "source", "target", "message"),
    [
        ("de", "The file is gone.", "Die Datei ist weg", "the target lacks the final `.`"),
        ("de", "Delete it?", "Löschen.", "the final `?` became `.`"),
        ("de", "Name", "Name:", "the target adds a final `:`"),
        ("de", "Save as...", "Speichern unter", "the target lacks the final `...`"),
        ("es", "Delete it?", "Eliminar?", "the final `?` has no opening `¿`"),
        ("ja", "It is saved.", "保存しました.", "the final `.` is written `。` in `ja`"),
        ("el", "Delete it?", "Διαγραφή?", "the final `?` is written `;` in `el`"),
        ("de", "Save as...", "Speichern unter …", None),
        ("de", 'Say "yes."', "Sag „ja“.", None),
        ("de", "<b>It is gone.</b>", "<b>Es ist weg</b>.", None),
        ("de", "Do not use “..”", "„..“ geht nicht", None),
        ("de", "%d hr", "%d Std.", None),
        ("de", "Try again.", "Noch einmal!", None),
        ("fr", "Delete it?", "Supprimer\u202f?", None),
        ("es", "Delete it?", "¿Eliminar?", None),
        ("ja", "Delete it?", "削除しますか。", None),
        ("ja", "&Name:", "名前：(&N)", None),
        ("zh", "Loading...", "加载中……", None),
        ("el", "Delete it?", "Διαγραφή;", None),
        ("th", "The file is saved.", "บันทึกไฟล์แล้ว", None),
        ("hy", "Delete the file?", "Ջնջե՞լ ֆայլը։", None),
        ("hy", "The file is saved.", "Ֆայլը պահված է:", None),
        ("hi", "The file is saved.", "फ़ाइल सहेजी गई।", None),
        ("ar", "Delete it?", "هل تريد الحذف؟", None),
    ],
)
def test_final_punctuation(tag, source, target, message):
    assert messages("punctuation", [(source, target)], ("en", tag)).get(0) == message


@pytest.mark.parametrize("tag", ["de", "es", "ja", "hy"])
def test_any_text_is_checked_and_the_places_are_right(tag):
    chance = random.Random(0)
    pieces = [*" .?!:…\n)&_İß\ud800", "</b>", "du", "Sie", "folder", "Ordner", "文件", "%s", " "]
    texts = ["".join(chance.choices(pieces, k=chance.randrange(5))) for _ in range(600)]
    texts += [(unit * MAX_CHARACTERS)[:MAX_CHARACTERS] for unit in ("Sie ", "</b>", " .", "ab")]
    segments = list(map(Segment, texts[::2], texts[1::2]))
    found = review_job(segments, str, languages=("en", tag))
    assert found
    for row, findings in found.items():
        for finding in findings:
            assert finding.severity == "warning" and (finding.source or finding.target)
            assert all(one.text and one.text in segments[row].target for one in finding.target)


def test_the_manual_lists_every_flag():
    page = (ROOT / "docs" / "flags.md").read_text("utf-8")
    assert [flag for flag in JOB_FLAGS if f"| `{flag}` |" not in page] == []
