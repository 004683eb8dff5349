"""How a buffer looks inside a kernel.

Numba's own arrays test every signed index for wrap-around, mix unsigned items with int64 into
floats, and are slow to compile. A view is only an address, a length and a row width.
"""

import operator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, models, register_model, type_callable

from cws.jit.loader import BOUNDS_CHECKED

INT64 = ir.IntType(64)


class View(types.Type):
    def __init__(self, dtype: Any, ndim: int) -> None:
        self.dtype, self.ndim = dtype, ndim
        self.item = types.int64 if isinstance(dtype, types.Integer) else dtype
        super().__init__(name=f"View({dtype}, {ndim})")


@register_model(View)
class _ViewModel(models.StructModel):
    def __init__(self, manager: Any, view: View) -> None:
        fields = [("data", types.CPointer(view.dtype)), ("length", types.int64), ("width", types.int64)]
        super().__init__(manager, view, fields)


def make_view(builder: Any, data: Any, length: Any, width: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [data, length, width])


def flat_pointer(context: Any, builder: Any, view: Any, at: Any, count: int = 1) -> Any:
    """Point at `count` items from the flat index `at`."""
    data, length, width = cgutils.unpack_tuple(builder, view, 3)
    if BOUNDS_CHECKED:
        size = builder.mul(length, width)
        _check(context, builder, at, size)
        _check(context, builder, builder.add(at, INT64(count - 1)), size)
    return builder.gep(data, [at], inbounds=True)


def _check(context: Any, builder: Any, index: Any, limit: Any) -> None:
    if BOUNDS_CHECKED:
        with builder.if_then(builder.icmp_unsigned(">=", index, limit), likely=False):
            context.call_conv.return_user_exc(builder, IndexError, ())


def _item_pointer(context: Any, builder: Any, signature: Any, view: Any, index: Any) -> Any:
    index_type = signature.args[1]
    if isinstance(index_type, types.BaseTuple):
        row, column = (
            context.cast(builder, value, kind, types.int64)
            for value, kind in zip(cgutils.unpack_tuple(builder, index), index_type, strict=True)
        )
        width = builder.extract_value(view, 2)
        _check(context, builder, column, width)
        return flat_pointer(context, builder, view, builder.add(builder.mul(row, width), column))
    return flat_pointer(context, builder, view, context.cast(builder, index, index_type, types.int64))


@type_callable(operator.getitem)
def _type_get(context: Any) -> Any:
    def typer(view: Any, index: Any) -> Any:
        if not isinstance(view, View):
            return None
        if isinstance(index, types.SliceType):
            return view
        return View(view.dtype, 1) if view.ndim == 2 and isinstance(index, types.Integer) else view.item

    return typer


@lower_builtin(operator.getitem, View, types.Any)
def _get(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (view_type, index_type), (view, index) = signature.args, arguments
    if not isinstance(signature.return_type, View):
        item = builder.load(_item_pointer(context, builder, signature, view, index))
        return context.cast(builder, item, view_type.dtype, view_type.item)
    data, length, width = cgutils.unpack_tuple(builder, view, 3)
    if isinstance(index_type, types.SliceType):
        first, stop = builder.extract_value(index, 0), builder.extract_value(index, 1)
        stop = builder.select(builder.icmp_signed("<", stop, length), stop, length)
        _check(context, builder, first, builder.add(stop, INT64(1)))
        shape = builder.sub(stop, first), width
    else:
        first, shape = context.cast(builder, index, index_type, types.int64), (width, INT64(1))
        _check(context, builder, first, length)
    offset = builder.mul(first, width) if view_type.ndim == 2 else first
    return make_view(builder, builder.gep(data, [offset], inbounds=True), *shape)


@type_callable(operator.setitem)
def _type_set(context: Any) -> Any:
    return lambda view, index, value: types.none if isinstance(view, View) else None


@lower_builtin(operator.setitem, View, types.Any, types.Any)
def _set(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    view, index, value = arguments
    item = context.cast(builder, value, signature.args[2], signature.args[0].dtype)
    builder.store(item, _item_pointer(context, builder, signature, view, index))
    return context.get_dummy_value()


@type_callable(len)
def _type_length(context: Any) -> Any:
    return lambda view: types.int64 if isinstance(view, View) else None


@lower_builtin(len, View)
def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.extract_value(arguments[0], 1)
