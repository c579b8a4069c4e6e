"""Roots: the ops that a pattern or a folder is tried on."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, TypeAlias, TypeVar

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import UsageError, suggestion
from shapetools.ir.contexts import reference_context
from shapetools.ir.dialects import available_dialects, load_on_demand, open_dialects

# Only for suggestions: any name that some op has is accepted.
_COMMON_NAMES = {
    "trait": "Commutative ConstantLike Elementwise Idempotent Involution IsolatedFromAbove"
    " NoTerminator OneResult ReturnLike SameOperandsAndResultShape SameOperandsAndResultType"
    " SameTypeOperands SingleBlock SymbolTable Terminator ZeroOperands ZeroResults",
    "interface": "BranchOpInterface CallOpInterface CastOpInterface DestinationStyleOpInterface"
    " FunctionOpInterface InferTypeOpInterface LoopLikeOpInterface MemoryEffectOpInterface"
    " OffsetSizeAndStrideOpInterface RegionBranchOpInterface ReifyRankedShapedTypeOpInterface"
    " SymbolOpInterface TilingInterface ViewLikeOpInterface linalg::LinalgOp",
}
_existing_kinds: set[tuple[str, str]] = set()


class _OpKind:
    _kind: ClassVar[str]

    def __init__(self, name: str) -> None:
        if not isinstance(name, str):
            raise UsageError(f"expected the C++ name of the {self._kind}, but got {name!r}")
        self.name: str = name
        """The C++ name."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"


class Trait(_OpKind):
    """Stands for every op with a C++ trait, such as `Trait("Commutative")`."""

    _kind = "trait"


class Interface(_OpKind):
    """Stands for every op with a C++ interface, such as `Interface("LoopLikeOpInterface")`.

    A dialect's own interface includes its namespace, as in "linalg::LinalgOp".
    """

    _kind = "interface"


Root: TypeAlias = str | type | Trait | Interface
"""An op name, an op class, a trait, an interface, or `ir.Operation` for any op."""
CheckedRoot: TypeAlias = str | Trait | Interface
OpT = TypeVar("OpT", bound=ir.OpView)


def check_roots(given: Iterable[Root | Sequence[Root]]) -> tuple[CheckedRoot, ...] | None:
    """Normalizes roots to op names, traits and interfaces. None means any op."""
    flat = flatten(given)
    if not flat:
        raise UsageError("name the ops to match, or ir.Operation for any op")
    if ir.Operation in flat or ir.OpView in flat:
        return None
    return tuple(_check_root(root) for root in flat)


def flatten(arguments: Iterable[object]) -> list[object]:
    """Replaces each list or tuple among `arguments` with its items."""
    flat: list[object] = []
    for argument in arguments:
        flat += argument if isinstance(argument, list | tuple) else [argument]
    return flat


def _check_root(root: object) -> CheckedRoot:
    if isinstance(root, str):
        load_on_demand(root.partition(".")[0])
    if isinstance(root, str | Trait | Interface):
        return root
    if isinstance(root, type) and issubclass(root, ir.OpView):
        return str(root.OPERATION_NAME)  # type: ignore[attr-defined]
    if isinstance(root, type) and root.__name__.endswith("OpInterface"):
        return Interface(root.__name__)
    hint = ""
    if callable(root):
        hint = "; write @pattern(arith.AddIOp) with the op's class, not bare or with its builder"
    raise UsageError(
        f"a root is an op class, an op name, a Trait or an Interface, not {root!r}{hint}"
    )


def op_names(roots: Iterable[CheckedRoot], context: ir.Context) -> list[str]:
    """Returns the ops that `roots` stand for."""
    names: list[str] = []
    for root in roots:
        if isinstance(root, str):
            if not context.is_registered_operation(root):
                check_op_exists(root, context)
            names.append(root)
        else:
            found = _ops_of_kind(root._kind, root.name, context)
            if not found:
                check_kind_exists(root._kind, root.name, context)
            names += found
    return list(dict.fromkeys(names))


def check_op_exists(name: str, context: ir.Context) -> None:
    """Refuses a mistyped op, which would match nothing. `context` need not have loaded the op."""
    known = native.registered_ops(reference_context())
    dialect, dot, _ = name.partition(".")
    is_foreign = dialect in open_dialects or (
        dot and not any(op.startswith(f"{dialect}.") for op in known)
    )
    if name not in known and not (is_foreign and native.allows_unknown_ops(context)):
        raise UsageError(f"there is no op '{name}'{suggestion(name, known)}")


def check_dialect_exists(name: str, context: ir.Context) -> None:
    """Refuses a mistyped dialect, which would match nothing. `context` need not have loaded it."""
    known = available_dialects()
    if name in (*known, "builtin") or native.allows_unknown_ops(context):
        return
    if not any(op.startswith(f"{name}.") for op in native.registered_ops(context)):
        raise UsageError(f"there is no dialect {name!r}{suggestion(name, known)}")


def _ops_of_kind(kind: str, name: str, context: ir.Context) -> list[str]:
    find = native.ops_with_trait if kind == "trait" else native.ops_with_interface
    return find(context, name)


def check_kind_exists(kind: str, name: str, context: ir.Context) -> None:
    """Refuses a mistyped trait or interface, which would match nothing."""
    if (
        (kind, name) in _existing_kinds
        or _ops_of_kind(kind, name, context)
        or _ops_of_kind(kind, name, reference_context())
    ):
        _existing_kinds.add((kind, name))
        return
    other = "interface" if kind == "trait" else "trait"
    hint = suggestion(name, _COMMON_NAMES[kind].split())
    if name in ("Pure", "NoMemoryEffect"):
        hint = "; ODS defines it through interfaces, so call is_pure(op)"
    elif _ops_of_kind(other, name, reference_context()):
        article = "an" if other == "interface" else "a"
        hint = f", but there is such {article} {other}"
    raise UsageError(f"no op has the {kind} '{name}'{hint}")
