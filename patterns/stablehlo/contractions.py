"""Products, reductions, windows, and ops whose results have the shapes of their inputs."""

import functools
from collections.abc import Sequence
from typing import Any

from mlir import ir

from shapetools import Extent, Operand, Result, ShapeInference, shape_rule
from shapetools.patterns.stablehlo.attributes import (
    convolution_layouts,
    enum_case,
    integers,
    parameters,
)
from shapetools.patterns.stablehlo.dialects import Op, common_shape, declare, shape_of
from shapetools.patterns.stablehlo.elementwise import compute, is_integer

# Products


class ProductOp(Op):
    result: Result
    lhs: Operand
    rhs: Operand


class DotOp(ProductOp, name="dot"):
    pass


@shape_rule(DotOp)
def dot(op: DotOp, shapes: ShapeInference) -> list[object]:
    return [[*shape_of(op.lhs, shapes)[:-1], *shape_of(op.rhs, shapes)[1:]]]


class DotGeneralOp(ProductOp, name="dot_general"):
    dot_dimension_numbers: ir.Attribute


@shape_rule(DotGeneralOp)
def dot_general(op: DotGeneralOp, shapes: ShapeInference) -> list[object]:
    numbers = parameters(op.dot_dimension_numbers)
    sides = {"lhs": shape_of(op.lhs, shapes), "rhs": shape_of(op.rhs, shapes)}
    extents = [sides["lhs"][axis] for axis in numbers["lhs_batching_dimensions"]]
    for side, shape in sides.items():
        taken = numbers[f"{side}_batching_dimensions"] + numbers[f"{side}_contracting_dimensions"]
        extents += [extent for axis, extent in enumerate(shape) if axis not in taken]
    return [extents]


@shape_rule(declare(Op, "einsum unary_einsum"))
def einsum(op: Any, shapes: ShapeInference) -> list[object] | None:
    inputs, arrow, output = op.attributes["einsum_config"].value.replace(" ", "").partition("->")
    if not arrow or "." in inputs:
        return None
    extents: dict[str, Extent] = {}
    for letters, operand in zip(inputs.split(","), op.operands, strict=True):
        extents = dict(zip(letters, shape_of(operand, shapes), strict=True)) | extents
    return [[extents[letter] for letter in output]]


# Windows


def count_windows(
    shapes: ShapeInference,
    extent: Extent,
    window: Extent | int,
    stride: int,
    padding: Sequence[Any],
    dilations: tuple[int, int],
) -> Extent | None:
    """`dilations` are those of the input and of the window."""
    if None in padding:
        return None
    padded = shapes.maximum((extent - 1) * dilations[0] + 1, 0) + padding[0] + padding[1]
    span = shapes.maximum((window - 1) * dilations[1] + 1, 0)
    if not span.constant:
        span = shapes.maximum(span, 1 - padded)  # Not even an empty window fits an empty input.
    return shapes.maximum((padded - span) // stride + 1, 0)


def _per_axis(op: Any, name: str, count: int, default: int = 1) -> list[Any]:
    return integers(op.attributes.get(name)) or [default] * count


class ConvolutionOp(ProductOp, name="convolution"):
    dimension_numbers: ir.Attribute


class DynamicConvOp(ProductOp, name="dynamic_conv"):
    padding: Operand
    dimension_numbers: ir.Attribute


@shape_rule(ConvolutionOp, DynamicConvOp)
def convolution(op: Any, shapes: ShapeInference) -> list[object]:
    given, kernel, output = convolution_layouts(op.dimension_numbers)
    lhs, rhs, count = shape_of(op.lhs, shapes), shape_of(op.rhs, shapes), len(given.spatial)
    padding = _per_axis(op, "padding", 2 * count, 0)
    if len(op.operands) > 2:
        padding = shapes.elements_of(op.padding) or [None] * (2 * count)
    strides, spreads, dilations = (
        _per_axis(op, name, count) for name in ("window_strides", "lhs_dilation", "rhs_dilation")
    )
    extents: list[Any] = [None] * len(lhs)
    extents[output.outer] = lhs[given.outer] // op.attributes["batch_group_count"].value
    extents[output.feature] = rhs[kernel.outer]
    for at, axis in enumerate(output.spatial):
        extents[axis] = count_windows(
            shapes,
            lhs[given.spatial[at]],
            rhs[kernel.spatial[at]],
            strides[at],
            padding[2 * at : 2 * at + 2],
            (spreads[at], dilations[at]),
        )
    return [extents]


class ReductionOp(Op):
    """The inputs are followed by as many initial values."""

    outputs: Sequence[Result]
    inputs_and_inits: Sequence[Operand]
    body: ir.Region

    @property
    def inputs(self) -> list[ir.Value]:
        return list(self.operands)[: len(self.results)]


class ReduceWindowOp(ReductionOp, name="reduce_window"):
    window_dimensions: ir.Attribute


@shape_rule(ReduceWindowOp)
def reduce_window(op: ReduceWindowOp, shapes: ShapeInference) -> list[object]:
    given = common_shape(op.inputs, shapes) or []
    windows, padding = integers(op.window_dimensions), _per_axis(op, "padding", 2 * len(given), 0)
    strides, spreads, dilations = (
        _per_axis(op, name, len(given))
        for name in ("window_strides", "base_dilations", "window_dilations")
    )
    extents = [
        count_windows(
            shapes,
            extent,
            windows[axis],
            strides[axis],
            padding[2 * axis : 2 * axis + 2],
            (spreads[axis], dilations[axis]),
        )
        for axis, extent in enumerate(given)
    ]
    return [extents] * len(op.results)


# Reductions


class ReduceOp(ReductionOp, name="reduce"):
    dimensions: ir.Attribute


@shape_rule(ReduceOp)
def reduce(op: ReduceOp, shapes: ShapeInference) -> list[object]:
    axes, given = integers(op.dimensions), common_shape(op.inputs, shapes) or []
    extents = [extent for axis, extent in enumerate(given) if axis not in axes]
    return [shapes.holding(None if extents else _total(op, shapes), extents)] * len(op.results)


def _total(op: ReduceOp, shapes: ShapeInference) -> list[Any] | None:
    """The element of a reduction to a scalar, such as the product of a shape.

    StableHLO may combine the initial value any number of times, so that number must not matter.
    """
    body, type = op.body.blocks[0], op.results[0].type.element_type
    if len(op.results) > 1 or len(body.operations) != 2 or not is_integer(type):
        return None
    combining, last = body.operations
    name = combining.operation.name.removeprefix("stablehlo.")
    elements, initial = shapes.elements_of(op.operands[0]), shapes.extent_of(op.operands[1])
    combines_arguments = set(combining.operands) == set(body.arguments)
    is_plain = combines_arguments and list(last.operands) == list(combining.results)
    if not is_plain or elements is None or initial is None:
        return None
    is_identity = (name, initial.constant) in (("add", 0), ("multiply", 1))
    if not is_identity and name not in ("maximum", "minimum"):
        return None
    return functools.reduce(
        lambda total, element: compute(name, type, [total, [element]], shapes), elements, [initial]
    )


# Ops that keep the shapes of their inputs


@shape_rule(declare(Op, "cholesky map select_and_scatter scatter sort"))
def like_the_inputs(op: Any, shapes: ShapeInference) -> list[object]:
    """Each result has the shape of the operand at its position."""
    return [shapes.shape_of(operand) for operand, _ in zip(op.operands, op.results, strict=False)]


@shape_rule(declare(Op, "triangular_solve"))
def triangular_solve(op: Any, shapes: ShapeInference) -> list[object]:
    return [shape_of(op.operands[1], shapes)]


@shape_rule(declare(Op, "batch_norm_grad batch_norm_inference batch_norm_training"))
def batch_norm(op: Any, shapes: ShapeInference) -> list[object]:
    """The first result has the operand's shape. The others have one element for each feature."""
    extents = shape_of(op.operands[0], shapes)
    features = [extents[op.attributes["feature_index"].value]]
    return [extents, *[features] * (len(op.results) - 1)]


class FftOp(Op, name="fft"):
    result: Result
    operand: Operand
    fft_type: ir.Attribute
    fft_length: ir.Attribute


@shape_rule(FftOp)
def fft(op: FftOp, shapes: ShapeInference) -> list[object]:
    *others, last = shape_of(op.operand, shapes)
    kind = enum_case(op.fft_type)
    if kind == "RFFT":
        return [[*others, shapes.minimum(last, last // 2 + 1)]]
    return [[*others, integers(op.fft_length)[-1] if kind == "IRFFT" else last]]
