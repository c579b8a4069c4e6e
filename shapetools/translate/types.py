"""The types that are inferred for Python's values, and how C++ spells them."""

import enum
import math
from dataclasses import dataclass
from typing import Any, TypeAlias

from shapetools.translate.ods import OdsOp


class Simple(enum.Enum):
    NEVER = "int"
    """Not yet known, as the items of `[]` are."""
    NONE = "void"
    BOOL = "bool"
    FLOAT = "double"
    STRING = "StringRef"


@dataclass(frozen=True)
class Int:
    """With bounds, since only an integer that may leave 64 bits needs more."""

    low: Any
    high: Any

    @property
    def is_big(self) -> bool:
        return bool(self.low < -(2**63) or self.high >= 2**63)


@dataclass(frozen=True)
class Handle:
    """A value, a type, an attribute or the like, by its C++ class."""

    cls: str

    @property
    def lineage(self) -> list[str]:
        return lineage(self.cls)


@dataclass(frozen=True)
class Op:
    kinds: frozenset[OdsOp] | None = None
    is_last: bool = False
    """It ends its block, and so no op of a valid function uses it."""

    is_bare: bool = False
    """It may be an `ir.Operation`, which has no class of its own."""
    is_new: bool = False

    @property
    def only(self) -> OdsOp | None:
        return next(iter(self.kinds)) if self.kinds and len(self.kinds) == 1 else None


@dataclass(frozen=True)
class Enum:
    spelled: str


@dataclass(frozen=True)
class Maybe:
    inner: "Type"


@dataclass(frozen=True)
class List:
    item: "Type"
    view: str = ""
    """If the IR holds the items: "ValueRange", "TypeRange", "ArrayRef", "range" or "references"."""


@dataclass(frozen=True)
class Tuple:
    items: tuple["Type", ...]


@dataclass(frozen=True)
class Static:
    """What is known while translating and has no value in C++, such as a module or a class."""

    value: Any


Type: TypeAlias = Simple | Int | Handle | Op | Enum | Maybe | List | Tuple | Static


class AssumedBound(int):
    """Unlike a bound that the source states, it stays where it is when a step is added."""

    def __neg__(self) -> "AssumedBound":
        return AssumedBound(-int(self))


NEVER, NONE, BOOL, FLOAT, STRING = Simple
INT64, BIG = Int(-(2**63), 2**63 - 1), Int(-math.inf, math.inf)
COUNT = Int(0, 2**32)
MAX_LOOP_COUNTER = AssumedBound(2**56)
"""The assumed bound of a variable that grows in small steps. Reaching it would take years."""
VALUE, TYPE, ATTRIBUTE = Handle("Value"), Handle("Type"), Handle("Attribute")
BLOCK, REGION, USE = Handle("Block *"), Handle("Region *"), Handle("OpOperand *")
LOCATION, CONTEXT, OP = Handle("Location"), Handle("MLIRContext *"), Op()
VALUES, TYPES = List(VALUE, "ValueRange"), List(TYPE, "TypeRange")

_CHILDREN = {
    "Value": "BlockArgument OpResult",
    "ShapedType": "TensorType BaseMemRefType VectorType",
    "TensorType": "RankedTensorType UnrankedTensorType",
    "BaseMemRefType": "MemRefType UnrankedMemRefType",
    "FloatType": "Float16Type BFloat16Type Float32Type Float64Type",
    "DenseElementsAttr": "DenseIntElementsAttr DenseFPElementsAttr",
}
_PARENTS = {child: parent for parent, children in _CHILDREN.items() for child in children.split()}
_STEPS = (1, 62, 128, COUNT.high, MAX_LOOP_COUNTER)


class Incompatible(Exception):
    """No one C++ type holds both."""


def lineage(cls: str) -> list[str]:
    """The class, and then its bases."""
    base = "Type" if cls.endswith("Type") else "Attribute" if cls.endswith("Attr") else cls
    parent = _PARENTS.get(cls, base)
    return [cls] if parent == cls else [cls, *lineage(parent)]


def maybe(type: Type) -> Type:
    return NONE if type is NEVER else type if may_be_none(type) else Maybe(owned(type))


def may_be_none(type: Type) -> bool:
    return type is NONE or isinstance(type, Maybe)


def present(type: Type) -> Type:
    return type.inner if isinstance(type, Maybe) else NEVER if type is NONE else type


def is_nullable(type: Type) -> bool:
    """Whether its own null stands for None."""
    return isinstance(type, Op | Handle) and type != LOCATION


def owned(type: Type) -> Type:
    return List(owned(type.item)) if isinstance(type, List) else type


def storable(type: Type) -> Type:
    """For a variable."""
    return owned(type) if isinstance(type, List) and type.view in ("range", "references") else type


def join(first: Type, second: Type) -> Type:
    if first == second or second is NEVER:
        return first
    if first is NEVER:
        return second
    if may_be_none(first) or may_be_none(second):
        inner = join(present(first), present(second))
        if isinstance(inner, Static):
            raise Incompatible
        return maybe(inner)
    match first, second:
        case Int(), Int():
            return Int(min(first.low, second.low), max(first.high, second.high))
        case (Int() as number, Simple.BOOL) | (Simple.BOOL, Int() as number):
            return join(number, Int(0, 1))
        case Handle(), Handle() if first.lineage[-1] == second.lineage[-1]:
            return Handle(next(cls for cls in first.lineage if cls in second.lineage))
        case Op(), Op():
            kinds = first.kinds | second.kinds if first.kinds and second.kinds else None
            is_bare, is_new = first.is_bare or second.is_bare, first.is_new and second.is_new
            return Op(kinds, first.is_last and second.is_last, is_bare, is_new)
        case List(), List():
            return List(owned(join(first.item, second.item)))
        case Tuple(), Tuple() if len(first.items) == len(second.items):
            return Tuple(tuple(map(join, first.items, second.items)))
    raise Incompatible


def widen(old: Type, new: Type) -> Type:
    """A join whose bounds can move only a few times, so that inference ends."""
    joined = join(old, new)
    if isinstance(old, Int) and isinstance(joined, Int):
        lows = (old.low, 0, *(-step for step in _STEPS), INT64.low, BIG.low)
        highs = (old.high, 0, *_STEPS, INT64.high, BIG.high)
        return Int(
            max(low for low in lows if low <= joined.low),
            min(high for high in highs if high >= joined.high),
        )
    if isinstance(old, Maybe) and isinstance(joined, Maybe):
        return Maybe(widen(old.inner, joined.inner))
    if isinstance(old, List) and isinstance(joined, List) and old != joined:
        return List(widen(owned(old.item), joined.item))
    if isinstance(old, Tuple) and isinstance(joined, Tuple):
        return Tuple(tuple(map(widen, old.items, joined.items)))
    return joined


def spell(type: Type) -> str:
    match type:
        case Simple.NONE:
            return "std::nullopt_t"
        case Simple():
            return str(type.value)
        case Int():
            return "DynamicAPInt" if type.is_big else "int64_t"
        case Handle():
            return type.cls
        case Op():
            return type.only.spelled if type.only else "Operation *"
        case Enum():
            return type.spelled
        case Maybe():
            inner = spell(type.inner)
            return inner if is_nullable(type.inner) else f"std::optional<{inner}>"
        case List(view="ValueRange" | "TypeRange"):
            return type.view
        case List():
            return f"{type.view or 'SmallVector'}<{spell(type.item)}>"
        case Tuple():
            return f"std::tuple<{', '.join(map(spell, type.items))}>"
    raise Incompatible


def describe(type: Type) -> str:
    """For a message."""
    match type:
        case Simple():
            return {NONE: "None", BOOL: "a bool", FLOAT: "a float", STRING: "a str"}.get(type, "?")
        case Int():
            return "an int"
        case Op():
            return " or ".join(sorted(f"'{op.name}'" for op in type.kinds or ())) or "an op"
        case Maybe():
            return f"{describe(type.inner)} or None"
        case List():
            return (
                "a list"
                if type.item is NEVER
                else f"a list[{describe(type.item).partition(' ')[2]}]"
            )
        case Tuple():
            return f"a tuple of {len(type.items)}"
        case Static():
            return repr(getattr(type.value, "__name__", type.value))
    name = spell(type).removesuffix(" *")
    return f"{'an' if name[0] in 'AEIO' else 'a'} {name}"
