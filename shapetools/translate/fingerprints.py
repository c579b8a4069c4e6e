"""Fingerprints all that the translation of a rule depends on, as a key for the JIT's cache."""

import dataclasses
import enum
import os
import sys
from collections.abc import Iterator
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import TypeGuard

from shapetools.rewrite.roots import Interface, Trait
from shapetools.rewrite.rules import Rule


def is_users(module: str | None, code: CodeType) -> bool:
    """Whether a function is translated as a helper, and not known to the translator by its name."""
    module = module or ""
    if module.startswith(("shapetools.patterns", "shapetools.pdl")):
        return True
    package = module.partition(".")[0]
    if package in sys.stdlib_module_names:  # A user's file may have such a name too.
        return not code.co_filename.startswith((os.path.dirname(os.__file__), "<"))
    return package not in ("shapetools", "mlir", "numpy")


def is_helper(value: object) -> TypeGuard[FunctionType]:
    return isinstance(value, FunctionType) and is_users(value.__module__, value.__code__)


def parts_of(value: object, names: frozenset[str], seen: dict[object, int]) -> Iterator[str]:
    """Of a module or a class, only the attributes with these names count."""
    if isinstance(value, Rule):
        yield f"{value.kind} {value.roots} {value.pdl is None}"
        value = value.function
    if isinstance(value, CodeType):
        yield f"{value.co_code.hex()} {value.co_names} {value.co_varnames} {value.co_freevars}"
        yield from parts_of(value.co_consts, names, seen)
    elif isinstance(value, tuple | list):
        yield f"{type(value).__name__} {len(value)}"
        yield from parts_of(type(value), names, seen) if hasattr(value, "_fields") else ()
        for item in value:
            yield from parts_of(item, names, seen)
    elif isinstance(value, dict):
        yield from parts_of(("dict", *value.items()), names, seen)
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        yield from parts_of((type(value), *vars(value).values()), names, seen)
    elif isinstance(value, set | frozenset):
        yield repr(sorted(map(repr, value)))
    elif isinstance(value, int | float | str | enum.Enum | Trait | Interface) or value is None:
        yield repr(value)
    elif (key := (id(value), names if isinstance(value, ModuleType | type) else None)) in seen:
        yield str(seen[key])
    else:
        seen[key] = len(seen)
        yield str(getattr(value, "__module__", ""))
        yield str(getattr(value, "__name__", type(value).__name__))
        if is_helper(value):
            yield from _of_function(value, seen)
        elif isinstance(value, property):
            yield from parts_of(value.fget, names, seen)
        elif isinstance(value, MethodType):
            yield from parts_of(value.__func__, names, seen)
        elif isinstance(value, ModuleType | type) and not _is_of_the_bindings(value):
            # The methods of a record may be called by another function than the one that names it.
            is_record = hasattr(value, "_fields") or dataclasses.is_dataclass(value)
            own = [name for name in vars(value) if is_record and not name.startswith("_")]
            yield repr(getattr(value, "_field_defaults", ""))
            for name in sorted({*own, *names.intersection(dir(value))}):
                yield name
                yield from parts_of(getattr(value, name, None), names, seen)


def _is_of_the_bindings(value: ModuleType | type) -> bool:
    module = value.__name__ if isinstance(value, ModuleType) else value.__module__
    return module.startswith("mlir.")


def _of_function(function: FunctionType, seen: dict[object, int]) -> Iterator[str]:
    codes, names = [function.__code__], set[str]()
    for code in codes:
        names.update(code.co_names)
        codes += (one for one in code.co_consts if isinstance(one, CodeType))
    scope = function.__globals__
    named = [(name, scope[name]) for name in sorted(names.intersection(scope))]
    defaults = [function.__defaults__, sorted((function.__kwdefaults__ or {}).items())]
    cells = [_content(cell) for cell in function.__closure__ or ()]
    yield from parts_of((function.__code__, named, defaults, cells), frozenset(names), seen)


def _content(cell: CellType) -> object:
    try:
        return cell.cell_contents
    except ValueError:  # The cell is empty.
        return None
