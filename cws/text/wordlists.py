"""Word lists in jieba's format: `word [frequency] [tag]` on each line."""

import re
import string
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from cws.errors import InputError
from cws.files import StrPath, is_path
from cws.notices import notify
from cws.text.streams import ALWAYS_UTF8, display_name, fault, read_lines

# A path, or any iterable of entries and `os.PathLike` paths. An entry is a string, or (word, frequency, ...).
WordSource = StrPath | Iterable[StrPath | tuple[Any, ...]]

MAX_ENTRY_LENGTH = 255
# The tags of jieba and of Peking University's corpus.
KNOWN_TAGS = frozenset(
    "a ad ag an b bg c d df dg e eng f g h i j k l m mg mq n ng nr nrf nrfg nrg nrt ns nt nw nx nz o p q r rg rr rz "
    "s t tg u ud ug uj ul uv uz v vd vg vi vn vq w x xc y yg z zg per loc org time".split()
)
_FREQUENCY = re.compile(r"[0-9]+(?:\.[0-9]+)?(?:[eE]\+?[0-9]+)?|[0-9]{1,3}(?:,[0-9]{3})+")
_TAG = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*[",](?:[^"]|"")*)"')  # spreadsheets quote such cells
_CSV_ROW = re.compile(r"[^,;]*[^\x00-\x7f][^,;]*([,;])(?:[0-9]+(?:\1[A-Za-z]*)?|\1[A-Za-z]*|[a-z]{0,2})")
_IN_MEMORY = "the word list"
_CAPITALS = frozenset(string.ascii_uppercase)
_UNSEEN = "\u200b\u200e\u200f\u2060\ufeff"  # these come along with words pasted from the web


def parse_entry(line: str) -> tuple[str, str]:
    """Split a line into its word and its frequency, which may be empty."""
    if "\t" in line.lstrip():
        cell, *rest = (field.strip() for field in line.lstrip().split("\t"))
        quoted = _QUOTED_CELL.fullmatch(cell)
        fields = (quoted[1].replace('""', '"') if quoted else cell).split()
        frequency = next((field for field in " ".join(rest).split() if _FREQUENCY.fullmatch(field)), "")
        is_mixed = any(rest) and not frequency and len(fields) > 1 and not fields[-2].isascii()  # 石墨烯 100<tab>n
        if is_mixed and _FREQUENCY.fullmatch(fields[-1]):
            frequency = fields.pop()
        return " ".join(fields), frequency
    fields = line.split()
    if len(fields) < 2:
        return "".join(fields), ""
    last = fields[-1]
    if _FREQUENCY.fullmatch(last):
        has_tag = len(fields) > 2 and fields[-2] in KNOWN_TAGS and not fields[-3].isascii()  # HanLP's order
        return " ".join(fields[: -1 - has_tag]), last
    has_frequency = len(fields) > 2 and bool(_FREQUENCY.fullmatch(fields[-2]))
    # After Latin text, a capitalised word is more likely part of a name than a tag: Vitamin C, iPhone 15 Pro.
    is_name = (
        last.istitle() and fields[-2 - has_frequency].isascii() and not (has_frequency and last.lower() in KNOWN_TAGS)
    )
    if is_name or not (_TAG.fullmatch(last) if has_frequency else last.lower() in KNOWN_TAGS):
        return " ".join(fields), ""
    return " ".join(fields[: -1 - has_frequency]), fields[-2] if has_frequency else ""


def _sources(source: WordSource) -> Iterator[tuple[str, Iterator[tuple[str, str]]]]:
    """Yield the name and the entries of each file, and then of the entries in memory."""
    if is_path(source):
        name = display_name(source)
        yield name, _entries(name, read_lines(source, ALWAYS_UTF8), in_file=True)
        return
    lines = []
    for item in source.items() if isinstance(source, Mapping) else source:
        if isinstance(item, tuple):
            lines.append("\t".join(map(str, item[:2])) + "\t")
        elif isinstance(item, str):
            lines.append(item)
        else:
            yield from _sources(item)
    yield _IN_MEMORY, _entries(_IN_MEMORY, lines, in_file=False)


def _may_be_whole(line: str, word: str, frequency: str) -> bool:
    """Say whether what was read as a frequency or a tag could be the entry's end: Windows 11, 维生素 C."""
    fields = [] if "\t" in line else line.split()
    if len(fields) < 2 or fields[:-1] != word.split() or fields[-2].isdecimal():
        return False
    return fields[-1] in _CAPITALS or (word[-1].isascii() and bool(frequency.strip("0.")))


def _flaw(word: str) -> str | None:
    if len(word) > MAX_ENTRY_LENGTH:
        return f"the entry is longer than the limit of {MAX_ENTRY_LENGTH} characters; put one word on each line"
    if "\0" in word:
        return "the entry holds a NUL, as UTF-16 text does; save the file as UTF-8"
    if ("," in word or ";" in word) and _CSV_ROW.fullmatch(word):
        return "this looks like a row of CSV; separate word, frequency and tag with spaces or tabs"
    return None


def _entries(name: str, lines: Iterable[str], *, in_file: bool) -> Iterator[tuple[str, str]]:
    doubtful = []
    for number, line in enumerate(lines, 1):
        word, frequency = parse_entry(line)
        if _may_be_whole(line, word, frequency):
            if in_file:
                rest = f"frequency {frequency}" if frequency else "a tag"
                doubtful.append(f"line {number}: read as {word!r} with {rest}")
            else:  # no file format applies, so "Windows 11" is one entry
                word, frequency = " ".join(line.split()), ""
        if flaw := _flaw(word):
            raise fault(name, number, flaw)
        if word:
            yield word.strip(_UNSEEN) or word, frequency
    if doubtful:
        others = f" (and {len(doubtful) - 1} more like it)" if len(doubtful) > 1 else ""
        notify(f"{name}, {doubtful[0]}{others}; if that is part of the entry, put a tab after it")


def read_words(source: WordSource) -> list[str]:
    """Return the words of a list, whatever their frequencies and tags."""
    return [word for _, entries in _sources(source) for word, _ in entries]


def read_user_dictionary(source: WordSource) -> dict[str, bool]:
    """Map each entry to True, or to False if frequency 0 forbids it. A later line overrides an earlier one."""
    allowed = {}
    for name, entries in _sources(source):
        count = zeros = 0
        for word, frequency in entries:
            is_zero = bool(frequency) and not frequency.strip("0.")
            allowed[word] = not is_zero
            count, zeros = count + 1, zeros + is_zero
        if count > 100 and zeros * 2 > count:
            raise InputError(
                f"{name}: {zeros} of {count} entries have frequency 0, which forbids a word; "
                "if it means 'not counted', keep only the first column"
            )
    return allowed
