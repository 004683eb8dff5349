"""Choosing the stages for a model and its options, and giving them their buffers."""

import re
from array import array
from collections.abc import Iterable
from functools import cached_property, partial
from typing import NamedTuple

from cws.chain.marginals import Trellis
from cws.chain.topology import BMES, Lattice
from cws.errors import OptionError
from cws.features.columns import COLUMN_COUNT, SLACK
from cws.features.trie import Trie
from cws.jit import Array, Call, allocate
from cws.kinds import KINDS, resolve
from cws.kinds.scorers import CharacterScorer
from cws.model import Model
from cws.pipeline import decoding, dictionary, selecting
from cws.pipeline.program import Loop
from cws.pipeline.reading import Syntax, reader
from cws.run import FIRST, RUN_LENGTH, STATE_FIELDS, Run, Stage
from cws.text import marks
from cws.text.rules import mark_rules, mark_spaces, rules

_NO_TRIE, _NO_FOLDING = Trie(array("H", [0]), array("q", [0])), array("I")
_NO_SELECTOR = array("q")


class Options(NamedTuple):
    """A segmenter's options, with every file already read."""

    rules: bool | None = None  # None leaves it to the model
    entries: dict[str, bool] | None = None
    forced: Iterable[str] = ()
    keep: tuple[re.Pattern[str], ...] = ()
    stopwords: Iterable[str] = ()
    no_punct: bool = False
    decode: str = "viterbi"


class Extras(NamedTuple):
    search: bool = False
    confidence: bool = False


class Plan:
    """All that segmenting needs and that threads can share."""

    def __init__(self, model: Model, options: Options) -> None:
        model.require_segmenter()
        self.model, self.options = model, options
        with model.archive.checking():
            self.scorer: CharacterScorer = resolve(KINDS[model.kind].characters)(model)
            self.ids, self.lexicon = model.character_ids(), model.lexicon()
        self.unit = 1 / (self.scorer.steps * model.temperature)  # calibrated nats to a score
        self.rules = not model.meta["options"].get("textbook") if options.rules is None else options.rules
        self.entries, self.forced, self.stopwords = (
            dictionary.index_entries(words) if words else None
            for words in (options.entries, options.forced, options.stopwords)
        )
        self.has_forbidden = not all((options.entries or {}).values())
        if options.decode not in ("viterbi", "posterior"):
            raise OptionError(f"unknown --decode {options.decode!r}; choose viterbi or posterior")
        if options.decode == "posterior":
            self.require_probabilities("--decode posterior")

    def require_probabilities(self, feature: str) -> None:
        if not self.scorer.probabilistic:
            raise OptionError(
                f"{feature} has no meaning for a {self.model.kind} model, which gives no probabilities; "
                "use a crf, memm or hmm model"
            )


class Stages:
    """One thread's buffers, for lines of up to `longest` characters, and the stages that fill them."""

    def __init__(self, plan: Plan, extras: Extras, longest: int) -> None:
        if extras.confidence:
            plan.require_probabilities("--confidence")
        self.plan, self.extras, scorer = plan, extras, plan.scorer
        run_length = scorer.run_length
        # The odd amount keeps the rows of `columns` out of each other's cache sets.
        self.capacity = size = (run_length + longest + 2 * SLACK) // 2048 * 2048 + 2048 + 224
        self.most_words = size * (3 if extras.search else 1)
        self.run = run = Run(
            state=allocate("q", STATE_FIELDS),
            lines=allocate("i", run_length, 4),
            codes=allocate("I", size),
            offsets=allocate("i", size),
            classes=allocate("B", size),
            marks=allocate("B", size),
            columns=allocate("H", COLUMN_COUNT, size),
            scores=allocate("h", size, scorer.chain.width),
            path=allocate("B", size),
            words=allocate("i", 2 * self.most_words),
        )
        run.state[FIRST], run.state[RUN_LENGTH] = scorer.pads, scorer.pads + run_length
        run.marks[: scorer.pads] = bytes([marks.RULE_CUT] * scorer.pads)
        self.lattice = Lattice(run.scores, scorer.transitions, run.marks, decoding.penalties(scorer.chain))
        self.confidence = allocate("d", self.most_words) if extras.confidence else array("d")

    def all(self, syntax: Syntax, source: Array, selector: Array = _NO_SELECTOR) -> list[Stage | Loop]:
        """Return every stage but the writer."""
        plan, run, chain = self.plan, self.run, self.plan.scorer.chain
        stages: list[Stage | Loop] = [Call(reader(syntax), run, source, selector, plan.ids, rules().classes)]
        if plan.rules:
            stages.append(Call(mark_rules, rules(), run.classes, run.state, run.marks))
        else:
            stages.append(Call(mark_spaces, run.classes, run.state, run.marks))
        score, is_posterior = plan.scorer.stages(run), plan.options.decode == "posterior"
        decode = self._posterior() if is_posterior else [self._best_path()]
        has_dictionaries = plan.entries or plan.forced or plan.options.keep
        stages += self._with_dictionaries(score, decode) if has_dictionaries else score + decode
        stages += self._selection()
        if self.extras.confidence:
            rate = Call(
                decoding.word_confidence(chain), run, self._trellis, allocate("B", self.capacity), self.confidence
            )
            stages += [rate] if is_posterior else [self._sum_paths(), rate]
        return stages

    @cached_property
    def _trellis(self) -> Trellis:
        return decoding.allocate_trellis(self.plan.scorer.chain, self.capacity)

    def _sum_paths(self) -> Stage:
        return Call(
            decoding.summer(self.plan.scorer.chain), self.lattice, self.run.state, self.plan.unit, self._trellis
        )

    def _best_path(self) -> Stage:
        chain = self.plan.scorer.chain
        return Call(decoding.decoder(chain), self.run, self.lattice, allocate("B", self.capacity, chain.states))

    def _posterior(self) -> list[Stage]:
        votes = Lattice(
            allocate("h", self.capacity, BMES.tags),
            CharacterScorer.transitions,
            self.run.marks,
            decoding.penalties(BMES),
        )
        vote = Call(decoding.voter(self.plan.scorer.chain), self._trellis, self.run.state, votes.scores)
        return [
            self._sum_paths(),
            vote,
            Call(decoding.decoder(BMES), self.run, votes, allocate("B", self.capacity, BMES.tags)),
        ]

    def _with_dictionaries(self, score: list[Stage], decode: list[Stage]) -> list[Stage | Loop]:
        """Forced entries, then --keep, then the user's entries, which are weighed against the scores."""
        plan, run, size, chain = self.plan, self.run, self.capacity, self.plan.scorer.chain
        allowances = array("q", [min(round(nats / plan.unit), 2**20) for nats in dictionary.ALLOWANCES])
        found = dictionary.Candidates(allocate("I", size), allocate("i", size), allowances, allocate("i", size))
        stages: list[Stage | Loop] = []
        if plan.entries or plan.forced:
            stages.append(Call(dictionary.fold_text, run, dictionary.folding_table(), found.symbols))
        if plan.forced:
            stages += [
                Call(dictionary.find_entries, run, plan.forced, found, 1),
                Call(dictionary.take_entries, run, found, marks.FORCED_CUT),
            ]
        if plan.options.keep:
            find = partial(dictionary.find_patterns, run, list(plan.options.keep), found.longest)
            stages += [find, Call(dictionary.take_entries, run, found, marks.KEEP_CUT)]
        stages += score
        if plan.entries:
            stages += [
                Call(
                    decoding.cut_costs(chain), self.lattice, run.state, allocate("i", size, chain.states), found.costs
                ),
                Call(dictionary.find_entries, run, plan.entries, found, 0),
                Call(dictionary.take_entries, run, found, marks.ENTRY_CUT),
            ]
            decode = decode if plan.scorer.probabilistic else score + decode
        if plan.has_forbidden:
            return [
                *stages,
                Loop(
                    [
                        *decode,
                        Call(dictionary.cut_forbidden, run, plan.entries, dictionary.folding_table(), found.costs),
                    ]
                ),
            ]
        return stages + decode

    def _selection(self) -> list[Stage]:
        plan, run, traits = self.plan, self.run, rules().traits
        stages: list[Stage] = []

        def with_folding(trie: Trie | None) -> tuple[Trie, Array]:
            return (trie, dictionary.folding_table()) if trie else (_NO_TRIE, _NO_FOLDING)

        if self.extras.search:
            spare = allocate("i", len(run.words))
            stages.append(Call(selecting.add_sub_words, run, plan.lexicon, *with_folding(plan.entries), traits, spare))
        if plan.stopwords or plan.options.no_punct:
            stages.append(Call(selecting.drop_words, run, *with_folding(plan.stopwords), traits, plan.options.no_punct))
        return stages
