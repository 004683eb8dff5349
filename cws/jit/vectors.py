"""Short vectors inside kernels. LLVM maps any lane count onto whatever SIMD the processor has."""

import operator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, models, register_model, type_callable

from cws.jit.lowering import primitive
from cws.jit.views import INT64, flat_pointer

_INT32 = ir.IntType(32)


class Vector(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        # Between blocks of code, LLVM passes a vector lane by lane unless its length is a power of two.
        self.padded = 1 << (lanes - 1).bit_length()
        super().__init__(name=f"Vector({dtype}, {lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.padded))


def _in_memory(context: Any, vector: Vector) -> Any:
    return ir.VectorType(context.get_value_type(vector.dtype), vector.lanes)


def _pointer(context: Any, builder: Any, view: Any, at: Any, vector: Vector) -> Any:
    item = flat_pointer(context, builder, view, at, vector.lanes)
    return builder.bitcast(item, _in_memory(context, vector).as_pointer())


def _shuffle(builder: Any, left: Any, right: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.Constant(ir.VectorType(_INT32, len(lanes)), lanes))


def _resize(builder: Any, value: Any, lanes: int) -> Any:
    """Drop the last lanes, or repeat the last one: any real value is safe to compute with."""
    return _shuffle(builder, value, value, [min(lane, value.type.count - 1) for lane in range(lanes)])


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, vector: Vector) -> Any:
    if isinstance(kind, Vector) or not isinstance(vector, Vector):
        return value
    empty = context.get_value_type(vector)(ir.Undefined)
    first = builder.insert_element(empty, context.cast(builder, value, kind, vector.dtype), _INT32(0))
    return _shuffle(builder, first, empty, [0] * vector.padded)


@primitive
def zero(typing: Any, view: Any, lanes: Any) -> Any:
    vector = Vector(view.dtype, lanes.literal_value)
    return vector(view, lanes), lambda context, *_: context.get_constant_null(vector)


@primitive
def load(typing: Any, view: Any, at: Any, lanes: Any) -> Any:
    vector = Vector(view.dtype, lanes.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        items = builder.load(_pointer(context, builder, arguments[0], arguments[1], vector), align=1)
        return _resize(builder, items, vector.padded)

    return vector(view, types.int64, lanes), generate


@primitive
def store(typing: Any, view: Any, at: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        items = _resize(builder, arguments[2], vector.lanes)
        builder.store(items, _pointer(context, builder, arguments[0], arguments[1], vector), align=1)

    return (types.none(view, types.int64, vector), generate) if vector.dtype == view.dtype else None


@primitive
def gather(typing: Any, view: Any, base: Any, offsets: Any, at: Any, count: Any, lanes: Any) -> Any:
    """Join the `count` short vectors that lie at `base + offsets[at + i]` in an array of bytes."""
    piece = Vector(view.dtype, lanes.literal_value)
    whole = Vector(view.dtype, count.literal_value * piece.lanes)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data, origin, indices, first = arguments[:4]
        word = ir.IntType(8 * piece.lanes)
        words = ir.VectorType(word, count.literal_value)(ir.Undefined)
        for lane in range(count.literal_value):
            offset = builder.load(flat_pointer(context, builder, indices, builder.add(first, INT64(lane))))
            start = builder.add(origin, context.cast(builder, offset, offsets.dtype, types.int64))
            pointer = builder.bitcast(_pointer(context, builder, data, start, piece), word.as_pointer())
            words = builder.insert_element(words, builder.load(pointer, align=1), _INT32(lane))
        return _resize(builder, builder.bitcast(words, _in_memory(context, whole)), whole.padded)

    return whole(view, types.int64, offsets, types.int64, count, lanes), generate


@primitive
def convert(typing: Any, vector: Any, view: Any) -> Any:
    result = Vector(view.dtype, vector.lanes)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if result == vector:
            return arguments[0]
        widen = builder.sext if vector.dtype.signed else builder.zext
        resize = builder.trunc if view.dtype.bitwidth < vector.dtype.bitwidth else widen
        return resize(arguments[0], context.get_value_type(result))

    return result(vector, view), generate


@primitive
def root(typing: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(arguments[0].type, [arguments[0].type])
        name = f"llvm.sqrt.v{vector.padded}f{vector.dtype.bitwidth}"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)

    return vector(vector), generate


@primitive
def least(typing: Any, vector: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bound = _broadcast(context, builder, arguments[1], number, vector)
        return builder.select(builder.icmp_unsigned("<", arguments[0], bound), arguments[0], bound)

    return vector(vector, number), generate


@primitive
def wrap_mul(typing: Any, left: Any, right: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.mul(
            arguments[0], _broadcast(context, builder, arguments[1], signature.args[1], signature.return_type)
        )

    return _wide(left)(_wide(left), _wide(right)), generate


@primitive
def high_half(typing: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.lshr(arguments[0], _broadcast(context, builder, INT64(32), types.int64, signature.return_type))

    return _wide(value)(_wide(value)), generate


@primitive
def larger(typing: Any, first: Any, second: Any, with_first: Any, with_second: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        compare = builder.fcmp_ordered if isinstance(first.dtype, types.Float) else builder.icmp_signed
        wins = compare(">", arguments[1], arguments[0])
        chosen = [builder.select(wins, arguments[at + 1], arguments[at]) for at in (0, 2)]
        return context.make_tuple(builder, signature.return_type, chosen)

    return types.Tuple([first, with_first])(first, second, with_first, with_second), generate


def _wide(kind: Any) -> Any:
    return kind if isinstance(kind, Vector) else types.int64


def _define(operation: Any, on_integers: str, on_floats: str) -> None:
    """Give vectors an operator. A number on the right stands for every lane."""

    @type_callable(operation)
    def typer(context: Any) -> Any:
        return lambda left, right: left if isinstance(left, Vector) else None

    @lower_builtin(operation, Vector, types.Any)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = signature.return_type
        right = _broadcast(context, builder, arguments[1], signature.args[1], vector)
        return getattr(builder, on_floats if isinstance(vector.dtype, types.Float) else on_integers)(
            arguments[0], right
        )


for _operation, _in_place, *_instructions in (
    (operator.add, operator.iadd, "add", "fadd"),
    (operator.sub, operator.isub, "sub", "fsub"),
    (operator.mul, operator.imul, "mul", "fmul"),
    (operator.truediv, operator.itruediv, "sdiv", "fdiv"),
    (operator.and_, operator.iand, "and_", ""),
    (operator.or_, operator.ior, "or_", ""),
    (operator.xor, operator.ixor, "xor", ""),
    (operator.rshift, operator.irshift, "lshr", ""),
):
    _define(_operation, *_instructions)
    _define(_in_place, *_instructions)
