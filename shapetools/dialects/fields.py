"""The operands, results, attributes and regions that an op's class annotates."""

import collections.abc
import inspect
import keyword
import types
import typing
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from mlir import ir

from shapetools.errors import UsageError

Operand = ir.Value
"""Annotates a field of an op class as an operand."""
Result = ir.OpResult
"""Annotates a field of an op class as a result."""

Kind = Literal["operand", "result", "attribute", "region"]
SEGMENT_SIZES = {"operand": "operandSegmentSizes", "result": "resultSegmentSizes"}
_TAKEN = {*dir(ir.OpView), "loc", "ip"} - {"result"}
_UNIONS = (typing.Union, types.UnionType)


class Field(NamedTuple):
    name: str
    kind: Kind
    cardinality: Literal["one", "optional", "variadic"]
    classes: tuple[type, ...]
    """The value's type, or the attribute, must be an instance of one. Empty for no constraint."""
    variable: TypeVar | None = None
    """All values with the same variable have the same type."""

    @property
    def ir_name(self) -> str:
        """The name in the IR: `lambda` for the field `lambda_`, and `name` for `name_`."""
        bare = self.name.removesuffix("_")
        return bare if keyword.iskeyword(bare) or bare in _TAKEN else self.name


def fields_of(op_class: type) -> list[Field]:
    """The fields of its base classes come first."""
    annotations: dict[str, Any] = {}
    for base in reversed(op_class.__mro__):
        try:
            annotations |= inspect.get_annotations(base, eval_str=True)
        except NameError as error:
            raise UsageError(f"an annotation cannot be evaluated: {error}") from None
    return [
        _field(name, annotation)
        for name, annotation in annotations.items()
        if not name.startswith("_") and typing.get_origin(annotation) is not typing.ClassVar
    ]


def _field(name: str, annotation: Any) -> Field:
    if name in _TAKEN:
        raise UsageError(f"every op has a '{name}' already; call the field '{name}_'")
    cardinality: Literal["one", "optional", "variadic"] = "one"
    options = _alternatives(annotation)
    if types.NoneType in options:
        cardinality, options = "optional", [one for one in options if one is not types.NoneType]
    elif typing.get_origin(annotation) in (collections.abc.Sequence, list):
        cardinality, options = "variadic", list(typing.get_args(annotation))

    if _are_classes_of(ir.Attribute, options) and cardinality != "variadic":
        return Field(name, "attribute", cardinality, tuple(options))
    if options == [ir.Region] and cardinality != "optional":
        return Field(name, "region", cardinality, ())
    head = typing.get_origin(options[0]) or options[0]
    if len(options) != 1 or head not in (Operand, Result):
        raise UsageError(
            f"the field '{name}' must be an Operand, a Result, an attribute's class or ir.Region,"
            f" not {inspect.formatannotation(annotation)}"
        )
    (constraint,) = typing.get_args(options[0]) or [Any]
    variable = constraint if isinstance(constraint, TypeVar) else None
    if variable:
        classes = list(variable.__constraints__) or _alternatives(variable.__bound__ or Any)
    else:
        classes = _alternatives(constraint)
    if classes != [Any] and not _are_classes_of(ir.Type, classes):
        raise UsageError(
            f"the type of '{name}' must be a class such as ir.IntegerType, a union of them or a"
            f" TypeVar, not {constraint!r}"
        )
    kind: Kind = "operand" if head is Operand else "result"
    return Field(name, kind, cardinality, () if classes == [Any] else tuple(classes), variable)


def _alternatives(annotation: Any) -> list[Any]:
    is_union = typing.get_origin(annotation) in _UNIONS
    return list(typing.get_args(annotation)) if is_union else [annotation]


def _are_classes_of(base: type, items: Sequence[Any]) -> bool:
    return all(isinstance(item, type) and issubclass(item, base) for item in items)


def of_kind(kind: Kind, fields: Sequence[Field]) -> list[Field]:
    return [field for field in fields if field.kind == kind]


def needs_segment_sizes(fields: Sequence[Field]) -> bool:
    """For fields of one kind: whether the total count leaves the size of each ambiguous."""
    return sum(field.cardinality != "one" for field in fields) > 1


def arity(fields: Sequence[Field]) -> tuple[int, int]:
    """The minimum and maximum number of items in fields of one kind. -1 is no maximum."""
    counts = [field.cardinality for field in fields]
    return counts.count("one"), -1 if "variadic" in counts else len(counts)


def accessor(field: Field, fields: Sequence[Field]) -> property:
    if field.kind == "attribute":
        return _attribute_accessor(field)
    siblings = of_kind(field.kind, fields)
    position, members = siblings.index(field), f"{field.kind}s"
    if all(one.cardinality == "one" for one in siblings[: position + 1]):
        return property(lambda op: getattr(op.operation, members)[position])

    def get(op: Any) -> Any:
        items = list(getattr(op.operation, members))
        sizes = _sizes(op, siblings, len(items))
        start = sum(sizes[:position])
        own = items[start : start + sizes[position]]
        return own if field.cardinality == "variadic" else next(iter(own), None)

    return property(get)


def _attribute_accessor(field: Field) -> property:
    name = field.ir_name

    def get(op: Any) -> Any:
        attributes = op.operation.attributes
        return attributes[name] if field.cardinality == "one" or name in attributes else None

    def assign(op: Any, value: ir.Attribute | None) -> None:
        if value is not None:
            op.operation.attributes[name] = value
        elif name in op.operation.attributes:
            del op.operation.attributes[name]

    return property(get, assign)


def _sizes(op: Any, siblings: Sequence[Field], total: int) -> list[int]:
    if needs_segment_sizes(siblings):
        return list(op.operation.attributes[SEGMENT_SIZES[siblings[0].kind]])
    return [1 if field.cardinality == "one" else total - len(siblings) + 1 for field in siblings]


def is_constrained(fields: Sequence[Field]) -> bool:
    """Whether `violation` can find anything. If not, verifying the op never enters Python."""
    segmented = (needs_segment_sizes(of_kind(kind, fields)) for kind in ("operand", "result"))
    return any(segmented) or any(
        field.variable or field.classes not in ((), (ir.Attribute,)) for field in fields
    )


def violation(op: ir.OpView, fields: Sequence[Field]) -> str | None:
    """The error message for the first field that breaks its constraint.

    The bridge has already checked the numbers of operands, results and regions.
    """
    for kind in ("operand", "result"):
        if problem := _wrong_segments(op, of_kind(kind, fields)):
            return problem
    types_so_far: dict[TypeVar, tuple[Field, ir.Type]] = {}
    for field in fields:
        found = getattr(op, field.name)
        if found is None or field.kind == "region":
            continue
        for item in found if field.cardinality == "variadic" else [found]:
            subject = item if field.kind == "attribute" else item.type
            if field.classes and not isinstance(subject, field.classes):
                wanted = " or ".join(one.__name__ for one in field.classes)
                return f"{field.kind} '{field.ir_name}' must be of {wanted}, but is {subject}"
            if field.variable:
                first, type = types_so_far.setdefault(field.variable, (field, subject))
                if type != subject:
                    return (
                        f"{field.kind} '{field.name}' must have the type of '{first.name}',"
                        f" {type}, but has {subject}"
                    )
    return None


def _can_hold(field: Field, size: int) -> bool:
    if field.cardinality == "variadic":
        return size >= 0
    return size == 1 or (size == 0 and field.cardinality == "optional")


def _wrong_segments(op: ir.OpView, siblings: Sequence[Field]) -> str | None:
    if not needs_segment_sizes(siblings):
        return None
    kind = siblings[0].kind
    sizes = op.attributes.get(SEGMENT_SIZES[kind])
    is_right = (
        isinstance(sizes, ir.DenseI32ArrayAttr)
        and len(sizes) == len(siblings)
        and sum(sizes) == len(getattr(op, f"{kind}s"))
        and all(map(_can_hold, siblings, sizes))
    )
    names = ", ".join(field.name for field in siblings)
    return None if is_right else f"needs '{SEGMENT_SIZES[kind]}', an array<i32> that counts {names}"
