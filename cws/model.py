"""A trained model: finding it by name or path, and what every kind of model holds."""

import os
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from cws.errors import ModelError
from cws.features.columns import CODE_POINTS
from cws.features.trie import Trie
from cws.files import StrPath
from cws.kinds import KINDS, TASKS
from cws.store import Archive, require
lazy from cws.markov import HMM

DEFAULT_MODEL = "general"
_PACKAGE = Path(__file__).parent
# Installing copies the clone's `models` folder into the package.
BUNDLED_FOLDER = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"
_DESCRIBED = ("kind", "task", "tags", "corpus", "options", "training", "features", "terms", "template")


def bundled_names() -> list[str]:
    return sorted(path.stem for path in BUNDLED_FOLDER.glob("*.cws"))


def is_json(path: StrPath) -> bool:
    """Say whether a file is a general HMM's parameters, whatever its name."""
    if os.fspath(path).lower().endswith(".json") or not os.path.isfile(path):
        return os.fspath(path).lower().endswith(".json")
    with open(path, "rb") as file:
        return file.read(64).removeprefix(BOM_UTF8).lstrip().startswith(b"{")


def pack_words(words: Iterable[str]) -> bytes:
    return zlib.compress("\n".join(sorted(words)).encode("utf-8", "surrogatepass"), 4)


class Model:
    """An immutable model of any kind."""

    def __init__(self, archive: Archive, bundled_as: str | None = None) -> None:
        self.archive, self.meta, self.bundled_as = archive, archive.meta, bundled_as
        self.name = bundled_as or archive.name
        with archive.checking():
            self.kind: str = self.meta["kind"]
            self.task: str = self.meta["task"]
            if self.kind not in KINDS or self.task not in TASKS:
                raise ModelError(
                    f"{archive.name}: this cws knows no {self.kind!r} model for {self.task!r}; upgrade cws"
                )
            require(self.task in KINDS[self.kind].tasks)
            require(all(isinstance(self.meta[key], dict) for key in ("corpus", "options", "training")))
            self.temperature = float(self.meta["training"].get("temperature", 1))  # divides scores, to calibrate them
            require(0.01 < self.temperature < 100)

    @classmethod
    def open(cls, source: StrPath | Model) -> Model:
        """Open a bundled model by name, or by path any model file or an HMM in JSON."""
        if isinstance(source, Model):
            return source
        if isinstance(source, str) and source in bundled_names():
            return cls(Archive.open(BUNDLED_FOLDER / f"{source}.cws"), source)
        if not os.path.exists(source):
            raise ModelError(f"{source}: no such model; give a path, or one of {', '.join(bundled_names())}")
        if is_json(source):
            return HMM.load(source).as_model(os.fspath(source))
        return cls(Archive.open(source))

    def require_segmenter(self) -> None:
        if self.task != "seg":
            raise ModelError(f"{self.name} is a model for --task {self.task}; use it with cws tag")

    def info(self) -> dict[str, Any]:
        """Describe the model: its kind, size, corpus, options and data terms."""
        described = {key: self.meta.get(key) for key in _DESCRIBED}
        return {"name": self.name, "bytes": len(self.archive.content), **described}

    def words(self, name: str = "vocabulary") -> list[str]:
        """Return a stored word list. The vocabulary is the training corpus's words, as written."""
        with self.archive.checking():
            try:
                text = zlib.decompress(self.archive.arrays[name]) if name in self.archive.arrays else b""
            except zlib.error as error:
                raise ValueError(error) from error
            return text.decode("utf-8", "surrogatepass").split("\n") if text else []

    def character_ids(self) -> Any:
        return self.archive.array("ids", "H", CODE_POINTS)

    def lexicon(self) -> Trie:
        return Trie(self.archive.array("lexicon pilots", "H", 1), self.archive.array("lexicon slots", "i", 1))

    def __reduce__(self) -> tuple[Any, ...]:
        if self.bundled_as:
            return _same_bundled_model, (self.bundled_as, self.archive.checksum)
        return Model, (self.archive,)


def _same_bundled_model(name: str, checksum: int) -> Model:
    model = Model.open(name)
    if model.archive.checksum != checksum:
        raise ModelError(
            f"{name}: the bundled model differs from the one that was pickled; install the same version of cws"
        )
    return model
