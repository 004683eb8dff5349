"""Word lists in jieba's format: `word [frequency] [tag]` on each line."""

import os
import re
from collections.abc import Iterable, Iterator

from cws.errors import InputError
from cws.files import StrPath
from cws.notices import notify
from cws.text.streams import ALWAYS_UTF8, display_name, fault, read_lines

# A path, or any iterable of entries and `os.PathLike` paths. A string in an iterable is an entry.
WordSource = StrPath | Iterable[StrPath]

MAX_ENTRY_LENGTH = 255
# The tags of jieba and of Peking University's corpus.
KNOWN_TAGS = frozenset(
    "a ad ag an b bg c d df dg e eng f g h i j k l m mg mq n ng nr nrf nrfg nrg nrt ns nt nw nx nz o p q r rg rr rz "
    "s t tg u ud ug uj ul uv uz v vd vg vi vn vq w x xc y yg z zg per loc org time".split()
)
_FREQUENCY = re.compile(r"[0-9]+(?:\.[0-9]+)?(?:[eE]\+?[0-9]+)?|[0-9]{1,3}(?:,[0-9]{3})+")
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*[",](?:[^"]|"")*)"')  # spreadsheets quote such cells
_CSV_ROW = re.compile(r"[^,;]*[^\x00-\x7f][^,;]*([,;])(?:[0-9]+(?:\1[A-Za-z]*)?|\1[A-Za-z]*)")


def parse_entry(line: str) -> tuple[str, str]:
    """Split a line into its word and its frequency, which may be empty."""
    if "\t" in line.lstrip():
        cell, *rest = (field.strip() for field in line.lstrip().split("\t"))
        quoted = _QUOTED_CELL.fullmatch(cell)
        frequency = next((field for field in " ".join(rest).split() if _FREQUENCY.fullmatch(field)), "")
        return " ".join((quoted[1].replace('""', '"') if quoted else cell).split()), frequency
    fields = line.split()
    if len(fields) < 2:
        return "".join(fields), ""
    last, is_ascii_phrase = fields[-1], fields[-2].isascii()
    if len(fields) > 2 and last.isascii() and last.isalpha() and _FREQUENCY.fullmatch(fields[-2]):
        return " ".join(fields[:-2]), fields[-2]
    if _FREQUENCY.fullmatch(last):
        return " ".join(fields[:-1]), last
    # A lone capital is more likely part of a name (Vitamin C, iPhone X) than a tag.
    is_tag = last.lower() in KNOWN_TAGS and not (
        is_ascii_phrase and last not in KNOWN_TAGS and (len(last) == 1 or last.istitle())
    )
    return " ".join(fields[:-1] if is_tag else fields), ""


def _sources(source: WordSource) -> Iterator[tuple[str, Iterable[str]]]:
    items = [source] if isinstance(source, str | os.PathLike) else list(source)
    is_path = isinstance(source, str)
    for item in items:
        if is_path or not isinstance(item, str):
            yield display_name(item), read_lines(item, ALWAYS_UTF8)
    if not is_path:
        yield "the word list", (item.removeprefix("\ufeff") for item in items if isinstance(item, str))


def _entries(name: str, lines: Iterable[str]) -> Iterator[tuple[int, str, str, str]]:
    for number, line in enumerate(lines, 1):
        word, frequency = parse_entry(line)
        if len(word) > MAX_ENTRY_LENGTH:
            raise fault(
                name,
                number,
                f"the entry is longer than the limit of {MAX_ENTRY_LENGTH} characters; put one word on each line",
            )
        if "\0" in word:
            raise fault(name, number, "the entry holds a NUL, as UTF-16 text does; save the file as UTF-8")
        if ("," in word or ";" in word) and _CSV_ROW.fullmatch(word):
            raise fault(
                name, number, "this looks like a row of CSV; separate word, frequency and tag with spaces or tabs"
            )
        if word:
            yield number, line, word, frequency


def read_words(source: WordSource) -> list[str]:
    """Return the words of a list, whatever their frequencies and tags."""
    return [word for name, lines in _sources(source) for _, _, word, _ in _entries(name, lines)]


def read_user_dictionary(source: WordSource) -> dict[str, bool]:
    """Map each entry to True, or to False if frequency 0 forbids it. A later line overrides an earlier one."""
    allowed = {}
    for name, lines in _sources(source):
        count = zeros = 0
        doubtful = []
        for number, line, word, frequency in _entries(name, lines):
            is_zero = bool(frequency) and not frequency.strip("0.")
            allowed[word] = not is_zero
            count, zeros = count + 1, zeros + is_zero
            if (
                frequency
                and word[-1].isascii()
                and not is_zero
                and "\t" not in line
                and line.rstrip().endswith(frequency)
            ):
                doubtful.append((number, word, frequency))
        if count > 100 and zeros * 2 > count:
            raise InputError(
                f"{name}: {zeros} of {count} entries have frequency 0, which forbids a word; "
                "if it means 'not counted', keep only the first column"
            )
        if doubtful:
            number, word, frequency = doubtful[0]
            others = f" (and {len(doubtful) - 1} more like it)" if len(doubtful) > 1 else ""
            notify(
                f"{name}, line {number}: read as {word!r} with frequency {frequency}{others}; "
                "if the number is part of the entry, put a tab after it"
            )
    return allowed
