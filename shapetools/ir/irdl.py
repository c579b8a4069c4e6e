"""Dialects that IRDL defines, in the registry from which every context is made."""

import os

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import ParseError, PlacedError, UsageError
from shapetools.ir.contexts import new_context
from shapetools.ir.diagnostics import source_excerpt
from shapetools.ir.dialects import available_dialects, clash_with, note_dialects
from shapetools.ir.parser import parse
from shapetools.system.fork import dry_run

_definitions: dict[str, bytes] = {}


def load_irdl(source: str | os.PathLike[str]) -> None:
    name = "<text>" if isinstance(source, str) else os.fspath(source)
    module = parse(source, context=new_context())
    definitions = _definitions_in(module, name)
    if definitions.items() <= _definitions.items():
        return
    for dialect in definitions:
        if dialect in available_dialects():
            raise UsageError(f"cannot load '{name}': {clash_with(dialect)}")
    dry_run(lambda: _define(module), name)
    native.register_irdl(ir.get_dialect_registry(), list(definitions), _text_of(module.operation))
    _definitions.update(definitions)
    note_dialects(definitions, name)


def _definitions_in(module: ir.Module, name: str) -> dict[str, bytes]:
    definitions = {}
    for op in module.body:
        if op.operation.name != "irdl.dialect":
            raise _mistake_at(op, f"expected 'irdl.dialect', but got '{op.operation.name}'")
        _check_inside(op)
        definitions[op.attributes["sym_name"].value] = _text_of(op.operation)
    if not definitions:
        raise ParseError(f"{name}: error: there is no 'irdl.dialect' in it")
    return definitions


def _check_inside(parent: ir.OpView) -> None:
    """For what IRDL's verifier lets through, and upstream then aborts on."""
    for op in (op for region in parent.regions for block in region for op in block):
        name = op.operation.name
        if name == "irdl.dialect" or not name.startswith("irdl."):
            raise _mistake_at(op, f"'{name}' cannot be part of a dialect's definition")
        if name == "irdl.c_pred":
            raise _mistake_at(op, "'irdl.c_pred' is C++, which cannot run here; use 'irdl.any'")
        if name == "irdl.any_of" and any(map(_is_base, op.operands)):
            message = "MLIR cannot load an 'irdl.base' in an 'irdl.any_of'; use 'irdl.is'"
            raise _mistake_at(op, message)
        _check_inside(op)


def _is_base(constraint: ir.Value) -> bool:
    return isinstance(constraint, ir.OpResult) and constraint.owner.operation.name == "irdl.base"


def _text_of(op: ir.Operation) -> bytes:
    return bytes(op.get_asm(binary=True, print_generic_op_form=True))


def _mistake_at(op: ir.OpView, message: str) -> ParseError:
    place = native.place_of(op.location)
    return ParseError(str(PlacedError(message, place, source_excerpt(place))))


def _define(module: ir.Module) -> None:
    try:
        native.load_irdl(module)
    except UsageError as error:
        raise ParseError(str(error).replace(":0:0: error", ": error", 1)) from None
