"""Prints a type: as C++ spells it, and as a diagnostic names it."""

from shapetools.translate.ods import OdsOp
from shapetools.translate.types import (
    FLOAT,
    GROUP,
    NONE,
    Closure,
    Dict,
    Enum,
    Handle,
    Incompatible,
    Int,
    List,
    Maybe,
    Mixed,
    Op,
    Simple,
    Static,
    Tuple,
    Type,
    is_a,
    is_nullable,
    lasting_spelling,
    present,
)


def spell(type: Type) -> str:
    """The usual C++ type. Raises Incompatible if there is none."""
    match type:
        case Simple():
            names = ("int", "std::nullopt_t", "bool", "double", "long double", "StringRef")
            return names[list(Simple).index(type)]
        case Int():
            return lasting_spelling(type.spelling) or ("DynamicAPInt" if type.is_big else "int64_t")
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
    type = present(type)
    spelling = type.spelling if isinstance(type, Int | Handle | List | Tuple) else ""
    return "" if lasting_spelling(spelling) else spelling


def is_pointer(type: Type) -> bool:
    return spell(type).endswith("*")


def may_be_const(type: Type) -> bool:
    """The methods of an op's class are not `const`."""
    match present(type):
        case List(item=inner) | Dict(value=inner):
            return may_be_const(inner)
        case Tuple(items=items):
            return all(map(may_be_const, items))
        case Op():
            return is_pointer(type)
    return True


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
