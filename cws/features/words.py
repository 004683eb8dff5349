"""Columns derived from words, and the default template of each tagging task."""

import re
from functools import cache, lru_cache

from cws.corpus.table import Column
from cws.text.folding import width_and_script

DERIVED = ("folded", "first", "first two", "last", "last two", "shape")
_REPEATED = re.compile(r"(.)(?=\1)")


@cache
def _folding() -> dict[int, int]:
    digits = {ord(digit): ord("0") for digit in "0123456789０１２３４５６７８９"}
    return width_and_script() | digits


@cache
def _shape_letter(character: str) -> str:
    if character in "〇○零一二两三四五六七八九十百千万亿":
        return "n"
    if character.isdigit():
        return "0"
    return "A" if character.isupper() else "a" if character.islower() else "H" if character.isalpha() else "."


def _shape(word: str) -> str:
    """Sum up a word as its kinds of character, its length, and whether it is reduplicated."""
    kinds = _REPEATED.sub("", "".join(map(_shape_letter, word[:12])))
    return f"{kinds}{min(len(word), 6)}{'=' if len(set(word)) < len(word) else ''}"


def fold_word(word: str) -> str:
    return word.translate(_folding())


@lru_cache(1 << 16)  # the same words come back in every batch
def _derive(word: str) -> tuple[str, ...]:
    word = fold_word(word)
    return word, word[:1], word[:2], word[-1:], word[-2:], _shape(word)


def with_derived(columns: list[Column], task: str) -> list[Column]:
    """Append the `DERIVED` columns of the words, unless the task takes its columns as they are."""
    if task == "columns":
        return columns
    derived = zip(*map(_derive, columns[0].values), strict=True)
    return [*columns, *(Column(list(values), columns[0].ids) for values in derived)]


def column_count(given: int, task: str) -> int:
    return given if task == "columns" else given + len(DERIVED)


def default_template(given: int, task: str) -> list[str]:
    """Look two tokens each way in every column, and at a word's affixes and shape."""
    features: list[list[tuple[int, int]]] = []
    word = 0 if task == "columns" else given
    for column in (word, *range(1, given)):
        features += [[(row, column)] for row in range(-2, 3)]
        features += [[(row, column), (row + 1, column)] for row in ((-1, 0) if column == word != 0 else range(-2, 2))]
        if column != word:
            features += [[(-1, column), (0, column), (1, column)], [(0, word), (0, column)]]
    if task != "columns":
        first, first_two, last, last_two, shape = range(given + 1, given + len(DERIVED))
        features += [[(0, column)] for column in (first, first_two, last, last_two, shape)]
        features += [[(0, first), (0, shape)], [(0, last), (0, shape)], [(-1, last)], [(1, first)], [(1, last)]]
        features += [
            [(-1, last), (0, word)],
            [(0, word), (1, last)],
            [(0, word), (1, shape)],
            [(-1, shape), (0, shape), (1, shape)],
        ]
    lines = [
        f"U{index:02d}:" + "/".join(f"%x[{row},{column}]" for row, column in cells)
        for index, cells in enumerate(features)
    ]
    return [*lines, "B"]
