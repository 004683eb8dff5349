import numpy as np
import pytest

from cws.chain.topology import BMES, Chain
from cws.learn.lbfgs import objective
from cws.learn.problem import Examples, Problem

STEP, TOLERANCE = 1e-5, 1e-6  # central differences are good to about STEP ** 2, less rounding


@pytest.mark.parametrize("local", [False, True], ids=["crf", "memm"])
@pytest.mark.parametrize("chain", [BMES, BMES._replace(per_arc=True), Chain(3), Chain(3, per_arc=True)], ids=str)
def test_the_gradient_matches_finite_differences(chain, local):
    rng = np.random.default_rng(0)
    tags = np.array([3, 0, 1, 2, 3, 0, 2, 3], np.uint8) % chain.tags
    first = 2 * chain.fan
    rows = [first + rng.integers(4, size=8), first + rng.integers(4, size=8)]
    rows += [first + 4 + chain.fan * rng.integers(2, size=8)] * chain.per_arc
    terms = np.array([(8 * index, 0) for index in range(len(rows))])
    examples = Examples(np.concatenate(rows).astype(np.int32), terms, 2, chain.fan, True, tags, chain.gold_arcs(tags))
    problem = Problem(chain, examples, np.array([[0, 5], [5, 7], [7, 8]]), np.zeros((0, 2), int), local)
    weights = rng.normal(size=(first + 4 + 2 * chain.fan, chain.tags))
    weights[: chain.fan] = 0

    _, gradient = objective(problem, weights, cost=2.0)
    for index in np.ndindex(weights[chain.fan :].shape):
        nudge = np.zeros_like(weights)
        nudge[chain.fan :][index] = STEP
        slope = (objective(problem, weights + nudge, 2.0)[0] - objective(problem, weights - nudge, 2.0)[0]) / (2 * STEP)
        assert gradient[chain.fan :][index] == pytest.approx(slope, abs=TOLERANCE)
