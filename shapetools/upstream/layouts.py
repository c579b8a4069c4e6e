"""Queries on the layouts of memrefs, for guards and for the passes that avoid the same faults."""

import itertools
from collections import Counter
from typing import Any

from mlir import ir

from shapetools.upstream.queries import DYNAMIC


def layout_of(type: Any) -> list[int]:
    """The strides and then the offset. Empty for a type that has none."""
    if not isinstance(type, ir.MemRefType):
        return []
    try:
        strides, offset = type.get_strides_and_offset()
    except (ir.MLIRError, RuntimeError, ValueError):
        return []
    return [*strides, offset]


def narrows_layout(source: ir.Type, target: ir.Type) -> bool:
    """Whether `target` fixes a stride or an offset that `source` leaves dynamic."""
    pairs = zip(layout_of(source), layout_of(target), strict=False)
    return any(old == DYNAMIC != new for old, new in pairs)


def kept_axes(subview: Any) -> tuple[int, ...]:
    """The axes of the source that the result's extents and strides stand for."""
    sizes, shape = list(subview.static_sizes), subview.result.type.shape
    fitting = [
        axes
        for axes in itertools.combinations(range(len(sizes)), len(shape))
        if [sizes[axis] for axis in axes] == shape
        and all(size == 1 or axis in axes for axis, size in enumerate(sizes))
    ]
    pairs = zip(layout_of(subview.source.type), subview.static_strides, strict=False)
    strides = [DYNAMIC if DYNAMIC in pair else pair[0] * pair[1] for pair in pairs]
    wanted = layout_of(subview.result.type)[:-1]
    # Of equal choices upstream drops the leading axes.
    return max(fitting, key=lambda axes: ([strides[axis] for axis in axes] == wanted, axes))


def misjudges_dropped_axes(subview: Any) -> bool:
    """Whether upstream, which only counts how often each stride of the source occurs, is wrong."""
    sizes, rank = list(subview.static_sizes), subview.result.type.rank
    if len(sizes) == rank or len(sizes) - sizes.count(1) == rank:
        return False
    strides = layout_of(subview.source.type)[:-1]
    spare = Counter(strides)
    spare.subtract(layout_of(subview.result.type)[:-1])
    kept = []
    for axis, (size, stride) in enumerate(zip(sizes, strides, strict=True)):
        if size == 1 and spare[stride] < 0:
            return True
        if size == 1 and spare[stride] > 0:
            spare[stride] -= 1
        else:
            kept.append(axis)
    return tuple(kept) != kept_axes(subview)
