"""The tables of docs/upstream-fault-list.md. `ci/generate-docs` runs this to write them."""

import itertools
import os
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import shapetools
from shapetools.patterns import repairs

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs" / "upstream-fault-list.md"
MARK = "<!-- ci/generate-docs writes the rest of this page. -->\n"
KINDS = "wrong-value", "crash", "invalid-ir", "hang"
ABSURD = ", on an absurd program"


class Fault(NamedTuple):
    name: str
    group: str
    passes: str
    rules: list[str]
    what: str
    reproducer: Path
    repairs: list[str]

    def header(self, key):
        found = re.findall(rf"(?m)^// {key}: (.*)", self.reproducer.read_text())
        assert len(found) == 1, f"{self.reproducer} needs one line '// {key}:'"
        return found[0]

    @property
    def kind(self):
        kind = self.header("kind")
        assert kind.removesuffix(ABSURD) in KINDS, self.reproducer
        return kind


def repairs_of(guard):
    """Those that replace the guard's rules, if together they replace all."""

    def replaces(repair, rule):
        if repair.replaces is True:
            return rule in [f"fold<{root}>" for root in repair.roots]
        return not {rule, rule.partition("<")[0]}.isdisjoint(repair.replaces)

    found = [[one for one in repairs.RULES if replaces(one, rule)] for rule in guard.rules]
    return list(dict.fromkeys(itertools.chain(*found))) if all(found) else []


def faults():
    for guard in (guard for guard in shapetools.list_guards() if guard._is_built_in):
        root = next((one for one in guard.rules if "<" in one), "").partition("<")[2]
        dialect = root.partition(".")[0] or guard.function.__module__.split(".")[2].split("_")[0]
        yield Fault(
            guard.name,
            dialect,
            guard.in_pass or "canonicalize",
            list(guard.rules),
            guard.reason,
            Path(guard.reproducer).resolve(),
            [one.name for one in repairs_of(guard)],
        )
    for path in sorted((ROOT / "tests" / "upstream" / "faults").glob("*.mlir")):
        header = dict(re.findall(r"(?m)^// (pass|rule|fault): (.*)", path.read_text()))
        rules = [header["rule"]] if "rule" in header else []
        yield Fault(path.stem, "stock passes", header["pass"], rules, header["fault"], path, [])


def row_of(fault):
    link = os.path.relpath(fault.reproducer, PAGE.parent)
    rules = ", ".join(f"`{rule}`" for rule in fault.rules)
    if fault.passes != "canonicalize":
        passes = re.sub(r"func\.func\(|\)|\{[^}]*\}", "", fault.passes)
        rules += f"{' in ' * bool(rules)}`{passes}`"
    state = re.sub(r"#(\d+)", r"llvm/llvm-project#\1", fault.header("upstream"))
    repaired = ", ".join(f"`{one}`" for one in fault.repairs)
    cells = f"[`{fault.name}`]({link})", rules, fault.kind, fault.what, state, repaired
    return f"| {' | '.join(one.replace('|', '&#124;') for one in cells)} |\n"


def summary_of(listed):
    listed = [one for one in listed if "// same cause as:" not in one.reproducer.read_text()]
    counts = Counter(one.kind for one in listed)
    text = "\n| kind | on a sensible program | only on an absurd one |\n|---|---|---|\n"
    text += "".join(f"| {kind} | {counts[kind]} | {counts[kind + ABSURD]} |\n" for kind in KINDS)
    states = Counter(one.header("upstream").partition(" in ")[0] for one in listed)
    return text + (
        f"\nOf these {len(listed)}, {states['fixed']} are fixed upstream, {states['reported']} are"
        f" reported, and {states['not found']} were not found there.\n"
        f"{sum(bool(one.repairs) for one in listed)} have a repair.\n"
    )


def updated_page():
    listed = sorted(faults(), key=lambda one: (" " in one.group, one.group))
    text = PAGE.read_text().partition(MARK)[0] + MARK + summary_of(listed)
    for name, group in itertools.groupby(listed, lambda fault: fault.group):
        text += f"\n## {name}\n\n| reproducer | rules | kind | fault | upstream | repair |\n"
        text += "|---" * 6 + "|\n" + "".join(map(row_of, group))
    return text


if __name__ == "__main__":
    PAGE.write_text(updated_page())
