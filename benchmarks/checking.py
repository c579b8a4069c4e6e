"""Measures `shapetools check`: which mistakes it catches, which faults it finds again, how fast."""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mutations import MUTATIONS

import shapetools
from shapetools.toolchain import find_tool

ROOT = Path(__file__).resolve().parents[1]


def folder_in(variable: str, what: str) -> Path:
    if not os.path.isdir(folder := os.environ.get(variable, "")):
        sys.exit(f"set {variable} to {what}")
    return Path(folder)


def upstream_tests() -> Path:
    return folder_in("SHAPETOOLS_UPSTREAM_TESTS", "upstream's mlir/test")


def check(example: str, *flags: object) -> Any:
    """The whole command, on one core. The example has no comment that could give a hint."""
    command = [sys.executable, "-m", "shapetools", "check", "-", "--json", "--jobs=1"]
    text = re.sub(r"(?m)^//(?! -----).*", "", example)
    done = subprocess.run(
        [*command, *map(str, flags)], input=text, capture_output=True, text=True, check=False
    )
    if "Traceback" in done.stderr:
        print(done.stderr, file=sys.stderr)
    return json.loads(done.stdout or '{"findings": [], "coverage": {}}')


def kinds_in(result: Any) -> list[str]:
    return [f"{one['kind']} in {one['pattern']}" for one in result["findings"]]


def verdicts(seconds: float, only: str) -> None:
    """Rules named wrong_* and right_*, each with an example of the same name."""
    folder = folder_in("SHAPETOOLS_VERDICTS", "a folder of NAME.py and NAME.mlir")
    rules, count = sorted(folder.glob(f"{only}*.py")), 0
    for rule in rules:
        flags = f"--load={rule}", f"--time={seconds}", "--max-findings=1"
        result = check(rule.with_suffix(".mlir").read_text(), *flags)
        is_wrong = any(one["pattern"] == rule.stem for one in result["findings"])
        count += is_wrong if rule.stem.startswith("wrong") else result["verdict"] == "passed"
        print(f"{rule.stem}: {result['verdict']}, {result['programs']} programs", *kinds_in(result))
    print(f"{count} of {len(rules)} verdicts are right")


def reports(seconds: float, only: str) -> None:
    """NAME.mlir shows a fault of upstream's, and NAME.near.mlir is a harmless neighbour."""
    folder = folder_in("SHAPETOOLS_REPORTS", "a folder of NAME.mlir and NAME.near.mlir")
    neighbours, counts = sorted(folder.glob(f"{only}*.near.mlir")), Counter[str]()
    for path in neighbours:
        name = path.name.removesuffix(".near.mlir")
        faulty, near = (folder / f"{name}.mlir").read_text(), path.read_text()
        header = dict(re.findall(r"(?m)^// (pass|kind): (.*)", faulty))
        flags = shlex.split(header["pass"])
        # Invalid IR is the cause of many a crash, and is then what `check` reports.
        found = kinds_in(check(faulty, *flags, "--as-is"))
        seen = [one for one in found if ("wrong" in one) == ("wrong" in header["kind"])]
        is_seen = bool(seen) and not check(near, *flags, "--as-is")["findings"]
        search = check(near, *flags, f"--time={seconds}")
        is_found = bool(seen) and seen[0] in kinds_in(search)
        counts.update(seen=is_seen, found=is_found)
        print(name, "seen" if is_seen else "NOT SEEN", "found" if is_found else "NOT FOUND", seen)
        print(f"  in {search['programs']} programs:", *kinds_in(search), sep="\n  ", flush=True)
    print(
        f"of {len(neighbours)}: {counts['seen']} seen, {counts['found']} found from the neighbour"
    )


def upstream(seconds: float, only: str) -> None:
    """Of the rules that fire on upstream's canonicalization tests, those that are compared.

    Without `--time` the tests are taken as they are, and each finding is a fault or a false alarm.
    """
    obstacles: dict[str, str] = {}
    for path in sorted(upstream_tests().glob(f"Dialect/{only}*/canonicalize*.mlir")):
        result = check(
            path.read_text(), "--canonicalize", f"--time={seconds}" if seconds else "--as-is"
        )
        for name, row in result["coverage"].items():
            if row["needed"] and obstacles.get(name, True):
                obstacles[name] = "" if row["executed"] else row["reason"]
        for finding in kinds_in(result):
            print(f"{path.parent.name}/{path.name}: {finding}", flush=True)
    obstacles.pop("canonicalize")
    for name in sorted(filter(obstacles.get, obstacles)):
        print(f"not compared: {name}: {obstacles[name]}")
    for kind, is_folder in (("patterns", False), ("folders", True)):
        rows = [why for name, why in obstacles.items() if name.startswith("fold<") == is_folder]
        print(f"{rows.count('')} of {len(rows)} {kind} that fire are compared")


def mutants(seconds: float, only: str) -> None:
    """Each rule alone, with the lit file of its topic for examples."""
    times = []
    for topic, rule, old, new in MUTATIONS:
        if not rule.startswith(only):
            continue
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


def rediscovery(seconds: float, only: str) -> None:
    """A fault is the rule that `check --as-is` blames for a case."""
    folder = upstream_tests() / "Dialect" / "Shape"
    known = {}
    for case in sorted((ROOT / "tests" / "cases").glob("canon_*.mlir")):
        pipeline = "canonicalize" + "{top-down=false}" * ("top-down=false" in case.read_text())
        findings = shapetools.check_rewrites(case, pipeline=pipeline, as_is=True).findings
        known[findings[0].pattern if findings else case.stem] = case.stem
    examples = [path for path in sorted(folder.glob("*.mlir")) if path.stem != "invalid"]
    result = shapetools.check_rewrites(examples, pipeline="canonicalize", seconds=seconds)
    found = {finding.pattern for finding in result.findings}
    print(f"{len(found & set(known))} of {len(known)} faults found in {result.programs} programs")
    print("missed:", *sorted(set(known) - found))
    print("others:", *sorted(found - set(known)))


def speed(seconds: float, only: str) -> None:
    """Programs that are mutated, rewritten and compared in a second of one core."""
    stock = str(find_tool("mlir-opt"))
    start = time.perf_counter()
    for _ in range(20):
        subprocess.run([stock, "--canonicalize"], input=b"", capture_output=True, check=True)
    peer = 20 / (time.perf_counter() - start)
    for path in sorted(Path(__file__).with_name("check_speed").glob(f"{only}*.mlir")):
        flags: Sequence[str]
        for flags in ([], [f"--tool={stock}"]) if path.stem == "straight" else ([],):
            result = check(path.read_text(), "--canonicalize", f"--time={seconds}", *flags)
            rate, row = result["programs"] / seconds, result["coverage"]["canonicalize"]
            print(
                f"{path.stem}{' with --tool' if flags else ''}: {rate:.0f} a second,"
                f" {row['executed'] / seconds:.0f} of them changed and compared;"
                f" {rate / peer:.0f} times the rate of one mlir-opt for each"
            )


def defaults(seconds: float, only: str) -> None:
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
        "speed": (speed, 10),
        "defaults": (defaults, 0),
        "verdicts": (verdicts, 20),
        "reports": (reports, 30),
        "upstream": (upstream, 0),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=measures)
    parser.add_argument("--time", type=float, metavar="SECONDS")
    parser.add_argument("--only", default="", help="the start of the names of the inputs")
    flags = parser.parse_args()
    measure, usual = measures[flags.what]
    measure(flags.time or usual, flags.only)
