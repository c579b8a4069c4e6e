"""Makes programs of the functions in lit files."""

import contextlib
import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from mlir import ir
from mlir.dialects import func

from shapetools.bridge import native
from shapetools.check.faults import without_location
from shapetools.check.programs import ENTRY, Program, printed, read
from shapetools.errors import ParseError, UsageError
from shapetools.ir.contexts import new_context
from shapetools.ir.edits import before, replace, symbol_of, top_level
from shapetools.ir.parser import Readable, content_of, parse, parse_prepared, prepare, syntax_of
from shapetools.ir.stablehlo import stablehlo_syntax
from shapetools.ir.syntax import BYTECODE_MAGIC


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
        return Chunks(name, [printed(module)], [])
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


def programs_in(chunk: str, keeps: Callable[[str], bool] = lambda dialect: False) -> list[str]:
    """A program for each function with a body. `keeps` picks the unregistered ops that stay."""
    return list(functions_in(chunk, keeps).values())


def functions_in(chunk: str, keeps: Callable[[str], bool] | None = None) -> dict[str, str]:
    """The same, by name. Without `keeps`, no op is replaced."""
    module = parse(chunk)
    while len(inner := list(module.body)) == 1 and inner[0].operation.name == "builtin.module":
        module = read(inner[0].operation.get_asm(use_local_scope=True))
    for op in list(module.body):
        _as_func(op, module)
    bodies = [one for one in top_level(module.operation, "func.func") if len(one.body.blocks)]
    text = printed(module)
    try:
        texts = {name: extract_function(text, name) for name in map(symbol_of, bodies)}
        closed = {x: _without_opaque_ops(one, keeps) if keeps else one for x, one in texts.items()}
        return {name: one for name, one in closed.items() if one}
    except ParseError as error:
        problem = without_location(str(error))
        raise ParseError(
            f"<text>: error: MLIR cannot read its own print of it: {problem}"
        ) from None


def _as_func(op: ir.OpView, module: ir.Module) -> None:
    """A function of another dialect, such as an `llvm.func`, if nothing calls it."""
    is_function = "function_type" in op.attributes and len(op.regions) == 1 and op.regions[0].blocks
    if not is_function or op.operation.name in ("func.func", "shape.func"):
        return
    ends = [block.operations[-1] for block in op.regions[0].blocks]
    returns = [end for end in ends if end.operation.name.endswith(".return")]
    mentions = re.findall(rf'@"?{re.escape(symbol_of(op))}(?![\w$.])', printed(module))
    if not returns or len(mentions) > 1:
        return
    inputs = op.regions[0].blocks[0].arguments.types
    type = ir.FunctionType.get(list(inputs), [value.type for value in returns[0].operands])
    for end in returns:
        with before(end):
            func.ReturnOp(list(end.operands))
        end.erase()
    function = native.rebuild_op(op, "func.func", [])
    function.attributes["function_type"] = ir.TypeAttr.get(type)
    op.erase()


def calls_in(chunk: str) -> list[Any]:
    """The arguments of its `// call:` lines, which a reproducer has."""
    calls = []
    for arguments in re.findall(r"(?m)^// call: (\[.*\]) -> ", chunk):
        with contextlib.suppress(ValueError):
            calls.append(json.loads(arguments))
    return calls


def extract_function(text: str, name: str) -> str:
    """The function `name`, renamed to `@main`, with the symbols that it needs."""
    module = read(text)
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
    return printed(module)


def _without_opaque_ops(text: str, keeps: Callable[[str], bool]) -> str | None:
    """Replaces ops like "test.source" and "test.sink" with arguments and results.

    Where one may run several times, or use a buffer, it becomes a call of an external function.
    """
    program = Program(text)
    opaque = [op for op in program.non_terminators() if _is_opaque(op, program, keeps)]
    if not opaque:
        return text
    is_straight = len(program.main.regions[0].blocks) == 1
    observed = list(program.last.operands)
    for op in opaque:
        has_buffers = any("memref<" in str(value.type) for value in op.operands)
        is_at_top = is_straight and op.operation.parent == program.main.operation
        if is_at_top and not has_buffers:
            observed += [value for value in dict.fromkeys(op.operands) if value not in observed]
            arguments = [program.new_argument(type) for type in op.results.types]
            observed = [dict(zip(op.results, arguments, strict=True)).get(x, x) for x in observed]
            program.set_results(observed)
            replace(op, arguments)
        elif op.operation.name != "func.call":
            _as_call(op, program.module)
            observed = list(program.last.operands)
    closed = program.finish()
    return extract_function(closed, ENTRY) if closed else None


def _is_opaque(op: ir.OpView, program: Program, keeps: Callable[[str], bool]) -> bool:
    name = op.operation.name
    if name == "func.call":
        return not len(ir.SymbolTable(program.module.operation)[op.callee.value].regions[0].blocks)
    is_plain = not op.regions and not len(op.successors)
    is_last = op == op.operation.block.operations[-1]  # It may be a terminator.
    if not is_plain or is_last or op.context.is_registered_operation(name):
        return False
    return not keeps(name.partition(".")[0])


def _as_call(op: ir.OpView, module: ir.Module) -> None:
    type = ir.FunctionType.get([value.type for value in op.operands], op.results.types)
    name = re.sub(r"\W", "_", op.operation.name)
    callee = func.FuncOp(name, type, visibility="private")
    ir.SymbolTable(module.operation).insert(callee)
    with before(op):
        replace(op, list(func.CallOp(callee, list(op.operands)).results))
