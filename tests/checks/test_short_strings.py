import pytest

from refree.checks.segment import untranslated, wrong_language
from tests.checks.findings import of_pair


@pytest.mark.parametrize(
    ("label", "langs", "severity"),
    [
        ("Billing Address", "en-de", "error"),
        ("Shipping Address", "en-fr", "error"),
        ("Terms of Service", "en-es", "error"),
        ("Delete Account", None, "warning"),
        ("Delete Files", "en-is", "error"),
        ("Notifications", "en-de", "warning"),
        ("Installation", "en-es", "warning"),
        ("Status", "en-ja", "warning"),
        ("Notifications", "en-fr", ""),
        ("Installation", "en-de", ""),
        ("Status", "en-de", ""),
        ("Server Name", "en-de", ""),
        ("Version", "en-sv", ""),
        ("GitHub", "en-de", ""),
        ("Google Drive", "en-ru", ""),
        ("Berlin", "en-fr", ""),
        ("Billing Address", "en-en-GB", ""),
        ("Message", "fr-de", ""),
    ],
)
def test_a_copied_label(label, langs, severity):
    assert of_pair(untranslated.CHECK, label, label, langs=langs).partition(":")[0] == severity


@pytest.mark.parametrize(
    ("source", "target", "langs", "is_wrong"),
    [
        ("Invalid spelling", "Orthographe non valide", "en-fr", False),
        ("Certificate policy", "प्रमाणपत्र नीति मानचित्रण", "en-hi", False),
        ("Suggested contacts", "連絡先候補", "en-ja", False),
        ("Advanced network settings", "高级网络设置选项", "en-ja", True),
        ("Invalid path", "something went wrong with this", "en-fr", True),
        ("Save changes", "Сохранить", "en-fr", True),
    ],
)
def test_the_language_of_a_short_string(source, target, langs, is_wrong):
    assert bool(of_pair(wrong_language.CHECK, source, target, langs=langs)) == is_wrong
