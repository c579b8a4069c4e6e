"""The instructions and intrinsics that move or combine the elements of vectors."""

import functools

from shapetools.semantics.dialects.vector import elements
from shapetools.semantics.dialects.vector.reductions import combining, folded
from shapetools.semantics.ops import Op, semantics
from shapetools.semantics.values import (
    POISON,
    Index,
    Struct,
    Tensor,
    Value,
    defined_if,
    indices_of,
    spend,
)

# For the last part of a reduction's name, the combining kind of the vector dialect.
_KINDS = {
    **{name: name for name in ("add", "mul", "and", "or", "xor")},
    **{"smax": "maxsi", "smin": "minsi", "umax": "maxui", "umin": "minui"},
    **{"fadd": "add", "fmul": "mul", "fmax": "maxnumf", "fmin": "minnumf"},
    **{"fmaximum": "maximumf", "fminimum": "minimumf"},
}

semantics("llvm.intr.vscale")(elements.vscale)
semantics("llvm.intr.stepvector")(elements.step)
semantics("llvm.intr.vector.interleave2")(elements.interleave)
semantics("llvm.intr.vector.extract")(elements.scalable_extract)


@semantics("llvm.intr.vector.insert")
def insert_subvector(op: Op, whole: Tensor, part: Tensor) -> Tensor:
    return elements.with_part(whole, [op["pos"] * elements.scales_of(op.operand_types[1])[0]], part)


@semantics("llvm.intr.vector.deinterleave2")
def deinterleave(op: Op, source: Tensor) -> Struct:
    return Struct(elements.deinterleave(op, source))


def _lane(op: Op, vector: Tensor, position: Value) -> Index | None:
    """None if the position, which is the last operand, makes the result poison."""
    if position is POISON:
        return None
    at = op.operand_types[-1].unsigned(position)
    return (at,) if at < vector.count else None


@semantics("llvm.extractelement")
def extractelement(op: Op, vector: Tensor, position: Value) -> Value:
    lane = _lane(op, vector, position)
    return POISON if lane is None else vector[lane]


@semantics("llvm.insertelement")
def insertelement(op: Op, vector: Tensor, element: Value, position: Value) -> Value:
    lane = _lane(op, vector, position)
    return POISON if lane is None else vector.updated({lane: element})


@semantics("llvm.shufflevector")
def shufflevector(op: Op, first: Tensor, second: Tensor) -> Tensor:
    """The mask of a scalable vector is repeated."""
    both, choices = Tensor.of([*first.elements, *second.elements]), op["mask"]
    chosen = (choices[at % len(choices)] for (at,) in indices_of(op.type.shape))
    return Tensor.of(POISON if at == elements.POISON_INDEX else both[(at,)] for at in chosen)


@semantics("llvm.intr.get.active.lane.mask")
def active_lane_mask(op: Op, base: Value, bound: Value) -> Value:
    if POISON in (base, bound):
        return POISON
    first, count = map(op.operand_types[0].unsigned, (base, bound))
    return Tensor.by_offset(op.type.shape, lambda at: -(first + at < count))


@semantics(*(f"llvm.intr.vector.reduce.{name}" for name in _KINDS))
def reduce(op: Op, *operands: Value) -> Value:
    """The order is that of the lanes, unless `reassoc` is set."""
    *start, vector = operands
    kind, flags = _KINDS[op.name.rpartition(".")[2]], op.get("fastmathFlags", "none")
    return folded(op, kind, [*start, *vector.elements], fastmath=flags)


@semantics(*(f"llvm.intr.vp.reduce.{name}" for name in _KINDS if not name.endswith("imum")))
def predicated_reduce(op: Op, start: Value, vector: Tensor, mask: Tensor, length: Value) -> Value:
    defined_if(0 <= length <= vector.count)
    spend(length)
    lanes = [vector[(at,)] for at in range(length) if mask[(at,)]]
    return folded(op, _KINDS[op.name.rpartition(".")[2]], [start, *lanes])


@semantics("llvm.intr.matrix.transpose")
def matrix_transpose(op: Op, source: Tensor) -> Tensor:
    """A matrix is stored by columns."""
    columns = source.reshaped((op["columns"], op["rows"]))
    rows = Tensor.by_index(columns.shape[::-1], lambda index: columns[index[::-1]])
    return rows.reshaped(op.type.shape)


@semantics("llvm.intr.matrix.multiply")
def matrix_multiply(op: Op, lhs: Tensor, rhs: Tensor) -> Tensor:
    rows, depth, columns = op["lhs_rows"], op["lhs_columns"], op["rhs_columns"]
    defined_if(all(one.element is op.type.element for one in op.operand_types))
    lhs, rhs = lhs.reshaped((depth, rows)), rhs.reshaped((columns, depth))
    multiply, add = (
        combining(op, one, op.type.element, is_unordered=True) for one in ("mul", "add")
    )

    def element_at(index: Index) -> Value:
        column, row = index
        products = (multiply(lhs[at, row], rhs[column, at]) for (at,) in indices_of([depth]))
        return functools.reduce(add, products)

    return Tensor.by_index((columns, rows), element_at).reshaped(op.type.shape)
