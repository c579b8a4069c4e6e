"""Measures `shapetools check`: which mistakes it catches, which faults it finds again, how fast."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from mutations import MUTATIONS

import shapetools
from shapetools.check import tasks
from shapetools.check.blame import run_once
from shapetools.check.campaign import configuration_of
from shapetools.check.sandbox import Sandbox
from shapetools.check.seeds import seed_programs
from shapetools.toolchain import find_tool

ROOT = Path(__file__).resolve().parents[1]


def mutants(seconds: float) -> None:
    """Each rule alone, with the lit file of its topic for examples."""
    times = []
    for topic, rule, old, new in MUTATIONS:
        source = (ROOT / "patterns" / f"{topic}.py").read_text()
        assert old in source, f"{topic}.py no longer has {old!r}"
        with tempfile.NamedTemporaryFile("w", suffix=".py", prefix="mutant") as file:
            print(source.replace(old, new, 1), file=file, flush=True)
            start, example = time.perf_counter(), ROOT / "tests" / "patterns" / f"{topic}.mlir"
            result = shapetools.check_rewrites(
                example, load=file.name, only=rule, seconds=seconds, max_findings=1
            )
        took = time.perf_counter() - start
        is_caught = [finding.pattern for finding in result.findings] == [rule]
        if is_caught and took <= seconds:
            times.append(took)
        else:
            print(f"{'late' if is_caught else 'missed'}: {rule}, {new!r} for {old!r}", flush=True)
    print(f"{len(times)} of {len(MUTATIONS)} mutations caught, the slowest in {max(times):.1f} s")


def rediscovery(seconds: float) -> None:
    """A fault is the rule that `check --as-is` blames for a case."""
    upstream = Path(os.environ.get("SHAPETOOLS_UPSTREAM_TESTS", ""), "Dialect", "Shape")
    if not upstream.is_dir():
        sys.exit("set SHAPETOOLS_UPSTREAM_TESTS to upstream's mlir/test, which has Dialect/Shape")
    known = {}
    for case in sorted((ROOT / "tests" / "cases").glob("canon_*.mlir")):
        pipeline = "canonicalize" + "{top-down=false}" * ("top-down=false" in case.read_text())
        findings = shapetools.check_rewrites(case, pipeline=pipeline, as_is=True).findings
        known[findings[0].pattern if findings else case.stem] = case.stem
    examples = [path for path in sorted(upstream.glob("*.mlir")) if path.stem != "invalid"]
    result = shapetools.check_rewrites(examples, pipeline="canonicalize", seconds=seconds)
    found = {finding.pattern for finding in result.findings}
    print(f"{len(found & set(known))} of {len(known)} faults found in {result.programs} programs")
    print("missed:", *sorted(set(known) - found))
    print("others:", *sorted(found - set(known)))


def speed(seconds: float) -> None:
    """Rewriting and verifying alone, on one core."""
    programs = [str(shapetools.parse(text)) for text in seed_programs()]
    sandbox = Sandbox(tasks.worker_for(configuration_of(pipeline="canonicalize")))
    command = [str(find_tool("mlir-opt")), "--canonicalize"]
    rates = []
    for run in (
        lambda text: run_once(sandbox, text, calls=0),
        lambda text: subprocess.run(command, input=text.encode(), capture_output=True, check=False),
    ):
        start = time.perf_counter()
        for text in programs:
            run(text)  # type: ignore[no-untyped-call]
        rates.append(len(programs) / (time.perf_counter() - start))
    sandbox.close()
    print(f"{rates[0]:.0f} ÷ {rates[1]:.1f} programs a second: {rates[0] / rates[1]:.0f}")


def verdict(seconds: float) -> None:
    """The whole command with its defaults, on a right pattern and on a wrong one."""
    right = (ROOT / "examples" / "reshape.py").read_text()
    wrong = right.replace(" or reshape.shape.type != op.result.type", "")
    for name, source in (("right", right), ("wrong", wrong)):
        with tempfile.NamedTemporaryFile("w", suffix=".py") as file:
            print(source, file=file, flush=True)
            command = [sys.executable, "-m", "shapetools", "check", "--load", file.name]
            start = time.perf_counter()
            done = subprocess.run(command, capture_output=True, text=True, check=False)
        print(f"{name}: {time.perf_counter() - start:.1f} s, {done.stdout.splitlines()[-1]}")


if __name__ == "__main__":
    measures = {
        "mutants": (mutants, 30),
        "rediscovery": (rediscovery, 600),
        "speed": (speed, 0),
        "verdict": (verdict, 0),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=measures)
    parser.add_argument("--time", type=float, metavar="SECONDS")
    flags = parser.parse_args()
    measure, usual = measures[flags.what]
    measure(flags.time or usual)
