"""Gives each kernel's stub its body, once memrefs have been lowered to scalars."""

from mlir import ir

from shapetools.ir.edits import add_symbols, symbol_of, top_level
from shapetools.runtime.builders import add_string
from shapetools.runtime.gpu.emulation import thread_function
from shapetools.runtime.gpu.kernels import LAUNCH_FIELDS, STUB, USES
from shapetools.runtime.gpu.ptx import PTX
from shapetools.runtime.linking import unpacking

_LAUNCH = "(!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr)"


def define_launches(module: ir.Operation) -> None:
    is_emulated = PTX not in ir.SymbolTable(module)
    texts = [f"llvm.func @shapetools_launch{_LAUNCH}", f"llvm.mlir.global @{PTX}() : i8"]
    stubs = [function for function in top_level(module, "llvm.func") if USES in function.attributes]
    for stub in stubs:
        name, types = symbol_of(stub).removeprefix(STUB), _parameter_types(stub)[LAUNCH_FIELDS:]
        # A memref has two pointers, of which a kernel uses the second.
        letters = iter("".join(f".{letter}" for letter in stub.attributes[USES].value))
        uses = "".join(next(letters) if type == "!llvm.ptr" else "." for type in types)
        stub.erase()
        add_string(module, f"shapetools_name_{name}", name.encode())
        add_string(module, f"shapetools_uses_{name}", uses.encode())
        code = f"shapetools_unpack_{name}" if is_emulated else PTX
        if is_emulated:
            texts.append(unpacking(code, thread_function(name), types, by_address=True))
        texts.append(_stub(name, types, code))
    if stubs:
        add_symbols(module, "\n".join(texts))
        if is_emulated:
            ir.SymbolTable(module)[PTX].erase()


def _parameter_types(function: ir.OpView) -> list[str]:
    """Parses the text of the type, since the bindings cannot look into an LLVM function type."""
    listed = str(function.attributes["function_type"].value).partition("(")[2].rpartition(")")[0]
    types = ir.TupleType.parse(
        f"tuple<{listed.replace('ptr', '!llvm.ptr').replace('struct', '!llvm.struct')}>"
    )
    return [str(types.get_type(position)) for position in range(types.num_types)]


def _stub(name: str, types: list[str], code: str) -> str:
    fields = ["i64"] * LAUNCH_FIELDS
    parameters = [f"%launch{at}: {type}" for at, type in enumerate(fields)]
    parameters += [f"%values{at}: {type}" for at, type in enumerate(types)]
    return f"""
        llvm.mlir.global @shapetools_name_{name}() : i8
        llvm.mlir.global @shapetools_uses_{name}() : i8
        llvm.func @{STUB}{name}({", ".join(parameters)}) attributes {{no_inline}} {{
          {_array("%launch", fields, "i64")}
          {_array("%values", types, "i128")}
          %code = llvm.mlir.addressof @{code} : !llvm.ptr
          %name = llvm.mlir.addressof @shapetools_name_{name} : !llvm.ptr
          %uses = llvm.mlir.addressof @shapetools_uses_{name} : !llvm.ptr
          llvm.call @shapetools_launch(%code, %name, %launch, %uses, %values) : {_LAUNCH} -> ()
          llvm.return
        }}"""


def _array(name: str, types: list[str], slot: str) -> str:
    """Text that stores `<name>0`, `<name>1` and so on in a new array, `name`."""
    stores = "\n".join(
        f"""{name}_at{at} = llvm.getelementptr {name}[{at}] : (!llvm.ptr) -> !llvm.ptr, {slot}
            llvm.store {name}{at}, {name}_at{at} : {type}, !llvm.ptr"""
        for at, type in enumerate(types)
    )
    return f"""{name}_count = llvm.mlir.constant({len(types)} : i64) : i64
        {name} = llvm.alloca {name}_count x {slot} {{alignment = 16}} : (i64) -> !llvm.ptr
        {stores}"""
