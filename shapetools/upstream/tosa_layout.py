"""Guards on the rules of tosa that concern shapes, slices and windows."""

import math
from typing import Any

from mlir import ir

from shapetools.bridge import native
from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import (
    HasConstantOperand,
    HasDynamicResult,
    HasOperandCount,
    HasProducer,
    HasType,
)
from shapetools.upstream.queries import (
    DYNAMIC,
    floating,
    producer,
    shapes_conflict,
)

_FOLLOWS_PAD = HasProducer("tosa.pad", position=0)
_FOLD_PAD = [f"FoldPadToTensorOp<tosa.{op}>" for op in ("conv2d", "depthwise_conv2d", "max_pool2d")]
_SKIPPED = ("tosa.clamp", "tosa.logical_not", "tosa.pad", "tosa.transpose")
_REST = -1
"""As a size, it stands for whatever the operand has left."""


def _numbers(shape: ir.Value) -> list[int]:
    """The entries of a `!tosa.shape`, or none if it is not constant."""
    return native.constant_ints(shape) or []


@guard("FoldPadToTensorOp<tosa.max_pool2d>", only_if=_FOLLOWS_PAD & ~HasType("integer"))
def padding_exceeds_minus_infinity(op: Any) -> bool:
    """Drops a padding with the least finite float, though that is the maximum beside -inf."""
    return floating(producer(op.input, "tosa.pad").pad_const) != -math.inf


@guard("ClampIsNoOp<tosa.clamp>", "MaxPool2dIsNoOp<tosa.max_pool2d>")
def no_op_changes_the_type(op: Any) -> bool:
    """Replaces the op with its operand, which has another type."""
    if op.input.type == op.output.type or not op.input.type.has_rank:
        return False
    return op.operation.name == "tosa.clamp" or list(op.input.type.shape[1:3]) == [1, 1]


@guard(
    "ClampIsNoOp<tosa.clamp>",
    "fold<tosa.resize>",
    "SliceDynamicSizeCanonicalization<tosa.slice>",
    only_if=HasDynamicResult | ~HasOperandCount(3),
)
def rank_is_taken_for_granted(op: Any) -> bool:
    """Crashes on an unranked tensor."""
    if op.operation.name == "tosa.slice":
        return not op.output.type.has_rank and _REST in _numbers(op.size)
    is_clamp = op.operation.name == "tosa.clamp"
    return not (op.input.type.has_rank and (is_clamp or op.output.type.has_rank))


@guard("fold<tosa.resize>", only_if=HasType("integer"))
def resize_scales_integers(op: Any) -> bool:
    """Erases a bilinear resize by n/n, though that multiplies integers by the numerators."""
    return "BILINEAR" in str(op.mode) and math.prod(_numbers(op.scale)[::2]) != 1


@guard("fold<tosa.reshape>", only_if=HasConstantOperand(0) & ~HasDynamicResult)
def reshaped_constant_infers_an_extent(op: Any) -> bool:
    """Aborts when it gives a constant the target shape with its -1."""
    is_splat = getattr(native.constant_attribute(op.input1), "is_splat", False)
    return not is_splat and any(extent < 0 for extent in _numbers(op.shape))


@guard("fold<tosa.slice>", only_if=HasConstantOperand(0))
def slice_starts_outside_the_constant(op: Any) -> bool:
    """Aborts when it reads an element that is not there."""
    shape = op.input1.type.shape if op.input1.type.has_rank else ()
    return any(not 0 <= at < n for at, n in zip(_numbers(op.start), shape, strict=False))


@guard(
    "ConcatSliceOptimization<tosa.slice>",
    "PadSliceOptimization<tosa.slice>",
    only_if=HasProducer("tosa.concat", "tosa.pad", position=0),
)
def slice_takes_the_rest(op: Any) -> bool:
    """Takes a size of -1 for a number, and so drops the later operands or the high padding."""
    source, sizes = producer(op.input1, "tosa.concat", "tosa.pad"), _numbers(op.size)
    if source.operation.name == "tosa.concat":
        return _REST in sizes[source.axis.value :][:1]
    shape = source.input1.type.shape if source.input1.type.has_rank else ()
    return any(size == _REST and n != DYNAMIC for size, n in zip(sizes, shape, strict=False))


@guard(*_FOLD_PAD[:2], only_if=_FOLLOWS_PAD & HasType("f64"))
def padding_is_a_double(op: Any) -> bool:
    """Aborts when it reads an `f64` as a `float`."""
    return str(op.input.type.element_type) == "f64"


def _window_misfits(op: Any, pad: Any) -> bool:
    amounts, image, result = _numbers(pad.padding)[2:6], pad.input1.type, op.output.type
    if len(amounts) != 4 or min(amounts) < 0:
        return bool(amounts)
    if op.operation.name == "tosa.max_pool2d":
        kernel, dilations = list(op.kernel), [1, 1]
    else:
        first = 1 if op.operation.name == "tosa.conv2d" else 0
        shape = op.weight.type.shape if op.weight.type.has_rank else [DYNAMIC] * 4
        kernel, dilations = shape[first : first + 2], list(op.dilation)
    for axis, stride in enumerate(op.stride if image.has_rank else ()):
        if DYNAMIC not in (image.shape[axis + 1], kernel[axis]):
            added = sum(amounts[2 * axis :][:2]) + sum(list(op.pad)[2 * axis :][:2])
            span = image.shape[axis + 1] - 1 + added - (kernel[axis] - 1) * dilations[axis]
            extent = result.shape[axis + 1] if result.has_rank else DYNAMIC
            if span % stride or extent not in (DYNAMIC, span // stride + 1):
                return True
    return False


def _transposes_conflict(op: Any, inner: Any) -> bool:
    source, first, second = inner.input1.type, list(inner.perms), list(op.perms)
    if not source.has_rank or len(first) != len(second):
        return False
    shape = [source.shape[first[axis]] for axis in second]
    return shapes_conflict(ir.RankedTensorType.get(shape, source.element_type), op.output.type)


def _broadcast_conflicts(values: list[ir.Value], result: ir.ShapedType) -> bool:
    shapes = [value.type.shape for value in values if value.type.has_rank]
    if len({*map(len, shapes), *([result.rank] if result.has_rank else [])}) > 1:
        return True
    for axis, extents in enumerate(zip(*shapes, strict=True)):
        found = set(extents) - {1} or {1}
        if len((found | {result.shape[axis] if result.has_rank else DYNAMIC}) - {DYNAMIC}) > 1:
            return True
    return False


@guard(
    *_FOLD_PAD,
    "ClampClampOptimization<tosa.clamp>",
    "ConsolidateTransposeOptimization<tosa.transpose>",
    "canonicalize<tosa.select>",
    only_if=HasProducer(*_SKIPPED, position=0, where=HasDynamicResult) | _FOLLOWS_PAD,
)
def skipped_producer_hides_a_conflict(op: Any) -> bool:
    """Merges two ops whose shapes cannot agree, or a negative padding, which does not verify."""
    inner = producer(op.operands[0], *_SKIPPED)
    match op.operation.name, inner.operation.name:
        case "tosa.clamp", "tosa.clamp":
            return shapes_conflict(inner.input.type, op.output.type)
        case "tosa.transpose", "tosa.transpose":
            return _transposes_conflict(op, inner)
        case "tosa.select", "tosa.logical_not":
            return _broadcast_conflicts([inner.input1, op.input2, op.input3], op.output.type)
        case "tosa.conv2d" | "tosa.depthwise_conv2d" | "tosa.max_pool2d", "tosa.pad":
            return _window_misfits(op, inner)
    return False
