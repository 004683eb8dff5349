"""The columns that a segmentation template can read, and the kernels that derive them."""

from cws.features.trie import FIRST_LIST, SECOND_LIST, Trie, each_match
from cws.jit import Array, choose, kernel, store, zero

CHARACTER, CLASS, REPEAT = 0, 1, 2
# The length of the longest word that begins at, ends at, and passes through the character:
BEGINS, ENDS, THROUGH = 3, 4, 5  # among the training words
SECOND = 3  # add this for the same among the words of --lexicon
LONGEST = 6  # longer words count as this long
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
    ids, class_column, repeats = columns[CHARACTER], columns[CLASS], columns[REPEAT]
    for at in range(extent[0], extent[1]):
        class_column[at] = classes[min(ids[at], len(classes) - 1)]
        repeats[at] = choose(ids[at] == EDGE, 0, (ids[at] == ids[at - 1]) + 2 * (ids[at] == ids[at - 2]))


@kernel
def _note_word(columns: Array, start: int, length: int, flags: int) -> None:
    for shift, flag in ((0, FIRST_LIST), (SECOND, SECOND_LIST)):
        value = choose(flags & flag, min(length, LONGEST), 0)
        begins, ends, through = columns[BEGINS + shift], columns[ENDS + shift], columns[THROUGH + shift]
        begins[start] = max(begins[start], value)
        ends[start + length - 1] = max(ends[start + length - 1], value)
        at = start + 1
        while at < start + length - 1:
            through[at] = max(through[at], value)
            at += 1


_note_words = each_match(_note_word, 2)


@kernel
def derive_matches(columns: Array, trie: Trie, extent: Array) -> None:
    """Fill the lexicon's columns."""
    for at in range(extent[0], extent[1], _LANES):
        for column in range(BEGINS, COLUMN_COUNT):
            store(columns[column], at, zero(columns, _LANES))
    _note_words(trie, columns[CHARACTER], extent, columns)
