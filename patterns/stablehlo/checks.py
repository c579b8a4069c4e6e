"""The pass `stablehlo-check-extents`, which asserts what each op takes for granted.

To StableHLO, extents that do not fit are undefined behaviour. To `run`, they are an error.
"""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

from mlir import ir
from mlir.dialects import arith, cf, tensor

from shapetools import has_trait, register_pass
from shapetools.patterns.lowering.scalars import (
    Flag,
    Index,
    all_of,
    any_of,
    equal,
    is_negative,
    multiply,
    negate,
    value_of,
)
from shapetools.patterns.stablehlo.attributes import integers, parameters
from shapetools.patterns.stablehlo.control import asserted_by
from shapetools.patterns.stablehlo.lowering import extents_of, numbers_in, vector_of

_MAX_I32 = 2**31 - 1


@register_pass("stablehlo-check-extents", dialects=["arith", "cf", "tensor"])
def check_extents(root: ir.Operation) -> None:
    """Assert what each StableHLO op needs of its extents, and give it its shapes as indices."""
    found: list[Any] = []

    def note(op: ir.Operation) -> ir.WalkResult:
        if op.name.startswith("stablehlo."):
            found.append(op.opview)
        return ir.WalkResult.ADVANCE

    root.walk(note)
    for op in found:
        check = _CHECKS.get(op.operation.name.removeprefix("stablehlo."))
        if check is None and has_trait(op, "Elementwise"):
            check = _check_elementwise
        if check is not None:
            with ir.InsertionPoint(op), op.location:
                check(op)


def _require(op: Any, truth: Flag, complaint: str) -> None:
    if truth is not True:
        cf.AssertOp(value_of(truth), f"'{op.operation.name}': {complaint}")


def _at_most(lhs: Index, rhs: Index) -> Flag:
    if isinstance(lhs, int) and isinstance(rhs, int):
        return lhs <= rhs
    return arith.cmpi(arith.CmpIPredicate.sle, value_of(lhs), value_of(rhs))


def _as_indices(op: Any, position: int) -> list[Index]:
    """Rebuilds a shape operand from `index` scalars, which the analysis traces to their sources."""
    numbers = numbers_in(op.operands[position])
    op.operands[position] = vector_of(numbers)
    return numbers


def _check_fits(op: Any, extents: Sequence[Index]) -> None:
    type = op.results[0].type
    for axis, size in enumerate(type.shape):
        if size >= 0:
            _require(op, equal(extents[axis], size), f"extent {axis} is not that of {type}")


def _checked_result_shape(op: Any, position: int) -> list[Index]:
    sizes = _as_indices(op, position)
    _require(op, negate(any_of(*map(is_negative, sizes))), "a size is negative")
    _check_fits(op, sizes)
    return sizes


def _check_alike(op: Any, operands: Sequence[ir.Value], but: int | None = None) -> list[Index]:
    """Asserts equal extents, except on the axis `but`. An operand of rank 0 fits any shape."""
    arrays = [(at, extents_of(one)) for at, one in enumerate(operands) if one.type.rank]
    for position, extents in arrays[1:]:
        for axis, pair in enumerate(zip(arrays[0][1], extents, strict=True)):
            complaint = f"operands {arrays[0][0]} and {position} differ in extent {axis}"
            _require(op, axis == but or equal(*pair), complaint)
    return arrays[0][1] if arrays else []


def _check_elementwise(op: Any) -> None:
    _check_fits(op, _check_alike(op, list(op.operands)))


def _check_product(op: Any) -> None:
    lhs, rhs = extents_of(op.lhs), extents_of(op.rhs)
    numbers = parameters(op.dot_dimension_numbers)
    for role in ("batching", "contracting"):
        sides = numbers[f"lhs_{role}_dimensions"], numbers[f"rhs_{role}_dimensions"]
        for left, right in zip(*sides, strict=True):
            complaint = f"extent {right} of operand 1 differs from extent {left} of operand 0"
            _require(op, equal(lhs[left], rhs[right]), complaint)


def _check_broadcast(op: Any) -> None:
    sizes = _checked_result_shape(op, 1)
    pairs = zip(extents_of(op.operand), integers(op.broadcast_dimensions), strict=True)
    for axis, (extent, target) in enumerate(pairs):
        expands = axis not in integers(op.known_nonexpanding_dimensions) and equal(extent, 1)
        stays = axis not in integers(op.known_expanding_dimensions) and equal(extent, sizes[target])
        complaint = f"extent {axis} of the operand does not broadcast to extent {target}"
        _require(op, any_of(expands, stays), complaint)


def _check_count(op: Any, sizes: Sequence[Index]) -> None:
    before, after = (functools.reduce(multiply, one, 1) for one in (extents_of(op.operand), sizes))
    _require(op, equal(before, after), "the number of elements would change")


def _check_slice(op: Any, starts: list[Index], limits: list[Index], strides: list[Index]) -> None:
    for axis, extent in enumerate(extents_of(op.operand)):
        bounds = [0, starts[axis], limits[axis], extent]
        is_inside = all_of(*map(_at_most, bounds, bounds[1:]))
        _require(op, is_inside, f"the slice is not within extent {axis}")
        _require(op, _at_most(1, strides[axis]), f"stride {axis} is not positive")


def _check_window(op: Any, sizes: Sequence[Index]) -> None:
    """StableHLO clamps the start of the slice, but the slice must be no larger than the operand."""
    for axis, pair in enumerate(zip(sizes, extents_of(op.operand), strict=True)):
        _require(op, _at_most(*pair), f"the slice is longer than extent {axis}")


def _check_gather(op: Any) -> None:
    _check_window(op, integers(op.slice_sizes))
    numbers = parameters(op.dimension_numbers)
    operand, indices = extents_of(op.operand), extents_of(op.start_indices)
    sides = numbers["operand_batching_dims"], numbers["start_indices_batching_dims"]
    for left, right in zip(*sides, strict=True):
        complaint = f"extent {right} of operand 1 differs from extent {left} of operand 0"
        _require(op, equal(operand[left], indices[right]), complaint)


def _check_size(op: Any) -> None:
    extent = extents_of(op.operand)[op.dimension.value]
    _require(op, _at_most(extent, _MAX_I32), "the extent does not fit i32")


def _assert_shape(op: Any) -> None:
    if (condition := asserted_by(op)) is not None:
        given = op.attributes.get("error_message")
        # JAX fills in numbers at run time, but the message of a `cf.assert` is a constant.
        message = re.sub(r"\{\d+\}", "?", given.value) if given else "a shape_assertion fails"
        cf.AssertOp(tensor.extract(condition, []), message)
        op.erase()


_CHECKS: dict[str, Callable[[Any], object]] = {
    "clamp": _check_elementwise,
    "concatenate": lambda op: _check_alike(op, op.inputs, but=op.dimension.value),
    "custom_call": _assert_shape,
    "dot_general": _check_product,
    "dynamic_broadcast_in_dim": _check_broadcast,
    "dynamic_iota": lambda op: _checked_result_shape(op, 0),
    "dynamic_reshape": lambda op: _check_count(op, _checked_result_shape(op, 1)),
    "dynamic_slice": lambda op: _check_window(op, integers(op.slice_sizes)),
    "dynamic_update_slice": lambda op: _check_window(op, extents_of(op.update)),
    "gather": _check_gather,
    "get_dimension_size": _check_size,
    "map": _check_elementwise,
    "real_dynamic_slice": lambda op: _check_slice(op, *(_as_indices(op, at) for at in (1, 2, 3))),
    "reduce": lambda op: _check_alike(op, op.inputs),
    "reshape": lambda op: _check_count(op, op.result.type.shape),
    "select": _check_elementwise,
    "slice": lambda op: _check_slice(
        op, *map(integers, (op.start_indices, op.limit_indices, op.strides))
    ),
}
