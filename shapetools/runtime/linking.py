"""The last pass: binds the LLVM dialect to runtime/support, and makes sure that nothing is left."""

from collections.abc import Sequence

from mlir import ir
from mlir.dialects import llvm

from shapetools.errors import UsageError
from shapetools.ir.edits import add_symbols, before, ops_in, refusal, symbol_of, top_level
from shapetools.runtime.builders import ENTRY
from shapetools.runtime.cpu.outlining import OUTLINED
from shapetools.runtime.cpu.targets import mark_functions
from shapetools.runtime.cpu.threads import define_stubs
from shapetools.runtime.passes.layout import HOST, set_data_layout

PACKED_ENTRY = "_mlir_shapetools_run"
"""The one symbol that compiled code exports. ExecutionEngine finds only those with this prefix."""

_SUPPORT = {
    "malloc": "shapetools_allocate",
    "free": "shapetools_release",
    "memrefCopy": "shapetools_copy",
}


def link(module: ir.Operation) -> None:
    ops = ops_in(module)[1:]
    _check_lowered(ops)
    _pin_masked_loads(ops)
    set_data_layout(module, HOST)
    define_stubs(module)
    internal = ir.Attribute.parse("#llvm.linkage<internal>")
    for function in top_level(module, "llvm.func"):
        name = symbol_of(function)
        if function.regions[0].blocks:
            function.attributes["linkage"] = internal
            if name.startswith(OUTLINED):  # A func.func loses this attribute on its way here.
                function.attributes["no_inline"] = ir.UnitAttr.get()
        elif name in _SUPPORT:
            ir.SymbolTable.replace_all_symbol_uses(name, _SUPPORT[name], module)
            ir.SymbolTable.set_symbol_name(function, _SUPPORT[name])
            if name == "malloc":  # LLVM infers noalias only from the name.
                function.attributes["res_attrs"] = ir.Attribute.parse("[{llvm.noalias}]")

    interface = ir.SymbolTable(module)[f"_mlir_ciface_{ENTRY}"]
    types = [str(argument.type) for argument in interface.regions[0].blocks[0].arguments]
    add_symbols(module, unpacking(PACKED_ENTRY, symbol_of(interface), types, by_address=False))
    mark_functions(module)


def check_linked(module: ir.Operation, target: str) -> None:
    """Refuses the output of a user's pipeline if it is incomplete, or for another target."""
    table = ir.SymbolTable(module)
    if PACKED_ENTRY not in table:
        raise UsageError("the pipeline stops short of machine code, which needs 'runtime-link'")
    _check_lowered(ops_in(module)[1:])
    if "shapetools_launch" in table:
        made_for = "gpu" if "shapetools_ptx" in table else "gpu-emulated"
        if target != made_for:
            raise UsageError(f"the pipeline is for the target '{made_for}', not '{target}'")


def _pin_masked_loads(ops: list[ir.OpView]) -> None:
    """LLVM 22 merges a masked load into a later `select` on the same mask, even past a store.

    An empty `asm` hides from LLVM that the two masks are the same.
    """
    for op in ops:
        if isinstance(op, llvm.MaskedLoadOp):
            with before(op):
                i1 = ir.IntegerType.get_signless(1)
                true = llvm.ConstantOp(i1, ir.BoolAttr.get(True))
                hidden = llvm.InlineAsmOp(i1, [true], "", "=r,0").res
                op.operands[1] = llvm.select(hidden, op.mask, llvm.ZeroOp(op.mask.type))


def _check_lowered(ops: list[ir.OpView]) -> None:
    left = [op for op in ops if not op.operation.name.startswith("llvm.")]
    if left:
        # An unrealized cast is only the symptom of another op that was not lowered.
        op = min(left, key=lambda op: op.operation.name.startswith("builtin."))
        raise refusal(op, f"no pass of the pipeline lowers '{op.operation.name}'")


def unpacking(name: str, callee: str, types: Sequence[str], *, by_address: bool) -> str:
    """The text of a function that calls `callee` with the items of an array of pointers.

    With `by_address`, each item points to its argument. Otherwise the item is the argument.
    """
    lines = []
    for at, type in enumerate(types):
        lines += [
            f"%slot{at} = llvm.getelementptr %all[{at}] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr",
            f"%item{at} = llvm.load %slot{at} : !llvm.ptr -> !llvm.ptr",
        ]
        if by_address:
            lines.append(f"%value{at} = llvm.load %item{at} : !llvm.ptr -> {type}")
    prefix = "%value" if by_address else "%item"
    values = ", ".join(f"{prefix}{at}" for at in range(len(types)))
    return f"""
        llvm.func @{callee}({", ".join(types)})
        llvm.func @{name}(%all: !llvm.ptr) {{
          {" ".join(lines)}
          llvm.call @{callee}({values}) : ({", ".join(types)}) -> ()
          llvm.return
        }}"""
