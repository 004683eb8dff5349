"""The scalar primitives that `cws.jit` lists, in LLVM's terms."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from cws.jit.views import INT64, View, flat_pointer, make_view

primitive = intrinsic(prefer_literal=True)
_INT32 = ir.IntType(32)


@primitive
def choose(typing: Any, condition: Any, chosen: Any, other: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        selection = builder.select(*arguments)
        # Without the hint, the x86 back end turns selects in loops back into branches.
        selection.set_metadata("unpredictable", builder.module.add_metadata([]))
        return selection

    result = typing.unify_types(types.unliteral(chosen), types.unliteral(other))
    return result(types.boolean, result, result), generate


@primitive
def scratch(typing: Any, length: Any, like: Any) -> Any:
    item = like.dtype if isinstance(like, View) else types.unliteral(like)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        with builder.goto_entry_block():
            builder.position_at_start(builder.block)
            block = builder.alloca(ir.ArrayType(context.get_data_type(item), length.literal_value))
        return make_view(builder, cgutils.gep_inbounds(builder, block, 0, 0), INT64(length.literal_value), INT64(1))

    return View(item, 1)(length, like), generate


@primitive
def with_width(typing: Any, view: Any, width: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.insert_value(arguments[0], INT64(width.literal_value), 2)

    return view(view, width), generate


@primitive
def cast_like(typing: Any, number: Any, view: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        stored = context.cast(builder, arguments[0], number, view.dtype)
        return context.cast(builder, stored, view.dtype, view.item)

    return view.item(number, view), generate


@primitive
def peek(typing: Any, view: Any, at: Any, width: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = flat_pointer(context, builder, arguments[0], arguments[1], width.literal_value)
        word = ir.IntType(8 * width.literal_value)
        return builder.zext(builder.load(builder.bitcast(pointer, word.as_pointer()), align=1), INT64)

    return types.int64(view, types.int64, width), generate


@primitive
def poke(typing: Any, view: Any, at: Any, integer: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = flat_pointer(context, builder, arguments[0], arguments[1], 8)
        builder.store(arguments[2], builder.bitcast(pointer, INT64.as_pointer()), align=1)

    return types.none(view, types.int64, types.int64), generate


@primitive
def prefetch(typing: Any, view: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        item = builder.gep(builder.extract_value(arguments[0], 0), [arguments[1]])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, keep_close, as_data = _INT32(0), _INT32(3), _INT32(1)
        builder.call(function, [builder.bitcast(item, cgutils.voidptr_t), for_reading, keep_close, as_data])

    return types.none(view, types.int64), generate


@primitive
def address_of(typing: Any, view: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ptrtoint(builder.extract_value(arguments[0], 0), INT64)

    return types.int64(view), generate


@primitive
def call_address(typing: Any, address: Any, *integers: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function = builder.inttoptr(arguments[0], ir.FunctionType(INT64, [INT64] * len(integers)).as_pointer())
        return builder.call(function, cgutils.unpack_tuple(builder, arguments[1], len(integers)))

    return types.int64(types.int64, types.StarArgTuple.from_types([types.int64] * len(integers))), generate
