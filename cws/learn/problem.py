"""A training set as the optimisers see it: for each position, which rows of weights it touches."""

from typing import NamedTuple

from cws.chain.topology import Chain
from cws.jit import Array


class Examples(NamedTuple):
    """Weights are a [row, tag] matrix. A state feature owns one row, and an arc feature `fan` rows.

    The first `absent` rows stay zero, for features that are cut off or dropped out. The next
    `fan` rows are the transitions.
    """

    rows: Array  # int32: term j at position t uses row `rows[terms[j, 0] + t] + terms[j, 1]`
    terms: Array
    state_terms: int  # the terms after these score arcs
    absent: int
    has_transitions: bool
    tags: Array  # uint8 [position]
    arcs: Array  # uint8 [position]: the k of the gold arc into it


class Problem(NamedTuple):
    chain: Chain
    examples: Examples
    spans: Array  # int64 [sequence, 2]: the positions of the sequences to learn from
    dev_spans: Array  # those that only judge the model
    local: bool  # normalise at each position (a MEMM), not over the sequence (a CRF)
