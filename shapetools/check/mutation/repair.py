"""After an edit, changes the types around each invalid op until the program verifies."""

import re
from collections.abc import Iterator
from random import Random

from mlir import ir

from shapetools.bridge import native
from shapetools.check.mutation.constants import numbers_of, remake
from shapetools.check.mutation.types import Change, parsed, with_shape
from shapetools.check.programs import (
    NotApplicable,
    Program,
    attribute_of,
    is_constant,
    is_terminator,
)

_MAX_REPAIRS, _MAX_CANDIDATES = 10, 24
_TYPE = re.compile(r"(?:tensor|memref|vector)<[^'()]*?>(?=['\s)]|, \w+<|$)|(?<=')[\w!.]+(?=')")

_OUTPUT_SHAPE = "static_output_shape"

_Candidate = dict[ir.Value, ir.Type]


def repair(program: Program, rng: Random, change: Change | None, settled: list[ir.Value]) -> None:
    """`settled` has the values that keep their types, and `change` is what was done to them."""
    fixed = set(settled)
    for _ in range(_MAX_REPAIRS):
        program.update_signatures()
        if any(map(is_constant, fixed)):
            _remake_constants(program, rng, fixed)
        if not native.verifier_error(program.module):
            return
        op, error = _first_invalid(program)
        free = [value for value in _values_around(op) if value not in fixed]
        if _restate_shape(op) or _set_named_extent(error, free, rng):
            continue
        candidates = _candidates(op, error, free, rng, change)
        for _, candidate in zip(range(_MAX_CANDIDATES), candidates, strict=False):
            old = {value: value.type for value in candidate}
            _assign(candidate)
            if not native.verifier_error(op):
                break
            _assign(old)
        else:
            # The op may be valid only once the ops in its regions have followed too.
            options = [value for value in free if change and change(value.type)]
            if not options or not change:
                raise NotApplicable
            candidate = {(value := rng.choice(options)): change(value.type)}
            _assign(candidate)
        fixed.update(candidate)
    raise NotApplicable


def _restate_shape(op: ir.OpView) -> bool:
    """An `expand_shape` repeats the extents of its type in an attribute."""
    if _OUTPUT_SHAPE not in op.attributes or not getattr(op.results[0].type, "has_rank", False):
        return False
    shape = list(op.results[0].type.shape)
    is_stale = list(op.attributes[_OUTPUT_SHAPE]) != shape
    op.attributes[_OUTPUT_SHAPE] = ir.DenseI64ArrayAttr.get(shape)
    return is_stale


def _set_named_extent(error: str, free: list[ir.Value], rng: Random) -> bool:
    """For a verifier that complains of one extent at a time."""
    named = re.search(r"dimension #?(\d+) .*to be (?:static value of )?(\d+|dynamic)", error)
    if not named or rng.random() < 0.1:
        return False
    axis, extent = int(named[1]), -1 if named[2] == "dynamic" else int(named[2])
    ranked = [x for x in free if isinstance(x.type, ir.ShapedType) and x.type.has_rank]
    options = [x for x in ranked if axis < x.type.rank and max(x.type.shape[axis], -1) != extent]
    if not options:
        return False
    old = options[0].type
    new = with_shape(old, [*old.shape[:axis], extent, *old.shape[axis + 1 :]])
    _assign({value: new or old for value in options if value.type == old})
    return True


def _assign(types: _Candidate) -> None:
    for value, type in types.items():
        value.set_type(type)


def _remake_constants(program: Program, rng: Random, fixed: set[ir.Value]) -> None:
    """Those whose type has changed."""
    stale = [x for x in program.values() if x in fixed and is_constant(x) and _is_stale(x)]
    for value in stale:
        op = value.owner
        type, attributes = value.type, native.all_attributes(op)
        numbers = None
        if "value" in attributes and not op.operation.name.startswith("complex."):
            value.set_type(getattr(attribute_of(op, "value"), "type", type))
            numbers = numbers_of(value)
        fixed.discard(value)
        fixed.add(remake(value, rng, numbers, type))


def _is_stale(constant: ir.Value) -> bool:
    """The constant of a user's dialect may verify with an attribute of any type."""
    op = constant.owner
    if native.verifier_error(op):
        return True
    is_builtin = op.operation.name.startswith(("arith.", "complex.", "shape.", "ub."))
    if is_builtin or "value" not in op.attributes:
        return False
    return bool(getattr(attribute_of(op, "value"), "type", constant.type) != constant.type)


def _first_invalid(program: Program) -> tuple[ir.OpView, str]:
    """The innermost one."""
    found: tuple[ir.OpView, str] | None = None
    for op in program.ops():
        if found and not _is_inside(op, found[0]):
            break
        if op.operation.name != "func.return" and (error := native.verifier_error(op)):
            found = op, error
    if found is None:
        raise NotApplicable
    return found


def _is_inside(op: ir.OpView, outer: ir.OpView) -> bool:
    parent = op.operation.parent
    while parent is not None and parent != outer.operation:
        parent = parent.parent
    return parent is not None


def _values_around(op: ir.OpView) -> list[ir.Value]:
    """The results come first, since a change flows forwards best."""
    values = [*op.results, *op.operands]
    for block in (block for region in op.regions for block in region):
        values += [*block.arguments, *(x for last in list(block)[-1:] for x in last.operands)]
    values += [argument for block in op.successors for argument in block.arguments]
    if is_terminator(op):
        values += op.operation.parent.results
    return list(dict.fromkeys(values))


def _candidates(
    op: ir.OpView, error: str, free: list[ir.Value], rng: Random, change: Change | None
) -> Iterator[_Candidate]:
    groups: dict[ir.Type, list[ir.Value]] = {}
    for value in free:
        groups.setdefault(value.type, []).append(value)
    if change and (
        changed := {x: new for x in free if (new := change(x.type)) not in (None, x.type)}
    ):
        singles = [{value: type} for value, type in changed.items()]
        alike = [{x: changed[x] for x in group} for group in groups.values() if group[0] in changed]
        yield from rng.sample(singles, min(len(singles), 4))
        yield from [*(one for one in alike if len(one) > 1), changed]
    # The verifier often names the type that it expects.
    message = error.partition("error: ")[2] or error
    named = [parsed(text) for text in _TYPE.findall(message.partition("\n")[0])]
    around = [value.type for value in _values_around(op)]
    for new in dict.fromkeys(one for one in [*named, *around] if one is not None):
        for old, group in groups.items():
            if old != new and type(old) is type(new):
                yield dict.fromkeys(group, new)
                yield from [{group[0]: new}] if len(group) > 1 else []
    shaped = [old for old in groups if isinstance(old, ir.ShapedType) and old.has_rank and old.rank]
    numbers = [int(one) for one in re.findall(r"\b\d{1,2}\b", message)]
    shapes = [list(one.shape) for one in around if isinstance(one, ir.ShapedType) and one.has_rank]
    for _ in range(_MAX_CANDIDATES if shaped else 0):
        old = rng.choice([shaped[0], *shaped])
        if new := with_shape(old, _other_shape(list(old.shape), shapes, numbers, rng)):
            yield dict.fromkeys(groups[old][: rng.choice([1, None, None])], new)


def _other_shape(
    shape: list[int], others: list[list[int]], numbers: list[int], rng: Random
) -> list[int]:
    choice, axis = rng.random(), rng.randrange(len(shape))
    extents = [extent for other in others for extent in other]
    if choice < 0.4:
        other = rng.choice(others)
        return rng.sample(other, len(other))
    if choice < 0.5:
        return [-1] * len(shape)
    if choice < 0.6:
        return [*shape[:axis], *shape[axis + 1 :]]
    product = abs(rng.choice(extents) * rng.choice(extents)) % 65
    shape[axis] = rng.choice([*numbers, *numbers, *extents, product, -1, 1])
    return shape
