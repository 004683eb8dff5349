"""The chain kernels for Python callers that hold one sequence's scores in NumPy arrays."""

import math
from functools import cached_property

import numpy as np

from cws.chain.marginals import Trellis, arc_marginals, exponentiate, forward_backward, log_partition
from cws.chain.topology import Chain, Lattice
from cws.chain.viterbi import n_best, viterbi
from cws.errors import OptionError
from cws.jit import Array, Kernel, kernel

MAX_PATHS = 10_000
_MAX_BACK_POINTERS = 2**29


def new_trellis(chain: Chain, length: int, dtype: type = np.float64) -> Trellis:
    shapes = (length, chain.width), chain.fan * chain.states, (length, chain.states), (length, chain.states), length
    return Trellis(*(np.zeros(shape, dtype) for shape in shapes))


def free_lattice(chain: Chain, scores: Array, transitions: Array) -> Lattice:
    """Make a lattice with no constraints."""
    no_penalties = np.zeros((1, chain.states), transitions.dtype)
    return Lattice(scores, transitions.ravel(), np.zeros(len(scores), np.uint8), no_penalties)


def _sum_arcs(chain: Chain) -> Kernel:
    add_arc_marginals = arc_marginals(chain)

    @kernel
    def sum_arcs(trellis: Trellis, totals: Array) -> None:
        for t in range(1, len(trellis.scales)):
            add_arc_marginals(trellis, t, totals)

    return sum_arcs


class Inference:
    """Paths and probabilities of one lattice, in which a score is `unit` nats."""

    def __init__(self, chain: Chain, lattice: Lattice, unit: float = 1.0) -> None:
        self.chain, self.lattice, self.unit = chain, lattice, unit
        self.length = len(lattice.scores)

    def best_path(self) -> tuple[Array, float]:
        """Return the best tags and their score in nats."""
        back, path = np.empty((self.length, self.chain.states), self.chain.state_code), np.empty(self.length, np.int32)
        return path, viterbi(self.chain)(self.lattice, self.length, back, path) * self.unit

    def best_paths(self, count: int, floor: float = -math.inf) -> list[tuple[Array, float]]:
        """Return up to `count` paths that break no constraint and score above `floor`, each with its probability."""
        entries = self.chain.states * count
        if not 0 < count <= MAX_PATHS or entries * self.length > _MAX_BACK_POINTERS:
            raise OptionError(
                f"--nbest takes 1 to {MAX_PATHS} paths, and fewer on a very long line; ask for fewer, or split the line"
            )
        paths, totals = np.empty((count, self.length), np.int32), np.empty(count)
        lattice = self.lattice._replace(penalties=np.where(self.lattice.penalties, -np.inf, 0))
        ranked, back = np.full((2, entries), -np.inf), np.zeros((self.length, entries), np.int32)
        n_best(self.chain)(lattice, ranked, back, paths, totals)
        return [
            (path, math.exp(min(total * self.unit - self.log_partition, 0)))
            for path, total in zip(paths, totals.tolist(), strict=True)
            if total > floor
        ]

    @cached_property
    def _summed(self) -> tuple[Trellis, float]:
        trellis = new_trellis(self.chain, self.length)
        left_out = exponentiate(self.chain)(self.lattice, self.length, self.unit, -math.inf, trellis)
        forward_backward(self.chain)(trellis, self.length)
        return trellis, left_out + log_partition(trellis, self.length)

    @property
    def log_partition(self) -> float:
        return self._summed[1]

    def tag_marginals(self) -> Array:
        """Return each tag's probability, as [position, tag]."""
        trellis = self._summed[0]
        return (trellis.alpha * trellis.beta).reshape(self.length, -1, self.chain.tags).sum(axis=1)

    def arc_counts(self) -> Array:
        """Return how often each arc is expected to be taken, as [fan, states]."""
        totals = np.zeros(self.chain.fan * self.chain.states)
        _sum_arcs(self.chain)(self._summed[0], totals)
        return totals.reshape(self.chain.fan, -1)
