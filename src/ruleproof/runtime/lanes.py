"""Vectors of whole numbers that a kernel keeps in registers. LLVM maps them onto whatever the processor has."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic, models, register_model

LANES = 32


class _Lanes(numba.types.Type):
    def __init__(self, bits: int) -> None:
        self.vector = ir.VectorType(ir.IntType(bits), LANES)
        super().__init__(f"Lanes({bits})")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


@intrinsic
def spread(context: Any, number: Any) -> Any:
    """The number in every lane."""
    lanes, index = _Lanes(number.bitwidth), ir.IntType(32)

    def generate(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(lanes.vector(None), arguments[0], index(0))
        return builder.shuffle_vector(first, first, ir.VectorType(index, LANES)(None))

    return lanes(number), generate


@intrinsic
def where(context: Any, mask: Any, lanes: Any) -> Any:
    """Zero in the lanes whose bit is not set."""

    def generate(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = builder.bitcast(arguments[0], ir.VectorType(ir.IntType(1), LANES))
        return builder.select(chosen, arguments[1], lanes.vector(None))

    return lanes(numba.uint32, lanes), generate


@intrinsic
def lane(context: Any, lanes: Any, at: Any) -> Any:
    def generate(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sext(builder.extract_element(*arguments), ir.IntType(64))

    return numba.int64(lanes, numba.int64), generate


def _lane_by_lane(operation: Callable[[Any, Any, Any], Any]) -> Any:
    def typed(context: Any, one: Any, other: Any) -> Any:
        return one(one, one), lambda target, builder, signature, arguments: operation(builder, *arguments)

    return intrinsic(typed)


plus = _lane_by_lane(lambda builder, one, other: builder.add(one, other))
minus = _lane_by_lane(lambda builder, one, other: builder.sub(one, other))
higher = _lane_by_lane(lambda builder, one, other: builder.select(builder.icmp_signed(">", one, other), one, other))
lower = _lane_by_lane(lambda builder, one, other: builder.select(builder.icmp_signed("<", one, other), one, other))
