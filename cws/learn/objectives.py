"""The likelihoods of the CRF and the MEMM.

Both have the gradient (expected counts - gold counts). They differ in what the expectation is
over: all paths, or the tags that can follow the gold tag before.
"""

import math
from functools import cache
from typing import NamedTuple

from cws.chain.marginals import Trellis, arc_marginals, forward_backward, log_partition
from cws.chain.topology import Chain, Lattice, source_of
from cws.jit import Array, Kernel, kernel


class Objective(NamedTuple):
    # (lattice, trellis, tags, arcs, unit, left_out) -> loss; leaves marginals as alpha * beta
    infer: Kernel
    # (trellis, tags, t, totals): adds the expected count of each arc into t
    expect_arcs: Kernel


@cache
def global_objective(chain: Chain) -> Objective:
    states, stride = chain.states, chain.arc_stride
    both_passes, add_arc_marginals = forward_backward(chain), arc_marginals(chain)

    @kernel
    def infer(lattice: Lattice, trellis: Trellis, tags: Array, arcs: Array, unit: float, left_out: float) -> float:
        both_passes(trellis, len(tags))
        gold = float(lattice.scores[0, tags[0]])
        for t in range(1, len(tags)):
            gold += lattice.scores[t, arcs[t] * stride + tags[t]] + lattice.transitions[arcs[t] * states + tags[t]]
        return left_out + log_partition(trellis, len(tags)) - gold * unit

    @kernel
    def expect_arcs(trellis: Trellis, tags: Array, t: int, totals: Array) -> None:
        add_arc_marginals(trellis, t, totals)

    return Objective(infer, expect_arcs)


@cache
def local_objective(chain: Chain) -> Objective:
    states, fan, stride = chain.states, chain.fan, chain.arc_stride
    source = source_of(chain)
    dense = not chain.predecessors

    @kernel
    def arc_from(before: int, state: int) -> int:
        """Return the k of the arc between two states, or -1."""
        if dense:
            return before
        found = -1
        for k in range(fan):
            if source(k, state) == before:
                found = k
        return found

    @kernel
    def infer(lattice: Lattice, trellis: Trellis, tags: Array, arcs: Array, unit: float, left_out: float) -> float:
        loss = 0.0
        for t in range(len(tags)):
            chances, total = trellis.alpha[t], 0.0
            for s in range(states):
                chances[s] = trellis.potentials[t, s]
                if t:
                    k = arc_from(tags[t - 1], s)
                    chances[s] = (
                        trellis.potentials[t, k * stride + s] * trellis.transfer[k * states + s] if k >= 0 else 0
                    )
                total += chances[s]
            for s in range(states):
                chances[s] /= total
                trellis.beta[t, s] = 1
            loss -= math.log(chances[tags[t]])
        return loss

    @kernel
    def expect_arcs(trellis: Trellis, tags: Array, t: int, totals: Array) -> None:
        for s in range(states):
            totals[max(arc_from(tags[t - 1], s), 0) * states + s] += trellis.alpha[t, s]

    return Objective(infer, expect_arcs)
