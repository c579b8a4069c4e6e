"""The ops that run regions or functions. The first argument of each is the call frame."""

from collections.abc import Sequence
from typing import Any, Protocol, cast

from mlir import ir

from shapetools.semantics.shape_ops import require
from shapetools.semantics.tensor_ops import filled_in, offset_of, positions_in
from shapetools.semantics.values import (
    ERROR,
    POISON,
    Buffer,
    OpSemantics,
    Special,
    Tensor,
    defined_if,
    extents,
)


class RegionRunner(Protocol):
    """What these ops need of the interpreter's call frame."""

    iteration: tuple[int, ...]

    def call(self, name: str | Special, arguments: Sequence[Any]) -> list[Any]: ...

    def run(self, region: ir.Region, arguments: Sequence[Any] = ()) -> list[Any]: ...


def _switch(frame: RegionRunner, op: ir.Operation, selector: Any) -> list[Any]:
    defined_if(selector is not POISON)
    cases = list(op.attributes["cases"])
    return frame.run(op.regions[cases.index(selector) + 1 if selector in cases else 0])


def _while(frame: RegionRunner, op: ir.Operation, *initial: Any) -> list[Any]:
    carried = list(initial)
    while True:
        goes_on, *carried = frame.run(op.regions[0], carried)
        defined_if(goes_on is not POISON)
        if not goes_on:
            return carried
        carried = frame.run(op.regions[1], carried)


def _if(frame: RegionRunner, op: ir.Operation, condition: Any) -> list[Any]:
    defined_if(condition is not POISON)
    return frame.run(op.regions[0 if condition else 1])


def _for(
    frame: RegionRunner, op: ir.Operation, lower: Any, upper: Any, step: Any, *initial: Any
) -> list[Any]:
    if "unsignedCmp" in op.attributes:
        raise NotImplementedError("no meaning is defined for an unsigned scf.for")
    defined_if(POISON not in (lower, upper, step) and step > 0)
    carried = list(initial)
    for counter in range(lower, upper, step):
        carried = frame.run(op.regions[0], [counter, *carried])
    return carried


def _assuming(frame: RegionRunner, op: ir.Operation, witness: Any) -> list[Any]:
    defined_if(witness is not POISON)
    require(witness)
    return frame.run(op.regions[0])


def _reduce(frame: RegionRunner, op: ir.Operation, shape: Any, *initial: Any) -> list[Any]:
    defined_if(shape is not POISON)
    if shape is ERROR:
        return [ERROR] * len(initial)
    carried = list(initial)
    for axis, extent in enumerate(extents(shape)):
        carried = frame.run(op.regions[0], [axis, extent, *carried])
    return carried


def _generate(frame: RegionRunner, op: ir.Operation, *sizes: Any) -> Tensor:
    defined_if(POISON not in sizes)
    shape = filled_in(op.result.type.shape, iter(sizes))
    return Tensor(shape, tuple(frame.run(op.regions[0], at)[0] for at in positions_in(shape)))


def _pad(frame: RegionRunner, op: ir.Operation, source: Any, *amounts: Any) -> Tensor:
    defined_if(POISON not in (source, *amounts))
    rest = iter(amounts)
    lows, highs = (filled_in(op.attributes[f"static_{side}"], rest) for side in ("low", "high"))
    defined_if(min((*lows, *highs), default=0) >= 0)
    shape = tuple(map(sum, zip(lows, source.shape, highs, strict=True)))

    def element(at: tuple[int, ...]) -> Any:
        inner = [index - low for index, low in zip(at, lows, strict=True)]
        if all(0 <= index < size for index, size in zip(inner, source.shape, strict=True)):
            return source.at(offset_of(inner, source.shape))
        return frame.run(op.regions[0], at)[0]

    return Tensor(shape, tuple(map(element, positions_in(shape))))


def _evaluate(expression: ir.AffineExpr, dims: Sequence[int], symbols: Sequence[int] = ()) -> int:
    if isinstance(expression, ir.AffineConstantExpr):
        return int(expression.value)
    if isinstance(expression, ir.AffineDimExpr | ir.AffineSymbolExpr):
        values = dims if isinstance(expression, ir.AffineDimExpr) else symbols
        return values[int(expression.position)]
    lhs, rhs = (_evaluate(side, dims, symbols) for side in (expression.lhs, expression.rhs))
    if isinstance(expression, ir.AffineAddExpr | ir.AffineMulExpr):
        result = lhs + rhs if isinstance(expression, ir.AffineAddExpr) else lhs * rhs
        defined_if(-(1 << 63) <= result < 1 << 63)
        return result
    defined_if(rhs > 0)
    if isinstance(expression, ir.AffineModExpr):
        return lhs % rhs
    return -(-lhs // rhs) if isinstance(expression, ir.AffineCeilDivExpr) else lhs // rhs


def _affine(frame: RegionRunner, op: ir.Operation, *operands: Any) -> Any:
    if POISON in operands:
        return POISON
    mapping = op.attributes["map"].value
    dims, symbols = operands[: mapping.n_dims], operands[mapping.n_dims :]
    results = [_evaluate(one, dims, symbols) for one in mapping.results]
    return max(results) if op.name == "affine.max" else min(results)


def _generic(frame: RegionRunner, op: ir.Operation, *operands: Any) -> list[Tensor]:
    defined_if(POISON not in operands)
    buffers = [id(one) for one in operands if isinstance(one, Buffer)]
    if len(set(buffers)) < len(buffers) or (buffers and len(op.results)):
        raise NotImplementedError("no meaning is defined for a linalg op on buffers that overlap")
    tensors = [one if isinstance(one, Tensor) else Tensor((), (one,)) for one in operands]
    maps = [list(attribute.value.results) for attribute in op.attributes["indexing_maps"]]
    lengths: dict[int, int] = {}
    for tensor, indices in zip(tensors, maps, strict=True):
        for size, index in zip(tensor.shape, indices, strict=True):
            if isinstance(index, ir.AffineDimExpr):
                defined_if(lengths.setdefault(index.position, size) == size)
    contents = [list(one.elements) for one in tensors]
    first_output = op.attributes["operandSegmentSizes"][0]
    for iteration in positions_in([lengths[loop] for loop in sorted(lengths)]):
        frame.iteration = iteration
        places = [
            offset_of([_evaluate(index, iteration) for index in indices], tensor.shape)
            for tensor, indices in zip(tensors, maps, strict=True)
        ]
        given = [content[place] for content, place in zip(contents, places, strict=True)]
        for position, result in enumerate(frame.run(op.regions[0], given), first_output):
            contents[position][places[position]] = result
    results = zip(tensors[first_output:], contents[first_output:], strict=True)
    if len(op.results):
        return [Tensor(tensor.shape, tuple(content)) for tensor, content in results]
    for buffer, content in results:
        cast(Buffer, buffer).write(content)
    return []


SEMANTICS: dict[str, OpSemantics] = {
    **dict.fromkeys(["affine.apply", "affine.min", "affine.max"], _affine),
    "func.call": lambda frame, op, *given: frame.call(op.attributes["callee"].value, given),
    "func.call_indirect": lambda frame, op, callee, *given: frame.call(callee, given),
    "func.constant": lambda frame, op: op.attributes["value"].value,
    "linalg.generic": _generic,
    "linalg.index": lambda frame, op: frame.iteration[op.attributes["dim"].value],
    "scf.execute_region": lambda frame, op: frame.run(op.regions[0]),
    "scf.for": _for,
    "scf.if": _if,
    "scf.index_switch": _switch,
    "scf.while": _while,
    "shape.assuming": _assuming,
    "shape.reduce": _reduce,
    "tensor.generate": _generate,
    "tensor.pad": _pad,
}
