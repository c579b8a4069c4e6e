"""Type checking: whether a value can stand where some type is needed."""

import contextlib
from dataclasses import replace

from shapetools.translate.frontend.body import Body
from shapetools.translate.spelling import describe
from shapetools.translate.tree import Aggregate, Call, Conditional, Expr, Load, Sequence, Variable
from shapetools.translate.types import (
    BOOL,
    FLOAT,
    GROUP,
    MIXED,
    NEVER,
    NONE,
    NUMBER,
    VALUE,
    Dict,
    Enum,
    Handle,
    Incompatible,
    Int,
    List,
    Maybe,
    Mixed,
    Op,
    Tuple,
    Type,
    may_be_none,
    owned,
    present,
)


def fits(have: Type, wanted: Type, is_sure: bool = False) -> bool:
    """Unless it must be sure, a cast will do, since Python would raise where that fails."""
    if have is NEVER or have == wanted or (have is NONE and may_be_none(wanted)):
        return True
    if isinstance(have, Maybe) or isinstance(wanted, Maybe):
        return have is not NONE and fits(present(have), present(wanted), is_sure)
    match have, wanted:
        case ((Int() | Enum()), Int()):
            return isinstance(have, Int) or not is_sure
        case Int(), Enum():
            return not is_sure
        case _, Int():
            return have is BOOL or (have in (NUMBER, MIXED) and not is_sure)
        case _ if wanted in (FLOAT, NUMBER):
            return isinstance(have, Int) or have in (BOOL, FLOAT, NUMBER)
        case Handle(), Handle():
            return wanted.cls in have.lineage or (have.family == wanted.family and not is_sure)
        case Int(), Handle(cls="AffineExpr"):
            return not is_sure
        case Op(), Handle(family="Value"):
            return have.python == "results" or not is_sure
        case Mixed(), Handle():
            return not is_sure and (wanted.family == "Value" or fits(have.static, wanted))
        case Op(), Op():
            return _op_fits(have, wanted, is_sure)
        case Mixed(), Mixed():
            return False
        case _, Mixed():
            return fits(have, VALUE, is_sure) or fits(have, wanted.static, is_sure)
        case List(), List():
            return fits(have.item, wanted.item, is_sure)
        case Tuple(), List():
            return have.python is tuple and all(fits(x, wanted.item, is_sure) for x in have.items)
        case Op(), List():
            return wanted.item == VALUE and not is_sure
        case Tuple(), Tuple():
            pairs = zip(have.items, wanted.items, strict=False)
            return len(have.items) == len(wanted.items) and all(fits(*pair) for pair in pairs)
        case Dict(), Dict():
            return fits(have.key, wanted.key) and fits(have.value, wanted.value)
    return False


def _op_fits(have: Op, wanted: Op, is_sure: bool) -> bool:
    if wanted.kinds:
        if is_sure:
            return bool(have.kinds) and (have.kinds or set()) <= wanted.kinds
        return not have.kinds or bool(have.kinds & wanted.kinds)
    if not wanted.interface or wanted.interface.endswith("*") or not is_sure:
        return True
    if have.kinds:
        return all(wanted.interface in kind.interfaces for kind in have.kinds)
    return have.interface == wanted.interface


def expect(body: Body, value: Expr, wanted: Type) -> Expr:
    if not fits(value.type, wanted):
        place = value.span.node if value.span and value.span.source is body.source else None
        problem = f"this is {describe(value.type)}, where {describe(wanted)} is needed"
        raise body.refusal(problem, place)
    suggest(body, value, wanted)
    return value


def suggest(body: Body, value: Expr, wanted: Type) -> None:
    """Gives a list the C++ type in which it is used, so that it need not be converted."""
    wanted = present(wanted)
    if not isinstance(wanted, List | Dict):
        return
    match value:
        case Sequence():
            suggest(body, value.value, wanted)
        case Conditional():
            suggest(body, value.then, wanted)
            suggest(body, value.otherwise, wanted)
        case Aggregate() if isinstance(wanted, List):
            for item in value.items:
                suggest(body, item, wanted.item)
        case Load() if not value.variable.is_fixed:
            _adopt(body, value.variable, wanted)
        case Call():
            _adopt(body, value.function.result, wanted)


def _adopt(body: Body, holder: Variable, wanted: Type) -> None:
    with contextlib.suppress(Incompatible):
        body.grow(holder, _adopted(present(holder.type), wanted, holder.is_temporary))


def _adopted(have: Type, wanted: Type, is_free: bool) -> Type:
    """A list that `is_free` has this one use, so its items may lose what is known of them."""
    if have is NEVER:
        return owned(wanted)
    if isinstance(have, Dict) and isinstance(wanted, Dict):
        return replace(wanted, default=have.default)
    if isinstance(have, List) and isinstance(wanted, List) and have.form == "vector":
        spelling = GROUP if GROUP in (have.spelling, wanted.spelling) else ""
        return replace(have, item=_adopted(have.item, wanted.item, is_free), spelling=spelling)
    is_wider = isinstance(wanted, Handle | Mixed) and fits(have, wanted, is_sure=True)
    return wanted if is_free and is_wider else have
