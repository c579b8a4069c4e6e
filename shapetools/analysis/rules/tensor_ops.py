"""The tensor ops that exporters compute shapes with. The others are left to `interfaces`."""

from typing import Any

from mlir import ir

from shapetools.analysis.evaluator import Evaluator, TransferFunction, is_unknown
from shapetools.analysis.lattice import MAX_ELEMENTS, UNKNOWN, LatticeValue
from shapetools.analysis.rules.interfaces import from_interfaces
from shapetools.analysis.terms import ZERO, Extent, extent_of, plus, wrapped
from shapetools.bridge import native
from shapetools.upstream.queries import DYNAMIC


def item(items: tuple[Any, ...] | None, position: Extent | None) -> LatticeValue:
    """`items[position]` as a scalar. Unknown if the position is dynamic or out of range."""
    index = position.constant if isinstance(position, Extent) else None
    if items is None or index is None or not 0 <= index < len(items):
        return UNKNOWN
    return LatticeValue(elements=(items[index],))


def dim(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    source, axis = op.operands
    return item(evaluator.read(source).shape, evaluator.read(axis).only)


def rank(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    shape = evaluator.read(op.operands[0]).shape
    return UNKNOWN if shape is None else LatticeValue(elements=(extent_of(len(shape)),))


def _flat_position(
    array: LatticeValue, indices: list[ir.Value], evaluator: Evaluator
) -> int | None:
    position = 0
    for extent, index in zip(array.shape or (), indices, strict=False):
        size, at = extent and extent.constant, evaluator.read(index).only.constant
        if size is None or at is None or not 0 <= at < size:
            return None
        position = position * size + at
    return position


def extract(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    source, *indices = op.operands
    array = evaluator.read(source) if evaluator.kind(source).element else UNKNOWN
    position = _flat_position(array, indices, evaluator) if array.elements else None
    return UNKNOWN if position is None else item(array.elements, extent_of(position))


def insert(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    element, destination, *indices = op.operands
    array = evaluator.read(destination)
    position = _flat_position(array, indices, evaluator) if array.elements else None
    if position is None or array.elements is None:
        return LatticeValue(array.shape)
    before, after = array.elements[:position], array.elements[position + 1 :]
    return LatticeValue(array.shape, (*before, evaluator.read(element).only, *after))


def from_elements(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    return LatticeValue(elements=tuple(evaluator.read(operand).only for operand in op.operands))


def _filled_in(sizes: Any, dynamic: Any, evaluator: Evaluator) -> tuple[Extent, ...]:
    values = iter(dynamic)
    return tuple(
        evaluator.read(next(values)).only if size < 0 else extent_of(size) for size in sizes
    )


def allocation(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    return LatticeValue(_filled_in(evaluator.kind(result).sizes, op.operands, evaluator))


def reallocation(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    return LatticeValue(_filled_in(evaluator.kind(result).sizes, op.operands[1:], evaluator))


def _uniform(shape: Any, element: ir.Value, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    kind = evaluator.kind(result)
    if not kind.element or not kind.length or element.type != result.type.element_type:
        return LatticeValue(shape)
    return LatticeValue(shape, (evaluator.read(element).only,) * kind.length)


def splat(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    element, *sizes = op.operands
    return _uniform(
        _filled_in(evaluator.kind(result).sizes, sizes, evaluator), element, result, evaluator
    )


def fill(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    element, destination = op.operands
    return _uniform(evaluator.read(destination).shape, element, result, evaluator)


def cast(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    state = evaluator.read(op.operands[0])
    # `origin` identifies the elements of an extent tensor, but the extents of any other tensor.
    is_alike = evaluator.kind(op.operands[0]).element == evaluator.kind(result).element
    return state if is_alike else state._replace(origin=None, parts=None)


def _same_elements(op: Any, result: ir.Value, evaluator: Evaluator) -> Any:
    kind = evaluator.kind(result)
    return evaluator.read(op.operands[0]).elements if kind.element and kind.length else None


def reshape(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    # Whether a narrow size is sign-extended is unspecified, but a negative size is undefined.
    return LatticeValue(
        evaluator.read(op.operands[1]).elements, _same_elements(op, result, evaluator)
    )


def expand(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    # The verifier accepts a negative size, which makes the op undefined.
    sizes = [size if size == DYNAMIC else max(size, 0) for size in op.static_output_shape]
    shape = _filled_in(sizes, op.output_shape, evaluator)
    return LatticeValue(shape, _same_elements(op, result, evaluator))


def collapse(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    return LatticeValue(
        from_interfaces(op, result, evaluator).shape, _same_elements(op, result, evaluator)
    )


def subview(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    # `ValueBounds` aborts on a size of -2^63, and may misjudge which unit axes are dropped.
    return LatticeValue(_filled_in(evaluator.kind(result).sizes, op.sizes, evaluator))


def _window(op: Any, length: int) -> range | None:
    """The positions of a static slice of a vector."""
    if len(op.static_offsets) != 1:
        return None
    offset, size, stride = op.static_offsets[0], op.static_sizes[0], op.static_strides[0]
    is_inside = offset >= 0 and size >= 0 and stride > 0 and offset + (size - 1) * stride < length
    return range(offset, offset + size * stride, stride) if is_inside else None


def extract_slice(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    shape = from_interfaces(op, result, evaluator).shape
    whole = evaluator.read(op.source).elements if evaluator.kind(result).element else None
    window = _window(op, len(whole)) if whole else None
    return LatticeValue(shape, tuple(whole[at] for at in window) if whole and window else None)


def insert_slice(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    whole = evaluator.read(op.dest)
    window = _window(op, len(whole.elements)) if whole.elements else None
    part = evaluator.read(op.source).elements if window else None
    if not whole.elements or not window or not part or len(part) != len(window):
        return LatticeValue(whole.shape)
    new = dict(zip(window, part, strict=True))
    return LatticeValue(
        whole.shape, tuple(new.get(at, old) for at, old in enumerate(whole.elements))
    )


def _concat_shape(op: Any, evaluator: Evaluator) -> tuple[Extent | None, ...]:
    """Upstream's interface would take time quadratic in the number of operands."""
    axis = op.dim.value
    operands = list(op.operands)
    shape = list(evaluator.read(operands[0]).shape or ())
    for sizes in {evaluator.kind(operand).sizes: None for operand in operands}:
        for position, size in enumerate(sizes or ()):
            shape[position] = shape[position] if size < 0 else extent_of(size)
    total: Any = ZERO
    for operand in operands:
        extents: Any = evaluator.read(operand).shape
        total = plus(total, extents[axis])
        if is_unknown(total):
            break
    shape[axis] = None if is_unknown(total) else wrapped(total, 64)
    return tuple(shape)


def concat(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    if native.verifier_error(op):  # A pattern may query in the middle of an edit.
        return UNKNOWN
    shape, elements = _concat_shape(op, evaluator), list[Any]()
    if not evaluator.kind(result).element or op.dim.value != 0:
        return LatticeValue(shape)
    for operand in op.operands:
        part = evaluator.read(operand).elements
        if part is None or len(elements) + len(part) > MAX_ELEMENTS:
            return LatticeValue(shape)
        elements += part
    return LatticeValue(shape, tuple(elements))


RULES: dict[str, TransferFunction] = {
    "linalg.fill": fill,
    "memref.alloc": allocation,
    "memref.alloca": allocation,
    "memref.cast": cast,
    "memref.dim": dim,
    "memref.expand_shape": expand,
    "memref.rank": rank,
    "memref.realloc": reallocation,
    "memref.subview": subview,
    "tensor.cast": cast,
    "tensor.collapse_shape": collapse,
    "tensor.concat": concat,
    "tensor.dim": dim,
    "tensor.empty": allocation,
    "tensor.expand_shape": expand,
    "tensor.extract": extract,
    "tensor.extract_slice": extract_slice,
    "tensor.from_elements": from_elements,
    "tensor.generate": allocation,
    "tensor.insert": insert,
    "tensor.insert_slice": insert_slice,
    "tensor.rank": rank,
    "tensor.reshape": reshape,
    "tensor.splat": splat,
}
