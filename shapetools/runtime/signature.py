"""The arguments and results of an entry, as arrays."""

import math
from typing import Literal, NamedTuple

from mlir import ir

from shapetools.errors import UsageError, suggestion
from shapetools.ir.edits import refusal, symbol_of, top_level
from shapetools.rewrite.shape_types import ShapeType, SizeType

_FLOATS = {
    "bf16": ("bfloat16", 2),
    "f16": ("float16", 2),
    "f32": ("float32", 4),
    "f64": ("float64", 8),
    "complex<f32>": ("complex64", 8),
    "complex<f64>": ("complex128", 16),
}
_MAX_AXES = 64


class Slot(NamedTuple):
    """One argument or result of the entry."""

    name: str
    """For messages, such as "argument 0"."""
    type: str
    kind: Literal["scalar", "tensor", "memref", "shape", "size"]
    shape: tuple[int | None, ...] | None
    """None if unranked. A dynamic extent is None too. A vector's axes come last."""
    dtype: str
    """The NumPy dtype in memory. An integer of over 64 bits is raw bytes, such as "V16"."""
    item_size: int
    bits: int = 0
    """The width of an integer other than a bool."""
    signedness: Literal["signless", "signed", "unsigned"] = "signed"

    def __str__(self) -> str:
        return f"{self.name} ({self.type})"

    @property
    def rank(self) -> int:
        return -1 if self.shape is None else len(self.shape)

    @property
    def is_wide(self) -> bool:
        """Whether the elements have over 64 bits, and so are passed as Python integers."""
        return self.bits > 64


class Signature(NamedTuple):
    entry: str
    arguments: list[Slot]
    results: list[Slot]


def find_entry(module: ir.Operation, name: str) -> ir.OpView:
    functions = {
        symbol_of(op): op for kind in ("func.func", "shape.func") for op in top_level(module, kind)
    }
    if name not in functions:
        others = f"; it has {', '.join(map(repr, functions))}" if functions else ""
        hint = suggestion(str(name), functions) or others
        raise UsageError(f"the module has no function {name!r} to be the entry{hint}")
    if not functions[name].regions[0].blocks:
        raise refusal(functions[name], f"the entry '{name}' has no body")
    return functions[name]


def signature_of(function: ir.OpView) -> Signature:
    def slots(what: str, types: list[ir.Type]) -> list[Slot]:
        return [_slot(f"{what} {at}", type, function) for at, type in enumerate(types)]

    type = function.attributes["function_type"].value
    return Signature(
        symbol_of(function), slots("argument", type.inputs), slots("result", type.results)
    )


def _slot(name: str, type: ir.Type, function: ir.OpView) -> Slot:
    if isinstance(type, ShapeType):
        return Slot(name, str(type), "shape", (None,), "int64", 8, 64)
    if isinstance(type, SizeType):
        return Slot(name, str(type), "size", (), "int64", 8, 64)
    slot, element = Slot(name, str(type), "scalar", (), "", 0), type
    is_memref = isinstance(type, ir.MemRefType | ir.UnrankedMemRefType)
    if is_memref or isinstance(type, ir.RankedTensorType | ir.UnrankedTensorType):
        shape = tuple(None if size < 0 else size for size in type.shape) if type.has_rank else None
        slot = slot._replace(kind="memref" if is_memref else "tensor", shape=shape)
        element = type.element_type
    if isinstance(element, ir.VectorType):
        slot, element = _with_lanes(slot, element, function), element.element_type
    if slot.rank > _MAX_AXES:
        raise refusal(function, f"{slot} of the entry has more than NumPy's {_MAX_AXES} axes")
    if str(element) in _FLOATS:
        dtype, size = _FLOATS[str(element)]
        return slot._replace(dtype=dtype, item_size=size)
    if isinstance(element, ir.IndexType):
        return slot._replace(dtype="int64", item_size=8, bits=64)
    if isinstance(element, ir.IntegerType) and element.width:
        return _integer(slot, element)
    raise refusal(function, f"{slot} of the entry is of a type that NumPy has no array for")


def _with_lanes(slot: Slot, type: ir.VectorType, function: ir.OpView) -> Slot:
    if type.scalable:
        reason = "the length of a scalable vector depends on the CPU"
    elif slot.kind == "memref":
        reason = (
            "vectors are padded and aligned in memory; use a tensor of vectors, which is copied"
        )
    elif slot.shape is None:
        reason = "a tensor of vectors needs a rank"
    else:
        return slot._replace(kind="tensor", shape=(*slot.shape, *type.shape))
    raise refusal(function, f"{slot} of the entry cannot be a NumPy array: {reason}")


def bytes_of_integer(width: int) -> int:
    """The size that LLVM gives an integer: 1, 2, 4 or 8 bytes, or else a multiple of 16."""
    for size in (1, 2, 4, 8):
        if width <= 8 * size:
            return size
    return 16 * math.ceil(width / 128)


def _integer(slot: Slot, type: ir.IntegerType) -> Slot:
    if type.width == 1 and not type.is_signed:
        return slot._replace(dtype="bool", item_size=1)
    size = bytes_of_integer(type.width)
    if type.is_unsigned:
        slot = slot._replace(dtype=f"uint{8 * size}", signedness="unsigned")
    else:
        slot = slot._replace(
            dtype=f"int{8 * size}", signedness="signed" if type.is_signed else "signless"
        )
    if size > 8:
        slot = slot._replace(dtype=f"V{size}")
    return slot._replace(item_size=size, bits=type.width)
