"""`Dialect`, and the classes of its ops."""

import contextlib
import re
import sys
import warnings
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, NamedTuple, TypeAlias

from mlir import ir
from mlir.dialects._ods_common import _cext as bindings

from shapetools.bridge import native
from shapetools.dialects.builders import Builder
from shapetools.dialects.class_body import check_class_body
from shapetools.dialects.fields import (
    Field,
    accessor,
    arity,
    fields_of,
    is_constrained,
    needs_segment_sizes,
    of_kind,
    violation,
)
from shapetools.dialects.loading import unloaded_dialects
from shapetools.dialects.shape_rules import warn_of_rules_for_unknown_ops
from shapetools.dialects.traits import names_of
from shapetools.errors import ShapetoolsError, UsageError, suggestion
from shapetools.ir.contexts import reference_context
from shapetools.ir.diagnostics import summary_of, users_line
from shapetools.ir.dialects import (
    has_own_code,
    note_dialects,
    open_dialects,
    own_dialects,
)
from shapetools.rewrite.roots import Trait

Verifier = Callable[[ir.OpView], str | None]


class _Definition(NamedTuple):
    """The record from which the bridge registers an op. A pair is a minimum and a maximum count."""

    name: str
    traits: list[str]
    operands: tuple[int, int]
    results: tuple[int, int]
    regions: tuple[int, int]
    required_attributes: list[str]
    verify: Verifier | None
    verify_regions: Verifier | None


class Operation(ir.OpView):  # type: ignore[misc]
    """The base of `Dialect.Operation`. A class without a `name` is only a base for op classes."""

    OPERATION_NAME: ClassVar[str]
    _dialect: ClassVar[type["Dialect"]]
    _traits: ClassVar[list[str]] = []
    _fields: ClassVar[list[Field]]
    _builder: ClassVar[Builder]

    def __init_subclass__(cls, *, name: str | None = None, traits: Iterable[Trait] = ()) -> None:
        try:
            check_class_body(cls, is_op=name is not None)
            cls._traits = [*cls._traits, *names_of(traits)]
            if name is not None:
                cls._describe(name)
        except UsageError as error:
            raise UsageError(f"class {cls.__name__}: {error}") from None

    @classmethod
    def _describe(cls, name: str) -> None:
        if not hasattr(cls, "_dialect"):
            raise UsageError("derive an op from your own dialect's `Operation`, not from Dialect's")
        prefix = f"{cls._dialect.DIALECT_NAMESPACE}."
        if not isinstance(name, str) or not name or name.startswith(prefix):
            raise UsageError(f"give the op's name without '{prefix}', not {name!r}")
        cls.OPERATION_NAME, cls._fields = prefix + name, fields_of(cls)
        if needs_segment_sizes(of_kind("region", cls._fields)):
            raise UsageError("only one field of regions can be a Sequence")
        for field in cls._fields:
            if not callable(getattr(cls, field.name, None)):
                setattr(cls, field.name, accessor(field, cls._fields))
        cls._builder = Builder(cls.OPERATION_NAME, cls._fields, cls._traits)
        _add_operation(cls._dialect, cls)

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        """Builds the op at the current insertion point."""
        if not hasattr(self, "_builder"):
            raise UsageError(f"class {type(self).__name__} has no name, and so is no op")
        context = keywords["loc"].context if keywords.get("loc") else ir.Context.current
        if context and not context.is_registered_operation(self.OPERATION_NAME):
            raise UsageError(
                f"this context has no '{self.OPERATION_NAME}'; call"
                f" {self._dialect.__name__}.load() after the class, and before you parse"
            )
        super().__init__(self._builder.build(arguments, keywords))


class Dialect:
    """Describes ops: write `class NN(Dialect, name="nn")`, then subclasses of `NN.Operation`.

    If IRDL or a plugin has defined the dialect, the classes add to its ops. Otherwise `load`
    creates the dialect, whose ops have only the generic form.
    """

    DIALECT_NAMESPACE: ClassVar[str]
    Operation: TypeAlias = Operation
    operations: ClassVar[list[Any]]

    def __init_subclass__(cls, *, name: str | None = None, **others: object) -> None:
        for base in cls.__bases__:
            if hasattr(base, "DIALECT_NAMESPACE"):
                raise UsageError(
                    f"class {cls.__name__}: derive an op from {base.__name__}.Operation, not from"
                    f" the dialect {base.__name__} itself"
                )
        if others:
            raise UsageError(f"class {cls.__name__}: a dialect takes no {', '.join(others)}")
        if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z_][\w$]*", name, re.ASCII):
            raise UsageError(f'class {cls.__name__} needs a name such as name="nn", not {name!r}')
        cls.DIALECT_NAMESPACE, cls.operations = name, []
        base = type("Operation", (Operation,), {"_dialect": cls})
        cls.Operation = base  # type: ignore[assignment]
        unloaded_dialects.add(cls)

    @classmethod
    def load(cls) -> None:
        """Adds the dialect and its ops to every context that is created from now on.

        An op whose class is defined later is added at once. An op that is described again, as
        when a notebook cell runs twice, is replaced.
        """
        name = cls.DIALECT_NAMESPACE
        if not has_own_code(name):
            open_dialects.add(name)
        elif name not in own_dialects:
            raise UsageError(f"'{name}' is a dialect of upstream, which has its traits already")
        _register(cls, cls.operations, own_dialects.get(name, sys._getframe(1).f_code.co_filename))
        unloaded_dialects.discard(cls)
        warn_of_rules_for_unknown_ops(name, {one.OPERATION_NAME for one in cls.operations})


def _add_operation(dialect: type[Dialect], op_class: type[Operation]) -> None:
    name = op_class.OPERATION_NAME
    if dialect not in unloaded_dialects:
        _register(dialect, [op_class], own_dialects[dialect.DIALECT_NAMESPACE])
    for earlier in [one for one in dialect.operations if name == one.OPERATION_NAME]:
        dialect.operations.remove(earlier)
        # The same class name again is a notebook cell that has run twice.
        if earlier.__name__ != op_class.__name__:
            message = f"class {op_class.__name__} replaces {earlier.__name__}: both are '{name}'"
            warnings.warn(message, stacklevel=4)
    dialect.operations.append(op_class)


def _register(dialect: type[Dialect], op_classes: list[Any], origin: str) -> None:
    name = dialect.DIALECT_NAMESPACE
    if name not in open_dialects:
        _check_ops_exist(op_classes, origin)
    native.define_ops(ir.get_dialect_registry(), name, list(map(_definition, op_classes)))
    note_dialects([name], origin)
    for op_class in op_classes:
        if op_class._fields or name in open_dialects:
            bindings.register_operation(dialect, replace=True)(op_class)
        else:
            # The bindings raise this if a plugin's generated class exists. That class has the
            # fields, so it stays in use.
            with contextlib.suppress(RuntimeError):
                bindings.register_operation(dialect, replace=False)(op_class)


def _check_ops_exist(op_classes: list[Any], origin: str) -> None:
    known = native.registered_ops(reference_context())
    for op_class in op_classes:
        if (name := op_class.OPERATION_NAME) not in known:
            raise UsageError(f"'{origin}' defines no op '{name}'{suggestion(name, known)}")


def _definition(op_class: Any) -> _Definition:
    fields = op_class._fields
    has_method = hasattr(op_class, "verify_invariants")

    def verify(op: ir.OpView) -> str | None:
        return violation(op, fields) or (_call(op, "verify_invariants") if has_method else None)

    def verify_regions(op: ir.OpView) -> str | None:
        return _call(op, "verify_region_invariants")

    def counted(kind: Any) -> tuple[int, int]:
        # A class without fields only adds traits and verifiers, and so accepts any count.
        return arity(of_kind(kind, fields)) if fields else (0, -1)

    needs_verify = has_method or is_constrained(fields)
    needs_verify_regions = hasattr(op_class, "verify_region_invariants")
    attributes = of_kind("attribute", fields)
    return _Definition(
        name=op_class.OPERATION_NAME,
        traits=op_class._traits,
        operands=counted("operand"),
        results=counted("result"),
        regions=counted("region"),
        required_attributes=[field.ir_name for field in attributes if field.cardinality == "one"],
        verify=_catching(op_class, verify) if needs_verify else None,
        verify_regions=_catching(op_class, verify_regions) if needs_verify_regions else None,
    )


def _call(op: ir.OpView, method: str) -> str | None:
    """The error message, if any. A verifier that returns None has succeeded."""
    verdict = getattr(op, method)()
    if verdict is not None and not isinstance(verdict, bool):
        return f"has a {method} that returned {verdict!r}, and not True or False"
    return f"fails {type(op).__name__}.{method}" if verdict is False else None


def _catching(op_class: type, verifier: Verifier) -> Verifier:
    """Turns an exception into the op's error message, since none may unwind through MLIR."""

    def verify(op: ir.OpView) -> str | None:
        # The op may have been described again since, and this context keeps the earlier class.
        view = op_class.__new__(op_class)  # type: ignore[call-overload]
        ir.OpView.__init__(view, op.operation)
        try:
            with op.context:
                return verifier(view)
        except ShapetoolsError as error:
            return str(error)
        except Exception as error:
            place = users_line(error.__traceback__)
            return f"has a verifier that raised {summary_of(error)}, at {place}"

    return verify
