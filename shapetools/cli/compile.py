"""`shapetools compile`."""

from typing import get_args

from shapetools.cli.compile_flags import CompileParser, options_of, pipeline_of, source_of
from shapetools.cli.parser import lifting
from shapetools.errors import UsageError
from shapetools.runtime.emit import Format, emit
from shapetools.runtime.gpu.chips import DEFAULT_CHIP
from shapetools.system.signals import interruptible_cpp


def run(arguments: list[str]) -> int:
    parser = CompileParser("compile", "Compile a function ahead of time.", DEFAULT_CHIP)
    parser.add_argument("--emit", default="mlir", choices=get_args(Format), help="(default: mlir)")
    parser.add_argument(
        "--cpu", metavar="NAME", help="the oldest CPU to run on, or native (default: any)"
    )
    parser.add_argument("--stop-after", metavar="STAGE", help="give the IR after this stage")
    parser.add_argument("-o", default="-", metavar="OUT", help="(default: standard output)")
    flags = parser.parse_args(arguments)
    pipeline = pipeline_of(flags)
    if flags.stop_after is not None:
        pipeline, whole = pipeline.stop_after(flags.stop_after), pipeline
        if flags.emit != "mlir" and pipeline != whole:
            raise UsageError(f"--emit {flags.emit} needs every stage; --stop-after gives MLIR")
    if flags.print_pipeline:
        print(pipeline)
        return 0
    output = None if flags.o == "-" else flags.o
    options = options_of(flags, pipeline)
    source = source_of(flags)
    with lifting(flags), interruptible_cpp():
        text = emit(source, flags.emit, output, cpu=flags.cpu, **options)
    print(text or "", end="")
    return 0
