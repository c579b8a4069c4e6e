"""Picks the subcommand, and turns errors into messages and exit statuses."""

import importlib
import signal
import sys

import shapetools
from shapetools.cli.standard_output import checked_standard_output
from shapetools.errors import ParseError, PlacedError, ShapetoolsError, UsageError, suggestion
from shapetools.ir.diagnostics import users_traceback
from shapetools.passes.opt import INTERRUPTED
from shapetools.system.signals import die_of

_COMMANDS = {
    "opt": "mlir-opt, with Python patterns and passes inside",
    "check": "look for an input that a pattern or a pass gets wrong",
    "prove": "prove a pattern or a pass for all inputs, or find a counterexample",
    "ship": "translate patterns to C++, with a test, a plugin and a patch",
    "check-lines": "write a lit test's CHECK lines",
    "run": "compile a function and call it",
    "compile": "compile a function to MLIR, LLVM IR, PTX or a shared library",
    "doctor": "say which MLIR, compilers and GPU were found, and how to get what is missing",
}
_FAILED, _WRONG_USAGE = 1, 2


def main() -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        with checked_standard_output():
            return _run(sys.argv[1:])
    except BrokenPipeError:
        die_of(signal.SIGPIPE)
    except KeyboardInterrupt:
        print("shapetools: interrupted", file=sys.stderr)
        return INTERRUPTED
    except ShapetoolsError as error:
        has_place = isinstance(error, ParseError) or (
            isinstance(error, PlacedError) and error.place
        )
        print(error if has_place else f"shapetools: error: {error}", file=sys.stderr)
        if error.__cause__:
            print(users_traceback(error.__cause__), end="", file=sys.stderr)
        return _WRONG_USAGE if isinstance(error, UsageError) else _FAILED


def _run(arguments: list[str]) -> int:
    if not arguments:
        print(_usage(), file=sys.stderr)
        return _WRONG_USAGE
    command = arguments[0]
    if command in ("-h", "-help", "--help"):
        print(_usage())
        return 0
    if command in ("-version", "--version"):
        print(f"shapetools {shapetools.__version__}")
        return 0
    if command not in _COMMANDS:
        raise UsageError(
            f"there is no command '{command}'{suggestion(command, _COMMANDS)}\n{_usage()}"
        )
    status: int = importlib.import_module(f"shapetools.cli.{command.replace('-', '_')}").run(
        arguments[1:]
    )
    return status


def _usage() -> str:
    commands = "".join(f"\n  {name:<13}{summary}" for name, summary in _COMMANDS.items())
    return f"usage: shapetools COMMAND [--help] ...\n\ncommands:{commands}"
