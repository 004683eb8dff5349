"""Template shapes. `%x[-1,0]/%x[0,0]` and `%x[0,0]/%x[1,0]` are one shape at two shifts.

A shape has one key at each position, and one row of weights for each key, which serves all its
shifts. So four bigram features cost one lookup, not four.
"""

import math
from array import array
from typing import NamedTuple

lazy import numpy as np

from cws.features.columns import CHARACTER, RADICES
from cws.features.template import Cell, Template
from cws.jit import Array, convert, kernel, load, store, zero

_DIRECT_KEYS = 1 << 20  # shapes with no more keys than this index an array; others are hashed
_HASH_RADIX = 0x2127599BF4325C37
LANES = 32


class Term(NamedTuple):
    feature: int  # its index in the template
    shift: int  # at position t, the feature reads the shape's key at t + shift


class Shape(NamedTuple):
    cells: tuple[Cell, ...]  # least significant first; the lowest row is 0
    terms: tuple[Term, ...]

    @property
    def key_count(self) -> int:
        return math.prod(RADICES[cell.column] for cell in self.cells)

    @property
    def key_bytes(self) -> int:
        """How many bytes of a row hold its key: none, if the key is the row's index."""
        return 0 if self.key_count <= _DIRECT_KEYS else 4 if self.key_count <= 2**32 else 8

    def multipliers(self) -> list[int]:
        """Return (column, row, multiplier) for each cell, flat. The key is the sum of value * multiplier.

        Keys are exact while they fit in 64 bits, and a 64-bit hash beyond that.
        """
        flat, multiplier = [], 1
        for row, column in self.cells:
            flat += [column, row, multiplier - (multiplier >> 63 << 64)]
            multiplier = multiplier * (RADICES[column] if self.key_count <= 2**64 else _HASH_RADIX) % 2**64
        return flat


def shapes_of(template: Template) -> list[Shape]:
    terms: dict[tuple[Cell, ...], list[Term]] = {}
    for index, feature in enumerate(template.features):
        shift = min((cell.row for cell in feature.cells), default=0)
        cells = {Cell(row - shift, column) for row, column in feature.cells}
        # With the character most significant, a larger alphabet only adds rows at the end.
        ordered = tuple(sorted(cells, key=lambda cell: (cell.column == CHARACTER, cell)))
        terms.setdefault(ordered, []).append(Term(index, shift))
    return [Shape(cells, tuple(found)) for cells, found in terms.items()]


@kernel
def key_vector(columns: Array, cells: Array, at: int, like: Array) -> Array:
    """Return the keys at `LANES` positions, in the integer type of `like`."""
    keys = zero(like, LANES)
    for cell in range(0, len(cells), 3):
        keys += convert(load(columns[cells[cell]], at + cells[cell + 1], LANES), like) * cells[cell + 2]
    return keys


@kernel
def _fill_keys(columns: Array, cells: Array, keys: Array) -> None:
    for at in range(0, len(keys), LANES):
        store(keys, at, key_vector(columns, cells, at, keys))


def keys_of(shape: Shape, columns: Array, length: int) -> Array:
    """Return the shape's key at each of the first `length` positions."""
    keys = np.empty(-(-length // LANES) * LANES, np.int64 if shape.key_bytes else np.int32)
    _fill_keys(columns, array("q", shape.multipliers()), keys)
    return keys[:length]
