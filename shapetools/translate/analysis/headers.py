"""The headers of the ops, enums and helpers that a function names."""

from collections.abc import Iterator

from shapetools.translate.traversal import walk
from shapetools.translate.tree import Expr, Function, Intrinsic, Operator
from shapetools.translate.types import Dict, Enum, Handle, List, Maybe, Op, Tuple


def headers_of(function: Function) -> set[str]:
    """Before it is lowered."""
    types: list[object] = [one.type for one in function.parameters]
    found: set[str] = set()
    for node in walk(*function.body):
        types += [node.type] if isinstance(node, Expr) else []
        if isinstance(node, Operator):
            types += node.tested
        elif isinstance(node, Intrinsic):
            types += (node.operation.result, *node.operation.parameters.values())
            found.update(node.operation.headers.split(), (op.header for op in node.operation.built))
    return found.union(*map(_of_type, types)) - {""}


def _of_type(type: object) -> Iterator[str]:
    match type:
        case Op():
            yield from (kind.header for kind in type.kinds or ())
        case Enum():
            yield type.header
        case Maybe(inner=inner) | List(item=inner) | Handle(content=inner):
            yield from _of_type(inner)
        case Tuple() | Dict():
            for inner in type.items if isinstance(type, Tuple) else (type.key, type.value):
                yield from _of_type(inner)
