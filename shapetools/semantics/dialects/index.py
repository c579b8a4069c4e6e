"""The index dialect: arith's ops, at a width that is not known until the target is."""

from shapetools.semantics.dialects import arith
from shapetools.semantics.ops import Function, Op, elementwise, semantics
from shapetools.semantics.scalars import integer_comparison

_NAMES = "add and ceildivs ceildivu divs divu floordivs maxs maxu mins minu mul or rems remu shl"

for _name in f"{_NAMES} shrs shru sub xor".split():
    _factory = (arith.STRICT | arith.DIVISIONS)[f"{_name}i"]
    elementwise(f"index.{_name}", is_strict=f"{_name}i" in arith.STRICT)(_factory)
elementwise("index.casts")(arith.STRICT["index_cast"])
elementwise("index.castu")(arith.STRICT["index_castui"])
semantics("index.constant", "index.bool.constant")(arith.constant)


@elementwise("index.cmp")
def cmp(op: Op) -> Function:
    return integer_comparison(op["pred"])(op)


@semantics("index.sizeof")
def sizeof(op: Op) -> int:
    return op.machine.index_width
