"""`shapetools opt` where MLIR does not read or print by itself: Python then has each chunk."""

import re
import sys
from collections.abc import Callable, Iterator

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import ParseError, PlacedError
from shapetools.ir.parser import parse_generic, parse_prepared
from shapetools.ir.syntax import BYTECODE_MAGIC, Printing, Syntax
from shapetools.passes.opt import run_opt


def printing_for(content: bytes, *, as_text: bool) -> Printing:
    """What the flags ask for. Otherwise, bytecode stays bytecode."""
    settings = native.opt_settings()
    printing = Printing(**settings["printing"], bytecode_version=settings["bytecode_version"])
    stays = content.startswith(BYTECODE_MAGIC) and not (as_text or printing.print_generic_op_form)
    return printing._replace(as_bytecode=settings["emits_bytecode"] or stays)


def run_opt_by_chunk(
    content: bytes,
    name: str,
    syntax: Syntax | None,
    printing: Printing,
    show: Callable[[ir.Module], bytes],
) -> tuple[bytes, bool]:
    """Gives what `show` makes of each chunk's result, and whether every chunk succeeded."""
    settings, outputs = native.opt_settings(), list[bytes | None]()
    chunks = list(_chunks_of(content, settings["input_marker"].encode()))
    for chunk in chunks:
        try:
            output = _result_of(chunk, name, syntax, printing)
            if output:
                output = show(parse_prepared(output, name, None, allow_unregistered=True))
                output = output if printing.as_bytecode else output.rstrip(b"\n") + b"\n\n"
            outputs.append(output)
        except (ParseError, PlacedError) as error:
            if len(chunks) == 1:
                raise
            print(error, file=sys.stderr)  # As mlir-opt does, it goes on with the next chunk.
            outputs.append(None)
    marker = settings["output_marker"].encode()
    separator = marker + b"\n" if marker else b""
    return separator.join(output or b"" for output in outputs), None not in outputs


def _chunks_of(content: bytes, marker: bytes) -> Iterator[bytes]:
    """Each keeps its line numbers."""
    is_split = marker and not content.startswith(BYTECODE_MAGIC)
    skipped = 0
    for part in re.split(re.escape(marker) + b"-*", content) if is_split else [content]:
        yield b"\n" * skipped + part
        skipped += part.count(b"\n")


def _result_of(chunk: bytes, name: str, syntax: Syntax | None, printing: Printing) -> bytes | None:
    """As bytecode. It is empty if the chunk fails as `--verify-diagnostics` expects."""
    if syntax is None:
        return run_opt(chunk, name, is_intermediate=True)
    shows_locations = printing.enable_debug_info or printing.as_bytecode
    generic = syntax.read(chunk, name, keep_locations=shows_locations)
    # Only here can a mistake in the generic form be traced to the user's file.
    parse_generic(generic, name, allow_unregistered=True)
    if native.opt_settings()["verifies_diagnostics"]:
        # MLIR looks for the expectations in its own input, by line.
        generic = re.sub(rb"(?m)^.*?(?=// *expected-|$)", b"", chunk) + b"\n" + generic
    else:
        name += " in generic form"  # Under the file's name, MLIR would quote from this text.
    tolerates = syntax.allows_unregistered
    return run_opt(generic, name, allow_unregistered=tolerates, is_intermediate=True)
