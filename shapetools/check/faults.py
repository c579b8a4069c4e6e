"""What went wrong on one program, before a rule is blamed for it.

The patterns below read text that has no structured form: MLIR's diagnostics, and the standard
error of a process that has crashed.
"""

import re
from typing import Literal, NamedTuple

from mlir import ir

from shapetools.bridge import native
from shapetools.check.sandbox import Crash
from shapetools.errors import FailureKind, PassError, RewriteError, UsageError
from shapetools.semantics.json_values import Json

_MLIR_LOCATION = re.compile(r"<text>:\d+:\d+: (error: )?")
_MLIR_ABORT = re.compile(r"Assertion .*|LLVM ERROR.*|UNREACHABLE.*|terminate called.*")
_MLIR_FOLD_ASSERTION = re.compile("fold result type|materializeConstant produced")
_PYTHON_ABORT = re.compile(r"Fatal Python error: (.*)")
_CRASH_HANDLER_LINE = re.compile(r"died in \w+ '([^']*)'")

FaultKind = Literal["crash", "hang", "invalid-ir", "fold-type", "wrong-value", "wrong-failure"]


class Fault(NamedTuple):
    kind: FaultKind
    message: str
    input: Json = None
    expected: Json = None
    actual: Json = None
    culprit: str | None = None
    """The rule that the driver's error blames, or what was running at a crash."""
    input_path: str = ""
    """The file of `--input` that shows it."""


TIMED_OUT = Fault("hang", "it does not end")
_FAULT_KINDS: dict[FailureKind | None, FaultKind] = {
    FailureKind.RAISED: "crash",
    FailureKind.FOLD_TYPE: "fold-type",
    FailureKind.DOES_NOT_CONVERGE: "hang",
}


def fault_of_error(error: PassError | RewriteError, module: ir.Module) -> Fault | None:
    """None if the pipeline only rejected its input."""
    message = without_location(error.message)
    if isinstance(error, PassError):
        if has_raised(error):
            return Fault("crash", message)
        problem = native.verifier_error(module)
        return Fault("invalid-ir", without_location(problem)) if problem else None
    if error.kind is None and has_raised(error):  # A pass has made this error itself.
        return Fault("crash", message)
    if error.kind is FailureKind.NOT_LEGALIZED:
        return None
    return Fault(_FAULT_KINDS.get(error.kind, "invalid-ir"), message, culprit=error.rule)


def has_raised(error: PassError | RewriteError) -> bool:
    """Whether Python code failed with an exception that it did not mean to raise."""
    return error.__cause__ is not None and not isinstance(error.__cause__, UsageError)


def fault_of_crash(crash: Crash) -> Fault:
    if crash.timed_out:
        return TIMED_OUT
    if abort := _MLIR_ABORT.search(crash.stderr):
        return Fault("fold-type" if _MLIR_FOLD_ASSERTION.search(abort[0]) else "crash", abort[0])
    abort = _PYTHON_ABORT.search(crash.stderr)
    return Fault("crash", abort[1] if abort else "the process has ended")


def running_at(crash: Crash) -> str | None:
    """The innermost pattern, folder or pass that the bridge's crash handler has named."""
    line = _CRASH_HANDLER_LINE.search(crash.stderr)
    return line[1] if line else None


def without_location(diagnostic: str) -> str:
    """The first line only."""
    return _MLIR_LOCATION.sub("", diagnostic.partition("\n")[0])


def without_numbers(diagnostic: str) -> str:
    """So that it is the same for many programs."""
    return re.sub(r"\w*<.*>|\b\d+\b", "…", without_location(diagnostic))
