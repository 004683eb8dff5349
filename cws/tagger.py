"""The `Tagger`: a model that labels tokens with parts of speech, entities or anything else."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from cws.chain.sequence import Inference, free_lattice
from cws.chain.topology import Chain, Lattice
from cws.chain.viterbi import viterbi
from cws.corpus.loading import sentence_from
from cws.corpus.sentence import Sentence, is_span_label
from cws.corpus.table import TokenTable
from cws.errors import ModelError, OptionError, SequenceError
from cws.files import StrPath
from cws.jit import Array, Kernel, kernel
from cws.kinds import KINDS, resolve
from cws.kinds.job import MAX_TAGS
from cws.kinds.scorers import IMPOSSIBLE, TokenScorer
from cws.model import Model
from cws.store import require

# A sentence is a sequence of words or, for a model that reads more columns, of rows.
Tokens = Sequence[str] | Sequence[Sequence[str]] | Sentence
_BATCH_SCORES = 1 << 21


class Labelling(NamedTuple):
    tags: list[str]
    probability: float


class Analysis(NamedTuple):
    paths: list[Labelling]  # best first
    marginals: Array  # [token, tag], in the order of `Tagger.tags`


@cache
def _decode_each(chain: Chain) -> Kernel:
    best_path = viterbi(chain)

    @kernel
    def decode_each(lattice: Lattice, spans: Array, back: Array, path: Array, totals: Array) -> None:
        for index in range(len(spans)):
            start, end = spans[index, 0], spans[index, 1]
            own = Lattice(lattice.scores[start:], lattice.transitions, lattice.marks, lattice.penalties)
            totals[index] = best_path(own, end - start, back, path[start:])

    return decode_each


class Tagger:
    """Labels tokens. Make one with `cws.load` or `cws.train`. It is immutable, and can be pickled."""

    def __init__(self, model: Model, decode: str = "viterbi") -> None:
        if model.task == "seg":
            raise ModelError(
                f"{model.name} is a segmentation model; use it with cws segment, or name a tagger such as pos"
            )
        if decode not in ("viterbi", "posterior"):
            raise OptionError(f"unknown --decode {decode!r}; choose viterbi or posterior")
        self.model, self._decode = model, decode
        with model.archive.checking():
            self.tags: tuple[str, ...] = tuple(model.meta["tags"])
            self.columns: int = model.meta["columns"]
            require(0 < len(self.tags) <= MAX_TAGS and all(isinstance(tag, str) for tag in self.tags))
            require(isinstance(self.columns, int) and 0 < self.columns <= 1000)
            self._scorer: TokenScorer = resolve(KINDS[model.kind].tokens)(model)
            self._unit = 1 / model.temperature

    def tag(self, words: Tokens) -> list[str]:
        """Return a label for each word. Further columns than the model reads are ignored."""
        return self.tag_many([words])[0]

    def tag_many(self, sentences: Iterable[Tokens]) -> list[list[str]]:
        """Return the labels of each sentence."""
        given = self._checked(sentences)
        results: list[list[str]] = [[] for _ in given]
        for indices, spans, lattice in self._lattices(given):
            path = self._best(indices, spans, lattice)
            if self._decode == "posterior":
                path = np.concatenate([self._likeliest(self._inference(lattice, *span)) for span in spans.tolist()])
            labels = list(map(self.tags.__getitem__, path.tolist()))
            for index, (start, end) in zip(indices, spans.tolist(), strict=True):
                results[index] = labels[start:end]
        return results

    def analyse(self, words: Tokens, nbest: int = 1) -> Analysis:
        """Return the `nbest` likeliest labellings with their probabilities, and each tag's marginal."""
        return self.analyse_many([words], nbest)[0]

    def analyse_many(self, sentences: Iterable[Tokens], nbest: int = 1) -> list[Analysis]:
        """Analyse each sentence."""
        given = self._checked(sentences)
        results = [Analysis([Labelling([], 1.0)], np.zeros((0, len(self.tags))))] * len(given)
        for indices, spans, lattice in self._lattices(given):
            self._best(indices, spans, lattice)  # which refuses an impossible sequence
            for index, span in zip(indices, spans.tolist(), strict=True):
                inference = self._inference(lattice, *span)
                paths = inference.best_paths(nbest, IMPOSSIBLE / 2)
                labellings = [Labelling([self.tags[tag] for tag in tags.tolist()], chance) for tags, chance in paths]
                results[index] = Analysis(labellings, inference.tag_marginals()[:, : len(self.tags)])
        return results

    def save(self, path: StrPath) -> None:
        """Write the model to a file, whole or not at all."""
        self.model.archive.save(path)

    def info(self) -> dict[str, Any]:
        """Describe the model, as `cws info --json` does."""
        return self.model.info()

    def _checked(self, sentences: Iterable[Tokens]) -> list[Sentence]:
        given = []
        for index, tokens in enumerate(sentences):
            if isinstance(tokens, str):
                raise TypeError("a tagger takes a list of words; cut the text first")
            given.append(sentence := sentence_from(tokens, index + 1))
            if sentence.words and len(sentence.columns) + 1 < self.columns:
                raise SequenceError(
                    index,
                    f"the model reads {self.columns} columns, not {len(sentence.columns) + 1}; "
                    "add the others (cws tag -m pos adds parts of speech)",
                )
        return given

    def _lattices(self, sentences: list[Sentence]) -> Iterator[tuple[list[int], Array, Lattice]]:
        """Score the sentences that are not empty, in batches that stay in the processor's cache."""
        batches: list[list[int]] = []
        size = _BATCH_SCORES
        for index, sentence in enumerate(sentences):
            if sentence.words:
                if size >= _BATCH_SCORES:
                    batches.append([])
                    size = 0
                batches[-1].append(index)
                size += len(sentence.words) * self._scorer.chain.width
        for indices in batches:
            table = TokenTable.of((sentences[index] for index in indices), self.columns)
            try:
                scores = self._scorer.scores(table)
            except SequenceError as error:
                raise SequenceError(indices[error.index], error.cause) from None
            yield indices, table.spans, free_lattice(self._scorer.chain, scores, self._scorer.transitions)

    def _best(self, indices: list[int], spans: Array, lattice: Lattice) -> Array:
        chain = self._scorer.chain
        back = np.empty((int(np.diff(spans).max()), chain.states), chain.state_code)
        path = np.empty(spans[-1, 1], np.int32)
        totals = np.empty(len(spans))
        _decode_each(chain)(lattice, spans, back, path, totals)
        if totals.min() < IMPOSSIBLE / 2:
            raise SequenceError(
                indices[int(totals.argmin())],
                "the model gives this sequence no chance at all; check its zero probabilities",
            )
        return path

    def _inference(self, lattice: Lattice, start: int, end: int) -> Inference:
        own = free_lattice(
            self._scorer.chain, lattice.scores[start:end].astype(float), lattice.transitions.astype(float)
        )
        return Inference(self._scorer.chain, own, self._unit)

    def _likeliest(self, inference: Inference) -> Array:
        """Return the possible path with the most tags right on average. No I-X follows another type."""
        chain, tags = inference.chain, self.tags
        votes = np.tile(inference.tag_marginals(), chain.states // chain.tags)
        votes[inference.lattice.scores[:, : chain.states] < IMPOSSIBLE / 2] = IMPOSSIBLE
        arcs = np.where(inference.lattice.transitions < IMPOSSIBLE / 2, IMPOSSIBLE, 0.0).reshape(
            -1, chain.tags, chain.tags
        )
        is_chunked = all(map(is_span_label, tags)) and any(tag[0] == "B" for tag in tags)
        for index, tag in enumerate(tags if is_chunked else ()):
            for before, earlier in enumerate(tags):
                arcs[:, before, index] -= len(votes) * (not _may_follow(earlier, tag, tags))
            votes[0, index :: chain.tags] -= len(votes) * (not _may_follow("O", tag, tags))
            votes[-1, index :: chain.tags] -= len(votes) * (not _may_follow(tag, "O", tags))
        plain = chain._replace(per_arc=False)
        return Inference(plain, free_lattice(plain, votes, arcs)).best_path()[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return Tagger, (self.model, self._decode)

    def __repr__(self) -> str:
        return f"<cws.Tagger {self.model.name} ({self.model.kind}, {self.model.task})>"


def _may_follow(before: str, tag: str, tags: Sequence[str]) -> bool:
    """Say whether two labels are legal neighbours in BIO, BIOES or BMES."""
    is_open = before[0] in "BIM"
    if tag[0] in "IME":
        return is_open and before[1:] == tag[1:]
    return not (is_open and f"E{before[1:]}" in tags)
