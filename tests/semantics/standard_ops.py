"""The ops of other dialects that shape computations start from or simplify to.

Rules have the same form as in `shape_ops`, and leave wrapping and checking static extents to `fit`.
"""

import math
import operator

from mlir import ir

from semantics.shape_ops import require
from semantics.values import POISON, Tensor, bit_width, defined_if, extents

RULES = {}


def rule(*names):
    def register(function):
        RULES.update(dict.fromkeys(names, function))
        return function

    return register


def map_elements(function, operands):
    if not isinstance(operands[0], Tensor):
        return function(*operands)
    defined_if(len({tensor.shape for tensor in operands}) == 1)
    all_splats = all(len(tensor.stored) == 1 for tensor in operands)
    columns = [t.stored if all_splats and t.count else t.elements for t in operands]
    return Tensor(operands[0].shape, tuple(map(function, *columns)))


def elementwise(function, unsigned=False):
    def apply(op, *operands):
        def on_scalars(*scalars):
            if POISON in scalars:
                return POISON
            if unsigned:
                scalars = [scalar % (1 << bit_width(op.operands[0].type)) for scalar in scalars]
            return function(*scalars)

        return map_elements(on_scalars, operands)

    return apply


def floor_divide(lhs, rhs):
    defined_if(rhs != 0 and lhs // rhs < 1 << 63)
    return lhs // rhs


def ceil_divide(lhs, rhs):
    return floor_divide(lhs, rhs) + (lhs % rhs != 0)


def truncating_divide(lhs, rhs):
    return floor_divide(lhs, rhs) if (lhs < 0) == (rhs < 0) else ceil_divide(lhs, rhs)


def unsigned_divmod(lhs, rhs):
    defined_if(rhs != 0)
    return divmod(lhs, rhs)


def divide_floats(lhs, rhs):
    return lhs / rhs if rhs else lhs * math.copysign(math.inf, rhs)


SIGNED = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    "maxsi": max,
    "minsi": min,
    "divsi": truncating_divide,
    "floordivsi": floor_divide,
    "ceildivsi": ceil_divide,
    "remsi": lambda lhs, rhs: lhs - rhs * truncating_divide(lhs, rhs),
    "index_cast": int,
    "extsi": int,
    "trunci": int,
    "addf": operator.add,
    "subf": operator.sub,
    "mulf": operator.mul,
    "negf": operator.neg,
    "extf": float,
    "truncf": float,
    "sitofp": float,
    "divf": divide_floats,
}
UNSIGNED = {
    "maxui": max,
    "minui": min,
    "divui": lambda lhs, rhs: unsigned_divmod(lhs, rhs)[0],
    "remui": lambda lhs, rhs: unsigned_divmod(lhs, rhs)[1],
    "index_castui": int,
    "extui": int,
}
RULES.update({f"arith.{name}": elementwise(f) for name, f in SIGNED.items()})
RULES.update({f"arith.{name}": elementwise(f, unsigned=True) for name, f in UNSIGNED.items()})

RULES["math.ceil"] = elementwise(lambda x: math.ceil(x) if math.isfinite(x) else x)
RULES["math.floor"] = elementwise(lambda x: math.floor(x) if math.isfinite(x) else x)


@rule("arith.fptosi")
def truncate(op, operand):
    limit = 1 << bit_width(op.result.type) - 1
    return elementwise(lambda x: int(x) if -limit <= x < limit else POISON)(op, operand)


# In the order of arith's CmpIPredicate enum.
PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]


@rule("arith.cmpi")
def cmpi(op, lhs, rhs):
    predicate = PREDICATES[op.attributes["predicate"].value]
    compare = getattr(operator, predicate[-2:])
    return elementwise(compare, unsigned=predicate.startswith("u"))(op, lhs, rhs)


@rule("arith.select")
def select(op, condition, if_true, if_false):
    def choose(flag, first, second):
        return POISON if flag is POISON else first if flag else second

    if isinstance(condition, Tensor):
        defined_if(POISON not in (if_true, if_false))
    return map_elements(choose, (condition, if_true, if_false))


@rule("arith.constant")
def constant(op):
    attribute = op.attributes["value"]
    if not isinstance(attribute, ir.DenseElementsAttr):
        return attribute.value
    shape = tuple(op.result.type.shape)
    if attribute.is_splat:
        return Tensor(shape, (attribute.get_splat_value().value,))
    return Tensor(shape, tuple(attribute[offset] for offset in range(len(attribute))))


@rule("ub.poison")
def poison(op):
    return POISON


@rule("cf.assert")
def assertion(op, condition):
    require(condition)
    return []


def fill_dynamic(static_extents, dynamic_extents):
    remaining = iter(dynamic_extents)
    dynamic = ir.ShapedType.get_dynamic_size()
    return tuple(next(remaining) if extent == dynamic else extent for extent in static_extents)


@rule("tensor.empty", "memref.alloc")
def empty(op, *sizes):
    return Tensor(fill_dynamic(op.result.type.shape, sizes), (POISON,))


@rule("memref.dealloc")
def dealloc(op, buffer):
    return []


@rule("tensor.splat")
def splat(op, element, *sizes):
    return Tensor(fill_dynamic(op.result.type.shape, sizes), (element,))


@rule("tensor.from_elements")
def from_elements(op, *elements):
    return Tensor(tuple(op.result.type.shape), elements)


@rule("tensor.concat")
def concat(op, *vectors):
    if any(len(vector.shape) != 1 for vector in vectors):
        raise NotImplementedError("tensor.concat above rank 1")
    return Tensor.of([element for vector in vectors for element in vector.elements])


@rule("tensor.bitcast", "tensor.cast", "memref.cast")
def cast(op, tensor):
    return tensor


@rule("tensor.rank", "memref.rank")
def rank(op, tensor):
    return len(tensor.shape)


@rule("tensor.dim", "memref.dim")
def dim(op, tensor, axis):
    defined_if(0 <= axis < len(tensor.shape))
    return tensor.shape[axis]


@rule("tensor.extract")
def extract(op, tensor, *indices):
    offset = 0
    for index, extent in zip(indices, tensor.shape, strict=True):
        defined_if(0 <= index < extent)
        offset = offset * extent + index
    return tensor.at(offset)


@rule("tensor.reshape")
def reshape(op, tensor, shape):
    result = Tensor(extents(shape), tensor.stored)
    defined_if(result.count == tensor.count)
    return result


def collapsed(op, shape):
    groups = op.attributes["reassociation"]
    # With no groups the narrow side has rank 0, so the wide side must hold one element.
    defined_if(len(groups) > 0 or math.prod(shape) == 1)
    return tuple(math.prod(shape[axis.value] for axis in group) for group in groups)


@rule("tensor.collapse_shape")
def collapse_shape(op, tensor):
    return Tensor(collapsed(op, tensor.shape), tensor.stored)


@rule("tensor.expand_shape")
def expand_shape(op, tensor, *sizes):
    shape = fill_dynamic(op.attributes["static_output_shape"], sizes)
    defined_if(collapsed(op, shape) == tensor.shape)
    return Tensor(shape, tensor.stored)
