"""The constructor of an op's class, made from its fields."""

from collections.abc import Callable, Sequence
from inspect import Parameter, Signature
from typing import Any

from mlir import ir

from shapetools.dialects.fields import SEGMENT_SIZES, Field, needs_segment_sizes, of_kind
from shapetools.errors import UsageError

# For the class of an attribute field: the Python types that it also takes, and their conversion.
_MAKERS: dict[type, tuple[type | tuple[type, ...], Callable[[Any], ir.Attribute]]] = {
    ir.BoolAttr: (bool, ir.BoolAttr.get),
    ir.DenseI64ArrayAttr: ((list, tuple), ir.DenseI64ArrayAttr.get),
    ir.FloatAttr: ((int, float), lambda number: ir.FloatAttr.get_f64(number)),
    ir.IntegerAttr: (int, lambda n: ir.IntegerAttr.get(ir.IntegerType.get_signless(64), n)),
    ir.StringAttr: (str, ir.StringAttr.get),
    ir.TypeAttr: (ir.Type, ir.TypeAttr.get),
}


class Builder:
    """Takes an argument for each field, in order: a type for a result, and none for a region.

    Optional fields, inferred result types and the number of variadic regions are keywords.
    """

    def __init__(self, op_name: str, fields: Sequence[Field], traits: Sequence[str]) -> None:
        self._op_name, self._fields = op_name, fields
        self._sources = {
            field.name: source
            for field in of_kind("result", fields)
            if field.cardinality == "one" and (source := _source_of_type(field, fields, traits))
        }
        required, optional = [], []
        for field in fields:
            if field.kind == "region":
                if field.cardinality == "variadic":
                    optional.append(f"num_{field.name}")
            elif field.cardinality == "optional" or field.name in self._sources:
                optional.append(field.name)
            else:
                required.append(Parameter(field.name, Parameter.POSITIONAL_OR_KEYWORD))
        optional += ["loc", "ip"]
        keywords = [Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in optional]
        self.signature = Signature(required + keywords)

    def build(self, arguments: Sequence[Any], keywords: dict[str, Any]) -> ir.Operation:
        try:
            given = self.signature.bind(*arguments, **keywords).arguments
        except TypeError as error:
            raise UsageError(f"'{self._op_name}' takes {self.signature}: {error}") from None
        items = {
            field.name: self._items(field, given.get(field.name))
            for field in self._fields
            if field.kind != "region"
        }
        for name, source in self._sources.items():
            items[name] = items[name] or [self._type_of(items[source.name], name)]

        attributes = {
            field.ir_name: items[field.name][0]
            for field in of_kind("attribute", self._fields)
            if items[field.name]
        }
        flat = {}
        for kind in ("operand", "result"):
            groups = [items[field.name] for field in of_kind(kind, self._fields)]
            flat[kind] = [item for group in groups for item in group]
            if needs_segment_sizes(of_kind(kind, self._fields)):
                attributes[SEGMENT_SIZES[kind]] = ir.DenseI32ArrayAttr.get([*map(len, groups)])
        regions = sum(
            1 if field.cardinality == "one" else given.get(f"num_{field.name}") or 0
            for field in of_kind("region", self._fields)
        )
        return ir.Operation.create(
            self._op_name,
            flat["result"],
            flat["operand"],
            attributes,
            regions=regions,
            loc=given.get("loc"),
            ip=given.get("ip"),
        )

    def _items(self, field: Field, given: Any) -> list[Any]:
        if given is None and (field.cardinality == "optional" or field.name in self._sources):
            return []
        is_list = field.cardinality == "variadic" and hasattr(given, "__len__")
        return [self._checked(field, item) for item in (given if is_list else [given])]

    def _checked(self, field: Field, item: Any) -> Any:
        if field.kind == "operand" and isinstance(item, ir.OpView | ir.Operation):
            item = item.result
        for field_class in field.classes:
            if field_class in _MAKERS:
                python_types, make = _MAKERS[field_class]
                if isinstance(item, python_types):
                    item = make(item)
        wanted = {"operand": ir.Value, "result": ir.Type, "attribute": ir.Attribute}[field.kind]
        if not isinstance(item, wanted):
            raise UsageError(
                f"'{self._op_name}' takes an ir.{wanted.__name__} for its {field.kind}"
                f" '{field.name}', but got {type(item).__name__}; it takes {self.signature}"
            )
        return item

    def _type_of(self, sources: list[Any], result: str) -> ir.Type:
        type = sources[0].type if sources else None
        if type is None or isinstance(type, ir.NoneType):
            raise UsageError(f"'{self._op_name}' needs the type of its result here, as {result}=")
        return type


def _source_of_type(result: Field, fields: Sequence[Field], traits: Sequence[str]) -> Field | None:
    """The field from which the type of `result` is inferred, if any."""
    for field in fields:
        if field.kind == "operand" and field.cardinality != "optional":
            shares_variable = field.variable and field.variable is result.variable
            if shares_variable or "SameOperandsAndResultType" in traits:
                return field
        if field.kind == "attribute" and field.name == "value" and "ConstantLike" in traits:
            return field
    return None
