"""A model's alphabet: the dense id that it gives each code point, after folding."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cws.features.columns import CLASS_NAMES, CODE_POINTS, EDGE
from cws.jit import Array
from cws.text import rules
from cws.text.folding import width_and_script

_HAN, _DIGIT, _LETTER, _NUMERAL, _DATE, _PUNCTUATION, _OTHER = range(1, len(CLASS_NAMES))
_SPECIAL_HAN = {_NUMERAL: "〇○零一二两三四五六七八九十百千万亿", _DATE: "年月日时分秒"}


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def end_to_end(words: Sequence[str]) -> tuple[Array, Array]:
    """Return the code points of all the words, and each word's length."""
    return code_points("".join(words)), np.fromiter(map(len, words), np.int64, len(words))


def width_and_script_table() -> Array:
    table, pairs = np.arange(CODE_POINTS, dtype=np.uint32), width_and_script()
    table[list(pairs)] = list(pairs.values())
    return table


class Alphabet(NamedTuple):
    """Ids below `len(CLASS_NAMES)` stand for whitespace and for unseen characters of each class."""

    ids: Array  # [code point]; the last stands for all higher ones
    classes: Array  # [id]
    characters: Array  # [id]: its code point

    @classmethod
    def learn(cls, codes: Array, fold: bool, known: Array | None = None) -> Alphabet:
        """Number the characters, commonest first so that their weights share cache lines.

        The `known` characters of an earlier alphabet keep their ids.
        """
        rule_classes = np.asarray(rules.rules().classes)[:CODE_POINTS]
        traits = np.asarray(rules.rules().traits)[rule_classes]
        by_trait = {rules.HAN: _HAN, rules.DIGIT: _DIGIT, rules.LETTER: _LETTER, rules.PUNCTUATION: _PUNCTUATION}
        classes = np.select([traits & trait > 0 for trait in by_trait], list(by_trait.values()), _OTHER).astype(
            np.uint8
        )
        for special, members in _SPECIAL_HAN.items():
            classes[code_points(members)] = special
        classes[rule_classes == rules.SPACE] = EDGE

        folded = width_and_script_table() if fold else np.arange(CODE_POINTS)
        if fold:
            folded[classes == _DIGIT], folded[classes == _LETTER] = ord("0"), ord("A")
        known = np.zeros(len(CLASS_NAMES), np.uint32) if known is None else np.asarray(known)
        counts = np.bincount(
            folded, np.bincount(np.minimum(codes, CODE_POINTS - 1), minlength=CODE_POINTS), CODE_POINTS
        )
        counts[classes == EDGE] = counts[known] = counts[-1] = 0
        seen = np.flatnonzero(counts)
        characters = np.concatenate([known, seen[np.argsort(-counts[seen], kind="stable")]])[:0xFFFF].astype(np.uint32)

        ids, id_classes = classes.astype(np.uint16), classes[characters]
        ids[characters[len(CLASS_NAMES) :]] = np.arange(len(CLASS_NAMES), len(characters))
        id_classes[: len(CLASS_NAMES)] = np.arange(len(CLASS_NAMES))
        return cls(ids[folded], id_classes, characters)

    def encode(self, codes: Array) -> Array:
        return self.ids[np.minimum(codes, CODE_POINTS - 1)]
