"""The file format of models: a JSON header and aligned arrays, mapped into memory.

8 bytes   "CWSMODEL"
4 bytes   format version, little-endian like all that follows
4 bytes   CRC-32 of the rest of the file
8 bytes   length of the header
header    JSON: {"meta": {...}, "arrays": {name: [item code, offset, bytes]}}
arrays    each on a 64-byte boundary, at its offset from the first boundary after the header
"""

import json
import mmap
import os
import stat
import struct
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from cws.errors import CwsError, ModelError
from cws.files import StrPath, replacing

FORMAT_VERSION = 1
MAGIC = b"CWSMODEL"
_PREFIX = struct.Struct("<8sIIQ")
_CHECKED_FROM = 16
_ALIGNMENT = 64


def _aligned(size: int) -> int:
    return -(-size // _ALIGNMENT) * _ALIGNMENT


class Archive:
    """Metadata and flat arrays, whole and checksummed."""

    def __init__(self, content: Any, name: str) -> None:
        self.name, self.content = name, memoryview(content)
        if self.content[: len(MAGIC)] != MAGIC[: len(self.content)] or not self.content:
            raise ModelError(f"{name}: not a cws model; make one with cws train or cws convert")
        with self.checking():
            _, version, self.checksum, header_size = _PREFIX.unpack_from(content)
            if version > FORMAT_VERSION:
                raise ModelError(
                    f"{name}: model format {version} is newer than this cws reads ({FORMAT_VERSION}); upgrade cws"
                )
            require(version == FORMAT_VERSION and zlib.crc32(self.content[_CHECKED_FROM:]) == self.checksum)
            header = json.loads(bytes(self.content[_PREFIX.size : _PREFIX.size + header_size]))
            body = self.content[_aligned(_PREFIX.size + header_size) :]
            self.meta: dict[str, Any] = dict(header["meta"])
            self.arrays: dict[str, Any] = {}
            for key, (code, offset, size) in header["arrays"].items():
                require(
                    code in tuple("bBhHiIqfd")
                    and offset % _ALIGNMENT == 0
                    and 0 <= offset <= offset + size <= len(body)
                )
                self.arrays[key] = body[offset : offset + size].cast(code)

    @classmethod
    def open(cls, path: StrPath) -> Archive:
        with open(path, "rb") as file:
            status = os.fstat(file.fileno())
            if not (stat.S_ISREG(status.st_mode) and status.st_size):  # a pipe cannot be mapped
                start = file.read(len(MAGIC))
                return cls(start + file.read() if start == MAGIC else start, os.fspath(path))
            # Processes that map the same file share its pages. Nothing writes to them.
            return cls(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY), os.fspath(path))

    @classmethod
    def pack(cls, meta: Mapping[str, Any], arrays: Mapping[str, Any]) -> Archive:
        index, parts, offset = {}, [], 0
        for key, array in arrays.items():
            view = memoryview(array)
            index[key] = [view.format.replace("l", "q" if view.itemsize == 8 else "i"), offset, view.nbytes]
            parts += [view.tobytes(), bytes(-view.nbytes % _ALIGNMENT)]
            offset += _aligned(view.nbytes)
        header = json.dumps({"meta": meta, "arrays": index}, sort_keys=True).encode()
        header += b" " * (-(_PREFIX.size + len(header)) % _ALIGNMENT)
        content = bytearray().join([bytes(_CHECKED_FROM), struct.pack("<Q", len(header)), header, *parts])
        _PREFIX.pack_into(
            content, 0, MAGIC, FORMAT_VERSION, zlib.crc32(memoryview(content)[_CHECKED_FROM:]), len(header)
        )
        return cls(content, "the trained model")

    def save(self, path: StrPath) -> None:
        with replacing(path) as file:
            file.write(self.content)

    def array(self, name: str, code: str, at_least: int = 0) -> Any:
        """Return an array after checking what a kernel will take on trust."""
        array = self.arrays[name]
        require(array.format == code and len(array) >= at_least)
        return array

    @contextmanager
    def checking(self) -> Iterator[None]:
        """Blame the file for whatever goes wrong while its contents are interpreted."""
        try:
            yield
        except (
            ArithmeticError,
            AttributeError,
            LookupError,
            RecursionError,
            TypeError,
            ValueError,
            struct.error,
        ) as error:
            if isinstance(error, CwsError) and str(error).startswith(f"{self.name}:"):
                raise
            raise ModelError(f"{self.name}: the model file is truncated or damaged; copy or train it again") from error

    def __reduce__(self) -> tuple[Any, ...]:
        return Archive, (bytearray(self.content), self.name)


def require(condition: object) -> None:
    """Fail inside `Archive.checking` unless the condition holds."""
    if not condition:
        raise ValueError("inconsistent contents")
