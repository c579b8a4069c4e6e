"""What the parsers of the subcommands share."""

import argparse
from contextlib import AbstractContextManager
from typing import NoReturn

from shapetools.errors import UsageError
from shapetools.passes.extensions import DIALECT_PLUGIN, FLAGS, IRDL, PASS_PLUGIN, Request


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str, epilog: str | None = None) -> None:
        super().__init__(
            f"shapetools {command}", description=description, epilog=epilog, allow_abbrev=False
        )

    def add_list(self, flag: str, metavar: str, help: str) -> None:
        """A flag that may be repeated."""
        self.add_argument(flag, action="append", default=[], metavar=metavar, help=help)

    def add_extension_flags(self) -> None:
        self.add_list(f"--{IRDL}", "FILE", "a dialect of your own, in IRDL")
        self.add_list(f"--{DIALECT_PLUGIN}", "FILE", "a dialect of your own, in C++")
        self.add_list(f"--{PASS_PLUGIN}", "FILE", "passes of your own, in C++")

    def add_loading_flags(self) -> None:
        self.add_extension_flags()
        self.add_argument(
            "--syntax-from", metavar="CMD", help="another project's mlir-opt, to read the input"
        )
        self.add_list("--load", "X", "patterns or passes, as for opt")
        self.add_list("-I", "DIR", "a folder for PDLL's includes")

    def add_lifting_flag(self) -> None:
        self.add_list("--lift-guard", "NAMES", "turn off these guards, or those on these rules")

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\n{self.format_usage().rstrip()}")


def lifting(flags: argparse.Namespace) -> AbstractContextManager[None]:
    from shapetools.upstream.guards import lift_guards  # `doctor` must run without the bridge.

    return lift_guards(*(name.strip() for names in flags.lift_guard for name in names.split(",")))


def load_extensions(flags: argparse.Namespace) -> None:
    for flag in FLAGS:
        for path in getattr(flags, flag.replace("-", "_")):
            Request(flag, path).load()
