"""Constants and elementwise ops: on scalars, on tensors, and in a `linalg.generic`."""

from typing import Any

from mlir import ir

from shapetools.analysis.evaluator import Evaluator, TransferFunction
from shapetools.analysis.lattice import UNKNOWN, Element, Kind, LatticeValue, Ratio
from shapetools.analysis.rules.arithmetic import OPS, PREDICATES, ScalarOp, apply
from shapetools.analysis.rules.control import either, yielded
from shapetools.analysis.terms import extent_of
from shapetools.bridge import native


def constant(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    kind = evaluator.kind(result)
    if kind.element == "float":
        number = native.constant_float(result)
        if number is None or not number.is_integer() or abs(number) >= 1 << kind.bits:
            return UNKNOWN
        return LatticeValue(elements=(Ratio(extent_of(int(number))),))
    numbers = native.constant_ints(result) if kind.element else None
    if numbers is None and kind.element and (single := native.constant_int(result)) is not None:
        numbers = [single]
    if numbers is None:
        return UNKNOWN
    elements = tuple(map(bool, numbers) if kind.element == "truth" else map(extent_of, numbers))
    return LatticeValue(elements=elements, valid=True)


def elementwise(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    name, kind, operands = op.operation.name, evaluator.kind(result), list(op.operands)
    if name == "arith.select" and evaluator.kind(operands[0]) == _BOOLEAN:
        test, if_true, if_false = map(evaluator.read, operands)
        return either(test, if_true, if_false)
    if not kind.is_shaped and name not in OPS:
        return UNKNOWN
    shape = None
    lists: list[Any] = []
    for state in map(evaluator.read, operands):
        shape = state.shape if shape is None else shape
        lists.append(state.elements)
    if name not in OPS or not kind.element or None in lists or len({*map(len, lists)}) > 1:
        return LatticeValue(shape)
    predicate = PREDICATES[op.attributes["predicate"].value] if name == "arith.cmpi" else ""
    scalar_op = ScalarOp(name, evaluator, kind.bits, evaluator.kind(operands[0]).bits, predicate)
    return LatticeValue(
        shape, tuple(apply(scalar_op, *column) for column in zip(*lists, strict=True))
    )


_BOOLEAN = Kind(False, None, "truth", 1, 1, False)


def generic(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    operands, results = list(op.operands), list(op.results)
    position = results.index(result)
    shape = evaluator.read(operands[len(operands) - len(results) + position]).shape
    kind = evaluator.kind(result)
    if (
        not kind.element
        or not kind.length
        or not _is_elementwise(op, operands, kind.length, evaluator)
    ):
        return LatticeValue(shape)

    body, elements = op.regions[0].blocks[0], []
    # An operand whose block argument is unused need not be evaluated.
    used = [pair for pair in zip(body.arguments, operands, strict=True) if any(pair[0].uses)]
    for index in range(kind.length):
        bound = {
            argument: LatticeValue(elements=(_element_at(evaluator.read(operand), index),))
            for argument, operand in used
        }
        inner = evaluator.nested(op, bound)
        found = inner.exported(yielded(body, position, inner)).elements if inner else None
        elements.append(found[0] if found else None)
    return LatticeValue(shape, tuple(elements))


def _is_elementwise(op: Any, operands: list[ir.Value], count: int, evaluator: Evaluator) -> bool:
    """Whether iteration i reads element i of each operand, or the operand's only element."""
    maps = [attribute.value for attribute in op.indexing_maps]
    identity = ir.AffineMap.get_identity(maps[0].n_dims, op.context)
    return maps[-1] == identity and all(
        kind.length == 1 or (kind.length == count and indexing == identity)
        for kind, indexing in zip(map(evaluator.kind, operands), maps, strict=True)
    )


def _element_at(state: LatticeValue, index: int) -> Element:
    return state.elements[index % len(state.elements)] if state.elements else None


RULES: dict[str, TransferFunction] = {
    **dict.fromkeys(OPS, elementwise),
    "linalg.generic": generic,
}
