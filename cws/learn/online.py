"""The online optimiser: AdaGrad on the likelihood, with a margin and feature dropout."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from cws.jit import Array, Kernel, kernel, load, root, store
from cws.learn.problem import Problem
from cws.learn.sweep import Settings, dropout_masks, new_workspace, predict, sweep
from cws.notices import progress

PATIENCE = 3  # passes without a better score on --dev
_CHUNK = 2000  # sequences between two looks at the progress bar and at Ctrl-C
_LEAST_TO_HOLD_OUT = 200
_USUAL_TEMPERATURE = 2.0
_CAUTION = 1.08  # new text is further from a corpus than the corpus's own held-out sentences are


class Recipe(NamedTuple):
    passes: int = 10
    rate: float = 0.1
    dropout: float = 0.2
    margin: float = 2.0
    damping: float = 0.01  # AdaGrad's sums start here; more makes the first steps gentler


@cache
def _adagrad(lanes: int) -> Kernel:
    @kernel
    def step(weights: Array, squares: Array, at: int, gradient: Array, rate: float) -> None:
        total = load(squares, at, lanes) + gradient * gradient
        store(squares, at, total)
        store(weights, at, load(weights, at, lanes) - gradient * rate / root(total))

    return step


def fit_online(
    problem: Problem, weights: Array, recipe: Recipe, seed: int, judge: Callable[[Array], float], gold_count: int
) -> dict[str, Any]:
    """Train float32 `weights` in place, and return facts about the run.

    With a dev set, `judge` scores predicted tags, and the best pass is kept. The temperature is
    fitted on the dev set or else on the last of the first `gold_count` sequences, which join the
    training only after that.
    """
    random = np.random.default_rng(seed)
    one_pass = sweep(problem.chain, problem.local, _adagrad(problem.chain.states))
    work = new_workspace(problem, weights, dropout_masks(random, recipe.dropout))
    squares = np.full_like(weights, recipe.damping)
    settings = Settings(recipe.rate, recipe.margin, 0.999, 1 / (1 - recipe.dropout), floor=-20.0)
    has_dev, facts = len(problem.dev_spans) > 0, {"temperature": _USUAL_TEMPERATURE, "passes": recipe.passes}
    held = np.arange(0)
    if not has_dev and gold_count >= _LEAST_TO_HOLD_OUT and recipe.passes > 2:
        held = np.arange(gold_count - min(gold_count // 10, 1000), gold_count)
    spans, best = np.delete(problem.spans, held, axis=0), None

    with progress("training", recipe.passes * len(problem.spans), "sentence") as advance:
        for done in range(1, recipe.passes + 1):
            shuffled, draws = random.permutation(spans), random.integers(1 << 16, size=len(spans))
            for at in range(0, len(spans), _CHUNK):
                one_pass(problem.examples, shuffled[at : at + _CHUNK], draws[at:], weights, squares, settings, work)
                advance(min(_CHUNK, len(spans) - at))
            if len(held) and done == math.floor(recipe.passes * 0.6):
                facts["temperature"], spans = _fit_temperature(problem, weights, problem.spans[held]), problem.spans
            if has_dev:
                score = judge(predict(problem, weights, problem.dev_spans))
                if best is None or score > facts["dev_score"]:
                    best, facts["dev_score"], facts["passes"] = weights.copy(), score, done
                elif done - facts["passes"] >= PATIENCE:
                    break
    if best is not None:
        weights[:] = best
        if len(problem.dev_spans) >= _LEAST_TO_HOLD_OUT // 10:
            facts["temperature"] = _fit_temperature(problem, weights, problem.dev_spans)
    return facts


def _fit_temperature(problem: Problem, weights: Array, spans: Array) -> float:
    """Find what to divide the scores by, so that sentences not learned from are likeliest."""
    one_pass = sweep(problem.chain, problem.local, _adagrad(problem.chain.states))
    work, draws = new_workspace(problem, weights), np.zeros(len(spans), np.int64)

    def loss(temperature: float) -> float:
        settings = Settings(unit=1 / temperature, floor=-20.0)
        return float(one_pass(problem.examples, spans, draws, weights, weights, settings, work))

    low, high = 0.75, 5.0
    while high - low > 0.05:  # the loss has one minimum, so bisect on its slope
        middle = (low + high) / 2
        low, high = (low, middle) if loss(middle - 0.01) < loss(middle + 0.01) else (middle, high)
    return round((low + high) / 2 * _CAUTION, 2)
