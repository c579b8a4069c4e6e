"""The names of upstream's patterns and folders."""

import functools
from collections.abc import Iterable
from typing import NamedTuple

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import UsageError, suggestion
from shapetools.ir.contexts import reference_context
from shapetools.ir.dialects import cached_for_these_dialects


class UpstreamRule(NamedTuple):
    """One of upstream's C++ patterns or folders, as a member of a `PatternSet`."""

    name: str
    """The name that traces and listings show. It equals `base` or `qualified`."""
    base: str
    """The class, without namespaces or template arguments."""
    qualified: str
    """`Name<root.op>`."""


class UpstreamConversion(UpstreamRule):
    """An upstream pattern that is written for a dialect conversion."""


def folder_name(op_name: str) -> str:
    return f"fold<{op_name}>"


def folded_op(name: str) -> str | None:
    """The op in a name of the form `fold<op>`, or None for any other name."""
    return name[5:-1] if name.startswith("fold<") and name.endswith(">") else None


def canonicalizations(context: ir.Context) -> list[UpstreamRule]:
    return sorted({UpstreamRule(*names) for names in native.list_canonicalizations(context)})


def folders(context: ir.Context) -> list[UpstreamRule]:
    names = map(folder_name, native.registered_ops(context))
    return [UpstreamRule(name, name, name) for name in names]


@functools.cache
def conversions() -> dict[str, list[UpstreamConversion]]:
    """The conversion patterns of each pass. The structural patterns are under the empty name."""
    sets: dict[str, list[UpstreamConversion]] = {}
    for set_name, *names in native.list_conversions(reference_context()):
        sets.setdefault(set_name, []).append(UpstreamConversion(*names))
    return sets


@cached_for_these_dialects
def all_names() -> frozenset[str]:
    rules = canonicalizations(reference_context()) + folders(reference_context())
    rules += [rule for rules in conversions().values() for rule in rules]
    return frozenset(name for rule in rules for name in rule)


def check_names(names: Iterable[str], others: Iterable[str] = ()) -> None:
    """Raises for a name that is neither a rule nor in `others`. Upstream would ignore it."""
    for name in sorted(set(names).difference(others)):
        if name not in all_names():
            hint = suggestion(name, all_names().union(others))
            raise UsageError(f"there is no pattern or folder '{name}'{hint}")


def check_op_names(ops: Iterable[str]) -> None:
    for op in ops:
        if folder_name(op) not in all_names():
            known = native.registered_ops(reference_context())
            raise UsageError(f"there is no op '{op}'{suggestion(op, known)}")
