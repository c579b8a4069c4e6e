"""The operators that move elements."""

import math

from shapetools.semantics.dialects.tensor import concatenated
from shapetools.semantics.dialects.tosa.operators import (
    axis_of,
    extents_of,
    keeps_type,
    only_element,
    operator,
    replaced,
)
from shapetools.semantics.ops import Op
from shapetools.semantics.values import Index, Tensor, Value, defined_if, indices_of

_INFERRED = -1
"""The dialect's placeholder for an extent that follows from the operand."""


@operator("const")
def const(op: Op) -> Value:
    return op.constant("values", op.type)


@operator("identity")
def identity(op: Op, tensor: Tensor) -> Tensor:
    keeps_type(op, 0)
    return tensor


@operator("concat")
def concat(op: Op, *parts: Tensor) -> Tensor:
    keeps_type(op, *range(len(parts)))
    defined_if(len({len(part.shape) for part in parts}) == 1)
    return concatenated(parts, axis_of(op, parts[0]))


@operator("pad")
def pad(op: Op, tensor: Tensor, padding: Index, filler: Tensor) -> Tensor:
    keeps_type(op, 0, 2)
    defined_if(len(padding) == 2 * len(tensor.shape) and all(one >= 0 for one in padding))
    lows, highs, element = padding[::2], padding[1::2], only_element(filler)

    def element_at(index: Index) -> Value:
        inner = [at - low for at, low in zip(index, lows, strict=True)]
        is_inside = all(0 <= at < size for at, size in zip(inner, tensor.shape, strict=True))
        return tensor[inner] if is_inside else element

    return Tensor.by_index(map(sum, zip(lows, tensor.shape, highs, strict=True)), element_at)


@operator("reshape")
def reshape(op: Op, tensor: Tensor, shape: Index) -> Tensor:
    keeps_type(op, 0)
    defined_if(shape.count(_INFERRED) <= 1 and all(shape))
    rest = tensor.count // abs(math.prod(shape))
    return tensor.reshaped(rest if extent == _INFERRED else extent for extent in shape)


@operator("reverse")
def reverse(op: Op, tensor: Tensor) -> Tensor:
    keeps_type(op, 0)
    axis = axis_of(op, tensor)
    last = tensor.shape[axis] - 1
    return Tensor.by_index(tensor.shape, lambda at: tensor[replaced(at, axis, last - at[axis])])


@operator("slice")
def slice_(op: Op, tensor: Tensor, starts: Index, sizes: Index) -> Tensor:
    keeps_type(op, 0)
    defined_if(len(starts) == len(sizes) == len(tensor.shape))
    shape = []
    for start, size, extent in zip(starts, sizes, tensor.shape, strict=True):
        shape.append(extent - start if size == _INFERRED else size)
        defined_if(0 <= start < start + shape[-1] <= extent)
    return Tensor.by_index(shape, lambda index: tensor[list(map(int.__add__, index, starts))])


@operator("tile")
def tile(op: Op, tensor: Tensor, multiples: Index) -> Tensor:
    keeps_type(op, 0)
    own = extents_of(tensor, len(multiples))
    shape = map(int.__mul__, own, multiples)
    return Tensor.by_index(shape, lambda index: tensor[list(map(int.__mod__, index, own))])


@operator("transpose")
def transpose(op: Op, tensor: Tensor) -> Tensor:
    perms, axes = op["perms"], range(len(tensor.shape))
    defined_if(sorted(perms) == list(axes))
    inverse = list(map(perms.index, axes))
    shape = (tensor.shape[axis] for axis in perms)
    return Tensor.by_index(shape, lambda index: tensor[[index[axis] for axis in inverse]])


@operator("gather")
def gather(op: Op, values: Tensor, indices: Tensor) -> Tensor:
    keeps_type(op, 0)
    (batches, rows, channels), (n, width) = extents_of(values, 3), extents_of(indices, 2)
    defined_if(n == batches and all(0 <= one < rows for one in indices.elements))
    return Tensor.by_index((n, width, channels), lambda at: values[at[0], indices[at[:2]], at[2]])


@operator("scatter")
def scatter(op: Op, values: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    keeps_type(op, 0, 2)
    batches, rows, channels = extents_of(values, 3)
    defined_if(extents_of(indices, 2)[0] == batches and updates.shape == (*indices.shape, channels))
    sources = {(at[0], int(indices[at])): at for at in indices_of(indices.shape)}
    defined_if(len(sources) == indices.count and all(0 <= row < rows for _, row in sources))

    def element_at(index: Index) -> Value:
        source = sources.get((index[0], index[1]))
        return values[index] if source is None else updates[(*source, index[2])]

    return Tensor.by_index(values.shape, element_at)
