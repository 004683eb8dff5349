"""The last stage: from a run's words to bytes or offsets.

Like `snprintf`, a writer never passes the end of its buffer but goes on counting, so that the
caller can try again with enough room.
"""

from cws.jit import Array, kernel, load, poke, store
from cws.run import LINE_END, LINE_START, LINES, RECORD_END, RECORD_START, WORDS, WRITTEN, Run

MARGIN = 16  # a copy reads and writes up to this many bytes too many
CONFIDENCE_UNITS = 10**9


def _literal(text: bytes) -> tuple[int, int]:
    return int.from_bytes(text, "little"), len(text)


_OPEN_WORDS = (_literal(b'{"words"'), _literal(b": ["))
_OPEN_SPANS = (_literal(b'], "span'), _literal(b's": ['))
_OPEN_CONFIDENCE = (_literal(b'], "conf'), _literal(b'idence":'), _literal(b" ["))
_CLOSE, _QUOTE, _AFTER_WORD, _COMMA, _BRACKET, _AFTER_SPAN, _BACKSLASH, _CONTROL, _NEWLINE = map(
    _literal, (b"]}\n", b'"', b'", ', b", ", b"[", b"], ", b"\\", b"\\u00", b"\n")
)
_HEX_DIGITS = tuple(b"0123456789abcdef")


@kernel
def _put(output: Array, at: int, literal: tuple[int, int]) -> int:
    poke(output, min(at, len(output) - MARGIN), literal[0])
    return at + literal[1]


@kernel
def _copy(output: Array, at: int, source: Array, start: int, end: int) -> int:
    """Most words take one 16-byte move."""
    done = 0
    while True:
        store(output, min(at + done, len(output) - MARGIN), load(source, start + done, MARGIN))
        done += MARGIN
        if done >= end - start:
            return at + end - start


@kernel
def write_text(run: Run, source: Array, delimiter: Array, keep_record: int, output: Array) -> None:
    """Join each line's words. `delimiter` has `MARGIN` spare bytes."""
    at, word, words, offsets, gap = run.state[WRITTEN], 0, run.words, run.offsets, len(delimiter) - MARGIN
    words[2 * run.state[WORDS]] = len(offsets)  # so that the loop needs only one test
    for line in range(run.state[LINES]):
        start, end = run.lines[line, LINE_START], run.lines[line, LINE_END]
        if keep_record:
            at = _copy(output, at, source, run.lines[line, RECORD_START], offsets[start])
        first = word
        while words[word] < end:
            at = _copy(output, at, source, offsets[words[word]], offsets[words[word + 1]])
            at = _copy(output, at, delimiter, 0, gap)
            word += 2
        at -= gap * (word > first)
        at = (
            _copy(output, at, source, offsets[end], run.lines[line, RECORD_END])
            if keep_record
            else _put(output, at, _NEWLINE)
        )
    run.state[WRITTEN] = at


@kernel
def _four_digits(number: int) -> int:
    """Spell a number below 10,000 in ASCII, splitting all digits at once in the lanes of one integer."""
    hundreds = number * 5243 >> 19
    halves = hundreds | (number - hundreds * 100) << 16
    tens = halves * 103 >> 10 & 0xF000F
    return tens | (halves - tens * 10) << 8 | 0x30303030


@kernel
def _put_number(output: Array, at: int, number: int) -> int:
    if number < 10_000:
        zeros = (number < 10) + (number < 100) + (number < 1000)
        return _put(output, at, (_four_digits(number) >> 8 * zeros, 4 - zeros))
    power = 10_000
    while power * 10 <= number:
        power *= 10
    while power:
        at, power = _put(output, at, (48 + number // power % 10, 1)), power // 10
    return at


@kernel
def _needs_escape(code: int) -> bool:
    return (code < 32) | (code == _QUOTE[0]) | (code == _BACKSLASH[0])


@kernel
def _put_escaped(output: Array, at: int, run: Run, source: Array, start: int, end: int) -> int:
    for position in range(start, end):
        code = run.codes[position]
        if code < 32:
            at = _put(output, _put(output, at, _CONTROL), (_HEX_DIGITS[code >> 4] | _HEX_DIGITS[code & 15] << 8, 2))
        else:
            at = _put(output, at, _BACKSLASH) if _needs_escape(code) else at
            at = _copy(output, at, source, run.offsets[position], run.offsets[position + 1])
    return at


@kernel
def write_json(run: Run, source: Array, confidence: Array, output: Array) -> None:
    """Write an object for each line, with confidences unless that array is empty."""
    at, word, words = run.state[WRITTEN], 0, run.words
    words[2 * run.state[WORDS]] = len(run.offsets)
    for line in range(run.state[LINES]):
        start, end, first, escapes = run.lines[line, LINE_START], run.lines[line, LINE_END], word, 0
        for position in range(start, end):
            escapes |= _needs_escape(run.codes[position])
        for literal in _OPEN_WORDS:
            at = _put(output, at, literal)
        while words[word] < end:
            at = _put(output, at, _QUOTE)
            if escapes:
                at = _put_escaped(output, at, run, source, words[word], words[word + 1])
            else:
                at = _copy(output, at, source, run.offsets[words[word]], run.offsets[words[word + 1]])
            at, word = _put(output, at, _AFTER_WORD), word + 2
        last_comma = _COMMA[1] * (word > first)
        at -= last_comma
        for literal in _OPEN_SPANS:
            at = _put(output, at, literal)
        for index in range(first, word, 2):
            at = _put(output, _put_number(output, _put(output, at, _BRACKET), words[index] - start), _COMMA)
            at = _put(output, _put_number(output, at, words[index + 1] - start), _AFTER_SPAN)
        at -= last_comma
        if len(confidence):
            for literal in _OPEN_CONFIDENCE:
                at = _put(output, at, literal)
            for index in range(first // 2, word // 2):
                whole, fraction = divmod(int(confidence[index] * 10_000 + 0.5), 10_000)
                at = _put(output, _put(output, at, (48 + whole | 46 << 8 | _four_digits(fraction) << 16, 6)), _COMMA)
            at -= last_comma
        at = _put(output, at, _CLOSE)
    run.state[WRITTEN] = at


@kernel
def write_spans(run: Run, confidence: Array, output: Array) -> None:
    """Write each word's start and end in the source, and its confidence, to an array with room for all."""
    at = run.state[WRITTEN]
    for word in range(run.state[WORDS]):
        output[at], output[at + 1] = run.offsets[run.words[2 * word]], run.offsets[run.words[2 * word + 1]]
        if len(confidence):
            output[at + 2] = confidence[word] * CONFIDENCE_UNITS
        at += 3
    run.state[WRITTEN] = at
