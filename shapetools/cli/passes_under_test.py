"""The flags with which `check` and `prove` are told their examples, patterns and passes."""

import argparse
import difflib
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from shapetools.cli.parser import Parser, lifting, load_extensions
from shapetools.errors import UsageError


def add_flags(parser: Parser) -> None:
    add = parser.add_argument
    add("files", metavar="FILE", nargs="*", help="lit files to mutate, or - for standard input")
    parser.add_loading_flags()
    parser.add_lifting_flag()
    parser.add_list("--only", "NAMES", "of the loaded patterns, only these")
    add("--pass-pipeline", metavar="P", help="the passes under test")
    add("--tool", metavar="CMD", help="run the passes in this program, which is like mlir-opt")
    add("--seed", type=int, default=0, metavar="N")
    add("--jobs", type=int, metavar="N", help="(default: one for each CPU)")


def selection_of(flags: argparse.Namespace) -> dict[str, Any]:
    """Those flags, as keyword arguments."""
    only = [name.strip() for names in flags.only for name in names.split(",")]
    same = {name: getattr(flags, name) for name in ("load", "seed", "jobs", "syntax_from", "tool")}
    return {"include_dirs": flags.I, "only": only, **same}


def example_at(file: str) -> bytes | Path:
    return sys.stdin.buffer.read() if file == "-" else Path(file)


def run_with_passes(
    parser: Parser, arguments: list[str], command: Callable[[argparse.Namespace, str], int]
) -> int:
    """Any flag that the parser does not know names a pass. `command` is given the pipeline."""
    known = set(parser._option_string_actions)
    # argparse would take a pass with a space in its options for a file.
    named = [one for one in arguments if _is_pass(one, known)]
    flags = parser.parse_intermixed_args([one for one in arguments if one not in named])
    if named and flags.pass_pipeline:
        raise UsageError(f"--pass-pipeline cannot be combined with {named[0]}")
    load_extensions(flags)
    passes = (one.lstrip("-").partition("=") for one in named)
    listed = ",".join(f"{name}{{{options}}}" if options else name for name, _, options in passes)
    with lifting(flags):
        try:
            return command(flags, flags.pass_pipeline or listed)
        except UsageError as error:
            # It may be a slip for one of our flags.
            unknown = re.fullmatch(r"there is no pass '([^']*)'.*", str(error))
            close = unknown and difflib.get_close_matches(f"--{unknown[1]}", known, 1, 0.85)
            if not unknown or not close:
                raise
            message = f"there is no flag or pass '--{unknown[1]}'; did you mean '{close[0]}'?"
            raise UsageError(message) from None


def _is_pass(argument: str, known: set[str]) -> bool:
    name = argument.partition("=")[0]
    return name.lstrip("-")[:1].isalpha() and name[0] == "-" and not {name, name[:2]} & known
