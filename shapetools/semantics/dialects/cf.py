"""The cf dialect."""

from shapetools.semantics.ops import Jump, Op, semantics
from shapetools.semantics.values import AssertionFailed, Value


@semantics("cf.assert")
def require(op: Op, condition: Value) -> bool:
    if not condition:
        raise AssertionFailed
    return True


@semantics("cf.br")
def br(op: Op, *operands: Value) -> Jump:
    return Jump(0, operands)


@semantics("cf.cond_br")
def cond_br(op: Op, condition: Value, *operands: Value) -> Jump:
    return Jump(0 if condition else 1, operands)


@semantics("cf.switch")
def switch(op: Op, flag: Value, *operands: Value) -> Jump:
    cases, type = op.get("case_values"), op.operand_types[0]
    numbers = [] if cases is None else [type.wrap(one) for one in cases.elements]
    return Jump(numbers.index(flag) + 1 if int(flag) in numbers else 0, operands)
