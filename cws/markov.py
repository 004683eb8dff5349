"""`cws.HMM`: hidden Markov models of first and second order, with any states and symbols."""

import json
import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from cws.chain.sequence import Inference, free_lattice
from cws.corpus.sentence import Sentence
from cws.corpus.table import TokenTable
from cws.errors import InputError, ModelError, OptionError, SequenceError
from cws.features.alphabet import code_points
from cws.features.columns import CLASS_NAMES, CODE_POINTS
from cws.files import StrPath, replacing
from cws.jit import Array
from cws.kinds.hmm_tagger import HmmScorer, unknown_symbol
from cws.kinds.job import MAX_TAGS
from cws.kinds.scorers import IMPOSSIBLE
from cws.learn.baum_welch import log_likelihoods, reestimate
from cws.learn.counting import MAX_SECOND_ORDER_STATES, Parameters, count_parameters, normalised
from cws.model import Model, is_json
from cws.notices import progress
from cws.store import Archive, require
from cws.text.streams import ALWAYS_UTF8, fault, read_lines

_SUM_TOLERANCE = 1e-6
_NO_CHANCE = "the model gives this sequence no chance at all; check its zero probabilities"


class HMM:
    """An immutable hidden Markov model.

    Each table is nested lists, in the order of `states` and `symbols`, or nested mappings by
    name, in which a missing entry is 0. `second_order[a][b][c]` is the probability of c after a
    and b; with it, `transitions` leads only from the first position to the second.

    Raises `InputError` if a table has the wrong shape, or a row does not sum to 1.
    """

    def __init__(
        self, start: Any, transitions: Any, emissions: Any, second_order: Any = None, *,
        states: Sequence[str] | None = None, symbols: Sequence[str] | None = None,
    ) -> None:  # fmt: skip
        if states is None and isinstance(emissions, Mapping):
            states = list(emissions)
        if symbols is None and isinstance(emissions, Mapping):
            symbols = list(
                dict.fromkeys(chain.from_iterable(row for row in emissions.values() if isinstance(row, Mapping)))
            )
        self.states, self.symbols = _names("states", states), _names("symbols", symbols)
        _require_state_count(len(self.states), 1 if second_order is None else 2)
        self.parameters = Parameters(
            _table("start", start, [self.states]),
            _table("transitions", transitions, [self.states] * 2),
            _table("emissions", emissions, [self.states, self.symbols]),
            None if second_order is None else _table("second_order", second_order, [self.states] * 3),
        )
        self._numbers = {symbol: number for number, symbol in enumerate(self.symbols)}
        self._trained: Model | None = None  # a trained model has its own way with unseen symbols

    @classmethod
    def load(cls, source: StrPath) -> HMM:
        """Read a JSON file whose keys are the constructor's arguments, or a trained hmm1 or hmm2 model."""
        if not is_json(source):
            return cls._from_model(Model.open(source))
        try:
            fields = json.loads("\n".join(read_lines(source, ALWAYS_UTF8)))
        except json.JSONDecodeError as error:
            raise fault(source, error.lineno, f"this is not JSON ({error.msg}); mend it") from None
        required, optional = {"start", "transitions", "emissions"}, {"states", "symbols", "second_order"}
        if not isinstance(fields, dict) or not required <= set(fields) <= required | optional:
            raise InputError(
                f"{source}: expected the keys start, transitions and emissions, "
                "and no others but states, symbols and second_order"
            )
        try:
            return cls(**fields)
        except InputError as error:
            raise InputError(f"{source}: {error}") from None

    @classmethod
    def _from_model(cls, model: Model) -> HMM:
        if "hmm start" not in model.archive.arrays:
            raise ModelError(f"{model.name} is not a classic HMM; use an hmm1 model, hmm2 --textbook, or JSON")
        with model.archive.checking():
            symbols = model.meta.get("symbols")
            if model.task == "seg":
                require(model.character_ids() and max(model.character_ids()) < len(model.archive.arrays["characters"]))
                symbols = [f"<{name}>" for name in CLASS_NAMES] + list(
                    map(chr, model.archive.arrays["characters"][len(CLASS_NAMES) :])
                )
            hmm = cls(
                *Parameters.stored_in(model.archive, len(model.meta["tags"])),
                states=model.meta["tags"],
                symbols=symbols,
            )
        hmm._trained = model
        return hmm

    @classmethod
    def random(cls, states: int, symbols: Iterable[str], order: int = 1, seed: int = 0) -> HMM:
        """Make a starting point for Baum-Welch, with states named from s1."""
        _require_state_count(states, order)
        draw, names = np.random.default_rng(seed), sorted(set(symbols))
        shapes = [(states,), (states, states), (states, len(names)), (states,) * 3][: order + 2]
        return cls(
            *(normalised(draw.random(shape) + 0.1) for shape in shapes),
            states=[f"s{n + 1}" for n in range(states)],
            symbols=names,
        )

    @classmethod
    def count(cls, sequences: Iterable[Sequence[tuple[str, str]]], order: int = 1) -> HMM:
        """Estimate a model from sequences of (symbol, state), by relative frequency."""
        sentences = (
            Sentence([symbol for symbol, _ in pairs], [[state for _, state in pairs]]) for pairs in sequences if pairs
        )
        table = TokenTable.of(sentences, 2)
        symbols, states = table.columns
        _require_state_count(len(states.values), order)
        parameters = count_parameters(
            states.ids, symbols.ids, table.spans, (len(states.values), len(symbols.values)), order, (0, 0, 0)
        )
        return cls(*parameters, states=states.values, symbols=symbols.values)

    @property
    def order(self) -> int:
        return 1 if self.parameters.second is None else 2

    @property
    def reads_characters(self) -> bool:
        return self._trained is not None and self._trained.task == "seg"

    def likelihood(self, symbols: Sequence[str]) -> float:
        """Return the probability of the symbols, summed over all paths."""
        return math.exp(self.log_likelihoods([symbols])[0])

    def log_likelihoods(self, sequences: Iterable[Sequence[str]]) -> list[float]:
        """Return the natural log of each sequence's probability, which cannot underflow."""
        symbols, spans = self._encode(sequences)
        logs, filled = np.zeros(len(spans)), spans[:, 1] > spans[:, 0]
        if filled.any():
            logs[filled] = log_likelihoods(self.parameters, symbols, spans[filled])
        return logs.tolist()

    def decode(self, symbols: Sequence[str], log: bool = False) -> tuple[list[str], float]:
        """Return the likeliest states, and the joint probability (or its `log`) of them and the symbols."""
        ids, (topology, *probabilities) = self._encode([symbols])[0], self.parameters.as_chain()
        if not len(ids):
            return [], float(not log)
        with np.errstate(divide="ignore"):
            first, arcs, emitted = (
                np.log(values).clip(IMPOSSIBLE) for values in (*probabilities[:2], probabilities[2][ids])
            )
        scores = np.tile(emitted, topology.states // topology.tags)
        scores[0] += first
        path, score = Inference(topology, free_lattice(topology, scores, arcs)).best_path()
        if score < IMPOSSIBLE / 2:
            raise SequenceError(0, _NO_CHANCE)
        return [self.states[state] for state in path.tolist()], score if log else math.exp(score)

    def sample(self, length: int, count: int = 1, seed: int = 0) -> list[list[tuple[str, str]]]:
        """Generate `count` sequences of (symbol, state)."""
        if min(length, count, seed) < 0:
            raise OptionError("the length, the count and the seed cannot be negative")
        start, first, emissions, second = (
            None if p is None else np.cumsum(p, axis=-1).tolist() for p in self.parameters
        )
        assert start and first and emissions
        draw, sequences = np.random.default_rng(seed), []
        for _ in range(count):
            path: list[int] = []
            pairs = []
            for for_state, for_symbol in draw.random((length, 2)).tolist():
                row = second[path[-2]][path[-1]] if second and len(path) > 1 else first[path[-1]] if path else start
                path.append(state := bisect_right(row, for_state * row[-1]))
                pairs.append(
                    (
                        self.symbols[bisect_right(emissions[state], for_symbol * emissions[state][-1])],
                        self.states[state],
                    )
                )
            sequences.append(pairs)
        return sequences

    def fit(
        self, sequences: Iterable[Sequence[str]], iterations: int = 100, tolerance: float = 1e-4,
        report: Callable[[float], object] | None = None,
    ) -> HMM:  # fmt: skip
        """Return the model that Baum-Welch reaches from this one, on unlabelled sequences.

        It stops when the log likelihood gains less than `tolerance`. `report` gets the log
        likelihood before each step.
        """
        given = list(sequences)
        symbols, spans = self._encode(given)
        spans, parameters, previous = spans[spans[:, 1] > spans[:, 0]], self.parameters, -math.inf
        if not len(spans):
            raise InputError("there are no sequences to learn from; give at least one")
        with progress("Baum-Welch", iterations, "step") as advance:
            for _ in range(iterations):
                parameters, total = reestimate(parameters, symbols, spans)
                if not math.isfinite(total):
                    raise SequenceError(int(np.argmin(self.log_likelihoods(given))), _NO_CHANCE)
                if report:
                    report(total)
                advance(1)
                if total - previous < tolerance:
                    break
                previous = total
        return HMM(*parameters, states=self.states, symbols=self.symbols)

    def to_json(self) -> str:
        """Return the model as a file that `load` reads, with a line for each state's row."""
        fields = [f'  "states": {_json(self.states)}', f'  "symbols": {_json(self.symbols)}']
        for name, table in zip(("start", "transitions", "emissions", "second_order"), self.parameters, strict=True):
            if table is not None:
                rows = (
                    _json(table.tolist())
                    if table.ndim == 1
                    else "[\n    " + ",\n    ".join(map(_json, table.tolist())) + "\n  ]"
                )
                fields.append(f'  "{name}": {rows}')
        return "{\n" + ",\n".join(fields) + "\n}\n"

    def save(self, path: StrPath) -> None:
        """Write the model as JSON."""
        with replacing(path) as file:
            file.write(self.to_json().encode())

    def as_model(self, name: str = "the HMM") -> Model:
        """Return the model in the form that `cws.load` makes a `Tagger` from."""
        meta = {"kind": f"hmm{self.order}", "task": "pos", "tags": self.states, "symbols": self.symbols, "columns": 1}
        archive = Archive.pack({**meta, "corpus": {}, "options": {}, "training": {}}, self.parameters.arrays())
        return Model(Archive(archive.content, name))

    def _encode(self, sequences: Iterable[Sequence[str]]) -> tuple[Array, Array]:
        given = ["".join(sequence) if self.reads_characters else sequence for sequence in sequences]
        lengths = np.fromiter(map(len, given), np.int64, len(given))
        spans = np.stack([np.cumsum(lengths) - lengths, np.cumsum(lengths)], axis=1)
        if self._trained and self.reads_characters:
            codes = np.minimum(code_points("".join(map(str, given))), CODE_POINTS - 1)
            return np.asarray(self._trained.character_ids())[codes].astype(np.int64), spans
        if self._trained and lengths.any():
            return HmmScorer(self._trained).symbol_ids(TokenTable.of((Sentence(list(s)) for s in given if s), 1)), spans
        try:
            return np.fromiter(
                map(self._numbers.__getitem__, chain.from_iterable(given)), np.int64, lengths.sum()
            ), spans
        except KeyError as error:
            raise unknown_symbol(error.args[0], next(n for n, s in enumerate(given) if error.args[0] in s)) from None


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _require_state_count(count: int, order: int) -> None:
    if order not in (1, 2):
        raise OptionError("the order of an HMM is 1 or 2")
    limit = MAX_TAGS if order == 1 else MAX_SECOND_ORDER_STATES
    if not 0 < count <= limit:
        raise InputError(f"there are {count} states; an HMM of order {order} takes from 1 to {limit}")


def _names(field: str, names: Any) -> tuple[str, ...]:
    if (
        not isinstance(names, list | tuple)
        or not names
        or not all(isinstance(name, str) for name in names)
        or len(set(names)) < len(names)
    ):
        raise InputError(f"{field} must be a list of distinct strings; list them, or write emissions by name")
    return tuple(names)


def _table(field: str, table: Any, axes: list[tuple[str, ...]]) -> Array:
    """Turn nested lists or mappings into a read-only array whose rows are distributions."""
    names, *inner = axes
    if isinstance(table, Mapping):
        if unknown := set(table) - set(names):
            raise InputError(
                f"{field} names {min(map(str, unknown))!r}, which is no state or symbol; check its spelling"
            )
        table = [table.get(name, {} if inner else 0) for name in names]
    if not isinstance(table, list | tuple | np.ndarray) or len(table) != len(names):
        raise InputError(f"{field} needs {len(names)} entries; give one for each state or symbol")
    if inner:
        values = np.array([_table(f"{field}[{name}]", row, inner) for name, row in zip(names, table, strict=True)])
    else:
        if not isinstance(table, np.ndarray) and not all(
            isinstance(value, int | float) and 0 <= value <= 1 for value in table
        ):
            raise InputError(f"{field} must hold probabilities; write numbers from 0 to 1")
        values = np.array(table, np.float64)
        if values.ndim != 1 or values.min() < 0 or not abs(values.sum() - 1) <= _SUM_TOLERANCE:
            raise InputError(f"{field} sums to {values.sum():.7g}, not 1; mend its probabilities")
    values.flags.writeable = False
    return values
