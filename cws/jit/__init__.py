"""Kernels: Python functions that Numba compiles once, and that later runs load without it.

A kernel takes integers, floats, C-contiguous buffers of one or two dimensions, and named tuples
of those. It allocates nothing and raises nothing. Inside it, every integer reads as int64, and
an index is never negative. `NUMBA_BOUNDSCHECK=1` checks every access.
"""

from cws.jit.calls import Array, Call, Kernel, Primitive, allocate, kernel

# The operations below exist only inside kernels. `lowering.py` and `vectors.py` define them.
choose = Primitive("choose")  # (condition, a, b): like `a if condition else b`, with no branch
scratch = Primitive("scratch")  # (constant length, like): a stack array of `like`'s type
with_width = Primitive("with_width")  # (array, constant): the array, whose row width is now known
cast_like = Primitive("cast_like")  # (number, array): the number in the array's type
peek = Primitive("peek")  # (bytes, at, constant width): a little-endian unsigned integer
poke = Primitive("poke")  # (bytes, at, integer): write it as eight little-endian bytes
prefetch = Primitive("prefetch")  # (array, at): ask for the cache line ahead of its use
wrap_mul = Primitive("wrap_mul")  # (a, b): the low 64 bits of the product, of numbers or of lanes
high_half = Primitive("high_half")  # (a): the high 32 bits of a number or of each lane, unsigned
address_of = Primitive("address_of")  # (array): where its first item lies
call_address = Primitive("call_address")  # (address, *integers): call a C function
zero = Primitive("zero")  # (array, constant lanes): a vector of zeros of the array's type
load = Primitive("load")  # (array, at, constant lanes): consecutive items, as a vector
store = Primitive("store")  # (array, at, vector)
convert = Primitive("convert")  # (vector, array): its lanes in the array's integer type
gather = Primitive("gather")  # (array, base, offsets, at, constant count, constant lanes)
larger = Primitive("larger")  # (a, b, x, y): in each lane, (b, y) if b > a, else (a, x)
root = Primitive("root")  # (vector): the square root of each lane
least = Primitive("least")  # (vector, number): the unsigned minimum of each lane and the number

__all__ = ["Array", "Call", "Kernel", "allocate", "kernel"]
