"""The forward probability of symbol sequences under an HMM, and Baum-Welch re-estimation."""

from functools import cache

import numpy as np

from cws.chain.marginals import Trellis, arc_marginals, forward, forward_backward, log_partition
from cws.chain.sequence import new_trellis
from cws.chain.topology import Chain
from cws.jit import Array, Kernel, kernel
from cws.learn.counting import Parameters, normalised


@cache
def _emitter(chain: Chain) -> Kernel:
    states, tags = chain.states, chain.tags

    @kernel
    def emit(symbols: Array, first: Array, emissions: Array, trellis: Trellis) -> None:
        for t in range(len(symbols)):
            for s in range(states):
                trellis.potentials[t, s] = emissions[symbols[t], s % tags]
        for s in range(states):
            trellis.potentials[0, s] *= first[s]

    return emit


def _prepare(parameters: Parameters, spans: Array) -> tuple[Chain, tuple[Array, Array, Trellis]]:
    chain, first, arcs, emissions = parameters.as_chain()
    trellis = new_trellis(chain, int(np.diff(spans).max()))
    trellis.transfer[:] = arcs
    return chain, (np.array(first), emissions, trellis)


def log_likelihoods(parameters: Parameters, symbols: Array, spans: Array) -> Array:
    """Return each sequence's log probability."""
    chain, arrays = _prepare(parameters, spans)
    emit, forward_pass = _emitter(chain), forward(chain)

    @kernel
    def weigh_each(symbols: Array, spans: Array, first: Array, emissions: Array, trellis: Trellis, logs: Array) -> None:
        for index in range(len(spans)):
            own = symbols[spans[index, 0] : spans[index, 1]]
            emit(own, first, emissions, trellis)
            forward_pass(trellis, len(own))
            logs[index] = log_partition(trellis, len(own))

    logs = np.empty(len(spans))
    weigh_each(symbols, spans, *arrays, logs)
    return np.where(np.isfinite(logs), logs, -np.inf)


def reestimate(parameters: Parameters, symbols: Array, spans: Array) -> tuple[Parameters, float]:
    """Take one step: count what the parameters expect. Also return their own log likelihood."""
    chain, arrays = _prepare(parameters, spans)
    states, tags = chain.states, chain.tags
    emit, both_passes, add_arcs = _emitter(chain), forward_backward(chain), arc_marginals(chain)

    @kernel
    def expect(
        symbols: Array,
        spans: Array,
        first: Array,
        emissions: Array,
        trellis: Trellis,
        starts: Array,
        arcs: Array,
        emitted: Array,
    ) -> float:
        total = 0.0
        for index in range(len(spans)):
            own = symbols[spans[index, 0] : spans[index, 1]]
            emit(own, first, emissions, trellis)
            both_passes(trellis, len(own))
            total += log_partition(trellis, len(own))
            for s in range(states):
                starts[s % tags] += trellis.alpha[0, s] * trellis.beta[0, s]
            for t in range(len(own)):
                for s in range(states):
                    emitted[own[t], s % tags] += trellis.alpha[t, s] * trellis.beta[t, s]
                if t:
                    add_arcs(trellis, t, arcs)
        return total

    starts, arcs, emitted = np.zeros(tags), np.zeros(tags ** (chain.order + 1)), np.zeros_like(arrays[1])
    total = expect(symbols, spans, *arrays, starts, arcs, emitted)
    real, arcs = len(parameters.start), arcs.reshape((tags,) * (chain.order + 1))
    counts = (starts[:real], arcs if chain.order == 1 else arcs[real, :real, :real], emitted.T[:real])
    second = None if chain.order == 1 else normalised(arcs[:real, :real, :real], parameters.second)
    start, transitions, emissions = (normalised(new, old) for new, old in zip(counts, parameters, strict=False))
    return Parameters(start, transitions, emissions, second), total
