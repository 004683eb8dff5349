"""Reading and writing text: files, standard streams, compression and encodings."""

import codecs
import importlib
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from cws.errors import InputError, OptionError
from cws.files import StrPath, replacing

BLOCK_SIZE = 1 << 17
MAX_LINE_BYTES = 256 << 20
COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": "compression.zstd"}


class Encoding(NamedTuple):
    name: str = "utf-8"
    errors: str = "strict"
    mend: str = "name its encoding with --encoding (such as gb18030 or utf-16), or use --errors replace"

    @classmethod
    def named(cls, name: str, errors: str = "strict") -> Encoding:
        try:
            "".encode(name)
        except LookupError, UnicodeError:
            raise OptionError(f"unknown encoding {name!r}; name a Python codec, such as gb18030") from None
        return cls(codecs.lookup(name).name, errors)

    @property
    def complaint(self) -> str:
        return f"these bytes are not {self.name}; {self.mend}"


UTF8 = Encoding()
ALWAYS_UTF8 = Encoding(mend="save the file as UTF-8")


class LineError(Exception):
    """A fault, some lines past the blocks already read. Whoever counts lines can `locate` it."""

    def __init__(self, lines_past: int, cause: str) -> None:
        self.lines_past, self.cause = lines_past, cause

    def locate(self, path: StrPath, lines_before: int) -> InputError:
        return fault(path, lines_before + self.lines_past + 1, self.cause)


def display_name(path: StrPath) -> str:
    return "<stdin>" if os.fspath(path) == "-" else os.fspath(path)


def fault(path: StrPath, line: int, cause: str) -> InputError:
    return InputError(f"{display_name(path)}, line {line}: {cause}")


def _compressor(path: StrPath) -> Any:
    module = COMPRESSORS.get(os.path.splitext(path)[1].lower())
    return module and importlib.import_module(module)


def _chunks(path: StrPath, size: int) -> Iterator[bytes]:
    """Yield bytes as soon as they arrive."""
    if os.fspath(path) == "-":
        # Unbuffered, so that a thread that waits here holds no lock when the process ends.
        stdin = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
        yield from iter(lambda: stdin.read(size), b"")
        return
    compressor = _compressor(path)
    with open(path, "rb", buffering=0) as raw:
        if not compressor:
            yield from iter(lambda: raw.read(size), b"")
            return
        own_errors = [getattr(compressor, name, OSError) for name in ("LZMAError", "ZstdError")]
        try:
            with compressor.open(raw) as file:
                yield from iter(lambda: file.read(size), b"")
        except (OSError, EOFError, zlib.error, *own_errors) as error:
            raise InputError(f"{path}: cannot decompress it ({error}); copy it again, or correct its suffix") from None


def _transcoded(chunks: Iterator[bytes], encoding: Encoding) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding.name)(encoding.errors)
    try:
        for chunk in chunks:
            yield decoder.decode(chunk).encode()
        yield decoder.decode(b"", final=True).encode()
    except UnicodeDecodeError as error:
        sound_part = error.object[: error.start].decode(error.encoding, "replace")
        raise LineError(sound_part.count("\n"), encoding.complaint) from None
    except UnicodeError:
        raise LineError(0, encoding.complaint) from None


def read_blocks(path: StrPath, encoding: Encoding = UTF8, size: int = BLOCK_SIZE) -> Iterator[bytes]:
    """Yield whole lines as UTF-8, each with its newline. Strict UTF-8 is left for the caller to check."""
    chunks = _chunks(path, size)
    if encoding[:2] != UTF8[:2]:
        chunks = _transcoded(chunks, encoding)
    pending: list[bytes | memoryview] = []
    pending_size, bom = 0, codecs.BOM_UTF8
    for chunk in chunks:
        if end := chunk.rfind(b"\n") + 1:
            yield b"".join([*pending, memoryview(chunk)[:end]]).removeprefix(bom)
            pending, pending_size, bom = [], 0, b""
        pending.append(chunk[end:])
        pending_size += len(chunk) - end
        if pending_size > MAX_LINE_BYTES:
            raise LineError(0, f"the line is longer than the limit of {MAX_LINE_BYTES >> 20} MiB; split it")
    if last := b"".join(pending).removeprefix(bom):
        yield last + b"\n"


def read_batches(path: StrPath, encoding: Encoding = UTF8, *, verbatim: bool = False) -> Iterator[list[str]]:
    """Yield the lines that have arrived, without their ends.

    Unless `verbatim`, CR ends a line too, and the BOM that `cat` leaves on a later line is dropped.
    """
    count = 0
    try:
        for block in read_blocks(path, encoding):
            try:
                text = block.decode()
            except UnicodeDecodeError as error:
                raise LineError(block.count(b"\n", 0, error.start), encoding.complaint) from None
            if not verbatim:
                text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
                text = text.removeprefix("\ufeff").replace("\n\ufeff", "\n")
            lines = text.split("\n")[:-1]
            count += len(lines)
            yield lines
    except LineError as error:
        raise error.locate(path, count) from None


def read_lines(path: StrPath, encoding: Encoding = UTF8) -> Iterator[str]:
    for batch in read_batches(path, encoding):
        yield from batch


@contextmanager
def open_output(path: StrPath, encoding: Encoding = UTF8) -> Iterator[Callable[[Any], None]]:
    """Yield a function that writes UTF-8 bytes, in the given encoding. Standard output is not held back."""
    with ExitStack() as stack:
        file: Any = getattr(sys.stdout.buffer, "raw", sys.stdout.buffer)
        if path != "-":
            file = stack.enter_context(replacing(path))
        if compressor := _compressor(path):
            gzip_options = {"filename": "", "mode": "wb", "fileobj": file, "mtime": 0, "compresslevel": 6}
            is_gzip = compressor.__name__ == "gzip"
            file = stack.enter_context(compressor.GzipFile(**gzip_options) if is_gzip else compressor.open(file, "wb"))
        encoder = codecs.getincrementalencoder(encoding.name)(encoding.errors)

        def write(data: Any) -> None:
            try:
                rest = memoryview(data if encoding.name == "utf-8" else encoder.encode(str(data, "utf-8")))
            except UnicodeEncodeError as error:
                character = error.object[error.start]
                raise InputError(f"{encoding.name} cannot express {character!r}; choose another --encoding") from None
            while rest:  # an unbuffered stream may take only a part
                rest = rest[file.write(rest) or 0 :]

        yield write
