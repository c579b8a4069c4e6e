"""Runs `check` and `prove` over upstream's rules and passes, starting from upstream's tests.

Each job is one command on a share of the tests. Its result is a file, so a run that is stopped
goes on where it was. docs/upstream-faults.md says how to judge what it finds.
"""

import argparse
import fnmatch
import json
import re
import shlex
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import shapetools
from shapetools.bridge import native
from shapetools.check.passes import passes_of

REPORTS = Path(__file__).resolve().parents[1] / "tests" / "upstream" / "reports"
COMPILED = Path(__file__).resolve().with_name("compiled.py")
CLI = "-m", "shapetools"
DIALECTS = {
    **{name.lower(): name for name in ("Arith", "Index", "Math", "Complex", "Tensor", "MemRef")},
    **{name.lower(): name for name in ("Vector", "SCF", "Affine", "Linalg", "Bufferization")},
    **{"cf": "ControlFlow", "tosa": "Tosa", "gpu": "GPU", "shape": "Shape"},
}
NESTED = (
    "tosa-infer-shapes,tosa-optional-decompositions,tosa-to-scf,tosa-to-linalg-named,"
    "tosa-to-linalg,tosa-to-arith{include-apply-rescale},tosa-to-tensor,lower-vector-mask,"
    "lower-vector-multi-reduction,ownership-based-buffer-deallocation,"
    "buffer-deallocation-simplification,bufferization-lower-deallocations,"
    "optimize-allocation-liveness"
)
"""The stock passes that our own passes run."""
ALSO = {
    "arith-*": "arith",
    "int-range-optimizations": "arith index scf",
    "sccp": "arith scf cf",
    "remove-dead-values": "scf cf",
    "cse": "memref scf",
    "*-scf-to-cf": "scf",
    "scf-*": "scf",
    "affine-loop-*": "affine",
    "lower-affine": "affine",
    "tosa-to-linalg*": "tosa",
    "*-index-*": "index",
    "*math-*": "math",
    "convert-vector-*": "vector",
    "expand-strided-metadata": "memref",
    "fold-memref-alias-ops": "memref",
    "one-shot-bufferize": "tensor",
    "convert-linalg-to-loops": "linalg",
}
"""A pass also gets the canonicalization tests of these dialects."""
FUNCTIONS_IN_A_JOB = 40
MIN_SECONDS = 4


class Job(NamedTuple):
    name: str
    arguments: list[str]
    tests: str


class Tests:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        paths = [
            path
            for part in ("Conversion", "Dialect", "Transforms")
            for path in sorted((folder / part).rglob("*.mlir"))
            if "invalid" not in path.name
        ]
        self._texts = {path: path.read_text(errors="replace") for path in paths}
        self._texts |= {path: path.read_text() for path in sorted(REPORTS.glob("*.near.mlir"))}

    def of_dialect(self, dialect: str) -> list[str]:
        folder, flags = self._folder / "Dialect" / DIALECTS[dialect], "canonicalize|test-.*fold"
        return [
            text
            for path, text in self._texts.items()
            if folder in path.parents
            and re.search(rf"RUN:.* mlir-opt [^|]*({flags})", text)
            and re.search("canon|fold", str(path.relative_to(folder)))
        ]

    def of_pass(self, name: str) -> list[str]:
        flag = re.compile(rf"(?m)^// ?(RUN|pass):.*(?<![\w-])-*{name}(?![\w-])")
        # Hundreds of tests of other passes end with these two.
        is_common = name in ("cse", "symbol-dce", "reconcile-unrealized-casts", "inline")
        own = [
            text
            for path, text in self._texts.items()
            if flag.search(text) and (not is_common or name[:5] in path.name)
        ]
        dialects = " ".join(x for glob, x in ALSO.items() if fnmatch.fnmatch(name, glob)).split()
        return own + [text for one in dict.fromkeys(dialects) for text in self.of_dialect(one)]


def stock_passes() -> list[str]:
    """Those of our pipelines and of the reports, each with its options."""
    pipelines = [shapetools.default_pipeline(target) for target in ("cpu", "gpu")]
    texts = [text for one in pipelines for stage in one.stages.values() for text in stage]
    for path in sorted(REPORTS.glob("*.near.mlir")):
        for line in re.findall(r"(?m)^// pass: --(.*)", path.read_text()):
            name, _, options = shlex.split(line)[0].partition("=")
            texts.append(options if name == "pass-pipeline" else f"{name}{{{options}}}")
    found = {
        one.name: one._replace(anchors=()).pipeline
        for x in (*texts, NESTED)
        for one in passes_of(x)
    }
    is_ours = re.compile("runtime-|shape-|canonicalize").match
    return [pipeline for name, pipeline in found.items() if not is_ours(name)]


def shares_of(texts: Iterable[str], rng: Random) -> Iterator[tuple[str, int]]:
    """Each with its number of functions. Another seed brings other tests together."""
    chunks = [x for text in texts for x in re.split(r"(?m)^[ \t]*// -----.*$", text)]
    rng.shuffle(chunks)
    share, count = [], 0
    for chunk in chunks:
        share.append(re.sub(r"(?m)^\s*//.*\n", "", chunk))
        count += len(re.findall(r"\bfunc(\.func)? @", share[-1]))
        if count >= FUNCTIONS_IN_A_JOB or (count and chunk is chunks[-1]):
            yield "\n// -----\n".join(share), count
            share, count = [], 0


def targets_for(flags: argparse.Namespace, tests: Tests) -> dict[str, tuple[str, list[str]]]:
    """For each, its pipeline and its tests."""
    whole = {"guarded": "shape-canonicalize", "compile": "compile"}.get(flags.what, "canonicalize")
    targets = {f"{whole}.{one}": (whole, tests.of_dialect(one)) for one in DIALECTS}
    for pipeline in [] if flags.what == "guarded" else flags.passes or stock_passes():
        name = passes_of(pipeline)[0].name
        target = f"compile.{name}" if flags.what == "compile" else name
        targets[target] = pipeline, tests.of_pass(name)
    return targets


def jobs_for(flags: argparse.Namespace, tests: Tests, seed: int) -> Iterator[Job]:
    for target, (pipeline, texts) in targets_for(flags, tests).items():
        if not any(fnmatch.fnmatch(target, glob) for glob in flags.only):
            continue
        shares = list(shares_of(texts, Random(seed)))[: flags.shares]
        total = sum(count for _, count in shares)
        for number, (share, count) in enumerate(shares):
            common = ["-", f"--pass-pipeline={pipeline}", f"--seed={seed}", "--jobs=1", "--json"]
            limit = f"--time={max(MIN_SECONDS, flags.time * count / total):.0f}"
            if flags.programs:
                limit = f"--programs={-(-flags.programs * count // total)}"
            name = f"{target}.{seed}.{number}"
            if flags.what == "compile":
                yield Job(f"{name}.check", [str(COMPILED), f"--seed={seed}", limit], share)
            elif flags.what == "prove":
                yield Job(f"{name}.prove", [*CLI, "prove", *common, "--as-is", "--time=1"], share)
            else:
                yield Job(f"{name}.check", [*CLI, "check", *common, limit], share)


def run(job: Job) -> str:
    """A job that gives no JSON keeps only its messages, and the summary names it."""
    command = [sys.executable, *job.arguments]
    done = subprocess.run(command, input=job.tests, capture_output=True, text=True, check=False)
    if done.returncode < 0 or done.returncode == 130:
        raise KeyboardInterrupt
    return json.dumps({**json.loads(done.stdout or "{}"), "stderr": done.stderr})


def run_all(jobs: list[Job], state: Path, executor: Executor) -> None:
    left = [job for job in jobs if not (state / f"{job.name}.json").exists()]

    def keep(job: Job, future: Any) -> None:
        if not future.cancelled() and not future.exception():
            (part := state / f"{job.name}.part").write_text(future.result())
            part.replace(part.with_suffix(".json"))

    futures = [executor.submit(run, job) for job in left]
    for job, future in zip(left, futures, strict=True):
        future.add_done_callback(lambda done, job=job: keep(job, done))
    try:
        for number, (job, future) in enumerate(zip(left, futures, strict=True), start=1):
            future.result()
            print(f"{number} of {len(left)}: {job.name}", file=sys.stderr, flush=True)
    finally:
        for future in futures:
            future.cancel()


def findings_in(result: Any) -> list[Any]:
    refuted = (one.get("counterexample") for one in result.get("rules", {}).values())
    return [*result.get("findings", []), *filter(None, refuted)]


def summarize(jobs: list[Job], state: Path) -> None:
    """Also writes a lit test for each finding."""
    totals, found = defaultdict[str, Counter[str]](Counter), defaultdict[str, list[Any]](list)
    for job in jobs:
        if not (path := state / f"{job.name}.json").exists():
            continue
        result, row = json.loads(path.read_text()), totals[job.name.rsplit(".", 3)[0]]
        compared = (one["executed"] for one in result.get("coverage", {}).values())
        row.update(programs=result.get("programs", 0), compared=max(compared, default=0))
        row.update(one["verdict"] for one in result.get("rules", {}).values())
        row.update({"findings": len(findings_in(result)), "bugs": "Traceback" in result["stderr"]})
        if len(result) == 1:
            row["jobs without a result"] += 1
            print(f"{job.name}: {result['stderr'].strip()}", file=sys.stderr)
        for one in findings_in(result):
            found[f"{one['kind']} in {one['pattern']}"].append(one)
    for target, row in totals.items():
        print(f"{target}:", ", ".join(f"{count} {what}" for what, count in (+row).items()))
    (state / "findings").mkdir(exist_ok=True)
    guarded = {rule for guard in shapetools.list_guards() for rule in guard.rules}
    guarded |= {rule.partition("<")[0] for rule in guarded if not rule.startswith("fold<")}
    for title, listed in sorted(found.items()):
        tests = sorted({one["reproducer"] for one in listed}, key=len)
        name = re.sub(r"\W+", "-", title).strip("-")
        (state / "findings" / f"{name}.mlir").write_text("\n// -----\n\n".join(tests))
        print(f"{len(listed):4} {title}{' (it has a guard)' * (listed[0]['pattern'] in guarded)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    option = parser.add_argument
    option("tests", type=Path, help="upstream's mlir/test")
    option("state", type=Path, help="a folder for the results")
    option("--seeds", type=int, nargs="+", default=[0])
    option("--time", type=float, default=60, help="in seconds, for each target and seed")
    option("--programs", type=int, help="for each target and seed, in place of --time")
    option("--only", nargs="+", default=["*"], metavar="GLOB", help="the targets to run")
    option("--shares", type=int, help="take only so many shares of each target's tests")
    option("--passes", nargs="+", metavar="PASS", help="in place of those of our pipelines")
    option(
        "--what",
        choices=["check", "prove", "guarded", "compile"],
        default="check",
        help="check or prove stock MLIR; or check shape-canonicalize, or the whole of compile",
    )
    option("--jobs", type=int, default=native.usable_cpus())
    option("--scheduler", metavar="ADDRESS", help="run the jobs on this Dask cluster")
    option("--summary", action="store_true", help="run nothing")
    flags = parser.parse_args()
    if not (flags.tests / "Dialect").is_dir():
        parser.error(f"'{flags.tests}' has no folder Dialect")
    if flags.what == "compile" and not flags.programs:
        parser.error("--what compile needs --programs")
    tests = Tests(flags.tests)
    jobs = [job for seed in flags.seeds for job in jobs_for(flags, tests, seed)]
    flags.state.mkdir(parents=True, exist_ok=True)
    if flags.scheduler:
        from distributed import Client

        with Client(flags.scheduler) as client:
            run_all(jobs, flags.state, client.get_executor())
    elif not flags.summary:
        with ThreadPoolExecutor(flags.jobs) as executor:
            run_all(jobs, flags.state, executor)
    summarize(jobs, flags.state)


if __name__ == "__main__":
    main()
