"""Constants, and ops that treat each element alike: on scalars, on tensors, in a generic."""

from typing import Any

from mlir import ir

from shapetools.analysis.frames import Frame, Rule
from shapetools.analysis.lattice import UNKNOWN, Element, Info, Kind, Ratio
from shapetools.analysis.rules.arithmetic import OPS, PREDICATES, Step, apply
from shapetools.analysis.rules.control import either, yielded
from shapetools.analysis.terms import extent_of
from shapetools.bridge import native


def constant(op: Any, result: ir.Value, frame: Frame) -> Info:
    kind = frame.kind(result)
    if kind.element == "float":
        number = native.constant_float(result)
        if number is None or not number.is_integer() or abs(number) >= 1 << kind.bits:
            return UNKNOWN
        return Info(elements=(Ratio(extent_of(int(number))),))
    numbers = native.constant_ints(result) if kind.element else None
    if numbers is None and kind.element and (single := native.constant_int(result)) is not None:
        numbers = [single]
    if numbers is None:
        return UNKNOWN
    elements = tuple(map(bool, numbers) if kind.element == "truth" else map(extent_of, numbers))
    return Info(elements=elements, valid=True)


def elementwise(op: Any, result: ir.Value, frame: Frame) -> Info:
    name, kind, operands = op.operation.name, frame.kind(result), list(op.operands)
    if name == "arith.select" and frame.kind(operands[0]) == _BOOLEAN:
        test, if_true, if_false = map(frame.read, operands)
        return either(test, if_true, if_false)
    if not kind.is_shaped and name not in OPS:
        return UNKNOWN
    infos = [frame.read(operand) for operand in operands]
    shape = next((info.shape for info in infos if info.shape is not None), None)
    lists = [info.elements for info in infos if info.elements is not None]
    if (
        name not in OPS
        or not kind.element
        or len(lists) < len(infos)
        or len({*map(len, lists)}) > 1
    ):
        return Info(shape)
    predicate = PREDICATES[op.attributes["predicate"].value] if name == "arith.cmpi" else ""
    step = Step(name, frame, kind.bits, frame.kind(operands[0]).bits, predicate)
    return Info(shape, tuple(apply(step, *column) for column in zip(*lists, strict=True)))


_BOOLEAN = Kind(False, None, "truth", 1, 1, False)


def generic(op: Any, result: ir.Value, frame: Frame) -> Info:
    operands, results = list(op.operands), list(op.results)
    position = results.index(result)
    shape = frame.read(operands[len(operands) - len(results) + position]).shape
    kind = frame.kind(result)
    if not kind.element or not kind.length or not _goes_in_step(op, operands, kind.length, frame):
        return Info(shape)

    body, elements = op.regions[0].blocks[0], []
    # What is only written to need not be worked out.
    used = [pair for pair in zip(body.arguments, operands, strict=True) if any(pair[0].uses)]
    for index in range(kind.length):
        bound = {
            argument: Info(elements=(_element_at(frame.read(operand), index),))
            for argument, operand in used
        }
        inner = frame.inside(op, bound)
        found = inner.leaving(yielded(body, position, inner)).elements if inner else None
        elements.append(found[0] if found else None)
    return Info(shape, tuple(elements))


def _goes_in_step(op: Any, operands: list[ir.Value], count: int, frame: Frame) -> bool:
    """Whether iteration i takes element i of each operand, or its only one."""
    maps = [attribute.value for attribute in op.indexing_maps]
    identity = ir.AffineMap.get_identity(maps[0].n_dims, op.context)
    return maps[-1] == identity and all(
        kind.length == 1 or (kind.length == count and indexing == identity)
        for kind, indexing in zip(map(frame.kind, operands), maps, strict=True)
    )


def _element_at(info: Info, index: int) -> Element:
    return info.elements[index % len(info.elements)] if info.elements else None


RULES: dict[str, Rule] = {
    **dict.fromkeys(OPS, elementwise),
    "linalg.generic": generic,
}
