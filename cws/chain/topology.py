"""Which states a chain has, which arcs join them, and how their scores are laid out."""

from functools import cache
from typing import NamedTuple

from cws.jit import Array, Kernel, kernel


class Chain(NamedTuple):
    """The shape of a chain. Kernels are specialised on it, so small ones unroll completely.

    Each state has `fan` incoming arcs, and arc (k, s) leads from `source(k, s)` to s. In first
    order a state is a tag. In second order it is an arc of the first-order chain, that is, a pair
    of tags, so the same recurrences serve both.
    """

    tags: int
    predecessors: tuple[int, ...] = ()  # at k * tags + tag, the k-th tag that may precede; () for all
    order: int = 1
    per_arc: bool = False  # whether a position scores each arc, not just each state

    @property
    def fan(self) -> int:
        return len(self.predecessors) // self.tags or self.tags

    @property
    def states(self) -> int:
        return self.tags * self.fan if self.order == 2 else self.tags

    @property
    def width(self) -> int:
        """The number of scores at each position."""
        return self.fan * self.states if self.per_arc else self.states

    @property
    def arc_stride(self) -> int:
        """A position's score for arc (k, s) lies at `k * arc_stride + s`."""
        return self.states if self.per_arc else 0

    @property
    def state_code(self) -> str:
        """The item code of an array of states."""
        return "B" if self.states <= 256 else "H"

    def source(self, k: int, state: int) -> int:
        if self.order == 2:
            return k * self.tags + self._replace(order=1).source(*divmod(state, self.tags))
        return self.predecessors[k * self.tags + state] if self.predecessors else k

    def gold_arcs(self, tags: Array) -> Array:
        """Return the k of the arc into each position of a first-order path (a NumPy array)."""
        arcs = tags * 0
        if not self.predecessors:
            arcs[1:] = tags[:-1]
        for index, before in enumerate(self.predecessors):
            k, tag = divmod(index, self.tags)
            arcs[1:][(tags[:-1] == before) & (tags[1:] == tag)] = k
        return arcs


class Lattice(NamedTuple):
    """The scores of one sequence. A path's score is the sum of those that it touches.

    There are no start or end scores: the caller adds them to the first and last positions.
    """

    scores: Array  # [position, width]
    transitions: Array  # [fan * states]; sums are kept in its type
    marks: Array  # [position]: which row of `penalties` constrains the position
    penalties: Array  # [mark, state]


B, M, E, S = range(4)  # a character begins a word, is in its middle, ends it, or is a single one
BMES = Chain(4, predecessors=(E, B, B, E, S, M, M, S))


@cache
def source_of(chain: Chain) -> Kernel:
    """Return `Chain.source` as a kernel."""
    tags, fan = chain.tags, chain.fan
    if chain.predecessors:
        sources = tuple(chain.source(k, s) for k in range(fan) for s in range(chain.states))
        states = chain.states

        @kernel
        def listed_source(k: int, state: int) -> int:
            return sources[k * states + state]

        return listed_source
    second_order = chain.order == 2

    @kernel
    def dense_source(k: int, state: int) -> int:
        return k * tags + state // tags if second_order else k

    return dense_source
