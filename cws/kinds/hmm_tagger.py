"""Hidden Markov models on tokens. An unseen word is emitted as its signature: its other columns, or its ending."""

import numpy as np

from cws.corpus.table import TokenTable
from cws.errors import InputError, SequenceError
from cws.features.words import fold_word
from cws.jit import Array
from cws.kinds.job import Job, Trained
from cws.kinds.scorers import IMPOSSIBLE, TokenScorer
from cws.learn.counting import MAX_SECOND_ORDER_STATES, Parameters, count_parameters, normalised
from cws.model import Model, pack_words
from cws.store import require

UNKNOWN = "<unknown>"
_SMOOTHING = 0.001


def unknown_symbol(symbol: str, sequence: int) -> SequenceError:
    return SequenceError(sequence, f"the model has no symbol {symbol!r}; mend it, or add it to the model's emissions")


def _spellings(table: TokenTable, given: int, task: str, textbook: bool) -> list[list[str]]:
    """Return each token's symbol, and what stands in for it when that is unseen."""
    words = table.words
    if not textbook and task != "columns":
        words = words._replace(values=list(map(fold_word, words.values)))
    others = [column.strings() for column in table.columns[1:given]]
    symbols = list(map("\t".join, zip(words.strings(), *others, strict=True))) if others else words.strings()
    if textbook:
        return [symbols]
    if others:
        return [symbols, list(map("\t".join, zip([UNKNOWN] * len(symbols), *others, strict=True)))]
    return [symbols, words._replace(values=[UNKNOWN + word[-1:] for word in words.values]).strings()]


def train(job: Job) -> Trained:
    names, tags = job.labels()
    order = 2 if job.kind == "hmm2" else 1
    if order == 2 and len(names) > MAX_SECOND_ORDER_STATES:
        raise InputError(
            f"hmm2 takes at most {MAX_SECOND_ORDER_STATES} labels, and the corpus has {len(names)}; use hmm1 or crf"
        )
    spelled, *stand_ins = _spellings(job.table, len(job.table.columns) - 1, job.task, job.textbook)
    numbers = {symbol: number for number, symbol in enumerate(dict.fromkeys([UNKNOWN, *spelled]))}
    ids = np.fromiter(map(numbers.__getitem__, spelled), np.int64, len(spelled))
    once = np.flatnonzero(np.bincount(ids)[ids] == 1)
    # Words seen once show how unseen words behave, so each also counts for its stand-ins.
    extra = [
        np.array([numbers.setdefault(level[at], len(numbers)) for at in once.tolist()], np.int64) for level in stand_ins
    ]
    parameters = count_parameters(tags, ids, job.table.spans, (len(names), len(numbers)), order, (1.0, 1.0, 1.0))
    if not job.textbook:
        counts = np.full(parameters.emissions.shape, _SMOOTHING)
        np.add.at(counts, (np.concatenate([tags, tags[once], tags[once]]), np.concatenate([ids, *extra, once * 0])), 1)
        parameters = parameters._replace(emissions=normalised(counts))
    return {"tags": names, "symbols": list(numbers), "open": True}, {
        **parameters.arrays(),
        "vocabulary": pack_words(job.vocabulary),
    }


class HmmScorer(TokenScorer):
    """A model that is not `open` has no symbol for unknown tokens, and takes them as they are written."""

    def __init__(self, model: Model) -> None:
        self.model, self.is_open = model, bool(model.meta.get("open"))
        self.numbers = {symbol: number for number, symbol in enumerate(model.meta["symbols"])}
        parameters = Parameters.stored_in(model.archive, len(model.meta["tags"]))
        require(parameters.emissions.shape[1] == len(self.numbers) == len(model.meta["symbols"]) > 0)
        self.chain, *probabilities = parameters.as_chain()
        with np.errstate(divide="ignore"):
            self.first, self.transitions, self.emissions = (np.log(values).clip(IMPOSSIBLE) for values in probabilities)

    def symbol_ids(self, table: TokenTable) -> Array:
        textbook = not self.is_open or bool(self.model.meta["options"].get("textbook"))
        levels = _spellings(table, len(table.columns), self.model.task, textbook)
        ids = np.array([self.numbers.get(symbol, -1) for symbol in levels[0]], np.int64)
        for at in np.flatnonzero(ids < 0).tolist():
            if not self.is_open:
                raise unknown_symbol(levels[0][at], int(np.searchsorted(table.spans[:, 1], at, "right")))
            ids[at] = self.numbers.get(levels[-1][at], 0)
        return ids

    def scores(self, table: TokenTable) -> Array:
        scores = np.tile(self.emissions[self.symbol_ids(table)], self.chain.states // self.chain.tags)
        scores[table.spans[:, 0]] += self.first
        return scores
