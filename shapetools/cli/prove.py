"""`shapetools prove`."""

import argparse
import os
from typing import Any

from shapetools.check.api import configuration_of
from shapetools.check.findings import CheckResult
from shapetools.check.report import write_report
from shapetools.cli.parser import Parser
from shapetools.cli.passes_under_test import add_flags, example_at, run_with_passes, selection_of
from shapetools.errors import UsageError
from shapetools.prove.api import BOUND, SECONDS, prove_refinement, prove_rewrites
from shapetools.prove.results import ProofResult


def _parser() -> Parser:
    parser = Parser(
        "prove",
        "Prove the loaded patterns, or the named passes, or find a counterexample.",
        epilog="Any other flag names a pass, as for `shapetools opt`: --canonicalize, say.",
    )
    add = parser.add_argument
    add_flags(parser)
    add("--before", metavar="A", help="instead, prove that --after may take the place of this file")
    add("--after", metavar="B")
    add(
        "--time", type=float, default=SECONDS, metavar="SECONDS", help="for each rule (default: 15)"
    )
    add(
        "--bound",
        type=int,
        default=BOUND,
        metavar="N",
        help=f"unroll loops so often (default: {BOUND})",
    )
    add(
        "--programs",
        type=int,
        metavar="N",
        help="search so many mutations",
    )
    add("--as-is", action="store_true", help="take the examples, and no other form")
    add("--report", metavar="DIR", help="write a lit test for each counterexample there")
    add("--smtlib", metavar="DIR", help="write each query there")
    add("--json", action="store_true", help="print the verdicts and claims as JSON")
    return parser


def run(arguments: list[str]) -> int:
    return run_with_passes(_parser(), arguments, _prove)


def _prove(flags: argparse.Namespace, pipeline: str) -> int:
    options = {"seconds": flags.time, "bound": flags.bound, "smtlib": flags.smtlib}
    report = flags.report and os.path.abspath(flags.report)
    if flags.before is None and flags.after is None:
        options |= selection_of(flags) | {"programs": flags.programs, "as_is": flags.as_is}
        result = prove_rewrites(
            map(example_at, flags.files), pipeline=pipeline, report=report, **options
        )
    else:
        result = _prove_pair(flags, pipeline, options)
        if report:
            write_report(CheckResult(result.counterexamples), configuration_of(), report)
    print(result.to_json() if flags.json else result, flush=True)
    return int(bool(result.counterexamples))


def _prove_pair(flags: argparse.Namespace, pipeline: str, options: dict[str, Any]) -> ProofResult:
    if flags.before is None or flags.after is None:
        raise UsageError("--before and --after go together")
    if flags.files or flags.load or flags.tool or pipeline:
        raise UsageError("--before and --after take no other file, pattern or pass")
    sides = example_at(flags.before), example_at(flags.after)
    return prove_refinement(*sides, jobs=flags.jobs, syntax_from=flags.syntax_from, **options)
