"""A spaCy tokenizer, which spaCy finds by the entry point `cws.Tokenizer.v1`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

lazy from spacy.tokens import Doc
lazy from spacy.util import get_words_and_spaces

from cws.api import load
from cws.model import DEFAULT_MODEL, Model
from cws.store import Archive


def configure(model: str = DEFAULT_MODEL, user_dict: str | None = None) -> Callable[[Any], Tokenizer]:
    return lambda nlp: Tokenizer(nlp.vocab, model, user_dict)


class Tokenizer:
    """Keeps the text exactly. It saves its model and dictionary, so a pipeline needs no other files."""

    def __init__(self, vocab: Any, model: str, user_dict: str | None) -> None:
        self.vocab, self._sources = vocab, (model, user_dict)
        self._segmenter: Any = None  # loaded on first use: `from_disk` may replace files that are gone

    def _loaded(self) -> Any:
        if self._segmenter is None:
            self._segmenter = load(self._sources[0], user_dict=self._sources[1])
        return self._segmenter

    def __call__(self, text: str) -> Any:
        words, spaces = get_words_and_spaces(self._loaded().cut(text), text)
        return Doc(self.vocab, words=words, spaces=spaces)

    def to_bytes(self, **_: Any) -> bytes:
        model, entries = self._loaded().model, self._loaded().plan.options.entries or {}
        frequencies = {word: int(allowed) for word, allowed in entries.items()}
        header = json.dumps({"bundled": model.bundled_as, "entries": frequencies}).encode()
        return header + b"\n" + (b"" if model.bundled_as else bytes(model.archive.content))

    def from_bytes(self, data: bytes, **_: Any) -> Tokenizer:
        header, _newline, content = data.partition(b"\n")
        saved = json.loads(header)
        self._segmenter = load(
            saved["bundled"] or Model(Archive(bytearray(content), "the saved tokenizer")), user_dict=saved["entries"]
        )
        return self

    def to_disk(self, path: str | Path, **_: Any) -> None:
        Path(path).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, **_: Any) -> Tokenizer:
        return self.from_bytes(Path(path).read_bytes())
