import pytest
from helpers import write

import cws
from cws.text.wordlists import parse_entry, read_user_dictionary, read_words


@pytest.mark.parametrize(
    ("line", "word", "frequency"),
    [
        ("云计算", "云计算", ""),
        ("云计算 5 NZ", "云计算", "5"),
        ("云计算 nz", "云计算", ""),
        ("云计算　5", "云计算", "5"),
        ("云计算\t\tmine", "云计算", ""),
        ("字符串 \t 395499", "字符串", "395499"),
        ("Buenos Aires", "Buenos Aires", ""),
        ("华为 Mate", "华为 Mate", ""),
        ("iPhone X", "iPhone X", ""),
        ("Windows 11", "Windows", "11"),
        ("Windows 11\t", "Windows 11", ""),
        ("360", "360", ""),
        ("iPhone 15 Pro", "iPhone 15 Pro", ""),
        ("AI 100 N", "AI", "100"),
        ("石墨烯 100\tn", "石墨烯", "100"),
        ("石墨烯 nz 1024", "石墨烯", "1024"),
        ("石墨烯 100 nz1", "石墨烯", "100"),
        ('"甲,""乙"""\t3', '甲,"乙"', "3"),
    ],
)
def test_lines_as_people_write_them(line, word, frequency):
    assert parse_entry(line) == (word, frequency)


def test_a_file_from_windows(tmp_path):
    path = write(tmp_path / "d", "\ufeff甲乙 3 n\r\n\r\n丙丁\t0\r\n甲乙 0\r\n丙丁")
    assert read_user_dictionary(path) == {"甲乙": False, "丙丁": True}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("甲乙\n".encode("utf-16"), "line 1.*UTF-8"),
        ("好\n甲乙,3,n", "line 2.*CSV"),
        ("甲乙,\r\n", "CSV"),
        ("甲乙,n", "CSV"),
        ("长" * 256, "limit of 255"),
        ("甲乙 0\n" * 101, "frequency 0"),
    ],
)
def test_doubtful_dictionaries_are_refused(content, cause, tmp_path):
    with pytest.raises(cws.InputError, match=cause):
        read_user_dictionary(write(tmp_path / "d", content))


def test_other_lists_ignore_frequency():
    assert read_words(["甲乙 0"] * 101) == ["甲乙"] * 101


def test_invisible_characters_around_an_entry_are_dropped(tmp_path):
    assert read_words(write(tmp_path / "d", "甲乙\u200b\n\u200e丙丁 3\n\u200b")) == ["甲乙", "丙丁", "\u200b"]


def test_entries_in_memory():
    entries = ["Windows 11", "维生素 C", "云计算 5 n", "AI 0", ("甲 乙", 0, "n"), ("丙 2",)]
    expected = {"Windows 11": True, "维生素 C": True, "云计算": True, "AI": False, "甲 乙": False, "丙 2": True}
    assert read_user_dictionary(entries) == expected
