"""The columns that a segmentation template can read, and the kernels that derive them."""

from cws.features.trie import Trie, each_prefix, warm_slots
from cws.jit import Array, kernel, least, load, store, zero

CHARACTER, CLASS, REPEAT = 0, 1, 2
# The length of the longest word that begins at, ends at, and passes through the character:
BEGINS, ENDS, THROUGH = 3, 4, 5  # among the training words
SECOND = 3  # add this for the same among the words of --lexicon
LONGEST = 6  # longer words count as this long
LONGEST_MATCH = 9  # and words longer than this are not looked for
CLASS_NAMES = ("edge", "han", "digit", "letter", "numeral", "date", "punct", "other")
RADICES = (1 << 16, len(CLASS_NAMES), 4, *[LONGEST + 1] * 6)  # how many values each column has
COLUMN_COUNT = len(RADICES)

EDGE = 0  # what every column holds at whitespace and beyond the ends of a line
CODE_POINTS = 0x33480  # through the last Han block
SLACK = 64  # vector loops run this far past the end of their arrays
_LANES = 32


@kernel
def derive_classes(columns: Array, classes: Array, extent: Array) -> None:
    """Fill CLASS, and REPEAT: 1 if the character repeats the one before, 2 if the one before that."""
    ids, class_column = columns[CHARACTER], columns[CLASS]
    for at in range(extent[0], extent[1]):
        class_column[at] = classes[ids[at]]
    for at in range(extent[0], extent[1], _LANES):
        here = load(ids, at, _LANES)
        differs = least(here - load(ids, at - 1, _LANES), 1) + least(here - load(ids, at - 2, _LANES), 1) * 2
        store(columns[REPEAT], at, (differs ^ 3) * least(here, 1))


@kernel
def _note_word(found: Array, start: int, length: int, flags: int) -> None:
    """Set bit (length - 2) of the low byte for the first list, and of the high byte for the second."""
    found[start] |= ((flags * 0x81 & 0x202) << length) >> 3


_note_words = each_prefix(_note_word, 2, LONGEST_MATCH)


@kernel
def _store_longest(columns: Array, column: int, at: int, lengths: Array) -> None:
    """Turn both lists' sets of lengths into their longest."""
    for shift, bits in ((0, lengths & 0xFF), (SECOND, lengths >> 8)):
        longest = least(bits, 1) * 2
        for bit in range(1, LONGEST - 1):
            longest += least(bits >> bit, 1)
        store(columns[column + shift], at, longest)


@kernel
def warm_matches(columns: Array, trie: Trie, extent: Array) -> None:
    """Start the memory reads of `derive_matches` early."""
    warm_slots(trie, columns[CHARACTER], extent)


@kernel
def derive_matches(columns: Array, trie: Trie, extent: Array, found: Array) -> None:
    """Fill the lexicon's columns. `found` is uint16, and as long as a column."""
    for at in range(extent[0], extent[1] + LONGEST_MATCH, _LANES):
        store(found, at, zero(found, _LANES))
    _note_words(trie, columns[CHARACTER], extent, found[LONGEST_MATCH:])
    for at in range(extent[0], extent[1], _LANES):
        ending, passing = zero(found, _LANES), zero(found, _LANES)
        for back in range(1, LONGEST_MATCH):
            earlier = load(found, LONGEST_MATCH + at - back, _LANES)
            ending |= earlier & (0x101 << (back - 1))
            passing |= earlier & (0xFF << back & 0xFF) * 0x101
        _store_longest(columns, BEGINS, at, load(found, LONGEST_MATCH + at, _LANES))
        _store_longest(columns, ENDS, at, ending)
        _store_longest(columns, THROUGH, at, passing)
