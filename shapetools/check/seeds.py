"""A smallest program for each op, to start from or to splice in.

In `seed_programs/`, the first line of a chunk names the ops that it is for. The text has the first.
"""

import functools
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from shapetools.check.examples import chunks_of
from shapetools.check.programs import dialects_in, op_names_in
from shapetools.rewrite.rules import Rule


class Seed(NamedTuple):
    op: str
    text: str

    @property
    def dialect(self) -> str:
        return self.op.partition(".")[0]


@functools.cache
def seed_programs() -> list[Seed]:
    seeds = []
    for file in sorted(Path(__file__).with_name("seed_programs").glob("*.mlir")):
        for chunk in chunks_of(file.read_text(encoding="utf-8")):
            heading, _, text = chunk.strip().partition("\n")
            names = heading.split()[1:]
            seeds += [Seed(op, re.sub(rf"{re.escape(names[0])}\b", op, text)) for op in names]
    return seeds


def seeds_to_start(examples: list[str], own: Iterable[Rule], rules: Iterable[Rule]) -> list[Seed]:
    """Beside examples, only those for the root ops of the user's own rules that no example has."""
    roots = {root for rule in (own if examples else rules) for root in rule.roots or [None]}
    roots = roots.difference(*map(op_names_in, examples))
    rooted = [one for one in seed_programs() if one.op in roots]
    if examples or (rooted and all(isinstance(root, str) for root in roots)):
        return rooted
    dialects = {one.dialect for one in rooted}
    return [one for one in seed_programs() if one.dialect in dialects] or seed_programs()


def seeds_to_splice(starts: Iterable[str], mentioned: Collection[str]) -> list[Seed]:
    """Those that keep the search on the ops of `starts`, or have an op that a rule looks for."""
    dialects = {"func"}.union(*map(dialects_in, starts))
    dialects |= {"tensor", "arith"} if "shape" in dialects else set()
    return [
        one
        for one in seed_programs()
        if (one.dialect in dialects and dialects_in(one.text) <= dialects | {"arith", "ub"})
        or (op_key(one.op) in mentioned and one.dialect in mentioned)
    ]


def op_key(name: str) -> str:
    """The same for "shape.shape_of" and for `ShapeOfOp`."""
    return name.rpartition(".")[2].removesuffix("Op").replace("_", "").lower()
