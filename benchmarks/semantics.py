"""Interprets upstream's integration tests, and matches what they print against their CHECK lines.

Upstream runs these tests as compiled code, so their expectations owe nothing to the interpreter.
"""

import argparse
import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import shapetools
from shapetools.semantics.floats import central, is_negative
from shapetools.semantics.interpreter import Interpreter, Termination
from shapetools.semantics.memory import Memref
from shapetools.semantics.values import NoSemantics, Special, TooCostly, Undecided, refuel
from shapetools.toolchain import find_tool

DIALECTS = "Arith Complex Linalg LLVMIR Math MemRef Standard Tensor Tosa Vector"
FUEL = 3_000_000
AGREES = "agrees"
LEFT_OPEN = "agrees, but relies on what the docs leave open"
# What the runner's library prints without looking at an argument.
TEXTS = {"printNewline": "\n", "printComma": ", ", "printOpen": "( ", "printClose": " )"}
# The transform scripts go, and two ops that MLIR 22 has dropped become their successors.
EDITS = {
    r"(?ms)^module [^\n]*transform.with_named_sequence.*?^}": "",
    r"vector.splat (\S+) ?: (vector<(?:\S*x)?(\w+)>)": r"vector.broadcast \1 : \3 to \2",
    r"(%\w+) = vector.insertelement (.*)\[(%\w+) ?: (i32|i64)] : (vector<\S*x(\w+)>)": (
        r"\1.at = arith.index_cast \3 : \4 to index \1 = vector.insert \2[\1.at] : \6 into \5"
    ),
}


def runs_in(text):
    """The entry and the flags of FileCheck, for each way in which the file is run."""
    script = "\n".join(re.findall(r"^// *RUN:(.*)", text, re.MULTILINE)).replace("\\\n", " ")
    found = re.findall(r"mlir-runner(.*?)\|\s*FileCheck %s(.*)", script)
    entries = (re.search(r" --?(?:e|entry-point)[ =](\w+)", flags) for flags, _ in found)
    return dict.fromkeys(
        (entry[1] if entry else "main", tuple(checks.split()))
        for entry, (_, checks) in zip(entries, found, strict=True)
    )


def payload_of(text):
    for old, new in EDITS.items():
        text = re.sub(old, new, text)
    return text


def shown(item):
    """As C's `printf` shows it."""
    if isinstance(item, str | int | Special):
        return str(item)
    number = float(central(item))
    return "-nan" if number != number and is_negative(number) else f"{number:g}"


def shown_nested(tensor, position=()):
    if len(position) == len(tensor.shape):
        return shown(tensor[position])
    parts = (shown_nested(tensor, (*position, at)) for at in range(tensor.shape[len(position)]))
    return "[" + (", " if len(position) + 1 == len(tensor.shape) else ",\n").join(parts) + "]"


def shown_memref(value):
    memref = value if isinstance(value, Memref) else Memref.holding(value, "heap")
    data = shown_nested(memref.contents().reshaped(memref.shape or (1,)))
    return (
        f"Unranked Memref base@ = 0x1000 rank = {len(memref.shape)} offset = {memref.offset}"
        f" sizes = {list(memref.shape)} strides = {list(memref.strides)} data = \n"
        f"{data}\n"
    )


def output_of(module, entry, is_target):
    """None if the call is undefined."""
    interpreter = Interpreter(module, is_target=is_target)
    machine = interpreter.machine
    defined = {
        op.attributes["sym_name"].value
        for op in module.body.operations
        if op.regions and op.regions[0].blocks and "sym_name" in op.attributes
    }
    call = machine.call

    def call_with_library(name, arguments):
        if name in defined:
            return call(name, arguments)
        if re.fullmatch(r"printMemref(B?F|I)\w+", name):
            text = shown_memref(*arguments)
        elif name in TEXTS or re.fullmatch(r"print[FI](32|64)", name):
            text = TEXTS.get(name) or shown(*arguments)
        else:
            raise NoSemantics(f"@{name}")
        machine.effects.append((name, [text], []))
        return []

    machine.call = call_with_library
    refuel(FUEL)
    results = interpreter.run(entry, [])
    if isinstance(results, Termination):
        return None
    items = [item for _, values, _ in machine.effects for item in values]
    returned = [f"{one}\n" if isinstance(one, int) else f"{central(one):e}\n" for one in results]
    return "".join(map(shown, [*items, *returned]))


def verdict_on(path, entry, flags, is_verbose):
    text = path.read_text()
    if "generate-runtime-verification" in text:
        return "not run: it expects the messages of a pass"
    try:
        module = shapetools.parse(payload_of(text))
    except shapetools.ParseError:
        return "not run: this version of MLIR does not read it"

    def is_expected(output):
        command = [find_tool("FileCheck"), path, "--dump-input=never", *flags]
        done = subprocess.run(command, input=output, text=True, capture_output=True, check=False)
        print(done.stderr if is_verbose else "", end="")
        return done.returncode == 0

    # A rewritten program takes one of the outcomes that the docs allow, an original one all.
    output = None
    try:
        with module.context:
            if (output := output_of(module, entry, is_target=True)) is None:
                return "is undefined"
            if not is_expected(output):
                is_open = "unknown" in output
                return "prints a value that the docs leave open" if is_open else "disagrees"
            output = output_of(module, entry, is_target=False) or ""
            return AGREES if is_expected(output) else LEFT_OPEN
    except NoSemantics as error:
        return f"not run: {error} has no semantics"
    except TooCostly:
        return "not run: it takes too many steps"
    except Undecided:
        return "branches on a value that the docs leave open" if output is None else LEFT_OPEN


def main(pattern, is_verbose):
    tests = Path(os.environ.get("SHAPETOOLS_UPSTREAM_TESTS", ""))
    if not (tests / "Integration").is_dir():
        sys.exit("set SHAPETOOLS_UPSTREAM_TESTS to upstream's mlir/test, which has Integration")
    folders = [tests / "Integration" / "Dialect" / name for name in DIALECTS.split()]
    folders += [folder / "CPU" for folder in folders]
    names = defaultdict(list)
    for path in sorted(path for folder in folders for path in folder.glob(f"*{pattern}*.mlir")):
        for entry, flags in runs_in(path.read_text()):
            names[verdict_on(path, entry, flags, is_verbose)].append(path.stem)
    for verdict, stems in sorted(names.items()):
        print(f"{len(stems):3} {verdict}", *([] if verdict == AGREES else [f"({' '.join(stems)})"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?", default="?", help="a part of the names of the files")
    parser.add_argument("--verbose", action="store_true", help="show what FileCheck says")
    flags = parser.parse_args()
    main(flags.name, flags.verbose)
