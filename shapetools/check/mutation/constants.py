"""Constants of any type, and the edits that make and change them."""

import math
import re
from collections.abc import Sequence
from random import Random

from mlir import ir

from shapetools.bridge import native
from shapetools.check.numbers import EXTENTS, some_float, some_integer, some_shape
from shapetools.check.programs import (
    NotApplicable,
    Program,
    attribute_of,
    build,
    choose,
    is_constant,
)
from shapetools.ir.edits import before
from shapetools.rewrite.queries import constant_int, constant_ints
from shapetools.rewrite.shape_types import ShapeType, SizeType, WitnessType, is_extent_tensor
from shapetools.semantics.floats import FloatType
from shapetools.semantics.types import ComplexType, IntegerType, Type, type_of
from shapetools.semantics.values import Special

_MAX_LISTED = 36
_DIALECTS_WITH_CONSTANTS = {"arith", "complex", "index", "llvm", "shape", "tosa", "ub"}
_POWERS_OF_TWO = [2**bits for bits in range(1, 9)]


def constant(
    type: ir.Type, rng: Random, numbers: Sequence[float] | None = None, dialect: str = "arith"
) -> ir.Value:
    """Builds a constant, from `numbers` if they fit. A dynamic `type` is made static.

    Args:
        dialect: That of its user, which may fold only constants of its own.
    """
    if isinstance(type, WitnessType):
        return build(f"%c = shape.const_witness {rng.choice(['true', 'false'])}")
    if isinstance(type, SizeType):
        size = abs(int((numbers or [rng.choice(EXTENTS)])[0])) % 2**63
        return build(f"%c = shape.const_size {size}")
    if isinstance(type, ShapeType):
        extents = some_shape(rng) if numbers is None else list(numbers)
        return build(f"%c = shape.const_shape {extents} : {type}")
    if isinstance(type, ir.ComplexType):
        part = type.element_type
        re_, im = (f"{_literal(type_of(part), rng, None)} : {part}" for _ in range(2))
        return build(f"%c = complex.constant [{re_}, {im}] : {type}")
    if isinstance(type, ir.RankedTensorType | ir.UnrankedTensorType | ir.VectorType):
        return _shaped(type, rng, numbers, dialect)
    return _made(_literal(type_of(type), rng, numbers[0] if numbers else None), type, dialect)


def _shaped(
    type: ir.ShapedType, rng: Random, numbers: Sequence[float] | None, dialect: str
) -> ir.Value:
    if not type.has_static_shape:
        length = rng.randrange(4) if numbers is None else len(numbers)
        shape = [length if size < 0 else size for size in (type.shape if type.has_rank else [-1])]
        type = ir.RankedTensorType.get(shape, type.element_type)
    count, element = math.prod(type.shape), type_of(type.element_type)
    fits = numbers is not None and len(numbers) == count
    if dialect == "shape" and is_extent_tensor(type) and count <= _MAX_LISTED:
        if not fits and rng.random() < 0.8:
            numbers, fits = rng.choices(EXTENTS, k=count), True
        is_plain = fits and type.encoding is None and min(numbers or [0]) >= 0
        if is_plain and rng.random() < 0.7:
            return build(f"%c = shape.const_shape {list(numbers or [])} : {type}")
    if count > _MAX_LISTED or (not fits and rng.random() < 0.5):
        elements = _literal(element, rng, numbers[0] if numbers else None)
    else:
        given = numbers if numbers and fits else [None] * count
        elements = _nested([_literal(element, rng, one) for one in given], type.shape)
    return _made(f"dense<{elements if count else ''}>", type, dialect)


def _made(literal: str, type: ir.Type, dialect: str) -> ir.Value:
    if dialect == "tosa":
        return build(f'%c = "tosa.const"() {{values = {literal} : {type}}} : () -> {type}')
    if dialect == "llvm":
        return build(f"%c = llvm.mlir.constant({literal} : {type}) : {type}")
    if dialect == "index" and isinstance(type, ir.IndexType):
        return build(f"%c = index.constant {literal}")
    return build(f"%c = arith.constant {literal} : {type}")


def _nested(literals: list[str], shape: Sequence[int]) -> str:
    for extent in reversed(shape) if literals else ():
        rows = (literals[at : at + extent] for at in range(0, len(literals), extent))
        literals = [f"[{', '.join(row)}]" for row in rows]
    return "".join(literals)


def _literal(type: Type, rng: Random, number: float | None) -> str:
    if isinstance(type, FloatType):
        value = some_float(type, rng) if number is None else type.round(number)
        bits = 0 if isinstance(value, Special) else type.to_bits(value)
        is_nan = isinstance(bits, Special)
        return f"0x{(1 << type.width - type.has_sign) - 1 if is_nan else bits:X}"
    if isinstance(type, ComplexType):
        return f"({_literal(type.part, rng, number)}, {_literal(type.part, rng, None)})"
    if not isinstance(type, IntegerType):
        raise NotApplicable
    is_usable = number is not None and math.isfinite(number) and type.width > 1
    chosen = type.wrap(int(number or 0)) if is_usable else some_integer(type, rng, 0.25)
    return str(abs(chosen) if type.width == 1 else chosen)


def numbers_of(value: ir.Value) -> list[float] | None:
    """Those of a small constant."""
    type = value.type
    if isinstance(type, ir.ShapedType) and not (
        type.has_static_shape and math.prod(type.shape) <= _MAX_LISTED
    ):
        return None
    single = native.constant_float(value) if isinstance(type, ir.FloatType) else constant_int(value)
    return [single] if single is not None else [*(constant_ints(value) or ())] or None


def near(number: int, rng: Random) -> int:
    power = rng.choice(_POWERS_OF_TWO)
    usual = [number + 1, number - 1, number + 2, 2 * number, number // 2, 0, 1, 2, 3]
    return rng.choice([*usual, *usual, -number, -number, -1, -2, power, power - 1])


def remake(
    value: ir.Value, rng: Random, numbers: Sequence[float] | None, type: ir.Type
) -> ir.Value:
    """Replaces a constant with one of the same dialect."""
    op = value.owner
    users = [use.owner.operation.name for use in value.uses]
    dialect = op.operation.name.partition(".")[0]
    is_extent = dialect == "arith" and "shape." in "".join(users)
    with before(op):
        new = constant(type, rng, numbers, "shape" if is_extent else dialect)
    if dialect not in _DIALECTS_WITH_CONSTANTS and "value" in op.attributes:
        # A rule of the user's may look for that dialect's own constant.
        value.set_type(new.type)
        op.attributes["value"] = attribute_of(new.owner, "value")
        return value
    value.replace_all_uses_with(new)
    op.erase()
    return new


def change_constant(program: Program, rng: Random) -> None:
    value = choose(rng, [one for one in program.values() if is_constant(one)])
    numbers = numbers_of(value) if rng.random() < 0.6 else None
    if numbers:
        at = rng.randrange(len(numbers))
        old = numbers[at]
        others = [n for one in program.values() if is_constant(one) for n in numbers_of(one) or ()]
        if rng.random() < 0.15:
            numbers[at] = rng.choice(others) + rng.choice([0, 0, 1, -1])
        else:
            numbers[at] = near(int(old), rng) if math.isfinite(old) else 0
        if isinstance(old, int):
            numbers[at] = int(numbers[at]) if math.isfinite(numbers[at]) else 0
    elif not isinstance(value.type, ir.ShapedType) and rng.random() < 0.5:
        type = type_of(value.type)
        numbers = [some_integer(type, rng, 1)] if isinstance(type, IntegerType) else None
    remake(value, rng, numbers, value.type)


def with_number_replaced(text: str, rng: Random) -> str:
    """Extents, bounds and sizes that must agree change together."""
    old = choose(rng, sorted(set(re.findall(r"(?<=[<x])\d+(?=x)", text))))
    return number_replaced(text, old, str(max(near(min(int(old), 8), rng), 0) % 33))


def number_replaced(text: str, old: str, new: str) -> str:
    if re.search(rf"dense_resource<.*[<x]{old}x", text):  # The verifier ignores the size of a blob.
        return text
    in_types = rf"(?<=<){old}(?=x)|(?<=[\d?\]]x){old}(?=x)"
    return re.sub(rf'{in_types}|(?<![\w.%#"^-]){old}(?![\w.])', new, text)
