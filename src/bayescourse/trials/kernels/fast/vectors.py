"""Compile NumPy code on a block's lanes to vector instructions.

numba compiles and optimises each helper on its own, and then again inside every
caller, which a first run has to wait for. So instead we run the function once, on
stand-in values that write down each operation as one instruction for the whole block.
"""

from collections.abc import Callable
from functools import wraps
from types import FunctionType
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from bayescourse.trials.kernels.fast.lanes import LANES
from bayescourse.trials.kernels.softplus import softplus, softplus_by_arithmetic

VECTOR = ir.VectorType(ir.DoubleType(), LANES)
INSTRUCTIONS = {
    np.add: "fadd",
    np.subtract: "fsub",
    np.multiply: "fmul",
    np.divide: "fdiv",
    np.negative: "fneg",
}
FUNCTIONS = {
    np.absolute: "fabs",
    np.sqrt: "sqrt",
    np.power: "pow",
    np.fmin: "minnum",
    np.fmax: "maxnum",
}


class Vector(np.lib.mixins.NDArrayOperatorsMixin):
    """Stands in for an array with a number in each lane."""

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value = builder, value

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any) -> "Vector":
        builder, values = self.builder, list(map(_value, inputs))
        if ufunc is np.less:
            return Vector(builder, builder.fcmp_ordered("<", *values))
        if ufunc in INSTRUCTIONS:
            return Vector(builder, getattr(builder, INSTRUCTIONS[ufunc])(*values))
        function = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(VECTOR, [VECTOR] * len(values)),
            f"llvm.{FUNCTIONS[ufunc]}.v{LANES}f64",
        )
        return Vector(builder, builder.call(function, values))

    def __array_function__(self, function: Any, _: Any, args: Any, __: Any) -> Any:
        if function is not np.where:
            return NotImplemented
        return Vector(self.builder, self.builder.select(*map(_value, args)))


class Fields:
    """Stands in for a block: to read a field loads it, and to assign one stores it."""

    _builder: Any
    _kind: Any

    def __init__(self, builder: Any, kind: Any, address: Any) -> None:
        vars(self).update(_builder=builder, _kind=kind, _address=address)

    def __getattr__(self, name: str) -> Vector:
        return _load(self._builder, self._pointer(name), VECTOR.element)

    def __setattr__(self, name: str, new: Vector) -> None:
        self._builder.store(new.value, self._pointer(name), align=8)

    def _pointer(self, name: str) -> Any:
        offset = self._kind.offset(name)
        return cgutils.get_record_member(self._builder, self._address, offset, VECTOR)


def compile_as_vectors(function: Callable[..., None]) -> None:
    """Tell numba how to call a function of blocks, rows of lanes and numbers."""
    type_callable(function)(lambda _: wraps(function)(lambda *kinds: types.none))

    @lower_builtin(function, types.VarArg(types.Any))
    def write_down(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(signature.args, args, strict=True)
        _without_branches(function)(*(_stand_in(context, builder, *p) for p in pairs))
        return context.get_dummy_value()


def _stand_in(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Record):
        return Fields(builder, kind, value)
    if isinstance(kind, types.Array):
        start = context.make_array(kind)(context, builder, value).data
        return _load(builder, start, context.get_value_type(kind.dtype))
    if isinstance(kind, types.BaseTuple):
        pairs = zip(kind, cgutils.unpack_tuple(builder, value), strict=True)
        members = [_stand_in(context, builder, *pair) for pair in pairs]
        return getattr(kind, "instance_class", lambda *plain: plain)(*members)
    number, lanes = context.cast(builder, value, kind, types.float64), VECTOR(None)
    for lane in range(LANES):
        lanes = builder.insert_element(lanes, number, ir.IntType(32)(lane))
    return Vector(builder, lanes)


def _load(builder: Any, address: Any, number: Any) -> Vector:
    pointer = builder.bitcast(address, ir.VectorType(number, LANES).as_pointer())
    return Vector(builder, builder.fpext(builder.load(pointer, align=4), VECTOR))


def _value(operand: Vector | float) -> Any:
    if isinstance(operand, Vector):
        return operand.value
    return VECTOR([float(operand)] * LANES)


def _without_branches(function: Any) -> FunctionType:
    """Copy a function and all that it calls, with spellings that suit vectors."""
    if function is softplus:
        function = softplus_by_arithmetic
    names = function.__globals__ | {"min": np.fmin, "max": np.fmax}
    for name in function.__code__.co_names:
        if isinstance(names.get(name), FunctionType):
            names[name] = _without_branches(names[name])
    return FunctionType(function.__code__, names)
