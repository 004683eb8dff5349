"""The first stage: from UTF-8 or from code points to a run of positions."""

from functools import cache
from typing import NamedTuple

from cws.features.columns import CHARACTER, CODE_POINTS, EDGE
from cws.jit import Array, Kernel, kernel, peek
from cws.pipeline.program import CONTINUE, FINISHED
from cws.run import (
    CURSOR,
    FIRST,
    LIMIT,
    LINE_END,
    LINE_START,
    LINES,
    LINES_DONE,
    RECORD_END,
    RECORD_START,
    RUN_LENGTH,
    SIZE,
    Run,
)
from cws.text.rules import SPACE

# In place of a code point or an offset: the end of the text, or minus a fault.
END = -1
UNDECODABLE, NO_SUCH_COLUMN, NOT_JSON, NO_SUCH_FIELD = range(FINISHED + 1, FINISHED + 5)
NEWLINE = 10


class Syntax(NamedTuple):
    """How to find the text in a source of records, each of which a newline ends."""

    locate: Kernel  # (source, at, selector) -> where the record's text starts, and where the record ends or 0
    decode: Kernel  # (source, at) -> a code point or END, and how much of the source it takes


@kernel
def decode_utf8(source: Array, at: int) -> tuple[int, int]:
    word = peek(source, at, 4)
    if word & 0xC0C0F0 == 0x8080E0:  # three bytes, as all common Chinese characters are
        code = (word & 0xF) << 12 | (word >> 2 & 0xFC0) | (word >> 16 & 0x3F)
        if 0x800 <= code < 0xD800 or code > 0xDFFF:
            return code, 3
    elif not word & 0x80:
        return (END if word & 0xFF == NEWLINE else word & 0xFF), 1
    elif word & 0xC0E0 == 0x80C0 and word & 0x1E:
        return (word & 0x1F) << 6 | (word >> 8 & 0x3F), 2
    elif word & 0xC0C0C0F8 == 0x808080F0:
        code = (word & 7) << 18 | (word << 4 & 0x3F000) | (word >> 10 & 0xFC0) | (word >> 24 & 0x3F)
        if 0x10000 <= code <= 0x10FFFF:
            return code, 4
    return -UNDECODABLE, 0


@kernel
def _decode_code_point(source: Array, at: int) -> tuple[int, int]:
    return (END if source[at] == NEWLINE else source[at]), 1


@kernel
def _whole_line(source: Array, at: int, selector: Array) -> tuple[int, int]:
    return at, 0


UTF8_LINES = Syntax(_whole_line, decode_utf8)
CODE_POINT_LINES = Syntax(_whole_line, _decode_code_point)


@cache
def reader(syntax: Syntax) -> Kernel:
    locate, decode = syntax

    @kernel
    def read_run(run: Run, source: Array, selector: Array, model_ids: Array, rule_classes: Array) -> int:
        state, ids = run.state, run.columns[CHARACTER]
        at, size, line = state[CURSOR], state[FIRST], 0
        if at >= state[LIMIT]:
            return FINISHED
        while at < state[LIMIT] and size < state[RUN_LENGTH]:
            run.lines[line, RECORD_START], run.lines[line, LINE_START] = at, size
            at, record_end = locate(source, at, selector)
            code, width = decode(source, at) if at >= 0 else (at, 0)
            while code >= 0:
                run.codes[size], run.offsets[size], run.classes[size] = code, at, rule_classes[code]
                ids[size] = model_ids[min(code, CODE_POINTS - 1)]
                size, at = size + 1, at + width
                code, width = decode(source, at)
            if code != END:
                state[LINES_DONE] += line
                return -code
            run.lines[line, LINE_END], run.offsets[size] = size, at
            end = size + state[FIRST]
            while size < end:
                run.codes[size], run.classes[size], ids[size] = NEWLINE, SPACE, EDGE
                size += 1
            at = record_end or at + 1
            run.lines[line, RECORD_END] = at
            line += 1
        state[CURSOR], state[SIZE], state[LINES] = at, size, line
        state[LINES_DONE] += line
        return CONTINUE

    return read_run
