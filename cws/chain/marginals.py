"""Forward-backward, on potentials (exponentiated scores) rescaled at each position."""

import math
from functools import cache
from typing import NamedTuple

from cws.chain.topology import Chain, Lattice, source_of
from cws.jit import Array, Kernel, cast_like, kernel, scratch


class Trellis(NamedTuple):
    """Buffers for one sequence. The marginal of state s at t is `alpha[t, s] * beta[t, s]`."""

    potentials: Array  # [position, width]
    transfer: Array  # [fan * states]: the transitions' potentials
    alpha: Array  # [position, states]; each row sums to 1
    beta: Array  # [position, states]
    scales: Array  # [position]: what the row of alpha was multiplied by


@cache
def exponentiate(chain: Chain) -> Kernel:
    states, fan, rows = chain.states, chain.fan, chain.width // chain.states

    @kernel
    def to_potentials(lattice: Lattice, length: int, unit: float, floor: float, trellis: Trellis) -> float:
        """Fill the trellis with exp(score * unit), and return the log of the factor left out.

        Scores are taken relative to their position's best, and no lower than `floor`, which keeps
        some path from underflowing. A state with a penalty gets 0.
        """
        for arc in range(fan * states):
            trellis.transfer[arc] = math.exp(lattice.transitions[arc] * unit)
        factor, lowest, left_out = cast_like(unit, trellis.alpha), cast_like(floor, trellis.alpha), 0.0
        for t in range(length):
            scores, penalties = lattice.scores[t], lattice.penalties[lattice.marks[t]]
            top = scores[0] + penalties[0]
            for k in range(rows):
                for s in range(states):
                    top = max(top, scores[k * states + s] + penalties[s])
            left_out += top * unit
            for k in range(rows):
                for s in range(states):
                    exponent = cast_like(scores[k * states + s] - top, trellis.alpha) * factor
                    trellis.potentials[t, k * states + s] = 0 if penalties[s] else math.exp(max(exponent, lowest))
        return left_out

    return to_potentials


@cache
def _advance(chain: Chain) -> Kernel:
    states, fan, stride, source = chain.states, chain.fan, chain.arc_stride, source_of(chain)

    @kernel
    def advance(trellis: Trellis, t: int, mass: Array) -> None:
        """mass[s] <- sum over arcs r -> s of mass[r] * arc * state."""
        potentials, arriving = trellis.potentials[t], scratch(states, mass)
        for s in range(states):
            arriving[s] = 0
        for k in range(fan):
            for s in range(states):
                flow = mass[source(k, s)] * trellis.transfer[k * states + s]
                arriving[s] += flow * potentials[k * stride + s] if stride else flow
        for s in range(states):
            mass[s] = arriving[s] if stride else arriving[s] * potentials[s]

    return advance


@cache
def forward(chain: Chain) -> Kernel:
    states, advance = chain.states, _advance(chain)

    @kernel
    def forward_pass(trellis: Trellis, length: int) -> None:
        """Fill `alpha` and `scales`."""
        mass = scratch(states, trellis.alpha)
        for s in range(states):
            mass[s] = trellis.potentials[0, s]
        for t in range(length):
            if t:
                advance(trellis, t, mass)
            total = mass[0]
            for s in range(1, states):
                total += mass[s]
            scale = cast_like(1, mass) / total
            trellis.scales[t] = scale
            for s in range(states):
                mass[s] *= scale
                trellis.alpha[t, s] = mass[s]

    return forward_pass


@kernel
def log_partition(trellis: Trellis, length: int) -> float:
    """Return the log of the summed potential of all paths, after a forward pass."""
    total, product = 0.0, 1.0
    for t in range(length):
        product *= trellis.scales[t]
        if not 1e-30 < product < 1e30:  # a logarithm for each position would double the cost
            total, product = total - math.log(product), 1.0
    return total - math.log(product)


@cache
def forward_backward(chain: Chain) -> Kernel:
    states, fan, stride = chain.states, chain.fan, chain.arc_stride
    source = source_of(chain)
    forward_pass = forward(chain)

    @kernel
    def both_passes(trellis: Trellis, length: int) -> None:
        """Fill `alpha`, then beta[t - 1, r] <- sum over arcs r -> s of arc * state * beta[t, s]."""
        forward_pass(trellis, length)
        later, earlier = scratch(states, trellis.beta), scratch(states, trellis.beta)
        for s in range(states):
            earlier[s] = 1
        for t in range(length - 1, -1, -1):
            potentials = trellis.potentials[t]
            for s in range(states):
                trellis.beta[t, s] = earlier[s]
                later[s] = earlier[s] * (trellis.scales[t] if stride else trellis.scales[t] * potentials[s])
                earlier[s] = 0
            for k in range(fan):
                for s in range(states):
                    flow = trellis.transfer[k * states + s] * later[s]
                    earlier[source(k, s)] += flow * potentials[k * stride + s] if stride else flow

    return both_passes


@cache
def arc_marginals(chain: Chain) -> Kernel:
    states, fan, stride, source = chain.states, chain.fan, chain.arc_stride, source_of(chain)

    @kernel
    def add_arc_marginals(trellis: Trellis, t: int, totals: Array) -> None:
        """Add the probability of each arc into position t to `totals` [fan * states]."""
        alpha, beta, potentials, scale = trellis.alpha[t - 1], trellis.beta[t], trellis.potentials[t], trellis.scales[t]
        for k in range(fan):
            before = k * states
            for s in range(states):
                arriving = alpha[source(k, s)] * trellis.transfer[before + s]
                totals[before + s] += arriving * (potentials[k * stride + s] * beta[s] * scale)

    return add_arc_marginals


@cache
def span_marginal(chain: Chain) -> Kernel:
    states, tags, advance = chain.states, chain.tags, _advance(chain)

    @kernel
    def span_probability(trellis: Trellis, path: Array, start: int, end: int) -> float:
        """Return the probability that the tags from `start` to `end` are those in `path`."""
        mass = scratch(states, trellis.alpha)
        for s in range(states):
            mass[s] = trellis.alpha[start, s] * (s % tags == path[start])
        for t in range(start + 1, end):
            advance(trellis, t, mass)
            for s in range(states):
                mass[s] *= trellis.scales[t] * (s % tags == path[t])
        total = 0.0
        for s in range(states):
            total += mass[s] * trellis.beta[end - 1, s]
        return total

    return span_probability
