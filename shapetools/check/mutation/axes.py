"""Gives every shaped value one more axis, which few single edits could do and still verify."""

from random import Random

from mlir import ir

from shapetools.bridge import native
from shapetools.check.mutation.repair import repair
from shapetools.check.mutation.types import with_shape
from shapetools.check.programs import NotApplicable, Program, attribute_of

_MAX_RANK = 4


def add_axis(program: Program, rng: Random) -> None:
    """The new axis comes last, and each op leaves it as it is."""
    values = [one for one in program.values() if getattr(one.type, "has_rank", False)]
    if not values or max(one.type.rank for one in values) >= _MAX_RANK:
        raise NotApplicable
    extent = rng.choice([1, 2, 2, 3, 4])
    for value in values:
        value.set_type(with_shape(value.type, [*value.type.shape, extent]) or value.type)
    for op in program.ops():
        for name in native.attribute_names(op):
            is_present = name in native.all_attributes(op)
            if is_present and (new := _extended(name, attribute_of(op, name), extent)) is not None:
                native.set_attribute(op, name, new)
    repair(program, rng, None, values)


def _extended(name: str, old: ir.Attribute, extent: int) -> ir.Attribute | None:
    if isinstance(old, ir.AffineMapAttr) and name != "map":
        dims, symbols, results = old.value.n_dims, old.value.n_symbols, old.value.results
        return ir.AffineMapAttr.get(
            ir.AffineMap.get(dims + 1, symbols, [*results, ir.AffineDimExpr.get(dims)])
        )
    if not isinstance(old, ir.ArrayAttr | ir.DenseI64ArrayAttr | ir.DenseI32ArrayAttr):
        return None
    items = list(old)
    if name == "indexing_maps":
        return ir.ArrayAttr.get([_extended(name, one, extent) for one in items])
    if name == "iterator_types" and items:
        return ir.Attribute.parse(
            f"{str(old)[:-1]}, {str(items[0]).replace('reduction', 'parallel')}]"
        )
    if name == "reassociation":
        return ir.ArrayAttr.get([*items, ir.Attribute.parse(f"[{sum(map(len, items))}]")])
    neutral = {"offsets": 0, "low": 0, "high": 0, "strides": 1, "sizes": extent}
    neutral |= {"permutation": len(items), "perms": len(items)}
    if (number := neutral.get(name.removeprefix("static_"))) is None:
        return None
    is_dense = not isinstance(old, ir.ArrayAttr)
    return type(old).get([*items, number if is_dense else ir.Attribute.parse(str(number))])
