"""The tensor ops that exporters compute shapes with. Upstream's interfaces serve for the rest."""

from typing import Any

from mlir import ir

from shapetools.analysis.frames import Frame, Rule, is_unknown
from shapetools.analysis.lattice import MOST_ELEMENTS, UNKNOWN, Info
from shapetools.analysis.rules.interfaces import ask_upstream
from shapetools.analysis.terms import ZERO, Extent, extent_of, plus, wrapped
from shapetools.bridge import native


def item(items: tuple[Any, ...] | None, position: Extent | None) -> Info:
    """Nothing is known at a position that is dynamic or out of range."""
    index = position.constant if isinstance(position, Extent) else None
    if items is None or index is None or not 0 <= index < len(items):
        return UNKNOWN
    return Info(elements=(items[index],))


def dim(op: Any, result: ir.Value, frame: Frame) -> Info:
    source, axis = op.operands
    return item(frame.read(source).shape, frame.read(axis).only)


def rank(op: Any, result: ir.Value, frame: Frame) -> Info:
    shape = frame.read(op.operands[0]).shape
    return UNKNOWN if shape is None else Info(elements=(extent_of(len(shape)),))


def _flat_position(array: Info, indices: list[ir.Value], frame: Frame) -> int | None:
    position = 0
    for extent, index in zip(array.shape or (), indices, strict=False):
        size, at = extent and extent.constant, frame.read(index).only.constant
        if size is None or at is None or not 0 <= at < size:
            return None
        position = position * size + at
    return position


def extract(op: Any, result: ir.Value, frame: Frame) -> Info:
    source, *indices = op.operands
    array = frame.read(source) if frame.kind(source).element else UNKNOWN
    position = _flat_position(array, indices, frame) if array.elements else None
    return UNKNOWN if position is None else item(array.elements, extent_of(position))


def insert(op: Any, result: ir.Value, frame: Frame) -> Info:
    element, destination, *indices = op.operands
    array = frame.read(destination)
    position = _flat_position(array, indices, frame) if array.elements else None
    if position is None or array.elements is None:
        return Info(array.shape)
    before, after = array.elements[:position], array.elements[position + 1 :]
    return Info(array.shape, (*before, frame.read(element).only, *after))


def from_elements(op: Any, result: ir.Value, frame: Frame) -> Info:
    return Info(elements=tuple(frame.read(operand).only for operand in op.operands))


def _filled_in(sizes: Any, dynamic: Any, frame: Frame) -> tuple[Extent, ...]:
    values = iter(dynamic)
    return tuple(frame.read(next(values)).only if size < 0 else extent_of(size) for size in sizes)


def allocation(op: Any, result: ir.Value, frame: Frame) -> Info:
    return Info(_filled_in(frame.kind(result).sizes, op.operands, frame))


def reallocation(op: Any, result: ir.Value, frame: Frame) -> Info:
    return Info(_filled_in(frame.kind(result).sizes, op.operands[1:], frame))


def _uniform(shape: Any, element: ir.Value, result: ir.Value, frame: Frame) -> Info:
    kind = frame.kind(result)
    is_followed = kind.element and kind.length and element.type == result.type.element_type
    return Info(shape, (frame.read(element).only,) * (kind.length or 0) if is_followed else None)


def splat(op: Any, result: ir.Value, frame: Frame) -> Info:
    element, *sizes = op.operands
    return _uniform(_filled_in(frame.kind(result).sizes, sizes, frame), element, result, frame)


def fill(op: Any, result: ir.Value, frame: Frame) -> Info:
    element, destination = op.operands
    return _uniform(frame.read(destination).shape, element, result, frame)


def cast(op: Any, result: ir.Value, frame: Frame) -> Info:
    info = frame.read(op.operands[0])
    # The origin is that of the elements in a shape, and that of the extents in any other tensor.
    is_alike = frame.kind(op.operands[0]).element == frame.kind(result).element
    return info if is_alike else info._replace(origin=None, parts=None)


def _same_elements(op: Any, result: ir.Value, frame: Frame) -> Any:
    kind = frame.kind(result)
    return frame.read(op.operands[0]).elements if kind.element and kind.length else None


def reshape(op: Any, result: ir.Value, frame: Frame) -> Info:
    # How a narrow size is extended is not laid down, but a negative one is undefined either way.
    return Info(frame.read(op.operands[1]).elements, _same_elements(op, result, frame))


def expand(op: Any, result: ir.Value, frame: Frame) -> Info:
    shape = _filled_in(op.static_output_shape, op.output_shape, frame)
    return Info(shape, _same_elements(op, result, frame))


def collapse(op: Any, result: ir.Value, frame: Frame) -> Info:
    return Info(ask_upstream(op, result, frame).shape, _same_elements(op, result, frame))


def _window(op: Any, length: int) -> range | None:
    """The positions of a static slice of a vector."""
    if len(op.static_offsets) != 1:
        return None
    offset, size, stride = op.static_offsets[0], op.static_sizes[0], op.static_strides[0]
    is_inside = offset >= 0 and size >= 0 and stride > 0 and offset + (size - 1) * stride < length
    return range(offset, offset + size * stride, stride) if is_inside else None


def extract_slice(op: Any, result: ir.Value, frame: Frame) -> Info:
    shape = ask_upstream(op, result, frame).shape
    whole = frame.read(op.source).elements if frame.kind(result).element else None
    window = _window(op, len(whole)) if whole else None
    return Info(shape, tuple(whole[at] for at in window) if whole and window else None)


def insert_slice(op: Any, result: ir.Value, frame: Frame) -> Info:
    whole = frame.read(op.dest)
    window = _window(op, len(whole.elements)) if whole.elements else None
    part = frame.read(op.source).elements if window else None
    if not whole.elements or not window or not part or len(part) != len(window):
        return Info(whole.shape)
    new = dict(zip(window, part, strict=True))
    return Info(whole.shape, tuple(new.get(at, old) for at, old in enumerate(whole.elements)))


def _concat_shape(op: Any, frame: Frame) -> tuple[Extent | None, ...]:
    """Upstream's interface would take the square of the number of operands to tell."""
    axis = op.dim.value
    operands = list(op.operands)
    shape = list(frame.read(operands[0]).shape or ())
    for sizes in {frame.kind(operand).sizes: None for operand in operands}:
        for position, size in enumerate(sizes or ()):
            shape[position] = shape[position] if size < 0 else extent_of(size)
    total: Any = ZERO
    for operand in operands:
        extents: Any = frame.read(operand).shape
        total = plus(total, extents[axis])
        if is_unknown(total):
            break
    shape[axis] = None if is_unknown(total) else wrapped(total, 64)
    return tuple(shape)


def concat(op: Any, result: ir.Value, frame: Frame) -> Info:
    if native.verifier_error(op):  # A pattern may ask in the middle of an edit.
        return UNKNOWN
    shape, elements = _concat_shape(op, frame), list[Any]()
    if not frame.kind(result).element or op.dim.value != 0:
        return Info(shape)
    for operand in op.operands:
        part = frame.read(operand).elements
        if part is None or len(elements) + len(part) > MOST_ELEMENTS:
            return Info(shape)
        elements += part
    return Info(shape, tuple(elements))


RULES: dict[str, Rule] = {
    "linalg.fill": fill,
    "memref.alloc": allocation,
    "memref.alloca": allocation,
    "memref.cast": cast,
    "memref.dim": dim,
    "memref.expand_shape": expand,
    "memref.rank": rank,
    "memref.realloc": reallocation,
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
