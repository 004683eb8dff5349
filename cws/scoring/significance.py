"""Intervals and tests, by resampling sentences' counts of (correct, gold, predicted).

Many sentences have the same counts, so each resample draws how often each distinct row is taken.
"""

from typing import Any

import numpy as np

RESAMPLES = 1000
_AT_ONCE = 50


def ratio(part: Any, whole: Any) -> float:
    return float(part / whole) if whole else 0.0


def precision_recall_f1(correct: int, gold: int, predicted: int) -> dict[str, float]:
    return {
        "precision": ratio(correct, predicted),
        "recall": ratio(correct, gold),
        "f1": ratio(2 * correct, gold + predicted),
    }


def _f1(totals: Any) -> Any:
    return 2 * totals[..., 0] / np.maximum(totals[..., 1] + totals[..., 2], 1)


def f1_interval(counts: Any) -> list[float]:
    """Return the 95% percentile bootstrap interval."""
    rows, repeats = np.unique(counts, axis=0, return_counts=True)
    random = np.random.default_rng(0)
    draws = (random.multinomial(len(counts), repeats / len(counts), _AT_ONCE) for _ in range(RESAMPLES // _AT_ONCE))
    return np.quantile(np.concatenate([_f1(taken @ rows) for taken in draws]), [0.025, 0.975]).tolist()


def paired_p_value(first: Any, second: Any, seed: int = 0) -> float:
    """Return how often swapping the systems' outputs on random sentences gives as large a gap in F1."""
    rows, repeats = np.unique(second - first, axis=0, return_counts=True)
    first_total, second_total, random = first.sum(axis=0), second.sum(axis=0), np.random.default_rng(seed)
    observed, as_large = abs(_f1(first_total) - _f1(second_total)), 0
    for _ in range(RESAMPLES // _AT_ONCE):
        swapped = random.binomial(repeats, 0.5, (_AT_ONCE, len(rows))) @ rows
        as_large += np.sum(np.abs(_f1(first_total + swapped) - _f1(second_total - swapped)) >= observed - 1e-12)
    return (int(as_large) + 1) / (RESAMPLES + 1)
