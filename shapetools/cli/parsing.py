"""What the parsers of the subcommands share."""

import argparse
from typing import NoReturn

from shapetools.errors import UsageError


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str, epilog: str | None = None) -> None:
        super().__init__(
            f"shapetools {command}", description=description, epilog=epilog, allow_abbrev=False
        )

    def add_list(self, flag: str, metavar: str, help: str) -> None:
        """A flag that may be repeated."""
        self.add_argument(flag, action="append", default=[], metavar=metavar, help=help)

    def add_loading_flags(self) -> None:
        self.add_list("--load", "X", "patterns or passes, as for opt")
        self.add_list("-I", "DIR", "a folder for PDLL's includes")

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\n{self.format_usage().rstrip()}")
