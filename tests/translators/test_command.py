import pytest

from refree.errors import TranslatorError
from refree.translators.command import Command, split_command


@pytest.mark.parametrize(
    ("command", "windows", "words"),
    [
        (r'"C:\Program Files\mt.exe"', True, [r"C:\Program Files\mt.exe"]),
        (r'mt --model="D:\my models\" -u', True, ["mt", "--model=D:\\my models\\", "-u"]),
        (r"C:\Users\O'Neil\mt.exe \\host\C#", True, [r"C:\Users\O'Neil\mt.exe", r"\\host\C#"]),
        (r"""'/my tools/mt' a\ b "" #1""", False, ["/my tools/mt", "a b", "", "#1"]),
    ],
)
def test_a_command_is_split_as_its_platform_does(command, windows, words):
    assert split_command(command, windows=windows) == words


@pytest.mark.parametrize(("command", "message"), [('"mt', "Close its quotes"), (" ", "empty")])
def test_a_command_that_cannot_be_split_is_refused(command, message):
    with pytest.raises(TranslatorError, match=message):
        Command(command, timeout=1)
