"""`shapetools check`."""

import argparse
import difflib
import os
import re
import sys
from pathlib import Path

from shapetools.check.api import MAX_SECONDS, MIN_SECONDS, check_rewrites, doubts_of
from shapetools.check.report import ReportError
from shapetools.cli.parser import Parser, lifting, load_extensions
from shapetools.errors import UsageError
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
    add("files", metavar="FILE", nargs="*", help="lit files to mutate, or - for standard input")
    parser.add_loading_flags()
    parser.add_lifting_flag()
    parser.add_list("--only", "NAMES", "of the loaded patterns, only these")
    add("--pass-pipeline", metavar="P", help="the passes to check")
    add("--lower-with", metavar="P", help="passes that lower your own ops, for executing them")
    add("--tool", metavar="CMD", help="run the passes in this program, which is like mlir-opt")
    parser.add_list("--input", "IN.npz", "compare an example on these arguments too")
    add("--seed", type=int, default=0, metavar="N")
    add("--time", type=float, metavar="SECONDS", help=f"the CPU time of each job ({usual})")
    add("--programs", type=int, metavar="N", help="try so many programs")
    add("--max-findings", type=int, metavar="N", help="stop once there are so many")
    add("--as-is", action="store_true", help="try the examples, and no mutation")
    add("--jobs", type=int, metavar="N", help="(default: one for each CPU)")
    add("--report", metavar="DIR", help="write a lit test for each finding there")
    add("--json", action="store_true", help="print the verdict, findings and coverage as JSON")
    add("--strict", action="store_true", help=f"exit with {_INCONCLUSIVE} if inconclusive")
    return parser


def run(arguments: list[str]) -> int:
    parser = _parser()
    known = set(parser._option_string_actions)
    # argparse would take a pass with a space in its options for a file.
    named = [one for one in arguments if _is_pass(one, known)]
    flags = parser.parse_intermixed_args([one for one in arguments if one not in named])
    if named and flags.pass_pipeline:
        raise UsageError(f"--pass-pipeline cannot be combined with {named[0]}")
    load_extensions(flags)
    with lifting(flags):
        try:
            return _check(flags, named)
        except UsageError as error:
            # Any unknown flag is taken for a pass, and may be a slip for one of ours.
            unknown = re.fullmatch(r"there is no pass '([^']*)'.*", str(error))
            close = unknown and difflib.get_close_matches(f"--{unknown[1]}", known, 1, 0.85)
            if not unknown or not close:
                raise
            message = f"there is no flag or pass '--{unknown[1]}'; did you mean '{close[0]}'?"
            raise UsageError(message) from None


def _check(flags: argparse.Namespace, named: list[str]) -> int:
    passes = (one.lstrip("-").partition("=") for one in named)
    try:
        result = check_rewrites(
            [sys.stdin.buffer.read() if file == "-" else Path(file) for file in flags.files],
            pipeline=flags.pass_pipeline
            or ",".join(_as_text(name, options) for name, _, options in passes),
            lower_with=flags.lower_with,
            load=flags.load,
            include_dirs=flags.I,
            only=[name.strip() for names in flags.only for name in names.split(",")],
            seed=flags.seed,
            seconds=flags.time,
            programs=flags.programs,
            max_findings=flags.max_findings,
            as_is=flags.as_is,
            jobs=flags.jobs,
            syntax_from=flags.syntax_from,
            tool=flags.tool,
            inputs=flags.input,
            report=flags.report and os.path.abspath(flags.report),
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


def _is_pass(argument: str, known: set[str]) -> bool:
    name = argument.partition("=")[0]
    return name.lstrip("-")[:1].isalpha() and name[0] == "-" and not {name, name[:2]} & known


def _as_text(name: str, options: str) -> str:
    return f"{name}{{{options}}}" if options else name
