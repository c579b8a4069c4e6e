"""The ops that make masks, and `vector.mask`. To act on a poison bit of a mask is undefined."""

import operator
from collections.abc import Sequence

from shapetools.semantics.dialects.arith import choose
from shapetools.semantics.dialects.vector.elements import scales_of
from shapetools.semantics.ops import Op, semantics
from shapetools.semantics.values import POISON, Tensor, Value, defined_if, map_elements

_MASK = "the mask of the running vector.mask"


def _box(op: Op, bounds: Sequence[int]) -> Tensor:
    """A mask of rank 0 has one bound, like a mask of one element."""
    shape = op.type.shape
    box = Tensor.by_index(shape or (1,), lambda lane: -all(map(operator.lt, lane, bounds)))
    return box.reshaped(shape)


@semantics("vector.create_mask")
def create_mask(op: Op, *bounds: Value) -> Value:
    return POISON if POISON in bounds else _box(op, list(map(int, bounds)))


@semantics("vector.constant_mask")
def constant_mask(op: Op) -> Tensor:
    return _box(op, list(map(operator.mul, op["mask_dim_sizes"], scales_of(op.type) or (1,))))


@semantics("vector.mask")
def mask(op: Op, bits: Tensor, *passthru: Tensor) -> list[Value]:
    op.machine.state[_MASK] = bits
    try:
        results = op.regions[0]()
    finally:
        del op.machine.state[_MASK]
    defined_if(not passthru or len(results) == 1)
    return [map_elements(choose, bits, results[0], *passthru)] if passthru else results


def mask_around(op: Op, shape: Sequence[int]) -> Tensor | None:
    """The mask of the `vector.mask` that the op is in. `shape` is that of the op's lanes."""
    bits: Tensor | None = op.machine.state.get(_MASK)
    defined_if(bits is None or bits.shape == tuple(shape))
    return bits
