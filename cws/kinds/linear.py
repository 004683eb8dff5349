"""What the CRF and the MEMM share, whether they label characters or tokens: choosing an optimiser."""

from collections.abc import Callable
from typing import Any

from cws.chain.topology import Chain
from cws.jit import Array
from cws.kinds.job import Job
from cws.learn.lbfgs import fit_lbfgs
from cws.learn.online import Recipe, fit_online
from cws.learn.problem import Examples, Problem
from cws.learn.sweep import predict

_MOST_PASSES_WITH_DEV = 30
_RATE_PER_ERROR = 16  # squared: one wrong tag in forty gives a rate of 0.01, and one in eight 0.25


def fit(
    job: Job,
    chain: Chain,
    examples: Examples,
    spans: Array,
    weights: Array,
    recipe: Recipe,
    judge: Callable[[Array], float],
) -> dict[str, Any]:
    """Train `weights` in place on the job's sentences, which lie at `spans`; return facts about the run."""
    problem = Problem(chain, examples, spans[: job.train_count], spans[job.train_count :], job.kind == "memm")
    if job.optimizer == "lbfgs":
        return fit_lbfgs(problem, weights, job.cost, job.passes)
    if job.init:
        recipe = _for_adapting(job, problem, weights, recipe)
    passes = job.passes or (_MOST_PASSES_WITH_DEV if len(problem.dev_spans) else recipe.passes)
    return fit_online(problem, weights, recipe._replace(passes=passes), job.seed, judge, job.gold_count)


def _for_adapting(job: Job, problem: Problem, weights: Array, recipe: Recipe) -> Recipe:
    """Learn fast where the model is often wrong, as under another standard, and gently where it is not.

    Large steps on sentences that the model nearly gets right only add noise to what it knows.
    """
    errors = (predict(problem, weights, problem.spans) != problem.examples.tags).sum() / int(
        (problem.spans @ [-1, 1]).sum()
    )
    words, earlier_words = (
        job.table.tokens_in(job.train_count),
        job.init.meta["corpus"].get("words", 0) if job.init else 0,
    )
    share = words / (words + earlier_words)
    return recipe._replace(
        rate=float(min(max(_RATE_PER_ERROR * errors**2, recipe.rate * share), 3 * recipe.rate)), damping=1.0
    )
