"""Control flow, calls, tuples, random numbers and collective ops."""

from collections.abc import Sequence
from typing import Any

from mlir import ir

from shapetools import (
    IsTerminatorTrait,
    Operand,
    Pure,
    Result,
    ShapeInference,
    producer,
    runtime_check,
    shape_rule,
)
from shapetools.patterns.stablehlo.attributes import integers, parameters
from shapetools.patterns.stablehlo.dialects import Op, StableHLO, declare, shape_of

declare(Op, "return", Pure, IsTerminatorTrait)
declare(Op, "partition_id replica_id tuple", Pure)
# Their results have no shape, or a shape that comes from outside the program.
declare(StableHLO.Operation, "after_all async_start create_token infeed outfeed recv send")


@shape_rule(declare(Op, "case if"))
def branch(op: Any, shapes: ShapeInference) -> list[object]:
    return shapes.yielded(*op.regions)


class WhileOp(Op, name="while"):
    outputs: Sequence[Result]
    initial: Sequence[Operand]
    cond: ir.Region
    body: ir.Region


@shape_rule(WhileOp, arguments=True)
def loop(op: WhileOp, shapes: ShapeInference) -> list[object]:
    return shapes.carried(op.initial, op.body)


@shape_rule(declare(StableHLO.Operation, "composite"))
def composite(op: Any, shapes: ShapeInference) -> list[object]:
    return shapes.returned(op.attributes["decomposition"].value)


@shape_rule(declare(Op, "get_tuple_element", Pure))
def get_tuple_element(op: Any, shapes: ShapeInference) -> list[object] | None:
    made = producer(op.operands[0], "stablehlo.tuple")
    return made and [shapes.shape_of(made.operands[op.attributes["index"].value])]


class CustomCallOp(StableHLO.Operation, name="custom_call"):
    outputs: Sequence[Result]
    inputs: Sequence[Operand]
    call_target_name: ir.Attribute


@runtime_check(CustomCallOp)
def asserted_by(op: CustomCallOp) -> ir.Value | None:
    """JAX's `shape_assertion` checks that the arguments match their symbolic shapes."""
    is_assertion = op.call_target_name.value == "shape_assertion" and len(op.operands)
    return op.operands[0] if is_assertion and not len(op.results) else None


@shape_rule(CustomCallOp)
def custom_call(op: CustomCallOp, shapes: ShapeInference) -> list[object] | None:
    """JAX passes the shapes of dynamic results as further operands."""
    positions = integers(op.attributes.get("indices_of_shape_operands"))
    if len(positions) != len(op.results):
        return None
    return [shapes.elements_of(op.operands[position]) for position in positions]


@shape_rule(declare(StableHLO.Operation, "rng"))
def rng(op: Any, shapes: ShapeInference) -> list[object]:
    return [shapes.elements_of(op.operands[2])]


@shape_rule(declare(Op, "rng_bit_generator"))
def rng_bit_generator(op: Any, shapes: ShapeInference) -> list[object]:
    return [shapes.shape_of(op.operands[0]), None]


@shape_rule(
    declare(
        StableHLO.Operation,
        "all_reduce collective_broadcast collective_permute collective_reduce cross-replica-sum",
    ),
    declare(Op, "optimization_barrier"),
)
def like_the_operands(op: Any, shapes: ShapeInference) -> list[object]:
    return [shapes.shape_of(operand) for operand, _ in zip(op.operands, op.results, strict=False)]


@shape_rule(declare(StableHLO.Operation, "async_done"))
def async_done(op: Any, shapes: ShapeInference) -> list[object] | None:
    started = producer(op.operands[0], "stablehlo.async_start")
    return started and shapes.yielded(*started.regions)


@shape_rule(declare(StableHLO.Operation, "all_to_all"))
def all_to_all(op: Any, shapes: ShapeInference) -> list[object]:
    results = [shape_of(operand, shapes) for operand in op.operands]
    for extents in results:
        extents[op.attributes["split_dimension"].value] //= op.attributes["split_count"].value
        extents[op.attributes["concat_dimension"].value] *= op.attributes["split_count"].value
    return [*results]


@shape_rule(declare(StableHLO.Operation, "all_gather"))
def all_gather(op: Any, shapes: ShapeInference) -> list[object]:
    axis, count = op.attributes["all_gather_dim"].value, _group_size(op)
    results: list[Any] = [shape_of(operand, shapes) for operand in op.operands]
    for extents in results:
        extents[axis] = extents[axis] * count if count else None
    return results


@shape_rule(declare(StableHLO.Operation, "reduce_scatter"))
def reduce_scatter(op: Any, shapes: ShapeInference) -> list[object]:
    axis, count = op.attributes["scatter_dimension"].value, _group_size(op)
    extents: list[Any] = shape_of(op.operands[0], shapes)
    extents[axis] = extents[axis] // count if count else None
    return [extents]


def _group_size(op: Any) -> int | None:
    """None if the size depends on the number of partitions or replicas, which the op lacks."""
    groups, channel = op.attributes["replica_groups"], op.attributes.get("channel_handle")
    has_channel = any(handle > 0 for handle in parameters(channel)["handle"])
    if has_channel and "use_global_device_ids" not in op.attributes:
        return None
    return (groups.type.shape[1] or None) if isinstance(groups, ir.DenseElementsAttr) else None
