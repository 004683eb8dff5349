"""Finding the words of a list in text.

The trie is one perfect hash table of every prefix of every word. A slot holds the prefix's
fingerprint, and flags in its low bits.
"""

from functools import cache
from typing import NamedTuple

from cws.features.hashing import place, slot_of
from cws.jit import Array, Kernel, cast_like, choose, kernel, prefetch, scratch, wrap_mul
from cws.text.wordlists import MAX_ENTRY_LENGTH

CONTINUES, FIRST_LIST, SECOND_LIST = 1, 2, 4
_FLAGS = 7
EMPTY_PREFIX = 0x1B873593CC9E2D51
_MIXER = 0x61C8864680B583EB
_TILE = 256


class Trie(NamedTuple):
    pilots: Array
    slots: Array  # int64, or int32 where one false match in 500 million does no harm


@kernel
def extend(key: int, symbol: int) -> int:
    """Return the key of a prefix that is one symbol longer."""
    product = wrap_mul(key ^ symbol, _MIXER)
    return product ^ (product >> 32)


@kernel
def _flags_at(trie: Trie, slot: int, key: int) -> int:
    found = trie.slots[slot]
    return choose(found | _FLAGS == cast_like(key | _FLAGS, trie.slots), found & _FLAGS, 0)


@kernel
def flags_of(trie: Trie, key: int) -> int:
    return _flags_at(trie, slot_of(key, trie.pilots, len(trie.slots)), key)


@kernel
def lookup(trie: Trie, symbols: Array, start: int, end: int) -> int:
    """Return the flags of one span of text."""
    key = EMPTY_PREFIX
    for at in range(start, end):
        key = extend(key, symbols[at])
    return flags_of(trie, key)


@cache
def each_match(visit: Kernel, shortest: int) -> Kernel:
    """Return a kernel that calls `visit(context, start, length, flags)` for each word in an extent.

    The walk is breadth-first: all prefixes of one length are probed together, with no branch that
    depends on the text, so their cache misses overlap. At one start, shorter words come first.
    """

    @kernel
    def walk(trie: Trie, symbols: Array, extent: Array, context: Array) -> None:
        starts, keys, slots = scratch(_TILE, 0), scratch(_TILE, 0), scratch(_TILE, 0)
        matches = scratch(_TILE, 0)
        stop = extent[1] - 1  # the extent ends in whitespace
        for tile in range(extent[0], stop, _TILE):
            live = min(_TILE, stop - tile)
            for index in range(live):
                starts[index] = tile + index
                keys[index] = extend(EMPTY_PREFIX, symbols[tile + index]) if shortest == 2 else EMPTY_PREFIX
            length = shortest
            while live and length <= MAX_ENTRY_LENGTH:
                for index in range(live):
                    keys[index] = extend(keys[index], symbols[starts[index] + length - 1])
                    slots[index] = slot_of(keys[index], trie.pilots, len(trie.slots))
                    prefetch(trie.slots, slots[index])
                kept = found = 0
                for index in range(live):
                    start, key = starts[index], keys[index]
                    flags = _flags_at(trie, slots[index], key)
                    matches[found] = start * 8 + flags
                    found += flags > CONTINUES
                    starts[kept], keys[kept] = start, key
                    kept += flags & (start + length < stop)
                for index in range(found):
                    visit(context, matches[index] >> 3, length, matches[index] & _FLAGS)
                live, length = kept, length + 1

    return walk


@kernel
def _prefix_keys(symbols: Array, lengths: Array, keys: Array) -> None:
    at = 0
    for word in range(len(lengths)):
        key = EMPTY_PREFIX
        for _ in range(lengths[word]):
            key = extend(key, symbols[at])
            keys[at] = key
            at += 1


@kernel
def _set_flags(trie: Trie, keys: Array, flags: Array) -> None:
    for index in range(len(keys)):
        trie.slots[slot_of(keys[index], trie.pilots, len(trie.slots))] |= keys[index] & ~_FLAGS | flags[index]


def build_trie(symbols: Array, lengths: Array, flags: Array, code: str = "q") -> tuple[Trie, Array]:
    """Index words, given end to end with their lengths and flags. Also return each word's key."""
    import numpy as np

    keys, prefix_flags, ends = np.empty(len(symbols), np.int64), np.full(len(symbols), CONTINUES, np.uint8), np.cumsum(lengths) - 1
    _prefix_keys(symbols, lengths, keys)
    prefix_flags[ends] = flags
    ordered = np.sort(keys)
    pilots, slots, _ = place(ordered[np.diff(ordered, prepend=0) != 0])
    trie = Trie(pilots, np.zeros(slots, code))
    _set_flags(trie, keys, prefix_flags)
    return trie, keys[ends]
