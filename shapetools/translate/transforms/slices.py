"""Lowers a slice of a list: to a view where no bound needs clamping, and else to a copy."""

from dataclasses import replace

from shapetools.translate.spelling import spell
from shapetools.translate.transforms.arithmetic import bounds_of, index
from shapetools.translate.transforms.conversions import elements
from shapetools.translate.tree import Constant, Expr, Intrinsic, Load, cpp, is_intrinsic, literal
from shapetools.translate.types import NONE, Int, known, list_type, vector_of


def lower_slice(whole: Expr, start: Expr, stop: Expr, size: Int) -> Expr:
    type = list_type(whole.type)
    first, last = (None if one.type is NONE else index(one) for one in (start, stop))
    first = None if first and known(first.type) == 0 else first
    drops_last = not first and last and known(last.type) == -1 and size.low
    if type.form == "references" and is_intrinsic(whole, "Block.operations") and drops_last:
        return cpp("x->without_terminator()", type, x=whole.operands[0])
    if type.form not in ("lazy", "references") and (view := _view(whole, first, last, size)):
        return view
    result = vector_of(replace(type, spelling=""))
    bounds = {"start": first or literal(0), **({"stop": last} if last else {})}
    code = f"sliceOf<{spell(result.item)}>(x, {', '.join(bounds)})"
    return cpp(code, result, x=elements(whole), **bounds)


def _view(whole: Expr, first: Expr | None, last: Expr | None, size: Int) -> Expr | None:
    view, type = whole, list_type(whole.type)
    if type.form == "vector":
        view = cpp("ArrayRef(x)", replace(type, form="array", spelling=""), x=whole)

    def drop(method: str, count: Expr) -> Expr | None:
        """Unlike `take_front` and `take_back`, these methods do not clamp."""
        if bounds_of(count).high <= size.low:
            return _call(view, method, count)
        code = f"x.{method}(std::min<size_t>(n, whole.size()))"
        return cpp(code, view.type, x=view, n=count, whole=whole) if _is_cheap(whole) else None

    if first and last:
        start, count = bounds_of(first), _from_the_end(last)
        if count and start.low >= 0 and start.high + bounds_of(count).high <= size.low:
            return _call(_call(view, "drop_front", first), "drop_back", count)
        return None
    if first:
        if count := _from_the_end(first):
            return _call(view, "take_back", count)
        return drop("drop_front", first) if bounds_of(first).low >= 0 else None
    if last:
        if count := _from_the_end(last):
            return drop("drop_back", count)
        return _call(view, "take_front", last) if bounds_of(last).low >= 0 else None
    return view


def _call(view: Expr, method: str, count: Expr) -> Expr:
    is_one = known(count.type) == 1 and isinstance(count, Constant)
    return cpp(f"x.{method}({'' if is_one else 'n'})", view.type, x=view, n=count)


def _from_the_end(bound: Expr) -> Expr | None:
    count = -(known(bound.type) or 0) if isinstance(bound, Constant) else 0
    return Constant(Int(count, count, "int"), value=count) if count > 0 else None


def _is_cheap(whole: Expr) -> bool:
    operands = whole.operands if isinstance(whole, Intrinsic) else [whole]
    return all(isinstance(one, Load) for one in operands)
