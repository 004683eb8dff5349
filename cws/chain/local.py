"""Local normalisation, which turns a CRF's lattice into a MEMM's."""

import math
from functools import cache

from cws.chain.topology import Chain, Lattice, source_of
from cws.jit import Array, Kernel, kernel, scratch


@cache
def local_normaliser(chain: Chain) -> Kernel:
    states, fan, width, stride, source = chain.states, chain.fan, chain.width, chain.arc_stride, source_of(chain)

    @kernel
    def normalise(lattice: Lattice, start: int, end: int, unit: float, transfer: Array) -> None:
        """Make the arcs out of each state sum to 1. `transfer` is exp(transitions * unit).

        The normaliser at t depends only on the state at t - 1, so it is taken from that state's score.
        """
        potentials, leaving = scratch(width, 0.0), scratch(states, 0.0)
        for t in range(start + 1, end):
            scores, top = lattice.scores[t], lattice.scores[t, 0]
            for at in range(width):
                top = max(top, scores[at])
            for at in range(width):
                potentials[at] = math.exp(max((scores[at] - top) * unit, -100.0))
            for s in range(states):
                leaving[s] = 0.0
            for k in range(fan):
                for s in range(states):
                    leaving[source(k, s)] += transfer[k * states + s] * potentials[k * stride + s]
            for s in range(states):
                leaving[s] = top + math.log(leaving[s]) / unit
            for at in range(width):
                lattice.scores[t - 1, at] -= leaving[at % states]

    return normalise
