"""The best path through the lattice of lexicon words, under a Kneser-Ney model of word pairs.

A word's id is its slot in the lexicon. Two more ids stand for an unknown word and for a line's edge.
"""

from typing import NamedTuple

import numpy as np

from cws.features.columns import CHARACTER, EDGE
from cws.features.hashing import distinct, place, slot_of
from cws.features.trie import CONTINUES, EMPTY_PREFIX, FIRST_LIST, Trie, extend, flags_of
from cws.jit import Array, Call, allocate, kernel, scratch
from cws.kinds.characters import Characters
from cws.kinds.job import Job, Trained
from cws.kinds.word_lattice import WordLatticeScorer, is_joined
from cws.learn.counting import kneser_ney
from cws.model import Model
from cws.run import FIRST, SIZE, Run

_STEPS = 256
_REACH = 32  # a word spans fewer atoms than this
_RING = _REACH * _REACH
_NONE = -(2**62)


class _LanguageModel(NamedTuple):
    """log P(word | before) = alone[word] + backoff[before] + the pair's gain, if it was seen."""

    alone: Array
    backoff: Array
    pilots: Array
    pairs: Array  # before << 32 | word
    gains: Array


def train(job: Job) -> Trained:
    characters = Characters(job, one_list=True)
    size = len(characters.lexicon.slots) + 2
    words = np.insert(characters.word_slots[job.table.words.ids], [0, *np.cumsum(job.table.lengths)], size - 1)
    pairs, numbers = distinct(words[:-1] << 32 | words[1:])
    continuations = np.bincount(pairs & 0xFFFFFFFF, minlength=size) + 0.5
    alone = continuations / (len(pairs) + 0.5 * len(characters.word_slots))
    _, gains, backoff = kneser_ney(np.bincount(numbers), pairs >> 32, size, alone[pairs & 0xFFFFFFFF])
    pilots, slots, taken = place(pairs)
    by_slot = np.zeros((2, slots), np.int64)
    by_slot[:, taken] = pairs, gains * _STEPS
    alone, backoff = ((logs * _STEPS).astype(np.int16) for logs in (np.log(alone), backoff))
    model = _LanguageModel(alone, backoff, pilots, by_slot[0], by_slot[1].astype(np.int16))
    return {}, characters.arrays() | model._asdict()


@kernel
def _log_probability(model: _LanguageModel, before: int, word: int) -> int:
    slot = slot_of(before << 32 | word, model.pilots, len(model.pairs))
    return model.alone[word] + model.backoff[before] + model.gains[slot] * (model.pairs[slot] == before << 32 | word)


@kernel
def _search(run: Run, lexicon: Trie, model: _LanguageModel, gaps: Array, back: Array, cuts: Array) -> None:
    """An atom is a stretch that the marks keep whole. A node is the word of `length` atoms that ends at a gap."""
    ids, unknown, atoms = run.columns[CHARACTER], len(lexicon.slots), -1
    for at in range(run.state[FIRST], run.state[SIZE]):
        cuts[at] = 0
        if not is_joined(run.marks[at]):
            atoms += 1
            gaps[atoms] = at
    best, words, longest = scratch(_RING, 0), scratch(_RING, 0), scratch(_REACH, 0)  # by gap % _REACH, then length
    for node in range(_RING):
        best[node], longest[node % _REACH] = _NONE, 1
    best[1], words[1] = 0, unknown + 1
    for start in range(atoms):
        here, key, flags, end = start % _REACH * _REACH, EMPTY_PREFIX, CONTINUES, start
        while (
            flags & CONTINUES
            and end < min(atoms, start + _REACH - 1)
            and (end == start or not run.marks[gaps[end]] & 1)
        ):
            for at in range(gaps[end], gaps[end + 1]):
                key = extend(key, ids[at])
            flags, end = flags_of(lexicon, key), end + 1
            if flags & FIRST_LIST or end == start + 1:
                word = (
                    slot_of(key, lexicon.pilots, unknown)
                    if flags & FIRST_LIST
                    else unknown + (ids[gaps[start]] == EDGE)
                )
                node = end % _REACH * _REACH + end - start
                for length in range(1, longest[start % _REACH] + 1):
                    if best[here + length] > _NONE:
                        score = best[here + length] + _log_probability(model, words[here + length], word)
                        if score > best[node]:
                            best[node], words[node], back[end, end - start] = score, word, length
                longest[end % _REACH] = max(longest[end % _REACH], end - start)
        for length in range(1, longest[start % _REACH] + 1):
            best[here + length] = _NONE
        longest[start % _REACH] = 1
    end, length = atoms, 1  # the last atom is a pad
    while end > 0:
        cuts[gaps[end]] = 1
        end, length = end - length, back[end, length]
    cuts[gaps[0]] = 1


class BigramScorer(WordLatticeScorer):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        array, size = model.archive.array, len(self.lexicon.slots) + 2
        pairs = array("pairs", "q", 1)
        self.model = _LanguageModel(
            array("alone", "h", size),
            array("backoff", "h", size),
            array("pilots", "H", 1),
            pairs,
            array("gains", "h", len(pairs)),
        )

    def search(self, run: Run, cuts: Array) -> Call:
        return Call(
            _search, run, self.lexicon, self.model, allocate("i", len(cuts)), allocate("B", len(cuts), _REACH), cuts
        )
