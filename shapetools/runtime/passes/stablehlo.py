"""Lowers StableHLO with jaxlib's passes, and with those of `patterns/stablehlo` around them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from mlir import ir
from mlir.dialects import func

from shapetools.bridge import native
from shapetools.errors import PassError
from shapetools.ir.diagnostics import source_excerpt, split_place
from shapetools.ir.dialects import open_dialects
from shapetools.ir.edits import body_of, is_inside, ops_in, refusal
from shapetools.ir.jaxlib import EXTRA, Jaxlib, JaxlibCrash, JaxlibError, find_jaxlib
from shapetools.ir.parser import parse_generic
from shapetools.passes.pipelines import run_pipeline

_DECOMPOSE = (
    "func.func(stablehlo-legalize-composite-to-call,chlo-legalize-to-stablehlo,"
    "stablehlo-legalize-deprecated-ops{fail-on-unused=false})"
)
_LEGALIZE = "stablehlo-legalize-to-linalg"
_SIMPLIFY = "cse,runtime-merge-checks,shape-canonicalize{warn=false},cse"
_MIN_FLOAT_WIDTH = 16
_CONSTANTS = {"stablehlo.constant", "chlo.constant", "arith.constant"}
_STAND_IN = "shapetools_weight_"
_PRODUCTS = ("stablehlo.convolution", "stablehlo.dot_general")


def legalize_stablehlo(module: ir.Operation, simplify: bool) -> None:
    found = ops_of_stablehlo(module)
    if not found or "stablehlo" not in open_dialects:  # A C++ plugin brings its own lowering.
        return
    jaxlib = find_jaxlib()
    if jaxlib is None:
        raise refusal(found[0], f"compiling '{found[0].operation.name}' {EXTRA}")
    with _weights_set_aside(module):
        _legalize(module, jaxlib, simplify)


@contextmanager
def _weights_set_aside(module: ir.Operation) -> Iterator[None]:
    """IR goes to jaxlib and back as text. A resource without contents stands for each weight."""
    weights: list[ir.Attribute] = []
    for op, value in _resources_in(module):
        if isinstance(value.type.element_type, ir.FloatType):
            text = f"dense_resource<{_STAND_IN}{len(weights)}> : {value.type}"
            op.attributes["value"] = ir.Attribute.parse(text)
            weights.append(value)
    yield
    for op, value in _resources_in(module):
        if found := re.match(rf"dense_resource<{_STAND_IN}(\d+)", str(value)):
            op.attributes["value"] = weights[int(found[1])]


def _resources_in(module: ir.Operation) -> list[tuple[ir.OpView, ir.Attribute]]:
    found = []
    for op in ops_in(module, _CONSTANTS):
        with suppress(ValueError, KeyError):  # The bindings do not downcast to this class.
            found.append((op, ir.DenseResourceElementsAttr(op.attributes["value"])))
    return found


def _legalize(module: ir.Operation, jaxlib: Jaxlib, simplify: bool) -> None:
    # For an input in generic form, this is also the first run of jaxlib's verifier.
    _transform(module, jaxlib, _DECOMPOSE)
    run_pipeline(module, "inline{default-pipeline=},symbol-dce")
    run_pipeline(module, "stablehlo-prepare,stablehlo-check-extents")
    if simplify:
        run_pipeline(module, _SIMPLIFY)
    _check_float_widths(module)
    # Only now, since the shape analysis cannot follow an extent through a saturating conversion.
    run_pipeline(module, "stablehlo-fix-element-types")
    _transform(module, jaxlib, _LEGALIZE)
    run_pipeline(module, "stablehlo-lower-shapes")
    if left := ops_of_stablehlo(module):
        raise _not_legalized(left)


def ops_of_stablehlo(module: ir.Operation) -> list[ir.OpView]:
    """The outermost ones only, and so not the ops in the body of a reduction."""
    found = []

    def note(op: ir.Operation) -> ir.WalkResult:
        if not op.name.startswith(("stablehlo.", "chlo.", "mhlo.", "sdy.")):
            return ir.WalkResult.ADVANCE
        found.append(op.opview)
        return ir.WalkResult.SKIP

    module.walk(note, ir.WalkOrder.PRE_ORDER)
    return found


def _check_float_widths(module: ir.Operation) -> None:
    """jaxlib legalizes arithmetic on `f8E4M3FN` and the like, but LLVM has no such types."""
    for op in ops_of_stablehlo(module):
        name = op.operation.name
        if name not in _PRODUCTS and not native.has_trait(op, "Elementwise"):
            continue
        for value in (*op.operands, *op.results):
            element = value.type.element_type
            if isinstance(element, ir.FloatType) and element.width < _MIN_FLOAT_WIDTH:
                reason = f"there is no arithmetic on floats of under {_MIN_FLOAT_WIDTH} bits"
                raise _refusal(op, f"cannot compile '{name}' on {element}: {reason}")


def _transform(module: ir.Operation, jaxlib: Jaxlib, pipeline: str) -> None:
    try:
        generic = jaxlib.transform(module, pipeline)
    except JaxlibCrash as crash:
        raise _blame_crash(module, jaxlib, pipeline, crash) from None
    except JaxlibError as error:
        raise _blame_diagnostic(module, error) from None
    result = parse_generic(generic, "jaxlib's result", module.context, allow_unregistered=False)
    for op in list(body_of(module).operations)[::-1]:
        op.erase()
    for op in list(result.body.operations):
        body_of(module).append(op.detach_from_parent())


def _blame_diagnostic(module: ir.Operation, error: JaxlibError) -> PassError:
    for op in ops_of_stablehlo(module):
        if error.place in (native.place_of(inner.location) for inner in ops_in(op)):
            return _not_legalized([op], f": {error.message}")
    return _unplaced(error)


def _blame_crash(
    module: ir.Operation, jaxlib: Jaxlib, pipeline: str, crash: JaxlibCrash
) -> PassError:
    """A crash has no location, so each kind of op is given to jaxlib alone."""
    tried = set()
    for op in ops_of_stablehlo(module):
        kind = (op.operation.name, *(value.type for value in (*op.operands, *op.results)))
        if kind in tried and not op.regions:
            continue
        tried.add(kind)
        try:
            jaxlib.transform(_module_with_only(op).operation, pipeline)
        except JaxlibCrash as own_crash:
            return _not_legalized([op], f": {own_crash.message}")
        except JaxlibError:
            continue  # A diagnostic is not the crash that is being looked for.
    return _unplaced(crash)


def _module_with_only(op: ir.OpView) -> ir.Module:
    """One function with a copy of `op`. Its arguments are the values that `op` uses."""
    used = (value for inner in ops_in(op) for value in inner.operands)
    inputs = list(dict.fromkeys(value for value in used if not is_inside(value, op)))
    module = ir.Module.create(op.location)
    with op.location, ir.InsertionPoint(module.body):
        function = func.FuncOp("main", ([value.type for value in inputs], op.results.types))
    with op.location, ir.InsertionPoint(function.add_entry_block()):
        copy = op.operation.clone()
        func.ReturnOp(copy.results)
    arguments = dict(zip(inputs, function.arguments, strict=True))
    for inner in ops_in(copy):
        for position, value in enumerate(inner.operands):
            inner.operands[position] = arguments.get(value, value)
    return module


def _unplaced(error: JaxlibError) -> PassError:
    return PassError(f"jaxlib cannot legalize the program: {error.message}", error.place)


def _not_legalized(ops: list[ir.OpView], why: str = "") -> PassError:
    names = ", nor ".join(dict.fromkeys(map(_title_of, ops)))
    return _refusal(ops[0], f"jaxlib cannot legalize {names}{why}")


def _refusal(op: ir.OpView, message: str) -> PassError:
    """With a note for the Python line that JAX has recorded in the op's location."""
    error = refusal(op, message)
    for place in dict.fromkeys(map(native.place_of, _parts_of(op.location))):
        if place != error.place and split_place(place):
            error.notes.append(f"{place}: note: it comes from here")
            if excerpt := source_excerpt(place):
                error.notes.append(excerpt)
    return error


def _title_of(op: ir.OpView) -> str:
    target = op.attributes.get("call_target_name")
    return f"'{op.operation.name}'" + (f" of @{target.value}" if target else "")


def _parts_of(location: ir.Location) -> list[ir.Location]:
    while location.is_a_callsite():
        location = location.callee
    return list(location.locations) if location.is_a_fused() else []
