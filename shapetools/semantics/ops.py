"""An op as its semantics see it, and the table of semantics."""

import functools
import itertools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeVar

from mlir import ir

from shapetools.bridge import native
from shapetools.semantics.affine_maps import AffineMap, IntegerSet
from shapetools.semantics.memory import Memref
from shapetools.semantics.types import (
    ComplexType,
    Opaque,
    ShapedType,
    Type,
    arbitrary,
    element_of,
    filled_in,
    static_or_none,
    type_of,
)
from shapetools.semantics.values import (
    POISON,
    UNKNOWN,
    UNSPECIFIED,
    Complex,
    Index,
    NoSemantics,
    Special,
    Tensor,
    Value,
    map_elements,
)

Function = Callable[..., Value]
"""Takes the values of the operands. It gives the result, or a list unless there is just one."""
Factory = Callable[["Op"], Function]
_F = TypeVar("_F", bound=Callable[..., Any])

SEMANTICS: dict[str, Factory] = {}
SCALAR_SEMANTICS: dict[str, Factory] = {}
"""For the elementwise ops, the function of one element of each operand."""


class Region(Protocol):
    argument_types: list[Type]
    is_unordered: bool
    """Set it before the first call, for the body of a reduction whose order is not specified."""

    @property
    def ops(self) -> Sequence["Op"]:
        """Those of the entry block."""

    def __call__(self, *arguments: Value) -> list[Value]:
        """Gives the operands of the terminator, or [] if the region is empty."""

    def for_elements(self, shape: Sequence[int]) -> Callable[..., list[Value]]:
        """The region, to compute a tensor of this shape. For a large tensor, whose elements are
        computed later, it keeps the values from above as they are now."""

    def operands_of(self, op: "Op") -> list[Value]:
        """The present values of the operands of one of its ops."""


class Jump(NamedTuple):
    """The result of a branch. Its operands for all successors follow each other in `operands`."""

    successor: int
    operands: Sequence[Value]


@dataclass
class Machine:
    """What the ops of a module share."""

    module: ir.Module
    call: Callable[[str, Sequence[Value]], list[Value]]
    index_width: int
    is_target: bool
    """Whether this is the rewritten program. Where the docs leave a choice, the original program
    stands for all outcomes, and the rewritten one takes one of them."""
    effects: list[tuple[str, list[Value], list[Type]]] = field(default_factory=list)
    """The name, the operands and their types, for each external call and each print."""
    globals: dict[str, tuple[Memref, Type]] = field(default_factory=dict)
    state: dict[object, Any] = field(default_factory=dict)
    """For what ops tell each other during one call, such as the indices for `linalg.index`."""

    def unspecified(self, element: Type, *, may_be_poison: bool = False) -> Callable[[int], Value]:
        """The contents of a new tensor or allocation, by offset."""
        if self.is_target:
            return lambda offset: arbitrary(element, -1 - offset)
        filler = UNKNOWN if may_be_poison else UNSPECIFIED
        if isinstance(element, ShapedType):
            filler = element.filled_with(UNKNOWN)
        return lambda offset: filler


class Op:
    """`op[name]` is an attribute as plain Python: a number, string, list, `Tensor`, type,
    `AffineMap` or `IntegerSet`. An enum or other attribute of a dialect is the text in its `<>`."""

    def __init__(
        self,
        machine: Machine,
        name: str,
        operand_types: Sequence[Type],
        result_types: Sequence[Type],
        attributes: Mapping[str, Value] | None = None,
        source: ir.Operation | None = None,
    ) -> None:
        self.machine, self.name, self.source = machine, name, source
        self.operand_types, self.result_types = operand_types, result_types
        self.type: Type = result_types[0] if result_types else None
        self.regions: Sequence[Region] = ()
        self.is_unordered = False
        """Whether it is in a reduction whose order is not specified."""
        self._attributes = dict(attributes or ())

    @functools.cached_property
    def _stored(self) -> Any:
        return {} if self.source is None else native.all_attributes(self.source)

    @functools.cached_property
    def has_no_effects(self) -> bool:
        """It may read and allocate memory, and writes none."""
        return self.source is not None and native.would_be_dead(self.source)

    def get(self, name: str, default: Value = None) -> Value:
        if name not in self._attributes:
            self._attributes[name] = self._read(name) if name in self._stored else None
        value = self._attributes[name]
        return default if value is None else value

    __getitem__ = get

    def flags(self, name: str) -> frozenset[str]:
        """The cases of a bit enum."""
        return _flags_in(self.get(name, "none"))

    def groups(self, operands: Sequence[Value]) -> list[Sequence[Value]]:
        """Splits all the operands by `operandSegmentSizes`."""
        groups, start = [], 0
        for size in self["operandSegmentSizes"]:
            groups.append(operands[start : start + size])
            start += size
        return groups

    def mixed(self, name: str, dynamic: Iterable[Value]) -> Index:
        """A list such as `static_sizes`, with the next dynamic value for each placeholder."""
        return filled_in(map(static_or_none, self[name]), dynamic)

    def scalar(self, name: str, operands: Sequence[Type], result: Type, **given: Value) -> Function:
        """The scalar function of another op, with these types and attributes."""
        key = f"{name} {[one.name for one in (*operands, result)]} {given}"
        if key not in self._attributes:
            other = Op(self.machine, name, operands, [result], given)
            other.is_unordered = self.is_unordered or given.get("is_unordered", False)
            self._attributes[key] = SCALAR_SEMANTICS[name](other)
        function: Function = self._attributes[key]
        return function

    def constant(self, name: str, type: Type) -> Value:
        """A number, or the elements of a dense attribute, whatever the element type is."""
        key = f"{name} as {type.name}"
        if key not in self._attributes:
            self._attributes[key] = self._constant(name, type)
        return self._attributes[key]

    def _constant(self, name: str, type: Type) -> Value:
        assert self.source is not None
        if isinstance(type, ShapedType) and not type.is_static:
            raise NoSemantics(f"a {self.name} of a dynamic shape")
        element, bits = element_of(type), native.element_bits(self.source, name)
        if bits is None:
            if "dense_resource<" not in self.source.get_asm(assume_verified=True):
                raise NoSemantics(f"the attribute '{name}' of {self.name}")
            return arbitrary(type, len(type.name))  # The data was elided.
        scalar, parts = (element.part, 2) if isinstance(element, ComplexType) else (element, 1)
        if not hasattr(scalar, "from_bits"):
            raise NoSemantics(element.name)

        def element_at(offset: int) -> Value:
            first = 0 if len(bits) == parts else offset * parts
            numbers = list(map(scalar.from_bits, bits[first : first + parts]))
            return Complex(*numbers) if parts == 2 else numbers[0]

        return element_at(0) if element is type else Tensor.by_offset(type.shape, element_at)

    def _read(self, name: str) -> Value:
        try:
            attribute = self._stored[name]
        except TypeError:  # The bindings have no class for dense complex numbers.
            return Opaque("dense attribute of complex numbers", name)
        if isinstance(attribute, ir.FloatAttr | ir.DenseElementsAttr):
            return self.constant(name, type_of(attribute.type, self.machine.index_width))
        return self.plain(attribute)

    def plain(self, attribute: ir.Attribute) -> Value:
        width = None if self.machine.is_target else self.machine.index_width
        if isinstance(attribute, _WITH_A_VALUE):
            return attribute.value
        if isinstance(attribute, ir.UnitAttr):
            return True
        if isinstance(attribute, ir.ArrayAttr):
            return [self.plain(one) for one in attribute]
        if isinstance(attribute, _ARRAYS):
            return list(attribute)
        if isinstance(attribute, ir.TypeAttr):
            return type_of(attribute.value, self.machine.index_width)
        if isinstance(attribute, ir.AffineMapAttr):
            mapping = attribute.value
            return AffineMap(mapping.n_dims, mapping.n_symbols, list(mapping.results), width)
        if isinstance(attribute, ir.IntegerSetAttr):
            constraints, equalities = native.constraints_of(attribute)
            return IntegerSet(self.plain(constraints), equalities)
        text = str(attribute)
        # As in `#arith.fastmath<nnan,nsz>` and `#index<cmp_predicate ult>`.
        inner = re.fullmatch(r"#\w+(?:\.\w+<|<\w+[ <])([^>]*)>+", text)
        return inner[1] if inner else text


_WITH_A_VALUE = ir.IntegerAttr, ir.BoolAttr, ir.FloatAttr, ir.StringAttr, ir.FlatSymbolRefAttr
_ARRAYS = ir.DenseI64ArrayAttr, ir.DenseI32ArrayAttr, ir.DenseI8ArrayAttr, ir.DenseBoolArrayAttr


@functools.cache
def _flags_in(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text)) - {"none"}


def semantics(*names: str) -> Callable[[_F], _F]:
    """Makes `function(op, *operands)` the meaning of these ops."""

    def register(function: _F) -> _F:
        SEMANTICS.update(dict.fromkeys(names, lambda op: functools.partial(function, op)))
        return function

    return register


def elementwise(*names: str, is_strict: bool = True) -> Callable[[Factory], Factory]:
    """`factory(op)` gives the function of one element of each operand, for an op of scalar types.

    Its result must be in the range of its type, and is a tuple if the op has several.

    Args:
        is_strict: The function is not called for a `Special` operand, which decides the result.
    """

    def register(factory: Factory) -> Factory:
        def scalar(op: Op) -> Function:
            return strict(factory(op)) if is_strict else factory(op)

        SCALAR_SEMANTICS.update(dict.fromkeys(names, scalar))
        SEMANTICS.update(dict.fromkeys(names, functools.partial(_lifted, scalar)))
        return factory

    return register


def strict(function: Function) -> Function:
    """Poison is propagated here."""

    def apply(*operands: Value) -> Value:
        for operand in operands:
            if isinstance(operand, Special):
                return POISON if POISON in operands else UNKNOWN
        return function(*operands)

    return apply


def _lifted(scalar: Factory, op: Op) -> Function:
    types = [*op.operand_types, *op.result_types]
    if len(op.result_types) == 1 and not any(isinstance(one, ShapedType) for one in types):
        return scalar(op)
    sides = op.operand_types, op.result_types
    if any(isinstance(one, ShapedType) and one.kind == "memref" for one in types):
        raise NoSemantics(f"{op.name} of a memref")
    if len({any(isinstance(one, ShapedType) for one in side) for side in sides}) > 1:
        raise NoSemantics(f"{op.name} between a scalar and a vector")
    types, count = list(map(element_of, types)), len(op.operand_types)
    element = Op(op.machine, op.name, types[:count], types[count:], source=op.source)
    element.is_unordered = op.is_unordered
    function, are_shaped = scalar(element), [isinstance(x, ShapedType) for x in op.operand_types]

    def apply(*operands: Value) -> Value:
        # Poison of a dynamic shape has no extents either.
        is_poison = any(one is POISON for one in itertools.compress(operands, are_shaped))
        results = POISON if is_poison else map_elements(function, *operands)
        if len(op.result_types) == 1:
            return op.type.fit(results)
        return [
            type.fit(map_elements(functools.partial(_part, position), results))
            for position, type in enumerate(op.result_types)
        ]

    return apply


def _part(position: int, results: Value) -> Value:
    return results if isinstance(results, Special) else results[position]
