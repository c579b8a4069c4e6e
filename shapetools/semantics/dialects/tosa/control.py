"""Control flow, and variables."""

from collections.abc import Sequence

from shapetools.bridge import native
from shapetools.semantics.dialects.tosa.operators import only_element
from shapetools.semantics.memory import Memref
from shapetools.semantics.ops import Op, Region, semantics
from shapetools.semantics.types import ShapedType, arbitrary
from shapetools.semantics.values import NoSemantics, Tensor, Value, defined_if


def _run(region: Region, operands: Sequence[Value]) -> list[Value]:
    """A region without arguments uses the values from above."""
    types = region.argument_types
    defined_if(len(types) in (0, len(operands)))
    return region(*(type.fit(one) for type, one in zip(types, operands, strict=False)))


@semantics("tosa.cond_if")
def cond_if(op: Op, condition: Tensor, *operands: Value) -> list[Value]:
    results = _run(op.regions[0 if only_element(condition) else 1], operands)
    defined_if(len(results) == len(op.result_types))
    return results


@semantics("tosa.while_loop")
def while_loop(op: Op, *initial: Value) -> list[Value]:
    carried = list(initial)
    while only_element(_run(op.regions[0], carried)[0]):
        carried = _run(op.regions[1], carried)
    return carried


@semantics("tosa.variable")
def variable(op: Op) -> None:
    """It only declares a name."""


def _storage(op: Op) -> Memref:
    """Without an initial value, a variable has what an earlier call left in it."""
    name = op["name"]
    if name not in op.machine.globals:
        assert op.source is not None
        definition = native.look_up_symbol(op.source, name)
        if definition is None or definition.operation.name != "tosa.variable":
            raise NoSemantics(f"@{name}")
        declared = Op(op.machine, "tosa.variable", [], [], source=definition.operation)
        shape = tuple(declared["var_shape"].elements)
        if any(extent < 0 for extent in shape):
            raise NoSemantics("a tosa.variable of dynamic shape")
        type = ShapedType(name, "tensor", shape, declared["type"])
        if "initial_value" in definition.attributes:
            tensor = declared.constant("initial_value", type)
        else:
            tensor = arbitrary(type, len(name))
        op.machine.globals[name] = Memref.holding(tensor, "global"), type
    return op.machine.globals[name][0]


@semantics("tosa.variable_read")
def variable_read(op: Op) -> Tensor:
    return _storage(op).contents()


@semantics("tosa.variable_write")
def variable_write(op: Op, tensor: Tensor) -> None:
    storage = _storage(op)
    defined_if(storage.shape == tensor.shape)
    storage.assign(tensor)
