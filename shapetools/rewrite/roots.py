"""Which ops a pattern or a folder is offered."""

from collections.abc import Container, Iterable, Sequence
from typing import ClassVar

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
            raise UsageError(f"a {self._kind} goes by its C++ name, not by {name!r}")
        self.name = name

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"


class Trait(_OpKind):
    """As a root, every op with this C++ trait: `Trait("Commutative")`."""

    _kind = "trait"


class Interface(_OpKind):
    """As a root, every op with this C++ interface: `Interface("DestinationStyleOpInterface")`."""

    _kind = "interface"


Root = str | type | Trait | Interface
CheckedRoot = str | Trait | Interface


def check_roots(given: Iterable[Root | Sequence[Root]]) -> tuple[CheckedRoot, ...] | None:
    """Op names, traits and interfaces, or None for any op."""
    flat = [root for item in given for root in (item if isinstance(item, list | tuple) else [item])]
    if not flat:
        raise UsageError("name the ops to match, or ir.Operation for any op")
    if ir.Operation in flat or ir.OpView in flat:
        return None
    return tuple(_check_root(root) for root in flat)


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


def op_names(
    roots: Iterable[CheckedRoot], context: ir.Context, registered: Container[str]
) -> list[str]:
    """The ops that `roots` stand for in a context that has loaded the ops `registered`."""
    names: list[str] = []
    for root in roots:
        if isinstance(root, str):
            if root not in registered:
                check_op_exists(root, context)
            names.append(root)
        else:
            found = _ops_of_kind(root._kind, root.name, context)
            if not found:
                check_kind_exists(root._kind, root.name, context)
            names += found
    return list(dict.fromkeys(names))


def check_op_exists(name: str, context: ir.Context) -> None:
    """A mistyped name would silently match nothing. It need not be loaded in `context`."""
    known = native.registered_ops(reference_context())
    dialect, dot, _ = name.partition(".")
    is_foreign = dialect in open_dialects or (
        dot and not any(op.startswith(f"{dialect}.") for op in known)
    )
    if name not in known and not (is_foreign and native.allows_unknown_ops(context)):
        raise UsageError(f"there is no op '{name}'{suggestion(name, known)}")


def check_dialect_exists(name: str, context: ir.Context) -> None:
    """A mistyped name would silently match nothing. It need not be loaded in `context`."""
    known = available_dialects()
    if name in (*known, "builtin") or native.allows_unknown_ops(context):
        return
    if not any(op.startswith(f"{name}.") for op in native.registered_ops(context)):
        raise UsageError(f"there is no dialect {name!r}{suggestion(name, known)}")


def _ops_of_kind(kind: str, name: str, context: ir.Context) -> list[str]:
    find = native.ops_with_trait if kind == "trait" else native.ops_with_interface
    return find(context, name)


def check_kind_exists(kind: str, name: str, context: ir.Context) -> None:
    """A mistyped name would silently match nothing."""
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
        hint = "; ODS spells it with interfaces, so ask is_pure(op)"
    elif _ops_of_kind(other, name, reference_context()):
        hint = f", but there is such a{'n' * (other == 'interface')} {other}"
    raise UsageError(f"no op has the {kind} '{name}'{hint}")
