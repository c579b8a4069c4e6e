"""Types, ranks and static extents. A number is an attribute of type `index`."""

from mlir import ir

from shapetools import native_constraint


def index_attribute(number: int) -> ir.IntegerAttr:
    return ir.IntegerAttr.get(ir.IndexType.get(), number)


def sizes_of(type: ir.Type) -> list[int] | None:
    """The extents of a ranked type, negative where they are not static."""
    if isinstance(type, ir.VectorType):
        sizes = zip(type.shape, type.scalable_dims, strict=True)
        return [-1 if scales else size for size, scales in sizes]
    return list(type.shape) if isinstance(type, ir.ShapedType) and type.has_rank else None


@native_constraint
def type_of(value: ir.Value) -> ir.Type:
    """The type of `value`."""
    return value.type


@native_constraint
def is_ranked_tensor(type: ir.Type) -> bool:
    """Holds if `type` is a ranked tensor type."""
    return isinstance(type, ir.RankedTensorType)


@native_constraint
def is_unranked_tensor(type: ir.Type) -> bool:
    """Holds if `type` is an unranked tensor type."""
    return isinstance(type, ir.UnrankedTensorType)


@native_constraint
def element_type_of(type: ir.ShapedType) -> ir.Type:
    """The element type of a shaped type."""
    return type.element_type


@native_constraint
def has_rank(type: ir.ShapedType, rank: ir.IntegerAttr) -> bool:
    """Holds if `type` is a shaped type of that rank."""
    return bool(type.has_rank and type.rank == rank.value)


@native_constraint
def rank_of(type: ir.ShapedType) -> ir.Attribute | None:
    """The rank of a shaped type, as an `index` attribute. Fails if the type is unranked."""
    return index_attribute(type.rank) if type.has_rank else None


@native_constraint
def has_static_shape(type: ir.Type) -> bool:
    """Holds if `type` is ranked, and no extent is dynamic or scalable."""
    sizes = sizes_of(type)
    return sizes is not None and all(size >= 0 for size in sizes)


@native_constraint
def static_extent(type: ir.Type, position: ir.IntegerAttr) -> ir.Attribute | None:
    """The extent at `position`, counted from the end if negative. Fails unless it is static."""
    sizes = sizes_of(type) or []
    if not -len(sizes) <= position.value < len(sizes) or sizes[position.value] < 0:
        return None
    return index_attribute(sizes[position.value])


@native_constraint
def static_shape(type: ir.Type) -> ir.Attribute | None:
    """The extents as an attribute for `shape.const_shape`. Fails unless all are static."""
    if not has_static_shape(type):
        return None
    sizes = [index_attribute(size) for size in type.shape]
    return (
        ir.DenseElementsAttr.get(sizes, ir.RankedTensorType.get([len(sizes)], ir.IndexType.get()))
        if sizes
        else ir.Attribute.parse("dense<> : tensor<0xindex>")
    )
