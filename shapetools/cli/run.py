"""`shapetools run`."""

from shapetools.bridge import native
from shapetools.cli.compile_flags import CompileParser, module_of, options_of, pipeline_of
from shapetools.cli.parser import lifting
from shapetools.errors import ShapetoolsError
from shapetools.runtime.exchange import (
    from_json,
    from_npz,
    parse_json,
    read_npz,
    to_json,
    write_npz,
)
from shapetools.runtime.externals import flush_output
from shapetools.runtime.program import check_arguments, compile
from shapetools.runtime.signature import find_entry, signature_of
from shapetools.system.output import Output, check_writable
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
    options, module = options_of(flags, pipeline), module_of(flags)
    signature = signature_of(find_entry(module.operation, flags.entry))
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
        program = compile(module, **options)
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
