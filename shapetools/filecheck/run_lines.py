"""Runs a test in lit, and records what its RUN lines would give to FileCheck."""

import json
import os
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from shapetools.errors import ShapetoolsError
from shapetools.system.processes import run_program

_CONFIGURATION = """\
import os
import shapetools

config.test_source_root = {sources!r}
config.test_exec_root = {scratch!r}
shapetools.configure_lit(config)
config.suffixes.add({suffix!r})
config.substitutions += {substitutions!r}
config.environment["PATH"] = {recorder!r} + os.pathsep + config.environment["PATH"]
"""

_RECORDER = """\
#!/bin/sh
call=$(mktemp -d {calls}/$(ls {calls} | wc -l | xargs printf %06d).XXXXXX)
printf '%s\\0' "$@" > "$call/arguments"
input=-
while [ $# -gt 0 ]; do
  case $1 in
    -input-file | --input-file) input=$2 ;;
    -input-file=* | --input-file=*) input=${{1#*=}} ;;
  esac
  shift
done
cat "$input" > "$call/input"
"""


class Call(NamedTuple):
    """A call of FileCheck that takes its checks from the test itself."""

    flags: list[str]
    """FileCheck's arguments, without the check file and the input file."""
    input: bytes


def filecheck_calls(test: Path, folder: Path, scratch: Path) -> list[Call]:
    """`folder` is what `%S` stands for."""
    calls, recorder = scratch / "calls", scratch / "bin" / "FileCheck"
    calls.mkdir()
    recorder.parent.mkdir()
    recorder.write_text(_RECORDER.format(calls=shlex.quote(str(calls))))
    recorder.chmod(0o755)
    configuration = _CONFIGURATION.format(
        sources=str(test.parent),
        suffix=test.suffix,
        scratch=str(scratch),
        substitutions=[("%S", str(folder)), ("%p", str(folder))],
        recorder=str(recorder.parent),
    )
    (scratch / "lit.cfg.py").write_text(configuration, encoding="utf-8")
    _run_lit(scratch / test.name, scratch / "report.json")

    # lit may give `%s` with its links resolved.
    own = {os.path.realpath(path) for path in (test, folder / test.name)}
    found = []
    for call in sorted(calls.iterdir()):
        arguments = os.fsdecode((call / "arguments").read_bytes()).split("\0")[:-1]
        if checks := [word for word in arguments if os.path.realpath(word) in own]:
            arguments.remove(checks[0])
            found.append(Call(_without_input_file(arguments), (call / "input").read_bytes()))
    return found


def _run_lit(test: Path, report: Path) -> None:
    command = [sys.executable, "-c", "import lit.main; lit.main.main()", "-j1", "-o", report, test]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("LIT_")}
    done = run_program(list(map(str, command)), env=environment, cwd=test.parent)
    if not report.exists():
        raise ShapetoolsError(f"lit failed:\n{done.stderr.decode(errors='replace').rstrip()}")
    (result,) = json.loads(report.read_bytes())["tests"]
    if result["code"] in ("FAIL", "XFAIL"):
        # The log has a paragraph for each command, and the last is that which failed.
        log = result["output"]
        failure = log[max(log.rfind("# RUN: at line"), 0) :].removeprefix("# ").rstrip("-\n")
        raise ShapetoolsError(f"a command failed, in {failure}")
    if result["code"] not in ("PASS", "XPASS"):
        raise ShapetoolsError(f"lit cannot run it: {result['output'].strip()}")


def _without_input_file(arguments: list[str]) -> list[str]:
    kept = []
    words = iter(arguments)
    for word in words:
        if word.lstrip("-") == "input-file":
            next(words, None)
        elif not word.lstrip("-").startswith("input-file="):
            kept.append(word)
    return kept
