"""Perfect hashing: every stored key has a slot of its own, so a lookup neither loops nor branches.

A key picks a bucket, and the bucket's pilot number picks the slot (hash and displace). A key that
was never stored also lands on some slot, so callers check what they find there.
"""

from cws.jit import Array, high_mul, kernel, wrap_mul

_SPREAD, _SCATTER = 0x9E3779B97F4A7C15 - 2**64, 0x2545F4914F6CDD1D
KEYS_PER_BUCKET, LOAD = 3, 0.9


@kernel
def _spread(key: int) -> int:
    return wrap_mul(key ^ _SCATTER, _SPREAD)


@kernel
def _displace(spread: int, pilot: int, slots: int) -> int:
    return high_mul(wrap_mul(wrap_mul(spread ^ (spread >> 29), _SCATTER), 2 * pilot + 1), slots)


@kernel
def slot_of(key: int, pilots: Array, slots: int) -> int:
    spread = _spread(key)
    return _displace(spread, pilots[high_mul(spread, len(pilots))], slots)


@kernel
def find_slots(keys: Array, pilots: Array, slots: int, found: Array) -> None:
    for index in range(len(keys)):
        found[index] = slot_of(keys[index], pilots, slots)


@kernel
def _fill_buckets(keys: Array, ends: Array, members: Array) -> None:
    """Sort the spread keys by bucket; bucket b is members[ends[b] : ends[b + 1]]."""
    buckets = len(ends) - 1
    for index in range(len(keys)):
        ends[high_mul(_spread(keys[index]), buckets)] += 1
    for bucket in range(buckets):
        ends[bucket + 1] += ends[bucket]
    for index in range(len(keys)):
        bucket = high_mul(_spread(keys[index]), buckets)
        ends[bucket] -= 1
        members[ends[bucket]] = _spread(keys[index])


@kernel
def _choose_pilots(members: Array, ends: Array, order: Array, taken: Array, pilots: Array) -> int:
    """Give each bucket the first pilot that sends its keys to free slots. Return 0 if one has none."""
    for index in range(len(order)):
        bucket = members[ends[order[index]] : ends[order[index] + 1]]
        pilot = placed = 0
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
    import numpy as np

    pilots = np.zeros(len(keys) // KEYS_PER_BUCKET + 1, np.uint16)
    ends, members = np.zeros(len(pilots) + 1, np.int32), np.empty_like(keys)
    _fill_buckets(keys, ends, members)
    largest_first = np.argsort(-np.diff(ends).astype(np.int16), kind="stable")
    slots = int(len(keys) / LOAD) + 1
    while not _choose_pilots(members, ends, largest_first, np.zeros(slots, np.uint8), pilots):
        slots += slots // 8 + 1
    found = np.empty_like(keys)
    find_slots(keys, pilots, slots, found)
    return pilots, slots, found


def distinct(keys: Array) -> tuple[Array, Array]:
    """Return the distinct keys in order, and each key's index among them. Faster than `np.unique`."""
    import numpy as np

    ordered = np.sort(keys)
    unique = ordered[np.concatenate([[True], ordered[1:] != ordered[:-1]])[: len(keys)]]
    pilots, slots, taken = place(unique)
    numbers, found = np.zeros(slots, np.int32), np.empty(len(keys), np.int32)
    numbers[taken] = np.arange(len(unique))
    find_slots(keys, pilots, slots, found)
    return unique, numbers[found]
