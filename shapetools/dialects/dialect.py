"""`Dialect`, and the classes of its ops."""

import contextlib
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, NamedTuple, TypeAlias

from mlir import ir
from mlir.dialects._ods_common import _cext as bindings

from shapetools.bridge import native
from shapetools.dialects.builders import Builder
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
    """What the bridge is told of an op."""

    name: str
    traits: list[str]
    operands: tuple[int, int]
    results: tuple[int, int]
    regions: tuple[int, int]
    required_attributes: list[str]
    verify: Verifier | None
    verify_regions: Verifier | None


class Operation(ir.OpView):  # type: ignore[misc]
    """The base of `Dialect.Operation`. A class without a `name` is a base for others."""

    OPERATION_NAME: ClassVar[str]
    _dialect: ClassVar[type["Dialect"]]
    _traits: ClassVar[list[str]] = []
    _fields: ClassVar[list[Field]]
    _builder: ClassVar[Builder]

    def __init_subclass__(cls, *, name: str | None = None, traits: Iterable[Trait] = ()) -> None:
        try:
            cls._traits = [*cls._traits, *names_of(traits)]
            if name is not None:
                cls._describe(name)
        except UsageError as error:
            raise UsageError(f"class {cls.__name__}: {error}") from None

    @classmethod
    def _describe(cls, name: str) -> None:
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
        cls._dialect.operations.append(cls)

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
    """Describes ops of one's own: `class NN(Dialect, name="nn")`, then classes of `NN.Operation`.

    The dialect may come from IRDL or from a plugin. If it does not, it is made, and has the
    generic form.
    """

    DIALECT_NAMESPACE: ClassVar[str]
    Operation: TypeAlias = Operation
    operations: ClassVar[list[Any]]

    def __init_subclass__(cls, *, name: str | None = None) -> None:
        if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z_][\w$]*", name, re.ASCII):
            raise UsageError(f'class {cls.__name__} needs a name such as name="nn", not {name!r}')
        cls.DIALECT_NAMESPACE, cls.operations = name, []
        base = type("Operation", (Operation,), {"_dialect": cls})
        cls.Operation = base  # type: ignore[assignment]

    @classmethod
    def load(cls) -> None:
        """Puts the ops so far into every context that is made from now on.

        An op that is described again, as when a notebook cell runs twice, is replaced.
        """
        name = cls.DIALECT_NAMESPACE
        if not has_own_code(name):
            open_dialects.add(name)
        elif name not in own_dialects:
            raise UsageError(f"'{name}' is a dialect of upstream, which has its traits already")
        else:
            _check_ops_exist(cls)
        native.define_ops(ir.get_dialect_registry(), name, list(map(_definition, cls.operations)))
        note_dialects([name], own_dialects.get(name, sys._getframe(1).f_code.co_filename))
        for op_class in cls.operations:
            # One that only adds traits leaves a plugin's generated class, with its fields, in use.
            replaces = bool(op_class._fields) or name in open_dialects
            with contextlib.suppress(RuntimeError):
                bindings.register_operation(cls, replace=replaces)(op_class)


def _check_ops_exist(dialect: type[Dialect]) -> None:
    known = native.registered_ops(reference_context())
    for op_class in dialect.operations:
        if (name := op_class.OPERATION_NAME) not in known:
            origin = own_dialects[dialect.DIALECT_NAMESPACE]
            raise UsageError(f"'{origin}' defines no op '{name}'{suggestion(name, known)}")


def _definition(op_class: Any) -> _Definition:
    fields = op_class._fields
    has_method = hasattr(op_class, "verify_invariants")

    def verify(op: ir.OpView) -> str | None:
        return violation(op, fields) or (_call(op, "verify_invariants") if has_method else None)

    def verify_regions(op: ir.OpView) -> str | None:
        return _call(op, "verify_region_invariants")

    def counted(kind: Any) -> tuple[int, int]:
        # A class with no field at all only gives traits to an op of any form.
        return arity(of_kind(kind, fields)) if fields else (0, -1)

    return _Definition(
        op_class.OPERATION_NAME,
        op_class._traits,
        counted("operand"),
        counted("result"),
        counted("region"),
        [field.ir_name for field in of_kind("attribute", fields) if field.cardinality == "one"],
        _guarded(op_class, verify) if has_method or is_constrained(fields) else None,
        _guarded(op_class, verify_regions)
        if hasattr(op_class, "verify_region_invariants")
        else None,
    )


def _call(op: ir.OpView, method: str) -> str | None:
    """A verifier that only returns on success need not return True."""
    verdict = getattr(op, method)()
    if verdict is not None and not isinstance(verdict, bool):
        return f"has a {method} that returned {verdict!r}, and not True or False"
    return f"fails {type(op).__name__}.{method}" if verdict is False else None


def _guarded(op_class: type, verifier: Verifier) -> Verifier:
    """No exception may unwind through MLIR."""

    def verify(op: ir.OpView) -> str | None:
        # An older context keeps the class that it was made with.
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
