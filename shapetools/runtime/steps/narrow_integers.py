"""Gives each integer of under 8 bits a byte, as NumPy does.

This build of MLIR packs `i4`, and aborts on a load or a store of any of them.
"""

import functools
import math
import re

import numpy as np
from mlir import ir
from mlir.dialects import arith, memref

from shapetools.rewrite.queries import constant_int, constant_ints
from shapetools.runtime.editing import before, ops_in, refusal, top_level, with_signedness


def widen_integers(module: ir.Operation) -> None:
    widened = functools.cache(_widened)
    for op in ops_in(module, {"memref.load", "memref.store"}):
        if widened(op.memref.type):
            _access_a_byte(op)
    for op in top_level(module, "memref.global"):
        _widen(op)
    for op in ops_in(module):
        arguments = [one for region in op.regions for block in region for one in block.arguments]
        for value in (*op.results, *arguments):
            if wide := widened(value.type):
                value.set_type(wide)
    for function in top_level(module, "func.func"):
        sides = function.type.inputs, function.type.results
        type = ir.FunctionType.get(*([widened(type) or type for type in side] for side in sides))
        function.attributes["function_type"] = ir.TypeAttr.get(type)


def _byte() -> ir.Type:
    return ir.IntegerType.get_signless(8)


def _widened(type: ir.Type) -> ir.Type | None:
    if not isinstance(type, ir.MemRefType | ir.UnrankedMemRefType):
        return None
    if not isinstance(type.element_type, ir.IntegerType) or type.element_type.width >= 8:
        return None
    if isinstance(type, ir.UnrankedMemRefType):
        return ir.UnrankedMemRefType.get(_byte(), type.memory_space)
    return ir.MemRefType.get(type.shape, _byte(), type.layout, type.memory_space)


def _access_a_byte(op: ir.OpView) -> None:
    narrow = op.memref.type.element_type
    signless = ir.IntegerType.get_signless(narrow.width)
    with before(op):
        if isinstance(op, memref.StoreOp):
            op.operands[0] = arith.extui(_byte(), with_signedness(op.value, signless))
        else:
            byte = memref.load(op.memref, op.indices)
            byte.set_type(_byte())
            op.result.replace_all_uses_with(with_signedness(arith.trunci(signless, byte), narrow))
            op.erase()


def _widen(op: memref.GlobalOp) -> None:
    wide, values = _widened(op.attributes["type"].value), op.initial_value
    if wide is None:
        return
    op.attributes["type"] = ir.TypeAttr.get(wide)
    if values is not None and not isinstance(values, ir.UnitAttr):
        numbers = np.array(_elements_of(values, op), np.int8)
        low_bits = numbers & (1 << values.type.element_type.width) - 1
        op.initial_value = ir.DenseElementsAttr.get(low_bits, type=_byte(), shape=wide.shape)


def _elements_of(values: ir.Attribute, op: memref.GlobalOp) -> list[int]:
    """The bindings can read neither every width, nor a resource."""
    constant = ir.Operation.create("arith.constant", [values.type], [], {"value": values}, ip=False)
    if (numbers := constant_ints(constant.result)) is not None:
        return numbers
    if (splat := constant_int(constant.result)) is not None:
        return [splat] * math.prod(values.type.shape)
    # A blob begins with 4 bytes for its alignment.
    blob = re.search(r'"0x\w{8}(\w*)"', constant.get_asm(assume_verified=True))
    if not blob or len(blob[1]) != 2 * math.prod(values.type.shape):
        raise refusal(op, f"the resource of a {values.type} must have one byte for each element")
    return list(np.frombuffer(bytes.fromhex(blob[1]), np.int8))
