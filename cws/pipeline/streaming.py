"""Segmenting a stream of bytes on several threads, with no Python object for a line or a word."""

import json
import os
import threading
from array import array
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, NamedTuple

from cws.files import StrPath
from cws.jit import Call, allocate
from cws.pipeline import reading, records
from cws.pipeline.plan import Extras, Plan, Stages
from cws.pipeline.program import FINISHED, Program
from cws.pipeline.writing import MARGIN, write_json, write_text
from cws.run import CURSOR, LIMIT, LINES_DONE, WRITTEN
from cws.text.streams import BLOCK_SIZE, Encoding, LineError, read_blocks

_USUAL_CAPACITY = 2 * BLOCK_SIZE
_WORTH_A_THREAD = 1 << 14  # a block this long suggests that more is waiting


def usable_cores() -> int:
    return os.process_cpu_count() or 1


class Layout(NamedTuple):
    """What to read from each line, and what to write for it."""

    extras: Extras = Extras()
    as_json: bool = False
    delimiter: str = " "
    field: str | None = None
    column: int | None = None  # from 1


class ByteWorkspace:
    """Buffers in which one thread segments blocks of up to `capacity` bytes."""

    def __init__(self, plan: Plan, layout: Layout, capacity: int) -> None:
        self.capacity, self._layout, stages = capacity, layout, Stages(plan, layout.extras, capacity)
        self._run, self._confidence, self._source = stages.run, stages.confidence, allocate("B", capacity + MARGIN)
        if layout.field is not None:
            self._stages = stages.all(records.JSON_FIELD, self._source, array("q", map(ord, layout.field)))
        elif layout.column is not None:
            self._stages = stages.all(records.TSV_COLUMN, self._source, array("q", [layout.column - 1]))
        else:
            self._stages = stages.all(reading.UTF8_LINES, self._source)
        self._reserve(max(2 * capacity, 32 * _USUAL_CAPACITY))

    def _reserve(self, size: int) -> None:
        layout, self._output = self._layout, allocate("B", size + MARGIN)
        if layout.as_json:
            write = Call(write_json, self._run, self._source, self._confidence, self._output)
        else:
            delimiter = (
                layout.delimiter if layout.field is None else json.dumps(layout.delimiter, ensure_ascii=False)[1:-1]
            )
            keep_record = layout.field is not None or layout.column is not None
            write = Call(
                write_text, self._run, self._source, delimiter.encode() + bytes(MARGIN), keep_record, self._output
            )
        self._program = Program([*self._stages, write], self._run.state)

    def segment(self, block: bytes, encoding: Encoding) -> tuple[memoryview, int]:
        """Return the output, which lasts until the next call, and the number of lines."""
        state = self._run.state
        self._source[: len(block)] = block
        state[CURSOR], state[LIMIT], state[WRITTEN], state[LINES_DONE] = 0, len(block), 0, 0
        if (status := self._program.run()) != FINISHED:
            causes = {
                reading.UNDECODABLE: encoding.complaint,
                reading.NO_SUCH_COLUMN: f"there is no column {self._layout.column}; --column reads TSV, from 1",
                reading.NOT_JSON: "this is not a JSON object; --field reads JSON Lines, with one object on each line",
                reading.NO_SUCH_FIELD: f"there is no field {self._layout.field!r} that holds a string; "
                "check --field, or leave such records out",
            }
            raise LineError(state[LINES_DONE], causes[status])
        if state[WRITTEN] > len(self._output) - MARGIN:
            self._reserve(state[WRITTEN] * 5 // 4)
            return self.segment(block, encoding)
        return self._output[: state[WRITTEN]], state[LINES_DONE]


class Stream:
    """Each thread reads a block, segments it, waits for its turn and writes it.

    So a line is answered as soon as it arrives, and threads start only when there is work for them.
    """

    def __init__(
        self, plan: Plan, layout: Layout, threads: int, write: Callable[[Any], None], advance: Callable[[int], object]
    ) -> None:
        self._plan, self._layout, self._write, self._advance = plan, layout, write, advance
        self._threads = threads if plan.scorer.threaded else 1
        self._idle = [ByteWorkspace(plan, layout, _USUAL_CAPACITY)]
        # One workspace serves all long lines in turn, so memory does not grow with the threads.
        self._large: ByteWorkspace | None = None
        self._reading, self._using_large, self._writing = threading.Lock(), threading.Lock(), threading.Condition()

    def segment(self, path: StrPath, encoding: Encoding, block_size: int = BLOCK_SIZE) -> None:
        self._blocks: Iterator[bytes] = read_blocks(path, encoding, block_size)
        self._encoding, self._tickets, self._turn, self._lines = encoding, count(), 0, 0
        self._failure: BaseException | None = None
        self._helpers: list[threading.Thread] = []
        self._work()
        for helper in self._helpers:
            while helper.is_alive() and not self._failure:  # after a failure, it may wait for input for ever
                helper.join(0.05)
        if self._failure:
            raise self._failure.locate(path, self._lines) if isinstance(self._failure, LineError) else self._failure

    def _work(self) -> None:
        workspaces: list[ByteWorkspace] = []
        while not self._failure:
            with self._reading:
                ticket = next(self._tickets)
                try:
                    block: bytes | Exception = next(self._blocks, b"")
                except Exception as error:
                    block = error
                if isinstance(block, bytes) and len(block) > _WORTH_A_THREAD and len(self._helpers) + 1 < self._threads:
                    self._helpers.append(threading.Thread(target=self._work, daemon=True))
                    self._helpers[-1].start()
                # Taken in the order of the tickets, or a later block could hold it while it waits its turn.
                is_large = isinstance(block, bytes) and len(block) > _USUAL_CAPACITY
                if is_large:
                    self._using_large.acquire()
            try:
                self._answer(ticket, block, workspaces)
            finally:
                if is_large:
                    self._using_large.release()
            if not block:
                break
        self._idle += workspaces

    def _answer(self, ticket: int, block: bytes | Exception, own: list[ByteWorkspace]) -> None:
        """Segment a block and, in its turn, write it or report its failure."""
        failure = block if isinstance(block, Exception) else None
        if isinstance(block, bytes):
            try:
                output, lines = self._workspace(len(block), own).segment(block, self._encoding)
            except Exception as error:
                failure = error
        with self._writing:
            self._writing.wait_for(lambda: self._turn == ticket or self._failure)
            if not (failure or self._failure) and isinstance(block, bytes):
                try:
                    self._write(output)
                    self._advance(len(block))
                    self._lines += lines
                except Exception as error:
                    failure = error
            self._failure, self._turn = self._failure or failure, ticket + 1
            self._writing.notify_all()

    def _workspace(self, size: int, own: list[ByteWorkspace]) -> ByteWorkspace:
        if size > _USUAL_CAPACITY:
            if not self._large or self._large.capacity < size:
                self._large = None  # free the old one first
                self._large = ByteWorkspace(self._plan, self._layout, size * 5 // 4)
            return self._large
        if not own:
            with self._writing:
                own.append(self._idle.pop() if self._idle else ByteWorkspace(self._plan, self._layout, _USUAL_CAPACITY))
        return own[0]
