"""One pass over the examples: score, infer, and hand each gradient to an update rule."""

from functools import cache
from typing import NamedTuple

import numpy as np

from cws.chain.local import local_normaliser
from cws.chain.marginals import Trellis, exponentiate
from cws.chain.sequence import new_trellis
from cws.chain.topology import Chain, Lattice
from cws.chain.viterbi import viterbi
from cws.jit import Array, Kernel, cast_like, kernel, load, scratch, store, zero
from cws.learn.objectives import global_objective, local_objective
from cws.learn.problem import Examples, Problem

_MASKS = 1 << 16


class Settings(NamedTuple):
    rate: float = 0.0
    margin: float = 0.0  # taken from the gold tag's score, so that it must win by that much
    certain: float = 2.0  # positions whose gold marginal is higher than this are not updated
    gain: float = 1.0  # scales the features' sum, to make up for dropout
    unit: float = 1.0  # scales all scores: the inverse of a temperature
    floor: float = -600.0  # see `exponentiate`


class Workspace(NamedTuple):
    lattice: Lattice
    trellis: Trellis
    active: Array  # [term, position]: the rows in use, after dropout
    kept: Array  # 0 or 1; each term of each sequence reads a random stretch


def new_workspace(problem: Problem, weights: Array, kept: Array | None = None) -> Workspace:
    chain, examples = problem.chain, problem.examples
    longest = int(np.diff(np.concatenate([problem.spans, problem.dev_spans])).max())
    transitions = weights[examples.absent : examples.absent + chain.fan].reshape(-1)
    scores, penalties = np.zeros((longest, chain.width), weights.dtype), np.zeros((1, chain.states), weights.dtype)
    return Workspace(
        Lattice(scores, transitions, np.zeros(longest, np.uint8), penalties),
        new_trellis(chain, longest, weights.dtype),
        np.zeros((len(examples.terms), longest), np.int32),
        np.resize(np.ones(1, np.uint8) if kept is None else kept, _MASKS + longest),
    )


def dropout_masks(random: np.random.Generator, dropout: float) -> Array:
    return (random.random(_MASKS) >= dropout).astype(np.uint8)


@cache
def _scorer(chain: Chain) -> Kernel:
    states, groups, width = chain.states, chain.width // chain.states, chain.width

    @kernel
    def score(
        examples: Examples, weights: Array, start: int, length: int, gain: float, draw: int, work: Workspace
    ) -> None:
        for term in range(len(examples.terms)):
            rows, offset = examples.rows[examples.terms[term, 0] + start :], examples.terms[term, 1]
            draw = (draw * 25173 + 13849) % _MASKS
            active, kept = work.active[term], work.kept[draw:]
            for t in range(length):
                active[t] = (rows[t] + offset) * kept[t]
            if term >= examples.state_terms:
                active[0] = 0  # no arc leads to the first position
        for t in range(length):
            total = zero(weights, states)
            for term in range(examples.state_terms):
                total += load(weights, work.active[term, t] * states, states)
            for k in range(groups):
                with_arcs = total
                for term in range(examples.state_terms, len(examples.terms)):
                    with_arcs += load(weights, (work.active[term, t] + k) * states, states)
                store(work.lattice.scores, t * width + k * states, with_arcs * gain)

    return score


@cache
def sweep(chain: Chain, local: bool, update: Kernel) -> Kernel:
    """Return the pass's kernel. `update(weights, memory, at, gradient, rate)` gets one row's gradient."""
    states, fan, per_arc, arc_count = chain.states, chain.fan, chain.per_arc, chain.fan * chain.states
    groups, score, to_potentials = chain.width // states, _scorer(chain), exponentiate(chain)
    infer, expect_arcs = (local_objective if local else global_objective)(chain)

    @kernel
    def learn_from(
        examples: Examples, tags: Array, arcs: Array, weights: Array, memory: Array, settings: Settings, work: Workspace
    ) -> None:
        trellis, rate, certain = work.trellis, cast_like(settings.rate, weights), cast_like(settings.certain, weights)
        one_hot, by_arc, here = scratch(states, weights), scratch(arc_count, weights), scratch(arc_count, weights)
        for arc in range(arc_count):
            by_arc[arc] = 0
        was_doubtful = False
        for t in range(len(tags)):
            doubtful = trellis.alpha[t, tags[t]] * trellis.beta[t, tags[t]] < certain
            if doubtful:
                for s in range(states):
                    one_hot[s] = s == tags[t]
                marginals = load(trellis.alpha, t * states, states) * load(trellis.beta, t * states, states)
                gradient = marginals - load(one_hot, 0, states)
                for term in range(examples.state_terms):
                    update(weights, memory, work.active[term, t] * states, gradient, rate)
            if t and (doubtful or was_doubtful):
                if per_arc:
                    for arc in range(arc_count):
                        here[arc] = 0
                totals = here if per_arc else by_arc
                expect_arcs(trellis, tags, t, totals)
                totals[arcs[t] * states + tags[t]] -= 1
                for k in range(fan if per_arc else 0):
                    gradient = load(here, k * states, states)
                    store(by_arc, k * states, load(by_arc, k * states, states) + gradient)
                    for term in range(examples.state_terms, len(examples.terms)):
                        update(weights, memory, (work.active[term, t] + k) * states, gradient, rate)
            was_doubtful = doubtful
        for k in range(fan if examples.has_transitions else 0):
            update(weights, memory, (examples.absent + k) * states, load(by_arc, k * states, states), rate)
        for row in range(examples.absent):
            store(weights, row * states, zero(weights, states))

    @kernel
    def one_pass(
        examples: Examples,
        spans: Array,
        draws: Array,
        weights: Array,
        memory: Array,
        settings: Settings,
        work: Workspace,
    ) -> float:
        """Return the summed loss. With a rate of 0, nothing is updated."""
        loss = 0.0
        for index in range(len(spans)):
            start, end = spans[index, 0], spans[index, 1]
            tags, arcs = examples.tags[start:end], examples.arcs[start:end]
            score(examples, weights, start, len(tags), settings.gain, draws[index], work)
            for t in range(len(tags)):
                for k in range(groups):
                    work.lattice.scores[t, k * states + tags[t]] -= settings.margin
            left_out = to_potentials(work.lattice, len(tags), settings.unit, settings.floor, work.trellis)
            loss += infer(work.lattice, work.trellis, tags, arcs, settings.unit, left_out)
            if settings.rate:
                learn_from(examples, tags, arcs, weights, memory, settings, work)
        return loss

    return one_pass


def predict(problem: Problem, weights: Array, spans: Array) -> Array:
    """Return the gold tags, with those in the spans replaced by the model's own."""
    chain, local = problem.chain, problem.local
    score, best_path, normalise = _scorer(chain), viterbi(chain), local_normaliser(chain)

    @kernel
    def decode(examples: Examples, spans: Array, weights: Array, work: Workspace, back: Array, tags: Array) -> None:
        for index in range(len(spans)):
            start, length = spans[index, 0], spans[index, 1] - spans[index, 0]
            score(examples, weights, start, length, 1.0, 0, work)
            if local:
                normalise(work.lattice, 0, length, 1.0, work.trellis.transfer)
            best_path(work.lattice, length, back, tags[start:])

    work, tags = new_workspace(problem, weights), problem.examples.tags.copy()
    work.trellis.transfer[:] = np.exp(work.lattice.transitions)
    decode(problem.examples, spans, weights, work, np.zeros(work.trellis.alpha.shape, np.uint8), tags)
    return tags
