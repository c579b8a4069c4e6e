"""Prepares the calls of libm."""

from mlir import ir
from mlir.dialects import func

from shapetools.ir.edits import add_symbols, before, body_of, ops_in, refusal, replace, symbol_of
from shapetools.passes.pipelines import run_pipeline

_LIBM_TYPES = ("bf16", "f16", "f32", "f64")
_FUNCTIONS = (
    "acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs"
    " floor fma fmax fmin fmod ldexp log log10 log1p log2 pow round roundeven sin sincos sinh sqrt"
    " tan tanh trunc"
)
_LIBM_NAMES = {name + suffix for name in _FUNCTIONS.split() for suffix in ("", "f", "l", "f128")}


def call_libm(module: ir.Operation) -> None:
    _free_names(module)
    _call_expm1(module)


def _free_names(module: ir.Operation) -> None:
    """The lowerings take whatever has the name of a function of libm for that function."""
    for op in body_of(module).operations:
        if "sym_name" not in op.attributes or (name := symbol_of(op)) not in _LIBM_NAMES:
            continue
        if not op.operation.name.endswith(".func") or op.regions[0].blocks:
            ir.SymbolTable.replace_all_symbol_uses(name, f"shapetools_own_{name}", module)
            ir.SymbolTable.set_symbol_name(op, f"shapetools_own_{name}")


def _call_expm1(module: ir.Operation) -> None:
    """Upstream computes `exp(x) - 1`, which is 0 for a small `x`."""
    wrappers: dict[ir.Type, str] = {}
    for op in ops_in(module, {"math.expm1"}):
        type = op.result.type
        if str(getattr(type, "element_type", type)) not in _LIBM_TYPES:
            raise refusal(op, f"there is no 'math.expm1' of {type}")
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
