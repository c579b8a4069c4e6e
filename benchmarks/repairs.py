"""Holds patterns/repairs against upstream: its tests, and the rewrites that it had right.

The guards say where upstream is wrong. So wherever a guarded run and a repaired one end with other
ops, the repair has lost a rewrite, or gained one.
"""

import argparse
import re
import sys
from collections import Counter
from functools import partial
from pathlib import Path

from campaign import DIALECTS
from cookbook import outcomes
from tables import print_row

import shapetools
from shapetools.check import tasks
from shapetools.check.api import check_keeping_results, configuration_of
from shapetools.check.examples import read_example
from shapetools.patterns import repairs
from shapetools.rewrite.rules import Rule
from shapetools.system.fork import Crash, in_a_fork


def is_lost(text: str, rule: Rule) -> bool:
    """Upstream's rule has changed the outcome, and the repair does not apply."""
    stock, repaired = shapetools.parse(text), shapetools.parse(text)
    shapetools.apply_patterns(stock, canonicalize=True)
    has_applied = shapetools.apply_patterns(repaired, rule, canonicalize=True)[rule.name].applied
    ops = (Counter(re.findall(r"\w+\.\w+", str(one))) for one in (stock, repaired))
    return not has_applied and next(ops) != next(ops)


def lost_rewrites(rule: Rule, example: Path, programs: int) -> list[str]:
    configuration, lost = configuration_of(rule), []
    found = check_keeping_results(configuration, [read_example(example, None)], 0, programs, 1)
    tasks.release(configuration)
    for run in (*found[1], *found[2]):
        if rule.name in run.reasons and rule.name not in run.obstacles:
            try:
                lost += [run.text] * in_a_fork(partial(is_lost, run.text, rule))
            except (Crash, shapetools.ShapetoolsError):  # Upstream's rule was not right there.
                continue
    return lost


def main(tests: Path, programs: int, only: str) -> int:
    print_row("repair", "upstream's cases on which it fires", "of them failed", "rewrites lost")
    print("|---" * 4 + "|")
    notes = []
    for rule in (one for one in repairs.RULES if re.match(only, one.name)):
        source = Path(rule.function.__code__.co_filename)
        folder = tests / "Dialect" / DIALECTS[source.stem]
        paths = [*folder.glob("*canonicalize.mlir"), *folder.glob("constant*op-fold.mlir")]
        paths += [tests / "Transforms" / "canonicalize.mlir", *folder.glob("fold-div.mlir")]
        with shapetools.lift_guards(*shapetools.list_guards()):
            results = [one for path in paths for one in outcomes(path, rule)]
        lost = lost_rewrites(rule, source.with_suffix(".mlir"), programs)
        counts = sum(x.has_applied for x in results), sum(x.is_failure for x in results), len(lost)
        print_row(rule.name, *map(str, counts))
        notes += [f"{rule.name}: {one.problem}" for one in results if one.is_failure]
        notes += [f"{rule.name} leaves this:\n{min(lost, key=len)}"] if lost else []
    print("", *notes, sep="\n")
    return 1 if notes else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", type=Path, help="upstream's mlir/test")
    parser.add_argument("--programs", type=int, default=300, help="for each repair")
    parser.add_argument("--only", default="", metavar="REGEX", help="the start of a name")
    flags = parser.parse_args()
    sys.exit(main(flags.tests, flags.programs, flags.only))
