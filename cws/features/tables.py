"""Scoring characters from quantised tables: int8 weights, summed in int16.

All shapes' rows lie in one byte array, which starts with a row of zeros for keys that are absent.
A row is its key, if the shape is hashed, then one group of `width` weights for each term.
"""

from array import array
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from cws.features.columns import SLACK
from cws.features.hashing import KEY_LANES, find_slots
from cws.features.shapes import LANES, Shape, key_vector
from cws.features.template import MAX_FEATURES, MAX_ROW
from cws.features.trie import SHORT_TEXT
from cws.jit import Array, Kernel, convert, gather, kernel, least, load, peek, prefetch, scratch, store
from cws.store import Archive, require

NULL_ROW = 16 * (MAX_FEATURES + 4)
TILE = 256  # positions scored together; their row addresses stay in the first-level cache
TILE_ROWS = TILE + SLACK
_BLOCK = 8
_FIELDS = 8  # for each shape, in `Tables.shapes`


class Placement(NamedTuple):
    """Where one shape's table lies."""

    shape: Shape
    start: int
    rows: int  # a direct table has one more, of zeros, for all higher keys
    stride: int
    first_pilot: int
    pilots: int


def placements(shapes: list[Shape], sizes: list[list[int]], width: int) -> Iterator[Placement]:
    """Lay out tables that have the given [rows, pilots]."""
    start, first_pilot = NULL_ROW, 0
    for shape, (rows, pilots) in zip(shapes, sizes, strict=True):
        require(isinstance(rows, int) and isinstance(pilots, int) and min(rows, pilots) >= bool(shape.key_bytes))
        stride = shape.key_bytes + len(shape.terms) * width
        yield Placement(shape, start, rows, stride, first_pilot, pilots)
        start, first_pilot = start + -(-(rows + 1) * stride // 64) * 64, first_pilot + pilots


class Tables(NamedTuple):
    weights: Array
    pilots: Array
    cells: Array
    shapes: Array  # start, rows, stride, key bytes, and the range of its pilots and of its cells
    terms: Array  # for each: where its row addresses start in the workspace, and its place in a row
    radius: int

    @classmethod
    def load(cls, archive: Archive, shapes: list[Shape], width: int) -> Tables:
        weights, pilots = archive.array("weights", "b"), archive.array("pilots", "H")
        cells, fields, terms = array("q"), array("q"), array("q")
        radius = max(abs(term.shift) for shape in shapes for term in shape.terms)
        require(radius <= MAX_ROW)
        for index, (shape, start, rows, stride, first, count) in enumerate(
            placements(shapes, archive.meta["tables"], width)
        ):
            require(start + (rows + 1) * stride + 8 <= len(weights) < 2**31 and first + count <= len(pilots))
            fields.extend((start, rows, stride, shape.key_bytes, first, first + count, len(cells)))
            cells.extend(shape.multipliers())
            fields.append(len(cells))
            for place, term in enumerate(shape.terms):
                terms.extend((index * TILE_ROWS + radius + term.shift, shape.key_bytes + place * width))
        return cls(weights, pilots, cells, fields, terms, radius)


@kernel
def _locate_rows(
    tables: Tables, shape: Array, columns: Array, first: int, count: int, keys: Array, found: Array
) -> None:
    """Write where the shape's row would be for each of `count` positions and, if it is hashed, the keys."""
    start, rows, stride, key_bytes = shape[0], shape[1], shape[2], shape[3]
    pilots, cells = tables.pilots[shape[4] : shape[5]], tables.cells[shape[6] : shape[7]]
    if not key_bytes:
        for at in range(0, count, LANES):
            store(found, at, least(key_vector(columns, cells, first + at, found), rows) * stride + start)
        return
    slots = scratch(TILE_ROWS, 0)
    for at in range(0, count, LANES):
        store(keys, at, key_vector(columns, cells, first + at, keys))
    find_slots(keys, count, pilots, rows, slots)
    for at in range(0, count, KEY_LANES):
        store(found, at, convert(load(slots, at, KEY_LANES), found) * stride + start)


@kernel
def _find_rows(tables: Tables, shape: Array, columns: Array, first: int, count: int, found: Array) -> None:
    """Write the address of the shape's row for each of `count` positions, or 0 where it has none."""
    keys, stored, stride, key_bytes = scratch(TILE_ROWS, 0), scratch(TILE_ROWS, 0), shape[2], shape[3]
    _locate_rows(tables, shape, columns, first, count, keys, found)
    if key_bytes:
        for at in range(count):
            prefetch(tables.weights, found[at] + stride - 1)  # a row may straddle two cache lines
            stored[at] = peek(tables.weights, found[at], 8)
        key_mask = -1 if key_bytes == 8 else 0xFFFFFFFF
        for at in range(0, count, KEY_LANES):
            mismatch = least((load(stored, at, KEY_LANES) ^ load(keys, at, KEY_LANES)) & key_mask, 1)
            store(found, at, load(found, at, KEY_LANES) & convert(mismatch - 1, found))


@kernel
def warm_rows(tables: Tables, columns: Array, extent: Array, found: Array) -> None:
    """A short text mostly waits for memory, so ask for its hashed rows before the lexicon is searched."""
    count, keys = extent[1] - extent[0] + 1, scratch(TILE_ROWS, 0)
    for index in range(0, len(tables.shapes) if count <= SHORT_TEXT else 0, _FIELDS):
        shape = tables.shapes[index:]
        if shape[3]:
            _locate_rows(tables, shape, columns, extent[0] - 1, count, keys, found)
            for at in range(count):
                prefetch(tables.weights, found[at])
                prefetch(tables.weights, found[at] + shape[2] - 1)


@cache
def score_tables(width: int) -> Kernel:
    @kernel
    def score(tables: Tables, columns: Array, extent: Array, found: Array, scores: Array) -> None:
        """Fill `scores` [position, width] over the extent. `found` is int32 [shapes * TILE_ROWS]."""
        weights, terms = tables.weights, tables.terms
        for tile in range(extent[0], extent[1], TILE):
            count = min(TILE, extent[1] - tile)
            for index in range(len(tables.shapes) // _FIELDS):
                shape, reach = tables.shapes[index * _FIELDS :], count + 2 * tables.radius
                _find_rows(tables, shape, columns, tile - tables.radius, reach, found[index * TILE_ROWS :])
            for at in range(0, count, _BLOCK):
                total = convert(gather(weights, terms[1], found, terms[0] + at, _BLOCK, width), scores)
                for term in range(2, len(terms), 2):
                    total += convert(gather(weights, terms[term + 1], found, terms[term] + at, _BLOCK, width), scores)
                store(scores, (tile + at) * width, total)

    return score
