"""`shapetools check-lines`."""

import sys
from pathlib import Path

from shapetools.cli.parser import Parser
from shapetools.errors import UsageError
from shapetools.filecheck import updated_test
from shapetools.system.output import write_file


def run(arguments: list[str]) -> int:
    parser = Parser("check-lines", "Write a lit test's CHECK lines from what its RUN lines print.")
    parser.add_argument("file", metavar="FILE", help="a lit test")
    destination = parser.add_mutually_exclusive_group()
    destination.add_argument("-o", default="-", metavar="OUT", help="(default: standard output)")
    destination.add_argument("-i", action="store_true", help="rewrite FILE in place")
    flags = parser.parse_args(arguments)
    if flags.file == "-":
        raise UsageError("check-lines needs a file, since RUN lines name it with %s")
    content = updated_test(Path(flags.file))
    if flags.i or flags.o != "-":
        write_file(flags.file if flags.i else flags.o, content)
    else:
        sys.stdout.buffer.write(content)
    return 0
