"""A run: a few thousand characters of whole lines, and the arrays that each stage fills in.

Positions hold one character each. A few pad positions, which read as whitespace, stand before,
between and after the lines, so that no stage needs to know where lines end.
"""

from collections.abc import Callable
from typing import NamedTuple

from cws.jit import Array, Call

# Fields of `Run.state`. The first two are the extent: the positions after the leading pads.
FIRST, SIZE, LINES, WORDS, STEP, CURSOR, LIMIT, WRITTEN, LINES_DONE, RUN_LENGTH, BUSY = range(11)
STATE_FIELDS = 16
# Columns of `Run.lines`: a line's positions, and where its record lies in the source.
LINE_START, LINE_END, RECORD_START, RECORD_END = range(4)

# A kernel bound to its arguments, or a Python function for what no kernel can do.
Stage = Call | Callable[[], object]


class Run(NamedTuple):
    state: Array
    lines: Array  # [line, 4]
    codes: Array  # [position]: the code point
    offsets: Array  # [position]: where the character starts in the source
    classes: Array  # [position]: its class for the rules
    marks: Array  # [position]: the constraint on the gap before it
    columns: Array  # [column, position]: what the model sees
    scores: Array  # [position, width], int16
    path: Array  # [position]: the chosen tag
    words: Array  # start and end position of each word, flat

    def line_texts(self) -> list[tuple[int, str]]:
        """Return each line's first position and text."""
        spans = ((self.lines[line, LINE_START], self.lines[line, LINE_END]) for line in range(self.state[LINES]))
        return [(start, str(self.codes[start:end], "utf-32-le", "surrogatepass")) for start, end in spans]
