"""Users' dictionaries and patterns, as marks on the lattice.

Among the entries that are acceptable in a stretch of text, the leftmost wins, and then the longest.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

lazy import numpy as np

from cws.features.columns import CODE_POINTS
from cws.features.trie import EMPTY_PREFIX, FIRST_LIST, SECOND_LIST, Trie, build_trie, each_prefix, extend, flags_of
from cws.jit import Array, choose, kernel
from cws.pipeline.program import CONTINUE, REPEAT
from cws.run import FIRST, SIZE, WORDS, Run
from cws.text.marks import FORBIDDEN_CUT, FORCED_CUT, FREE, GRAPHEME_JOIN, RULE_JOIN, SOFT_JOIN
lazy from cws.features.alphabet import end_to_end, width_and_script_table

ENTRY, FORBIDDEN = FIRST_LIST, SECOND_LIST
# How much worse, in calibrated nats, the cuts at its two ends may be for an entry of each length.
# A long entry rarely matches by accident.
ALLOWANCES = (0.0, 0.5, 2.0, 6.0, 12.0, 25.0)
_BLOCKED = 2**28
_TAKEN = 0x110000  # no character; hides text from later dictionaries


@cache
def folding_table() -> Array:
    return width_and_script_table()


def index_entries(entries: Mapping[str, bool] | Iterable[str]) -> Trie:
    """Index words, folded for width and script. A mapping gives False for a forbidden word."""
    codes, lengths = end_to_end(list(entries))
    folded = np.where(codes < CODE_POINTS, folding_table()[np.minimum(codes, CODE_POINTS - 1)], codes)
    allowed = np.fromiter(entries.values(), bool) if isinstance(entries, Mapping) else True
    return build_trie(folded, lengths, np.where(allowed, ENTRY, FORBIDDEN))[0]


@kernel
def _folded(code: int, folding: Array) -> int:
    return choose(code < CODE_POINTS, folding[min(code, CODE_POINTS - 1)], code)


@kernel
def entry_flags(trie: Trie, folding: Array, codes: Array, start: int, end: int) -> int:
    key = EMPTY_PREFIX
    for at in range(start, end):
        key = extend(key, _folded(codes[at], folding))
    return flags_of(trie, key)


class Candidates(NamedTuple):
    symbols: Array  # [position]: the folded text that no entry has taken
    costs: Array  # [gap]: what it costs to cut there
    allowances: Array  # [length]
    longest: Array  # [position]: the length of the longest acceptable entry that starts there


@kernel
def fold_text(run: Run, folding: Array, symbols: Array) -> None:
    for at in range(run.state[FIRST], run.state[SIZE]):
        symbols[at] = _folded(run.codes[at], folding)


@kernel
def _consider(candidates: Candidates, start: int, length: int, flags: int) -> None:
    allowance = candidates.allowances[min(length, len(candidates.allowances) - 1)]
    acceptable = (candidates.costs[start] + candidates.costs[start + length] <= allowance) & (flags & ENTRY != 0)
    candidates.longest[start] = choose(acceptable, length, candidates.longest[start])


_consider_entries = each_prefix(_consider, 1)


@kernel
def find_entries(run: Run, trie: Trie, candidates: Candidates, forced: int) -> None:
    """Note the acceptable entries. Unless they are forced, `costs` holds the model's on entry."""
    unbreakable = GRAPHEME_JOIN if forced else RULE_JOIN
    for at in range(run.state[FIRST], run.state[SIZE]):
        mark = run.marks[at]
        cost = choose((forced != 0) | (mark == SOFT_JOIN), 0, candidates.costs[at])
        candidates.costs[at] = choose((mark >= unbreakable) & (mark & 1 == 0), _BLOCKED, cost)
    _consider_entries(trie, candidates.symbols, run.state, candidates)


@kernel
def take_entries(run: Run, candidates: Candidates, cut: int) -> None:
    """Mark the noted spans from left to right, with `cut` at their ends and the next mark inside."""
    marks, end = run.marks, 0
    for at in range(run.state[FIRST], run.state[SIZE]):
        length, inside = candidates.longest[at], at < end
        starts = (length > 0) & (not inside)
        marks[at] = max(marks[at], choose(inside, cut + 1, choose(starts | (at == end), cut, FREE)))
        candidates.symbols[at] = choose(inside | starts, _TAKEN, candidates.symbols[at])
        candidates.longest[at] = 0
        end = choose(starts, at + length, end)


def find_patterns(run: Run, patterns: list[re.Pattern[str]], longest: Array) -> None:
    """Note the matches of --keep. Whitespace still divides them, and a forced entry overrules them."""
    for first, text in run.line_texts():
        for pattern in patterns:
            for match in pattern.finditer(text):
                at = match.start()
                for piece in match[0].split():
                    at = text.index(piece, at)
                    start, at = first + at, at + len(piece)
                    marks = run.marks[start : start + len(piece) + 1].tobytes()
                    if FORCED_CUT + 1 not in marks and FORCED_CUT not in marks[1:-1]:
                        longest[start] = max(longest[start], len(piece))


@kernel
def cut_forbidden(run: Run, trie: Trie, folding: Array, costs: Array) -> int:
    """Cut each forbidden word where that costs least, and ask for the run to be decoded again."""
    status = CONTINUE
    for word in range(run.state[WORDS]):
        start, end = run.words[2 * word], run.words[2 * word + 1]
        if entry_flags(trie, folding, run.codes, start, end) & FORBIDDEN:
            cheapest = 0
            for gap in range(start + 1, end):
                if run.marks[gap] <= SOFT_JOIN and (not cheapest or costs[gap] < costs[cheapest]):
                    cheapest = gap
            if cheapest:
                run.marks[cheapest], status = FORBIDDEN_CUT, REPEAT
    return status
