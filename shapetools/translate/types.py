"""The types that are inferred for Python's values, and queries on them.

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
    """Each is an `int`, or an infinite `float`."""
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
    content: "Content" = None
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


OpClass = Literal["OpView", "Operation", "either", "owner", "results"]


@dataclass(frozen=True)
class Op:
    kinds: frozenset[OdsOp] | None = None
    interface: str = ""
    is_like_root: bool = False
    """It has the class of the root, which is a parameter of the rule's template."""
    is_new: bool = False
    is_last: bool = False
    """It ends its block, and so no op of a valid function uses it."""
    python: OpClass = "OpView"
    """An `owner` is a block where it is null, and `results` is what a builder function gives."""

    @property
    def only(self) -> OdsOp | None:
        return next(iter(self.kinds)) if self.kinds and len(self.kinds) == 1 else None

    @property
    def sorted_kinds(self) -> list[OdsOp]:
        return sorted(self.kinds or (), key=lambda kind: kind.name)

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
ListClass = Literal["list", "tuple", "container", "iterator"]


@dataclass(frozen=True)
class List:
    item: "Type"
    form: Form = "vector"
    """A `SmallVector`, an `ArrayRef`, a `ValueRange` or `TypeRange`, or a pair of iterators."""
    python: ListClass = "list"
    """A `container` is one of the bindings', which follows the IR."""
    spelling: str = ""


@dataclass(frozen=True)
class Tuple:
    items: tuple["Type", ...]
    python: type = tuple
    """`tuple`, `range`, `slice`, or a class with named fields."""
    spelling: str = ""


@dataclass(frozen=True)
class Dict:
    """A set is one whose values are None."""

    key: "Type"
    value: "Type"
    is_ordered: bool = False
    default: type | None = None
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


Content: TypeAlias = Type | Numbers | None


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
POINTER = Op(interface="Operation *")
"""For a parameter to which an op's class does not convert by itself."""
INDEX_VALUE = Handle("Value", Handle("IndexType", Numbers(INT64)))
EXPR_OR_INT = Handle("AffineExpr", INT64)
"""An affine expression in C++, which in Python may still be the integer that a sum started from."""
MIXED, FOLDED = Mixed(INT64), Mixed(ATTRIBUTE)
VALUES, TYPES, SIZES = List(VALUE, "range"), List(TYPE, "range"), List(INT64, "array")
VALUE_LISTS = List(List(VALUE))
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


class Incompatible(Exception):
    """No one C++ type holds both."""


def lineage(cls: str) -> list[str]:
    """The class, and then those that it converts to."""
    base = "Type" if cls.endswith("Type") else "Attribute" if cls.endswith("Attr") else cls
    parent = _PARENTS.get(cls, base)
    return [cls] if parent == cls else [cls, *lineage(parent)]


def is_a(type: Content, cls: str) -> bool:
    return isinstance(type, Handle) and cls in type.lineage


def is_number(type: Type) -> bool:
    return isinstance(type, Int | Enum) or type in (BOOL, FLOAT, NUMBER)


def known_op(type: Type | None) -> Op:
    """What is known of it as an op, which is nothing if it is no op."""
    return type if isinstance(type, Op) else OP


def content_of(type: Type) -> Content:
    return type.content if isinstance(type, Handle) else None


def static_in(type: object) -> Any:
    return type.value if isinstance(type, Static) else None


def python_of(type: Type) -> OpClass | ListClass | type | None:
    """The class that an op, a list or a tuple has in Python."""
    return type.python if isinstance(type, Op | List | Tuple) else None


def form_of(type: Type) -> Form | None:
    return type.form if isinstance(type, List) else None


def is_borrowed(type: Type) -> bool:
    """Whether it is a list that does not own its items."""
    return isinstance(type, List) and type.form != "vector"


def list_type(type: Type) -> List:
    """For a type that is known to be a list, unless it is None."""
    type = present(type)
    assert isinstance(type, List)
    return type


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


def is_in_ir(type: Type) -> bool:
    """Types and attributes never change."""
    type = present(type)
    if isinstance(type, Handle):
        return type.family == "Value" or type.cls.endswith("*")
    return isinstance(type, Op)


def numbers_of(type: Type) -> Numbers | None:
    """Of a value, a type or a constant."""
    content: Content = present(type)
    while isinstance(content, Handle):
        if content.cls == "IndexType":
            return Numbers(INT64, scalar=INT64)
        content = content.content
    return content if isinstance(content, Numbers) else None


def known(type: Type) -> int | None:
    return type.low if isinstance(type, Int) and type.low == type.high else None


def vector_of(type: List) -> List:
    return List(owned(type.item), "vector", type.python, lasting_spelling(type.spelling))


def owned(type: Type) -> Type:
    """For an item or a result, which must not be a view of something else."""
    match type:
        case List():
            return vector_of(type)
        case Int() | Handle():
            return replace(type, spelling=lasting_spelling(type.spelling))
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


def lasting_spelling(spelling: str) -> str:
    """The spelling, if it is one that a variable keeps."""
    return spelling if spelling in (GROUP, "uint64_t") else ""
