"""The per-user cache of compiled kernels, and the linker that loads them.

Importing Numba and its own cache costs most of a second; linking saved object code costs a
millisecond a kernel. When the cache cannot be used, every run compiles for itself.
"""

import contextlib
import ctypes
import hashlib
import importlib.util
import os
import sys
import threading
from functools import cache
from pathlib import Path
from typing import Any

lazy import llvmlite
lazy import llvmlite.binding as llvm

from cws.files import replacing
lazy from cws.jit.compiler import compile_entry
lazy from cws.notices import notify_terminal

BOUNDS_CHECKED = os.environ.get("NUMBA_BOUNDSCHECK", "0") not in ("", "0")
_DIGEST_SIZE = 32

_lock = threading.RLock()
if hasattr(os, "register_at_fork"):  # a child must not inherit a half-finished link
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)
_addresses: dict[tuple[str, Any, bool], int] = {}


def entry_address(kernel: Any, signature: Any, builtin: bool) -> int:
    """Return the address of the kernel's machine code for these argument types."""
    key = (repr(kernel), signature, builtin)
    if key not in _addresses:
        with _lock:
            if key not in _addresses:
                name = "cws_" + hashlib.sha256(f"{_build_id()}{key}".encode()).hexdigest()[:32]
                code = _read(name) or _compile(name, kernel, signature, builtin)
                _addresses[key] = _link(name, code)
    return _addresses[key]


def cache_folder() -> Path:
    """Return `$CWS_CACHE`, or else the platform's place for one user's caches."""
    if chosen := os.environ.get("CWS_CACHE"):
        return Path(chosen)
    default = {"win32": "~/AppData/Local", "darwin": "~/Library/Caches"}.get(sys.platform, "~/.cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser(default), "cws")


@cache
def target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    # x86 needs static relocations in MCJIT, as in Numba's own engine.
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(*_processor(), opt=3, reloc=relocation, codemodel="jitdefault", jit=True)


@cache
def _processor() -> tuple[str, str]:
    try:
        return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list the features on every platform
        return llvm.get_host_cpu_name(), ""


@cache
def _build_id() -> str:
    """Digest all that compiled code depends on, so that stale code is never found."""
    numba = importlib.util.find_spec("numba")
    package = os.path.dirname(os.path.dirname(__file__))
    sources = sorted(
        os.path.join(folder, name) for folder, _, names in os.walk(package) for name in names if name.endswith(".py")
    )
    if numba and numba.origin:
        sources.append(os.path.join(os.path.dirname(numba.origin), "_version.py"))
    digest = hashlib.sha256(repr((llvmlite.__version__, sys.platform, _processor(), BOUNDS_CHECKED)).encode())
    for source in sources:
        with open(source, "rb", buffering=0) as file:
            digest.update(file.read())
    return digest.hexdigest()


def _seal(name: str, code: bytes) -> bytes:
    return hashlib.sha256(name.encode() + code).digest()


def _read(name: str) -> bytes | None:
    try:
        with open(cache_folder() / name, "rb") as file:
            status = os.fstat(file.fileno())
            if hasattr(os, "geteuid") and (status.st_uid != os.geteuid() or status.st_mode & 0o022):
                return None  # another user could have written it
            seal, code = file.read(_DIGEST_SIZE), file.read()
    except OSError:
        return None
    return code if seal == _seal(name, code) else None


def _compile(name: str, kernel: Any, signature: Any, builtin: bool) -> bytes:
    _explain_wait()
    code = compile_entry(name, kernel, signature, builtin)
    with contextlib.suppress(OSError):  # a read-only home or a full disk only costs time
        cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(cache_folder() / name, private=True) as file:
            file.write(_seal(name, code) + code)
    return code


@cache
def _explain_wait() -> None:
    notify_terminal("compiling for this machine; later runs start at once")


@cache
def _engine() -> Any:
    llvm.add_symbol("PyLong_AsVoidPtr", ctypes.cast(ctypes.pythonapi.PyLong_AsVoidPtr, ctypes.c_void_p).value)
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())


def _link(name: str, code: bytes) -> int:
    engine = _engine()
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return int(engine.get_function_address(name))
