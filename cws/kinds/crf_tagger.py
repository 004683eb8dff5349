"""The CRF and the MEMM on tokens, with any tag set."""

from functools import cache

import numpy as np

from cws.chain.local import local_normaliser
from cws.chain.topology import Chain, Lattice
from cws.corpus.table import TokenTable
from cws.errors import OptionError
from cws.features import words
from cws.features.hashing import distinct
from cws.features.sparse import BYTES_PER_KEY, BYTES_PER_WEIGHT, DenseRows, SparseWeights, add_weights
from cws.features.strings import feature_keys
from cws.features.template import Template, parse_template
from cws.jit import Array, Kernel, kernel
from cws.kinds.job import Job, Trained
from cws.kinds.linear import fit
from cws.kinds.scorers import TokenScorer
from cws.learn.online import Recipe
from cws.learn.problem import Examples
from cws.model import Model, pack_words
from cws.scoring.tags import headline_score
from cws.store import require

RECIPE = Recipe(passes=5, margin=1.0)
_NEGLIGIBLE = 0.09  # the online optimiser nudges every tag of every feature; this drops half, for 0.01 accuracy
_MANY_WEIGHTS = 4_000_000  # tokens times tags, above which features seen once are not worth their memory


def train(job: Job) -> Trained:
    names, tags = job.labels()
    given, spans = len(job.table.columns) - 1, job.table.spans
    template = job.parsed_template(words.column_count(given, job.task), words.default_template(given, job.task))
    chain = Chain(len(names), per_arc=template.per_arc)
    old = SparseScorer(job.init) if job.init else None
    is_exact = job.optimizer == "lbfgs"
    min_count = job.min_count or (1 if is_exact or len(tags) * len(names) < _MANY_WEIGHTS else 2)
    examples, keys, first_rows = _index(job, template, chain, tags, min_count, old)

    weights = np.zeros((first_rows[-1], chain.tags), np.float32)
    transitions = weights[examples.absent : examples.absent + chain.fan]
    if old and job.init:
        renamed = np.array([names.index(name) for name in job.init.meta["tags"]])
        transitions[np.ix_(renamed, renamed)] = old.transitions.reshape(len(renamed), -1)
        found = np.searchsorted(keys, old.weights.each_key())
        before, tag = np.divmod(old.weights.places, len(renamed))
        weights[first_rows[found] + np.where(np.diff(first_rows)[found] > 1, renamed[before], 0), renamed[tag]] = (
            old.weights.values
        )

    dev = spans[job.train_count :].tolist()
    labels = np.array(names, object)

    def judge(found: Array) -> float:
        return headline_score([(labels[tags[a:b]].tolist(), labels[found[a:b]].tolist()) for a, b in dev], job.task)

    facts = fit(job, chain, examples, spans, weights, RECIPE, judge)
    facts["weights"] = int(first_rows[-1] - first_rows[0] + chain.fan * bool(template.transitions)) * chain.tags

    arrays = {
        "transitions": transitions.ravel(),
        "vocabulary": pack_words({*job.vocabulary, *(job.init.words() if job.init else ())}),
    }
    sparse = _sparsify(weights, keys, first_rows, 0.0 if is_exact else _NEGLIGIBLE, job.budget(arrays))
    meta = {
        "tags": names,
        "template": template.lines,
        "training": facts,
        "features": int(np.count_nonzero(np.diff(sparse.starts))),
    }
    return meta, arrays | sparse._asdict()


def _index(
    job: Job, template: Template, chain: Chain, tags: Array, min_count: int, old: SparseScorer | None
) -> tuple[Examples, Array, Array]:
    """Return the examples, the keys that have weights, and each key's first row (and the end of the last)."""
    spans, state_terms = job.table.spans, template.state_terms
    keys = feature_keys(template, words.with_derived(job.table.columns[:-1], job.task), spans)
    old_keys = old.weights.each_key() if old else np.zeros(0, np.int64)
    unique, numbers = distinct(np.concatenate([keys.ravel(), old_keys]) if old else keys.ravel())
    numbers, old_numbers = numbers[: keys.size].reshape(keys.shape), numbers[keys.size :]
    counts = np.bincount(numbers[:, : job.table.tokens_in(job.train_count)].ravel(), minlength=len(unique))
    counts -= np.bincount(
        numbers[state_terms:, spans[: job.train_count, 0]].ravel(), minlength=len(unique)
    )  # no arc leads there
    heights = np.ones(len(unique), np.int64)
    heights[numbers[state_terms:]] = chain.fan
    kept = counts >= min_count
    if old:
        kept[old_numbers] = True
        heights[old_numbers[old.weights.places >= old.chain.tags]] = chain.fan
    absent = chain.fan if template.per_arc else 1
    first_rows = absent + chain.fan + np.concatenate([[0], np.cumsum(heights[kept])])
    rows = np.zeros(len(unique), np.int32)
    rows[kept] = first_rows[:-1]
    terms = np.array([(index * keys.shape[1], 0) for index in range(len(keys))], np.int64)
    examples = Examples(
        rows[numbers].ravel(), terms, state_terms, absent, bool(template.transitions), tags, chain.gold_arcs(tags)
    )
    return examples, unique[kept], first_rows


def _sparsify(weights: Array, keys: Array, first_rows: Array, threshold: float, budget: int | None) -> SparseWeights:
    """Keep the weights above a threshold, which rises until they fit the budget."""
    if budget is not None and budget < 1000:
        raise OptionError("--max-size is too small for this model's vocabulary; raise it")
    flat, tags = weights[first_rows[0] :].ravel(), weights.shape[1]
    at = np.flatnonzero(np.abs(flat) > threshold)
    owners = np.repeat(np.arange(len(keys)), np.diff(first_rows))[at // tags]
    while (
        budget is not None and len(at) * BYTES_PER_WEIGHT + np.count_nonzero(np.diff(owners)) * BYTES_PER_KEY > budget
    ):
        threshold = max(threshold * 1.05, 1e-3)
        kept = np.abs(flat[at]) > threshold
        at, owners = at[kept], owners[kept]
    return SparseWeights.of(keys[owners], at - (first_rows[owners] - first_rows[0]) * tags, flat[at])


@cache
def _normalise_each(chain: Chain) -> Kernel:
    normalise = local_normaliser(chain)

    @kernel
    def normalise_each(lattice: Lattice, spans: Array, transfer: Array) -> None:
        for index in range(len(spans)):
            normalise(lattice, spans[index, 0], spans[index, 1], 1.0, transfer)

    return normalise_each


class SparseScorer(TokenScorer):
    def __init__(self, model: Model) -> None:
        self.model = model
        self.template = parse_template(model.meta["template"], words.column_count(model.meta["columns"], model.task))
        self.chain = Chain(len(model.meta["tags"]), per_arc=self.template.per_arc)
        self.weights = SparseWeights.stored_in(model.archive, self.chain.width)
        self.transitions = np.asarray(model.archive.array("transitions", "f"))
        require(len(self.transitions) == self.chain.tags**2 and (np.abs(self.transitions) < 300).all())

    def scores(self, table: TokenTable) -> Array:
        spans, chain = table.spans, self.chain
        keys = feature_keys(self.template, words.with_derived(table.columns, self.model.task), spans)
        scores, by_arc = (np.zeros((keys.shape[1], chain.width), np.float32) for _ in range(2))
        dense = DenseRows.for_scores(scores)
        for feature, row in zip(self.template.features, keys, strict=True):
            add_weights(self.weights, row, dense, by_arc if feature.on_arcs else scores)
        if chain.per_arc:
            by_arc[spans[:, 0]] = 0
            scores = by_arc + np.tile(scores[:, : chain.tags], chain.fan)
        if self.model.kind == "memm":
            lattice = Lattice(scores, self.transitions, self.transitions, self.transitions)
            _normalise_each(chain)(lattice, spans, np.exp(self.transitions, dtype=np.float64))
        return scores
