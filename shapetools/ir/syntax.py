"""Another project's syntax. That project turns it into MLIR's generic form, and back."""

import io
import os
import sys
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from mlir import ir

from shapetools.errors import ParseError, ShapetoolsError, UsageError

BYTECODE_MAGIC = b"ML\xefR"


class Printing(NamedTuple):
    """How to write IR. The first five are the keywords of the bindings' `get_asm`."""

    print_generic_op_form: bool = False
    enable_debug_info: bool = False
    use_local_scope: bool = False
    large_elements_limit: int | None = None
    large_resource_limit: int | None = None
    as_bytecode: bool = False
    bytecode_version: int | None = None

    def apply_to(self, op: Any) -> bytes:
        """For an op of any project's bindings."""
        if self.as_bytecode:
            op.write_bytecode(file := io.BytesIO(), self.bytecode_version)
            return file.getvalue()
        keywords = dict(zip(self._fields[:5], self, strict=False))
        return bytes(op.get_asm(binary=True, **keywords))


GENERIC = Printing(print_generic_op_form=True, enable_debug_info=True)
"""What every project reads, and loses nothing."""


class Syntax(ABC):
    allows_unregistered = False
    """Whether the generic form may have dialects that are unknown here."""

    @abstractmethod
    def read(self, content: bytes, name: str, *, keep_locations: bool = False) -> bytes:
        """The generic form, in which each op's location names its place in the file.

        With `keep_locations`, one that is written in the file stays exactly as it is.
        """

    @abstractmethod
    def write(self, generic: bytes, printing: Printing) -> bytes: ...


def renamed(generic: bytes, old: str, new: str) -> bytes:
    """With another file's name in the locations."""
    with ir.Context():
        quoted = str(ir.StringAttr.get(os.fsencode(new)))
    return generic.replace(f'loc("{old}":'.encode(), f"loc({quoted}:".encode())


def words_of(command: str) -> list[str]:
    import shlex

    try:
        return shlex.split(command)
    except ValueError as error:
        raise UsageError(f"the command {command!r} cannot be split: {error}") from None


class ToolSyntax(Syntax):
    """That of any program with the flags of mlir-opt."""

    allows_unregistered = True

    def __init__(self, command: str) -> None:
        self._words = words_of(command) if isinstance(command, str) else []
        if not self._words:
            raise UsageError(f'the syntax comes from a command such as "my-opt", not {command!r}')

    def read(self, content: bytes, name: str, *, keep_locations: bool = False) -> bytes:
        try:
            return renamed(self._run(content, GENERIC), "<stdin>", name)
        except ParseError as error:
            said = str(error).replace("<stdin>:", f"{name}:")
            raise ParseError(f"{said}\nnote: '{self._words[0]}' cannot read {name}") from None

    def write(self, generic: bytes, printing: Printing) -> bytes:
        try:
            return self._run(generic, printing)
        except ParseError as error:
            raise ShapetoolsError(f"'{self._words[0]}' refuses the result:\n{error}") from None

    def _run(self, content: bytes, printing: Printing) -> bytes:
        from shapetools.system.processes import run_program

        wanted = {
            "allow-unregistered-dialect": True,
            "mlir-print-op-generic": printing.print_generic_op_form,
            "mlir-print-debuginfo": printing.enable_debug_info,
            "mlir-print-local-scope": printing.use_local_scope,
            "mlir-elide-elementsattrs-if-larger": printing.large_elements_limit,
            "mlir-elide-resource-strings-if-larger": printing.large_resource_limit,
            "emit-bytecode": printing.as_bytecode,
            "emit-bytecode-version": printing.bytecode_version,
        }
        # An older LLVM refuses a flag that is given twice.
        given = {word.lstrip("-").partition("=")[0] for word in self._words}
        flags = [
            f"--{flag}" if value is True else f"--{flag}={value}"
            for flag, value in wanted.items()
            if value is not None and value is not False and flag not in given
        ]
        program = self._words[0]
        try:
            done = run_program([*self._words, *flags], input=content)
        except OSError as error:
            raise UsageError(f"cannot run '{program}' for its syntax: {error.strerror}") from None
        said = done.stderr.decode(errors="replace").rstrip()
        if done.returncode:
            raise ParseError(said or f"error: '{program}' ended with status {done.returncode}")
        if not done.stdout.strip():
            raise UsageError(f"'{program}' printed no IR; it must write to standard output")
        if said:
            print(said, file=sys.stderr)
        return bytes(done.stdout)
