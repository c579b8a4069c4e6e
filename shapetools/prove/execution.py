"""Runs a function on symbolic values. As in the interpreter, the first stop decides the call."""

import copy
import functools
import graphlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from mlir import ir

from shapetools.bridge import native
from shapetools.prove import dialects, terms  # noqa: F401  # The first fills the table.
from shapetools.prove.encodings import ELEMENTWISE, ENCODINGS, UNKNOWNS, source_of
from shapetools.prove.terms import FALSE, TRUE, Term, equal, every, some, term
from shapetools.prove.values import (
    MAX_EXTENT,
    Index,
    NeedsARank,
    Number,
    Shape,
    Tensor,
    Value,
    merged,
    placeholder,
    poisoned,
)
from shapetools.prove.world import World, require_value_type
from shapetools.semantics.interpreter import find_function
from shapetools.semantics.ops import Machine, Op
from shapetools.semantics.types import SIZE, IntegerType, ShapedType, Type, element_of, type_of
from shapetools.semantics.values import NoSemantics

Unknowns = Mapping[int, Sequence[Term]]
_Edge = tuple[Term, Sequence[Value]]


class Execution:
    """See `encodings.Run` for its methods."""

    def __init__(
        self, world: World, module: ir.Module, unknowns: Unknowns, is_target: bool, index_width: int
    ) -> None:
        self.world, self.is_target, self._unknowns = world, is_target, unknowns
        self._machine = Machine(module, lambda *_: [], index_width, is_target)
        self._values: dict[ir.Value, Value] = {}
        self._ops: dict[ir.Operation, Op] = {}
        self._running: list[str] = []
        self.alive, self.undefined, self.failed = TRUE, FALSE, FALSE
        self._speculated: list[Term] | None = None
        self._is_deferred = False
        self.loop_index: Index = ()

    def types(self, types: Sequence[ir.Type]) -> list[Type]:
        found = [type_of(one, self._machine.index_width) for one in types]
        for one in found:
            require_value_type(one)
        return found

    # Stops

    def defined_if(self, condition: Term) -> None:
        if self._speculated is None:
            self.traps_unless(condition)
        else:
            self._speculated.append(condition)

    def traps_unless(self, condition: Term) -> None:
        self.undefined |= self.alive & ~condition
        self.alive &= condition

    def fails_unless(self, condition: Term) -> None:
        if self._is_deferred:
            raise NoSemantics("a check for each element")
        self.failed |= self.alive & ~condition
        self.alive &= condition

    def bounded_by(self, condition: Term) -> None:
        if (bound := ~self.alive | condition) is not TRUE:
            if self._is_deferred:
                raise NoSemantics("a loop for each element")
            self.world.bounds.append(bound)

    def known(self, value: Value) -> Value:
        self.defined_if(~value.poison)
        return value.term if isinstance(value, Number) else value

    def numbers(self, op: Op, name: str) -> list[Term] | None:
        number = op.get(UNKNOWNS + name)
        return None if number is None else list(self._unknowns[number])

    def fit(self, value: Value, type: Type) -> Value:
        if isinstance(type, ShapedType):
            return self._fit_tensor(value, type)
        if isinstance(value, Number) != (type.name != "!shape.shape" and "value_" not in type.name):
            raise NoSemantics(f"a conversion to {type.name}")
        if type.name == SIZE:
            fits = terms.within(value.term, 0, MAX_EXTENT)
            self.defined_if(value.poison | value.error | value.unspecified | fits)
            return replace(value, term=terms.narrowed(value.term, 0, MAX_EXTENT))
        if isinstance(type, IntegerType):
            self.defined_if(~value.error)
            wrapped = terms.wrap(value.term, type.width, not type.is_unsigned)
            return replace(value, term=wrapped, error=FALSE)
        return value

    def _fit_tensor(self, value: Value, type: ShapedType) -> Tensor:
        if isinstance(value, Number):
            raise NoSemantics(f"a conversion to {type.name}")
        self.defined_if(~value.error)
        tensor: Tensor = self._extent_tensor(value) if isinstance(value, Shape) else value
        shape, at, poison = tensor.shape, tensor.at, tensor.poison
        if type.shape is not None:
            extents = shape.listed(len(type.shape))
            fitted = [x if n is None else term(n) for x, n in zip(extents, type.shape, strict=True)]
            has_rank = equal(shape.rank, len(extents))
            self.defined_if(poison | (has_rank & every(map(equal, extents, fitted))))
            shape = Shape.of(fitted)
        if type.is_static and poison is not FALSE:
            return Tensor(shape, lambda index: poisoned(at(index), poison))
        return Tensor(shape, at, poison, origin=tensor.source)

    def _extent_tensor(self, shape: Shape) -> Tensor:
        self.defined_if(shape.rank <= MAX_EXTENT)
        tensor = Tensor.of([shape.rank], lambda index: Number(shape.at(shape.rank - 1 - index[0])))
        return replace(tensor, poison=shape.poison)

    # Control

    def call(self, name: str, arguments: Sequence[Value]) -> list[Value]:
        region = find_function(self._machine.module, name).regions[0]
        if name in self._running or not len(region.blocks):
            raise NoSemantics(f"a call of @{name}")
        self._running.append(name)
        try:
            return self._run(region, arguments)
        finally:
            self._running.pop()

    def region(self, op: Op, number: int, *arguments: Value) -> list[Value]:
        return self._run(source_of(op).regions[number], arguments)

    def branch(
        self, condition: Term, then: Callable[[], list[Value]], otherwise: Callable[[], list[Value]]
    ) -> list[Value]:
        if condition is TRUE or condition is FALSE:
            return then() if condition is TRUE else otherwise()
        before, self.alive = self.alive, self.alive & condition
        first, after_first = then(), self.alive
        self.alive = before & ~condition
        second = otherwise()
        has_no_stop = after_first is before & condition and self.alive is before & ~condition
        self.alive = before if has_no_stop else self.alive | after_first
        return [merged(condition, *pair) for pair in zip(first, second, strict=True)]

    def elements(
        self, extents: Index | None, compute: Callable[["Execution", Index], Sequence[Number]]
    ) -> Callable[[Index], Sequence[Number]]:
        template = copy.copy(self)
        template._values, template._is_deferred = dict(self._values), True
        template.alive, template.undefined, template._speculated = TRUE, FALSE, None

        @functools.cache
        def outcome(index: Index) -> tuple[Sequence[Number], Term]:
            inner = copy.copy(template)
            return compute(inner, index), ~inner.undefined

        if extents is None:
            if outcome(())[1] is not TRUE:
                raise NeedsARank
        else:
            self.traps_unless(self.world.for_indices(extents, lambda index: outcome(index)[1]))
        return lambda index: outcome(index)[0]

    def _run(self, region: ir.Region, arguments: Sequence[Value]) -> list[Value]:
        blocks = list(region.blocks)
        if not blocks:
            return []
        edges: dict[int, list[_Edge]] = {0: [(self.alive, arguments)]}
        leaving: list[_Edge] = []
        outer, types = self._speculated, None
        for number in _in_order(blocks):
            if number not in edges:
                continue
            self.alive, values = _joined(edges[number])
            self._values.update(zip(blocks[number].arguments, values, strict=False))
            *ops, last = (one.operation for one in blocks[number])
            for one in ops:
                self._step(one)
            self._speculated, operands = None, [self._values[one] for one in last.operands]
            if last.name == "ub.unreachable":
                self.traps_unless(FALSE)
                types = types or _result_types(region)
            elif not len(last.successors):
                leaving.append((self.alive, operands))
            else:
                targets = [blocks.index(one) for one in last.successors]
                conditions, given = self._encoding(last)(self, self._op(last), *operands)
                for target, condition in zip(targets, conditions, strict=True):
                    count = len(blocks[target].arguments)
                    edges.setdefault(target, []).append((self.alive & condition, given[:count]))
                    given = given[count:]
        self._speculated = outer
        nowhere = FALSE, list(map(placeholder, self.types(types or [])))
        self.alive, results = _joined(leaving or [nowhere])
        return list(results)

    # Ops

    def _op(self, source: ir.Operation) -> Op:
        if source not in self._ops:
            sides = source.operands, source.results
            inputs, results = (self.types([one.type for one in side]) for side in sides)
            self._ops[source] = Op(self._machine, source.name, inputs, results, source=source)
        return self._ops[source]

    def _encoding(self, source: ir.Operation) -> Callable[..., Value]:
        if source.name not in ELEMENTWISE and source.name not in ENCODINGS:
            raise NoSemantics(source.name)
        return ENCODINGS.get(source.name, _elementwise)

    def _step(self, source: ir.Operation) -> None:
        encode, op = self._encoding(source), self._op(source)
        conditions = self._speculated = [] if self._may_speculate(op) else None
        made = encode(self, op, *(self._values[one] for one in source.operands))
        listed = made if isinstance(made, list) else [made] * len(op.result_types)
        results = list(map(self.fit, listed, op.result_types))
        if conditions and (is_poison := ~every(conditions)) is not FALSE:
            pairs = zip(results, op.result_types, strict=True)
            results = [self.fit(poisoned(one, is_poison), type) for one, type in pairs]
        self._values.update(zip(source.results, results, strict=True))

    def _may_speculate(self, op: Op) -> bool:
        """Whether these ops are pure depends on constants, which may be unknown."""
        source = source_of(op)
        if self._unknowns and (op.name == "tensor.dim" or op.name.startswith(("scf.", "affine.f"))):
            return False
        return self.is_target and bool(op.result_types) and native.is_pure(source)


def _elementwise(run: Execution, op: Op, *operands: Value) -> list[Value]:
    encode, count = ELEMENTWISE[op.name], len(op.result_types)
    types = [*op.operand_types, *op.result_types]
    tensors = [one for one in operands if isinstance(one, Tensor)]
    if bool(tensors) != isinstance(op.type, ShapedType):
        raise NoSemantics(f"{op.name} between a scalar and a vector")

    def apply(inner: Execution, index: Index) -> list[Number]:
        given = (one.at(index) if isinstance(one, Tensor) else one for one in operands)
        made = encode(inner, scalar, *given)
        return list(map(inner.fit, made if count > 1 else [made], scalar.result_types))

    elements = list(map(element_of, types))
    scalar = Op(op.machine, op.name, elements[:-count], elements[-count:], source=op.source)
    if not tensors:
        return list(apply(run, ()))
    shape, poison = tensors[0].shape, some(one.poison for one in tensors)
    fits = every(run.world.same_shape(shape, one.shape) for one in tensors[1:])
    run.defined_if(poison | fits)
    extents = tensors[0].extents if terms.is_known(shape.rank) else None
    # Poison has no elements that could trap.
    at = run.elements(extents and tuple(terms.choose(poison, 0, one) for one in extents), apply)
    return [Tensor(shape, functools.partial(_nth, at, one), poison) for one in range(count)]


def _nth(at: Callable[[Index], Sequence[Number]], number: int, index: Index) -> Number:
    return at(index)[number]


def _joined(edges: Sequence[_Edge]) -> _Edge:
    values = edges[0][1]
    for condition, others in edges[1:]:
        values = [merged(condition, *pair) for pair in zip(others, values, strict=True)]
    return some(condition for condition, _ in edges), values


def _in_order(blocks: list[ir.Block]) -> list[int]:
    if len(blocks) == 1:
        return [0]
    successors = {at: list(map(blocks.index, one.successors)) for at, one in enumerate(blocks)}
    try:
        return list(graphlib.TopologicalSorter(successors).static_order())[::-1]
    except graphlib.CycleError:
        raise NoSemantics("a loop of branches") from None


def _result_types(region: ir.Region) -> list[ir.Type]:
    owner = region.owner.operation
    is_function = "function_type" in owner.attributes
    return list(
        owner.attributes["function_type"].value.results if is_function else owner.results.types
    )
