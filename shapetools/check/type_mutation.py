"""Changes the type of a value, and then of the values around it until the program verifies."""

from collections.abc import Callable
from random import Random

from mlir import ir

from shapetools.bridge import native
from shapetools.check.constants import constant
from shapetools.check.programs import Program, choose, is_constant
from shapetools.ir.edits import before
from shapetools.rewrite.queries import constant_int, constant_ints
from shapetools.rewrite.shape_types import (
    ShapeType,
    SizeType,
    ValueShapeType,
    extent_tensor_type,
    is_extent_tensor,
)
from shapetools.semantics.values import element_type

Change = Callable[[ir.Type], ir.Type | None]
"""Gives the new type, or None for a type that the change does not apply to."""

_INTEGERS = ("index", "index", "i1", "i8", "i8", "i16", "i32", "i64")
_FLOATS = ("f16", "f32", "f64")
_MAX_REPAIRS = 8


def retype(program: Program, rng: Random) -> None:
    value = choose(rng, program.values())
    old, change = value.type, _some_change(value.type, rng)
    strategy = rng.random()
    if strategy < 0.45:
        alike = [other for other in program.values() if other.type == old]
        for other in alike if strategy < 0.2 else _with_dependents(value):
            _change(other, change, rng)
        return
    done = [_change(value, change, rng)]
    for _ in range(_MAX_REPAIRS):
        program.update_signature()
        op = next((op for op in program.ops()[::-1] if native.verifier_error(op)), None)
        if op is None:
            return
        arguments = [one for region in op.regions for block in region for one in block.arguments]
        around = [*op.operands, *op.results, *arguments]
        if native.has_trait(op, "Terminator"):
            around += op.operation.parent.results
        options = [one for one in around if one not in done and change(one.type) is not None]
        if not options:
            return
        done.append(_change(rng.choice(options), change, rng))


def _with_dependents(value: ir.Value) -> list[ir.Value]:
    """`value` and all that is computed from it, for ops whose verifier lets the types differ."""
    values = [value]
    for one in values:
        values += [new for use in one.uses for new in use.owner.results if new not in values]
    return list(dict.fromkeys(values))


def _change(value: ir.Value, change: Change, rng: Random) -> ir.Value:
    """Gives `value`, or the new constant that replaces it."""
    type = change(value.type)
    if type is None:
        return value
    if not is_constant(value):
        value.set_type(type)
        return value
    single = constant_int(value)
    with before(value.owner):
        new = constant(type, rng, constant_ints(value) or (None if single is None else [single]))
    if new is None:
        return value
    value.replace_all_uses_with(new)
    return new


def _some_change(type: ir.Type, rng: Random) -> Change:
    scalar = element_type(type)
    changes: list[Change] = []
    if isinstance(scalar, ir.IndexType | ir.IntegerType | ir.FloatType):
        names = _FLOATS if isinstance(scalar, ir.FloatType) else _INTEGERS
        changes += [_other_elements(scalar, ir.Type.parse(rng.choice(names)))] * 2
    if isinstance(type, ir.IndexType | SizeType):
        changes += [_between(ir.IndexType.get(), SizeType.get())] * 3
    if isinstance(type, ShapeType) or is_extent_tensor(type):
        changes += [_other_shape_type(type, rng)] * 4
    if isinstance(type, ir.ShapedType):
        changes += [_other_extents(type, rng) for _ in range(6)]
        changes.append(_other_container(rng))
    elif changes and not isinstance(type, ShapeType | SizeType):
        wrapper = rng.choice(["tensor<2x{}>", "tensor<?x{}>", "vector<2x{}>"])
        changes.append(lambda one: _parsed(wrapper.format(one)) if _is_number(one) else None)
    if isinstance(type, ValueShapeType):
        changes.append(_between(type, ir.Type.parse("tensor<*xf32>")))
    return rng.choice(changes) if changes else lambda one: None


def _is_number(type: ir.Type) -> bool:
    return isinstance(type, ir.IndexType | ir.IntegerType | ir.FloatType)


def _parsed(text: str) -> ir.Type | None:
    try:
        return ir.Type.parse(text)
    except ir.MLIRError:
        return None


def _like(type: ir.ShapedType, shape: list[int] | None, element: ir.Type) -> ir.Type | None:
    """A tensor, vector or memref type, whichever `type` is."""
    sizes = "*x" if shape is None else "".join("?x" if size < 0 else f"{size}x" for size in shape)
    return _parsed(f"{str(type).partition('<')[0]}<{sizes}{element}>")


def _shape_of(type: ir.ShapedType) -> list[int] | None:
    return list(type.shape) if type.has_rank else None


def _between(first: ir.Type, second: ir.Type) -> Change:
    return {first: second, second: first}.get


def _other_elements(old: ir.Type, new: ir.Type) -> Change:
    def change(type: ir.Type) -> ir.Type | None:
        if element_type(type) != old:
            return None
        return _like(type, _shape_of(type), new) if isinstance(type, ir.ShapedType) else new

    return change


def _other_shape_type(old: ir.Type, rng: Random) -> Change:
    if not isinstance(old, ShapeType):
        return lambda one: ShapeType.get() if is_extent_tensor(one) else None
    new = extent_tensor_type(rng.choice([None, None, 0, 1, 2, 3]))
    return lambda one: new if isinstance(one, ShapeType) else None


def _other_extents(old: ir.ShapedType, rng: Random) -> Change:
    rank = old.rank if old.has_rank else 0
    axis, size = rng.randrange(rank or 1), rng.choice([-1, -1, -1, 0, 1, 1, 2, 3])
    ranked = [rng.choice([-1, 1, 2]) for _ in range(rng.randrange(3))]
    edit: Callable[[list[int]], list[int] | None] = rng.choice(
        [
            *[lambda shape: [size if at == axis else one for at, one in enumerate(shape)]] * 5,
            lambda shape: [-1] * len(shape),
            lambda shape: shape[1:],
            lambda shape: [size, *shape],
            lambda shape: None,
        ]
    )

    def change(type: ir.Type) -> ir.Type | None:
        if not isinstance(type, ir.ShapedType):
            return None
        return _like(type, edit(list(type.shape)) if type.has_rank else ranked, type.element_type)

    return change


def _other_container(rng: Random) -> Change:
    edit: Callable[[str], str] = rng.choice(
        [
            lambda text: text.replace("tensor", "memref"),
            lambda text: text.replace("tensor", "vector"),
            lambda text: text[:-1] + ', "encoded">',
            lambda text: text[:-1] + ', "encoded">',
            lambda text: "!shape.value_shape",
        ]
    )
    return lambda one: _parsed(edit(str(one))) if isinstance(one, ir.ShapedType) else None
