"""Rules that mark where text must or must not be cut.

The rules themselves are patterns in `tools/build_rules.py`, which compiles them into `rules.bin`:
a class for each code point, a mark for each pair of classes, and an automaton for longer tokens.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from cws.jit import Array, choose, kernel
from cws.store import Archive
from cws.text.marks import FREE, GRAPHEME_JOIN, RULE_CUT, RULE_JOIN, SOFT_JOIN

SPACE = 0  # the class of whitespace
# Bits of a class's traits.
EXTENDS, PUNCTUATION, HAN, LETTER, DIGIT = 1, 2, 4, 8, 16
OPENS_TOKEN = 128  # a bit in a pair's mark: the automaton must look at the second character
DEAD, START = 0, 1
# The automaton gives up this far past its last match, which keeps it linear on endless near-misses.
PATIENCE = 140


class Rules(NamedTuple):
    classes: Array  # [code point]
    traits: Array  # [class]
    pairs: Array  # [class * 256 + class]: the mark between them
    moves: Array  # [state * 256 + class]
    tokens: Array  # [state]: the kind of token that ends there, or 0
    insides: Array  # [kind]: the mark inside such a token
    edges: Array  # [kind * 256 + class]: the mark between such a token and its neighbour


@cache
def rules() -> Rules:
    return Rules(**Archive.open(Path(__file__).with_name("rules.bin")).arrays)


@kernel
def mark_spaces(classes: Array, extent: Array, marks: Array) -> None:
    """Cut at whitespace, and nowhere else."""
    for at in range(1, extent[1]):
        marks[at] = choose((classes[at] == SPACE) | (classes[at - 1] == SPACE), RULE_CUT, FREE)


@kernel
def _longest_token(rules: Rules, classes: Array, start: int) -> tuple[int, int]:
    """Return the kind and the end of the longest token at `start`. Whitespace ends every token."""
    state, at, kind, end, matched = START, start, 0, start, start
    while state != DEAD and at - matched < PATIENCE:
        state = rules.moves[state * 256 + classes[at]]
        at += 1
        if rules.tokens[state]:
            matched = at
            if rules.pairs[classes[at - 1] * 256 + classes[at]] & 15 < RULE_JOIN:  # not within a run or a cluster
                kind, end = rules.tokens[state], at
    return kind, end


@kernel
def mark_rules(rules: Rules, classes: Array, extent: Array, marks: Array) -> None:
    """Mark every gap in the extent, which whitespace precedes and ends."""
    at, stop, before = extent[0], extent[1], SPACE
    while at < stop:
        current = classes[at]
        mark = rules.pairs[before * 256 + current]
        marks[at] = mark
        if mark >= GRAPHEME_JOIN:  # rare in Chinese text
            if mark == GRAPHEME_JOIN:  # the cluster's base still decides the next gap
                current = before
            else:
                at, current = _mark_token(rules, classes, at, before, marks)
        at, before = at + 1, current


@kernel
def _mark_token(rules: Rules, classes: Array, at: int, before: int, marks: Array) -> tuple[int, int]:
    """Mark the tokens that follow each other from `at`; return the last position marked and its class."""
    edge = FREE
    while True:
        pair = rules.pairs[before * 256 + classes[at]]
        marks[at] = max(pair & 15, edge)
        if pair < OPENS_TOKEN:
            return at, before if pair == GRAPHEME_JOIN else classes[at]
        kind, end = _longest_token(rules, classes, at)
        if not kind:
            return at, classes[at]
        marks[at] = max(marks[at], rules.edges[kind * 256 + before])
        before = classes[at]
        for inside in range(at + 1, end):
            extends = rules.traits[classes[inside]] & EXTENDS
            marks[inside] = choose(extends, GRAPHEME_JOIN, rules.insides[kind])
            before = choose(extends, before, classes[inside])
        edge = rules.edges[kind * 256 + classes[end]]
        if marks[at] == SOFT_JOIN and rules.pairs[classes[end] * 256 + before] & 15 == SOFT_JOIN:
            edge = max(edge, SOFT_JOIN)  # digits between letters, as in H1N1, are no number with a unit
        at = end
