"""Weights for string features, stored sparsely: with many tags, most are zero."""

from typing import NamedTuple

import numpy as np

from cws.features.hashing import LOAD, place, slot_of
from cws.jit import Array, kernel, prefetch, scratch
from cws.store import Archive, require

_TILE = 256
_DENSE_WEIGHTS = 1 << 17
BYTES_PER_WEIGHT, BYTES_PER_KEY = 6, 12 / LOAD + 1


class SparseWeights(NamedTuple):
    pilots: Array
    keys: Array  # [slot]
    starts: Array  # [slot + 1]: the key's weights are those from its start to the next
    places: Array  # the tag or, for an arc feature, previous * tags + tag
    values: Array

    @classmethod
    def of(cls, keys: Array, places: Array, values: Array) -> SparseWeights:
        """Index weights that are given one by one, each with its key."""
        unique, numbers = np.unique(keys, return_inverse=True)
        pilots, slots, taken = place(unique)
        by_slot, order = np.zeros(slots, np.int64), np.argsort(taken[numbers], kind="stable")
        by_slot[taken] = unique
        starts = np.concatenate([[0], np.cumsum(np.bincount(taken[numbers], minlength=slots))])
        return cls(
            pilots, by_slot, starts.astype(np.int32), places[order].astype(np.uint16), values[order].astype(np.float32)
        )

    @classmethod
    def stored_in(cls, archive: Archive, width: int) -> SparseWeights:
        found = cls(*(np.asarray(archive.array(name, code)) for name, code in zip(cls._fields, "HqiHf", strict=True)))
        require(len(found.pilots) and len(found.keys) and len(found.starts) == len(found.keys) + 1)
        require(found.starts[0] == 0 and found.starts[-1] == len(found.places) == len(found.values))
        require((found.starts[1:] >= found.starts[:-1]).all() and found.places.max(initial=0) < width)
        require((np.abs(found.values) < 1e4).all())
        return found

    def each_key(self) -> Array:
        """Return the key of each weight."""
        return np.repeat(self.keys, np.diff(self.starts))


class DenseRows(NamedTuple):
    """The weights of keys met lately, written out in full. Common keys have many, which then add as vectors."""

    slots: Array  # [row]: whose weights it holds, or -1
    rows: Array  # [row, place]

    @classmethod
    def for_scores(cls, scores: Array) -> DenseRows:
        tokens, width = scores.shape
        count = min(tokens, _DENSE_WEIGHTS // width) + 1
        return cls(np.full(count, -1), np.empty((count, width), scores.dtype))


@kernel
def _scatter(weights: SparseWeights, slot: int, row: Array) -> None:
    for at in range(weights.starts[slot], weights.starts[slot + 1]):
        row[weights.places[at]] += weights.values[at]


@kernel
def _add_row(weights: SparseWeights, slot: int, dense: DenseRows, row: Array) -> None:
    if 4 * (weights.starts[slot + 1] - weights.starts[slot]) < len(row):
        _scatter(weights, slot, row)
        return
    index = slot % len(dense.slots)
    full = dense.rows[index]
    if dense.slots[index] != slot:
        dense.slots[index] = slot
        for at in range(len(full)):
            full[at] = 0
        _scatter(weights, slot, full)
    for at in range(len(row)):
        row[at] += full[at]


@kernel
def add_weights(weights: SparseWeights, keys: Array, dense: DenseRows, scores: Array) -> None:
    """Add the weights of one feature's key at each token to `scores` [token, place]."""
    slots, tokens = scratch(_TILE, 0), scratch(_TILE, 0)
    for tile in range(0, len(keys), _TILE):
        count, found = min(_TILE, len(keys) - tile), 0
        for index in range(count):
            slots[index] = slot_of(keys[tile + index], weights.pilots, len(weights.keys))
            prefetch(weights.keys, slots[index])
            prefetch(weights.starts, slots[index])
        for index in range(count):
            slot = slots[index]
            prefetch(weights.places, weights.starts[slot])
            prefetch(weights.values, weights.starts[slot])
            slots[found], tokens[found] = slot, tile + index
            found += weights.keys[slot] == keys[tile + index]
        for index in range(found):
            _add_row(weights, slots[index], dense, scores[tokens[index]])
