"""The parameters of a hidden Markov model, and their estimation from labelled sequences."""

from typing import NamedTuple

import numpy as np

from cws.chain.topology import Chain
from cws.jit import Array
from cws.store import Archive, require

MAX_SECOND_ORDER_STATES = 63
DISCOUNT = 0.8


class Parameters(NamedTuple):
    start: Array  # [state]
    transitions: Array  # [state, next]; in second order, only from the first position to the second
    emissions: Array  # [state, symbol]
    second: Array | None = None  # [two back, state, next]

    def arrays(self) -> dict[str, Array]:
        return {f"hmm {name}": values.ravel() for name, values in self._asdict().items() if values is not None}

    @classmethod
    def stored_in(cls, archive: Archive, states: int) -> Parameters:
        shapes = {
            "start": (states,),
            "transitions": (states, states),
            "emissions": (states, -1),
            "second": (states,) * 3,
        }
        found = {
            name: np.reshape(archive.array(f"hmm {name}", "d"), shape)
            for name, shape in shapes.items()
            if f"hmm {name}" in archive.arrays
        }
        require(all(((values >= 0) & (values <= 1)).all() for values in found.values()))
        require("second" not in found or states <= MAX_SECOND_ORDER_STATES)
        return cls(**found)

    def as_chain(self) -> tuple[Chain, Array, Array, Array]:
        """Return a chain, with probabilities for its first states, its arcs, and [symbol, tag].

        A second-order chain has one more tag, which stands before the first position and emits nothing.
        """
        states = len(self.start)
        if self.second is None:
            return Chain(states), self.start, self.transitions.ravel(), self.emissions.T.copy()
        first, arcs = np.zeros((states + 1,) * 2), np.zeros((states + 1,) * 3)
        first[states, :states], arcs[states, :states, :states], arcs[:states, :states, :states] = (
            self.start,
            self.transitions,
            self.second,
        )
        return (
            Chain(states + 1, order=2),
            first.ravel(),
            arcs.ravel(),
            np.pad(self.emissions, ((0, 1), (0, 0))).T.copy(),
        )


def normalised(counts: Array, otherwise: Array | None = None) -> Array:
    """Scale each last-axis row to sum to 1. A row of zeros becomes `otherwise`'s, or uniform."""
    totals = counts.sum(axis=-1, keepdims=True)
    return np.where(
        totals > 0, counts / np.where(totals > 0, totals, 1), 1 / counts.shape[-1] if otherwise is None else otherwise
    )


def count_parameters(
    states: Array,
    symbols: Array,
    spans: Array,
    shape: tuple[int, int],
    order: int,
    smoothing: tuple[Array | float, ...],
) -> Parameters:
    """Count the sequences at `spans`, for `shape` = (states, symbols).

    `smoothing` is added to the counts of starts, transitions and emissions.
    """
    lengths = spans[:, 1] - spans[:, 0]
    depth = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)  # within its sequence
    positions = np.repeat(spans[:, 0], lengths) + depth
    states, symbols, size = states[positions].astype(np.int64), symbols[positions], shape[0]

    def tally(keys: Array, *dimensions: int) -> Array:
        return np.bincount(keys, minlength=int(np.prod(dimensions))).reshape(dimensions)

    pairs = states[:-1] * size + states[1:]
    start = normalised(tally(states[depth == 0], size) + smoothing[0])
    transitions = normalised(tally(pairs[depth[1:] > 0], size, size) + smoothing[1])
    emissions = normalised(tally(states * shape[1] + symbols, *shape) + smoothing[2])
    if order == 1:
        return Parameters(start, transitions, emissions)
    # An unseen pair of states falls back on the first order, in proportion to the smoothing.
    triples = tally((pairs[:-1] * size + states[2:])[depth[2:] > 1], size, size, size)
    prior = transitions * np.broadcast_to(smoothing[1], transitions.shape).sum(axis=1, keepdims=True)
    opening = normalised(tally(pairs[depth[1:] == 1], size, size) + prior, transitions)
    return Parameters(start, opening, emissions, normalised(triples + prior, transitions))


def kneser_ney(counts: Array, contexts: Array, context_count: int, lower: Array) -> tuple[Array, Array, Array]:
    """Return each n-gram's probability, its log gain over backing off, and each context's log back-off weight."""
    totals = np.bincount(contexts, counts, context_count)
    backoff = np.where(
        totals > 0, DISCOUNT * np.bincount(contexts, counts > 0, context_count) / np.maximum(totals, 1), 1
    )
    backed_off = backoff[contexts] * lower
    probability = np.maximum(counts - DISCOUNT, 0) / np.maximum(totals[contexts], 1) + backed_off
    return probability, np.log(probability / backed_off), np.log(backoff)
