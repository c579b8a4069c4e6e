"""`math`, `index`, and the ops of `complex` to which upstream lowers the rest."""

import math
import re
from typing import Any

import numpy as np
from mlir import ir

from shapetools.semantics import arith_ops
from shapetools.semantics.arith_ops import compare_integers, floating, integer
from shapetools.semantics.values import (
    POISON,
    OpSemantics,
    ScalarFunction,
    Trap,
    element_type,
    precision_of,
)


def _as_in_c(function: ScalarFunction) -> ScalarFunction:
    """NumPy gives NaN or an infinity where `math` raises."""

    def quietly(*numbers: float) -> float:
        if any(isinstance(number, int) and number.bit_length() > 1023 for number in numbers):
            raise NotImplementedError("no meaning is defined for an exponent beyond a double")
        with np.errstate(all="ignore"):
            return float(function(*map(np.float64, numbers)))

    return quietly


def _round_away(x: float) -> float:
    whole = float(np.trunc(x))
    return whole + math.copysign(abs(x - whole) >= 0.5, x)


def _power(bits: int, base: int, exponent: int) -> Any:
    if exponent >= 0:
        return pow(base, exponent, 1 << bits)
    if not base:
        raise Trap
    return base ** (exponent % 2) if abs(base) == 1 else 0


def _is_normal(op: ir.Operation, operand: Any) -> Any:
    type = element_type(op.operands[0].type)
    least = 2.0 ** {11: -14, 53: -1022}.get(precision_of(type), -126)
    return floating(lambda x: least <= abs(x) < math.inf)(op, operand)


def _clamp(x: float, low: float, high: float) -> Any:
    return min(max(x, low), high) if low <= high and not math.isnan(x) else POISON


_SAME_IN_NUMPY = "cbrt copysign cos cosh exp exp2 expm1 log log10 log1p log2 sin sinh tan tanh"
_FLOATING: dict[str, ScalarFunction] = {
    **{name: getattr(np, name) for name in f"{_SAME_IN_NUMPY} ceil floor sqrt trunc".split()},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("cos", "sin", "tan", "tan2")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("cosh", "sinh", "tanh")},
    "absf": abs,
    "erf": math.erf,
    "erfc": math.erfc,
    "fma": lambda x, y, z: x * y + z,
    "fpowi": np.power,
    "powf": np.power,
    "round": _round_away,
    "roundeven": np.rint,
    "rsqrt": lambda x: 1 / np.sqrt(x),
}
SEMANTICS: dict[str, OpSemantics] = {
    **{f"math.{name}": floating(_as_in_c(one)) for name, one in _FLOATING.items()},
    **{f"math.{name}": floating(getattr(math, name)) for name in ("isfinite", "isinf", "isnan")},
    "math.absi": integer(lambda bits, x: abs(x)),
    "math.clampf": floating(_clamp),
    "math.ctlz": integer(lambda bits, x: bits - x.bit_length(), unsigned=True),
    "math.ctpop": integer(lambda bits, x: x.bit_count(), unsigned=True),
    "math.cttz": integer(lambda bits, x: (x & -x).bit_length() - 1 if x else bits, unsigned=True),
    "math.ipowi": integer(_power),
    "math.isnormal": _is_normal,
    "math.sincos": lambda op, x: [SEMANTICS[f"math.{name}"](op, x) for name in ("sin", "cos")],
}

_ARITHMETIC = "add and ceildivs ceildivu divs divu floordivs maxs maxu mins minu mul or rems remu"
SEMANTICS |= {
    f"index.{name}": arith_ops.SEMANTICS[f"arith.{name}i"]
    for name in f"{_ARITHMETIC} shl shrs shru sub xor".split()
}
SEMANTICS |= {
    "index.bool.constant": arith_ops.SEMANTICS["arith.constant"],
    "index.casts": arith_ops.SEMANTICS["arith.index_cast"],
    "index.castu": arith_ops.SEMANTICS["arith.index_castui"],
    "index.cmp": lambda op, *operands: compare_integers(
        re.findall(r"(\w+)>", str(op.attributes["pred"]))[0], op, *operands
    ),
    "index.constant": arith_ops.SEMANTICS["arith.constant"],
    "index.sizeof": lambda op: 64,
}

SEMANTICS |= {
    "complex.constant": lambda op: complex(*(part.value for part in op.attributes["value"])),
    "complex.create": floating(complex),
    "complex.im": floating(lambda number: number.imag),
    "complex.re": floating(lambda number: number.real),
}
