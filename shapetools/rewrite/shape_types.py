"""The shape dialect's types, for which the official bindings have no classes."""

from typing import ClassVar

from mlir import ir

from shapetools.bridge import native


class _InstanceCheck(type):
    """A metaclass that makes `isinstance` recognize a plain `ir.Type` by its mnemonic."""

    _mnemonic: str

    def __instancecheck__(cls, instance: object) -> bool:
        # Builtin types have subclasses of their own, so they need no call into the bridge.
        return type(instance) is ir.Type and native.is_shape_dialect_type(instance, cls._mnemonic)


class _ShapeDialectType(metaclass=_InstanceCheck):
    _mnemonic: ClassVar[str]

    @classmethod
    def get(cls, context: ir.Context | None = None) -> ir.Type:
        """Returns the type in `context`, by default the current context."""
        return native.shape_dialect_type(context or ir.Context.current, cls._mnemonic)


class ShapeType(_ShapeDialectType):
    """`!shape.shape`. Test for it with `isinstance(type, ShapeType)`."""

    _mnemonic = "shape"


class SizeType(_ShapeDialectType):
    """`!shape.size`. Test for it with `isinstance(type, SizeType)`."""

    _mnemonic = "size"


class ValueShapeType(_ShapeDialectType):
    """`!shape.value_shape`. Test for it with `isinstance(type, ValueShapeType)`."""

    _mnemonic = "value_shape"


class WitnessType(_ShapeDialectType):
    """`!shape.witness`. Test for it with `isinstance(type, WitnessType)`."""

    _mnemonic = "witness"


def extent_tensor_type(
    length: int | None = None, context: ir.Context | None = None
) -> ir.RankedTensorType:
    """Returns `tensor<LENGTHxindex>`, or `tensor<?xindex>` without a length."""
    extent = ir.ShapedType.get_dynamic_size() if length is None else length
    index = ir.IndexType.get(context)
    return ir.RankedTensorType.get([extent], index, loc=ir.Location.unknown(index.context))


def is_extent_tensor(type: ir.Type) -> bool:
    """Whether `type` is a one-dimensional tensor of `index`."""
    return (
        isinstance(type, ir.RankedTensorType)
        and type.rank == 1
        and isinstance(type.element_type, ir.IndexType)
    )
