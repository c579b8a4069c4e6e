"""Calls libm for `math.expm1`. Upstream computes `exp(x) - 1`, which is 0 for a small `x`."""

from mlir import ir
from mlir.dialects import func

from shapetools.ir.edits import add_symbols, before, ops_in, replace
from shapetools.passes.pipelines import run_pipeline

_LIBM_TYPES = ("bf16", "f16", "f32", "f64")


def call_libm(module: ir.Operation) -> None:
    wrappers: dict[ir.Type, str] = {}
    for op in ops_in(module, {"math.expm1"}):
        type = op.result.type
        if str(getattr(type, "element_type", type)) not in _LIBM_TYPES:
            continue
        if type not in wrappers:
            wrappers[type] = f"shapetools_expm1_{len(wrappers)}"
            add_symbols(module, _wrapper(wrappers[type], type))
        with before(op):
            replace(op, func.CallOp([type], wrappers[type], [op.operand]).results)


def _wrapper(name: str, type: ir.Type) -> str:
    """Lowered in a module of its own, since the pass would take every other op of math too."""
    wrapper = ir.Module.parse(f"""
        func.func private @{name}(%x: {type}) -> {type} {{
          %r = math.expm1 %x : {type}
          return %r : {type}
        }}""")
    run_pipeline(wrapper, "convert-math-to-libm")
    return "\n".join(str(op) for op in wrapper.body.operations)
