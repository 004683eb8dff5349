"""Paths, and writing a file so that it appears whole or not at all."""

import contextlib
import os
import stat
from collections.abc import Iterator
from typing import BinaryIO, TypeIs

StrPath = str | os.PathLike[str]


def is_path(source: object) -> TypeIs[StrPath]:
    return isinstance(source, str | os.PathLike)


@contextlib.contextmanager
def replacing(path: StrPath, *, private: bool = False) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` only if the block succeeds.

    A replaced file keeps its permissions, and a symbolic link its target. A `private` file is
    for its owner's eyes only.
    """
    mode = None if private or not os.path.exists(path) else os.stat(path).st_mode
    if mode is not None and not stat.S_ISREG(mode):  # a device or a pipe cannot be replaced
        with open(path, "wb") as device:
            yield device
        return
    folder, name = os.path.split(os.path.abspath(path) if private else os.path.realpath(path))
    partial = os.path.join(folder, f".{name[:40]}.{os.urandom(4).hex()}.partial")
    permissions = 0o600 if private else 0o666 if mode is None else stat.S_IMODE(mode)
    try:
        with open(partial, "xb", opener=lambda file, flags: os.open(file, flags, permissions)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if mode is not None:
            os.chmod(partial, permissions)
        os.replace(partial, os.path.join(folder, name))
    except OSError as error:
        if error.filename in (None, partial):
            error.filename = os.fspath(path)
        raise
    finally:
        with contextlib.suppress(OSError):
            os.unlink(partial)
