"""Whether a function can build ops at places that the rewriter was not told of.

The bindings give no notice of a new op. The rewriter watches the insertion points that it hands
out, which is cheap. For a function that makes its own, it must search the IR after each call.
"""

import contextlib
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from weakref import WeakSet

from mlir import ir

# Their functions insert only where they are told to.
_TRUSTED = (
    "mlir.",
    "shapetools.analysis.",
    "shapetools.rewrite.",
    "shapetools.bridge.",
    "builtins",
)

# Rules share their helpers, so each is read once.
_cleared: WeakSet[FunctionType] = WeakSet()


def makes_insertion_points(function: object) -> bool:
    """Whether `function`, or a helper that it names, names `ir.InsertionPoint`."""
    pending, seen = [function], dict[int, object]()
    while pending:
        item = pending.pop()
        if item is ir.InsertionPoint or isinstance(item, ir.InsertionPoint):
            return True
        module = getattr(item, "__module__", None) or ""
        if callable(item) and id(item) not in seen and not module.startswith(_TRUSTED):
            seen[id(item)] = item
            pending += (named for named in _named_by(item) if named is not None)
    _cleared.update(item for item in seen.values() if isinstance(item, FunctionType))
    return False


def _named_by(item: object) -> Iterator[object]:
    if isinstance(item, type):
        yield from vars(item).values()
    elif not isinstance(item, FunctionType):
        yield type(item)
        yield from (getattr(item, name, None) for name in ("__wrapped__", "func", "__func__"))
    elif item not in _cleared:
        names = _names_in(item.__code__)
        if "InsertionPoint" in names:
            yield ir.InsertionPoint
        named = [item.__globals__.get(name) for name in names]
        for cell in item.__closure__ or ():
            with contextlib.suppress(ValueError):  # The cell is still empty.
                named.append(cell.cell_contents)
        yield from named
        for module in named:
            if isinstance(module, ModuleType) and not module.__name__.startswith(_TRUSTED):
                yield from (vars(module).get(name) for name in names)


def _names_in(code: CodeType) -> set[str]:
    nested = (_names_in(item) for item in code.co_consts if isinstance(item, CodeType))
    return set(code.co_names).union(*nested)
