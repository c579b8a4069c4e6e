"""Stores integers of odd widths in whole bytes, as NumPy does.

This build of MLIR packs `i4`, and aborts on a load or a store of any integer under 8 bits. LLVM
packs the lanes of a vector, so a `vector<4xi24>` does not match four elements of a memref.
"""

import math
import re

from mlir import ir
from mlir.dialects import arith, memref

from shapetools.errors import PassError
from shapetools.ir.edits import before, ops_in, refusal, retype
from shapetools.rewrite.queries import constant_int, constant_ints
from shapetools.runtime.builders import with_element_type, with_signedness
from shapetools.runtime.signature import bytes_of_integer

# For each op: the position of the memref, and of the operands that hold its element type.
_VECTOR_ACCESSES = {
    "vector.load": (0, ()),
    "vector.store": (1, (0,)),
    "vector.maskedload": (0, (-1,)),
    "vector.maskedstore": (0, (-1,)),
    "vector.expandload": (0, (-1,)),
    "vector.compressstore": (0, (-1,)),
    "vector.gather": (0, (-1,)),
    "vector.scatter": (0, (-1,)),
    "vector.transfer_read": (0, ()),  # Its padding follows the indices.
    "vector.transfer_write": (1, (0,)),
}
_ACCESSES = _VECTOR_ACCESSES | {"memref.load": (0, ()), "memref.store": (1, (0,))}


def widen_integers(module: ir.Operation) -> None:
    in_vectors = {_width_of(_buffer_of(op).type) for op in ops_in(module, _VECTOR_ACCESSES)}

    def widened(type: ir.Type) -> ir.Type | None:
        if str(getattr(type, "element_type", type)) == "i0":
            raise PassError(f"there is no machine code for {type}, which has no bits")
        width = _width_of(type)
        if width is None or (width >= 8 and width not in in_vectors):
            return None
        stored = 8 * bytes_of_integer(width)
        return (
            None
            if stored == width
            else with_element_type(type, ir.IntegerType.get_signless(stored))
        )

    for op in ops_in(module, {"memref.atomic_rmw", "memref.generic_atomic_rmw"}):
        if widened(op.memref.type):
            raise refusal(op, f"there is no atomic access to a {op.memref.type}")
    for op in ops_in(module, _ACCESSES):
        if wide := widened(_buffer_of(op).type):
            _widen_access(op, wide.element_type)
    for op in ops_in(module, {"memref.global"}):
        if wide := widened(op.attributes["type"].value):
            _widen_initial_value(op, wide)
    retype(module, widened)


def _buffer_of(access: ir.OpView) -> ir.Value:
    return access.operands[_ACCESSES[access.operation.name][0]]


def _width_of(type: ir.Type) -> int | None:
    """The width of the elements, if `type` is a memref of integers."""
    is_memref = isinstance(type, ir.MemRefType | ir.UnrankedMemRefType)
    if is_memref and isinstance(type.element_type, ir.IntegerType):
        return int(type.element_type.width)
    return None


def _widen_access(op: ir.OpView, wide: ir.Type) -> None:
    name, buffer = op.operation.name, _buffer_of(op)
    signless = ir.IntegerType.get_signless(buffer.type.element_type.width)
    elements = [1 + buffer.type.rank] if name == "vector.transfer_read" else _ACCESSES[name][1]
    with before(op):
        for position in elements:
            value = op.operands[position]
            value = with_signedness(value, with_element_type(value.type, signless))
            op.operands[position] = arith.extui(with_element_type(value.type, wide), value)
        if op.results:
            narrow, loaded = op.result.type, op.clone().result
            loaded.set_type(with_element_type(narrow, wide))
            loaded = arith.trunci(with_element_type(narrow, signless), loaded)
            op.result.replace_all_uses_with(with_signedness(loaded, narrow))
            op.erase()


def _widen_initial_value(op: memref.GlobalOp, wide: ir.MemRefType) -> None:
    values = op.initial_value
    if values is None or isinstance(values, ir.UnitAttr):
        return
    mask, size = (1 << values.type.element_type.width) - 1, wide.element_type.width // 8
    data = b"".join((number & mask).to_bytes(size, "little") for number in _elements_of(values, op))
    type = ir.RankedTensorType.get(wide.shape, wide.element_type)
    op.initial_value = ir.Attribute.parse(f'dense<"0x{data.hex()}"> : {type}')


def _elements_of(values: ir.Attribute, op: memref.GlobalOp) -> list[int]:
    """Reads through a constant op, since the bindings can read neither odd widths nor resources."""
    constant = ir.Operation.create("arith.constant", [values.type], [], {"value": values}, ip=False)
    if (numbers := constant_ints(constant.result)) is not None:
        return numbers
    if (splat := constant_int(constant.result)) is not None:
        return [splat] * math.prod(values.type.shape)
    # A blob begins with 4 bytes for its alignment.
    blob = re.search(r'"0x\w{8}(\w*)"', constant.get_asm(assume_verified=True))
    if not blob or len(blob[1]) != 2 * math.prod(values.type.shape):
        raise refusal(op, f"the resource of a {values.type} must have one byte for each element")
    return list(bytes.fromhex(blob[1]))
