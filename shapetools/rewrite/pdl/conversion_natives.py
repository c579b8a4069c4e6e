"""Upstream's natives for PDL in a dialect conversion. Outside one, they return their argument."""

from typing import Any

from mlir import ir

from shapetools.errors import UsageError
from shapetools.rewrite.pdl.natives import native_rewrite
from shapetools.rewrite.rewriter import Rewriter


@native_rewrite("convertValues")
def convert_values(rewriter: Rewriter, values: list[ir.Value]) -> list[ir.Value]:
    return rewriter._edits.adapted(values)


@native_rewrite("convertTypes")
def convert_types(rewriter: Rewriter, types: list[ir.Type]) -> list[ir.Type]:
    return rewriter._edits.adapted_types(types)


@native_rewrite("convertValue")
def convert_value(rewriter: Rewriter, value: ir.Value) -> ir.Value:
    return _only(convert_values(rewriter, [value]), value.type)


@native_rewrite("convertType")
def convert_type(rewriter: Rewriter, type: ir.Type) -> ir.Type:
    return _only(convert_types(rewriter, [type]), type)


def _only(parts: list[Any], type: ir.Type) -> Any:
    if len(parts) != 1:
        raise UsageError(f"{type} becomes {len(parts)} types; a 1:N conversion takes a range")
    return parts[0]


BUILT_IN = (convert_value, convert_values, convert_type, convert_types)
