"""The types that the hints of a row stand for."""

from dataclasses import replace

from shapetools.helpers.rows import Hint
from shapetools.translate.frontend.body import Body
from shapetools.translate.types import (
    BIG,
    BOOL,
    COUNT,
    FLOAT,
    FOLDED,
    GROUP,
    INT64,
    MIXED,
    NONE,
    NUMBER,
    OP,
    SIZE,
    STRING,
    Enum,
    Handle,
    Int,
    List,
    Numbers,
    Op,
    Tuple,
    Type,
    is_a,
    maybe,
)

NATURAL = Int(0, INT64.high)
TERMINATED_BLOCK = Handle("Block *", OP)
"""A block that is known to end in a terminator."""
_PLAIN: dict[str, Type] = {
    "None": NONE,
    "bool": BOOL,
    "int": INT64,
    "float": FLOAT,
    "str": STRING,
    "Number": NUMBER,
    "BigInt": BIG,
    "Count": COUNT,
    "Size": SIZE,
    "Natural": NATURAL,
    "Offset": INT64,
    "Unsigned": replace(COUNT, spelling="unsigned"),
    "Width": Int(0, 2**24, "unsigned"),
    "UInt64": Int(0, 2**64 - 1, "uint64_t"),
    "OpFoldResult": MIXED,
    "Folded": FOLDED,
    "Operation *": OP,
    "Pointer": Op(interface="Operation *"),
    "BareOperation": Op(python="Operation"),
    "TerminatedBlock": TERMINATED_BLOCK,
    "IndexType": Handle("IndexType", Numbers(INT64)),
    "DenseI64ArrayAttr": Handle("DenseI64ArrayAttr"),
}


def is_op_hint(hint: Hint) -> bool:
    return hint.name.endswith(("Op", "OpInterface")) or hint.name in ("Operation *", "Pointer")


def type_of(body: Body, hint: Hint, is_result: bool = False, is_loose: bool = False) -> Type:
    """A result that `is_loose` may be of a subclass, or have another inline capacity."""
    spelling = "auto" if is_loose else ""
    if hint.name in _PLAIN:
        return _PLAIN[hint.name]
    if hint.name == "Reassociation":
        group = List(COUNT, spelling=GROUP)
        return List(group, spelling="auto") if is_result else List(group, "array")
    if hint.name.endswith("OpInterface") or hint.name == "linalg::LinalgOp":
        return Op(interface=hint.name)
    if hint.name.endswith("Op"):
        return Op(frozenset([body.unit.catalog.op_of_class(hint.name)]))
    if hint.name.endswith(("Predicate", "RoundingMode")):
        return Enum(hint.name)
    if hint.name == "|":
        return maybe(type_of(body, hint.alternatives[0], is_result, is_loose))
    inner = [type_of(body, one, is_result) for one in hint.arguments]
    match hint.name:
        case "tuple" | "Pair":
            return Tuple(tuple(inner))
        case "list":
            return List(inner[0], spelling=spelling)
        case "Sequence" | "Container":
            is_range = is_a(inner[0], "Value") or is_a(inner[0], "Type")
            return List(
                inner[0],
                "range" if is_range else "array",
                "container" if hint.name == "Container" else "list",
                "auto" if is_result and is_range else "",
            )
        case "Elements":
            return List(inner[0], "lazy")
        case "References":
            return List(inner[0], "references")
        case "Linked":
            return List(inner[0], "references", "container")
        case "Lazy":
            return List(inner[0], "lazy", "container")
        case "Uses":
            return List(inner[0], "references", "iterator")
    found = Handle(hint.name)
    return replace(found, spelling=spelling) if found.family in ("Value", "Type") else found
