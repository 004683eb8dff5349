"""The best path, the best few paths, and the best score through each state."""

from functools import cache

from cws.chain.topology import Chain, Lattice, source_of
from cws.jit import Array, Kernel, choose, convert, kernel, larger, load, peek, scratch, store, zero

_RECENTRE = 64  # positions between shifts of the running scores, which keep them within 32 bits


@cache
def _first_step(chain: Chain) -> Kernel:
    states = chain.states

    @kernel
    def first_step(lattice: Lattice, best: Array) -> None:
        for s in range(states):
            best[s] = lattice.scores[0, s] + lattice.penalties[lattice.marks[0], s]

    return first_step


@cache
def _step(chain: Chain) -> Kernel:
    states, fan, stride, source = chain.states, chain.fan, chain.arc_stride, source_of(chain)
    lanes = states if chain.predecessors else chain.tags  # the states that are updated together

    @kernel
    def by_arc(lattice: Lattice, t: int, best: Array, k: int, first: int, like: Array) -> tuple[Array, Array]:
        """Return the score of reaching each state by its k-th arc, and where that arc comes from."""
        arriving, origins = scratch(lanes, best), scratch(lanes, like)
        for lane in range(lanes):
            origins[lane] = source(k, first + lane)
            arriving[lane] = best[source(k, first + lane)]
        here = convert(load(lattice.scores[t], k * stride + first, lanes), best)
        here += convert(load(lattice.penalties[lattice.marks[t]], first, lanes), best)
        return load(arriving, 0, lanes) + (
            convert(load(lattice.transitions, k * states + first, lanes), best) + here
        ), load(origins, 0, lanes)

    @kernel
    def step(lattice: Lattice, t: int, best: Array, came_from: Array) -> None:
        """best[s] <- max over arcs r -> s of (best[r] + arc + state); `came_from[s]` gets that r."""
        updated = scratch(states, best)
        for first in range(0, states, lanes):
            top, origin = by_arc(lattice, t, best, 0, first, came_from)
            for k in range(1, fan):
                score, source_k = by_arc(lattice, t, best, k, first, came_from)
                top, origin = larger(top, score, origin, source_k)
            store(updated, first, top)
            store(came_from, first, origin)
        for first in range(0, states, lanes):
            store(best, first, load(updated, first, lanes))

    return step


@cache
def _recentre(chain: Chain) -> Kernel:
    states = chain.states

    @kernel
    def recentre(best: Array) -> float:
        """Take the highest score from them all, and return it."""
        top = best[0]
        for s in range(1, states):
            top = max(top, best[s])
        for s in range(states):
            best[s] -= top
        return float(top)

    return recentre


@cache
def viterbi(chain: Chain) -> Kernel:
    states, tags, first_step, step = chain.states, chain.tags, _first_step(chain), _step(chain)
    packed, recentre = states if states <= 8 else 1, _recentre(chain)

    @kernel
    def best_path(lattice: Lattice, length: int, back: Array, path: Array) -> float:
        """Write the best tags to `path[:length]` and return their score.

        `back` is [length, states], of `chain.state_code`.
        """
        best = scratch(states, lattice.transitions)
        first_step(lattice, best)
        total = recentre(best)
        for start in range(1, length, _RECENTRE):
            for t in range(start, min(start + _RECENTRE, length)):
                step(lattice, t, best, back[t])
            total += recentre(best)
        state = 0
        for s in range(states - 1, -1, -1):
            state = choose(best[s] == 0, s, state)
        for t in range(length - 1, 0, -1):
            path[t] = state % tags
            # Where a row fits in one word, the next load need not wait for the state.
            state = peek(back[t], 0, packed) >> 8 * state & 0xFF if packed == states else back[t, state]
        path[0] = state % tags
        return total

    return best_path


@cache
def max_marginals(chain: Chain) -> Kernel:
    states, fan, stride, arc_count = chain.states, chain.fan, chain.arc_stride, chain.fan * chain.states
    first_step, step, recentre = _first_step(chain), _step(chain), _recentre(chain)
    by_source = tuple(sorted(range(arc_count), key=lambda arc: chain.source(*divmod(arc, states))))

    @kernel
    def step_back(lattice: Lattice, t: int, rest: Array) -> None:
        """rest[r] <- max over arcs r -> s of (arc + state + rest[s])."""
        arcs, leaving = scratch(arc_count, rest), scratch(arc_count, rest)
        for k in range(fan):
            here = convert(load(lattice.scores[t], k * stride, states), rest) + load(
                lattice.penalties[lattice.marks[t]], 0, states
            )
            store(arcs, k * states, here + load(lattice.transitions, k * states, states) + load(rest, 0, states))
        for j in range(fan):
            for r in range(states):
                leaving[j * states + r] = arcs[by_source[r * fan + j]]
        top = load(leaving, 0, states)
        for j in range(1, fan):
            top = larger(top, load(leaving, j * states, states), top, top)[0]
        store(rest, 0, top)

    @kernel
    def best_through(lattice: Lattice, length: int, through: Array) -> None:
        """through[t, s] <- the score of the best path that is in state s at t, less a constant for each t."""
        best, unused = scratch(states, through), scratch(states, through)
        first_step(lattice, best)
        store(through, 0, load(best, 0, states))
        for start in range(1, length, _RECENTRE):
            for t in range(start, min(start + _RECENTRE, length)):
                step(lattice, t, best, unused)
                store(through, t * states, load(best, 0, states))
            recentre(best)
        store(best, 0, zero(best, states))
        for start in range(length - 1, 0, -_RECENTRE):
            for t in range(start, max(start - _RECENTRE, 0), -1):
                step_back(lattice, t, best)
                store(through, (t - 1) * states, load(through, (t - 1) * states, states) + load(best, 0, states))
            recentre(best)

    return best_through


@cache
def n_best(chain: Chain) -> Kernel:
    states, fan, stride, tags, source = chain.states, chain.fan, chain.arc_stride, chain.tags, source_of(chain)

    @kernel
    def best_paths(lattice: Lattice, ranked: Array, back: Array, paths: Array, totals: Array) -> None:
        """Fill `paths` [n, length] and their scores `totals` [n], best first; -inf marks no path.

        Each state keeps its n best partial paths, merged from the sorted lists of its sources.
        `ranked` is [2, states * n], full of -inf, and `back` is [length, states * n].
        """
        n, length = len(totals), len(back)
        taken = scratch(states, 0)
        for s in range(states):
            ranked[0, s * n] = lattice.scores[0, s] + lattice.penalties[lattice.marks[0], s]
        for t in range(1, length):
            before, now = ranked[(t - 1) & 1], ranked[t & 1]
            for s in range(states):
                for k in range(fan):
                    taken[k] = 0
                for rank in range(n):
                    winner, top = 0, 0.0
                    for k in range(fan):
                        arc = lattice.transitions[k * states + s] + lattice.scores[t, k * stride + s]
                        score = before[source(k, s) * n + taken[k]] + arc
                        if k == 0 or score > top:
                            winner, top = k, score
                    now[s * n + rank] = top + lattice.penalties[lattice.marks[t], s]
                    back[t, s * n + rank] = source(winner, s) * n + taken[winner]
                    taken[winner] += 1
        last = ranked[(length - 1) & 1]
        for s in range(states):
            taken[s] = s * n
        for rank in range(n):
            winner = 0
            for s in range(states):
                if last[taken[s]] > last[taken[winner]]:
                    winner = s
            entry = taken[winner]
            taken[winner] += 1
            totals[rank] = last[entry]
            for t in range(length - 1, -1, -1):
                paths[rank, t] = entry // n % tags
                entry = back[t, entry]

    return best_paths
