"""Writes the findings as a lit suite."""

import math
import os
import re
from collections import Counter
from functools import partial

from shapetools.check import tasks
from shapetools.check.blame import THOROUGH
from shapetools.check.configuration import Subject
from shapetools.check.findings import CheckResult, Finding, lit_test
from shapetools.errors import ShapetoolsError, UsageError
from shapetools.system.output import Output, write_files

_LIT_CONFIGURATION = b"import shapetools\n\nshapetools.configure_lit(config)\n"
_SECONDS_TO_REDUCE = 2.0


class ReportError(ShapetoolsError):
    """The report cannot be written. What was found is in `result`."""

    result: CheckResult


class _NoFolder(ReportError, UsageError):
    pass


def write_report(result: CheckResult, subject: Subject, folder: str) -> None:
    """The `reproducer` of each finding goes from a text to a path. Earlier tests stay."""
    if not result.findings:
        return
    counts = Counter[str]()
    tests = []
    for finding in result.findings:
        stem = re.sub(r"\W+", "-", f"{finding.pattern[:80]} {finding.kind}", flags=re.ASCII)
        counts[stem] += 1
        path = os.path.join(folder, f"{stem}{f'-{counts[stem]}' * (counts[stem] > 1)}.mlir")
        replays = partial(_is_reproduced, result, subject, finding)
        tests.append(Output(path, finding.reproducer.encode(), is_unstamped_output=replays))
    # A suite of the user's own keeps its configuration.
    configuration = Output(os.path.join(folder, "lit.cfg.py"), _LIT_CONFIGURATION)
    try:
        write_files(tests if os.path.isfile(configuration.path) else [*tests, configuration])
    except ShapetoolsError as cause:
        error = (ReportError if os.path.isdir(folder) else _NoFolder)(str(cause))
        error.result = result
        error.add_note(str(result))
        raise error from None
    for finding, test in zip(result.findings, tests, strict=True):
        finding.reproducer = test.path


def _is_reproduced(result: CheckResult, subject: Subject, finding: Finding, old: bytes) -> bool:
    """Whether checking the program of a test gives that very test.

    Only values tie the comments to the program, so a test without any may have been edited.
    """
    if finding.input is None or result.was_interrupted:
        return False
    text = old.decode(errors="replace")
    (programs,) = tasks.read_chunks(subject, [text])
    if isinstance(programs, str) or len(programs) != 1:
        return False
    (trial,) = tasks.try_programs(subject, [tasks.Order(programs[0])], THOROUGH, math.inf)
    if not trial.finding:
        return False
    again = tasks.reduce(subject, trial.finding, _SECONDS_TO_REDUCE)
    return lit_test(again, subject.flags()) == text
