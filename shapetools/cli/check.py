"""`shapetools check`."""

import argparse
import os
import sys

from shapetools.check.api import MAX_SECONDS, MIN_SECONDS, check_rewrites, doubts_of
from shapetools.check.report import ReportError
from shapetools.cli.parser import Parser
from shapetools.cli.passes_under_test import add_flags, example_at, run_with_passes, selection_of
from shapetools.passes.opt import INTERRUPTED

_INCONCLUSIVE = 3


def _parser() -> Parser:
    parser = Parser(
        "check",
        "Look for an input that the loaded patterns, or the named passes, get wrong.",
        epilog="Any other flag names a pass, as for `shapetools opt`: --canonicalize, say.",
    )
    add = parser.add_argument
    usual = f"default: {MIN_SECONDS:g}, and up to {MAX_SECONDS:g} while evidence is missing"
    add_flags(parser)
    add("--lower-with", metavar="P", help="passes that lower your own ops, for executing them")
    parser.add_list("--input", "IN.npz", "compare an example on these arguments too")
    add("--time", type=float, metavar="SECONDS", help=f"the CPU time of each job ({usual})")
    add("--programs", type=int, metavar="N", help="try so many programs")
    add("--max-findings", type=int, metavar="N", help="stop once there are so many")
    add("--as-is", action="store_true", help="try the examples, and no mutation")
    add("--report", metavar="DIR", help="write a lit test for each finding there")
    add("--json", action="store_true", help="print the verdict, findings and coverage as JSON")
    add("--strict", action="store_true", help=f"exit with {_INCONCLUSIVE} if inconclusive")
    return parser


def run(arguments: list[str]) -> int:
    return run_with_passes(_parser(), arguments, _check)


def _check(flags: argparse.Namespace, pipeline: str) -> int:
    try:
        result = check_rewrites(
            list(map(example_at, flags.files)),
            pipeline=pipeline,
            lower_with=flags.lower_with,
            seconds=flags.time,
            programs=flags.programs,
            max_findings=flags.max_findings,
            as_is=flags.as_is,
            inputs=flags.input,
            report=flags.report and os.path.abspath(flags.report),
            **selection_of(flags),
        )
    except ReportError as error:
        print(error.result.to_json() if flags.json else error.result, flush=True)
        raise
    print(result.to_json() if flags.json else result, flush=True)
    if result.was_interrupted:
        return INTERRUPTED
    if result.verdict == "inconclusive":
        severity = "error" if flags.strict else "warning"
        print(f"shapetools: {severity}: {doubts_of(result)}", file=sys.stderr)
        return _INCONCLUSIVE if flags.strict else 0
    return int(bool(result.findings))
