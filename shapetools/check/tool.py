"""Runs the passes under test in a program like mlir-opt, on many programs at once."""

import os
import re
import resource
import signal
import subprocess
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shapetools.check.configuration import Configuration
from shapetools.check.events import Send, Started, State, Step
from shapetools.check.faults import TIMED_OUT, Fault, fault_of_crash, without_location
from shapetools.check.passes import PassOutcome, passes_of
from shapetools.check.programs import printed, read
from shapetools.check.recorder import Recorder
from shapetools.check.sandbox import Crash
from shapetools.errors import ParseError, UsageError
from shapetools.ir.syntax import words_of
from shapetools.rewrite.rules import Rule

TOOL_SECONDS = 10
"""The CPU time of one run of the tool, and a second more for each 20 kB of input."""
_MARKER = "// -----"
_GENERIC = "--mlir-print-op-generic"
_TICKS_PER_PASS = 1 << 20
_PATTERN_ACTION = re.compile(r"begins .*?Action `apply-pattern pattern: (.*?) \((?!anonymous)")
_ERROR = re.compile(r"<stdin>(?: split at line #\d+)?(?::\d+)?(?: offset )?[:\d]* error: (.*)")


class _Output(NamedTuple):
    text: str = ""
    """Empty if the pass has failed."""
    fault: Fault | None = None
    reason: str = ""


class ToolPasses:
    def __init__(self, configuration: Configuration) -> None:
        self._words = words_of(configuration.tool)
        passes = passes_of(configuration.pipeline)
        if not passes and len(self._words) < 2:
            raise UsageError("there is nothing to check: name a pass for the tool to run")
        # Without a pass of ours, the command has the flags of its own.
        self._flags = [[one.flag] for one in passes] or [[]]
        self.names = [one.name for one in passes] or [" ".join(self._words[1:]).lstrip("-")]
        self.rules: dict[str, Rule] = {}
        self._outputs: dict[str, list[_Output]] = {}
        for flags in self._flags:
            self._try(flags)

    def _try(self, flags: list[str]) -> None:
        program = self._words[0]
        try:
            done = self._invoke(["module {}"], flags)
        except OSError as error:
            raise UsageError(f"cannot run the tool '{program}': {error.strerror}") from None
        # A pass may reject an empty module, but then it names the place.
        if done.returncode and "<stdin>" not in done.stderr:
            raise UsageError(f"'{program}' does not take these flags:\n{done.stderr.strip()}")
        if not done.returncode and "module" not in done.stdout:
            raise UsageError(f"'{program}' printed no IR; it must write to standard output")

    def prefetch(self, texts: list[str]) -> None:
        """Runs the tool once for each pass, and keeps the outputs until the next time."""
        found: dict[str, list[_Output]] = {text: [] for text in texts}
        present = {text: text for text in texts}
        for flags in self._flags:
            outputs = dict(zip(present, self._outputs_for([*present.values()], flags), strict=True))
            for text, output in outputs.items():
                found[text].append(output)
            present = {text: output.text for text, output in outputs.items() if output.text}
        self._outputs = found

    def run(self, text: str, recorder: Recorder, send: Send) -> Iterator[PassOutcome]:
        for name, output in zip(self.names, self._known(text), strict=False):
            module = read(output.text) if output.text else None
            yield PassOutcome(name, module, output.fault, output.reason)

    def trace(self, text: str, send: Send, in_detail: bool) -> None:
        """In detail, each pattern that the tool's action log names is a step."""
        outputs = self._known(text)
        inputs = [text, *(output.text for output in outputs)]
        for number, output in enumerate(outputs):
            send(Started(self.names[number]))
            start = number * _TICKS_PER_PASS
            if in_detail and (patterns := self._patterns(inputs[number], self._flags[number])):
                for count, pattern in enumerate(["", *patterns]):
                    send(Step(pattern or None, start + count))
            if output.text:
                send(Step(None, start + _TICKS_PER_PASS - 1))

    def send_state(self, text: str, send: Send, tick: int) -> None:
        number, count = divmod(tick, _TICKS_PER_PASS)
        states = [text, *(output.text for output in self._known(text))]
        if count == _TICKS_PER_PASS - 1:
            send(State(states[number + 1]))
            return
        counter = f"--mlir-debug-counter=apply-pattern-skip=0,apply-pattern-count={count}"
        flags = [*self._flags[number], counter, "--verify-each=false", _GENERIC]
        if output := self._invoke([_generic(states[number])], flags).stdout.strip():
            send(State(_readable(_Output(output)).text or output))

    def _known(self, text: str) -> list[_Output]:
        if text not in self._outputs:
            others = self._outputs
            self.prefetch([text])
            self._outputs |= others
        return self._outputs[text]

    def _patterns(self, text: str, flags: list[str]) -> list[str]:
        log = self._invoke(
            [_generic(text)], [*flags, "--log-actions-to=-", "-o", os.devnull]
        ).stdout
        names = _PATTERN_ACTION.findall(log)
        return [re.sub(r"(\(anonymous namespace\)|\{anonymous\}|\w+)::", "", one) for one in names]

    def _outputs_for(self, texts: list[str], flags: list[str]) -> list[_Output]:
        generic = list(map(_generic, texts))
        outputs = list(map(_readable, self._batch(generic, [*flags, _GENERIC])))
        # Another version of MLIR may store an op differently, and still write it the same.
        again = [at for at, output in enumerate(outputs) if not output.text and not output.fault]
        for at, output in zip(again, self._batch([texts[at] for at in again], flags), strict=True):
            outputs[at] = _readable(output)
        # A pass that fails only while the verifier is on has made invalid IR.
        again = [at for at in again if outputs[at].reason.startswith("it failed")]
        unverified = self._batch([generic[at] for at in again], [*flags, "--verify-each=false"])
        for at, output in zip(again, unverified, strict=True):
            if output.text:
                error = _ERROR.search(self._invoke([generic[at]], flags).stderr)
                message = error[1] if error else "the result does not verify"
                outputs[at] = _Output(fault=Fault("invalid-ir", message))
        return outputs

    def _batch(self, texts: list[str], flags: list[str]) -> list[_Output]:
        if not texts:
            return []
        done = self._invoke(texts, flags)
        chunks = done.stdout.split(f"{_MARKER}\n")
        has_crashed = done.returncode not in (0, 1)
        if len(texts) > 1 and (has_crashed or len(chunks) != len(texts)):
            half = len(texts) // 2
            return self._batch(texts[:half], flags) + self._batch(texts[half:], flags)
        if has_crashed:
            # A wrapper script passes a signal on in its exit status.
            is_late = done.returncode % 256 in (256 - signal.SIGXCPU, 128 + signal.SIGXCPU)
            return [
                _Output(fault=TIMED_OUT if is_late else fault_of_crash(Crash(False, done.stderr)))
            ]
        error = _ERROR.search(done.stderr)
        failed = _Output(reason=f"it failed: {error[1]}" if error else "it failed")
        return [_Output(one) if one.strip() else failed for one in chunks[: len(texts)]]

    def _invoke(self, texts: Sequence[str], flags: list[str]) -> subprocess.CompletedProcess[str]:
        content = f"\n{_MARKER}\n".join(texts)

        def confine() -> None:
            seconds = TOOL_SECONDS + len(content) // 20_000
            for kind, limit in ((resource.RLIMIT_CPU, seconds), (resource.RLIMIT_CORE, 0)):
                resource.setrlimit(kind, (limit, resource.getrlimit(kind)[1]))

        # An older LLVM refuses a flag that is given twice.
        given = {word.lstrip("-").partition("=")[0] for word in self._words}
        common = ["--mlir-disable-threading"]
        common += ["--split-input-file"] if len(texts) > 1 else []
        wanted = [one for one in common if one[2:] not in given]
        return subprocess.run(
            [*self._words, *wanted, *flags],
            input=content,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env={**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"},
            preexec_fn=confine,
            check=False,
        )


def _generic(text: str) -> str:
    return str(read(text).operation.get_asm(print_generic_op_form=True, assume_verified=True))


def _readable(output: _Output) -> _Output:
    try:
        return _Output(printed(read(output.text))) if output.text else output
    except ParseError as error:
        message = without_location(str(error))
        return _Output(reason=f"shapetools' own MLIR cannot read its output: {message}")
