"""A segmented corpus as tagged characters, and the alphabet and lexicon that every segmenter holds."""

from collections.abc import Iterator
from functools import reduce
from itertools import chain, pairwise

import numpy as np

from cws.chain.topology import B, E, M, S
from cws.features.alphabet import Alphabet, code_points, end_to_end
from cws.features.columns import BEGINS, CHARACTER, COLUMN_COUNT, LONGEST_MATCH, SLACK, derive_classes, derive_matches
from cws.features.hashing import locate, slot_of
from cws.features.trie import CONTINUES, EMPTY_PREFIX, FIRST_LIST, SECOND_LIST, build_trie, extend, flags_of
from cws.jit import Array, kernel
from cws.kinds.job import Job
from cws.model import pack_words

FOLDS = 10
# A list that has this share of the corpus's rarest long words was made from the corpus.
_DERIVED_SHARE = 0.75


@kernel
def _spell_out(
    letters: Array, starts: Array, ids: Array, lengths: Array, pads: int, codes: Array, tags: Array, spans: Array
) -> None:
    at, token = pads + 1, 0
    for sentence in range(len(lengths)):
        spans[sentence, 0] = at - 1
        for _ in range(lengths[sentence]):
            first, last = starts[ids[token]], starts[ids[token] + 1] - 1
            for letter in range(first, last + 1):
                codes[at] = letters[letter]
                tags[at] = (S if letter == last else B) if letter == first else (E if letter == last else M)
                at += 1
            token += 1
        spans[sentence, 1] = at + 1
        at += pads


class Characters:
    """The job's sentences end to end, laid out with pads as the segmenter lays out lines.

    Each span in `spans` takes in one pad at either end, so no start or end weights are needed.
    """

    def __init__(self, job: Job, pads: int = 2, one_list: bool = False) -> None:
        self.job, words = job, job.table.words
        letters, lengths = end_to_end(words.values)
        self.size = int(lengths[words.ids].sum()) + pads * (len(job.table.lengths) + 1) + 2
        self.codes, self.tags = np.full(self.size, ord(" "), np.uint32), np.full(self.size, S, np.uint8)
        self.spans = np.empty((len(job.table.lengths), 2), np.int64)
        starts = np.concatenate([[0], np.cumsum(lengths)])
        _spell_out(letters, starts, words.ids, job.table.lengths, pads, self.codes, self.tags, self.spans)

        self._gold_ids = words.ids[: job.table.tokens_in(job.gold_count)]
        self._inherited = job.init.words() if job.init else []
        self.listed = [job.init.words(name) if job.init else [] for name in ("first list", "second list")]
        for listed in job.lexicons:
            self.listed[0 if one_list or self._is_derived(listed) else 1] += listed
        known = job.init.archive.arrays["characters"] if job.init else None
        listed_codes = code_points("".join(chain(*self.listed)))
        trained_on = self.codes[: self.spans[job.train_count - 1, 1]]
        self.alphabet = Alphabet.learn(np.concatenate([trained_on, listed_codes]), not job.textbook, known)
        self.ids = self.alphabet.encode(self.codes)

        groups = (
            job.vocabulary,
            self._inherited + self.listed[0],
            [word for word in self.listed[1] if len(word) <= LONGEST_MATCH],
        )
        letters, lengths = end_to_end(list(chain(*groups)))
        flags = np.repeat([FIRST_LIST, FIRST_LIST, SECOND_LIST], list(map(len, groups)))
        self.lexicon, keys = build_trie(self.alphabet.encode(letters), lengths, flags, "i")
        self.word_slots = np.empty(len(groups[0]) + len(groups[1]), np.int64)  # the vocabulary's come first
        locate(keys[: len(self.word_slots)], self.lexicon.pilots, len(self.lexicon.slots), self.word_slots)

    def _is_derived(self, listed: list[str]) -> bool:
        counts, members = np.bincount(self._gold_ids).tolist(), set(listed)
        rare = [word for word, count in zip(self.job.vocabulary, counts, strict=True) if count == 1]
        telling = [word for word in rare if len(word) > 2] or rare
        return sum(word in members for word in telling) > _DERIVED_SHARE * len(telling)

    def columns(self, wanted: set[int]) -> Array:
        """Return the template columns, as [column, position]."""
        columns = np.zeros((COLUMN_COUNT, self.size + SLACK), np.uint16)
        columns[CHARACTER, : self.size] = self.ids
        derive_classes(columns, self.alphabet.classes, np.array([2, self.size], np.int64))
        if max(wanted, default=0) >= BEGINS:
            found = np.zeros_like(columns[0])
            if not self.job.textbook:  # letters all fold to one, so English would keep every search alive
                self._end_search_at("AAA")
            for first, last, hidden in self._folds():
                self.lexicon.slots[hidden] &= ~FIRST_LIST
                derive_matches(columns, self.lexicon, np.array([self.spans[first, 0], self.spans[last - 1, 1]]), found)
                self.lexicon.slots[hidden] |= FIRST_LIST
        return columns

    def _end_search_at(self, prefix: str) -> None:
        key = reduce(extend, self.alphabet.encode(code_points(prefix)).tolist(), EMPTY_PREFIX)
        if flags_of(self.lexicon, key):
            self.lexicon.slots[slot_of(key, self.lexicon.pilots, len(self.lexicon.slots))] &= ~CONTINUES

    def _folds(self) -> Iterator[tuple[int, int, Array]]:
        """Yield ranges of sentences, each with the lexicon slots of the words that occur nowhere else.

        A lexicon of the training words matches every one of them, so the model would trust it too
        much. Hiding a fold's own words gives it unseen words at about the rate of new text.
        """
        job, vocabulary_size = self.job, len(self.job.vocabulary)
        edges = np.unique(np.linspace(0, job.gold_count, FOLDS + 1).astype(int)).tolist()
        folds = list(pairwise(edges))
        present = np.zeros((len(folds), len(self.lexicon.slots)), bool)
        for row, (first, last) in zip(present, folds, strict=True):
            row[self.word_slots[self._gold_ids[job.table.tokens_in(first) : job.table.tokens_in(last)]]] = True
        local = present.sum(axis=0, dtype=np.uint8) == 1
        local[self.word_slots[vocabulary_size : vocabulary_size + len(self._inherited)]] = False
        for row, (first, last) in zip(present, folds, strict=True):
            yield first, last, np.flatnonzero(row & local)
        if job.gold_count < len(self.spans):
            yield job.gold_count, len(self.spans), np.arange(0)

    def arrays(self) -> dict[str, Array]:
        """Return what every segmentation model stores."""
        vocabulary = {*self.job.vocabulary, *self._inherited}
        return {
            **self.alphabet._asdict(),
            "lexicon pilots": self.lexicon.pilots,
            "lexicon slots": self.lexicon.slots,
            "vocabulary": pack_words(vocabulary),
            "first list": pack_words(set(self.listed[0]) - vocabulary),
            "second list": pack_words(set(self.listed[1])),
        }
