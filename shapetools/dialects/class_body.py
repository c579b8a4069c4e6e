"""Finds mistakes in the body of an op's class that Python would accept, and that have no effect."""

import difflib
import typing

from mlir import ir

from shapetools.errors import UsageError
from shapetools.rewrite.roots import Trait

_VERIFIERS = ("verify_invariants", "verify_region_invariants")
_MIN_SIMILARITY = 0.9
"""A misspelled verifier is this close to the right name. `verify_invariants_of_x` is not."""


def check_class_body(op_class: type, is_op: bool) -> None:
    """`is_op` is false for a class without a name, which may have helpers for its subclasses."""
    lacks_verifier = is_op and not any(hasattr(op_class, name) for name in _VERIFIERS)
    for name, value in vars(op_class).items():
        if name.startswith("_") or name in _VERIFIERS:
            continue
        if name == "traits" and isinstance(value, list | tuple | set | Trait):
            raise UsageError("give the traits after the base class, as in (..., traits=[Pure])")
        if name == "name" and isinstance(value, str):
            raise UsageError('give the name after the base class, as in (..., name="relu")')
        if name.islower() and _describes_a_field(value):
            raise UsageError(f"a field is an annotation: write '{name}: ...', not '{name} = ...'")
        if callable(value):
            _check_method_name(name, lacks_verifier)


def _describes_a_field(value: object) -> bool:
    """Whether it is `Operand[T]`, `Result`, `ir.IntegerAttr | None` or the like."""
    head = typing.get_origin(value) or value
    if isinstance(head, type) and issubclass(head, ir.Value | ir.Attribute | ir.Region):
        return True
    return any(map(_describes_a_field, typing.get_args(value)))


def _check_method_name(name: str, lacks_verifier: bool) -> None:
    nearest = difflib.get_close_matches(name, _VERIFIERS, n=1, cutoff=_MIN_SIMILARITY)
    # In a class that has a verifier, a method such as `verify_rank` is a helper of that verifier.
    if nearest or name == "verify" or (lacks_verifier and name.startswith("verif")):
        wanted = nearest[0] if nearest else _VERIFIERS[0]
        raise UsageError(f"MLIR would never call '{name}'; name the verifier '{wanted}'")
