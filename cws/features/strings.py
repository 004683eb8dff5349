"""Features of tokens. As in CRF++, a feature is its whole expanded string.

The string is never built. Its key is a polynomial hash, which can be put together from the
hashes of the parts: hash(a + b) = hash(a) * BASE ** len(b) + hash(b).
"""

from collections.abc import Sequence

import numpy as np

from cws.corpus.table import Column
from cws.features.alphabet import end_to_end
from cws.features.template import MAX_ROW, Template
from cws.jit import Array, kernel, wrap_mul

_BASE = 0x5851F42D4C957F2D
_BEYOND_EDGES = [f"_B{distance:+d}" for distance in range(-MAX_ROW, MAX_ROW + 1)]


@kernel
def _hash_each(codes: Array, lengths: Array, hashes: Array) -> None:
    at = 0
    for index in range(len(lengths)):
        value, power = 0, 1
        for _ in range(lengths[index]):
            value, power, at = wrap_mul(value, _BASE) + codes[at] + 1, wrap_mul(power, _BASE), at + 1
        hashes[index, 0], hashes[index, 1] = value, power


def hash_strings(strings: Sequence[str]) -> Array:
    """Return [string, 2]: its hash, and BASE to the power of its length."""
    hashes = np.empty((len(strings), 2), np.int64)
    _hash_each(*end_to_end(strings), hashes)
    return hashes


@kernel
def _append_part(keys: Array, spans: Array, ids: Array, row: int, first_value: int, hashes: Array) -> None:
    """Append to each key a literal, if `ids` is empty, or else the value `row` tokens away."""
    for sentence in range(len(spans)):
        start, end = spans[sentence, 0], spans[sentence, 1]
        for at in range(start, end):
            value = first_value
            if len(ids):
                beyond = min(at + row - start, 0) + max(at + row - end + 1, 0)
                value = MAX_ROW + beyond if beyond else first_value + ids[at + row]
            keys[at] = wrap_mul(keys[at], hashes[value, 1]) + hashes[value, 0]


def feature_keys(template: Template, columns: list[Column], spans: Array) -> Array:
    """Return [feature, token] keys."""
    strings, first_values = list(_BEYOND_EDGES), {}
    for column in sorted(template.columns):
        first_values[column] = len(strings)
        strings += columns[column].values
    literals = {text: None for feature in template.features for text in feature.literals}
    literal_values = {text: len(strings) + index for index, text in enumerate(literals)}
    hashes = hash_strings([*strings, *literals])
    keys = np.empty((len(template.features), len(columns[0].ids)), np.int64)
    for row, feature in zip(keys, template.features, strict=True):
        row[:] = hashes[literal_values[feature.literals[0]], 0]
        for cell, text in zip(feature.cells, feature.literals[1:], strict=True):
            _append_part(row, spans, columns[cell.column].ids, cell.row, first_values[cell.column], hashes)
            if text:
                _append_part(row, spans, columns[0].ids[:0], 0, literal_values[text], hashes)
    return keys
