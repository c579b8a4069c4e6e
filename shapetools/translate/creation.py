"""The `Operation`s that build an op, as `Op::create(builder, loc, ...)`."""

from collections.abc import Mapping
from dataclasses import replace

from shapetools.translate.ods import OdsOp
from shapetools.translate.tree import Effect, Operation
from shapetools.translate.types import TYPE, Op, Type


def creation(op: OdsOp, cls: str, listed: str, parameters: Mapping[str, Type | None]) -> Operation:
    """`listed` is the code of the arguments after the location."""
    code = f"{cls}::create({', '.join(filter(None, ['builder, loc', listed]))})"
    effect = Effect.BUILDS | (Effect.NESTS if op.of_kind("region") else Effect.NONE)
    result = Op(frozenset([op]), is_new=True)
    return Operation(code, parameters, result, "create", effect, built=(op,), creates=(cls, listed))


def plain_constant(op: OdsOp, number: int) -> Operation:
    """`arith.constant` of 0 or 1."""
    listed = f"builder.get{'One' if number else 'Zero'}Attr(type)"
    operation = creation(op, op.spelled, listed, {"type": TYPE})
    return replace(operation, check=f"hasConstant(type, {number})")
