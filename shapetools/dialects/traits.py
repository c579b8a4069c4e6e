"""The traits that an op can be given. Their names are those of upstream's `mlir.dialects.ext`."""

from collections.abc import Iterable

from shapetools.bridge import native
from shapetools.errors import UsageError, suggestion
from shapetools.rewrite.roots import Trait

NoMemoryEffect = Trait("NoMemoryEffect")
"""DCE erases the op if it is unused, and CSE merges it, unless its regions have effects."""
Pure = Trait("Pure")
"""`NoMemoryEffect`, and the op is defined for all operands, so it may also be speculated."""
ConstantLikeTrait = Trait("ConstantLike")
"""The op's one result is its attribute `value`. A folder's result is materialized as such an op."""
ElementwiseTrait = Trait("Elementwise")
"""The op applies to each element of its tensor or vector operands independently."""
IsCommutativeTrait = Trait("Commutative")
"""The order of the op's operands does not matter."""
IsTerminatorTrait = Trait("Terminator")
"""The op ends a block."""
SameOperandsAndResultTypeTrait = Trait("SameOperandsAndResultType")
"""All operands and results of the op have the same type."""

_CPP_NAMES = {
    "IsCommutative": ["Commutative"],
    "IsIsolatedFromAbove": ["IsolatedFromAbove"],
    "IsTerminator": ["Terminator"],
    "Pure": ["NoMemoryEffect", "AlwaysSpeculatable"],
    # In C++ the first implies the second, and passes test for each separately.
    "SameOperandsAndResultType": ["SameOperandsAndResultType", "SameOperandsAndResultShape"],
}


def names_of(traits: Iterable[Trait]) -> list[str]:
    """The names of the C++ traits and interfaces that these traits stand for."""
    known, names = native.definable_traits(), []
    for trait in traits if isinstance(traits, list | tuple | set) else [traits]:
        if not isinstance(trait, Trait):
            raise UsageError(f'a trait is Pure, say, or Trait("Elementwise"), not {trait!r}')
        if trait.name not in (*known, *_CPP_NAMES):
            hint = suggestion(trait.name, [*known, "Pure"]) or f"; there are {', '.join(known)}"
            raise UsageError(f"an op cannot be given the trait '{trait.name}'{hint}")
        names += _CPP_NAMES.get(trait.name, [trait.name])
    return names
