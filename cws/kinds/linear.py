"""What the CRF and the MEMM share, whether they label characters or tokens: choosing an optimiser."""

from collections.abc import Callable
from typing import Any

from cws.chain.topology import Chain
from cws.jit import Array
from cws.kinds.job import Job
from cws.learn.lbfgs import fit_lbfgs
from cws.learn.online import Recipe, fit_online
from cws.learn.problem import Examples, Problem

_MOST_PASSES_WITH_DEV = 30


def fit(job: Job, chain: Chain, examples: Examples, spans: Array, weights: Array, recipe: Recipe, judge: Callable[[Array], float]) -> dict[str, Any]:
    """Train `weights` in place on the job's sentences, which lie at `spans`; return facts about the run."""
    problem = Problem(chain, examples, spans[: job.train_count], spans[job.train_count :], job.kind == "memm")
    if job.optimizer == "lbfgs":
        return fit_lbfgs(problem, weights, job.cost, job.passes)
    passes = job.passes or (_MOST_PASSES_WITH_DEV if len(problem.dev_spans) else recipe.passes)
    return fit_online(problem, weights, recipe._replace(passes=passes), job.seed, judge, job.gold_count)
