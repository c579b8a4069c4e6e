"""What the interpreter needs of a type. `fit` stores a value in one, or finds that undefined."""

import re
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from mlir import ir

from shapetools.semantics.floats import FloatType
from shapetools.semantics.memory import Allocation, Memref, row_major_strides
from shapetools.semantics.values import (
    ERROR,
    POISON,
    UNKNOWN,
    Complex,
    Index,
    NoSemantics,
    Special,
    Struct,
    Tensor,
    Value,
    defined_if,
)

SHAPE, SIZE, VALUE_SHAPE = "!shape.shape", "!shape.size", "!shape.value_shape"
WITNESS = "!shape.witness"
VSCALE = 2
"""The factor of each scalable extent of a vector."""

Type: TypeAlias = Any
"""An `IntegerType`, `FloatType`, `ComplexType`, `StructType`, `ShapedType` or `OtherType`.
Each has a `name`."""


class IntegerType:
    def __init__(self, name: str, width: int) -> None:
        self.name, self.width, self.modulus = name, width, 1 << width
        self.is_unsigned = name.startswith("u") or "<u" in name
        self.least = 0 if self.is_unsigned else -(self.modulus // 2)
        self.greatest = self.least + self.modulus - 1

    def __repr__(self) -> str:
        return self.name

    def wrap(self, number: int) -> int:
        return (number - self.least) % self.modulus + self.least

    def signed(self, number: int) -> int:
        return (number + self.modulus // 2) % self.modulus - self.modulus // 2

    def unsigned(self, number: int) -> int:
        return number % self.modulus

    from_bits, to_bits = wrap, unsigned

    def fit(self, value: Value) -> Value:
        if isinstance(value, Special):
            defined_if(value is not ERROR)
            return value
        return self.wrap(value)


I1, I32, I64 = (IntegerType(f"i{width}", width) for width in (1, 32, 64))


@dataclass(eq=False)
class ComplexType:
    name: str
    part: Type

    def fit(self, value: Value) -> Value:
        return value


@dataclass(eq=False)
class StructType:
    name: str
    fields: Sequence[Type]

    def fit(self, value: Value) -> Value:
        is_fieldwise = value is POISON or value is UNKNOWN
        return Struct([one.fit(value) for one in self.fields]) if is_fieldwise else value


@dataclass(eq=False)
class OtherType:
    """A type of the shape dialect, or one whose values can only be passed on."""

    name: str

    def fit(self, value: Value) -> Value:
        if self.name in (SHAPE, SIZE) and not isinstance(value, Special):
            defined_if(
                all(0 <= one < 1 << 63 for one in (value if self.name == SHAPE else [value]))
            )
        return value


@dataclass(eq=False)
class ShapedType:
    """None stands for a dynamic extent, stride or offset, and for the shape of an unranked type."""

    name: str
    kind: Literal["tensor", "vector", "memref"]
    shape: Any
    element: Type
    strides: tuple[int | None, ...] | None = None
    """Of a memref whose layout is not the identity."""
    offset: int | None = 0

    @property
    def is_static(self) -> bool:
        return self.shape is not None and None not in self.shape

    def has_shape(self, shape: Index) -> bool:
        if self.shape is None or self.shape == shape:
            return True
        return len(self.shape) == len(shape) and all(
            static in (None, extent) for static, extent in zip(self.shape, shape, strict=True)
        )

    def fit(self, value: Value) -> Value:
        if isinstance(value, Special):
            defined_if(value is not ERROR)
            return self.filled_with(value)
        if isinstance(value, tuple):
            value = Tensor.of(map(self.element.fit, value))
        defined_if(self.has_shape(value.shape))
        return self._laid_out(value) if self.kind == "memref" and self.shape is not None else value

    def filled_with(self, special: Special) -> Value:
        is_elementwise = self.is_static and self.kind != "memref" and special in (POISON, UNKNOWN)
        return Tensor.splat(self.shape, special) if is_elementwise else special

    def _laid_out(self, memref: Memref) -> Memref:
        """Where a stride or the offset addresses nothing, the type's is as right as any."""
        static = row_major_strides(memref.shape) if self.strides is None else self.strides
        offset = memref.offset if self.offset is None else self.offset
        strides = filled_from(static, memref.strides)
        if (offset, strides) == (memref.offset, memref.strides):
            return memref
        axes = zip(memref.shape, strides, memref.strides, strict=True)
        is_same = offset == memref.offset and all(n == 1 or new == old for n, new, old in axes)
        defined_if(is_same or not memref.count)
        return Memref(memref.allocation, offset, memref.shape, strides)

    def allocate(
        self,
        shape: Index,
        initial: Callable[[int], Value],
        kind: Literal["argument", "heap", "stack"],
        dynamic: Sequence[int] = (),
    ) -> Memref:
        """`dynamic` has the dynamic offset and strides. Without it, the elements do not overlap."""
        defined_if(self.shape is None or len(shape) == len(self.shape))
        if dynamic and self.strides is not None:
            offset, *strides = filled_in((self.offset, *self.strides), dynamic)
        else:
            offset, strides = self.offset or 0, self._tightest_strides(shape)
        memref = Memref(Allocation(0, initial, kind), offset, shape, tuple(strides))
        memref.allocation.size = memref.addresses.stop
        return memref

    def _tightest_strides(self, shape: Index) -> list[int]:
        if self.strides is None:
            return list(row_major_strides(shape))
        strides: list[int] = []
        reach = 1
        for extent, static in zip(shape[::-1], self.strides[::-1], strict=True):
            strides.insert(0, reach if static is None else static)
            reach += abs(strides[0]) * max(extent - 1, 0)
        return strides


def filled_in(static: Iterable[int | None], dynamic: Iterable[Value]) -> Index:
    """Each None is replaced by the next dynamic value."""
    rest = iter(dynamic)
    return tuple(int(next(rest)) if one is None else one for one in static)


def filled_from(static: Iterable[int | None], actual: Iterable[int]) -> Index:
    return tuple(new if old is None else old for old, new in zip(static, actual, strict=True))


def element_of(type: Type) -> Type:
    return type.element if isinstance(type, ShapedType) else type


def poison_of(type: Type) -> Value:
    return type.filled_with(POISON) if isinstance(type, ShapedType) else POISON


_types: dict[tuple[str, int], Type] = {}


def type_of(type: ir.Type, index_width: int = 64) -> Type:
    """Equal types give one object."""
    key = str(type), index_width
    if key not in _types:
        _types[key] = _described(type, *key)
    return _types[key]


def _described(type: ir.Type, name: str, index_width: int) -> Type:
    if isinstance(type, ir.IndexType):
        return IntegerType(name, index_width)
    if isinstance(type, ir.IntegerType):
        return {"i1": I1, "i32": I32, "i64": I64}.get(name) or IntegerType(name, type.width)
    if isinstance(type, ir.FloatType) or name in ("f80", "f128"):  # These two have no class.
        return FloatType(name)
    if isinstance(type, ir.ComplexType):
        return ComplexType(name, type_of(type.element_type, index_width))
    if name.startswith(("!llvm.array<", "!llvm.struct<")):
        return _aggregate(type, name, index_width)
    if stored := re.match(r"!quant\.uniform<[iu](\d+)", name):  # A value is the stored integer.
        return IntegerType(name, int(stored[1]))
    if not isinstance(type, ir.ShapedType):
        return OtherType(name)
    element = type_of(type.element_type, index_width)
    shape = tuple(None if one < 0 else one for one in type.shape) if type.has_rank else None
    if isinstance(type, ir.VectorType):
        extents = zip(type.shape, type.scalable_dims, strict=True)
        return ShapedType(name, "vector", tuple(n * VSCALE**grows for n, grows in extents), element)
    if not isinstance(type, ir.MemRefType | ir.UnrankedMemRefType):
        return ShapedType(name, "tensor", shape, element)
    described = ShapedType(name, "memref", shape, element)
    if shape is not None and ("strided<" in name or "affine_map<" in name):
        try:
            strides, offset = type.get_strides_and_offset()
        except RuntimeError:  # Only aliasing could tell a tiled layout from the identity.
            return described
        described.offset, *rest = (static_or_none(one) for one in (offset, *strides))
        described.strides = tuple(rest)
    return described


def _aggregate(type: ir.Type, name: str, index_width: int) -> Type:
    """An array is held like the vector of several axes that is lowered to it."""
    if (array := re.fullmatch(r"!llvm.array<(\d+) x (.*)>", name)) is None:
        from mlir.dialects import llvm  # It is slow to import, and seldom needed.

        if (fields := llvm.StructType(type).body) is None:
            return OtherType(name)
        return StructType(name, [type_of(one, index_width) for one in fields])
    is_builtin = re.match(r"!|vector<|[su]?i\d|[bt]?f\d|index|complex<", array[2])
    inner = ir.Type.parse(array[2] if is_builtin else f"!llvm.{array[2]}", type.context)
    part = type_of(inner, index_width)
    shape = (int(array[1]), *getattr(part, "shape", ()))
    return ShapedType(name, "vector", shape, element_of(part))


def static_or_none(number: int) -> int | None:
    return None if number == -(1 << 63) else number


def arbitrary(type: Type, seed: int) -> Value:
    """An ordinary value that depends only on the type and the seed."""
    number = zlib.crc32(seed.to_bytes(32, "little", signed=True))
    if isinstance(type, IntegerType):
        return type.wrap(number % 4 if type.name == "index" else number % 199 - 70)
    if isinstance(type, FloatType):
        return type.round(min((number % 61 + 1) / 16, type.greatest))
    if isinstance(type, ComplexType):
        return Complex(arbitrary(type.part, number), arbitrary(type.part, number + 1))
    if isinstance(type, StructType):
        return Struct([arbitrary(one, number + at) for at, one in enumerate(type.fields)])
    if isinstance(type, ShapedType):
        shape = tuple(4 if one is None else one for one in type.shape or ())

        def element_at(offset: int) -> Value:
            return arbitrary(type.element, number + offset % (1 << 64))

        if type.kind == "memref":
            return type.allocate(shape, element_at, "argument")
        return Tensor.by_offset(shape, element_at)
    return {SHAPE: (2, 3), SIZE: number % 4, WITNESS: True}.get(
        type.name, Opaque(type.name, number)
    )


class Opaque(Special):
    """A value that can only be passed on, and compared by its `content`."""

    def __init__(self, type: str, content: object) -> None:
        super().__init__(f"a {type}", lambda: NoSemantics(type))
        self.content = content
