"""From a run's scores and marks to words, and to how sure the model is of them."""

import math
from functools import cache

from cws.chain.marginals import Trellis, exponentiate, forward_backward, span_marginal
from cws.chain.topology import B, Chain, E, Lattice, M, S
from cws.chain.viterbi import max_marginals, viterbi
from cws.jit import Array, Kernel, allocate, choose, kernel, with_width
from cws.run import FIRST, SIZE, WORDS, Run
from cws.text.marks import FREE, MARK_COUNT
from cws.text.rules import SPACE

BANNED = -(2**24)  # more than any int16 scores can make up for
_VOTE = 2**14  # a probability of 1, as a score


@cache
def penalties(chain: Chain) -> Array:
    """Return [mark, state]: a cut rules out M and E after it, and a join B and S."""
    table = allocate("i", MARK_COUNT, chain.states)
    for mark in range(FREE + 1, MARK_COUNT):
        for state in range(chain.states):
            table[mark, state] = BANNED * ((state % chain.tags in (B, S)) != mark % 2)
    return table


@cache
def decoder(chain: Chain) -> Kernel:
    best_path, width, states = viterbi(chain), chain.width, chain.states

    @kernel
    def decode(run: Run, lattice: Lattice, back: Array) -> None:
        """Fill `path`, and `words` without the whitespace."""
        fixed = Lattice(
            with_width(lattice.scores, width), lattice.transitions, lattice.marks, with_width(lattice.penalties, states)
        )
        best_path(fixed, run.state[SIZE], with_width(back, states), run.path)
        start, count = run.state[FIRST], 0
        for at in range(start, run.state[SIZE]):
            run.words[count], run.words[count + 1] = start, at + 1
            ends = run.path[at] & E  # 2 for E and S, else 0
            count += choose(run.classes[at] == SPACE, 0, ends)
            start = choose(ends != 0, at + 1, start)
        run.state[WORDS] = count // 2

    return decode


@cache
def cut_costs(chain: Chain) -> Kernel:
    best_through, states, tags = max_marginals(chain), chain.states, chain.tags

    @kernel
    def costs_of_cutting(lattice: Lattice, state: Array, through: Array, costs: Array) -> None:
        """costs[gap] <- how much worse the best path that cuts there is than the best path."""
        best_through(lattice, state[SIZE], through)
        rows = with_width(through, states)
        for at in range(state[FIRST], state[SIZE]):
            cut, join = rows[at, B], rows[at, M]
            for first in range(0, states, tags):
                cut = max(cut, rows[at, first + B], rows[at, first + S])
                join = max(join, rows[at, first + M], rows[at, first + E])
            costs[at] = max(join - cut, 0)

    return costs_of_cutting


def allocate_trellis(chain: Chain, capacity: int) -> Trellis:
    shapes = (
        (capacity, chain.width),
        (chain.fan * chain.states,),
        (capacity, chain.states),
        (capacity, chain.states),
        (capacity,),
    )
    return Trellis(*(allocate("d", *shape) for shape in shapes))


@cache
def summer(chain: Chain) -> Kernel:
    to_potentials, both_passes = exponentiate(chain), forward_backward(chain)

    @kernel
    def sum_paths(lattice: Lattice, state: Array, unit: float, trellis: Trellis) -> None:
        to_potentials(lattice, state[SIZE], unit, -100.0, trellis)
        both_passes(trellis, state[SIZE])

    return sum_paths


@cache
def voter(chain: Chain) -> Kernel:
    states, tags = chain.states, chain.tags

    @kernel
    def vote(trellis: Trellis, state: Array, votes: Array) -> None:
        """Score each tag by its marginal. The best legal path then has the most tags right, on average."""
        for at in range(state[FIRST], state[SIZE]):
            for tag in range(tags):
                marginal = 0.0
                for s in range(tag, states, tags):
                    marginal += trellis.alpha[at, s] * trellis.beta[at, s]
                votes[at, tag] = math.floor(marginal * _VOTE + 0.5)

    return vote


@cache
def word_confidence(chain: Chain) -> Kernel:
    span_probability = span_marginal(chain)

    @kernel
    def rate_words(run: Run, trellis: Trellis, tags: Array, confidence: Array) -> None:
        for word in range(run.state[WORDS]):
            start, end = run.words[2 * word], run.words[2 * word + 1]
            for at in range(start, end):
                tags[at] = M
            tags[start] = B
            tags[end - 1] = S if end == start + 1 else E
            probability = span_probability(trellis, tags, start, end)
            confidence[word] = min(probability, 1.0) if probability > 0 else 0.0

    return rate_words
