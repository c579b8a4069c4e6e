"""Outlines the loop nests of a large function. Equal nests share one function.

LLVM's time grows faster than a function's size, and a model repeats its layers.
"""

from mlir import ir
from mlir.dialects import arith, func

from shapetools.ir.edits import before, body_of, ops_in, replace, top_level
from shapetools.rewrite.queries import producer

OUTLINED = "shapetools_loops_"
KERNEL = f"{OUTLINED}kernel_"
PRODUCT = f"{OUTLINED}product_"
_MANY_NESTS = 64
"""With fewer nests, they stay inline, where LLVM can see which buffers are distinct."""


def outline_loops(module: ir.Operation) -> None:
    by_text: dict[str, func.FuncOp] = {}
    for function in top_level(module, "func.func"):
        nests = _nests_in(function)
        if len(nests) < _MANY_NESTS:
            continue
        for nest in nests:
            outlined, arguments = copy_as_function(nest)
            text = outlined.operation.get_asm(use_local_scope=True, assume_verified=True)
            if by_text.setdefault(text, outlined) is outlined:
                ir.SymbolTable.set_symbol_name(outlined, f"{OUTLINED}{len(by_text)}")
                body_of(module).append(outlined)
            with before(nest):
                replace(nest, func.CallOp(by_text[text], arguments).results)


def _nests_in(function: func.FuncOp) -> list[ir.OpView]:
    """Skips nests with an assertion, whose location would be lost if equal nests were merged."""
    nests = []

    def visit(op: ir.Operation) -> ir.WalkResult:
        if op.name != "scf.for" or ops_in(op, {"cf.assert", "memref.alloca"}):
            return ir.WalkResult.ADVANCE
        nests.append(op.opview)
        return ir.WalkResult.SKIP

    function.operation.walk(visit, ir.WalkOrder.PRE_ORDER)
    return nests


def copy_as_function(nest: ir.OpView) -> tuple[func.FuncOp, list[ir.Value]]:
    """A detached function that holds a copy of `nest`, and the arguments to call it with."""
    copy = nest.operation.clone(ip=False)
    ops = ops_in(copy)
    own = {value for op in ops for value in op.results}
    blocks = [block for op in ops for region in op.regions for block in region]
    own |= {argument for block in blocks for argument in block.arguments}
    used = dict.fromkeys(value for op in ops for value in op.operands if value not in own)
    arguments = [value for value in used if not producer(value, arith.ConstantOp)]

    type = ir.FunctionType.get([value.type for value in arguments], list(nest.results.types))
    function = func.FuncOp("loops", type, visibility="private", loc=nest.location, ip=False)
    block = function.add_entry_block()
    inner = dict(zip(arguments, block.arguments, strict=True))
    with ir.InsertionPoint(block) as end, nest.location:
        inner |= {value: value.owner.clone().result for value in used if value not in inner}
        end.insert(copy)
        func.ReturnOp(list(copy.results))
    for op in ops:
        for position, value in enumerate(op.operands):
            if value in inner:
                op.operands[position] = inner[value]
    return function, arguments
