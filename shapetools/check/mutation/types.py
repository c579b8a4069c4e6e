"""Changes the type of a value, or of many values alike."""

import re
from collections.abc import Callable, Sequence
from random import Random

from mlir import ir

from shapetools.check.programs import NotApplicable, Program, choose
from shapetools.rewrite.shape_types import (
    ShapeType,
    SizeType,
    ValueShapeType,
    extent_tensor_type,
    is_extent_tensor,
)

Change = Callable[[ir.Type], ir.Type | None]
"""Gives the new type, or None for a type that the change does not apply to."""

_INTEGERS = ("index", "i1", "i1", "i4", "i8", "i8", "i16", "i32", "i32", "i64", "i64")
_FLOATS = ("f16", "bf16", "f32", "f32", "f64", "f64", "f8E4M3FN")


def retype(program: Program, rng: Random, has_shape_ops: bool) -> tuple[Change, list[ir.Value]]:
    """Gives the change, and the values that it was made to. Others may have to follow."""
    values = program.values()
    shaped = [one for one in values if isinstance(one.type, ir.ShapedType)]
    value = choose(rng, values + shaped)
    change, strategy = _some_change(value.type, rng, has_shape_ops), rng.random()
    if strategy < 0.2:
        chosen = values
    elif strategy < 0.45:
        chosen = [other for other in values if other.type == value.type]
    else:
        chosen = with_dependents(value) if strategy < 0.6 else [value]
    if change(value.type) in (None, value.type):
        raise NotApplicable
    for other in chosen:
        other.set_type(change(other.type) or other.type)
    return change, chosen


def with_dependents(value: ir.Value) -> list[ir.Value]:
    """`value` and all that is computed from it, for ops whose verifier lets the types differ."""
    values = [value]
    for one in values:
        values += [new for use in one.uses for new in use.owner.results if new not in values]
    return list(dict.fromkeys(values))


def _some_change(type: ir.Type, rng: Random, has_shape_ops: bool) -> Change:
    scalar = _scalar_of(type)
    changes: list[Change] = []
    if _is_number(scalar):
        names = _FLOATS if isinstance(scalar, ir.FloatType) else (*_INTEGERS, "i128")
        changes += [_other_elements(scalar, rng.choice(names))] * 3
    if has_shape_ops and isinstance(type, ir.IndexType | SizeType):
        changes += [_between(ir.IndexType.get(), SizeType.get())] * 3
    if has_shape_ops and (isinstance(type, ShapeType) or is_extent_tensor(type)):
        changes += [_other_shape_type(type, rng)] * 4
    if isinstance(type, ir.ShapedType):
        changes += [_other_extents(type, rng)] * 8
        changes.append(_other_container(type, rng, has_shape_ops))
    elif _is_number(type):
        wrapper = rng.choice(["tensor<2x{}>", "tensor<?x{}>", "vector<2x{}>"])
        changes.append(lambda one: parsed(wrapper.format(one)) if _is_number(one) else None)
    if isinstance(type, ValueShapeType):
        changes.append(_between(type, ir.Type.parse("tensor<*xf32>")))
    return choose(rng, changes)


def _scalar_of(type: ir.Type) -> ir.Type:
    while isinstance(type, ir.ShapedType | ir.ComplexType):
        type = type.element_type
    return type


def _is_number(type: ir.Type) -> bool:
    return isinstance(type, ir.IndexType | ir.IntegerType | ir.FloatType)


def parsed(text: str) -> ir.Type | None:
    try:
        return ir.Type.parse(text)
    except ir.MLIRError:
        return None


def with_shape(type: ir.ShapedType, shape: Sequence[int] | None) -> ir.Type | None:
    """A tensor, vector or memref type, whichever `type` is. A layout stays if the rank does."""
    sizes = "*x" if shape is None else "".join("?x" if size < 0 else f"{size}x" for size in shape)
    kind, _, rest = str(type).partition("<")
    if shape is not None and type.has_rank and len(shape) == type.rank:
        return parsed(f"{kind}<{sizes}{rest[rest.index(str(type.element_type)) :]}")
    return parsed(f"{kind}<{sizes}{type.element_type}>")


def _between(first: ir.Type, second: ir.Type) -> Change:
    return {first: second, second: first}.get


def _other_elements(old: ir.Type, new: str) -> Change:
    def change(type: ir.Type) -> ir.Type | None:
        if _scalar_of(type) != old:
            return None
        return parsed(re.sub(rf"{old}(?![\dE])", new, str(type), count=1))

    return change


def _other_shape_type(old: ir.Type, rng: Random) -> Change:
    if not isinstance(old, ShapeType):

        def change(type: ir.Type) -> ir.Type | None:
            if isinstance(type, ir.IndexType):  # An error passes from a shape to a size.
                return SizeType.get() if follows else None
            return ShapeType.get() if is_extent_tensor(type) else None

        follows = rng.random() < 0.5
        return change
    new = extent_tensor_type(rng.choice([None, None, 0, 1, 2, 3]))
    return lambda one: new if isinstance(one, ShapeType) else None


def _other_extents(old: ir.ShapedType, rng: Random) -> Change:
    shape = list(old.shape) if old.has_rank else []
    sizes = [0, 1, 1, 2, 2, 3, 4, *shape[:2]]
    sizes += [] if isinstance(old, ir.VectorType) else [-1] * 6
    axis, size = rng.randrange(len(shape) or 1), rng.choice(sizes)
    ranked = [rng.choice([-1, 1, 2]) for _ in range(rng.randrange(3))]
    extent, added = shape[axis] if shape else 0, rng.choice([1, size])
    edit: Callable[[list[int]], list[int] | None] = rng.choice(
        [
            *[lambda shape: [size if at == axis else one for at, one in enumerate(shape)]] * 3,
            *[lambda shape: [size if one == extent else one for one in shape]] * 2,
            *[lambda shape: [added, *shape]] * 2,
            lambda shape: [*shape[: axis + 1], added, *shape[axis + 1 :]],
            lambda shape: [*shape[:axis], *shape[axis + 1 :]],
            lambda shape: [size if size > 0 else -1] * len(shape),
            lambda shape: None if size < 0 else shape[::-1],
        ]
    )

    def change(type: ir.Type) -> ir.Type | None:
        if not isinstance(type, ir.ShapedType):
            return None
        return with_shape(type, edit(list(type.shape)) if type.has_rank else ranked)

    return change


def _other_container(old: ir.ShapedType, rng: Random, has_shape_ops: bool) -> Change:
    edits: list[Callable[[str], str]] = [
        lambda text: text.replace("tensor", "memref"),
        lambda text: text.replace("tensor", "vector"),
        *[lambda text: text[:-1] + ', "encoded">'] * (2 if has_shape_ops else 1),
        *([lambda text: "!shape.value_shape"] if has_shape_ops else []),
    ]
    if isinstance(old, ir.VectorType):
        edits = [
            lambda text: re.sub(r"(\d+)(x\D)", r"[\1]\2", text, count=1),
            lambda text: re.sub(r"vector<.*x(\w+)>", r"\1", text),
        ]
    elif isinstance(old, ir.MemRefType):
        strides = ", ".join(["?"] * (old.rank - 1) + [rng.choice("?1")] if old.rank else [])
        edits = [lambda text: f"{text[:-1]}, strided<[{strides}], offset: ?>>"]
    edit = rng.choice(edits)
    return lambda one: parsed(edit(str(one))) if isinstance(one, ir.ShapedType) else None
