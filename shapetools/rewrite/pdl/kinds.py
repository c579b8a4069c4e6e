"""The six kinds of entity that PDL passes, and the annotations that stand for them."""

import enum
import types
import typing
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from mlir import ir

from shapetools.rewrite import shape_types


class Kind(enum.IntEnum):
    """In the order of upstream's `PDLValue::Kind`."""

    ATTRIBUTE = 0
    OPERATION = 1
    TYPE = 2
    TYPE_RANGE = 3
    VALUE = 4
    VALUE_RANGE = 5

    @property
    def annotation(self) -> str:
        return _SPELLINGS[self][0]

    def __str__(self) -> str:
        return _SPELLINGS[self][1]


_SPELLINGS = {
    Kind.ATTRIBUTE: ("ir.Attribute", "!pdl.attribute"),
    Kind.OPERATION: ("ir.OpView", "!pdl.operation"),
    Kind.TYPE: ("ir.Type", "!pdl.type"),
    Kind.TYPE_RANGE: ("list[ir.Type]", "!pdl.range<type>"),
    Kind.VALUE: ("ir.Value", "!pdl.value"),
    Kind.VALUE_RANGE: ("list[ir.Value]", "!pdl.range<value>"),
}
_BASES = {
    ir.Attribute: Kind.ATTRIBUTE,
    ir.OpView: Kind.OPERATION,
    ir.Operation: Kind.OPERATION,
    ir.Type: Kind.TYPE,
    shape_types._ShapeDialectType: Kind.TYPE,
    ir.Value: Kind.VALUE,
}
_RANGES = {Kind.TYPE: Kind.TYPE_RANGE, Kind.VALUE: Kind.VALUE_RANGE}


class Slot(NamedTuple):
    """A parameter or a result of a native, as its annotation describes it."""

    kind: Kind
    classes: tuple[type, ...]
    """The accepted classes. For a range, those of its elements."""

    @property
    def takes_all(self) -> bool:
        return any(one in _BASES for one in self.classes)

    @property
    def is_operation(self) -> bool:
        """Whether the annotation asks for an `ir.Operation` instead of the op's own class."""
        return self.classes == (ir.Operation,)

    def admits(self, argument: Any) -> bool:
        items = argument if self.kind in _RANGES.values() else [argument]
        return self.takes_all or all(isinstance(item, self.classes) for item in items)


def kind_of_type(type: ir.Type) -> Kind:
    return next(kind for kind in Kind if str(kind) == str(type))


def alternatives_in(annotation: Any) -> tuple[Any, ...]:
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    return typing.get_args(annotation) if is_union else (annotation,)


def slot_of(annotation: Any) -> Slot | None:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (list, Sequence, Iterable) or (origin is tuple and arguments[1:] == (...,)):
        element = slot_of(arguments[0]) if arguments else None
        if element is None or element.kind not in _RANGES:
            return None
        return Slot(_RANGES[element.kind], element.classes)
    classes = tuple(typing.get_origin(one) or one for one in alternatives_in(annotation))
    kinds = {_kind_of_class(one) for one in classes}
    kind = kinds.pop() if len(kinds) == 1 else None
    return None if kind is None else Slot(kind, classes)


def _kind_of_class(annotation: Any) -> Kind | None:
    if isinstance(annotation, type):
        for base, kind in _BASES.items():
            if issubclass(annotation, base):
                return kind
    return None
