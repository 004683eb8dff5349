"""Perfect hashing: every stored key has a slot of its own, so a lookup neither loops nor branches.

A key picks a bucket, and the bucket's pilot number picks the slot (hash and displace). A key that
was never stored also lands on some slot, so callers check what they find there.
"""

lazy import numpy as np

from cws.jit import Array, high_half, kernel, load, store, wrap_mul

_SPREAD, _SCATTER = 0x9E3779B97F4A7C15 - 2**64, 0x2545F4914F6CDD1D
KEYS_PER_BUCKET, LOAD = 3, 0.9
KEY_LANES = 8


@kernel
def _below(value: int, limit: int) -> int:
    """Scale a hash, or a vector of them, down to range(limit)."""
    return high_half(wrap_mul(high_half(value), limit & 0xFFFFFFFF))


@kernel
def _bucket(key: int, buckets: int) -> int:
    return _below(wrap_mul(key, _SPREAD), buckets)


@kernel
def _displace(key: int, pilot: int, slots: int) -> int:
    return _below(wrap_mul(wrap_mul(key ^ _SPREAD, _SCATTER), pilot), slots)


@kernel
def slot_of(key: int, pilots: Array, slots: int) -> int:
    return _displace(key, pilots[_bucket(key, len(pilots))], slots)


@kernel
def find_slots(keys: Array, count: int, pilots: Array, slots: int, found: Array) -> None:
    """`slot_of` for many int64 keys. Both arrays need room up to a multiple of `KEY_LANES`.

    One loop would be a long chain of dependent steps, of which a processor overlaps only a few.
    """
    for at in range(0, count, KEY_LANES):
        store(found, at, _bucket(load(keys, at, KEY_LANES), len(pilots)))
    for at in range(count):
        found[at] = pilots[found[at]]
    for at in range(0, count, KEY_LANES):
        store(found, at, _displace(load(keys, at, KEY_LANES), load(found, at, KEY_LANES), slots))


@kernel
def locate(keys: Array, pilots: Array, slots: int, found: Array) -> None:
    for index in range(len(keys)):
        found[index] = slot_of(keys[index], pilots, slots)


@kernel
def _fill_buckets(keys: Array, ends: Array, members: Array) -> None:
    """Sort the keys by bucket; bucket b is members[ends[b] : ends[b + 1]]."""
    buckets = len(ends) - 1
    for index in range(len(keys)):
        ends[_bucket(keys[index], buckets)] += 1
    for bucket in range(buckets):
        ends[bucket + 1] += ends[bucket]
    for index in range(len(keys)):
        bucket = _bucket(keys[index], buckets)
        ends[bucket] -= 1
        members[ends[bucket]] = keys[index]


@kernel
def _choose_pilots(members: Array, ends: Array, order: Array, taken: Array, pilots: Array) -> int:
    """Give each bucket the first pilot that sends its keys to free slots. Return 0 if one has none."""
    for index in range(len(order)):
        bucket = members[ends[order[index]] : ends[order[index] + 1]]
        pilot, placed = 1, 0
        while placed < len(bucket):
            slot = _displace(bucket[placed], pilot, len(taken))
            if not taken[slot]:
                taken[slot] = 1
                placed += 1
                continue
            for undone in range(placed):
                taken[_displace(bucket[undone], pilot, len(taken))] = 0
            pilot, placed = pilot + 1, 0
            if pilot > 0xFFFF:
                return 0
        pilots[order[index]] = pilot
    return 1


def place(keys: Array) -> tuple[Array, int, Array]:
    """Return the pilots, the number of slots, and each slot taken, for distinct int64 keys."""
    pilots = np.zeros(len(keys) // KEYS_PER_BUCKET + 1, np.uint16)
    ends, members = np.zeros(len(pilots) + 1, np.int32), np.empty_like(keys)
    _fill_buckets(keys, ends, members)
    largest_first = np.argsort(-np.diff(ends).astype(np.int16), kind="stable")
    slots = int(len(keys) / LOAD) + 1
    while not _choose_pilots(members, ends, largest_first, np.zeros(slots, np.uint8), pilots):
        slots += slots // 8 + 1
    found = np.empty_like(keys)
    locate(keys, pilots, slots, found)
    return pilots, slots, found


def distinct(keys: Array) -> tuple[Array, Array]:
    """Return the distinct keys in order, and each key's index among them. Faster than `np.unique`."""
    ordered = np.sort(keys)
    unique = ordered[np.concatenate([[True], ordered[1:] != ordered[:-1]])[: len(keys)]]
    pilots, slots, taken = place(unique)
    numbers, found = np.zeros(slots, np.int32), np.empty(len(keys), np.int32)
    numbers[taken] = np.arange(len(unique))
    locate(keys, pilots, slots, found)
    return unique, numbers[found]
