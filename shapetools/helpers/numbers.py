"""`APInt`, `APFloat` and `SmallBitVector`. Their objects never change."""

from __future__ import annotations

import enum

from shapetools.helpers.binding import from_header, overload
from shapetools.helpers.hints import Count, UInt64, Unsigned

cpp = from_header("llvm/ADT/APInt.h")


class APInt:
    """An integer of a fixed width, without a sign. Arithmetic wraps around."""

    __slots__ = ("_box",)

    @cpp("APInt(width, number, is_signed)", "fitsInBits(number, width, is_signed)")
    def __new__(cls, width: Count, number: int, is_signed: bool = False) -> APInt:
        """`number` must fit in `width` bits, and may be negative only if `is_signed`."""

    @staticmethod
    @cpp("APInt::getZero(width)", "isWidth(width)")
    def get_zero(width: Count) -> APInt:
        """No bit set."""

    @staticmethod
    @cpp("APInt::getAllOnes(width)", "isWidth(width)")
    def get_all_ones(width: Count) -> APInt:
        """Every bit set."""

    @staticmethod
    @cpp("APInt::getSignedMinValue(width)", "isWidth(width)")
    def get_signed_min_value(width: Count) -> APInt:
        """The least signed number."""

    @staticmethod
    @cpp("APInt::getSignedMaxValue(width)", "isWidth(width)")
    def get_signed_max_value(width: Count) -> APInt:
        """The greatest signed number."""

    @staticmethod
    @cpp("APInt::getOneBitSet(width, bit)", "isWidth(width), inRange(bit, width)")
    def get_one_bit_set(width: Count, bit: Count) -> APInt:
        """A power of two."""

    @staticmethod
    @cpp("APInt::getLowBitsSet(width, count)", "isWidth(width), inRange(count, width + 1)")
    def get_low_bits_set(width: Count, count: Count) -> APInt:
        """A mask of the lowest bits."""

    @cpp("toText(self)")
    def __repr__(self) -> str: ...

    @cpp("self.getBitWidth()")
    def get_bit_width(self) -> Unsigned:
        """The width."""

    @cpp(
        "self.getSExtValue()",
        'hasBits(self), need(self.isSignedIntN(64), "the number needs more than 64 bits")',
    )
    def get_s_ext_value(self) -> int:
        """The number as a signed one, which must fit in 64 bits."""

    @cpp("self.getZExtValue()", 'need(self.isIntN(64), "the number needs more than 64 bits")')
    def get_z_ext_value(self) -> UInt64:
        """The number as an unsigned one, which must fit in 64 bits."""

    @cpp("self.isZero()")
    def is_zero(self) -> bool:
        """Whether no bit is set."""

    @cpp("self.isOne()")
    def is_one(self) -> bool:
        """Whether it is 1."""

    @cpp("self.isAllOnes()")
    def is_all_ones(self) -> bool:
        """Whether every bit is set."""

    @cpp("self.isNegative()", "hasBits(self)")
    def is_negative(self) -> bool:
        """Whether the sign bit is set."""

    @cpp("self.isStrictlyPositive()", "hasBits(self)")
    def is_strictly_positive(self) -> bool:
        """Whether it is above 0 as a signed number."""

    @cpp("self.isMinSignedValue()", "hasBits(self)")
    def is_min_signed_value(self) -> bool:
        """Whether it is the least signed number."""

    @cpp("self.isMaxSignedValue()", "hasBits(self)")
    def is_max_signed_value(self) -> bool:
        """Whether it is the greatest signed number."""

    @cpp("self.isPowerOf2()", "hasBits(self)")
    def is_power_of_2(self) -> bool:
        """Whether exactly one bit is set."""

    @cpp("self.isIntN(width)")
    def is_int_n(self, width: Count) -> bool:
        """Whether it fits in that many bits as an unsigned number."""

    @cpp("self.isSignedIntN(width)", "hasBits(self)")
    def is_signed_int_n(self, width: Count) -> bool:
        """Whether it fits in that many bits as a signed number."""

    @cpp("self.logBase2()", "isNonZero(self)")
    def log_base2(self) -> Unsigned:
        """The position of the highest bit that is set."""

    @cpp("self.popcount()")
    def popcount(self) -> Unsigned:
        """The number of bits that are set."""

    @cpp("self.countl_zero()")
    def countl_zero(self) -> Unsigned:
        """The number of leading zeros."""

    @cpp("self.countr_zero()")
    def countr_zero(self) -> Unsigned:
        """The number of trailing zeros."""

    @cpp("self + other", "areAlike(self, other)")
    def __add__(self, other: APInt | Count) -> APInt: ...

    @cpp("self - other", "areAlike(self, other)")
    def __sub__(self, other: APInt | Count) -> APInt: ...

    @cpp("self * other", "areAlike(self, other)")
    def __mul__(self, other: APInt | Count) -> APInt: ...

    @cpp("self & other", "areAlike(self, other)")
    def __and__(self, other: APInt | Count) -> APInt: ...

    @cpp("self | other", "areAlike(self, other)")
    def __or__(self, other: APInt | Count) -> APInt: ...

    @cpp("self ^ other", "areAlike(self, other)")
    def __xor__(self, other: APInt | Count) -> APInt: ...

    @cpp("self == other", "areAlike(self, other)")
    def __eq__(self, other: APInt | Count) -> bool: ...  # type: ignore[override]

    @cpp("-self")
    def __neg__(self) -> APInt: ...

    @cpp("~self")
    def __invert__(self) -> APInt: ...

    @cpp("self.abs()", "hasBits(self)")
    def abs(self) -> APInt:
        """The magnitude. That of the least signed number is itself."""

    @cpp("self.udiv(other)", "areAlike(self, other), isNonZero(other)")
    def udiv(self, other: APInt) -> APInt:
        """The unsigned quotient."""

    @cpp("self.sdiv(other)", "areAlike(self, other), isNonZero(other)")
    def sdiv(self, other: APInt) -> APInt:
        """The signed quotient, rounded towards zero."""

    @cpp("self.urem(other)", "areAlike(self, other), isNonZero(other)")
    def urem(self, other: APInt) -> APInt:
        """The unsigned remainder."""

    @cpp("self.srem(other)", "areAlike(self, other), isNonZero(other)")
    def srem(self, other: APInt) -> APInt:
        """The signed remainder, with the sign of `self`."""

    @cpp("self.ult(other)", "hasBits(self), areAlike(self, other)")
    def ult(self, other: APInt | Count) -> bool:
        """`<` of unsigned numbers."""

    @cpp("self.ule(other)", "hasBits(self), areAlike(self, other)")
    def ule(self, other: APInt | Count) -> bool:
        """`<=` of unsigned numbers."""

    @cpp("self.ugt(other)", "hasBits(self), areAlike(self, other)")
    def ugt(self, other: APInt | Count) -> bool:
        """`>` of unsigned numbers."""

    @cpp("self.uge(other)", "hasBits(self), areAlike(self, other)")
    def uge(self, other: APInt | Count) -> bool:
        """`>=` of unsigned numbers."""

    @cpp(
        "result = self.uadd_ov(other, overflow)",
        "hasBits(self), areAlike(self, other)",
        outputs="APInt result; bool overflow",
    )
    def uadd_ov(self, other: APInt) -> tuple[APInt, bool]:
        """The sum, and whether it overflows as an unsigned number."""

    @cpp(
        "result = self.usub_ov(other, overflow)",
        "hasBits(self), areAlike(self, other)",
        outputs="APInt result; bool overflow",
    )
    def usub_ov(self, other: APInt) -> tuple[APInt, bool]:
        """The difference, and whether it overflows as an unsigned number."""

    @cpp(
        "result = self.umul_ov(other, overflow)",
        "hasBits(self), areAlike(self, other)",
        outputs="APInt result; bool overflow",
    )
    def umul_ov(self, other: APInt) -> tuple[APInt, bool]:
        """The product, and whether it overflows as an unsigned number."""

    @cpp("self.slt(other)", "hasBits(self), areAlike(self, other)")
    def slt(self, other: APInt | Count) -> bool:
        """`<` of signed numbers."""

    @cpp("self.sle(other)", "hasBits(self), areAlike(self, other)")
    def sle(self, other: APInt | Count) -> bool:
        """`<=` of signed numbers."""

    @cpp("self.sgt(other)", "hasBits(self), areAlike(self, other)")
    def sgt(self, other: APInt | Count) -> bool:
        """`>` of signed numbers."""

    @cpp("self.sge(other)", "hasBits(self), areAlike(self, other)")
    def sge(self, other: APInt | Count) -> bool:
        """`>=` of signed numbers."""

    @cpp(
        "result = self.sadd_ov(other, overflow)",
        "hasBits(self), areAlike(self, other)",
        outputs="APInt result; bool overflow",
    )
    def sadd_ov(self, other: APInt) -> tuple[APInt, bool]:
        """The sum, and whether it overflows as a signed number."""

    @cpp(
        "result = self.ssub_ov(other, overflow)",
        "hasBits(self), areAlike(self, other)",
        outputs="APInt result; bool overflow",
    )
    def ssub_ov(self, other: APInt) -> tuple[APInt, bool]:
        """The difference, and whether it overflows as a signed number."""

    @cpp(
        "result = self.smul_ov(other, overflow)",
        "hasBits(self), areAlike(self, other)",
        outputs="APInt result; bool overflow",
    )
    def smul_ov(self, other: APInt) -> tuple[APInt, bool]:
        """The product, and whether it overflows as a signed number."""

    @cpp("self.shl(count)", "canShift(self, count)")
    def shl(self, count: APInt | Count) -> APInt:
        """Shifted left."""

    @cpp("self.lshr(count)", "canShift(self, count)")
    def lshr(self, count: APInt | Count) -> APInt:
        """Shifted right, with zeros coming in."""

    @cpp("self.ashr(count)", "canShift(self, count)")
    def ashr(self, count: APInt | Count) -> APInt:
        """Shifted right, with the sign coming in."""

    @cpp(
        "self.zext(width)",
        'hasBits(self), isWidth(width), need(width >= self.getBitWidth(), "the number'
        ' is wider than that")',
    )
    def zext(self, width: Count) -> APInt:
        """Widened with zeros."""

    @cpp(
        "self.sext(width)",
        'hasBits(self), isWidth(width), need(width >= self.getBitWidth(), "the number'
        ' is wider than that")',
    )
    def sext(self, width: Count) -> APInt:
        """Widened with its sign."""

    @cpp(
        "self.trunc(width)",
        'hasBits(self), isWidth(width), need(width <= self.getBitWidth(), "the number'
        ' is narrower than that")',
    )
    def trunc(self, width: Count) -> APInt:
        """The lowest bits."""

    @cpp("self.zextOrTrunc(width)", "hasBits(self), isWidth(width)")
    def zext_or_trunc(self, width: Count) -> APInt:
        """`zext` or `trunc`, as the width needs."""

    @cpp("self.sextOrTrunc(width)", "hasBits(self), isWidth(width)")
    def sext_or_trunc(self, width: Count) -> APInt:
        """`sext` or `trunc`, as the width needs."""


@cpp("APInt(llvm::APIntOps::smin(first, second))", "hasBits(first), areAlike(first, second)")
def smin(first: APInt, second: APInt) -> APInt:
    """The lesser signed number."""


@cpp("APInt(llvm::APIntOps::smax(first, second))", "hasBits(first), areAlike(first, second)")
def smax(first: APInt, second: APInt) -> APInt:
    """The greater signed number."""


@cpp("APInt(llvm::APIntOps::umin(first, second))", "hasBits(first), areAlike(first, second)")
def umin(first: APInt, second: APInt) -> APInt:
    """The lesser unsigned number."""


@cpp("APInt(llvm::APIntOps::umax(first, second))", "hasBits(first), areAlike(first, second)")
def umax(first: APInt, second: APInt) -> APInt:
    """The greater unsigned number."""


cpp = from_header("llvm/ADT/APFloat.h llvm/ADT/APSInt.h")


class RoundingMode(enum.IntEnum):
    """`llvm::RoundingMode`."""

    TowardZero = 0
    NearestTiesToEven = 1
    TowardPositive = 2
    TowardNegative = 3
    NearestTiesToAway = 4


class FltSemantics:
    """The format of a float. `get_float_semantics` gives that of a type."""

    __slots__ = ("_box",)

    @cpp("&self == &other")
    def __eq__(self, other: FltSemantics) -> bool: ...  # type: ignore[override]


class APFloat:
    """A float of any format. Arithmetic rounds to nearest, with ties to even."""

    __slots__ = ("_box",)

    @overload
    @cpp("APFloat(number)")
    def __new__(cls, number: float) -> APFloat:
        """A double, which `convert` takes to another format. Or an integer in a format."""

    @overload
    @cpp(
        "APFloat(semantics, number)",
        'need(number || APFloat::semanticsHasZero(semantics), "the format has no zero")',
    )
    def __new__(cls, semantics: FltSemantics, number: Count) -> APFloat: ...

    @staticmethod
    @cpp(
        "APFloat::getZero(semantics, negative)",
        'need(APFloat::semanticsHasZero(semantics), "the format has no zero")',
    )
    def get_zero(semantics: FltSemantics, negative: bool = False) -> APFloat:
        """0.0 or -0.0."""

    @staticmethod
    @cpp(
        "APFloat::getInf(semantics, negative)",
        'need(APFloat::semanticsHasInf(semantics), "the format has no infinity")',
    )
    def get_inf(semantics: FltSemantics, negative: bool = False) -> APFloat:
        """An infinity."""

    @staticmethod
    @cpp(
        "APFloat::getNaN(semantics)",
        'need(APFloat::semanticsHasNaN(semantics), "the format has no NaN")',
    )
    def get_nan(semantics: FltSemantics) -> APFloat:
        """A quiet NaN."""

    @staticmethod
    @cpp("APFloat::getSizeInBits(semantics)")
    def get_size_in_bits(semantics: FltSemantics) -> Unsigned:
        """The width of a format."""

    @staticmethod
    @cpp(
        "result.convertFromAPInt(number, is_signed, APFloat::rmNearestTiesToEven)",
        "hasBits(number), isComplete(semantics)",
        outputs="APFloat result = APFloat(semantics)",
    )
    def convert_from_ap_int(semantics: FltSemantics, number: APInt, is_signed: bool) -> APFloat:
        """The float nearest to an integer."""

    @cpp("toText(self)")
    def __repr__(self) -> str: ...

    @cpp("self.getSemantics()")
    def get_semantics(self) -> FltSemantics:
        """The format."""

    @cpp("self.isZero()")
    def is_zero(self) -> bool:
        """Whether it is 0.0 or -0.0."""

    @cpp("self.isPosZero()")
    def is_pos_zero(self) -> bool:
        """Whether it is 0.0."""

    @cpp("self.isNegZero()")
    def is_neg_zero(self) -> bool:
        """Whether it is -0.0."""

    @cpp("self.isNaN()")
    def is_nan(self) -> bool:
        """Whether it is a NaN."""

    @cpp("self.isInfinity()")
    def is_infinity(self) -> bool:
        """Whether it is infinite."""

    @cpp("self.isFinite()")
    def is_finite(self) -> bool:
        """Whether it is neither infinite nor a NaN."""

    @cpp("self.isNegative()")
    def is_negative(self) -> bool:
        """Whether it is of a negative sign, as -0.0 is."""

    @cpp("self.isInteger()", "isComplete(self.getSemantics())")
    def is_integer(self) -> bool:
        """Whether it is a whole number."""

    @cpp("self.isDenormal()")
    def is_denormal(self) -> bool:
        """Whether it is subnormal."""

    @cpp("self.isExactlyValue(number)", "isComplete(self.getSemantics())")
    def is_exactly_value(self, number: float) -> bool:
        """Whether it has the bits of `number`, rounded to its format."""

    @cpp("self.bitwiseIsEqual(other)")
    def bitwise_is_equal(self, other: APFloat) -> bool:
        """Whether the two have the same format and bits."""

    @cpp("self + other", "areAlike(self, other), isComplete(self.getSemantics())")
    def __add__(self, other: APFloat) -> APFloat: ...

    @cpp("self - other", "areAlike(self, other), isComplete(self.getSemantics())")
    def __sub__(self, other: APFloat) -> APFloat: ...

    @cpp("self * other", "areAlike(self, other), isComplete(self.getSemantics())")
    def __mul__(self, other: APFloat) -> APFloat: ...

    @cpp("self / other", "areAlike(self, other), isComplete(self.getSemantics())")
    def __truediv__(self, other: APFloat) -> APFloat: ...

    @cpp("self == other", "areAlike(self, other)")
    def __eq__(self, other: APFloat) -> bool: ...  # type: ignore[override]

    @cpp("self < other", "areAlike(self, other)")
    def __lt__(self, other: APFloat) -> bool: ...

    @cpp("self <= other", "areAlike(self, other)")
    def __le__(self, other: APFloat) -> bool: ...

    @cpp("self > other", "areAlike(self, other)")
    def __gt__(self, other: APFloat) -> bool: ...

    @cpp("self >= other", "areAlike(self, other)")
    def __ge__(self, other: APFloat) -> bool: ...

    @cpp("-self", "isComplete(self.getSemantics())")
    def __neg__(self) -> APFloat: ...

    @cpp("llvm::abs(self)")
    def __abs__(self) -> APFloat: ...

    @cpp("self.convertToDouble()", "fitsIn(self, APFloat::IEEEdouble())")
    def convert_to_double(self) -> float:
        """The number, if its format is no larger than a double."""

    @cpp("self.convertToFloat()", "fitsIn(self, APFloat::IEEEsingle())")
    def convert_to_float(self) -> float:
        """The number, if its format is no larger than a float."""

    @cpp("self.bitcastToAPInt()")
    def bitcast_to_ap_int(self) -> APInt:
        """Its bits."""

    @cpp(
        "result.convert(semantics, mode, &losesInfo)",
        "isComplete(semantics)",
        outputs="APFloat result = self; bool losesInfo",
    )
    def convert(
        self, semantics: FltSemantics, mode: RoundingMode = RoundingMode.NearestTiesToEven
    ) -> tuple[APFloat, bool]:
        """The number in another format, and whether that loses information."""

    @cpp(
        "result.roundToIntegral(mode)",
        "isComplete(self.getSemantics())",
        outputs="APFloat result = self",
    )
    def round_to_integral(self, mode: RoundingMode) -> APFloat:
        """The number rounded to a whole one."""

    @cpp(
        "self.convertToInteger(result, APFloat::rmTowardZero, &isExact) != APFloat::opInvalidOp",
        "isWidth(width)",
        outputs="APSInt result = APSInt(width, !is_signed); bool isExact",
    )
    def convert_to_integer(self, width: Count, is_signed: bool) -> APInt | None:
        """The number rounded towards zero, or None if that does not fit."""

    @cpp(
        "self.getExactInverse(&inverse)",
        "isComplete(self.getSemantics())",
        outputs="APFloat inverse = self",
    )
    def get_exact_inverse(self) -> APFloat | None:
        """`1 / self`, if that is exact and normal."""


@cpp("llvm::minimum(first, second)", "areAlike(first, second)")
def minimum(first: APFloat, second: APFloat) -> APFloat:
    """The lesser number, or a NaN if either is one."""


@cpp("llvm::maximum(first, second)", "areAlike(first, second)")
def maximum(first: APFloat, second: APFloat) -> APFloat:
    """The greater number, or a NaN if either is one."""


@cpp("llvm::minnum(first, second)", "areAlike(first, second)")
def minnum(first: APFloat, second: APFloat) -> APFloat:
    """The lesser number, where a quiet NaN is passed over."""


@cpp("llvm::maxnum(first, second)", "areAlike(first, second)")
def maxnum(first: APFloat, second: APFloat) -> APFloat:
    """The greater number, where a quiet NaN is passed over."""


cpp = from_header("llvm/ADT/SmallBitVector.h")


class SmallBitVector:
    """A flag for each dimension."""

    __slots__ = ("_box",)

    @cpp("toText(self)")
    def __repr__(self) -> str: ...

    @cpp("self.size()")
    def size(self) -> Unsigned:
        """The number of flags."""

    @cpp("self.test(position)", "inRange(position, self.size())")
    def test(self, position: Count) -> bool:
        """One flag."""

    @cpp("self.count()")
    def count(self) -> Unsigned:
        """How many are set."""

    @cpp("self.any()")
    def any(self) -> bool:
        """Whether one is set."""

    @cpp("self.none()")
    def none(self) -> bool:
        """Whether none is set."""
