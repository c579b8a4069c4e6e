"""Lowers StableHLO with jaxlib's passes. The plug-in's own do the work on shapes around them."""

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import PassError
from shapetools.ir.diagnostics import source_excerpt, split_place
from shapetools.ir.dialects import open_dialects
from shapetools.ir.edits import body_of, ops_in, refusal
from shapetools.ir.jaxlib import EXTRA, Jaxlib, JaxlibError, find_jaxlib
from shapetools.ir.parser import parse_generic
from shapetools.passes.pipelines import run_pipeline

_DECOMPOSE = (
    "func.func(stablehlo-legalize-composite-to-call,chlo-legalize-to-stablehlo,"
    "stablehlo-legalize-deprecated-ops{fail-on-unused=false})"
)
_LEGALIZE = "stablehlo-legalize-to-linalg"
_SIMPLIFY = "cse,runtime-merge-checks,shape-canonicalize{warn=false},cse"


def legalize_stablehlo(module: ir.Operation, simplify: bool) -> None:
    found = ops_of_stablehlo(module)
    if not found or "stablehlo" not in open_dialects:  # A C++ plugin brings its own lowering.
        return
    jaxlib = find_jaxlib()
    if jaxlib is None:
        raise refusal(found[0], f"compiling '{found[0].operation.name}' {EXTRA}")
    # This is also the first that jaxlib's verifier sees of a program in generic form.
    _transform(module, jaxlib, _DECOMPOSE)
    run_pipeline(module, "inline{default-pipeline=},symbol-dce")
    run_pipeline(module, "stablehlo-prepare,stablehlo-check-extents")
    if simplify:
        run_pipeline(module, _SIMPLIFY)
    _transform(module, jaxlib, _LEGALIZE)
    run_pipeline(module, "stablehlo-lower-shapes")
    if left := ops_of_stablehlo(module):
        raise _not_legalized(left)


def ops_of_stablehlo(module: ir.Operation) -> list[ir.OpView]:
    """But for those inside one another, such as in the body of a reduction."""
    found = []

    def note(op: ir.Operation) -> ir.WalkResult:
        if not op.name.startswith(("stablehlo.", "chlo.", "mhlo.", "sdy.")):
            return ir.WalkResult.ADVANCE
        found.append(op.opview)
        return ir.WalkResult.SKIP

    module.walk(note, ir.WalkOrder.PRE_ORDER)
    return found


def _transform(module: ir.Operation, jaxlib: Jaxlib, pipeline: str) -> None:
    try:
        generic = jaxlib.transform(module, pipeline)
    except JaxlibError as error:
        raise _failure(module, error) from None
    result = parse_generic(generic, "jaxlib's result", module.context, allow_unregistered=False)
    for op in list(body_of(module).operations)[::-1]:
        op.erase()
    for op in list(result.body.operations):
        body_of(module).append(op.detach_from_parent())


def _failure(module: ir.Operation, error: JaxlibError) -> PassError:
    for op in ops_of_stablehlo(module):
        if error.place in (native.place_of(inner.location) for inner in ops_in(op)):
            return _not_legalized([op], f": {error.message}")
    return PassError(f"jaxlib cannot legalize the program: {error.message}", error.place)


def _not_legalized(ops: list[ir.OpView], why: str = "") -> PassError:
    names = ", nor ".join(dict.fromkeys(map(_title_of, ops)))
    error = refusal(ops[0], f"jaxlib cannot legalize {names}{why}")
    # Beside its place in the file, an op of JAX's has the Python line that it comes from.
    for place in dict.fromkeys(map(native.place_of, _parts_of(ops[0].location))):
        if place != error.place and split_place(place):
            error.notes += filter(
                None, [f"{place}: note: it comes from here", source_excerpt(place)]
            )
    return error


def _title_of(op: ir.OpView) -> str:
    target = op.attributes.get("call_target_name")
    return f"'{op.operation.name}'" + (f" of @{target.value}" if target else "")


def _parts_of(location: ir.Location) -> list[ir.Location]:
    while location.is_a_callsite():
        location = location.callee
    return list(location.locations) if location.is_a_fused() else []
