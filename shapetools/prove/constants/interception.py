"""Stands between a rule and the IR: a constant is read as a stand-in, or its escape is noted.

Every function of the bridge, and every member of an op or a value, counts as an escape unless it
is listed here. The hooks stay, so they are installed only in a sandbox.
"""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from mlir import ir

from shapetools.bridge import native
from shapetools.helpers.binding import declared
from shapetools.prove import terms
from shapetools.prove.constants.attributes import Attribute, number_for
from shapetools.prove.constants.audit import Audit
from shapetools.prove.constants.bits import followed
from shapetools.prove.constants.numbers import (
    MATH,
    Float,
    Integer,
    concrete,
    is_proxy,
    pinned,
    term_of,
)
from shapetools.prove.constants.paths import Path, is_wording_a_reason
from shapetools.prove.constants.templates import SYMBOLIC_ATTRIBUTES, SYMBOLIC_FLOATS
from shapetools.prove.dialects.floats import holds, rounded
from shapetools.prove.encodings import UNKNOWNS
from shapetools.prove.terms import Term
from shapetools.prove.values import sort_of
from shapetools.semantics.types import type_of
from shapetools.upstream.queries import DYNAMIC

_OP = ir.Operation.__base__
_BLIND_MEMBERS = """_CAPIPtr _CAPICreate __eq__ __hash__ __iter__ __new__ __class_getitem__ context
name operands regions results result location parent move_after move_before is_before_in_block clone
attached walk operation opview block successors owner uses type maybe_downcast result_number
arg_number region arguments add_argument operations create_at_start create_before create_after
append predecessors set_type decline erased_terminator erase erase_block modify set_operands
split_block watch move_to move create_block move_block replace replace_uses inline_block
may_assert_assumptions failed_native"""
_BLIND_FUNCTIONS = """producer has_trait has_interface ops_with_trait ops_with_interface
registered_ops count_registered_ops value_dominates op_dominates destination_positions
shape_dialect_type is_shape_dialect_type is_memref_layout running_edits find_helper helper_classes
is_being_rewritten next_with_effects isolated_parent enclosing has_unknown_effects"""
_BLIND_HELPERS = """has_one_use use_empty get_users get_element_type_or_self get_body then_yield
else_yield get_terminator get_dps_inits get_dps_inputs has_pure_tensor_semantics"""
_MATCHERS = "match_constant_int", "match_zero", "match_one"
_TELLING_COLUMNS = {"__str__", "__repr__", "attr", "start_col", "end_col"}
"""A constant's name has its value, and so moves what follows it on the line."""
_BLIND_DIALECTS = "arith.", "index.", "math.", "shape.", "tensor.", "scf."
"""They infer result types from types alone."""


class Session:
    """One run of a rule."""

    current: "Session | None" = None

    def __init__(self, held: Sequence[tuple[Sequence[Any], Sequence[Term]]]) -> None:
        self.path = Path()
        self.held = list(held)
        """For each tag, the values and the terms of an attribute's numbers."""

    @contextmanager
    def running(self) -> Iterator[None]:
        _install()
        Session.current = self
        try:
            with Audit(self.path).watching():
                yield
        finally:
            Session.current = None

    def tag_for(self, attribute: Any) -> ir.Attribute:
        self.held.append((attribute._numbers, attribute._terms))
        return ir.Attribute.parse(str(len(self.held) - 1))

    def attribute(self, attributes: Any, name: str) -> Any:
        real = attributes[name]
        if UNKNOWNS + name not in attributes:
            return real
        return Attribute(self.path, real, *self.held[attributes[UNKNOWNS + name].value])

    def constant_behind(self, value: ir.Value) -> Any:
        """None unless it is an unknown."""
        op = native.producer(value, None)
        names = SYMBOLIC_ATTRIBUTES.get(op.operation.name, ()) if op else ()
        found = self.attribute(op.attributes, *names) if op and len(names) == 1 else None
        return found if is_proxy(found) else None


def _hook(owner: Any, name: str, hook: Callable[..., Any]) -> None:
    """`hook` takes the session and the original, and is not itself intercepted."""
    member = vars(owner)[name]
    original = getattr(owner, name)
    if isinstance(member, property):
        original = member.fget
    elif isinstance(member, classmethod):
        original = member.__func__

    def hooked(*arguments: Any, **keywords: Any) -> Any:
        if (session := Session.current) is None:
            return original(*arguments, **keywords)
        Session.current = None
        try:
            return hook(session, original, *arguments, **keywords)
        finally:
            Session.current = session

    if isinstance(member, property):
        setattr(owner, name, property(hooked, member.fset))
    else:
        wrapper = type(member) if isinstance(member, classmethod | staticmethod) else lambda x: x
        setattr(owner, name, wrapper(hooked))


def _escaping(name: str, session: Session, original: Any, *arguments: Any, **keywords: Any) -> Any:
    if name != "__str__" or not is_wording_a_reason():
        session.path.note_escape("which prints IR" if name == "__str__" else f"through `{name}`")
    return original(*arguments, **keywords)


# Reading


class _Attributes:
    """Those of an op with unknowns."""

    def __init__(self, session: Session, attributes: Any) -> None:
        self._session, self._attributes = session, attributes

    def __contains__(self, name: str) -> bool:
        return name in self._attributes

    def __getitem__(self, name: Any) -> Any:
        if not isinstance(name, str):
            raise TypeError(name)
        return self._session.attribute(self._attributes, name)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self._attributes else default


def _attributes(session: Session, original: Any, op: Any) -> Any:
    real, names = original(op), SYMBOLIC_ATTRIBUTES.get(op.operation.name, ())
    return _Attributes(session, real) if any(UNKNOWNS + x in real for x in names) else real


def _equals(session: Session, original: Any, attribute: Any, other: Any) -> Any:
    """The bindings would call a stand-in unequal without asking it."""
    return other == attribute if is_proxy(other, Attribute) else original(attribute, other)


def _constant_attribute(session: Session, original: Any, value: Any) -> Any:
    real = original(value)
    found = None if real is None else session.constant_behind(value)
    return real if found is None else found


def _constant_number(session: Session, original: Any, value: Any) -> Any:
    real, found = original(value), session.constant_behind(value)
    if found is None or not found._is_uniform() or real is None:
        return real
    if (found._terms[0].sort == "int") != isinstance(real, int):
        return pinned(found) and real
    return number_for(session.path, real, found._terms[0])


def _constant_ints(session: Session, original: Any, value: Any) -> Any:
    real, found = original(value), session.constant_behind(value)
    if found is None or real is None:
        return real
    listed = found._terms * len(real) if len(found._terms) == 1 else found._terms
    return [number_for(session.path, *pair) for pair in zip(real, listed, strict=True)]


@functools.cache
def _helper_names() -> dict[int | None, str]:
    return {one.number: name for name, overloads in declared.items() for one in overloads}


def _call_helper(session: Session, original: Any, number: int, arguments: tuple[Any, ...]) -> Any:
    name, call = _helper_names()[number], functools.partial(original, number)
    if name in _MATCHERS and isinstance(arguments[0], ir.Value):
        unknown, (misfit, real) = session.constant_behind(arguments[0]), call(arguments)
        if unknown is None or misfit is not None:
            return misfit, real
        if isinstance(arguments[0].type, ir.IntegerType | ir.IndexType | ir.ShapedType):
            arguments = (unknown,)
    if known := followed(session.path, name, arguments, call):
        return known
    given = list(map(_pinned_deeply, arguments))
    if name not in _BLIND_HELPERS.split() and any(map(_leads_to_ops, given)):
        misfit, result = original(number, given)
        found = (
            name == "get_constant_int_value" and isinstance(given[0], ir.Value) and misfit is None
        )
        if not found:
            session.path.note_escape(f"through `helpers.{name}`")
        elif (unknown := session.constant_behind(given[0])) is not None and result is not None:
            result = number_for(session.path, result, unknown._terms[0])
        return misfit, result
    return original(number, tuple(given))


def _pinned_deeply(value: Any) -> Any:
    return (
        type(value)(map(_pinned_deeply, value)) if type(value) in (list, tuple) else pinned(value)
    )


def _leads_to_ops(value: Any) -> bool:
    if type(value) in (list, tuple):
        return any(map(_leads_to_ops, value))
    is_plain = isinstance(value, int | float | str | ir.Type | ir.Attribute | ir.AffineMap | type)
    return not (is_plain or value is None or hasattr(value, "_box"))


# Building


def _number_attribute(session: Session, original: Any, type: Any, value: Any, **rest: Any) -> Any:
    path, name = session.path, str(type)
    width = 64 if name == "index" else getattr(type, "width", 0) * (name[:1] == "i")
    if is_proxy(value, Integer) and 1 < width <= 64:
        for edge in (-(2**63), -(1 << width - 1), 1 << width - 1, 1 << width, 2**63, 2**64):
            path.branch(term_of(value) < edge, concrete(value) < edge)  # It may not fit.
        real = original(type, concrete(value), **rest)
        return Attribute(path, real, [real.value], [terms.wrap(term_of(value), width)])
    if is_proxy(value, Float) and name in SYMBOLIC_FLOATS:
        narrow, number = rounded(term_of(value), sort_of(type_of(type))), concrete(value)
        stored = float(type_of(type).round(number))
        path.branch(holds("isInfinite", term_of(value)), math.isinf(number))
        path.branch(holds("isZero", term_of(value)), number == 0)
        path.branch(holds("isInfinite", narrow), math.isinf(stored))
        path.branch(holds("isZero", narrow), stored == 0)
        real = original(type, number, **rest)
        return Attribute(path, real, [real.value], [narrow])
    return original(type, pinned(value), **rest)


def _dense_attribute(session: Session, original: Any, type: Any, elements: Any) -> Any:
    if is_proxy(elements):
        real = original(type, concrete(elements))
        return Attribute(session.path, real, elements._numbers, elements._terms)
    if not elements or not isinstance(elements, list) or not all(map(is_proxy, elements)):
        return original(type, _pinned_deeply(elements))
    parts = [one._numbers[0] for one in elements], [one._terms[0] for one in elements]
    return Attribute(session.path, original(type, list(map(concrete, elements))), *parts)


def _integer_array(
    session: Session, original: Any, values: Any, *rest: Any, **keywords: Any
) -> Any:
    listed = list(values) if type(values) in (list, tuple) else []
    if not any(map(is_proxy, listed)) or not all(isinstance(one, int) for one in listed):
        return original(values, *rest, **keywords)
    for one, edge in itertools.product(listed, (DYNAMIC, DYNAMIC + 1, 2**63)):
        session.path.branch(term_of(one) < edge, concrete(one) < edge)
    numbers = list(map(concrete, listed))
    real = original(numbers, *rest, **keywords)
    return Attribute(session.path, real, numbers, [terms.wrap(term_of(x), 64) for x in listed])


def _create(session: Session, original: Any, *arguments: Any, **keywords: Any) -> Any:
    names = (getattr(x, "OPERATION_NAME", x) if isinstance(x, type) else x for x in arguments)
    name = next((one for one in (*names, keywords.get("name")) if isinstance(one, str)), "")

    def unwrapped(attributes: Any) -> Any:
        if type(attributes) is not dict:
            return attributes
        result = {}
        for key, one in attributes.items():
            is_kept = is_proxy(one, Attribute) and key in SYMBOLIC_ATTRIBUTES.get(name, ())
            result[key] = concrete(one) if is_kept else pinned(one)
            result |= {UNKNOWNS + key: session.tag_for(one)} if is_kept else {}
        return result

    if name and keywords.get("results") is None and not name.startswith(_BLIND_DIALECTS):
        session.path.note_escape(f"from which {name} may infer a type")
    return original(*map(unwrapped, arguments), **{k: unwrapped(x) for k, x in keywords.items()})


class _Builders:
    """`_hook` needs an owner."""

    index_elements = staticmethod(ir.AttrBuilder.get("IndexElementsAttr"))


@functools.cache
def _install() -> None:
    hooks: dict[tuple[Any, str], Callable[..., Any]] = {
        (_OP, "attributes"): _attributes,
        (ir.Attribute, "__eq__"): _equals,
        (ir.OpView, "__init__"): _create,
        (ir.OpView, "build_generic"): _create,
        (ir.Operation, "create"): _create,
        (ir.IntegerAttr, "get"): _number_attribute,
        (ir.FloatAttr, "get"): _number_attribute,
        (ir.DenseElementsAttr, "get_splat"): _dense_attribute,
        (ir.DenseI64ArrayAttr, "get"): _integer_array,
        (_Builders, "index_elements"): _integer_array,
        (native, "constant_attribute"): _constant_attribute,
        (native, "constant_int"): _constant_number,
        (native, "constant_float"): _constant_number,
        (native, "constant_ints"): _constant_ints,
        (native, "number_attribute"): _number_attribute,
        (native, "dense_attribute"): _dense_attribute,
        (native, "call_helper"): _call_helper,
    }
    values = ir.Value, ir.OpResult, ir.BlockArgument, ir.Block, ir.Module
    for owner in (native, _OP, ir.Operation, ir.OpView, *values, native.Edits, native.GreedyEdits):
        blind = (_BLIND_FUNCTIONS if owner is native else f"{_BLIND_MEMBERS} __init__").split()
        for name, member in vars(owner).items():
            is_code = callable(member) or isinstance(member, property | classmethod)
            if is_code and name not in blind and not isinstance(member, type):
                hooks.setdefault((owner, name), functools.partial(_escaping, name))
    for name in vars(ir.Location).keys() & _TELLING_COLUMNS:
        hooks[ir.Location, name] = functools.partial(_escaping, name)
    for (owner, name), hook in hooks.items():
        _hook(owner, name, hook)
    ir.AttrBuilder.insert("IndexElementsAttr", _Builders.index_elements, replace=True)
    vars(math).update(MATH)
