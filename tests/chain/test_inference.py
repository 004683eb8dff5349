"""Every chain algorithm against the enumeration of all paths."""

import itertools

import numpy as np
import pytest

from cws.chain.marginals import span_marginal
from cws.chain.sequence import Inference
from cws.chain.topology import BMES, Chain, Lattice
from cws.chain.viterbi import max_marginals

ROUNDING = 1e-9  # float64 sums taken in another order
BANNED = -1e6
CHAINS = [BMES, BMES._replace(per_arc=True), BMES._replace(order=2, per_arc=True), Chain(3), Chain(3, order=2)]


def random_lattice(chain, length, seed):
    rng = np.random.default_rng(seed)
    penalties = np.zeros((2, chain.states))
    penalties[1, :: chain.tags] = BANNED
    marks = (rng.random(length) < 0.3).astype(np.uint8)
    return Lattice(rng.normal(size=(length, chain.width)), rng.normal(size=chain.fan * chain.states), marks, penalties)


def enumerate_paths(chain, lattice):
    """Yield (states, arcs, score) for each path, by walking back from every last state."""
    length = len(lattice.scores)
    for last, arcs in itertools.product(range(chain.states), itertools.product(range(chain.fan), repeat=length - 1)):
        states = [last]
        for k in reversed(arcs):
            states.insert(0, chain.source(k, states[0]))
        score = lattice.scores[0, states[0]] + sum(lattice.penalties[lattice.marks, states])
        for t, (k, s) in enumerate(zip(arcs, states[1:], strict=True), 1):
            score += lattice.transitions[k * chain.states + s] + lattice.scores[t, k * chain.arc_stride + s]
        if score > BANNED / 2:
            yield np.array(states), arcs, score


@pytest.fixture(params=itertools.product(CHAINS, [1, 2, 5]), ids=str)
def case(request):
    chain, length = request.param
    lattice = random_lattice(chain, length, seed=length)
    paths = sorted(enumerate_paths(chain, lattice), key=lambda path: -path[2])
    return Inference(chain, lattice), paths, np.logaddexp.reduce([score for *_, score in paths])


def test_viterbi_finds_the_best_path(case):
    inference, paths, _ = case
    tags, score = inference.best_path()
    assert tags.tolist() == (paths[0][0] % inference.chain.tags).tolist()
    assert score == pytest.approx(paths[0][2], abs=ROUNDING)


def test_n_best_lists_paths_in_order_and_stops_when_they_run_out(case):
    inference, paths, log_total = case
    found = inference.best_paths(12)
    assert [tags.tolist() for tags, _ in found] == [(p[0] % inference.chain.tags).tolist() for p in paths[:12]]
    assert [p for _, p in found] == pytest.approx([np.exp(p[2] - log_total) for p in paths[:12]], abs=ROUNDING)


def test_marginals_sum_the_paths(case):
    inference, paths, log_total = case
    chain = inference.chain
    tags, arcs = np.zeros((inference.length, chain.tags)), np.zeros((chain.fan, chain.states))
    for states, taken, score in paths:
        tags[np.arange(inference.length), states % chain.tags] += np.exp(score - log_total)
        np.add.at(arcs, (np.array(taken, int), states[1:]), np.exp(score - log_total))
    assert inference.log_partition == pytest.approx(log_total, abs=ROUNDING)
    assert inference.tag_marginals() == pytest.approx(tags, abs=ROUNDING)
    assert inference.arc_counts() == pytest.approx(arcs, abs=ROUNDING)


def test_span_marginals_sum_the_paths_that_share_the_span(case):
    inference, paths, log_total = case
    chain, best = inference.chain, paths[0][0] % inference.chain.tags
    for start, end in itertools.combinations(range(inference.length + 1), 2):
        sharing = [score for states, _, score in paths if ((states % chain.tags) == best)[start:end].all()]
        found = span_marginal(chain)(inference._summed[0], best, start, end)
        assert found == pytest.approx(np.exp(np.array(sharing) - log_total).sum(), abs=ROUNDING)


def test_max_marginals_give_the_best_path_through_each_state(case):
    inference, paths, _ = case
    through = np.zeros((inference.length, inference.chain.states))
    max_marginals(inference.chain)(inference.lattice, inference.length, through)
    expected = np.full_like(through, BANNED / 2)
    for states, _, score in reversed(paths):
        expected[np.arange(inference.length), states] = score
    through += paths[0][2] - through.max(axis=1, keepdims=True)
    assert np.maximum(through, BANNED / 2) == pytest.approx(expected, abs=ROUNDING)
