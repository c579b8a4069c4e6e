"""Guards on the rules of arith."""

import operator
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from shapetools.upstream.arith_floats import (  # noqa: F401
    float_has_no_infinity,
    float_has_no_sign,
    integer_is_rounded_twice,
    integer_overflows_to_nan,
    nan_has_no_payload,
)
from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import (
    HasBitWidth,
    HasConstantOperand,
    HasDynamicResult,
    HasOverflowFlags,
    HasPoisonOperand,
    HasProducer,
    HasRepeatedOperand,
    HasType,
)
from shapetools.upstream.queries import MAX_WIDTH, bits_of, flags_of, integer, producer

_OPERATORS = {"arith.addi": operator.add, "arith.subi": operator.sub, "arith.muli": operator.mul}
_MERGING_CONSTANTS = (
    "AddIAddConstant<arith.addi>",
    "AddISubConstantLHS<arith.addi>",
    "AddISubConstantRHS<arith.addi>",
    "MulIMulIConstant<arith.muli>",
    "SubILHSAddConstant<arith.subi>",
    "SubILHSSubConstantLHS<arith.subi>",
    "SubILHSSubConstantRHS<arith.subi>",
    "SubIRHSSubConstantLHS<arith.subi>",
    "SubIRHSSubConstantRHS<arith.subi>",
)
_BY_LLVM_CONSTANT = HasProducer("llvm.mlir.constant")
_FALSE, _TRUE = 0, 15
"""The numbers of the predicates `false` and `true` of `cmpf`."""


class _UnaryForm(NamedTuple):
    """An op with one constant operand, as a function of the other."""

    compute: Callable[[int, int], int]
    constant: int
    is_constant_first: bool
    flags: set[str]

    def __call__(self, x: int) -> int:
        return self._on(x, self.constant)

    def _on(self, x: int, constant: int) -> int:
        return self.compute(constant, x) if self.is_constant_first else self.compute(x, constant)

    def gives_poison(self, x: int, bits: int) -> bool:
        for flag in self.flags:
            least = -(2 ** (bits - 1)) if flag == "nsw" else 0
            exact = self._on(*((number - least) % 2**bits + least for number in (x, self.constant)))
            if not least <= exact < least + 2**bits:
                return True
        return False


def _unary_forms_of(op: Any) -> Iterator[tuple[_UnaryForm, Any]]:
    for position in (0, 1):
        if (constant := integer(op.operands[position])) is not None:
            flags = flags_of(op, "overflowFlags")
            form = _UnaryForm(_OPERATORS[op.operation.name], int(constant), position == 0, flags)
            yield form, op.operands[1 - position]


def _merged(inner: _UnaryForm, outer: _UnaryForm) -> _UnaryForm:
    """The single op that the rules build for `outer(inner(x))`."""
    flags, offset = inner.flags & outer.flags, outer(inner(0))
    slope = outer(inner(1)) - offset
    if outer.compute is operator.mul:
        return _UnaryForm(operator.mul, slope, False, flags)
    if slope < 0:
        return _UnaryForm(operator.sub, offset, True, flags)
    if inner.compute is outer.compute is operator.sub and not inner.is_constant_first:
        return _UnaryForm(operator.sub, -offset, False, flags)
    return _UnaryForm(operator.add, offset, False, flags)


def _boundary_inputs(inner: _UnaryForm, outer: _UnaryForm, bits: int) -> list[int]:
    """The inputs that decide whether the merged op gives poison where the two ops did not.

    A sum starts or stops overflowing only where the sum, or its operand, is at the end of a range.
    A product whose merged constant has wrapped is defined for no input but 0 and -1.
    """
    ends = [0, -1, 2 ** (bits - 1), 2 ** (bits - 1) - 1]
    if outer.compute is operator.mul:
        return ends
    lines = [(inner(0), inner(1)), (outer(inner(0)), outer(inner(1)))]
    return ends + [(end - at_0) * (at_1 - at_0) for at_0, at_1 in lines for end in ends]


@guard(
    *_MERGING_CONSTANTS,
    only_if=HasOverflowFlags
    & HasConstantOperand()
    & HasProducer(*_OPERATORS, where=HasOverflowFlags & HasConstantOperand())
    & ~HasBitWidth(0),
)
def merged_constant_wraps(op: Any) -> bool:
    """Keeps `nsw` or `nuw` though the merged constant has wrapped, and so gives poison."""
    bits, name = bits_of(op.result), op.operation.name
    kinds = (name,) if name == "arith.muli" else ("arith.addi", "arith.subi")
    for outer, operand in _unary_forms_of(op):
        source = producer(operand, *kinds)
        for inner, _ in _unary_forms_of(source) if source else ():
            merged = _merged(inner, outer)
            if any(
                merged.gives_poison(x, bits)
                and not (inner.gives_poison(x, bits) or outer.gives_poison(inner(x), bits))
                for x in _boundary_inputs(inner, outer, bits)
            ):
                return True
    return False


@guard(
    *_MERGING_CONSTANTS,
    "SubIRHSAddConstant<arith.subi>",
    "fold<arith.bitcast>",
    "fold<arith.extsi>",
    "fold<arith.extui>",
    "fold<arith.trunci>",
    only_if=_BY_LLVM_CONSTANT | HasProducer(*_OPERATORS, where=_BY_LLVM_CONSTANT),
)
def attribute_has_another_width(op: Any) -> bool:
    """Aborts on an `llvm.mlir.constant` whose attribute is not as wide as its result."""
    users = [op, *filter(None, (producer(value, *_OPERATORS) for value in op.operands))]
    constants = (producer(value, "llvm.mlir.constant") for one in users for value in one.operands)
    return any(bits_of(one.attributes["value"]) != bits_of(one.result) for one in constants if one)


@guard("fold<arith.bitcast>", only_if=HasProducer("llvm.mlir.undef", "llvm.mlir.poison"))
def bitcast_reads_no_number(op: Any) -> bool:
    """Aborts when it reads LLVM's `undef` or `poison` as an integer."""
    return True


@guard("MergeArithBitcast<arith.bitcast>", only_if=HasProducer("complex.bitcast"))
def bitcast_has_no_complex_side(op: Any) -> bool:
    """Builds a `complex.bitcast` between two types that are not complex, which does not verify."""
    source = producer(op.operands[0], "complex.bitcast").operands[0]
    return bool(source.type == op.operands[0].type and source.type != op.result.type)


@guard("fold<arith.cmpi>", "fold<arith.xori>", only_if=HasDynamicResult & HasRepeatedOperand)
def dynamic_tensor_meets_itself(op: Any) -> bool:
    """Aborts when it builds a constant of dynamic shape."""
    return True


@guard(
    "SubISubILHSRHSLHS<arith.subi>",
    only_if=HasDynamicResult & HasProducer("arith.subi", position=0),
)
def difference_of_dynamic_tensors_cancels(op: Any) -> bool:
    """Aborts when it builds a zero of dynamic shape for `(x - y) - x`."""
    return bool(producer(op.lhs, "arith.subi").lhs == op.rhs)


@guard(
    "fold<arith.addui_extended>",
    only_if=HasPoisonOperand | HasDynamicResult & HasConstantOperand(1),
)
def carry_has_no_constant(op: Any) -> bool:
    """Aborts where the carry is that of poison, or has a dynamic shape."""
    if integer(op.rhs) == 0:
        return not getattr(op.overflow.type, "has_static_shape", True)
    return True


@guard(
    "fold<arith.ceildivsi>", only_if=HasBitWidth(1) & HasConstantOperand(0) & HasConstantOperand(1)
)
def ceildivsi_has_one_bit(op: Any) -> bool:
    """Aborts on `i1` constants that are not splats."""
    return integer(op.rhs) is None


@guard(
    "fold<arith.maxsi>",
    "fold<arith.minsi>",
    "fold<arith.extsi>",
    "fold<arith.sitofp>",
    "fold<arith.uitofp>",
    "fold<arith.fptosi>",
    "fold<arith.fptoui>",
    "CmpFIntToFPConst<arith.cmpf>",
    only_if=HasConstantOperand()
    & (HasBitWidth(0) | HasProducer("arith.sitofp", "arith.uitofp", where=HasBitWidth(0))),
)
def integer_has_no_bits(op: Any) -> bool:
    """Aborts when it asks for the sign or the highest bit of an `i0`."""
    return len(op.operands) == 1 or bool(op.lhs != op.rhs)


@guard("fold<arith.trunci>", only_if=HasBitWidth(0) & HasConstantOperand(0))
def truncates_to_no_bits(op: Any) -> bool:
    """Builds a constant tensor or vector of `i0`, whose elements cannot be read at rank 0."""
    return getattr(op.result.type, "rank", None) == 0


@guard("fold<arith.trunci>", only_if=HasOverflowFlags & HasProducer("arith.trunci"))
def joined_truncation_promises_more(op: Any) -> bool:
    """Merges two truncations, and keeps a flag that is false for the bits the first one drops."""
    inner = flags_of(producer(op.operands[0], "arith.trunci"), "overflowFlags")
    return "nsw" not in inner and "nuw" not in inner & flags_of(op, "overflowFlags")


@guard(
    "TruncIShrSIToTrunciShrUI<arith.trunci>", only_if=HasOverflowFlags & HasProducer("arith.shrsi")
)
def unsigned_shift_keeps_nsw(op: Any) -> bool:
    """Keeps `nsw` on the truncation of a shift that is no longer negative."""
    return flags_of(op, "overflowFlags") == {"nsw"}


@guard(
    "IndexCastOfIndexCast<arith.index_cast>",
    "IndexCastUIOfIndexCastUI<arith.index_castui>",
    only_if=HasProducer("arith.index_cast", "arith.index_castui")
    & (HasBitWidth(0, 63, position=0) | HasBitWidth(65, MAX_WIDTH)),
)
def index_cast_cuts_bits_off(op: Any) -> bool:
    """Drops a cast to a narrower type and back, which cuts bits off."""
    return bits_of(op.operands[0]) < bits_of(op.result)


@guard(
    "CmpFIntToFPConst<arith.cmpf>",
    only_if=HasProducer("arith.sitofp", "arith.uitofp", position=0) & HasConstantOperand(1),
)
def predicate_is_constant(op: Any) -> bool:
    """Aborts on the predicates `true` and `false`."""
    return op.predicate.value in (_FALSE, _TRUE)


@guard(
    "MulSIExtendedRHSOne<arith.mulsi_extended>",
    only_if=HasType("index") & HasConstantOperand(1, value=1),
)
def high_half_is_index(op: Any) -> bool:
    """Extends an `i1` to `index` with `extsi`, which does not verify."""
    return True


@guard(
    "SelectToExtUI<arith.select>",
    only_if=HasConstantOperand(1)
    & HasConstantOperand(2)
    & ~HasProducer("arith.constant", position=1),
)
def selects_integer_with_signedness(op: Any) -> bool:
    """Extends the condition to a signed or an unsigned type, which `extui` does not take."""
    return not getattr(op.result.type, "is_signless", True)


@guard(
    "SelectI1ToNot<arith.select>",
    only_if=HasConstantOperand(1, value=0)
    & HasConstantOperand(2, value=1)
    & HasType("!shape.witness"),
)
def selects_constant_witness(op: Any) -> bool:
    """Replaces a select of constant witnesses with an `i1`."""
    return True


@guard(
    "CanonicalizeContractAdd<arith.addi>",
    "CanonicalizeContractAdd<arith.addf>",
    only_if=HasProducer("vector.contract"),
)
def contraction_is_no_sum(op: Any) -> bool:
    """Moves an addend into the accumulator of a contraction whose kind is not `add`."""
    contractions = (producer(operand, "vector.contract") for operand in op.operands)
    return any(one and str(one.kind) != "#vector.kind<add>" for one in contractions)
