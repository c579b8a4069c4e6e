"""Keeps the signature of a program across a conversion, so that both forms take the same inputs."""

from collections.abc import Sequence
from typing import Any

from mlir import ir
from mlir.dialects import builtin, func

from shapetools.check.programs import ENTRY, Program, build
from shapetools.conversion.types import TypeConverter
from shapetools.ir.edits import before, ops_in, symbol_of, top_level
from shapetools.rewrite.shape_types import ShapeType, SizeType, ValueShapeType, WitnessType


def entry_of(module: ir.Module) -> func.FuncOp | None:
    functions = top_level(module.operation, "func.func")
    return next((one for one in functions if symbol_of(one) == ENTRY), None)


def restore_signature(module: ir.Module, old: ir.FunctionType, types: TypeConverter) -> None:
    """If `types` has converted the entry, a new entry calls it through the materializations."""
    converted = entry_of(module)
    if converted is None or converted.type == old:
        return
    sides = (types.convert_types(side) for side in (old.inputs, old.results))
    if converted.type != ir.FunctionType.get(*sides):
        return
    ir.SymbolTable.replace_all_symbol_uses(ENTRY, f"{ENTRY}.converted", module.operation)
    ir.SymbolTable.set_symbol_name(converted, f"{ENTRY}.converted")
    with ir.InsertionPoint(module.body):
        block = func.FuncOp(ENTRY, old).add_entry_block()
    with ir.InsertionPoint(block):
        arguments = [part for value in block.arguments for part in _to_parts(value, types)]
        parts = iter(func.CallOp(converted, arguments).results)
        groups = ([next(parts) for _ in types.convert_types([type])] for type in old.results)
        func.ReturnOp([_from_parts(*pair, types) for pair in zip(old.results, groups, strict=True)])


def _to_parts(value: ir.Value, types: TypeConverter) -> Sequence[ir.Value]:
    wanted = types.convert_types([value.type])
    if wanted in ([], [value.type]):
        return [value] if wanted else []
    for materialization in reversed(types._targets):
        if (made := materialization.function(wanted, [value])) is not None:
            return _values(made)
    return list(builtin.UnrealizedConversionCastOp(wanted, [value]).results)


def _from_parts(type: ir.Type, parts: list[ir.Value], types: TypeConverter) -> ir.Value:
    if [part.type for part in parts] == [type]:
        return parts[0]
    for materialization in reversed(types._sources):
        if (made := materialization.function(type, parts)) is not None:
            return _values(made)[0]
    return builtin.UnrealizedConversionCastOp([type], parts).result


def _values(made: Any) -> list[ir.Value]:
    """A materialization gives a value, an op, or a list of these."""
    if isinstance(made, ir.Value):
        return [made]
    if isinstance(made, ir.OpView | ir.Operation):
        return list(made.results)
    return [value for item in made for value in _values(item)]


_EXTENTS = "tensor<?xindex>"
_MAYBE_AN_ERROR = f"""
    %two = shape.const_shape [2] : !shape.shape
    %three = shape.const_shape [3] : !shape.shape
    %error = shape.broadcast %two, %three : !shape.shape, !shape.shape -> !shape.shape
    %given = shape.from_extent_tensor %0 : {_EXTENTS}
    %shape = arith.select %1, %error, %given : !shape.shape"""


def with_builtin_signature(text: str) -> str | None:
    """The program with no shape types in its signature, so that a lowering keeps the signature."""
    program = Program(text)
    with before(program.body.operations[0]):
        for argument in list(program.body.arguments):
            if (made := _from_builtin(argument.type, program)) is not None:
                argument.replace_all_uses_with(made)
    for last in ops_in(program.main, {"func.return"}):
        with before(last):
            for position, value in enumerate(last.operands):
                last.operands[position] = _to_builtin(value)
    return program.finish()


def _from_builtin(type: ir.Type, program: Program) -> ir.Value | None:
    def arguments(*types: str) -> list[ir.Value]:
        return [program.new_argument(ir.Type.parse(one)) for one in types]

    if isinstance(type, WitnessType):
        return build('%w = shape.cstr_require %0, "the witness is false"', *arguments("i1"))
    if isinstance(type, ShapeType):
        return build(_MAYBE_AN_ERROR, *arguments(_EXTENTS, "i1"))
    if isinstance(type, SizeType):
        count = "%n = shape.num_elements %shape : !shape.shape -> !shape.size"
        return build(f"{_MAYBE_AN_ERROR}\n{count}", *arguments(_EXTENTS, "i1"))
    if isinstance(type, ValueShapeType):
        pair = "%p = shape.with_shape %2, %shape : tensor<?xi32>, !shape.shape"
        return build(f"{_MAYBE_AN_ERROR}\n{pair}", *arguments(_EXTENTS, "i1", "tensor<?xi32>"))
    return None


def _to_builtin(value: ir.Value) -> ir.Value:
    """An error value fails a constraint here, as it would have failed the call as a result."""
    if isinstance(value.type, WitnessType):
        return build("%t = arith.constant true")
    if isinstance(value.type, SizeType):
        value = build("%s = shape.from_extents %0 : !shape.size", value)
    elif isinstance(value.type, ValueShapeType):
        value = build("%s = shape.shape_of %0 : !shape.value_shape -> !shape.shape", value)
    if not isinstance(value.type, ShapeType):
        return value
    check = "%w = shape.cstr_broadcastable %0, %0 : !shape.shape, !shape.shape"
    return build(f"{check}\n%t = shape.to_extent_tensor %0 : !shape.shape -> {_EXTENTS}", value)
