"""The flags that `shapetools run` and `shapetools compile` share."""

import argparse
import sys
from pathlib import Path
from typing import Any, get_args

from shapetools.cli.parser import Parser, load_extensions
from shapetools.errors import UsageError
from shapetools.ir.parser import parse
from shapetools.passes.loader import load_all, load_plugins
from shapetools.passes.registry import registered
from shapetools.runtime.gpu.chips import chip_to_run_on
from shapetools.runtime.lowering import Input, input_of
from shapetools.runtime.pipeline import Pipeline
from shapetools.runtime.stages import Target, default_pipeline


class CompileParser(Parser):
    def __init__(self, command: str, description: str, chip: str | None) -> None:
        super().__init__(command, description)
        add = self.add_argument
        add("file", metavar="FILE", nargs="?", help="the IR, or - for standard input")
        add("--entry", default="main", metavar="NAME", help="the function (default: main)")
        add("--target", default="cpu", choices=get_args(Target))
        add(
            "--chip", default=chip, help=f"the oldest GPU to run on (default: {chip or 'this one'})"
        )
        add("--opt-level", default=2, type=int, choices=range(4), help="0 does not optimize")
        add("--threads", type=int, metavar="N", help="at most so many (default: one for each CPU)")
        self.add_list("--shared-libs", "A.so,B.so", "what defines the functions without a body")
        self.add_loading_flags()
        self.add_lifting_flag()
        add = self.add_argument_group("the pipeline").add_argument
        add("--print-pipeline", action="store_true", help="print the stages, and exit")
        for edit, does in (("replace", "in place of its own"), ("extend", "after its own")):
            add(
                f"--{edit}-stage",
                action="append",
                dest="edits",
                type=f"{edit} {{}}".format,
                metavar="STAGE=PASSES",
                help=f"run these passes in a stage, {does}",
            )


def pipeline_of(flags: argparse.Namespace) -> Pipeline:
    chip = chip_to_run_on(flags.target) if flags.chip is None else flags.chip
    pipeline = default_pipeline(flags.target, opt_level=flags.opt_level, chip=chip)
    for request in flags.edits or ():
        edit, _, text = request.partition(" ")
        stage, equals, passes = text.partition("=")
        if not equals:
            raise UsageError(f"--{edit}-stage takes STAGE=PASSES, such as simplify=cse")
        pipeline = getattr(pipeline, edit)(stage, passes)
    return pipeline


def options_of(flags: argparse.Namespace, pipeline: Pipeline) -> dict[str, Any]:
    """The keywords for `compile` or `emit`. It loads the dialects, so it comes before parsing."""
    load_extensions(flags)
    load_plugins()
    return {
        "target": flags.target,
        "entry": flags.entry,
        "opt_level": flags.opt_level,
        "threads": flags.threads,
        "pipeline": pipeline,
        "patterns": load_all(flags.load, flags.I, lambda: len(registered)).patterns,
        "shared_libs": [path for paths in flags.shared_libs for path in paths.split(",") if path],
    }


def source_of(flags: argparse.Namespace) -> Input:
    if flags.file is None:
        raise UsageError("name a file of IR, or - for standard input")
    is_piped = flags.file == "-" and sys.stdin is not None
    source = sys.stdin.buffer.read() if is_piped else Path(flags.file)
    if flags.syntax_from is None:
        return input_of(source)
    return input_of(parse(source, syntax_from=flags.syntax_from))
