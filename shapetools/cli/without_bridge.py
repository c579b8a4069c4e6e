"""What the command does if the package cannot be imported, for want of its MLIR."""

import os
import sys


def exit_if_command(error: ImportError) -> None:
    """`doctor` runs all the same, and any other subcommand gets the message without a traceback."""
    started = sys.orig_argv[-len(sys.argv)] if sys.argv[0] == "-m" else sys.argv[0]
    if os.path.basename(started).removeprefix("-m") != "shapetools":
        return
    if sys.argv[1:] != ["doctor"]:
        sys.exit(f"shapetools: error: {error}")
    from shapetools.cli.doctor import run

    sys.exit(run([]))
