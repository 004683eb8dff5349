"""Editing the list of words: adding sub-words for search, and dropping words that are not wanted."""

from cws.features.columns import CHARACTER
from cws.features.trie import CONTINUES, Trie, lookup
from cws.jit import Array, kernel
from cws.pipeline.dictionary import ENTRY, FORBIDDEN, entry_flags
from cws.run import WORDS, Run
from cws.text.marks import GRAPHEME_JOIN, RULE_JOIN
from cws.text.rules import DIGIT, EXTENDS, LETTER, PUNCTUATION, SPACE


@kernel
def _can_split(run: Run, traits: Array, gap: int) -> bool:
    """A sub-word never ends inside what the rules keep whole, even within a user's entry."""
    mark, both = run.marks[gap], traits[run.classes[gap - 1]] & traits[run.classes[gap]]
    return mark != RULE_JOIN and mark != GRAPHEME_JOIN and not both & (LETTER | DIGIT)


@kernel
def add_sub_words(run: Run, lexicon: Trie, entries: Trie, folding: Array, traits: Array, spare: Array) -> None:
    """Put before each word its 2- and 3-character parts that the lexicon or the user's entries hold."""
    count = 0
    for word in range(run.state[WORDS]):
        start, end = run.words[2 * word], run.words[2 * word + 1]
        for length in range(2, min(4, end - start)):
            for at in range(start, end - length + 1):
                known = lookup(lexicon, run.columns[CHARACTER], at, at + length) > CONTINUES
                if len(folding):
                    flags = entry_flags(entries, folding, run.codes, at, at + length)
                    known = (known or flags & ENTRY != 0) and not flags & FORBIDDEN
                is_trimmed = known and run.classes[at] != SPACE and run.classes[at + length - 1] != SPACE
                if is_trimmed and _can_split(run, traits, at) and _can_split(run, traits, at + length):
                    spare[count], spare[count + 1] = at, at + length
                    count += 2
        spare[count], spare[count + 1] = start, end
        count += 2
    for index in range(count):
        run.words[index] = spare[index]
    run.state[WORDS] = count // 2


@kernel
def drop_words(run: Run, stopwords: Trie, folding: Array, traits: Array, drop_punctuation: int) -> None:
    count = 0
    for word in range(run.state[WORDS]):
        start, end = run.words[2 * word], run.words[2 * word + 1]
        at = start
        while (
            drop_punctuation
            and at < end
            and traits[run.classes[at]] & (PUNCTUATION if at == start else PUNCTUATION | EXTENDS)
        ):
            at += 1
        dropped = at == end or (
            len(folding) > 0 and entry_flags(stopwords, folding, run.codes, start, end) & ENTRY != 0
        )
        run.words[count], run.words[count + 1] = start, end
        count += 2 * (not dropped)
    run.state[WORDS] = count // 2
