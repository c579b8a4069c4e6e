"""The types that are inferred for Python's values, and how C++ spells them.

Where a type has a `spelling`, that is what C++ really has: `size_t`, say, or `auto` for something
that only converts to the usual C++ type. A variable or a join drops it.
"""

import enum
import math
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

from shapetools.translate.ods import OdsOp


class Simple(enum.Enum):
    NEVER = "?"
    """Not yet known, as the items of `[]` are."""
    NONE = "None"
    BOOL = "a bool"
    FLOAT = "a float"
    NUMBER = "an int or a float"
    STRING = "a str"


@dataclass(frozen=True)
class Int:
    """With bounds, since only an integer that may leave 64 bits needs more."""

    low: Any
    high: Any
    spelling: str = ""
    is_size: bool = False
    """It is `kDynamic`, which is `low`, or else not negative."""

    @property
    def is_big(self) -> bool:
        return bool(self.low < -(2**63) or self.high >= 2**63)


@dataclass(frozen=True)
class Handle:
    """A value, a type, an attribute or the like, by its C++ class."""

    cls: str
    content: "Type | Numbers | None" = None
    """The type of a value, the numbers of a type's constants, or what an attribute holds."""
    spelling: str = ""

    @property
    def lineage(self) -> list[str]:
        return lineage(self.cls)

    @property
    def family(self) -> str:
        return self.lineage[-1]


@dataclass(frozen=True)
class Numbers:
    """What ODS tells of the constants of a type."""

    bounds: Int
    """Of those that are integers."""
    is_builtin: bool = True
    """It is a builtin scalar, vector or tensor type, as upstream's matchers need."""
    is_signless: bool = True
    scalar: "Type | None" = None
    """What the `.value` of a scalar constant is, if they are all integers or all floats."""


@dataclass(frozen=True)
class Op:
    kinds: frozenset[OdsOp] | None = None
    interface: str = ""
    is_like_root: bool = False
    """It has the class of the root, which is a parameter of the rule's template."""
    is_new: bool = False
    is_last: bool = False
    """It ends its block, and so no op of a valid function uses it."""
    python: Literal["OpView", "Operation", "either", "owner", "results"] = "OpView"
    """An `owner` is a block where it is null, and `results` is what a builder function gives."""

    @property
    def only(self) -> OdsOp | None:
        return next(iter(self.kinds)) if self.kinds and len(self.kinds) == 1 else None

    @property
    def has_one_result(self) -> bool:
        return bool(self.kinds) and all(kind.has_one_result for kind in self.kinds or ())


@dataclass(frozen=True)
class Enum:
    spelled: str
    header: str = field(default="", compare=False)


@dataclass(frozen=True)
class Mixed:
    """An `OpFoldResult`: a value, or else an integer or an attribute."""

    static: "Type"


@dataclass(frozen=True)
class Maybe:
    inner: "Type"


Form = Literal["vector", "array", "range", "lazy", "references"]


@dataclass(frozen=True)
class List:
    item: "Type"
    form: Form = "vector"
    """A `SmallVector`, an `ArrayRef`, a `ValueRange` or `TypeRange`, or a pair of iterators."""
    python: Literal["list", "tuple", "container", "iterator"] = "list"
    """A `container` is one of the bindings', which follows the IR."""
    spelling: str = ""


@dataclass(frozen=True)
class Tuple:
    items: tuple["Type", ...]
    python: Any = tuple
    """`tuple`, `range`, `slice`, or a class with named fields."""
    spelling: str = ""


@dataclass(frozen=True)
class Dict:
    """A set is one whose values are None."""

    key: "Type"
    value: "Type"
    is_ordered: bool = False
    default: Any = None
    """The class that makes a missing value, or `Counter`."""


@dataclass(frozen=True)
class Closure:
    function: Any
    """A `tree.Function`."""


@dataclass(frozen=True, eq=False)
class Static:
    """What is known while translating and has no value in C++, such as a module or a class."""

    value: Any

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Static) and bool(self.value == other.value)

    def __hash__(self) -> int:
        return hash(type(self.value))


Type: TypeAlias = (
    Simple | Int | Handle | Op | Enum | Mixed | Maybe | List | Tuple | Dict | Closure | Static
)


class AssumedBound(int):
    """Unlike a bound that the source states, it stays where it is when a step is added."""

    def __neg__(self) -> "AssumedBound":
        return AssumedBound(-int(self))


NEVER, NONE, BOOL, FLOAT, NUMBER, STRING = Simple
INT64, BIG = Int(-(2**63), 2**63 - 1), Int(-math.inf, math.inf)
COUNT, SIZE = Int(0, 2**32), replace(INT64, is_size=True)
MAX_LOOP_COUNTER = AssumedBound(2**56)
"""The assumed bound of a variable that grows in small steps. Reaching it would take years."""
VALUE, TYPE, ATTRIBUTE = Handle("Value"), Handle("Type"), Handle("Attribute")
BLOCK, REGION, USE = Handle("Block *"), Handle("Region *"), Handle("OpOperand *")
LOCATION, AFFINE_EXPR, OP = Handle("Location"), Handle("AffineExpr"), Op()
LOGICAL_RESULT = Handle("LogicalResult")
INDEX_VALUE = Handle("Value", Handle("IndexType", Numbers(INT64)))
EXPR_OR_INT = Handle("AffineExpr", INT64)
"""An affine expression in C++, which in Python may still be the integer that a sum started from."""
MIXED, FOLDED = Mixed(INT64), Mixed(ATTRIBUTE)
VALUES, TYPES, SIZES = List(VALUE, "range"), List(TYPE, "range"), List(INT64, "array")
GROUP = "ReassociationIndices"
"""Upstream's functions take a list of such lists under no other name."""

_CHILDREN = {
    "Value": "BlockArgument OpResult",
    "ShapedType": "TensorType BaseMemRefType VectorType",
    "TensorType": "RankedTensorType UnrankedTensorType",
    "BaseMemRefType": "MemRefType UnrankedMemRefType",
    "FloatType": "Float16Type BFloat16Type Float32Type Float64Type",
    "TypedAttr": "IntegerAttr FloatAttr DenseElementsAttr",
    "DenseElementsAttr": "DenseIntElementsAttr DenseFPElementsAttr",
    "MemRefLayoutAttrInterface": "StridedLayoutAttr AffineMapAttr",
    "Attribute": "MemRefLayoutAttrInterface",
    "AffineExpr": "AffineConstantExpr AffineDimExpr AffineSymbolExpr AffineBinaryOpExpr",
}
_PARENTS = {child: parent for parent, children in _CHILDREN.items() for child in children.split()}
_NULLABLE = ("Value", "Type", "Attribute", "AffineExpr", "AffineMap")
_STEPS = (1, 62, 128, COUNT.high, MAX_LOOP_COUNTER)


class Incompatible(Exception):
    """No one C++ type holds both."""


def lineage(cls: str) -> list[str]:
    """The class, and then those that it converts to."""
    base = "Type" if cls.endswith("Type") else "Attribute" if cls.endswith("Attr") else cls
    parent = _PARENTS.get(cls, base)
    return [cls] if parent == cls else [cls, *lineage(parent)]


def is_a(type: Type, cls: str) -> bool:
    return isinstance(type, Handle) and cls in type.lineage


def maybe(type: Type) -> Type:
    return NONE if type is NEVER else type if may_be_none(type) else Maybe(type)


def may_be_none(type: Type) -> bool:
    return type is NONE or isinstance(type, Maybe)


def present(type: Type) -> Type:
    return type.inner if isinstance(type, Maybe) else NEVER if type is NONE else type


def is_nullable(type: Type) -> bool:
    """Whether its own null stands for None."""
    if isinstance(type, Handle):
        return type.family in _NULLABLE or type.cls.endswith("*")
    return isinstance(type, Op | Mixed)


def is_template_parameter(type: Type) -> bool:
    type = present(type)
    return isinstance(type, Op) and type.is_like_root and not type.only


def is_mutable(type: Type) -> bool:
    """Whether Python can change it or something in it, and so tell a copy from an alias."""
    type = present(type)
    if isinstance(type, Tuple):
        return any(map(is_mutable, type.items))
    return isinstance(type, List | Dict) or type == Handle("IRMapping")


def may_be_const(type: Type) -> bool:
    """The methods of an op's class are not `const`."""
    match present(type):
        case List(item=inner) | Dict(value=inner):
            return may_be_const(inner)
        case Tuple(items=items):
            return all(map(may_be_const, items))
        case Op():
            return spell(type).endswith("*")
    return True


def is_in_ir(type: Type) -> bool:
    """Types and attributes never change."""
    type = present(type)
    if isinstance(type, Handle):
        return type.family == "Value" or type.cls.endswith("*")
    return isinstance(type, Op)


def numbers_of(type: Type) -> Numbers | None:
    """Of a value, a type or a constant."""
    content: Any = present(type)
    while isinstance(content, Handle):
        if content.cls == "IndexType":
            return Numbers(INT64, scalar=INT64)
        content = content.content
    return content if isinstance(content, Numbers) else None


def known(type: Type) -> int | None:
    return type.low if isinstance(type, Int) and type.low == type.high else None


def owned(type: Type) -> Type:
    """For an item or a result, which must not be a view of something else."""
    match type:
        case List():
            return List(owned(type.item), "vector", type.python, _kept(type.spelling))
        case Int() | Handle():
            return replace(type, spelling=_kept(type.spelling))
        case Maybe():
            return Maybe(owned(type.inner))
        case Tuple():
            return Tuple(tuple(map(owned, type.items)), type.python)
    return type


def stored(type: Type) -> Type:
    """For a variable."""
    if isinstance(type, List) and type.form in ("array", "range"):
        return replace(type, spelling="")
    return owned(type)


def _kept(spelling: str) -> str:
    return spelling if spelling in (GROUP, "uint64_t") else ""


def join(first: Type, second: Type) -> Type:
    if first == second or second is NEVER:
        return first
    if first is NEVER:
        return second
    if may_be_none(first) or may_be_none(second):
        inner = join(present(first), present(second))
        if isinstance(inner, Static | Closure):
            raise Incompatible
        return maybe(owned(inner))
    found = _join_in_order(first, second) or _join_in_order(second, first)
    if found is None:
        raise Incompatible
    return found


def _join_in_order(first: Type, second: Type) -> Type | None:
    match first, second:
        case Int(), Int():
            sizes = (
                one.is_size or one.low >= 0 or one.high == INT64.low == one.low
                for one in (first, second)
            )
            low = min(first.low, second.low)
            return Int(low, max(first.high, second.high), is_size=low == INT64.low and all(sizes))
        case Int(), Simple.BOOL:
            return join(first, Int(0, 1))
        case ((Int() | Simple.FLOAT), (Simple.FLOAT | Simple.NUMBER)):
            return NUMBER
        case ((Int() | Handle(cls="AffineExpr", content=Int())), Handle(family="AffineExpr")):
            return EXPR_OR_INT
        case Handle(), Handle() if first.family == second.family and second == EXPR_OR_INT:
            return EXPR_OR_INT
        case Handle(), Handle() if first.family == second.family:
            cls = next(cls for cls in first.lineage if cls in second.lineage)
            return Handle(cls, _common_content(first.content, second.content))
        case Op(), Op():
            return _join_ops(first, second)
        case Op(), Handle(family="Value") if first.has_one_result or first.python == "results":
            return VALUE
        case Int(), (Handle(family="Value") | Mixed(static=Int())):
            return MIXED
        case Handle(family="Attribute"), (Handle(family="Value") | Mixed(static=Handle())):
            return FOLDED
        case Mixed(), (Handle(family="Value") | Op(has_one_result=True)):
            return first
        case List(), List():
            python = first.python if first.python == second.python else "container"
            item = owned(join(first.item, second.item))
            spelling = GROUP if GROUP in (first.spelling, second.spelling) else ""
            is_view = first.form == second.form and first.form in ("array", "range")
            is_view &= spell(first.item) == spell(second.item)
            return List(item, first.form if is_view else "vector", python, spelling)
        case Tuple(), Tuple() if (len(first.items), first.python) == (
            len(second.items),
            second.python,
        ):
            return Tuple(tuple(map(join, first.items, second.items)), first.python)
        case Dict(), Dict():
            is_ordered = first.is_ordered or second.is_ordered
            key, value = join(first.key, second.key), join(first.value, second.value)
            return Dict(key, value, is_ordered, first.default or second.default)
    return None


def _common_content(first: Any, second: Any) -> Type | Numbers | None:
    if isinstance(first, Numbers) and isinstance(second, Numbers):
        bounds = max(first.bounds, second.bounds, key=lambda one: one.high)
        is_builtin = first.is_builtin and second.is_builtin
        scalar = first.scalar if first.scalar == second.scalar else None
        return Numbers(bounds, is_builtin, first.is_signless and second.is_signless, scalar)
    is_alike = first is not None and type(first) is type(second) and not isinstance(first, Simple)
    try:
        return join(first, second) if first and second and (is_alike or first == second) else None
    except Incompatible:
        return None


def _join_ops(first: Op, second: Op) -> Op:
    ways = {first.python, second.python}
    return Op(
        first.kinds | second.kinds if first.kinds and second.kinds else None,
        first.interface if first.interface == second.interface else "",
        first.is_like_root and second.is_like_root,
        first.is_new and second.is_new,
        first.is_last and second.is_last,
        first.python if len(ways) == 1 else "owner" if "owner" in ways else "either",
    )


def widen(old: Type, new: Type) -> Type:
    """A join whose bounds can move only a few times, so that inference ends."""
    return _widened(old, join(old, new))


def _widened(old: Type, joined: Type) -> Type:
    match old, joined:
        case _ if old == joined:
            return joined
        case Int(), Int():
            lows = (old.low, 0, *(-step for step in _STEPS), INT64.low, BIG.low)
            highs = (old.high, 0, *_STEPS, INT64.high, BIG.high)
            return Int(
                max(low for low in lows if low <= joined.low),
                min(high for high in highs if high >= joined.high),
                is_size=joined.is_size,
            )
        case Maybe(), Maybe():
            return Maybe(_widened(old.inner, joined.inner))
        case List(), List():
            return replace(joined, item=_widened(old.item, joined.item))
        case Tuple(), Tuple():
            return replace(joined, items=tuple(map(_widened, old.items, joined.items)))
        case Dict(), Dict():
            key, value = _widened(old.key, joined.key), _widened(old.value, joined.value)
            return replace(joined, key=key, value=value)
    return joined


def spell(type: Type) -> str:
    """The usual C++ type. Raises Incompatible if there is none."""
    match type:
        case Simple():
            names = ("int", "std::nullopt_t", "bool", "double", "long double", "StringRef")
            return names[list(Simple).index(type)]
        case Int():
            return _kept(type.spelling) or ("DynamicAPInt" if type.is_big else "int64_t")
        case Handle(cls="llvm::fltSemantics"):
            return "const llvm::fltSemantics &"
        case Handle():
            return type.cls
        case Op(only=None):
            return "OpTy" if type.is_like_root else type.interface or "Operation *"
        case Op(only=OdsOp() as only):
            return only.spelled
        case Enum():
            return type.spelled
        case Mixed():
            return "OpFoldResult"
        case Maybe():
            inner = spell(type.inner)
            return inner if is_nullable(type.inner) else f"std::optional<{inner}>"
        case List(form="vector"):
            is_group = type.spelling == GROUP and spell(type.item) in ("int", "int64_t")
            return GROUP if is_group else f"SmallVector<{spell(type.item)}>"
        case List(form="array"):
            return f"ArrayRef<{spell(type.item)}>"
        case List(form="range"):
            return "TypeRange" if is_a(type.item, "Type") else "ValueRange"
        case List() | Closure():
            return "auto"
        case Tuple():
            name = "std::pair" if len(type.items) == 2 else "std::tuple"
            return f"{name}<{', '.join(map(spell, type.items))}>"
        case Dict():
            return _spell_dict(type)
    raise Incompatible


def _spell_dict(type: Dict) -> str:
    """A `DenseMap` keeps the extreme integers for itself."""
    key = spell(type.key)
    is_dense = not isinstance(type.key, Int) or max(-type.key.low, type.key.high) < 2**62
    is_dense &= not isinstance(type.key, List) and type.key is not FLOAT
    if type.value is NONE:
        return f"llvm::DenseSet<{key}>" if is_dense else f"std::set<{key}>"
    if is_dense:
        return f"llvm::{'MapVector' if type.is_ordered else 'DenseMap'}<{key}, {spell(type.value)}>"
    return f"llvm::MapVector<{key}, {spell(type.value)}, std::map<{key}, unsigned>>"


def spelling_of(type: Type) -> str:
    """What C++ has, if that is not the usual type."""
    spelling = getattr(present(type), "spelling", "")
    return "" if _kept(spelling) else spelling


def describe(type: Type) -> str:
    """For a message."""
    match type:
        case Simple():
            return str(type.value)
        case Int():
            return "an int"
        case Op():
            return " or ".join(sorted(f"'{op.name}'" for op in type.kinds or ())) or "an op"
        case Mixed():
            return f"{describe(type.static)} or a Value"
        case Maybe():
            return f"{describe(type.inner)} or None"
        case List(item=Simple.NEVER):
            return "a list"
        case List():
            return f"a list[{describe(type.item).partition(' ')[2] or describe(type.item)}]"
        case Tuple():
            return f"a {type.python.__name__} of {len(type.items)}"
        case Dict():
            return "a set" if type.value is NONE else "a dict"
        case Closure():
            return "a function"
        case Static():
            return repr(getattr(type.value, "__name__", type.value))
    name = spell(type).removesuffix(" *")
    return f"{'an' if name[0] in 'AEIO' else 'a'} {name}"
