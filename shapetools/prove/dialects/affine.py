"""The affine dialect, without its memory."""

import functools
from collections.abc import Sequence

from mlir import ir

from shapetools.bridge import native
from shapetools.prove import terms
from shapetools.prove.dialects.control import counted_loop, either_region
from shapetools.prove.dialects.tensor import mixed
from shapetools.prove.encodings import Run, encoding, source_of
from shapetools.prove.terms import Term, equal, every, term
from shapetools.prove.values import Number, Value, is_inside
from shapetools.semantics.ops import Op

_DIVISIONS = {
    ir.AffineModExpr: terms.modulo,
    ir.AffineFloorDivExpr: terms.floor_divide,
    ir.AffineCeilDivExpr: terms.ceil_divide,
}


def _fitting(run: Run, op: Op, number: Term) -> Term:
    """Overflow is undefined, but the rewritten program may have it on the way."""
    if run.is_target:
        return number
    most = (1 << op.machine.index_width - 1) - 1
    run.defined_if(terms.within(number, -most, most))
    return number


def evaluated(run: Run, op: Op, map: ir.AffineMap, inputs: Sequence[Number]) -> list[Term]:
    def value_of(expression: ir.AffineExpr) -> Term:
        if isinstance(expression, ir.AffineConstantExpr):
            return term(expression.value)
        if isinstance(expression, ir.AffineDimExpr | ir.AffineSymbolExpr):
            first = map.n_dims if isinstance(expression, ir.AffineSymbolExpr) else 0
            number: Term = run.known(inputs[first + expression.position])
            return number
        lhs, rhs = value_of(expression.lhs), value_of(expression.rhs)
        if divide := _DIVISIONS.get(type(expression)):
            run.defined_if(rhs > 0)
            return _fitting(run, op, divide(lhs, rhs))
        is_sum = isinstance(expression, ir.AffineAddExpr)
        return _fitting(run, op, lhs + rhs if is_sum else lhs * rhs)

    return [value_of(one) for one in map.results]


def _extremum(run: Run, op: Op, name: str, inputs: Sequence[Number], is_greatest: bool) -> Term:
    results = evaluated(run, op, source_of(op).attributes[name].value, inputs)
    run.defined_if(terms.truth(results))
    return functools.reduce(terms.greatest if is_greatest else terms.least, results or [term(0)])


@encoding("affine.apply", "affine.min", "affine.max")
def apply(run: Run, op: Op, *inputs: Number) -> Value:
    map = source_of(op).attributes["map"].value
    if len(map.results) == 1 and isinstance(
        only := map.results[0], ir.AffineDimExpr | ir.AffineSymbolExpr
    ):
        # Poison is only moved.
        return inputs[only.position + map.n_dims * isinstance(only, ir.AffineSymbolExpr)]
    return Number(_extremum(run, op, "map", inputs, op.name == "affine.max"))


@encoding("affine.if")
def if_(run: Run, op: Op, *inputs: Number) -> list[Value]:
    constraints, equalities = native.constraints_of(source_of(op).attributes["condition"])
    pairs = zip(evaluated(run, op, constraints.value, inputs), equalities, strict=True)
    return either_region(run, op, every(equal(x, 0) if is_zero else x >= 0 for x, is_zero in pairs))


@encoding("affine.for")
def for_(run: Run, op: Op, *operands: Value) -> list[Value]:
    lowers, uppers, initial = op.groups(operands)
    lower, step = _extremum(run, op, "lowerBoundMap", lowers, True), term(op["step"])
    upper = _extremum(run, op, "upperBoundMap", uppers, False)
    run.defined_if(step > 0)
    for number in (upper - lower, upper - lower + step, upper + step):
        _fitting(run, op, number)

    def body(counter: Term, carried: list[Value]) -> list[Value]:
        return run.region(op, 0, Number(terms.wrap(counter, op.machine.index_width)), *carried)

    return counted_loop(run, (lower, upper, step), initial, body)


def _check_outer_bound(run: Run, outermost: Term, bound: Term) -> None:
    run.defined_if((outermost < bound) & (terms.truth(run.is_target) | (-bound < outermost)))


@encoding("affine.delinearize_index")
def delinearize_index(run: Run, op: Op, number: Number, *dynamic: Number) -> list[Number]:
    count, linear = len(op.result_types), run.known(number)
    basis, index = mixed(run, op, "static_basis", iter(dynamic)), []
    run.defined_if(every(size > 0 for size in basis))
    _fitting(run, op, terms.product(basis))
    for size in basis[::-1][: count - 1]:
        index.append(terms.modulo(linear, size))
        linear = terms.floor_divide(linear, size)
    if len(basis) == count:
        _check_outer_bound(run, linear, basis[0])
    return list(map(Number, [linear, *index[::-1]]))


@encoding("affine.linearize_index")
def linearize_index(run: Run, op: Op, *operands: Number) -> Number:
    given, dynamic = op.groups(operands)
    index, basis = list(map(run.known, given)), mixed(run, op, "static_basis", iter(dynamic))
    if len(basis) == len(index):
        if op["disjoint"] or not run.is_target:
            _check_outer_bound(run, index[0], basis[0])
        if not run.is_target:
            _fitting(run, op, terms.product(basis))
        basis = basis[1:]
    if op["disjoint"]:
        run.defined_if(is_inside(index[1:], basis))
    strides = [_fitting(run, op, terms.product(basis[axis:])) for axis in range(len(index))]
    parts = [at * stride for at, stride in zip(index, strides, strict=True)]
    _fitting(run, op, terms.total(map(terms.magnitude, parts)))
    return Number(terms.total(parts))
