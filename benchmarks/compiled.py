"""Holds the whole of `compile`, at levels 0 and 2, against the interpreter.

It mutates the tests on standard input, and prints JSON as `check` does. campaign.py runs it.
"""

import argparse
import json
import os
import re
import signal
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from random import Random
from typing import Any

import numpy as np
from mlir import ir

import shapetools
from shapetools.check import tasks
from shapetools.check.api import check_keeping_results, configuration_of
from shapetools.check.examples import read_example
from shapetools.check.faults import without_numbers
from shapetools.check.findings import Finding, lit_test
from shapetools.check.inputs import Inputs, aliases_in, fresh, has_poison
from shapetools.check.programs import ENTRY, read
from shapetools.semantics.arrays import from_array, to_array
from shapetools.semantics.interpreter import Interpreter, Termination
from shapetools.semantics.json_values import to_json
from shapetools.semantics.memory import Memref
from shapetools.semantics.refinement import Mismatch, Outcome, Refinement, outcome_of
from shapetools.semantics.types import ShapedType
from shapetools.semantics.values import (
    POISON,
    NoSemantics,
    Tensor,
    Undecided,
    UndefinedBehaviour,
    refuel,
)
from shapetools.system.fork import Crash, in_a_fork

TRIES, CALLS, FUEL, SECONDS = 28, 10, 20_000, 20
MUTATIONS_FOR_A_PROGRAM = 3
"""Many are undefined, or have a type that cannot be passed."""
NOT_COMPARED = NoSemantics, Undecided, UndefinedBehaviour, RecursionError


def contents(value: Any) -> Any:
    return value.contents() if isinstance(value, Memref) else value


def has_huge_size(text: str, arguments: list[Any]) -> bool:
    """Unlike the interpreter, compiled code runs an empty loop, and limits an empty tensor."""
    is_sized = re.search(r"scf\.(forall|parallel)|tensor\.|memref\.alloc", text)
    return bool(is_sized) and any(isinstance(x, int) and abs(x) >= 1 << 31 for x in arguments)


def defined_calls(text: str, interpreter: Interpreter) -> Iterator[tuple[list[Any], list[Any]]]:
    """Arrays for the arguments, and the results followed by what the buffers then hold."""
    types = interpreter.signature(ENTRY)[0]
    inputs = Inputs(text, types)
    for _ in range(TRIES if types else 1):
        refuel(FUEL)
        try:
            arguments = inputs.draw()
            if has_poison(arguments) or aliases_in(arguments) or has_huge_size(text, arguments):
                continue
            tensors = [x if isinstance(x, Tensor | Memref) else Tensor.of([x]) for x in arguments]
            arrays = [
                to_array(contents(one), type).reshape(getattr(value, "shape", ()))
                for one, value, type in zip(tensors, arguments, types, strict=True)
            ]
            outcome = outcome_of(interpreter, ENTRY, fresh(arguments))
            buffers = [one for one in outcome.arguments if isinstance(one, Memref)]
            if isinstance(outcome.results, Termination) or outcome.effects:
                continue
            if not any(one.allocation.is_freed for one in buffers):
                yield arrays, list(map(contents, [*outcome.results, *buffers]))
        except (*NOT_COMPARED, ValueError):
            continue


def compare(text: str) -> Finding | str:
    """A finding, or why it was not compared, or ""."""
    signal.alarm(SECONDS)
    try:
        interpreter = Interpreter(read(text))
        inputs, results = interpreter.signature(ENTRY)
    except NoSemantics:
        return "it has no semantics"
    is_buffer = [isinstance(one, ShapedType) and one.kind == "memref" for one in inputs]
    types = [*results, *(one for one, holds in zip(inputs, is_buffer, strict=True) if holds)]
    if any("strided" in one.name or "!" in one.name for one in (*inputs, *results)):
        return "an array cannot stand for an argument or a result"
    if re.search(r"extract_aligned_pointer|memref\.global[^=\n]*(= uninitialized|\n)", text):
        return "an address, or a global without a value, is up to the target"
    calls = [one for one, _ in zip(defined_calls(text, interpreter), range(CALLS), strict=False)]
    count, refinement = 0, Refinement(([], types), ([], types))
    for level in (0, 2) if calls else ():
        try:
            program = shapetools.compile(text, opt_level=level, threads=1)
        except shapetools.ShapetoolsError as error:
            return f"refused: {without_numbers(str(error).splitlines()[0])}"
        for arrays, expected in calls:
            refuel(10 * FUEL)
            copies, actual = [one.copy() for one in arrays], None
            try:
                if any(POISON in getattr(one, "elements", [one]) for one in expected):
                    continue  # A run-time check may fail on what gives poison.
                made = program(*copies)
                made = made if isinstance(made, tuple) else [] if made is None else [made]
                made = [*made, *(x for x, holds in zip(copies, is_buffer, strict=True) if holds)]
                actual = [from_array(np.asarray(x), y) for x, y in zip(made, types, strict=True)]
                old, new = (Outcome(one, [], [], {}) for one in (expected, actual))
                count += refinement.check(old, new, poison_was_given=False)
            except (*NOT_COMPARED, shapetools.UsageError):
                continue
            except (Mismatch, shapetools.ConstraintError, ValueError) as error:
                kind = "wrong-failure" if actual is None else "wrong-value"
                shown = [list(map(to_json, x, types)) if x else None for x in (expected, actual)]
                given = json.loads(json.dumps([x.tolist() for x in arrays], default=str))
                message = f"at level {level}: {getattr(error, 'message', error)}"
                return Finding(kind, "compile", message, text, "", given, *shown)
            except shapetools.ShapetoolsError as error:  # It is out of memory.
                return f"the call failed: {error}"
    return "" if count else "nothing was defined"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, required=True)
    parser.add_argument("--seed", type=int, default=0)
    flags = parser.parse_args()
    os.environ["SHAPETOOLS_CACHE_MB"] = "0"  # No program comes twice.
    configuration, examples = configuration_of(pipeline="cse"), read_example(sys.stdin.read(), None)
    count = MUTATIONS_FOR_A_PROGRAM * flags.programs
    _, starts, mutations = check_keeping_results(
        configuration, [examples], flags.seed, count, 1, counts_examples=False
    )
    texts = [one.text for one in (*starts, *mutations)]
    Random(flags.seed).shuffle(texts)
    findings, outcomes = [], Counter[str]()
    with tasks.worker_for(configuration).in_context(), ir.Location.unknown():
        # Each fork then inherits the imports.
        shapetools.compile("func.func @main(%x: tensor<?xf32>) { return }", threads=1)
        for text in texts:
            if outcomes[""] + len(findings) == flags.programs:
                break
            try:
                outcome = in_a_fork(partial(compare, text))
            except (Crash, RuntimeError) as crash:
                outcome = Finding("crash", "compile", str(crash) or "it died, or hung", text)
            if isinstance(outcome, Finding):
                outcome.reproducer = lit_test(outcome, []).partition("END.\n")[2]
                findings.append(asdict(outcome))
            else:
                outcomes[outcome] += 1
    tasks.release(configuration)
    coverage = {"compile": {"executed": outcomes.pop("", 0), "obstacles": outcomes}}
    tried = coverage["compile"]["executed"] + outcomes.total() + len(findings)
    print(json.dumps({"programs": tried, "findings": findings, "coverage": coverage}, default=str))


if __name__ == "__main__":
    main()
