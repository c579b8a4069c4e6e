"""Runs a user's `@shape_rule`, which sees the analysis through a `ShapeInference`."""

import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

from mlir import ir

from shapetools.analysis.conditions import Condition, columns
from shapetools.analysis.evaluator import Evaluator
from shapetools.analysis.lattice import UNKNOWN, Element, LatticeValue, Ratio
from shapetools.analysis.operations import broadcast, maximum, minimum
from shapetools.analysis.prover import simplified
from shapetools.analysis.rules import control
from shapetools.analysis.rules.arithmetic import OPS, PREDICATES, ScalarOp, apply
from shapetools.analysis.rules.strict_extent import StrictExtent, plain, strict
from shapetools.analysis.terms import Extent, extent_of
from shapetools.bridge import native
from shapetools.dialects.shape_rules import shape_rules
from shapetools.errors import PlacedError, UsageError, suggestion
from shapetools.ir.diagnostics import source_excerpt, summary_of, users_line
from shapetools.rewrite.callbacks import Callback

Size: TypeAlias = Extent | int
Elements: TypeAlias = Sequence[Any] | None
"""An integer element is an `Extent`. An `i1` or float element is opaque, and can be passed on."""


class ShapeInference:
    """What a shape rule can ask of the analysis. No answer depends on a run-time check.

    Comparing the extents that it gives is an error if the outcome depends on the input.
    """

    __slots__ = ("_evaluator", "_op", "_position", "_value")

    def __init__(self, evaluator: Evaluator, op: ir.OpView, value: ir.Value) -> None:
        self._evaluator, self._op, self._value = evaluator, op, value
        is_result = isinstance(value, ir.OpResult)
        self._position: int = value.result_number if is_result else value.arg_number

    # The extents and elements of a value

    def shape_of(self, value: ir.Value) -> list[Extent] | None:
        """The extents of a tensor, memref or vector. None if its rank is not known."""
        shape: Any = self._read(value).shape
        return None if shape is None else list(map(StrictExtent, shape))

    def elements_of(self, value: ir.Value) -> list[Any] | None:
        """The elements of a shape, a small tensor or a scalar, in row-major order, if known."""
        state, kind = self._read(value), self._evaluator.kind(value)
        if state.elements is None or state.valid is not True:
            return None
        if kind.element != "integer" or kind.bits == 64:
            return list(map(strict, state.elements))
        widening = ScalarOp("arith.index_cast", self._evaluator, 64, kind.bits)
        return [strict(apply(widening, element)) for element in state.elements]

    def extent_of(self, value: ir.Value) -> Extent | None:
        """The value of an index, an integer, or a tensor of one integer."""
        elements = self.elements_of(value) or []
        return elements[0] if len(elements) == 1 and isinstance(elements[0], Extent) else None

    # Arithmetic, besides an extent's own +, -, * and //

    def minimum(self, lhs: Size, rhs: Size) -> Extent:
        return StrictExtent(minimum(_extent(lhs), _extent(rhs)))

    def maximum(self, lhs: Size, rhs: Size) -> Extent:
        return StrictExtent(maximum(_extent(lhs), _extent(rhs)))

    def broadcast(self, *shapes: Sequence[Size] | None) -> list[Extent] | None:
        """The result of NumPy's broadcasting. The shapes are assumed to be compatible."""
        known = [list(map(_extent, shape)) for shape in shapes if shape is not None]
        if len(known) < len(shapes):
            return None
        return [StrictExtent(simplified(broadcast(column))) for column in columns(known)]

    def compute(
        self, name: str, *operands: ir.Value | Elements | int, predicate: str = ""
    ) -> list[Any] | None:
        """The elements that an op of arith or math, such as "arith.addi", would give the result.

        An operand is a value, a list of elements, or a number. A single element is broadcast.
        """
        if name not in OPS:
            raise UsageError(f"the analysis does not follow '{name}'{suggestion(name, OPS)}")
        if name == "arith.cmpi" and predicate not in PREDICATES:
            raise UsageError(f"'arith.cmpi' needs one of {', '.join(PREDICATES)} as its predicate")
        kind = self._evaluator.kind(self._value)
        if kind.element is None or kind.length is None:
            return None
        lists = [self._operand(operand) for operand in operands]
        if any(one is None or len(one) not in (1, kind.length) for one in lists):
            return None
        values = (self._evaluator.kind(one) for one in operands if isinstance(one, ir.Value))
        scalar_op = ScalarOp(name, self._evaluator, kind.bits, next(values, kind).bits, predicate)
        rows = ([one[at % len(one)] for one in lists] for at in range(kind.length))
        return [strict(apply(scalar_op, *row)) for row in rows]

    # What a rule can return for a result, besides a shape

    def holding(self, elements: Elements, shape: Sequence[Size | None] | None = None) -> object:
        """Describes a result by its elements, if they are known, as well as by its shape."""
        known = None if elements is None else tuple(map(_element, elements))
        return LatticeValue(_shape(shape, self), known)

    def yielded(self, *regions: ir.Region) -> list[object]:
        """The results of an op that runs one of these regions, and returns the yielded values."""
        return self._only(control.yielded_by_one(regions, self._position, self._evaluator))

    def carried(self, initial: Sequence[ir.Value], body: ir.Region) -> list[object]:
        """The loop-carried values of a loop: `body` takes them as arguments, and yields them."""
        block = body.blocks[0]
        kept = control.invariants(self._op, list(block.arguments), initial, block, self._evaluator)
        return list(kept)

    def returned(self, function: str) -> list[object]:
        """The results of an op that calls the function of this name with its operands."""
        return self._only(control.returned_by(function, self._op, self._position, self._evaluator))

    def _only(self, state: LatticeValue) -> list[object]:
        """The rule is called once for each result, so the other results can stay unknown."""
        return [state if at == self._position else None for at in range(len(self._op.results))]

    def _read(self, value: ir.Value) -> LatticeValue:
        if not isinstance(value, ir.Value):
            raise UsageError(f"expected a value, but got {type(value).__name__}")
        return self._evaluator.read(value)

    def _operand(self, operand: Any) -> Any:
        if isinstance(operand, ir.Value):
            return self._read(operand).elements
        items = [operand] if isinstance(operand, int | Extent) else operand
        return None if items is None else list(map(_element, items))


def _extent(size: object) -> Extent:
    if isinstance(size, Extent):
        extent: Extent = plain(size)
        return extent
    if not isinstance(size, SupportsIndex):
        raise UsageError(f"expected an extent or an integer, but got {type(size).__name__}")
    return extent_of(operator.index(size))


def _element(item: object) -> Element:
    return item if item is None or isinstance(item, bool | Condition | Ratio) else _extent(item)


def _shape(sizes: Any, shapes: ShapeInference) -> tuple[Extent | None, ...] | None:
    if sizes is None:
        return None
    if not isinstance(sizes, list | tuple):
        raise UsageError(
            f"a result's shape is a list of extents, not {type(sizes).__name__}; the rule returns"
            " a list of these, as in [shapes.shape_of(op.operands[0])]"
        )
    return tuple(_extent_in_shape(size, shapes) for size in sizes)


def _extent_in_shape(size: object, shapes: ShapeInference) -> Extent | None:
    if isinstance(size, ir.Value):
        size = shapes.extent_of(size)
    if size is None:
        return None
    extent = _extent(size)
    if extent.constant is None or extent.constant >= 0:
        return extent
    # A computed extent is negative only if the op is undefined, which is no fault of the rule.
    if isinstance(size, Extent) or extent.constant == ir.ShapedType.get_dynamic_size():
        return None
    raise UsageError(f"an extent cannot be {size}; write None for an extent that is unknown")


def from_user_rule(op: Any, value: ir.Value, evaluator: Evaluator) -> LatticeValue:
    rule, shapes = shape_rules[op.operation.name].callback, ShapeInference(evaluator, op, value)
    try:
        return _lattice_value_from(rule.function(op, shapes), shapes)
    except PlacedError:
        raise  # The rule of a producer has failed, and its error is complete.
    except Exception as error:
        raise _rule_error(rule, op, error) from None


def _lattice_value_from(returned: Any, shapes: ShapeInference) -> LatticeValue:
    if returned is None:
        return UNKNOWN
    count, position = len(shapes._op.results), shapes._position
    if not isinstance(returned, list | tuple) or len(returned) != count:
        raise UsageError(
            f"it must return a list with a shape for each of the {count} result(s), not {returned}"
        )
    found, kind = returned[position], shapes._evaluator.kind(shapes._value)
    state = found if isinstance(found, LatticeValue) else LatticeValue(_shape(found, shapes))
    if state.shape is not None and kind.sizes is not None and len(state.shape) != len(kind.sizes):
        raise UsageError(
            f"it gives result {position} the shape {list(state.shape)}, but that has the type"
            f" {shapes._value.type}"
        )
    wanted = {"integer": Extent, "truth": bool | Condition, "float": Ratio}.get(kind.element or "")
    if wanted and not all(isinstance(one, wanted | None) for one in state.elements or ()):
        raise UsageError(f"the elements that it gives result {position} are not of its type")
    return state


def condition_of(op: ir.OpView, check: Callback) -> ir.Value | None:
    """The value that `op` asserts, according to its `@runtime_check`."""
    try:
        value = check.function(op)
        if value is not None and (
            not isinstance(value, ir.Value) or str(value.type) not in ("i1", "tensor<i1>")
        ):
            raise UsageError("it must return a value of type i1 or tensor<i1>, or None")
    except Exception as error:
        raise _rule_error(check, op, error) from None
    return value


def _rule_error(rule: Callback, op: ir.OpView, error: Exception) -> PlacedError:
    what = str(error) if isinstance(error, UsageError) else f"it raised {summary_of(error)}"
    message = f"{rule.kind} '{rule.name}' went wrong on '{op.operation.name}': {what}"
    place = native.place_of(op.location)
    note = f"{users_line(error.__traceback__) or rule.origin}: note: in the {rule.kind}, here"
    return PlacedError(message, place, source_excerpt(place), [note])
