"""Runs upstream passes that abort or fail on some valid ops, and names the op that is at fault."""

import functools
import re

from mlir import ir
from mlir.dialects import func

from shapetools.bridge import native
from shapetools.errors import PassError, ShapetoolsError
from shapetools.ir.edits import ops_in, refusal
from shapetools.passes.pipelines import run_pipeline
from shapetools.rewrite.queries import has_trait, producer
from shapetools.system.fork import Crash, in_a_fork


def run_or_refuse(module: ir.Operation, passes: str, dialect: str) -> None:
    """Does a dry run in a fork first. If the fork crashes, each op of `dialect` is tried alone."""
    ops = [op for op in ops_in(module) if op.operation.name.startswith(f"{dialect}.")]
    if (output := _crash_output(module, passes)) is not None:
        _refuse_the_fatal_op(ops, passes)
        raise refusal(module, f"upstream would crash in {passes}{_assertion_in(output)}")
    names = {native.place_of(op.location): op.operation.name for op in ops}
    try:
        run_pipeline(module, passes)
    except PassError as error:
        # The verifier names an op that the lowering has built, not the user's op.
        if error.place in names and f"'{names[error.place]}'" not in error.message:
            error.message = f"upstream cannot lower this '{names[error.place]}': {error.message}"
        raise


def _refuse_the_fatal_op(ops: list[ir.OpView], passes: str) -> None:
    tried = set()
    for op in ops:
        if not len(op.results) or op.regions or has_trait(op, "ConstantLike"):
            continue
        alone = _alone(op)
        text = str(alone)
        if text not in tried and (output := _crash_output(alone.operation, passes)) is not None:
            types = ", ".join(str(value.type) for value in op.operands)
            message = f"upstream would crash on '{op.operation.name}' of {types}"
            raise refusal(op, message + _assertion_in(output))
        tried.add(text)


def _crash_output(module: ir.Operation, passes: str) -> str | None:
    """What a dry run prints if it crashes, or else None."""
    try:
        in_a_fork(functools.partial(run_pipeline, module, passes))
    except Crash as crash:
        return crash.output
    except ShapetoolsError:
        pass  # The real run raises the same error.
    return None


def _assertion_in(output: str) -> str:
    found = re.search(r"Assertion .* failed|LLVM ERROR: .*", output)
    return f": {found[0]}" if found else ""


def _alone(op: ir.OpView) -> ir.Module:
    """A function of just `op` and its constants."""
    module = ir.Module.create(op.location)
    constants = {
        position: source
        for position, value in enumerate(op.operands)
        if (source := producer(value)) is not None and has_trait(source, "ConstantLike")
    }
    others = [position for position in range(len(op.operands)) if position not in constants]
    with ir.InsertionPoint(module.body), op.location:
        type = [op.operands[position].type for position in others], list(op.results.types)
        body = func.FuncOp("alone", type).add_entry_block()
        with ir.InsertionPoint(body):
            operands = {at: source.operation.clone().result for at, source in constants.items()}
            operands |= dict(zip(others, body.arguments, strict=True))
            copy = op.operation.clone()
            for position, value in operands.items():
                copy.operands[position] = value
            func.ReturnOp(list(copy.results))
    return module
