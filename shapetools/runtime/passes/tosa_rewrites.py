"""Rewrites TOSA ops that upstream lowers wrongly into TOSA ops that it lowers well."""

import math
from collections.abc import Callable
from typing import Any

from mlir import ir
from mlir.dialects import tensor, tosa

from shapetools.ir.edits import before, ops_in, refusal, replace
from shapetools.rewrite.queries import producer
from shapetools.runtime.builders import signless, with_signedness
from shapetools.runtime.extents import at_least, extent, require, value_of
from shapetools.runtime.passes.tosa_elements import (
    is_ranked,
    is_unsigned,
    tosa_constant,
    with_elements,
)
from shapetools.runtime.passes.tosa_images import numbers_in, tosa_shape


def rewrite_faulty_ops(module: ir.Operation) -> None:
    for op in filter(is_ranked, ops_in(module, _REWRITES)):
        with before(op):
            _REWRITES[op.operation.name](op)


def hide_from_inference(module: ir.Operation) -> None:
    """Inference refines the operands of other dialects' ops, and leaves their results behind."""
    for op in ops_in(module):
        if op.operation.name.startswith(("tosa.", "func.")):
            continue
        for position, value in enumerate(op.operands):
            source = producer(value)
            is_tosas = source is not None and source.operation.name.startswith("tosa.")
            if is_tosas and not getattr(value.type, "has_static_shape", True):
                with before(op):
                    op.operands[position] = tensor.cast(value.type, value)


def _ignores_nan(op: Any) -> bool:
    return isinstance(op.input.type.element_type, ir.FloatType) and "IGNORE" in str(op.nan_mode)


def _cast(value: ir.Value, width: int) -> ir.Value:
    return tosa.cast(with_elements(value, ir.IntegerType.get_signless(width)), value)


def _equal(lhs: ir.Value, rhs: ir.Value) -> ir.Value:
    return tosa.equal(lhs, rhs, results=[with_elements(lhs, ir.IntegerType.get_signless(1))])


def _find_the_maximum(op: Any) -> None:
    """Upstream starts from index 0, and keeps it if that is a NaN and the rest are -inf."""
    if _ignores_nan(op):
        greatest = tosa.reduce_max(op.input, op.axis, nan_mode=op.nan_mode)
        op.operands[0] = _cast(_equal(op.input, greatest), 8)


def _keep_windows_of_nans(op: Any) -> None:
    """Upstream gives its start value for a window that holds only NaNs."""
    if _ignores_nan(op):
        type, numbers = op.output.type, _cast(_equal(op.input, op.input), 8)
        flags = with_elements(op.output, numbers.type.element_type)
        has_number = _cast(tosa.max_pool2d(flags, numbers, op.kernel, op.stride, op.pad), 1)
        nan = tosa_constant(math.nan, type.element_type, type.rank)
        replace(op, [tosa.select(type, has_number, op.clone().output, nan)])


def _compare_in_more_bits(op: Any) -> None:
    """Upstream compares only signless integers."""
    if is_unsigned(type := op.input1.type.element_type):
        for position, value in enumerate(list(op.operands)):
            op.operands[position] = _cast(value, 2 * type.width)


def _widen_small_floats(op: Any) -> None:
    """To saturate an integer, upstream compares with an infinity, which these may not have."""
    source, result = op.input.type.element_type, op.output.type.element_type
    if (
        isinstance(source, ir.FloatType)
        and source.width <= 8
        and isinstance(result, ir.IntegerType)
    ):
        op.operands[0] = tosa.cast(with_elements(op.input, ir.F32Type.get()), op.input)


def _drop_signedness(op: Any) -> None:
    """The lowering mixes the types that it has converted with those that it has not."""
    if not is_unsigned(op.output.type.element_type):
        return
    element = signless(op.output.type.element_type)
    operands = [
        with_signedness(one, with_elements(one, element)) if hasattr(one.type, "shape") else one
        for one in op.operands
    ]
    attributes = {name: op.attributes[name] for name in op.attributes}
    types = [with_elements(op.output, element)]
    copy = ir.Operation.create(op.operation.name, types, operands, attributes)
    replace(op, [with_signedness(copy.result, op.output.type)])


def _spell_out_sizes(op: Any) -> None:
    """The lowering makes a size of -1 dynamic, whatever the type of the result says."""
    sizes, shape = numbers_in(op.size), op.output.type.shape
    if -1 in sizes and len(sizes) == len(shape):
        pairs = zip(sizes, shape, strict=True)
        op.operands[2] = tosa_shape([n if size == -1 and n >= 0 else size for size, n in pairs])
    _drop_signedness(op)


def _make_the_condition_scalar(op: Any) -> None:
    """The lowering reads a condition without indices, though it may have axes of extent 1."""
    if op.operation.name == "tosa.while_loop":
        op = list(op.regions[0].blocks[0].operations)[-1]
    condition = op.operands[0]
    if condition.type.has_rank and condition.type.rank:
        with before(op):
            flag = tensor.extract(condition, [value_of(0)] * condition.type.rank)
            op.operands[0] = tensor.from_elements(ir.RankedTensorType.get([], flag.type), [flag])


def _check_multiples(op: Any) -> None:
    """For a multiple of -1, upstream repeats an axis as often as it is long."""
    if any(multiple < 0 for multiple in numbers_in(op.multiples)):
        raise refusal(op, "'tosa.tile' has a negative multiple")


def _check_table(op: Any) -> None:
    count = 256 if str(op.input1.type.element_type) == "i8" else 513
    require(op, at_least(extent(op.table, 0), count), f"the table has fewer than {count} entries")


_REWRITES: dict[str, Callable[[Any], None]] = {
    "tosa.argmax": _find_the_maximum,
    "tosa.cast": _widen_small_floats,
    "tosa.concat": _drop_signedness,
    "tosa.cond_if": _make_the_condition_scalar,
    "tosa.equal": _compare_in_more_bits,
    "tosa.greater": _compare_in_more_bits,
    "tosa.greater_equal": _compare_in_more_bits,
    "tosa.max_pool2d": _keep_windows_of_nans,
    "tosa.slice": _spell_out_sizes,
    "tosa.table": _check_table,
    "tosa.tile": _check_multiples,
    "tosa.while_loop": _make_the_condition_scalar,
}
