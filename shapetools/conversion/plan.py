"""Puts a conversion into the form that the bridge takes, with Python's functions numbered."""

import enum
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mlir import ir

from shapetools.bridge import native
from shapetools.conversion.events import ConversionEvent
from shapetools.conversion.patterns import Adaptor, ConversionRule
from shapetools.conversion.rewriter import ConversionRewriter
from shapetools.conversion.target import Action, ConversionTarget, Legality, Subject
from shapetools.conversion.types import TypeConverter, as_types
from shapetools.errors import UsageError
from shapetools.rewrite.callbacks import Callback
from shapetools.rewrite.decorators import Constants
from shapetools.rewrite.roots import check_dialect_exists, op_names
from shapetools.rewrite.rules import PatternSet, PdlSource, Rule
from shapetools.upstream import names as upstream
from shapetools.upstream.guards import guard_table
from shapetools.upstream.prefilters import Prefilter, ops_named_in


class Mode(enum.IntEnum):
    PARTIAL = 0
    FULL = 1
    ANALYSIS = 2


class RuleKind(enum.IntEnum):
    REWRITE = 0
    FOLDER = 1
    ONE_TO_ONE = 2
    ONE_TO_N = 3


class CallbackRecord(NamedTuple):
    function: object
    kind: str
    name: str
    origin: str


class ConversionRuleRecord(NamedTuple):
    callback: int
    kind: RuleKind
    roots: list[str] | None
    benefit: int
    uses_converter: bool
    recursive: bool
    pdl: PdlSource | None
    only_if: Prefilter | None


class TargetRecord(NamedTuple):
    subject: Subject
    name: str
    action: Action
    predicate: int | None
    throughout: bool
    """Without a predicate: the types of the op's regions and attributes must be legal too."""


@dataclass
class ConversionRecord:
    """`Conversion` of bridge/conversion/conversion.h. A number is a position in `callbacks`."""

    mode: Mode
    folding: int
    structural: bool
    rollback: bool
    build_materializations: bool
    has_converter: bool
    guards: native.GuardTable = field(default_factory=guard_table)
    callbacks: list[CallbackRecord] = field(default_factory=list)
    rules: list[ConversionRuleRecord] = field(default_factory=list)
    target: list[TargetRecord] = field(default_factory=list)
    type_rules: list[int] = field(default_factory=list)
    sources: list[int] = field(default_factory=list)
    targets: list[int] = field(default_factory=list)
    listener: int | None = None
    on: set[str] = field(default_factory=set)
    off: set[str] = field(default_factory=set)


class Plan:
    """Fills in the lists of a `ConversionRecord`."""

    def __init__(
        self, record: ConversionRecord, context: ir.Context, types: TypeConverter | None
    ) -> None:
        self.record = record
        self.edits = native.ConversionEdits()
        self.callbacks: list[Callback] = []
        self._context, self._types = context, types
        types = types or TypeConverter()
        record.type_rules = [
            self._number(rule, _then(rule.function, as_types)) for rule in types._rules
        ]
        record.sources = [self._number(build, build.function) for build in types._sources]
        record.targets = [self._number(build, build.function) for build in types._targets]

    def add_patterns(self, patterns: PatternSet) -> None:
        self.record.off |= patterns._off
        for member in patterns:
            if isinstance(member, Rule):
                try:
                    self._add_rule(member)
                except UsageError as error:
                    raise member.mistake(error) from None
            elif isinstance(member, upstream.UpstreamConversion):
                self.record.on.add(member.qualified)
                # One side of a union cannot turn off what the other asks for by name.
                self.record.off -= set(member)
            else:
                raise UsageError(
                    f"upstream's '{member.name}' is not written for a conversion; take patterns"
                    " from upstream_conversions, and folders by folding_mode"
                )

    def add_target(self, target: ConversionTarget) -> None:
        for rule in target._rules:
            predicate = self._predicate_of(rule)
            names = [str(rule.name)]
            if rule.subject == Subject.OP:
                names = op_names([rule.name], self._context)
            elif rule.subject == Subject.DIALECT:
                check_dialect_exists(names[0], self._context)
            self.record.target += [
                TargetRecord(rule.subject, name, rule.action, *predicate) for name in names
            ]

    def add_listener(self, listener: Callable[[ConversionEvent], object]) -> None:
        callback = Callback(listener, "listener", ("event",))
        self.record.listener = self._number(
            callback, lambda *event: listener(ConversionEvent(*event))
        )

    def _number(self, callback: Callback, call: object) -> int:
        self.callbacks.append(callback)
        self.record.callbacks.append(
            CallbackRecord(call, callback.kind, callback.name, callback.origin)
        )
        return len(self.callbacks) - 1

    def _predicate_of(self, rule: Legality) -> tuple[int | None, bool]:
        """The bridge answers the commonest questions itself, which spares each op a call."""
        if rule.predicate is None:
            return None, False
        function, types = rule.predicate.function, self._types
        if (
            types
            and rule.action == Action.DYNAMIC
            and function in (types.is_legal, types.is_legal_throughout)
        ):
            return None, function == types.is_legal_throughout
        return self._number(rule.predicate, _then(function, _as_verdict)), False

    def _add_rule(self, rule: Rule) -> None:
        roots = None if rule.roots is None else op_names(rule.roots, self._context)
        if rule.only_if is not None:
            op_names(ops_named_in(rule.only_if), self._context)
        if rule.replaces is True:
            ops = native.registered_ops(self._context) if roots is None else roots
            self.record.off |= set(map(upstream.folder_name, ops))
        elif rule.replaces:
            upstream.check_names(rule.replaces)
            self.record.off |= set(rule.replaces)

        use_converter, recursive = (
            (rule.use_converter, rule.recursive)
            if isinstance(rule, ConversionRule)
            else (True, False)
        )
        types = self._types if use_converter else None
        function, rewriter = rule.function, ConversionRewriter(self.edits, types)
        if isinstance(rule, ConversionRule):
            kind = RuleKind.ONE_TO_N if rule.one_to_n else RuleKind.ONE_TO_ONE
            number = self._number(
                rule, lambda op, operands: function(op, Adaptor(op, operands), types, rewriter)
            )
        elif rule.pdl:
            # Its natives are called in its place, with this rewriter.
            kind, number = RuleKind.REWRITE, self._number(rule, rewriter)
        elif rule.kind == "folder":
            kind, number = (
                RuleKind.FOLDER,
                self._number(rule, lambda op: function(op, Constants(op))),
            )
        else:
            kind, number = (
                RuleKind.REWRITE,
                self._number(rule, lambda op, _: function(op, rewriter)),
            )
        self.record.rules.append(
            ConversionRuleRecord(
                number,
                kind,
                roots,
                rule.benefit,
                use_converter,
                recursive,
                rule.pdl,
                rule.only_if,
            )
        )


def _then(
    function: Callable[[Any], object], check: Callable[[object], object]
) -> Callable[[Any], object]:
    return lambda argument: check(function(argument))


def _as_verdict(answer: object) -> bool | None:
    return None if answer is None else bool(answer)
