"""`shapetools run`."""

from shapetools.bridge import native
from shapetools.cli.compile_flags import CompileParser, options_of, pipeline_of, source_of
from shapetools.cli.parser import lifting
from shapetools.errors import ShapetoolsError
from shapetools.runtime.compilation import Compilation
from shapetools.runtime.exchange import (
    from_json,
    from_npz,
    parse_json,
    read_npz,
    to_json,
    write_npz,
)
from shapetools.runtime.externals import flush_output
from shapetools.runtime.program import Program, check_arguments
from shapetools.runtime.stages import check_options
from shapetools.system.output import Output, check_writable
from shapetools.system.progress import Progress
from shapetools.system.signals import interruptible_cpp


def run(arguments: list[str]) -> int:
    parser = CompileParser(
        "run", "Compile a function, call it, and print its results as JSON.", None
    )
    given = parser.add_mutually_exclusive_group()
    given.add_argument("--args", default="[]", metavar="JSON", help="a list of the arguments")
    given.add_argument("--input", metavar="IN.npz", help="the arguments, as in0, in1, ...")
    parser.add_argument("--output", metavar="OUT.npz", help="write the results, as out0, ...")
    flags = parser.parse_args(arguments)
    pipeline = pipeline_of(flags)
    if flags.print_pipeline:
        print(pipeline)
        return 0

    # All that can be found wrong before a long compilation, is.
    options = options_of(flags, pipeline)
    threads = options.pop("threads")
    check_options(flags.target, flags.opt_level, threads)
    with lifting(flags):
        compilation = Compilation(source_of(flags), **options)
    signature = compilation.signature
    if flags.input:
        values = from_npz(read_npz(flags.input), signature)
    else:
        values = from_json(parse_json(flags.args), signature)
    check_arguments(signature, values)
    if flags.target == "gpu" and (problem := native.cuda_problem()):
        raise ShapetoolsError(f"{problem}; --target gpu-emulated needs none")
    if flags.output:
        check_writable([Output(flags.output, b"", is_named=True)])

    with lifting(flags), interruptible_cpp():
        with Progress() as progress:
            program = Program(compilation.lower(progress), flags.target, flags.opt_level, threads)
        try:
            returned = program(*values)
        finally:
            flush_output()
    results = [returned] if len(signature.results) == 1 else returned or []
    if flags.output:
        write_npz(flags.output, results)
    else:
        print(to_json(results))
    return 0
