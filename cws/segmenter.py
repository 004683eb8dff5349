"""The `Segmenter`: a model with its dictionaries and options."""

import sys
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import Any, NamedTuple
lazy from concurrent.futures import ThreadPoolExecutor

from cws.errors import InputError
from cws.files import StrPath
from cws.model import Model
from cws.pipeline.plan import Extras, Options, Plan
from cws.pipeline.streaming import usable_cores
from cws.pipeline.strings import StringWorkspace
from cws.pipeline.writing import CONFIDENCE_UNITS
from cws.text.streams import MAX_LINE_BYTES
lazy from cws.analysis import Alternative, Gap, alternatives, explain
lazy from cws.discovery import NewWord, new_words

_BATCH = 1 << 16  # characters that a thread takes at a time
_QUICK = 1 << 12  # shorter texts are cut without letting go of the GIL
_PLAIN = Extras()


class Token(NamedTuple):
    """A word and its place: `text == source[start:end]`."""

    text: str
    start: int
    end: int
    confidence: float | None = None


class Segmenter:
    """Cuts text into words. Make one with `cws.load` or `cws.train`.

    It is immutable, safe to share between threads, usable after a fork, and can be pickled.
    Whitespace, newlines included, divides words and is left out; nothing else is lost or changed.
    """

    __slots__ = ("__weakref__", "_idle", "_plan", "_quick", "_quick_owner")

    def __init__(self, model: Model, options: Options | None = None) -> None:
        self._plan = Plan(model, options or Options())
        self._idle: dict[Extras, list[StringWorkspace]] = {}
        self._quick: Callable[[str], Any] = _not_ready
        self._quick_owner: list[StringWorkspace] = []

    @property
    def model(self) -> Model:
        return self._plan.model

    @property
    def plan(self) -> Plan:
        return self._plan

    def cut(self, text: str, search: bool = False) -> list[str]:
        """Return the words of a text. With `search`, each word's known sub-words come before it."""
        try:
            words: list[str] | bool = False if search else self._quick(text)
        except TypeError:
            words = False
        if words is False:
            return self._cut_slowly(text, search)
        return words  # type: ignore[return-value]

    def _cut_slowly(self, text: str, search: bool) -> list[str]:
        _require_text(text)
        if not self._quick_owner and not search and sys._is_gil_enabled():
            workspace = StringWorkspace(self._plan, _PLAIN, _QUICK)
            self._quick_owner.append(workspace)  # the built-in is valid only while its workspace lives
            if workspace.program.is_native:
                self._quick = workspace.cut
                return self.cut(text)
        return self._borrow(Extras(search), len(text), lambda workspace: workspace.cut_all([text])[0])

    def cut_many(self, texts: Iterable[str], search: bool = False, threads: int | None = None) -> list[list[str]]:
        """Return the words of each text, using `threads` threads (by default, one for each core)."""
        if isinstance(texts, str):
            raise TypeError("cut_many takes several texts; use cut for one")

        def cut_batch(batch: list[str]) -> list[list[str]]:
            return self._borrow(
                Extras(search), sum(map(len, batch)) + len(batch), lambda workspace: workspace.cut_all(batch)
            )

        batches = list(_batches(list(texts)))
        threads = min(threads or usable_cores(), len(batches)) if self._plan.scorer.threaded else 1
        if threads <= 1:
            return [words for batch in batches for words in cut_batch(batch)]
        with ThreadPoolExecutor(threads) as pool:  # a pool that outlived the call would not survive a fork
            return [words for result in pool.map(cut_batch, batches) for words in result]

    def tokenize(self, text: str, search: bool = False, confidence: bool = False) -> list[Token]:
        """Return the words with their offsets and, if asked, each one's calibrated probability."""
        _require_text(text)
        spans = iter(self._borrow(Extras(search, confidence), len(text), lambda workspace: workspace.spans(text)))
        return [
            Token(text[start:end], start, end, units / CONFIDENCE_UNITS if confidence else None)
            for start, end, units in zip(spans, spans, spans, strict=True)
        ]

    def nbest(self, text: str, count: int) -> list[Alternative]:
        """Return up to `count` segmentations of one line, best first, each with `.words` and `.probability`."""
        self._plan.require_probabilities("--nbest")
        return self._borrow(_PLAIN, len(text), lambda workspace: alternatives(workspace, text, count))

    def explain(self, text: str) -> list[Gap]:
        """Return, for each gap between two characters of one line, the chance of a cut and what decided it."""
        return self._borrow(_PLAIN, len(text), lambda workspace: explain(workspace, text))

    def new_words(self, texts: Iterable[str], min_count: int = 2) -> list[NewWord]:
        """Return the words in raw text that the model has never seen, the likeliest first."""
        return new_words(self, texts, min_count)

    def save(self, path: StrPath) -> None:
        """Write the model to a file, whole or not at all. Dictionaries and options are not part of it."""
        self.model.archive.save(path)

    def info(self) -> dict[str, Any]:
        """Describe the model, as `cws info --json` does."""
        return self.model.info()

    def _borrow[T](self, extras: Extras, length: int, use: Callable[[StringWorkspace], T]) -> T:
        """Lend a workspace. Popping and appending are atomic, so there is no lock for a fork to strand."""
        if length > MAX_LINE_BYTES:
            raise InputError(f"the text is longer than the limit of {MAX_LINE_BYTES:,} characters; split it")
        if length >= 2 * _BATCH:
            return use(StringWorkspace(self._plan, extras, length + 1))
        idle = self._idle.setdefault(extras, [])
        try:
            workspace = idle.pop()
        except IndexError:
            workspace = StringWorkspace(self._plan, extras, 2 * _BATCH)
        result = use(workspace)
        idle.append(workspace)
        return result

    def __reduce__(self) -> tuple[Any, ...]:
        return Segmenter, (self.model, self._plan.options)

    def __deepcopy__(self, memo: object) -> Segmenter:
        return self

    def __repr__(self) -> str:
        return f"<cws.Segmenter {self.model.name} ({self.model.kind})>"


def _not_ready(text: str) -> bool:
    return False


def _require_text(text: object) -> None:
    if not isinstance(text, str):
        raise TypeError(f"expected a str, not {type(text).__name__}")


def _batches(texts: list[str]) -> Iterator[list[str]]:
    try:
        ends = list(accumulate(map(str.__len__, texts)))
    except TypeError:
        raise TypeError("cut_many takes only str") from None
    first = 0
    while first < len(texts):
        last = bisect_left(
            ends, (ends[first - 1] if first else 0) + _BATCH, first + 1, min(first + _BATCH // 8, len(texts))
        )
        yield texts[first:last]
        first = last
