"""Makes programs of the functions in lit files."""

import re
from collections.abc import Container
from typing import NamedTuple

from mlir import ir

from shapetools.check.programs import ENTRY, Program, build
from shapetools.errors import ParseError, UsageError
from shapetools.ir.contexts import new_context
from shapetools.ir.edits import before, ops_in, symbol_of, top_level
from shapetools.ir.parser import Readable, content_of, parse, parse_prepared, prepare, syntax_of
from shapetools.ir.stablehlo import stablehlo_syntax
from shapetools.ir.syntax import BYTECODE_MAGIC
from shapetools.rewrite.shape_types import ShapeType, SizeType, ValueShapeType, WitnessType


class Chunks(NamedTuple):
    """An example, as text that MLIR's own parser reads."""

    name: str
    texts: list[str]
    errors: list[str]
    """The error for each chunk that another project's parser has rejected."""


def read_example(example: Readable, syntax_from: str | None) -> Chunks:
    try:
        data, name = content_of(example)
    except UsageError:
        kind = type(example).__name__
        raise UsageError(f"an example is text, a path or a module, not {kind}") from None
    content = prepare(data, name)
    syntax = syntax_of(content, name, syntax_from)
    if content.startswith(BYTECODE_MAGIC):
        generic = syntax.read(content, name) if syntax else content
        module = parse_prepared(generic, name, new_context(), allow_unregistered=True)
        return Chunks(name, [str(module)], [])
    found = Chunks(name, [], [])
    for chunk in chunks_of(content.decode(errors="replace")):
        try:
            generic = syntax.read(chunk.encode(), name) if syntax else chunk.encode()
            stablehlo_syntax(generic, name)  # It loads the dialect.
            found.texts.append(generic.decode())
        except ParseError as error:
            found.errors.append(str(error))
    return found


def chunks_of(text: str) -> list[str]:
    """Splits at `// -----`. Each chunk is padded with blank lines, to keep its line numbers."""
    parts = re.split(r"(?m)^[ \t]*// -----.*$", text)
    lines = [0]
    for part in parts:
        lines.append(lines[-1] + part.count("\n"))
    return ["\n" * skipped + part for skipped, part in zip(lines, parts, strict=False)]


def programs_in(chunk: str, dialects: Container[str] = ()) -> list[str]:
    """A program for each function with a body. Unregistered ops stay only if of `dialects`."""
    module = parse(chunk)
    bodies = [one for one in top_level(module.operation, "func.func") if len(one.body.blocks)]
    texts = (
        _without_opaque_ops(_extract_function(str(module), symbol_of(function)), dialects)
        for function in bodies
    )
    return [text for text in texts if text]


def _extract_function(text: str, name: str) -> str:
    """The function `name`, renamed to `@main`, with the symbols that it needs."""
    module = parse(text)
    symbols = {symbol_of(op): op for op in module.body.operations if "sym_name" in op.attributes}
    attributes = module.operation.attributes
    named = re.findall(r"@(\w+)", " ".join(str(attributes[key]) for key in attributes))
    needed = [name, *(one for one in dict.fromkeys(named) if one in symbols and one != name)]
    for user in needed:
        mentioned = re.findall(
            r'@"?([\w$.]+)', symbols[user].operation.get_asm(assume_verified=True)
        )
        needed += [one for one in dict.fromkeys(mentioned) if one in symbols and one not in needed]
    for op in list(module.body.operations)[::-1]:
        if "sym_name" not in op.attributes or symbol_of(op) not in needed:
            op.erase()
    renamings = [] if name == ENTRY else [(ENTRY, f"{ENTRY}_"), (name, ENTRY)]
    for old, new in renamings:
        if old in needed:
            ir.SymbolTable.replace_all_symbol_uses(old, new, module.operation)
            ir.SymbolTable.set_symbol_name(symbols[old], new)
    if "sym_visibility" in symbols[name].attributes:
        del symbols[name].attributes["sym_visibility"]
    return str(module)


def _without_opaque_ops(text: str, dialects: Container[str]) -> str | None:
    """Replaces ops like "test.source" and "test.sink" with arguments and results."""
    program = Program(text)
    others = (
        op
        for op in program.non_terminators()
        if op.operation.name.partition(".")[0] not in dialects
    )
    opaque = [op for op in others if _is_opaque(op, program)]
    for op in opaque:
        for result in op.results:
            result.replace_all_uses_with(program.new_argument(result.type))
    consumed = [value for op in opaque for value in op.operands]
    available = program.available_at(program.last)
    observed = [value for value in consumed if value in available]
    program.set_results([*program.last.operands, *dict.fromkeys(observed)])
    for op in opaque:
        op.erase()
    closed = program.finish()
    return _extract_function(closed, ENTRY) if closed else None


def _is_opaque(op: ir.OpView, program: Program) -> bool:
    name = op.operation.name
    if name == "func.call":
        return not len(ir.SymbolTable(program.module.operation)[op.callee.value].regions[0].blocks)
    is_plain = not op.regions and not len(op.successors)
    return is_plain and not op.context.is_registered_operation(name)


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
