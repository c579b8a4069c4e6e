"""The join of two types, and the widening that makes inference terminate."""

from collections.abc import Iterable
from dataclasses import replace

from shapetools.translate.spelling import spell
from shapetools.translate.types import (
    BIG,
    COUNT,
    EXPR_OR_INT,
    FOLDED,
    GROUP,
    INT64,
    MAX_LOOP_COUNTER,
    MIXED,
    NEVER,
    NUMBER,
    VALUE,
    Closure,
    Content,
    Dict,
    Handle,
    Incompatible,
    Int,
    List,
    Maybe,
    Mixed,
    Numbers,
    Op,
    Simple,
    Static,
    Tuple,
    Type,
    known,
    may_be_none,
    maybe,
    owned,
    present,
)

_STEPS = (1, 62, 128, COUNT.high, MAX_LOOP_COUNTER)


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


def join_all(types: Iterable[Type]) -> Type:
    common: Type = NEVER
    for type in types:
        common = join(common, type)
    return common


def _join_in_order(first: Type, second: Type) -> Type | None:
    match first, second:
        case Int(), Int():
            low = min(first.low, second.low)
            is_size = low == INT64.low and _may_be_size(first) and _may_be_size(second)
            return Int(low, max(first.high, second.high), is_size=is_size)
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
        case Tuple(), Tuple() if first.python == second.python:
            if len(first.items) != len(second.items):
                return None
            return Tuple(tuple(map(join, first.items, second.items)), first.python)
        case Dict(), Dict():
            is_ordered = first.is_ordered or second.is_ordered
            key, value = join(first.key, second.key), join(first.value, second.value)
            return Dict(key, value, is_ordered, first.default or second.default)
    return None


def _may_be_size(number: Int) -> bool:
    return number.is_size or number.low >= 0 or known(number) == INT64.low


def _common_content(first: Content, second: Content) -> Content:
    if isinstance(first, Numbers) and isinstance(second, Numbers):
        bounds = max(first.bounds, second.bounds, key=lambda one: one.high)
        is_builtin = first.is_builtin and second.is_builtin
        scalar = first.scalar if first.scalar == second.scalar else None
        return Numbers(bounds, is_builtin, first.is_signless and second.is_signless, scalar)
    if isinstance(first, Numbers | None) or isinstance(second, Numbers | None):
        return None
    is_alike = type(first) is type(second) and not isinstance(first, Simple)
    try:
        return join(first, second) if is_alike or first == second else None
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
