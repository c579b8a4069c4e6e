"""`@guard`, and the table of guards that the bridge reads."""

import functools
import importlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import RewriteError, UsageError, suggestion
from shapetools.ir.diagnostics import (
    origin_of,
    release_handles,
    source_excerpt,
    summary_of,
    users_line,
)
from shapetools.system.scopes import assigned
from shapetools.upstream import names
from shapetools.upstream.prefilters import Prefilter, checked, ops_named_in

# Each dialect has a file here, which is imported when a driver first meets an op of that dialect.
_DIALECTS = (
    *("affine", "arith", "bufferization", "cf", "complex", "index", "linalg", "math"),
    *("memref", "scf", "shape", "tensor", "tosa", "vector"),
)
_added: dict[tuple[str, str], "Guard"] = {}
"""The user's guards, by module and name, so that a cell that runs again replaces its guard."""
lifted_guards: ContextVar[frozenset[str]] = ContextVar("lifted_guards", default=frozenset())
_in_stock_passes: ContextVar[bool] = ContextVar("in_stock_passes", default=False)


class Guard:
    """Skips upstream's `rules` on the ops that they get wrong. `guard(op)` tests one op."""

    def __init__(
        self,
        function: Callable[[Any], object],
        rules: tuple[str, ...],
        only_if: Prefilter | None,
        reproducer: str | None,
        in_pass: str | None,
    ) -> None:
        self.function, self.rules, self.only_if, self.in_pass = function, rules, only_if, in_pass
        self.name: str = getattr(function, "__name__", type(function).__name__)
        self.origin = origin_of(function)
        summary = (function.__doc__ or "").strip().partition("\n\n")[0]
        self.reason = " ".join(summary.split()) or "It is known to go wrong on this op."
        self._is_built_in = getattr(function, "__module__", "").startswith(f"{__package__}.")
        if self._is_built_in:
            reproducer = f"reproducers/{self.name}.mlir"
        folder = os.path.dirname(os.path.abspath(self.origin.rpartition(":")[0]))
        self.reproducer = reproducer and os.path.join(folder, reproducer)

    def __repr__(self) -> str:
        return f"<guard {self.name} at {self.origin}>"

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}\n  on {', '.join(self.rules)}"

    def __call__(self, op: ir.OpView) -> bool:
        try:
            return bool(self.function(op))
        except Exception as error:
            line = users_line(error.__traceback__) or self.origin
            release_handles(error)
            message = f"guard '{self.name}' raised {summary_of(error)} at {line}"
            if self._is_built_in:
                message += f"; this is a bug in shapetools, and --lift-guard={self.name} avoids it"
        raise _GuardFailed(message, native.place_of(op.location))

    @property
    def _names(self) -> set[str]:
        """The names that `lift_guards` accepts for this guard."""
        bases = (rule.partition("<")[0] for rule in self.rules if not names.folded_op(rule))
        return {self.name, *self.rules, *bases}


class _GuardFailed(UsageError):
    def __init__(self, message: str, place: str = "") -> None:
        super().__init__(message)
        self.place = place


def guard(
    *rules: str,
    only_if: Prefilter | None = None,
    reproducer: str | None = None,
    in_pass: str | None = None,
) -> Callable[[Callable[[Any], object]], Guard]:
    """From now on, skips upstream's `rules` on each op for which `function(op)` is true.

    The function must not change the IR. Its docstring is the reason that `--why` gives.

    Args:
        rules: Patterns and folders, as `shapetools opt --list-patterns` names them.
        only_if: A prefilter, tested in C++. The function is called only on ops that pass it.
        reproducer: A file that shows the fault, relative to the file that defines the guard.
        in_pass: The stock pass that the patterns belong to, if they are not canonicalizations.
    """
    if not rules or not all(isinstance(rule, str) for rule in rules):
        raise UsageError('@guard takes the names of rules, as in @guard("fold<arith.addi>")')
    if only_if is not None:
        checked(only_if)

    def decorate(function: Callable[[Any], object]) -> Guard:
        made = Guard(function, rules, only_if, reproducer, in_pass)
        # Built-in guards are checked by the tests instead: listing upstream's names takes 20 ms.
        if not made._is_built_in:
            _check(made)
            _added[getattr(function, "__module__", ""), made.name] = made
        return made

    return decorate


def _check(made: Guard) -> None:
    import inspect

    try:
        try:
            inspect.signature(made.function).bind("op")
        except TypeError:
            raise UsageError("it must be a function of one argument, (op)") from None
        if made.in_pass is None:
            names.check_names(made.rules)
        elif not native.is_pass_or_pipeline(str(made.in_pass)):
            hint = suggestion(str(made.in_pass), native.pass_names())
            raise UsageError(f"there is no pass '{made.in_pass}'{hint}")
        if made.only_if is not None:
            names.check_op_names(ops_named_in(made.only_if))
        if made.reproducer and not os.path.isfile(made.reproducer):
            raise UsageError(f"there is no file '{made.reproducer}'")
    except UsageError as error:
        raise UsageError(f"guard '{made.name}' at {made.origin}: {error}") from None


@functools.cache
def _built_in(dialect: str) -> list[Guard]:
    if dialect not in _DIALECTS:
        return []
    module = importlib.import_module(f"{__package__}.{dialect}")
    return [item for item in vars(module).values() if isinstance(item, Guard)]


def list_guards() -> list[Guard]:
    """The guards in force: the built-in ones by dialect, and then those added with `@guard`."""
    return [one for one in _all_guards() if lifted_guards.get().isdisjoint(one._names)]


def has_added_guards() -> bool:
    return bool(_added)


def _all_guards() -> list[Guard]:
    return [*(one for dialect in _DIALECTS for one in _built_in(dialect)), *_added.values()]


@contextmanager
def lift_guards(*guards: str | Guard) -> Iterator[None]:
    """Turns guards off inside the `with` block. A rule's name lifts every guard on that rule."""
    lifted = {one.name if isinstance(one, Guard) else one for one in guards}
    known = {name for one in _all_guards() for name in one._names} if lifted else set()
    if unknown := lifted - known:
        name = min(unknown, key=str)
        raise UsageError(f"there is no guard '{name}', or on it{suggestion(str(name), known)}")
    with assigned(lifted_guards, lifted_guards.get() | lifted):
        yield


class GuardRecord(NamedTuple):
    """A guard as the bridge takes it."""

    only_if: Prefilter | None
    objects: Guard
    reason: str


class OpGuards(NamedTuple):
    folder: list[GuardRecord]
    patterns: dict[str, list[GuardRecord]]
    """By the pattern's name without its root."""


def guard_table() -> native.GuardTable:
    """The bridge's table of the guards that are in force now."""
    return _table(tuple(_added.values()), lifted_guards.get())


@functools.lru_cache(maxsize=4)
def _table(added: tuple[Guard, ...], lifted: frozenset[str]) -> native.GuardTable:
    def guards_on(op_name: str) -> OpGuards:
        by_base: dict[str, list[GuardRecord]] = {}
        for one in (*_built_in(op_name.partition(".")[0]), *added):
            for rule in one.rules:
                base, _, root = rule.removesuffix(">").partition("<")
                if root in ("", op_name) and lifted.isdisjoint(one._names):
                    entry = GuardRecord(one.only_if, one, f"guard '{one.name}': {one.reason}")
                    by_base.setdefault(base, []).append(entry)
        return OpGuards(by_base.pop("fold", []), by_base)

    return native.GuardTable(guards_on)


def are_stock_passes_guarded() -> bool:
    return _in_stock_passes.get()


@contextmanager
def guarding_stock_passes() -> Iterator[None]:
    """Makes guards hold in stock passes, on each context given to `native.hook_guards`."""
    failures: list[BaseException] = []
    try:
        with native.Enforcement(guard_table(), failures.append), assigned(_in_stock_passes, True):
            yield
    finally:
        # An exception cannot pass through a stock pass, so the first one is raised here.
        if failures:
            failure = failures[0]
            if isinstance(failure, _GuardFailed):
                raise RewriteError(str(failure), failure.place, source_excerpt(failure.place))
            raise failure
