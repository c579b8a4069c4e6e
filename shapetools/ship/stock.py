"""Runs the plugin in an installation's own mlir-opt, and its lit test in lit."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from shapetools.errors import ShapetoolsError, UsageError
from shapetools.ship.files import PASS, template
from shapetools.system.installation import Installation
from shapetools.system.processes import run_program

SEPARATOR = "// -----\n"
PLUGIN = "plugin.so"
_TIMEOUT = 30
_KNOWN_TYPE_OR_ATTRIBUTE = re.compile(r"[!#](shape|arith|linalg|vector|gpu|llvm)\b")
_MAYBE_UNREGISTERED = re.compile(r'"\w+\.[\w.]+"\(|[!#]\w+[.<]')
_LIT_KEYWORD = re.compile(r"(RUN|XFAIL|REQUIRES|UNSUPPORTED|DEFINE|ALLOW_RETRIES):")


class Failure(NamedTuple):
    message: str
    is_fatal: bool
    """Whether mlir-opt crashed or hung, and did not merely report an error."""


class StockOpt(NamedTuple):
    installation: Installation
    folder: Path
    """The folder that holds the plugin."""
    dialect_flags: list[str]

    def outputs(self, programs: Sequence[str], options: str = "") -> list[str | Failure]:
        """Those of the plugin's pass."""
        plugin = f"--load-pass-plugin={self.folder / PLUGIN}"
        return self._run(programs, [plugin, f"--pass-pipeline=builtin.module({PASS}{{{options}}})"])

    def canonicalized(self, programs: Sequence[str]) -> list[str | Failure]:
        """Without the plugin."""
        return self._run(programs, ["--canonicalize"])

    def folded(self, programs: Sequence[str]) -> list[str | Failure]:
        """By upstream's folders alone."""
        return self._run(programs, ["--canonicalize=enable-patterns=none"])

    def _run(self, programs: Sequence[str], flags: list[str]) -> list[str | Failure]:
        """Runs all programs in one process. If that process crashes, it bisects."""
        if not programs:
            return []
        command = [self.installation.tool("mlir-opt"), *self.dialect_flags, *flags]
        command += [
            "--split-input-file",
            "--allow-unregistered-dialect",
            "--mlir-disable-threading",
        ]
        text = SEPARATOR.join(program.rstrip() + "\n" for program in programs)
        try:
            done = run_program(
                command,
                input=text,
                encoding="utf-8",
                errors="replace",
                timeout=_TIMEOUT + len(text) / 2000,
                env=os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"},
            )
            printed = done.stdout.split(SEPARATOR)
            message, is_fatal = done.stderr, done.returncode < 0
        except subprocess.TimeoutExpired:
            printed, message, is_fatal = [], "it does not end", True
        if "Failed to load" in message or "does not refer to a registered pass" in message:
            raise ShapetoolsError(f"{command[0]} cannot load the plugin:\n{message.strip()}")
        if not is_fatal and len(printed) == len(programs) and (len(printed) > 1 or printed[0]):
            return [
                one.strip() + "\n" if one.strip() else Failure("it fails", False) for one in printed
            ]
        if len(programs) == 1:
            return [Failure(message.strip().partition("\n")[0] or "it crashes", is_fatal)]
        middle = len(programs) // 2
        return self._run(programs[:middle], flags) + self._run(programs[middle:], flags)

    def run_line(self, cases: str, destination: Path) -> str:
        """The RUN line for a test that will be written to the folder `destination`."""
        if not all(flag.isprintable() for flag in self.dialect_flags):
            raise UsageError("a path with a control character cannot go into a RUN line")
        quote = "" if shlex.quote(str(destination)) == str(destination) else '"'
        flags = [shlex.quote(flag).replace("%", "%%") for flag in self.dialect_flags]
        if _MAYBE_UNREGISTERED.search(_KNOWN_TYPE_OR_ATTRIBUTE.sub("", cases)):
            flags.append("--allow-unregistered-dialect")
        first = " ".join([f"mlir-opt {quote}%s{quote} --split-input-file", *flags])
        plugin = (
            f"--load-pass-plugin={quote}%S/{PLUGIN}{quote} --pass-pipeline='builtin.module({PASS})'"
        )
        # Without `END.`, lit would take such text in the examples for a command.
        end = "// END.\n" if _LIT_KEYWORD.search(cases) else ""
        return f"// RUN: {first} {plugin} | FileCheck {quote}%s{quote}\n{end}"

    def lit_configuration(self) -> str:
        tools = (
            os.path.dirname(self.installation.tool(name)) for name in ("mlir-opt", "FileCheck")
        )
        return template("lit.cfg.inc").substitute(folders=repr(list(dict.fromkeys(tools))))

    def run_lit(self, test: Path) -> None:
        command = [sys.executable, "-P", "-c", "from lit.main import main; main()", "-v", str(test)]
        done = run_program(command, text=True, errors="replace")
        if done.returncode:
            raise ShapetoolsError(
                f"the lit test fails in stock mlir-opt:\n{done.stdout}{done.stderr}"
            )
