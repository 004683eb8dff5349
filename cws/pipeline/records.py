"""Finding the text inside a record: one column of TSV, or one field of JSON Lines.

Records are scanned, not rebuilt, so the rest of each comes out byte for byte. In an empty line,
the text is the empty string at its end.
"""

from cws.jit import Array, kernel, peek
from cws.pipeline.reading import END, NEWLINE, NO_SUCH_COLUMN, NO_SUCH_FIELD, NOT_JSON, UNDECODABLE, Syntax, decode_utf8

_TAB, _RETURN, _SPACE, _QUOTE, _BACKSLASH, _COLON, _COMMA, _OPEN, _CLOSE, _OPEN_LIST, _CLOSE_LIST = b'\t\r "\\:,{}[]'
_ESCAPES, _ESCAPED = tuple(b'"\\/bfnrt'), tuple(b'"\\/\b\f\n\r\t')
_BACKSLASH_U = int.from_bytes(b"\\u", "little")


@kernel
def _skip_blanks(source: Array, at: int) -> int:
    while source[at] == _SPACE or source[at] == _TAB or source[at] == _RETURN:
        at += 1
    return at


@kernel
def _decode_cell(source: Array, at: int) -> tuple[int, int]:
    code, width = decode_utf8(source, at)
    if code == _TAB or (code == _RETURN and source[at + 1] == NEWLINE):
        return END, 0
    return code, width


@kernel
def _locate_column(source: Array, at: int, selector: Array) -> tuple[int, int]:
    """`selector[0]` is the column, from 0."""
    record, start, column = at, at if selector[0] == 0 else -NO_SUCH_COLUMN, 0
    while source[at] != NEWLINE:
        code, width = decode_utf8(source, at)
        if code < 0:
            return -UNDECODABLE, 0
        at += width
        if code == _TAB:
            column += 1
            start = at if column == selector[0] else start
    return (at if _skip_blanks(source, record) == at and start < 0 else start), at + 1


@kernel
def _hexadecimal(source: Array, at: int) -> int:
    value = 0
    for index in range(at, at + 4):
        digit, letter = source[index] - 48, (source[index] | 32) - 97
        if not (0 <= digit < 10 or 0 <= letter < 6):
            return -NOT_JSON
        value = value * 16 + (digit if digit < 10 else letter + 10)
    return value


@kernel
def _decode_escape(source: Array, at: int) -> tuple[int, int]:
    if peek(source, at, 2) != _BACKSLASH_U:
        for index in range(len(_ESCAPES)):
            if source[at + 1] == _ESCAPES[index]:
                return _ESCAPED[index], 2
        return -NOT_JSON, 0
    code = _hexadecimal(source, at + 2)
    if code >> 10 == 0xD800 >> 10 and peek(source, at + 6, 2) == _BACKSLASH_U:
        low = _hexadecimal(source, at + 8)
        if low >> 10 == 0xDC00 >> 10:
            return 0x10000 + ((code & 0x3FF) << 10 | low & 0x3FF), 12
    return code, 6


@kernel
def _decode_string(source: Array, at: int) -> tuple[int, int]:
    code, width = decode_utf8(source, at)
    if code <= _BACKSLASH:
        if code == _BACKSLASH:
            return _decode_escape(source, at)
        if code == _QUOTE or source[at] == NEWLINE:
            return END, 0
    return code, width


@kernel
def _skip_string(source: Array, at: int, name: Array) -> tuple[int, bool]:
    """Pass the string that opens at `at`. Return where it ends, or minus a fault, and whether it is `name`."""
    length, same, code, width = 0, True, 0, 1
    while code >= 0:
        at += width
        code, width = _decode_string(source, at)
        same &= code == (name[length] if length < len(name) else END)
        length += 1
    if code != END:
        return code, False
    return (at + 1 if source[at] == _QUOTE else -NOT_JSON), same


@kernel
def _locate_field(source: Array, at: int, name: Array) -> tuple[int, int]:
    """Find the string that the top-level key `name` holds. Of duplicate keys, the last counts."""
    at = _skip_blanks(source, at)
    if source[at] == NEWLINE:
        return at, at + 1
    if source[at] != _OPEN:
        return -NOT_JSON, 0
    start, depth, before, is_wanted = -NO_SUCH_FIELD, 1, _OPEN, False
    while depth:
        at = _skip_blanks(source, at + 1)
        byte = source[at]
        if byte == NEWLINE or byte > 127:
            return -NOT_JSON, 0
        if depth == 1 and before == _COLON and is_wanted:
            start = at + 1 if byte == _QUOTE else -NO_SUCH_FIELD
        if byte == _QUOTE:
            may_open = (before == _OPEN) | (before == _COMMA) | (before == _COLON) | (before == _OPEN_LIST)
            end, is_wanted = _skip_string(source, at, name)
            if end < 0 or not may_open:
                return (end if end < 0 else -NOT_JSON), 0
            at = end - 1
        depth += (byte == _OPEN) + (byte == _OPEN_LIST) - (byte == _CLOSE) - (byte == _CLOSE_LIST)
        before = byte
    at = _skip_blanks(source, at + 1)
    return (start if source[at] == NEWLINE and before == _CLOSE else -NOT_JSON), at + 1


TSV_COLUMN = Syntax(_locate_column, _decode_cell)
JSON_FIELD = Syntax(_locate_field, _decode_string)
