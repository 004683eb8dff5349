"""Compile a kernel with Numba into one self-contained object file."""

import types as python_types
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba.core import types

from cws.jit import lowering, vectors
from cws.jit.calls import FAULT, Kernel, Primitive
from cws.jit.loader import target_machine
from cws.jit.views import INT64, View

_ITEM_TYPES = {
    "b": types.int8, "B": types.uint8, "h": types.int16, "H": types.uint16, "i": types.int32,
    "I": types.uint32, "q": types.int64, "Q": types.uint64, "f": types.float32, "d": types.float64,
}  # fmt: skip
_OPTIONS = {
    "_nrt": False,  # no allocation, so no reference counts and no link to Numba's runtime
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},  # sums may vectorise; infinities keep their meaning
    "forceinline": True,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}


@contextmanager
def _without_partial_unrolling() -> Iterator[None]:
    """Our loops are often short, and an unrolled one then spends its time on the remainder."""
    llvm.set_option("", "-unroll-max-count=1")
    try:
        yield
    finally:
        llvm.set_option("", f"-unroll-max-count={2**32 - 1}")  # LLVM's default, for others in this process


@_without_partial_unrolling()
def compile_entry(name: str, kernel: Kernel, signature: Any, builtin: bool) -> bytes:
    """Return object code that exports the kernel as `name`."""
    dispatcher = _dispatcher(kernel)
    argument_types = tuple(map(_numba_type, signature))
    dispatcher.compile(argument_types)
    compiled = dispatcher.overloads[argument_types]

    module = llvm.parse_assembly(compiled.library.get_llvm_str())
    entry = llvm.parse_assembly(str(_entry_module(name, compiled, builtin)))
    module.link_in(entry)
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != name:
            value.linkage = "internal"
    passes = llvm.create_pass_builder(target_machine(), llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(module, passes)
    return bytes(target_machine().emit_object(module))


@cache
def _dispatcher(kernel: Kernel) -> Any:
    """Hand Numba a copy of the function, in which the kernels that it calls are Numba's too."""
    function: Any = kernel.function
    code, scope = function.__code__, function.__globals__
    names = {name: _resolve(scope[name]) for name in (*code.co_names, "__name__") if name in scope}
    cells = tuple(python_types.CellType(_resolve(cell.cell_contents)) for cell in function.__closure__ or ())
    return numba.njit(**_OPTIONS)(python_types.FunctionType(code, names, closure=cells))


def _resolve(value: Any) -> Any:
    if isinstance(value, Kernel):
        return _dispatcher(value)
    if isinstance(value, Primitive):
        return getattr(lowering, value.name, None) or getattr(vectors, value.name)
    return value


def _numba_type(description: Any) -> Any:
    if isinstance(description, tuple):
        named_tuple, *fields = description
        return types.BaseTuple.from_types([_numba_type(field) for field in fields], named_tuple)
    if description in ("int", "float"):
        return types.int64 if description == "int" else types.float64
    return View(_ITEM_TYPES[description[0]], int(description[1]))


def _entry_module(name: str, compiled: Any, builtin: bool) -> Any:
    """Write the C function that unpacks a frame and calls the kernel."""
    context, description = compiled.target_context, compiled.fndesc
    module = context.create_module(name)
    returns_float = isinstance(description.restype, types.Float)
    result_type = ir.DoubleType() if returns_float else INT64
    pointer = INT64.as_pointer()
    entry = ir.Function(module, ir.FunctionType(result_type, [pointer, INT64] if builtin else [pointer]), name)
    builder = ir.IRBuilder(entry.append_basic_block())
    frame = entry.args[0]
    if builtin:  # CPython passes `self`, which is the frame's address as an int object
        unbox = ir.Function(module, ir.FunctionType(pointer, [pointer]), "PyLong_AsVoidPtr")
        frame = builder.call(unbox, [frame])

    # The frame lays each argument out just as Numba does, in 8-byte fields.
    fields = ir.LiteralStructType([INT64, *map(context.get_value_type, description.argtypes)])
    values = builder.load(builder.bitcast(frame, fields.as_pointer()))
    arguments = [builder.extract_value(values, index + 1) for index in range(len(description.argtypes))]
    if builtin:
        arguments[-1] = entry.args[1]

    callee = context.declare_function(module, description)
    status, result = context.call_conv.call_function(
        builder, callee, description.restype, description.argtypes, arguments
    )
    with builder.if_then(status.is_error, likely=False):
        builder.store(INT64(1), frame)
        builder.ret(result_type(0 if builtin else FAULT))
    if description.restype == types.none:
        builder.ret(result_type(0))
    else:
        wanted = types.float64 if returns_float else types.int64
        builder.ret(context.cast(builder, result, description.restype, wanted))
    return module
