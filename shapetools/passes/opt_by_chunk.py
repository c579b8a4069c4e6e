"""`shapetools opt` on another project's syntax: to generic form, through the passes, and back."""

import re
import sys
from collections.abc import Iterator

from shapetools.bridge import native
from shapetools.errors import ParseError, PlacedError
from shapetools.passes.opt import run_opt
from shapetools.source.reading import parse_generic, parse_prepared
from shapetools.source.syntax import BYTECODE_MAGIC, GENERIC, Printing, Syntax


def run_foreign_opt(
    content: bytes, name: str, syntax: Syntax, *, as_text: bool
) -> tuple[bytes, bool]:
    """Gives the output in the input's form, and whether every chunk succeeded."""
    settings = native.opt_settings()
    printing = Printing(**settings["printing"], bytecode_version=settings["bytecode_version"])
    stays_bytecode = content.startswith(BYTECODE_MAGIC) and not printing.print_generic_op_form
    if settings["emits_bytecode"] or (stays_bytecode and not as_text):
        printing = printing._replace(as_bytecode=True)

    outputs = []
    for chunk in _chunks_of(content, settings["input_marker"].encode()):
        try:
            outputs.append(_process(chunk, name, syntax, printing))
        except (ParseError, PlacedError) as error:
            if len(chunk) == len(content):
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


def _process(chunk: bytes, name: str, syntax: Syntax, printing: Printing) -> bytes | None:
    shows_locations = printing.enable_debug_info or printing.as_bytecode
    generic = syntax.read(chunk, name, keep_locations=shows_locations)
    # Only here can a mistake in the generic form be traced to the user's file.
    parse_generic(generic, name, allow_unregistered=True)
    if native.opt_settings()["verifies_diagnostics"]:
        # MLIR looks for the expectations in its own input, by line.
        generic = re.sub(rb"(?m)^.*?(?=// *expected-|$)", b"", chunk) + b"\n" + generic
    else:
        name += " in generic form"  # Under its own name, MLIR would quote from this text.
    result = run_opt(
        generic, name, allow_unregistered=syntax.allows_unregistered, is_intermediate=True
    )
    if not result:
        return result
    module = parse_prepared(result, name, None, allow_unregistered=True)
    output = syntax.write(GENERIC.apply_to(module.operation), printing)
    return output if printing.as_bytecode else output.rstrip(b"\n") + b"\n\n"
