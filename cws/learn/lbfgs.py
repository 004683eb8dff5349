"""Exact maximum likelihood with CRF++'s objective: the summed loss + sum(w^2) / (2C)."""

from functools import cache
from typing import Any

import numpy as np

from cws.errors import MissingExtraError
from cws.jit import Array, Kernel, kernel, load, store
from cws.learn.problem import Problem
from cws.learn.sweep import Settings, new_workspace, sweep
from cws.notices import progress

MOST_ITERATIONS = 2000
_TOLERANCE = 1e-8  # the relative fall of the objective at which to stop


@cache
def _accumulate(lanes: int) -> Kernel:
    @kernel
    def add(weights: Array, total: Array, at: int, gradient: Array, rate: float) -> None:
        store(total, at, load(total, at, lanes) + gradient)

    return add


def objective(problem: Problem, weights: Array, cost: float, prior: Array | float = 0.0) -> tuple[float, Array]:
    """Return the objective and its gradient, at float64 `weights` that are drawn towards `prior`."""
    one_pass = sweep(problem.chain, problem.local, _accumulate(problem.chain.states))
    gradient, draws = (weights - prior) / cost, np.zeros(len(problem.spans), np.int64)
    penalty = np.vdot(gradient, gradient) * cost / 2
    loss = one_pass(
        problem.examples, problem.spans, draws, weights, gradient, Settings(rate=1.0), new_workspace(problem, weights)
    )
    gradient[: problem.examples.absent] = 0
    return loss + penalty, gradient


def fit_lbfgs(problem: Problem, weights: Array, cost: float, iterations: int | None) -> dict[str, Any]:
    """Train `weights` in place, from and towards their present values, and return facts about the run."""
    try:
        from scipy.optimize import minimize
    except ImportError:
        raise MissingExtraError("--optimizer lbfgs", "lbfgs") from None

    def evaluate(flat: Array) -> tuple[float, Array]:
        value, gradient = objective(problem, flat.reshape(weights.shape).copy(), cost, weights)
        return value, gradient.ravel()

    options = {"maxiter": iterations or MOST_ITERATIONS, "maxcor": 6, "ftol": _TOLERANCE}
    with progress("training", iterations, "iteration") as advance:
        start = weights.astype(np.float64).ravel()
        result = minimize(evaluate, start, jac=True, method="L-BFGS-B", options=options, callback=lambda _: advance(1))
    weights[:] = result.x.reshape(weights.shape)
    return {"objective": round(float(result.fun), 4), "passes": int(result.nit), "temperature": 1.0}
