"""The affine dialect."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence

from shapetools.semantics.affine_maps import AffineMap
from shapetools.semantics.dialects.memref import transfer
from shapetools.semantics.dialects.scf import iterations
from shapetools.semantics.floats import FloatType
from shapetools.semantics.identities import identity_of
from shapetools.semantics.memory import Memref, in_parallel
from shapetools.semantics.ops import Op, semantics
from shapetools.semantics.scalars import REDUCTIONS, combiner
from shapetools.semantics.types import Type, element_of
from shapetools.semantics.values import (
    UNKNOWN,
    UNSPECIFIED,
    Index,
    NoSemantics,
    Tensor,
    Value,
    defined_if,
    indices_of,
    map_elements,
    spend,
)


def _is_open(*numbers: Value) -> bool:
    return UNKNOWN in numbers or UNSPECIFIED in numbers


@semantics("affine.apply", "affine.min", "affine.max")
def apply(op: Op, *inputs: Value) -> Value:
    mapping = op["map"]
    if _is_open(*inputs) and _is_open(*(inputs[at] for at in mapping.used)):
        return UNKNOWN
    results = mapping(inputs)
    defined_if(results)
    return max(results) if op.name == "affine.max" else min(results)


@semantics("affine.if")
def if_(op: Op, *inputs: Value) -> list[Value]:
    return op.regions[0 if inputs in op["condition"] else 1]()


@semantics("affine.for")
def for_(op: Op, *operands: Value) -> list[Value]:
    lower_inputs, upper_inputs, initial = op.groups(operands)
    lowers, uppers = op["lowerBoundMap"](lower_inputs), op["upperBoundMap"](upper_inputs)
    body, carried, step = op.regions[0], list(initial), op["step"]
    defined_if(lowers and uppers and step > 0)
    lower, upper = max(lowers), min(uppers)
    _check_distance(op, lower, upper, step)
    spend(max((upper - lower) // step, 0))
    for counter in range(lower, upper, step):
        carried = body(counter, *carried)
    return carried


def _fits(op: Op, *numbers: int) -> bool:
    """Overflow is undefined. As in a map, the rewritten program may have it on the way."""
    limit = 1 << op.machine.index_width - 1
    return op.machine.is_target or all(-limit < number < limit for number in numbers)


def _check_distance(op: Op, lower: int, upper: int, step: int) -> None:
    """The count of iterations and the last increment are affine computations too."""
    defined_if(_fits(op, upper - lower, upper - lower + step, upper + step))


@semantics("affine.parallel")
def parallel(op: Op, *operands: Value) -> list[Value]:
    split = op["lowerBoundsMap"].inputs
    lowers = _bounds(op, "lower", max, operands[:split])
    uppers = _bounds(op, "upper", min, operands[split:])
    for bounds in zip(lowers, uppers, op["steps"], strict=True):
        _check_distance(op, *bounds)
    body, yielded = op.regions[0], list[list[Value]]()
    in_parallel(iterations(lowers, uppers, op["steps"]), lambda at: yielded.append(body(*at)))
    return [
        _reduced(op, kind, type, [values[at] for values in yielded])
        for at, (kind, type) in enumerate(zip(op["reductions"], op.result_types, strict=True))
    ]


def _bounds(op: Op, side: str, pick: Callable[[Index], int], inputs: Sequence[Value]) -> Index:
    results = iter(op[f"{side}BoundsMap"](inputs))
    groups = [tuple(itertools.islice(results, n)) for n in op[f"{side}BoundsGroups"].elements]
    defined_if(all(groups))
    return tuple(map(pick, groups))


def _reduced(op: Op, kind: int, type: Type, values: list[Value]) -> Value:
    name, element = REDUCTIONS[kind], element_of(type)
    if name == "assign":
        return values[0] if len(values) == 1 else UNKNOWN
    if not hasattr(element, "width") or name.endswith("f") != isinstance(element, FloatType):
        raise NoSemantics(f"an affine.parallel that reduces {type.name} by {name}")
    identity = identity_of(name, element)
    if element is not type:
        identity = Tensor.splat(values[0].shape if values else type.shape, identity)
    combine = functools.partial(map_elements, combiner(op, kind, element))
    return functools.reduce(combine, values, identity)


@semantics("affine.load")
def load(op: Op, memref: Memref, *inputs: Value) -> Value:
    return memref[op["map"](inputs)]


@semantics("affine.store")
def store(op: Op, element: Value, memref: Memref, *inputs: Value) -> None:
    memref[op["map"](inputs)] = element


def _lanes(op: Op, shape: Index, inputs: Sequence[Value]) -> list[Index]:
    """The places in the memref of the elements of a vector, which lies along its last axes."""
    start = op["map"](inputs)
    if len(shape) > len(start):
        raise NoSemantics(f"an {op.name} of more axes than the memref has")
    outer = (0,) * (len(start) - len(shape))
    return [
        tuple(first + at for first, at in zip(start, outer + lane, strict=True))
        for lane in indices_of(shape)
    ]


@semantics("affine.vector_load")
def vector_load(op: Op, memref: Memref, *inputs: Value) -> Tensor:
    return Tensor(op.type.shape, [memref[at] for at in _lanes(op, op.type.shape, inputs)])


@semantics("affine.vector_store")
def vector_store(op: Op, vector: Tensor, memref: Memref, *inputs: Value) -> None:
    for at, element in zip(_lanes(op, vector.shape, inputs), vector.elements, strict=True):
        memref[at] = element


@semantics("affine.prefetch", "affine.dma_wait")
def nothing(op: Op, *operands: Value) -> None:
    pass


def _place(mapping: AffineMap, operands: Iterator[Value]) -> tuple[Memref, Index]:
    return next(operands), mapping(list(itertools.islice(operands, mapping.inputs)))


@semantics("affine.dma_start")
def dma_start(op: Op, *operands: Value) -> None:
    rest = iter(operands)
    source, target, _ = (_place(op[f"{name}_map"], rest) for name in ("src", "dst", "tag"))
    count, *striding = rest
    transfer(op, source, target, count, striding)


def _check_outer_bound(op: Op, outermost: int, bound: int) -> None:
    """Analyses may rely on it. The docs let the index be negative, but do not say how far."""
    defined_if(outermost < bound and (op.machine.is_target or -bound < outermost))


@semantics("affine.delinearize_index")
def delinearize_index(op: Op, linear: Value, *dynamic: Value) -> list[Value]:
    count = len(op.result_types)
    if _is_open(linear, *dynamic):
        return [UNKNOWN] * count
    basis, index = op.mixed("static_basis", dynamic), []
    defined_if(all(size > 0 for size in basis) and _fits(op, math.prod(basis)))
    for size in basis[::-1][: count - 1]:
        linear, position = linear // size, linear % size
        index.append(position)
    if len(basis) == count:
        _check_outer_bound(op, linear, basis[0])
    return [linear, *reversed(index)]


@semantics("affine.linearize_index")
def linearize_index(op: Op, *operands: Value) -> Value:
    if _is_open(*operands):
        return UNKNOWN
    indices, dynamic = op.groups(operands)
    linear, *inner = indices or [0]  # One of upstream's patterns leaves none.
    basis = op.mixed("static_basis", dynamic)
    if len(basis) > len(inner):
        # Without `disjoint`, the docs do not say that a false bound has any effect by itself.
        if op["disjoint"] or not op.machine.is_target:
            _check_outer_bound(op, linear, basis[0])
        defined_if(op.machine.is_target or _fits(op, math.prod(basis)))
        basis = basis[1:]
    if op["disjoint"]:
        defined_if(all(0 <= at < size for at, size in zip(inner, basis, strict=True)))
    strides = [math.prod(basis[axis:]) for axis in range(len(basis) + 1)]
    terms = [at * stride for at, stride in zip((linear, *inner), strides, strict=True)]
    defined_if(_fits(op, *strides, sum(map(abs, terms))))
    return sum(terms)
