"""Makes a failed `cf.assert` end the call, where upstream's lowering would end the process."""

import os

from mlir import ir
from mlir.dialects import func, llvm

from shapetools.bridge import native
from shapetools.ir.edits import add_symbols, before, ops_in, replace
from shapetools.runtime.builders import add_string

_CHECK = """
llvm.func @shapetools_stop(i32, !llvm.ptr, !llvm.ptr)
  attributes {passthrough = ["noreturn", "cold"]}
func.func private @shapetools_check(%holds: i1, %message: !llvm.ptr, %place: !llvm.ptr) {
  cf.cond_br %holds, ^passed, ^failed
^passed:
  return
^failed:
  %constraint_failed = arith.constant 1 : i32
  llvm.call @shapetools_stop(%constraint_failed, %message, %place)
    : (i32, !llvm.ptr, !llvm.ptr) -> ()
  llvm.unreachable
}"""


def report_failures(module: ir.Operation) -> None:
    names: dict[bytes, str] = {}

    def address_of(text: bytes) -> ir.Value:
        if text not in names:
            names[text] = f"shapetools_text_{len(names)}"
            add_string(module, names[text], text.replace(b"\0", b" "))
        return llvm.AddressOfOp(llvm.PointerType.get(), names[text]).result

    for op in ops_in(module, {"cf.assert"}):
        with before(op):
            place = address_of(os.fsencode(native.place_of(op.location)))
            func.CallOp([], "shapetools_check", [op.arg, address_of(op.msg.value_bytes), place])
        replace(op)
    if names:
        add_symbols(module, _CHECK)
