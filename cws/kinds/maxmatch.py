"""Longest match: take the longest word of the lexicon that fits, from the left or from the right."""

from typing import NamedTuple

from cws.features.columns import CHARACTER
from cws.features.trie import CONTINUES, Trie, each_prefix
from cws.jit import Array, Call, allocate, kernel
from cws.kinds.characters import Characters
from cws.kinds.job import Job, Trained
from cws.kinds.word_lattice import WordLatticeScorer, is_joined
from cws.model import Model
from cws.run import FIRST, LINE_END, LINE_START, LINES, SIZE, Run

DIRECTIONS = ("forward", "backward", "both")
_FORWARD, _BACKWARD, _BOTH = range(3)


def train(job: Job) -> Trained:
    return {"direction": job.direction}, Characters(job, one_list=True).arrays()


class _Longest(NamedTuple):
    marks: Array
    lengths: Array  # [direction, gap]: of the longest word that leaves the gap in that direction


@kernel
def _note(longest: _Longest, start: int, length: int, flags: int) -> None:
    if flags <= CONTINUES:
        return
    end = start + length
    fits = not is_joined(longest.marks[start]) and not is_joined(longest.marks[end])
    for gap in range(start + 1, end):
        fits &= longest.marks[gap] & 1 == 0
    if fits:
        longest.lengths[_FORWARD, start] = length
        longest.lengths[_BACKWARD, end] = max(longest.lengths[_BACKWARD, end], length)


_note_words = each_prefix(_note, 2)


@kernel
def _walk(longest: _Longest, direction: int, start: int, end: int, cuts: Array) -> int:
    """Cut one line. Return a cost that counts words first, and single characters second."""
    for at in range(start, end):
        cuts[at] = at == start
    step = 1 if direction == _FORWARD else -1
    gap, last = (start, end) if direction == _FORWARD else (end, start)
    cost = 0
    while (last - gap) * step > 0:
        length = max(longest.lengths[direction, gap], 1)
        while is_joined(longest.marks[gap + length * step]):
            length += 1
        gap += length * step
        cuts[gap] = 1
        cost += 2**31 + (length == 1)
    return cost


@kernel
def _match(run: Run, lexicon: Trie, direction: int, longest: _Longest, cuts: Array) -> None:
    for at in range(run.state[FIRST], run.state[SIZE]):
        longest.lengths[_FORWARD, at] = longest.lengths[_BACKWARD, at] = 0
        cuts[at] = 1
    _note_words(lexicon, run.columns[CHARACTER], run.state, longest)
    for line in range(run.state[LINES]):
        start, end, chosen = run.lines[line, LINE_START], run.lines[line, LINE_END], direction
        if direction == _BOTH:
            is_better = _walk(longest, _FORWARD, start, end, cuts) < _walk(longest, _BACKWARD, start, end, cuts)
            chosen = _FORWARD if is_better else _BACKWARD
        _walk(longest, chosen, start, end, cuts)


class MaxMatchScorer(WordLatticeScorer):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.direction = DIRECTIONS.index(model.meta["direction"])

    def search(self, run: Run, cuts: Array) -> Call:
        return Call(_match, run, self.lexicon, self.direction, _Longest(run.marks, allocate("B", 2, len(cuts))), cuts)
