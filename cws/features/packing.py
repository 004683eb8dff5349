"""Between float weights, which training uses, and the quantised tables that segment."""

from typing import Any, NamedTuple

import numpy as np

from cws.errors import OptionError
from cws.features.hashing import KEYS_PER_BUCKET, LOAD, place
from cws.features.shapes import Shape
from cws.features.tables import NULL_ROW, placements
from cws.jit import Array, kernel
from cws.store import Archive

_MOST_STEPS = 64.0  # to a nat; more would gain nothing, and transitions must fit the lattice too


class ShapeWeights(NamedTuple):
    keys: Array  # distinct, int64
    weights: Array  # [key, term, width], float32
    counts: Array | None = None  # how often training saw each key


@kernel
def _centre(groups: Array, width: int) -> float:
    """Shift each group of weights to straddle 0, which changes no decision; return the largest."""
    largest = 0.0
    for start in range(0, len(groups), width):
        low = high = groups[start]
        for at in range(start, start + width):
            low, high = min(low, groups[at]), max(high, groups[at])
        for at in range(start, start + width):
            groups[at] -= (low + high) / 2
        largest = max(largest, (high - low) / 2)
    return largest


def pack(
    shapes: list[Shape], tables: list[ShapeWeights], transitions: Array, budget: int | None = None
) -> tuple[dict[str, Any], dict[str, Array]]:
    """Quantise tables into a model's metadata and arrays, pruning them to `budget` bytes.

    The weights are centred and scaled in place.
    """
    width = tables[0].weights.shape[2]
    largest = max(_centre(table.weights.reshape(-1), width) for table in tables)
    steps = 127 / max(largest, 127 / _MOST_STEPS)
    rows = []
    for table in tables:
        np.rint(np.multiply(table.weights, steps, out=table.weights), out=table.weights)
        rows.append(table.weights.astype(np.int8).reshape(len(table.keys), table.weights.shape[1] * width))
    kept = [row.view(np.int32).any(axis=1) for row in rows]
    if budget is not None:
        _prune(shapes, tables, rows, kept, budget)

    blocks, pilots, sizes = [np.zeros(NULL_ROW, np.int8)], [], []
    for shape, table, row, keep in zip(shapes, tables, rows, kept, strict=True):
        keys = table.keys[keep]
        own_pilots, count, slots = (
            place(keys) if shape.key_bytes else (np.zeros(0, np.uint16), int(keys.max(initial=-1)) + 1, keys)
        )
        block = np.zeros((count + 1, shape.key_bytes + row.shape[1]), np.int8)
        block[slots] = np.hstack([keys.view(np.int8).reshape(-1, 8)[:, : shape.key_bytes], row[keep]])
        blocks += [block.ravel(), np.zeros(-block.size % 64, np.int8)]
        pilots.append(own_pilots)
        sizes.append([count, len(own_pilots)])
    meta = {
        "tables": sizes,
        "steps": steps,
        "features": sum(int(keep.sum()) * len(s.terms) for s, keep in zip(shapes, kept, strict=True)),
    }
    return meta, {
        "weights": np.concatenate([*blocks, np.zeros(8, np.int8)]),
        "pilots": np.concatenate(pilots),
        "transitions": np.rint(transitions.ravel() * steps).astype(np.int32),
    }


def _prune(shapes: list[Shape], tables: list[ShapeWeights], rows: list[Array], kept: list[Array], budget: int) -> None:
    """Drop the hashed rows that matter least for their size, until the tables fit."""
    worths, costs, hashed = [np.zeros(0)], [np.zeros(0)], []
    budget -= NULL_ROW + 256 * len(shapes)
    for shape, table, row, keep in zip(shapes, tables, rows, kept, strict=True):
        stride = shape.key_bytes + row.shape[1]
        if not shape.key_bytes:
            budget -= (int(table.keys[keep].max(initial=0)) + 2) * stride
            continue
        counts = 1 if table.counts is None else np.maximum(table.counts, 1)
        worths.append(np.square(row, dtype=np.float32).sum(axis=1) * counts / stride)
        costs.append(keep * (stride / LOAD + 2 / KEYS_PER_BUCKET))
        hashed.append((keep, worths[-1]))
    if budget < 0:
        raise OptionError(f"--max-size is too small for this model, by at least {-budget / 1e6:.2f} MB; raise it")
    worth = np.concatenate(worths)
    best_first = np.argsort(-worth)
    fitting = np.searchsorted(np.cumsum(np.concatenate(costs)[best_first]), budget)
    if fitting < len(worth):
        for keep, own_worth in hashed:
            keep &= own_worth > worth[best_first[fitting]]


def unpack(archive: Archive, shapes: list[Shape], width: int) -> list[ShapeWeights]:
    """Return a model's tables as floats, in nats, with keys in order."""
    tables, data = [], np.asarray(archive.arrays["weights"])
    for shape, start, rows, stride, *_ in placements(shapes, archive.meta["tables"], width):
        block = data[start : start + rows * stride].reshape(rows, stride)
        used = np.flatnonzero(block[:, shape.key_bytes :].any(axis=1))
        keys = used
        if shape.key_bytes:
            keys = block[used, : shape.key_bytes].copy().view(f"<u{shape.key_bytes}").ravel().astype(np.int64)
        keys, order = np.unique(keys, return_index=True)
        weights = block[used[order], shape.key_bytes :].reshape(len(keys), len(shape.terms), width)
        tables.append(ShapeWeights(keys, weights / np.float32(archive.meta["steps"])))
    return tables
