"""Rules (patterns and folders, from Python or from upstream), and sets of rules."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias, Union

from shapetools.errors import UsageError, suggestion
from shapetools.ir.contexts import reference_context
from shapetools.rewrite.callbacks import Callback
from shapetools.rewrite.roots import CheckedRoot
from shapetools.upstream import names as upstream
from shapetools.upstream.names import UpstreamConversion, UpstreamRule
from shapetools.upstream.prefilters import Prefilter, checked

defined_names: set[str] = set()
"""The name of every Python rule so far, to detect a mistyped name in a debugging flag."""


CONVERSION, PDL = "conversion pattern", "PDL pattern"
_PARAMETERS = {
    "pattern": ("op", "rewriter"),
    "folder": ("op", "constants"),
    CONVERSION: ("op", "adaptor", "type_converter", "rewriter"),
}


class PdlSource(NamedTuple):
    text: str
    natives: Sequence[Callback]


class CompiledCode(NamedTuple):
    """A rule that was translated to C++, and is loaded into this process."""

    address: int
    is_local: bool
    """Whether the rule reads only the root and its transitive producers, and edits nothing."""


class Rule(Callback):
    """A decorated pattern or folder. It can still be called, and `|` makes a `PatternSet`."""

    pdl: PdlSource | None = None
    """The source of a PDL pattern, which has no function."""
    compiled: CompiledCode | None = None
    """The JIT's code for the rule. The driver runs it first, and falls back on the function."""
    only_if: Prefilter | None = None

    def __init__(
        self,
        function: Callable[..., object],
        kind: str,
        roots: tuple[CheckedRoot, ...] | None,
        benefit: int,
        replaces: tuple[str, ...] | bool,
        only_if: Prefilter | None = None,
    ) -> None:
        functools.update_wrapper(self, function, updated=())
        super().__init__(function, kind, _PARAMETERS[kind])
        self.roots = roots
        self.benefit = benefit
        self.replaces = replaces
        self.only_if = None if only_if is None else checked(only_if)
        defined_names.add(self.name)

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)

    def __or__(self, other: "Patterns") -> "PatternSet":
        return PatternSet(self, other)


Member: TypeAlias = Rule | UpstreamRule
"""A pattern or a folder, from Python or from upstream."""
Patterns: TypeAlias = Union[Member, "PatternSet", Iterable["Patterns"]]
"""A pattern, a folder, a set, or nested lists of these."""


class PatternSet:
    """An immutable, ordered set of patterns and folders. It belongs to no context.

    A set is made from patterns, folders, other sets and lists of these, or with `|`. Among patterns
    of equal benefit, Python patterns are tried in the set's order, and then upstream's patterns.
    `in` accepts a member or its name.
    """

    __slots__ = ("_members", "_off")
    _members: tuple[Member, ...]
    _off: frozenset[str]
    """The names that `without` has disabled."""

    def __init__(self, *patterns: Patterns) -> None:
        members: dict[Member, None] = {}
        off: set[str] = set()
        _gather(patterns, members, off)
        self._members = tuple(members)
        self._off = frozenset(off)

    @property
    def names(self) -> list[str]:
        """The names of the members, as traces and statistics show them."""
        return list(dict.fromkeys(member.name for member in self._members))

    @property
    def conversions(self) -> "PatternSet":
        """The subset of conversion patterns."""
        return self._with(filter(_is_conversion, self._members))

    @property
    def rewrites(self) -> "PatternSet":
        """The subset without conversion patterns, which `apply_patterns` accepts."""
        return self._with(m for m in self._members if not _is_conversion(m))

    def only(self, *names: str) -> "PatternSet":
        """Returns the subset with these names. An unknown name raises `UsageError`."""
        known = {name for member in self._members for name in _names_of(member)}
        for name in names:
            if name not in known:
                raise UsageError(
                    f"there is no pattern or folder '{name}' here{suggestion(name, known)}"
                )
        return self._with(m for m in self._members if _names_of(m).intersection(names))

    def without(self, *names: str) -> "PatternSet":
        """Returns the set without the rules of these names.

        An upstream rule named here also stays disabled under `canonicalize=True` and `fold=True`.
        """
        upstream.check_names(names, defined_names)
        rest = self._with(m for m in self._members if _names_of(m).isdisjoint(names))
        rest._off |= frozenset(names)
        return rest

    def _with(self, members: Iterable[Member]) -> "PatternSet":
        result = PatternSet(members)
        result._off = self._off
        return result

    def __or__(self, other: Patterns) -> "PatternSet":
        return PatternSet(self, other)

    def __ror__(self, other: Patterns) -> "PatternSet":
        return PatternSet(other, self)

    def __iter__(self) -> Iterator[Member]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)

    def __contains__(self, item: object) -> bool:
        if isinstance(item, str):
            return any(item in _names_of(member) for member in self._members)
        return item in self._members

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PatternSet):
            return NotImplemented
        return (self._members, self._off) == (other._members, other._off)

    def __hash__(self) -> int:
        return hash((self._members, self._off))

    def __repr__(self) -> str:
        return f"PatternSet({', '.join(self.names)})"


def upstream_patterns(*names: str) -> PatternSet:
    """Returns upstream's canonicalization patterns with these names, or all if none is given."""
    everything = PatternSet(upstream.canonicalizations(reference_context()))
    return everything.only(*names) if names else everything


def upstream_folders(*names: str) -> PatternSet:
    """Returns upstream's folders with these names, such as "fold<arith.addi>", or else all."""
    everything = PatternSet(upstream.folders(reference_context()))
    return everything.only(*names) if names else everything


def _is_conversion(member: Member) -> bool:
    if isinstance(member, Rule):
        return member.kind == CONVERSION
    return isinstance(member, UpstreamConversion)


def _names_of(member: Member) -> set[str]:
    return {member.name} if isinstance(member, Rule) else set(member)


def _gather(patterns: object, members: dict[Member, None], off: set[str]) -> None:
    if isinstance(patterns, Rule | UpstreamRule):
        members[patterns] = None
    elif isinstance(patterns, PatternSet):
        members.update(dict.fromkeys(patterns._members))
        off |= patterns._off
    elif isinstance(patterns, Iterable) and not isinstance(patterns, str | bytes):
        for item in patterns:
            _gather(item, members, off)
    else:
        hint = ""
        if callable(patterns):
            hint = "; decorate it with @pattern, @fold or @conversion_pattern"
        elif isinstance(patterns, str):
            hint = "; upstream_patterns(name) gives one of upstream's"
        raise UsageError(f"{patterns!r} is not a pattern or a folder{hint}")
