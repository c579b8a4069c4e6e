"""Picks the entry, and gives it the signature that runtime/support can call."""

from mlir import ir
from mlir.dialects import func, memref, shape, tensor

from shapetools.ir.edits import before, body_of, ops_in, refusal, replace, symbol_of, top_level
from shapetools.rewrite.shape_types import ShapeType, SizeType, extent_tensor_type
from shapetools.runtime.builders import ENTRY
from shapetools.runtime.extents import is_tensor
from shapetools.runtime.passes.lanes import from_lanes, holds_vectors, lanes_type, to_lanes


def select_entry(module: ir.Operation, original: ir.OpView) -> None:
    """Copies `original` to `ENTRY`, since the program may also call the original."""
    for op in body_of(module).operations:
        if "sym_name" in op.attributes and symbol_of(op).startswith("shapetools_"):
            raise refusal(op, "names that begin with 'shapetools_' are kept for the runtime")
    for function in [*top_level(module, "func.func"), *top_level(module, "shape.func")]:
        function.attributes["sym_visibility"] = ir.StringAttr.get("private")
    with before(original):
        entry = func.FuncOp(ENTRY, original.attributes["function_type"].value)
        copy = original.operation.clone()
    for block in list(copy.regions[0].blocks):
        block.append_to(entry.body)
    copy.erase()
    for op in ops_in(entry, {"shape.return"}):
        with before(op):
            func.ReturnOp(list(op.operands))
        replace(op)


def expose_entry(module: ir.Operation) -> None:
    entry = ir.SymbolTable(module)[ENTRY]
    with before(body_of(entry).operations[0]), entry.location:
        for argument in entry.arguments:
            _receive(argument, entry)
    for block in entry.body.blocks:
        last = block.operations[len(block.operations) - 1]
        if isinstance(last, func.ReturnOp):
            with before(last):
                for position, value in enumerate(last.operands):
                    last.operands[position] = _as_array(value)
    inputs = [argument.type for argument in entry.arguments]
    type = ir.FunctionType.get(inputs, [_array_type(type) for type in entry.type.results])
    entry.attributes["function_type"] = ir.TypeAttr.get(type)
    entry.attributes["llvm.emit_c_interface"] = ir.UnitAttr.get()
    read_only = {"bufferization.writable": ir.BoolAttr.get(False)}
    entry.arg_attrs = [
        ir.DictAttr.get(read_only if is_tensor(one) else {}) for one in entry.arguments
    ]


def _array_type(type: ir.Type) -> ir.Type:
    if isinstance(type, ShapeType):
        return extent_tensor_type()
    if holds_vectors(type):
        return lanes_type(type)
    if isinstance(type, ir.MemRefType) and isinstance(type.layout, ir.StridedLayoutAttr):
        # Deallocation may copy a result, and the copy has other strides.
        unknown = type.get_dynamic_stride_or_offset()
        layout = ir.StridedLayoutAttr.get(unknown, [unknown] * type.rank)
        return ir.MemRefType.get(type.shape, type.element_type, layout, type.memory_space)
    if isinstance(type, ir.ShapedType):
        return type
    return ir.RankedTensorType.get([], ir.IndexType.get() if isinstance(type, SizeType) else type)


def _receive(argument: ir.BlockArgument, entry: func.FuncOp) -> None:
    wanted, uses = argument.type, [(use.owner, use.operand_number) for use in argument.uses]
    if isinstance(wanted, ir.MemRefType):
        argument.set_type(_contiguous(wanted, entry))
        value = argument if argument.type == wanted else memref.cast(wanted, argument)
    elif holds_vectors(wanted):
        argument.set_type(lanes_type(wanted))
        value = from_lanes(argument, wanted)
    elif isinstance(wanted, ir.ShapedType):
        return
    else:
        argument.set_type(_array_type(wanted))
        if isinstance(wanted, ShapeType):
            value = shape.from_extent_tensor(argument)
        else:
            value = tensor.extract(argument, [])
            value = shape.index_to_size(value) if isinstance(wanted, SizeType) else value
    for user, position in uses:
        user.operands[position] = value


def _contiguous(type: ir.MemRefType, entry: func.FuncOp) -> ir.MemRefType:
    plain = ir.MemRefType.get(type.shape, type.element_type, memory_space=type.memory_space)
    if plain == type:
        return plain
    if isinstance(type.layout, ir.StridedLayoutAttr):
        strides, offset = plain.get_strides_and_offset()
        pairs = zip([*type.layout.strides, type.layout.offset], [*strides, offset], strict=True)
        if all(asked in (given, type.get_dynamic_stride_or_offset()) for asked, given in pairs):
            return plain
    raise refusal(entry, f"the entry takes a {type}, but can only be given contiguous memory")


def _as_array(value: ir.Value) -> ir.Value:
    type = _array_type(value.type)
    if isinstance(value.type, ShapeType):
        return shape.to_extent_tensor(type, value)
    if holds_vectors(value.type):
        return to_lanes(value)
    if isinstance(type, ir.MemRefType):
        return value if value.type == type else memref.cast(type, value)
    if isinstance(value.type, SizeType):
        value = shape.size_to_index(value)
    return value if value.type == type else tensor.from_elements(type, [value])
