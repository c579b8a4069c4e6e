"""linalg on tensors, where each operand is indexed by loops alone. A reduction is unrolled."""

import functools
import itertools
import math

from mlir import ir
from mlir.dialects import linalg

from shapetools.bridge import native
from shapetools.prove import terms
from shapetools.prove.dialects.control import iterations_for
from shapetools.prove.encodings import Run, encoding, source_of
from shapetools.prove.terms import Term, equal, term
from shapetools.prove.values import MAX_EXTENT, Index, Number, Tensor, Value, is_inside
from shapetools.semantics.floats import FloatType
from shapetools.semantics.ops import Op
from shapetools.semantics.types import element_of
from shapetools.semantics.values import NoSemantics

_NAMES = """generic map reduce transpose broadcast elementwise contract copy fill abs ceil erf exp
floor log negf reciprocal round rsqrt sqrt square tanh add div div_unsigned max min mul powf sub
select dot matvec vecmat matmul batch_matvec batch_vecmat batch_matmul"""
_MAX_UNROLLED = 256


def _subscripts(op: Op) -> list[list[int | Term]]:
    """For each axis of each operand: a loop's number, or the term of a constant position."""

    def subscript(expression: ir.AffineExpr) -> int | Term:
        if isinstance(expression, ir.AffineConstantExpr):
            return term(expression.value)
        if not isinstance(expression, ir.AffineDimExpr):
            raise NoSemantics(f"a {op.name} with the subscript {expression}")
        return int(expression.position)

    maps = linalg.get_indexing_maps(source_of(op))
    return [list(map(subscript, one.value.results)) for one in maps]


def _loop_extents(
    run: Run, op: Op, operands: tuple[Value, ...], subscripts: list[list[int | Term]]
) -> dict[int, Term]:
    found: dict[int, Term] = {}
    constants = []
    for operand, listed in zip(operands, subscripts, strict=True):
        extents = run.known(operand).extents if isinstance(operand, Tensor) else ()
        for loop, extent in zip(listed, extents, strict=True):
            if isinstance(loop, Term):
                constants.append(is_inside([loop], [extent]))
            else:
                run.defined_if(equal(found.setdefault(loop, extent), extent))
                found[loop] = extent if terms.is_known(extent) else found[loop]
    if len(found) < linalg.get_indexing_maps(source_of(op))[0].value.n_dims:
        raise NoSemantics(f"a {op.name} with a loop that has no extent")
    run.defined_if(terms.some(equal(one, 0) for one in found.values()) | terms.every(constants))
    return found


@encoding(*(f"linalg.{name}" for name in _NAMES.split()))
def structured(run: Run, op: Op, *operands: Value) -> list[Tensor]:
    subscripts, outputs = _subscripts(op), native.destination_positions(source_of(op))
    if not outputs or any(getattr(one, "kind", "tensor") != "tensor" for one in op.operand_types):
        raise NoSemantics(f"a {op.name} of vectors, or without a result")
    extents = _loop_extents(run, op, operands, subscripts)
    parallel = [one for one in subscripts[outputs[0]] if isinstance(one, int)]
    reduced = sorted(extents.keys() - parallel)
    kinds = op.get("iterator_types") or ["reduction"] * len(extents)
    is_plain = all(
        len(subscripts[at]) == len(set(parallel)) and set(subscripts[at]) == set(parallel)
        for at in outputs
    )
    if not is_plain or any(kinds[loop] == "parallel" for loop in reduced):
        raise NoSemantics(f"a {op.name} whose iterations share an element")
    if reduced and any(isinstance(element_of(one), FloatType) for one in op.result_types):
        run.world.approximated.add("a reduction of floats")  # In the written order.
    counts = [iterations_for(run, extents[loop]) for loop in reduced]
    if math.prod(counts) > _MAX_UNROLLED:
        raise NoSemantics(f"a reduction of more than {_MAX_UNROLLED} elements")

    def read(position: int, point: dict[int, Term]) -> Number:
        index = tuple(x if isinstance(x, Term) else point[x] for x in subscripts[position])
        operand = operands[position]
        return operand.at(index) if isinstance(operand, Tensor) else operand

    def iterate(inner: Run, point: dict[int, Term], totals: list[Value]) -> list[Value]:
        inner.loop_index = tuple(point[loop] for loop in sorted(point))
        return inner.region(op, 0, *(read(at, point) for at in range(outputs[0])), *totals)

    def element(inner: Run, index: Index) -> list[Value]:
        outer = dict(zip(parallel, index, strict=True))
        totals = [read(at, outer) for at in outputs]
        for steps in itertools.product(*(map(term, range(count)) for count in counts)):
            point = outer | dict(zip(reduced, steps, strict=True))
            exists = is_inside(steps, [extents[loop] for loop in reduced])
            totals = inner.branch(
                exists, functools.partial(iterate, inner, point, totals), totals.copy
            )
        return totals

    body = run.elements(tuple(extents[loop] for loop in parallel), element)

    def result(number: int, position: int) -> Tensor:
        axes = [subscripts[position].index(loop) for loop in parallel]
        return Tensor.of(
            operands[position].extents, lambda at: body(tuple(at[axis] for axis in axes))[number]
        )

    return list(itertools.starmap(result, enumerate(outputs)))


@encoding("linalg.index")
def index(run: Run, op: Op) -> Number:
    return Number(terms.narrowed(run.loop_index[op["dim"]], 0, MAX_EXTENT))
