"""Gives each argument of a `gpu.printf` the type that its format asks for.

C would promote a narrow argument, but upstream passes it as it is. An `index` for a `%d` would
shift the arguments after it on a GPU, and not on the emulator.
"""

import re
from typing import Any

from mlir import ir
from mlir.dialects import arith

from shapetools.ir.edits import refusal
from shapetools.runtime.builders import signless, with_signedness

_CONVERSION = re.compile(r"%%|%[-+ #0]*\d*(?:\.\d*)?(hh?|ll?)?(.?)", re.DOTALL)


def convert_printed_values(op: Any) -> None:
    text = op.format.value_bytes.decode(errors="replace")
    conversions = [found for found in _CONVERSION.finditer(text) if found[0] != "%%"]
    if len(conversions) > len(op.operands):
        raise refusal(op, f"the format of this 'gpu.printf' needs {len(conversions)} argument(s)")
    for position, (found, value) in enumerate(zip(conversions, op.operands, strict=False)):
        is_long = (found[1] or "").startswith("l")
        if found[2] in set("aAeEfFgG") and isinstance(value.type, ir.FloatType):
            f64 = ir.F64Type.get()
            op.operands[position] = value if value.type.width >= 64 else arith.extf(f64, value)
        elif found[2] in set("cdiouxX") and isinstance(value.type, ir.IntegerType | ir.IndexType):
            op.operands[position] = _resized(value, 64 if is_long else 32, found[2] in "di")
        else:
            raise refusal(op, f"'gpu.printf' cannot print a {value.type} as '{found[0]}'")


def _resized(value: ir.Value, width: int, is_signed: bool) -> ir.Value:
    type, old = ir.IntegerType.get_signless(width), value.type
    if isinstance(old, ir.IndexType):
        return arith.index_cast(type, value)
    value = with_signedness(value, signless(old))
    if old.width >= width:
        return value if old.width == width else arith.trunci(type, value)
    keeps_sign = is_signed and old.width > 1 and not old.is_unsigned
    return (arith.extsi if keeps_sign else arith.extui)(type, value)
