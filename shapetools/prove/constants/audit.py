"""Watches the lines that a rule runs, for whatever could tell a stand-in from a number.

It knows what is harmless, and takes everything else for an escape.
"""

import builtins
import dis
import enum
import functools
import gc
import math
import operator
import sys
from collections import defaultdict
from collections.abc import Iterator, Sized
from contextlib import contextmanager
from types import CodeType, FrameType, FunctionType, MethodType, ModuleType
from typing import Any

from shapetools.prove.constants.numbers import MATH, is_proxy
from shapetools.prove.constants.paths import Path, is_users_frame
from shapetools.translate.fingerprints import is_users

_BUILTINS = """abs all any bin bool dict divmod enumerate filter float format frozenset hash hex int
isinstance iter len list map max min next pow print range repr reversed round set slice sorted str
sum super tuple zip"""
_OPERATORS = """add and_ eq floordiv ge gt invert itemgetter le lshift lt mod mul ne neg not_ or_
rshift sub truediv xor"""
_HARMLESS = [
    *(getattr(builtins, name) for name in _BUILTINS.split()),
    *(getattr(operator, name) for name in _OPERATORS.split()),
    *filter(callable, vars(math).values()),
    *MATH.values(),
    functools.reduce,
]
_HARMLESS_IDS = set(map(id, _HARMLESS))
# What these ask of the IR is intercepted.
_WATCHED = (
    *("mlir.dialects.", "mlir.extras.types", "mlir.ir", "mlir._mlir_libs._mlir.ir", "itertools"),
    *(f"shapetools.rewrite.{one}" for one in "constants decorators queries rewriter".split()),  # noqa: SIM905
    *(f"shapetools.rewrite.{one}" for one in ("roots", "shape_types")),
    *("shapetools.helpers", "shapetools.errors"),
)
_PLAIN = type(None), bool, int, float, complex, str, bytes, range, slice, enum.Enum
_CONTAINERS = list, tuple, set, frozenset
_LOADS = "LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF"
_MEMBERS = "LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR"
_FORBIDDEN = {"IMPORT_NAME": "an import", "STORE_GLOBAL": "a global variable"}
_MAX_DEPTH = 6


@functools.cache
def _lines_of(code: CodeType) -> dict[int | None, list[list[dis.Instruction]]]:
    """Each instruction on a line, with the one before it and those after it."""
    listed = [one for one in dis.get_instructions(code) if one.opname != "EXTENDED_ARG"]
    lines = defaultdict(list)
    for at, one in enumerate(listed):
        lines[one.positions and one.positions.lineno].append([listed[at - 1], *listed[at : at + 8]])
    return lines


class Audit:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._sizes: dict[int, tuple[Sized, int]] = {}

    @contextmanager
    def watching(self) -> Iterator[None]:
        outer, collects = sys.gettrace(), gc.isenabled()
        gc.disable()  # Its callbacks and finalizers would be taken for the rule's code.
        sys.settrace(self._enter)
        try:
            yield
        finally:
            sys.settrace(outer)
            if collects:
                gc.enable()
            if any(len(one) != size for one, size in self._sizes.values()):
                self._path.note_escape("as the rule keeps state from call to call")

    def _enter(self, frame: FrameType, event: str, argument: object) -> Any:
        if not is_users_frame(frame):
            return None
        for name in frame.f_code.co_varnames[
            : frame.f_code.co_argcount + frame.f_code.co_kwonlyargcount
        ]:
            given = frame.f_locals.get(name)
            if callable(given) or type(given) is ModuleType:
                self._require(given, name)
        return self._step

    def _step(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "exception" and issubclass(argument[0], TypeError | AttributeError):
            self._path.note_escape("where its stand-in is not accepted")
        for window in _lines_of(frame.f_code)[frame.f_lineno] if event == "line" else ():
            self._check(frame, *window)
        return self._step

    def _check(
        self, frame: FrameType, last: dis.Instruction, one: dis.Instruction, *rest: dis.Instruction
    ) -> None:
        if one.opname in _FORBIDDEN:
            self._path.note_escape(f"through {_FORBIDDEN[one.opname]}")
        elif one.opname == "IS_OP":
            if one.is_jump_target or (last.opname, last.argval) != ("LOAD_CONST", None):
                self._path.note_escape("through `is`")
        elif one.opname in _MEMBERS and one.argval.startswith(("_", "gi_")):
            self._path.note_escape(f"through `{one.argval}`")
        elif one.opname in _LOADS:
            self._check_name(frame, one, rest)

    def _check_name(
        self, frame: FrameType, load: dis.Instruction, rest: tuple[dis.Instruction, ...]
    ) -> None:
        name, is_global = load.argval, load.opname != "LOAD_DEREF"
        if not is_global and name not in frame.f_code.co_freevars:
            return
        scopes = (frame.f_globals, frame.f_builtins) if is_global else (frame.f_locals,)
        value = next((scope[name] for scope in scopes if name in scope), None)
        for member in rest:
            if member.opname not in _MEMBERS or type(value) is not ModuleType:
                break
            value, name = getattr(value, member.argval, None), f"{name}.{member.argval}"
        if value is type and rest[0].opname.startswith("LOAD_FAST") and "CALL" in rest[1].opname:
            is_rebound = any(
                window[1].opname.startswith("STORE_FAST") and window[1].argval == rest[0].argval
                for window in _lines_of(frame.f_code)[frame.f_lineno]
            )
            given = frame.f_locals.get(rest[0].argval)
            if not is_rebound and type(given).__module__.startswith("mlir."):
                return  # As in `type(op)`.
        self._require(value, name, is_global)

    def _require(self, value: object, name: str, is_shared: bool = False) -> None:
        if not self._is_harmless(value, is_shared, 0):
            self._path.note_escape(f"through `{name}`")

    def _is_harmless(self, value: Any, is_shared: bool, depth: int) -> bool:
        if is_proxy(value) or isinstance(value, _PLAIN) or id(value) in _HARMLESS_IDS:
            return True
        if depth > _MAX_DEPTH or type(value) is ModuleType:
            return False
        if isinstance(value, FunctionType) and is_users(value.__module__, value.__code__):
            parts = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
        elif isinstance(value, (*_CONTAINERS, dict)):
            parts = [*value, *value.values()] if isinstance(value, dict) else list(value)
            if is_shared:
                self._sizes.setdefault(id(value), (value, len(value)))
        elif isinstance(value, MethodType):
            parts = [value.__self__]
        elif isinstance(value, type) and issubclass(value, BaseException | enum.Enum):
            return True
        else:
            owner = value if isinstance(value, type | FunctionType) else type(value)
            if owner.__module__.startswith(_WATCHED):
                return "Infer" not in owner.__name__
            if hasattr(value, "function") and owner.__module__ == "shapetools.rewrite.rules":
                parts = [value.function]
            elif _is_users_class(owner):
                members = vars(owner) | getattr(value, "__dict__", {})
                parts = [one for name, one in members.items() if _is_data(name, one)]
            else:
                return False
        return all(self._is_harmless(one, is_shared, depth + 1) for one in parts)


def _is_users_class(owner: Any) -> bool:
    file = getattr(sys.modules.get(owner.__module__), "__file__", None)
    code = _is_users_class.__code__.replace(co_filename=file or "<built-in>")
    is_simple = all(one in (object, tuple) or one is owner for one in getattr(owner, "__mro__", ()))
    return is_simple and is_users(owner.__module__, code)


def _is_data(name: str, member: object) -> bool:
    """A method is watched when it runs."""
    return not name.startswith("_") and not hasattr(type(member), "__get__")
