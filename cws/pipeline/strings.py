"""Segmenting Python strings. Kernels build the lists themselves, through CPython's stable API."""

import ctypes
from array import array
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

from cws.jit import Array, Call, address_of, allocate, call_address, high_half, kernel, wrap_mul
from cws.pipeline.plan import Extras, Plan, Stages
from cws.pipeline.program import Program, drive
from cws.pipeline.reading import CODE_POINT_LINES, NEWLINE
from cws.pipeline.writing import write_spans
from cws.run import BUSY, CURSOR, LIMIT, WRITTEN


class _Api(NamedTuple):
    """Addresses of CPython's functions, by their names."""

    PyUnicode_GetLength: int
    PyUnicode_AsUCS4: int
    PyUnicode_Substring: int
    PyList_New: int
    PyList_SetItem: int
    PyList_GetItem: int
    PyList_Size: int
    PyBool_FromLong: int
    Py_IncRef: int
    Py_DecRef: int


_API = _Api(*(ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p).value or 0 for name in _Api._fields))
_NULL = 0  # with an exception set, as CPython expects
_RECENT_WORDS, _MIXER = 1 << 13, 0x61C8864680B583EB


class _Recent(NamedTuple):
    """Short words made lately. Sharing a string costs less than making and freeing another."""

    entries: Array  # [slot, 2]: a word's packed code points, and the address of its string
    owner: int  # the address of a list, which keeps those strings alive
    longest: int  # two characters, or none where texts come one by one and the strings would go cold


@kernel
def _make_word(api: _Api, recent: _Recent, codes: Array, text: int, start: int, end: int) -> int:
    if end - start > recent.longest:
        return call_address(api.PyUnicode_Substring, text, start, end)
    key = (codes[start] << 21 | codes[end - 1]) << 2 | (end - start)
    slot = high_half(wrap_mul(key, _MIXER)) % _RECENT_WORDS
    if recent.entries[slot, 0] != key:
        word = call_address(api.PyUnicode_Substring, text, start, end)
        if not word:
            return _NULL
        call_address(api.PyList_SetItem, recent.owner, slot, word)
        recent.entries[slot, 0], recent.entries[slot, 1] = key, word
    call_address(api.Py_IncRef, recent.entries[slot, 1])
    return recent.entries[slot, 1]


@kernel
def _list_words(api: _Api, recent: _Recent, source: Array, text: int, spans: Array, origin: int) -> int:
    words = call_address(api.PyList_New, len(spans) // 3)
    for index in range(len(spans) // 3 if words else 0):
        word = _make_word(api, recent, source[origin:], text, spans[3 * index] - origin, spans[3 * index + 1] - origin)
        if not word:
            call_address(api.Py_DecRef, words)
            return _NULL
        call_address(api.PyList_SetItem, words, index, word)
    return words


@kernel
def _load_text(api: _Api, source: Array, state: Array, text: int) -> int:
    """Copy a string into the source. Return 1, 0 if it does not fit, or -1 if it is no string."""
    length = call_address(api.PyUnicode_GetLength, text)
    if length < 0 or length >= len(source):
        return -1 if length < 0 else 0
    call_address(api.PyUnicode_AsUCS4, text, address_of(source), len(source), 0)
    source[length] = NEWLINE
    state[CURSOR], state[LIMIT], state[WRITTEN] = 0, length + 1, 0
    return 1


@kernel
def _load(api: _Api, source: Array, state: Array, text: int) -> int:
    status = _load_text(api, source, state, text)
    return call_address(api.PyBool_FromLong, status) if status >= 0 else _NULL


@kernel
def _cut(api: _Api, recent: _Recent, steps: Array, source: Array, state: Array, spans: Array, text: int) -> int:
    """Return the list of words, or False if the text is too long or the buffers are in use.

    The GIL is held throughout, but making a list can start the garbage collector, and so any code.
    """
    status = 0 if state[BUSY] else _load_text(api, source, state, text)
    if status <= 0:
        return _NULL if status else call_address(api.PyBool_FromLong, 0)
    state[BUSY] = 1
    drive(steps, state)
    words = _list_words(api, recent, source, text, spans[: state[WRITTEN]], 0)
    state[BUSY] = 0
    return words


@kernel
def _list_each(api: _Api, recent: _Recent, source: Array, state: Array, spans: Array, texts: int) -> int:
    """Share out the spans among a list of texts, which were loaded joined by newlines."""
    count = call_address(api.PyList_Size, texts)
    lists = call_address(api.PyList_New, count)
    origin = first = 0
    for index in range(count if lists else 0):
        text = call_address(api.PyList_GetItem, texts, index)
        end, last = origin + call_address(api.PyUnicode_GetLength, text), first
        while last < state[WRITTEN] and spans[last] < end:
            last += 3
        words = _list_words(api, recent, source, text, spans[first:last], origin)
        if not words:
            call_address(api.Py_DecRef, lists)
            return _NULL
        call_address(api.PyList_SetItem, lists, index, words)
        origin, first = end + 1, last
    return lists


class StringWorkspace:
    """Buffers in which one thread at a time segments strings of fewer than `capacity` characters."""

    def __init__(self, plan: Plan, extras: Extras, capacity: int) -> None:
        self.capacity, self.stages = capacity, Stages(plan, extras, capacity)
        run = self.stages.run
        self._state, self._source = run.state, allocate("I", capacity)
        self._spans = allocate("i", 3 * capacity * (3 if extras.search else 1))
        write = Call(write_spans, run, self.stages.confidence, self._spans)
        self.program = Program([*self.stages.all(CODE_POINT_LINES, self._source), write], run.state)
        self._calls: list[Call] = []
        self._strings: list[str | None] = [None] * _RECENT_WORDS
        self._recent = _Recent(allocate("q", _RECENT_WORDS, 2), id(self._strings), 2)

    def _builtin(self, function: Any, *arguments: Any) -> Callable[[Any], Any]:
        self._calls.append(Call(function, _API, *arguments, 0))
        return self._calls[-1].as_builtin()

    @cached_property
    def cut(self) -> Callable[[str], Any]:
        """The whole job in one call that keeps the GIL, if the program is native."""
        unshared = self._recent._replace(longest=0)
        return self._builtin(_cut, unshared, self.program.steps, self._source, self._state, self._spans)

    @cached_property
    def _load(self) -> Callable[[str], Any]:
        return self._builtin(_load, self._source, self._state)

    @cached_property
    def _list_each(self) -> Callable[[list[str]], list[list[str]]]:
        return self._builtin(_list_each, self._recent, self._source, self._state, self._spans)

    def spans(self, text: str) -> array[int]:
        """Return each word's start, end and confidence, flat."""
        self._load(text)
        self.program.run()
        return array("i", self._spans[: self._state[WRITTEN]].tobytes())

    def cut_all(self, texts: list[str]) -> list[list[str]]:
        self._load("\n".join(texts))
        self.program.run()
        return self._list_each(texts)
