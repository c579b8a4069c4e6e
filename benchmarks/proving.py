"""Measures `shapetools prove`. docs/performance.md says what each measure means."""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from mlir import ir
from mutations import MUTATIONS

import shapetools
from shapetools.check.examples import chunks_of, programs_in
from shapetools.check.programs import printed, read
from shapetools.ir.contexts import new_context
from shapetools.patterns import CANONICALIZATIONS
from shapetools.prove.pairs import Prover
from shapetools.prove.solvers import Solvers, import_solvers

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "tests" / "patterns"
SECONDS_FOR_A_PAIR = 2
RESHAPING = re.compile(r"_slice|tensor\.(pad|reshape|collapse_shape|expand_shape)")


def rules(folder: Path) -> None:
    """Each right_*.py and wrong_*.py of a folder, with the .mlir beside it, by the command."""
    times, decided, false = [], 0, 0
    for path in sorted([*folder.glob("right_*.py"), *folder.glob("wrong_*.py")]):
        command = [sys.executable, "-m", "shapetools", "prove", path.with_suffix(".mlir")]
        start = time.perf_counter()
        done = subprocess.run([*command, "--load", path, "--json"], stdout=subprocess.PIPE)
        times.append(time.perf_counter() - start)
        verdicts = {one["verdict"] for one in json.loads(done.stdout)["rules"].values()}
        wanted, opposite = ("proved", "refuted")[:: 1 if path.name.startswith("right") else -1]
        decided, false = decided + (wanted in verdicts), false + (opposite in verdicts)
        print(f"{path.stem}: {', '.join(verdicts)}, {times[-1]:.1f} s", flush=True)
    median = statistics.median(times)
    print(f"{decided} of {len(times)} decided, {false} falsely; median {median:.1f} s")


def mutants(seconds: float, only: str) -> None:
    """Each rule alone, with the lit file of its topic for examples."""
    verdicts = Counter[str]()
    for topic, rule, old, new in (one for one in MUTATIONS if one[1].startswith(only)):
        source = (ROOT / "patterns" / f"{topic}.py").read_text()
        with tempfile.NamedTemporaryFile("w", suffix=".py", prefix="mutant") as file:
            print(source.replace(old, new, 1), file=file, flush=True)
            example = EXAMPLES / f"{topic}.mlir"
            result = shapetools.prove_rewrites(example, load=file.name, only=rule, seconds=seconds)
        verdicts[verdict := result.rules[rule].verdict] += 1
        if verdict != "refuted":
            print(f"{verdict}: {rule}, {new!r} for {old!r}", flush=True)
    print(dict(verdicts))


def library(seconds: float, only: str) -> None:
    """Each rule of the shape library, with the lit file of its topic; those in PDL with all."""
    verdicts, topics = Counter[str](), {}
    for rule in (one for one in CANONICALIZATIONS if one.name.startswith(only)):
        topic = "" if rule.pdl else rule.function.__module__.rpartition(".")[2]
        topics.setdefault(topic, []).append(rule)
    for topic, listed in topics.items():
        examples = (
            [EXAMPLES / f"{topic}.mlir"] if topic else sorted(ROOT.glob("tests/pdl/shape*.mlir"))
        )
        result = shapetools.prove_rewrites(examples, listed, seconds=seconds)
        for name, proof in result.rules.items():
            verdicts[proof.verdict] += 1
            why = "" if proof.verdict == "proved" else f"  {proof.claim[:150]}"
            print(f"{name}: {proof.verdict}{why}", flush=True)
    print(dict(verdicts))


def pairs_in(path: Path) -> Iterator[tuple[str, str]]:
    """Each function that `canonicalize` changes, and what it makes of it."""
    for chunk in chunks_of(path.read_text()):
        try:
            programs = programs_in(chunk)
        except shapetools.ParseError:
            continue
        for text in programs:
            shapetools.run_pipeline(module := read(text), "canonicalize")
            if printed(module) != text:
                yield text, printed(module)


def pairs(folder: Path) -> None:
    """`folder` is upstream's mlir/test, or a part of it."""
    import_solvers()
    sys.setrecursionlimit(20_000)
    solvers, context = Solvers(), new_context()
    context.allow_unregistered_dialects = True
    context.load_all_available_dialects()
    with context, ir.Location.unknown():
        for name in ("Arith/canonicalize", "Index/index-canonicalize", "Tensor/canonicalize"):
            if not (path := folder / "Dialect" / f"{name}.mlir").exists():
                continue
            chosen = [x for x in pairs_in(path) if "Tensor" not in name or RESHAPING.search(x[0])]
            found = [Prover(solvers, 4, SECONDS_FOR_A_PAIR).decide_as_is(*one) for one in chosen]
            count = sum(one.verdict in ("proved", "refuted") for one in found)
            print(f"{name}: {count} of {len(found)} decided ({count / len(found):.0%})")
            for (verdict, reason), times in Counter(one[:2] for one in found).most_common():
                print(f"  {times} {verdict}{reason and f': {reason}'}")
    solvers.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["rules", "mutants", "library", "pairs"])
    parser.add_argument("folder", type=Path, nargs="?", help="for `rules` and `pairs`")
    parser.add_argument("--time", type=float, default=15, help="for each rule")
    parser.add_argument("--only", default="", help="the rules whose names start so")
    flags = parser.parse_args()
    if flags.measure in ("mutants", "library"):
        globals()[flags.measure](flags.time, flags.only)
    else:
        globals()[flags.measure](flags.folder or parser.error("name a folder"))
