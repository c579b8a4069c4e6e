"""Writes the findings as a lit suite."""

import math
import os
import re
import sys
from collections import Counter
from functools import partial

from shapetools.check import tasks
from shapetools.check.cases import Case
from shapetools.check.comparison import QUICK
from shapetools.check.configuration import Configuration
from shapetools.check.examples import calls_in
from shapetools.check.findings import CheckResult, Finding, lit_test
from shapetools.check.sandbox import WorkerBug
from shapetools.errors import ShapetoolsError, UsageError
from shapetools.system.output import Output, check_writable, write_files

_LIT_CONFIGURATION = b"import shapetools\n\nshapetools.configure_lit(config)\n"


class ReportError(ShapetoolsError):
    """The report cannot be written. `result` has the findings."""

    result: CheckResult


class _NoFolder(ReportError, UsageError):
    pass


def write_report(result: CheckResult, configuration: Configuration, folder: str) -> None:
    """Sets the `reproducer` of each finding to its test's path. Earlier tests are not removed."""
    if not result.findings:
        return
    counts = Counter[str]()
    tests = []
    for finding in result.findings:
        stem = re.sub(r"\W+", "-", f"{finding.pattern[:80]} {finding.kind}", flags=re.ASCII)
        counts[stem] += 1
        name = stem if counts[stem] == 1 else f"{stem}-{counts[stem]}"
        path = os.path.join(folder, f"{name}.mlir")
        is_unedited = partial(_is_unedited, result, configuration, finding)
        tests.append(Output(path, finding.reproducer.encode(), is_unstamped_output=is_unedited))
    lit_config = Output(os.path.join(folder, "lit.cfg.py"), _LIT_CONFIGURATION)
    has_lit_config = os.path.isfile(lit_config.path)
    try:
        write_files(tests if has_lit_config else [*tests, lit_config])
    except ShapetoolsError as cause:
        error = (ReportError if os.path.isdir(folder) else _NoFolder)(str(cause))
        error.result = result
        error.add_note(str(result))
        raise error from None
    for finding, test in zip(result.findings, tests, strict=True):
        finding.reproducer = test.path
    if has_lit_config and not _is_generated(lit_config):
        note = (
            f"kept your '{lit_config.path}'; the tests need shapetools.configure_lit(config) in it"
        )
        print(f"shapetools: note: {note}", file=sys.stderr)


def _is_generated(output: Output) -> bool:
    try:
        check_writable([output])
    except ShapetoolsError:
        return False
    return True


def _is_unedited(
    result: CheckResult, configuration: Configuration, finding: Finding, old: bytes
) -> bool:
    """Whether `old`, a test without a checksum, is as version 0.1 wrote it.

    It is if checking the test's program gives that very test. Only the values of a call tie a
    test's comments to its program, so a test without values is not checked again.
    """
    text = old.decode(errors="replace")
    if finding.kind == "hang":  # Version 0.1 worded this message differently.
        return re.sub(r" never settles?: (it|they)", "", text, count=1) == finding.reproducer
    if finding.input is None or result.was_interrupted:
        return False
    (chunk,) = tasks.read_chunks(configuration, [text]).results
    if len(chunk.programs) != 1:
        return False
    # A quick comparison does not look for a simpler call than the one that the test states.
    case = Case(chunk.programs[0], QUICK, calls_in(text))
    (replayed,) = tasks.try_programs(configuration, [case], math.inf, tasks.Known()).results
    if isinstance(replayed, WorkerBug) or not (replayed.blamed and (fault := replayed.run.fault)):
        return False
    again = replayed.blamed.finding
    again.input, again.expected, again.actual = fault.input, fault.expected, fault.actual
    return lit_test(again, configuration.flags()) == text
