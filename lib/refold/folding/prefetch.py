"""A hint to the processor, for compiled loops that jump about a large array."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        view = context.make_array(array)(context, builder, arguments[0])
        row = context.cast(builder, arguments[1], index, types.intp)
        offset = builder.mul(row, builder.extract_value(view.strides, 0))
        pointer, int32 = cgutils.voidptr_t, cgutils.int32_t
        address = builder.gep(builder.bitcast(view.data, pointer), [offset])
        shape = ir.FunctionType(ir.VoidType(), [pointer, int32, int32, int32])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], shape)
        builder.call(hint, [address, int32(0), int32(3), int32(1)])  # to read, to keep, as data

    return types.void(array, index), emit


# `prefetch(array, index)` starts to load that row into the cache. Any index is harmless.
prefetch: Any = intrinsic(_prefetch)
