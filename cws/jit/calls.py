"""Calling kernels from Python. Nothing here imports Numba or NumPy."""

import ctypes
import mmap
import struct
from array import array
from collections.abc import Callable
from functools import cache
from typing import Any

from cws.jit import loader

# A NumPy array, memoryview or other buffer outside a kernel, and a view of it inside.
Array = Any

_ITEM_CODES = {"l": "q" if struct.calcsize("l") == 8 else "i", "L": "Q" if struct.calcsize("L") == 8 else "I", "?": "B"}
_get_buffer = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_void_p, ctypes.c_int)(
    ("PyObject_GetBuffer", ctypes.pythonapi)
)
_release_buffer = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("PyBuffer_Release", ctypes.pythonapi))
_BufferInfo = ctypes.c_int64 * 10  # Py_buffer, whose first field is the address
_BUILTIN_NAME = ctypes.create_string_buffer(b"kernel")
_method_definitions: dict[int, Any] = {}
FAULT = -(2**62)  # what a kernel returns when a bounds check fails


class Primitive:
    """An operation that the compiler supplies."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:  # part of the cache key of a kernel that closes over it
        return self.name

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError(f"{self.name} exists only inside kernels")


class Kernel:
    """A function that runs as machine code, whether Python or another kernel calls it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.__doc__ = function.__doc__
        # A factory's kernels differ only in what they close over, so that is part of the name.
        constants = [cell.cell_contents for cell in function.__closure__ or ()]
        self._name = f"{function.__module__}.{function.__qualname__}{constants}"

    def __repr__(self) -> str:
        return self._name

    def __call__(self, *arguments: Any) -> Any:
        return Call(self, *arguments)()


def kernel(function: Callable[..., Any]) -> Kernel:
    """Mark a function as a kernel. Annotate it `-> float` if that is what it returns."""
    return Kernel(function)


class Call:
    """A kernel bound to its arguments. Calling it releases the GIL.

    Every kernel has the C signature `result entry(int64 *frame)`, so one kernel can run another
    from `address` and `frame_address` alone.
    """

    def __init__(self, kernel: Kernel, *arguments: Any) -> None:
        self._kernel = kernel
        self._frame = array("q", [0])  # the first slot reports a failed bounds check
        self._buffers: list[memoryview] = []  # holding a view stops its memory from moving
        self._signature = tuple(map(self._push, arguments))
        self.frame_address = self._frame.buffer_info()[0]

    def _push(self, value: Any) -> Any:
        """Append a value to the frame, and describe its type."""
        if isinstance(value, int):
            self._frame.append(value)
            return "int"
        if isinstance(value, float):
            self._frame.frombytes(struct.pack("d", value))
            return "float"
        if isinstance(value, tuple):
            return (type(value), *map(self._push, value))
        view = memoryview(value)
        if view.ndim not in (1, 2):
            raise TypeError(f"{self._kernel} takes buffers of one or two dimensions")
        info = _BufferInfo()
        _get_buffer(view, info, 0)  # refuses a buffer that is not contiguous
        _release_buffer(info)
        self._buffers.append(view)
        shape = view.shape or ()
        self._frame.extend((info[0], shape[0], shape[1] if view.ndim == 2 else 1))
        return f"{_ITEM_CODES.get(view.format, view.format)}{view.ndim}"

    @property
    def address(self) -> int:
        return loader.entry_address(self._kernel, self._signature, False)

    def __call__(self) -> Any:
        result = _c_function(self.address, self._kernel)(self.frame_address)
        if self._frame[0] or result == FAULT:
            raise IndexError(f"an index is out of bounds in {self._kernel}")
        return result

    def as_builtin(self) -> Callable[[Any], Any]:
        """Make a built-in function of one object, whose address is the kernel's last argument.

        It keeps the GIL, and returns the object whose address the kernel returns. It costs far
        less than a ctypes call, and is valid only while this `Call` lives.
        """
        address = loader.entry_address(self._kernel, self._signature, True)
        new_builtin = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)(
            ("PyCFunction_NewEx", ctypes.pythonapi)
        )
        builtin: Callable[[Any], Any] = new_builtin(_method_definition(address), self.frame_address, None)
        return builtin


@cache
def _c_function(address: int, kernel: Kernel) -> Callable[[int], Any]:
    returns_float = kernel.function.__annotations__.get("return") is float
    return ctypes.CFUNCTYPE(ctypes.c_double if returns_float else ctypes.c_int64, ctypes.c_void_p)(address)


def _method_definition(address: int) -> Any:
    """CPython keeps a pointer to this, so it must never be freed. `@cache` would drop one of two racing threads'."""
    takes_one_object = 8  # METH_O
    definition = (ctypes.c_int64 * 4)(ctypes.addressof(_BUILTIN_NAME), address, takes_one_object, 0)
    return _method_definitions.setdefault(address, definition)


def allocate(code: str, *shape: int) -> memoryview:
    """Make a zeroed array with a `struct` item code. Its pages cost nothing until touched."""
    size = struct.calcsize(code) * shape[0] * (shape[1] if len(shape) == 2 else 1)
    # A private mapping: after a fork, parent and child must not write to the same pages.
    pages = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    view: memoryview = memoryview(pages).cast(code, shape)  # type: ignore[call-overload]
    return view
