"""Finding the words of a list in text.

The trie is one perfect hash table of every prefix of every word. A slot holds the prefix's
fingerprint above three bits of flags.
"""

from functools import cache
from typing import NamedTuple

lazy import numpy as np

from cws.features.hashing import KEY_LANES, find_slots, place, slot_of
from cws.jit import Array, Kernel, cast_like, choose, convert, kernel, load, prefetch, scratch, store, wrap_mul, zero
from cws.text.wordlists import MAX_ENTRY_LENGTH

CONTINUES, FIRST_LIST, SECOND_LIST = 1, 2, 4
_FLAGS = 7
EMPTY_PREFIX = 0x1B873593CC9E2D51
_MIXER = 0x61C8864680B583EB
_TILE = 1024  # starts walked together; enough that the few long prefixes still overlap their cache misses
SHORT_TEXT, _USUAL_LENGTH = 64, 4


class Trie(NamedTuple):
    pilots: Array
    slots: Array  # int64, or int32 where one false match in 500 million does no harm


@kernel
def extend(key: int, symbol: int) -> int:
    """Return the key of a prefix that is one symbol longer."""
    return wrap_mul(key + symbol, _MIXER)


@kernel
def _flags_in(trie: Trie, entry: int, key: int) -> int:
    difference = entry ^ cast_like(key << 3, trie.slots)
    return choose((difference >= 0) & (difference <= _FLAGS), difference, 0)


@kernel
def flags_of(trie: Trie, key: int) -> int:
    return _flags_in(trie, trie.slots[slot_of(key, trie.pilots, len(trie.slots))], key)


@kernel
def lookup(trie: Trie, symbols: Array, start: int, end: int) -> int:
    """Return the flags of one span of text."""
    key = EMPTY_PREFIX
    for at in range(start, end):
        key = extend(key, symbols[at])
    return flags_of(trie, key)


@kernel
def _span_keys(symbols: Array, first: int, count: int, length: int, keys: Array) -> None:
    """Write the keys of the spans of one length that start at `count` positions in a row."""
    for at in range(0, count, KEY_LANES):
        vector = zero(keys, KEY_LANES) + EMPTY_PREFIX
        for offset in range(length):
            vector = extend(vector, convert(load(symbols, first + at + offset, KEY_LANES), keys))
        store(keys, at, vector)


@kernel
def _request_slots(trie: Trie, keys: Array, count: int, slots: Array) -> None:
    """Find each key's slot, and start loading it."""
    find_slots(keys, count, trie.pilots, len(trie.slots), slots)
    for index in range(count):
        prefetch(trie.slots, slots[index])


@kernel
def warm_slots(trie: Trie, symbols: Array, extent: Array) -> None:
    """A short text would wait for memory once for each length, so ask for all its usual spans at once."""
    size, count, keys, slots = extent[1] - 1 - extent[0], 0, scratch(_TILE, 0), scratch(_TILE, 0)
    if size <= SHORT_TEXT:
        for length in range(2, _USUAL_LENGTH + 1):
            spans = max(size - length + 1, 0)
            _span_keys(symbols, extent[0], spans, length, keys[count:])
            count += spans
        _request_slots(trie, keys, count, slots)


@kernel
def _read_slots(trie: Trie, keys: Array, count: int, entries: Array) -> None:
    if count < KEY_LANES:  # too few to pay for the passes of `find_slots`
        for index in range(count):
            entries[index] = trie.slots[slot_of(keys[index], trie.pilots, len(trie.slots))]
        return
    _request_slots(trie, keys, count, entries)
    for index in range(count):
        entries[index] = trie.slots[entries[index]]


@cache
def each_prefix(visit: Kernel, shortest: int, longest: int = MAX_ENTRY_LENGTH) -> Kernel:
    """Return a kernel that calls `visit(context, start, length, flags)` for each span that may be a word.

    The walk is breadth-first: all prefixes of one length are probed together, with no branch that
    depends on the text, so their cache misses overlap. At one start, shorter spans come first.
    """

    @kernel
    def walk(trie: Trie, symbols: Array, extent: Array, context: Array) -> None:
        starts, keys, entries = scratch(_TILE, 0), scratch(_TILE, 0), scratch(_TILE, 0)
        lanes, stop = scratch(KEY_LANES, 0), extent[1] - 1  # the extent ends in whitespace
        for lane in range(KEY_LANES):
            lanes[lane] = lane
        for tile in range(extent[0], stop, _TILE):
            count, length = min(_TILE, stop - tile), shortest
            _span_keys(symbols, tile, count, shortest, keys)
            for at in range(0, count, KEY_LANES):
                store(starts, at, load(lanes, 0, KEY_LANES) + (tile + at))
            while count:
                _read_slots(trie, keys, count, entries)
                live = 0
                for index in range(count):
                    start, key = starts[index], keys[index]
                    flags = _flags_in(trie, entries[index], key)
                    visit(context, start, length, flags)
                    starts[live], keys[live] = start, key
                    live += flags & CONTINUES
                count, length = live * (length < longest), length + 1
                while count and starts[count - 1] + length > stop:
                    count -= 1
                for index in range(count):
                    keys[index] = extend(keys[index], symbols[starts[index] + length - 1])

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
        trie.slots[slot_of(keys[index], trie.pilots, len(trie.slots))] |= keys[index] << 3 | flags[index]


def build_trie(symbols: Array, lengths: Array, flags: Array, code: str = "q") -> tuple[Trie, Array]:
    """Index words, given end to end with their lengths and flags. Also return each word's key."""
    keys = np.empty(len(symbols), np.int64)
    prefix_flags = np.full(len(symbols), CONTINUES, np.uint8)
    ends = np.cumsum(lengths) - 1
    _prefix_keys(symbols, lengths, keys)
    prefix_flags[ends] = flags
    ordered = np.sort(keys)
    pilots, slots, _ = place(ordered[np.diff(ordered, prepend=0) != 0])
    trie = Trie(pilots, np.zeros(slots, code))
    _set_flags(trie, keys, prefix_flags)
    return trie, keys[ends]
