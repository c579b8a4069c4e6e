"""How often a value is used."""

from itertools import islice

from mlir import ir

from shapetools import native_constraint
from shapetools.pdl.types import index_attribute


@native_constraint
def is_unused(value: ir.Value) -> bool:
    """Holds if `value` has no uses."""
    return next(value.uses, None) is None


@native_constraint
def has_one_use(value: ir.Value) -> bool:
    """Holds if `value` has exactly one use."""
    return len(list(islice(value.uses, 2))) == 1


@native_constraint
def use_count(value: ir.Value) -> ir.Attribute:
    """The number of uses of `value`, as an `index` attribute."""
    return index_attribute(sum(1 for _ in value.uses))
