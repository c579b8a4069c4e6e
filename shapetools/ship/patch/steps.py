"""The steps from translated rules to a patch."""

import inspect
import re
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from shapetools.errors import ShapetoolsError
from shapetools.ship.patch.additions import FOLDER, Additions
from shapetools.ship.patch.dependencies import add_dependencies
from shapetools.ship.patch.hooks import file_for
from shapetools.ship.patch.lit_test import add_test, canonicalization_tests
from shapetools.ship.patch.locations import Op
from shapetools.ship.patch.mail import file_name, mail
from shapetools.ship.patch.removals import Remover, remove_empty_namespaces
from shapetools.ship.patch.tree import File, Tree
from shapetools.translate.translated import Translated


class Patch(NamedTuple):
    file_name: str
    text: str
    files: dict[str, str]
    """The new content of each file that it changes, by its path in the tree."""
    notes: list[str]
    """What the user must still do or know."""
    existing_tests: dict[str, str]
    """The canonicalization tests of the rules' dialects as they were, by path."""


_TRAILER = "Assisted-by: shapetools"
"""Upstream's policy asks for a label on what a tool has generated."""
_CANONICALIZES = re.compile(r"RUN:.*canonicalize|apply_patterns\.canonicalization")
_MAX_NAMED = 5


def make_patch(
    tree: Path, rules: Sequence[Translated], tests: dict[str, str], evidence: str = ""
) -> Patch:
    """`tests` has the lit chunks of each rule, by its name. The tree is only read.

    `evidence` ends the description.
    """
    _check_rules(rules)
    return _patch(Tree(tree), rules, tests, evidence, 1, 1)


def make_series(
    tree: Path, rules: Sequence[Translated], tests: dict[str, str], evidence: dict[str, str]
) -> list[Patch]:
    """A patch for each rule. Each applies after those before it, and its `files` include theirs."""
    _check_rules(rules)
    series: list[Patch] = []
    patched: dict[str, str] = {}
    for number, rule in enumerate(rules, start=1):
        about = evidence.get(rule.name, "")
        patch = _patch(Tree(tree, patched), [rule], tests, about, number, len(rules))
        patched = patched | patch.files
        series.append(patch._replace(files=patched))
    return series


def _patch(
    edited: Tree,
    rules: Sequence[Translated],
    tests: dict[str, str],
    evidence: str,
    number: int,
    count: int,
) -> Patch:
    ops = {rule.name: [Op(edited, root) for root in rule.roots] for rule in rules}

    # Removing comes first, so that a rule can take the name of what it replaces.
    folded = {root.name for rule in rules if rule.kind == FOLDER for root in rule.roots}
    remover = Remover(edited, folded)
    for rule in rules:
        remover.remove_replaced(rule, ops[rule.name])

    additions: dict[File, Additions] = {}
    symbols = {}
    # Each folder is called before those that are already there.
    folders = [rule for rule in reversed(rules) if rule.kind == FOLDER]
    for rule in [rule for rule in rules if rule.kind != FOLDER] + folders:
        homes = defaultdict(list)
        for op in ops[rule.name]:
            homes[file_for(op, rule.kind == FOLDER)].append(op)
        for file, its_ops in homes.items():
            addition = additions.setdefault(file, Additions(edited, file))
            symbols[rule.name] = addition.connect(rule, its_ops, remover.successors)
            add_dependencies(its_ops[0], file, rule)
        if len(homes) > 1:
            edited.note(f"'{rule.name}' has a copy in each of {', '.join(f.path for f in homes)}")
    for addition in additions.values():
        addition.define()
    for file in edited.changed():
        remove_empty_namespaces(file)

    for rule in rules:
        if tests.get(rule.name, "").strip():
            add_test(ops[rule.name][0], rule.name, tests[rule.name])
        else:
            edited.note(f"'{rule.name}' has no test")

    rules = [rule._replace(symbol=symbols[rule.name]) for rule in rules]
    title = _title(rules)
    paragraphs = [*map(_description, rules), textwrap.fill(evidence, 72), _TRAILER]
    text = mail(edited, title, "\n\n".join(filter(None, paragraphs)), number, count)
    files = (
        file for its_ops in ops.values() for op in its_ops for file in canonicalization_tests(op)
    )
    existing = {file.path: file.original for file in files if file.original}
    _note_other_tests(edited, rules, set(existing))
    changed = {file.path: file.text for file in edited.changed()}
    return Patch(file_name(title, number), text, changed, edited.notes, existing)


def _note_other_tests(tree: Tree, rules: Sequence[Translated], run: set[str]) -> None:
    """Those that canonicalize after other passes need a patched mlir-opt."""
    roots = re.compile("|".join(rf"{re.escape(root.name)}\b" for x in rules for root in x.roots))
    counts = {
        file.path: len(roots.findall(file.text))
        for file in tree.files("mlir/test/**/*.mlir")
        if file.original and file.path not in run and _CANONICALIZES.search(file.text)
    }
    paths = sorted(filter(counts.get, counts), key=lambda path: -counts[path])
    if paths:
        rest = f" and {len(paths) - _MAX_NAMED} more" if paths[_MAX_NAMED:] else ""
        tree.note(
            "these tests also canonicalize such ops, and were not run; run check-mlir:"
            f" {', '.join(paths[:_MAX_NAMED])}{rest}"
        )


def _check_rules(rules: Sequence[Translated]) -> None:
    if not rules:
        raise ShapetoolsError("there is no pattern or folder to make a patch of")
    for rule in rules:
        if rule.kind not in ("pattern", FOLDER):
            raise ShapetoolsError(
                f"'{rule.name}' is a {rule.kind}, and a patch holds only canonicalizations and"
                " folders; leave it out with --pattern, or drop --llvm-project"
            )
        if not rule.roots:
            raise ShapetoolsError(f"'{rule.name}' is rooted on no op that could register it")
        if sum(other.name == rule.name for other in rules) > 1:
            raise ShapetoolsError(f"two rules are named '{rule.name}'; rename one")


def _title(rules: Sequence[Translated]) -> str:
    names = list(dict.fromkeys(root.name for rule in rules for root in rule.roots))
    tags = "".join(dict.fromkeys(f"[{name.partition('.')[0]}]" for name in names))
    kinds = dict.fromkeys("folder" if r.kind == FOLDER else "canonicalization" for r in rules)
    verb = "Rework" if all(rule.replaces for rule in rules) else "Add"
    if len(rules) > 1:
        subject = " and ".join(f"{kind}s" for kind in kinds)
        subject += f" of {' and '.join(names)}" if len(names) <= 2 else ""
    elif rules[0].kind == FOLDER:
        subject = f"{'the' if rules[0].replaces else 'a'} folder of {' and '.join(names)}"
    elif isinstance(old := rules[0].replaces, tuple) and old and rules[0].symbol not in old:
        verb, subject = "Replace", f"{' and '.join(old)} with {rules[0].symbol}"
    else:
        subject = f"the {rules[0].symbol} {next(iter(kinds))}"
    return f"[mlir]{tags} {verb} {subject}"


def _description(rule: Translated) -> str:
    roots = ", ".join(root.name for root in rule.roots)
    summary = f"{rule.symbol} {'folds' if rule.kind == FOLDER else 'canonicalizes'} {roots}"
    if rule.replaces:
        names = ["the old folder"] if rule.replaces is True else rule.replaces
        replaced = ["its old version" if name == rule.symbol else name for name in names]
        summary += f", in place of {', '.join(replaced)}"
    docstring = inspect.cleandoc(rule.docstring)
    summary = textwrap.fill(summary + (":" if docstring else "."), 72, break_long_words=False)
    return "\n\n".join([summary, *map(_wrapped, docstring.split("\n\n"))]).rstrip()


def _wrapped(paragraph: str) -> str:
    """One with an indented line, a list or an arrow has a layout of its own."""
    is_prose = not re.search(r"(?m)^[\s*-]|  ->  ", paragraph)
    is_long = any(len(line) > 72 for line in paragraph.splitlines())
    return (
        textwrap.fill(paragraph, 72, break_long_words=False) if is_prose and is_long else paragraph
    )
