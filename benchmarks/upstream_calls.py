"""upstream_calls.py TABLE [--show]: which calls of upstream's patterns Python can spell.

TABLE has a header, and then on each line a call and how many rules make it, with a tab between.
Each spelling of upstream_calls.txt is translated as for `ship`. It counts only if the C++ of the
rule itself then has that call, or the equivalent that the entry names.
"""

import argparse
import ast
import re
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from shapetools.passes.loader import load_python
from shapetools.rewrite.rules import Rule
from shapetools.system.installation import own_installation
from shapetools.translate.ods import Catalog
from shapetools.translate.rules import translate
from shapetools.translate.sources import Untranslatable

HEAD = """from mlir import ir
from mlir.dialects import affine, arith, bufferization, cf, complex, func, gpu, index, linalg
from mlir.dialects import math, memref, scf, shape, tensor, tosa, ub, vector
from shapetools import constant_attribute, constant_int, enum_value, fold, pattern, producer
from shapetools import helpers as h
"""
SAME, EQUIVALENT, MISSING = "that very call", "an equivalent", "neither"


class Spelling(NamedTuple):
    call: str
    root: str
    python: str
    equivalent: str

    @property
    def definition(self) -> str:
        body, first = self.python, ast.parse(self.python).body[0]
        if self.root.startswith("fold:"):
            head = (
                f"@fold({self.root.removeprefix('fold:')})\ndef spell_{self.call}(op, constants):"
            )
            return f"{head}\n    return {body}"
        if isinstance(first, ast.Expr) and not body.startswith("rewriter."):
            body = f"if not ({body}):\n    return None\nrewriter.erase(op)"
        head = f"@pattern({self.root})\ndef spell_{self.call}(op, rewriter):"
        return f"{head}\n{textwrap.indent(body, '    ')}"


class Outcome(NamedTuple):
    kind: str
    detail: str
    """The body in C++, or why there is none."""


def spellings() -> Iterator[Spelling]:
    text = Path(__file__).with_suffix(".txt").read_text()
    for call, root, rest in re.findall(r"(?m)^(\w+) \| (\S+) \| (.*\n(?:  .*\n)*)", text):
        python, _, equivalent = rest.replace("\n  ", "\n").partition("\n~ ")
        yield Spelling(call, root, python.strip(), equivalent.strip())


def rules_in(folder: Path) -> dict[Spelling, Rule]:
    path = folder / "spellings.py"
    path.write_text("\n\n".join([HEAD, *(one.definition for one in spellings())]))
    module = load_python(str(path))
    return {one: getattr(module, f"spell_{one.call}") for one in spellings()}


def outcome_of(spelling: Spelling, rule: Rule, catalog: Catalog) -> Outcome:
    try:
        code = translate([rule], catalog).rules[0].code
    except Untranslatable as error:
        return Outcome(MISSING, f"refused: {error.message}")
    # A signature names classes too, and a helper that imitates Python is not the rule's own code.
    body = " ".join(re.split(r"\)(?: const override)?\s*\{", code, maxsplit=1)[1].split())
    is_class = spelling.call[0].isupper()
    if re.search(rf"\b{spelling.call}" + (r"\b" if is_class else "[(<]"), body):
        return Outcome(SAME, body)
    is_equivalent = spelling.equivalent and spelling.equivalent in body
    return Outcome(EQUIVALENT if is_equivalent else MISSING, body)


def outcomes(rules: dict[Spelling, Rule]) -> dict[str, Outcome]:
    catalog = Catalog(own_installation())
    return {one.call: outcome_of(one, rule, catalog) for one, rule in rules.items()}


def report(counts: dict[str, int], found: dict[str, Outcome]) -> Iterator[str]:
    total = sum(counts.values())
    for kind in (SAME, EQUIVALENT, MISSING):
        calls = [one for one in counts if (found[one].kind if one in found else MISSING) == kind]
        count = sum(counts[one] for one in calls)
        yield f"{kind}: {count / total:.1%} ({count} of {total}), in {len(calls)} names"
        if kind != SAME:
            listed = ", ".join(f"{one}({counts[one]})" for one in calls)
            yield textwrap.indent(textwrap.fill(listed, 98), "  ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--show", action="store_true", help="print the C++ of each spelling")
    options = parser.parse_args()
    lines = (line.split("\t") for line in options.table.read_text().splitlines()[1:])
    counts = {call: int(count) for call, count, *_ in lines}
    with tempfile.TemporaryDirectory() as folder:
        found = outcomes(rules_in(Path(folder)))
    for call, outcome in found.items() if options.show else ():
        print(f"{call}: {outcome.kind}: {outcome.detail}")
    print(*report(counts, found), sep="\n")


if __name__ == "__main__":
    main()
