"""IR lives as long as a handle into it does, and no longer."""

import gc
import multiprocessing
import os
import sys
import weakref

import pytest
from mlir import ir
from mlir.dialects import arith
from mlir.passmanager import PassManager

from shapetools import (
    ConversionTarget,
    RewriteError,
    apply_partial_conversion,
    apply_patterns,
    conversion_pattern,
    parse,
    pattern,
    run_pipeline,
)
from shapetools.ir.contexts import new_context
from support.helpers import ADD, ops_in, run, succeeds

CONTEXT = new_context()


def function_of(module):
    return module.body.operations[0]


HANDLES = {
    "op": function_of,
    "region": lambda module: function_of(module).body,
    "block": lambda module: function_of(module).entry_block,
    "argument": lambda module: function_of(module).arguments[0],
    "result": lambda module: ops_in(module, "arith.addi")[0].result,
    "operands": lambda module: ops_in(module, "arith.addi")[0].operands,
    "attributes": lambda module: function_of(module).attributes,
    "use": lambda module: next(function_of(module).arguments[0].uses),
    "uses": lambda module: function_of(module).arguments[0].uses,
    "insertion point": lambda module: ir.InsertionPoint(function_of(module)),
    "detached user": lambda module: arith.AddIOp(
        *function_of(module).arguments, loc=module.operation.location
    ),
}


@pytest.mark.parametrize("handle_of", HANDLES.values(), ids=HANDLES)
def test_a_module_lives_exactly_as_long_as_a_handle(handle_of):
    module = parse(ADD, context=CONTEXT)
    alive, handle = weakref.ref(module), handle_of(module)
    del module
    assert alive() is not None and "arith.xori" in str(alive())
    del handle
    assert alive() is None


def test_a_handle_that_was_made_after_the_module_was_dropped():
    module = ir.Module.parse(ADD, CONTEXT)
    alive, op = weakref.ref(module), ops_in(module, "func.return")[0]
    del module
    for _ in range(3):
        op = op.operands[0].owner
    assert alive() is not None and op.name == "arith.muli"
    del op
    assert alive() is None


def test_nothing_keeps_a_context_once_its_handles_are_gone():
    gc.collect()
    before = ir.Context._get_live_count()
    for _ in range(3):
        function = function_of(parse(ADD))
        twin, op = function.entry_block.operations[3], function.entry_block.operations[3]
        op.erase()
    del function, twin, op
    parse(ADD)  # The death of a module ends any batch of erased ops.
    gc.collect()
    assert ir.Context._get_live_count() == before


def test_a_finished_driver_does_not_keep_the_module():
    module = parse(ADD, context=CONTEXT)
    alive = weakref.ref(module)
    apply_patterns(module, to_subtraction)
    del module
    assert alive() is None


@pattern(arith.AddIOp)
def to_subtraction(op, rewriter):
    return arith.subi(op.lhs, op.rhs)


def convert(module):
    target = ConversionTarget()
    target.add_illegal_op(arith.AddIOp)
    target.add_legal_op(arith.SubIOp)
    rule = conversion_pattern(arith.AddIOp)(lambda op, new, *_: arith.subi(new.lhs, new.rhs))
    apply_partial_conversion(module, target, [rule])


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda module: apply_patterns(module, to_subtraction),
        lambda module: run_pipeline(module, "apply-patterns", patterns=to_subtraction),
        convert,
    ],
)
def test_a_handle_to_an_op_that_a_rewrite_has_freed_raises(rewrite):
    module = parse(ADD, context=CONTEXT)
    _, product, sum, *_ = ops_in(module)
    rewrite(module)
    assert product.name == "arith.muli"
    with pytest.raises(RuntimeError, match="invalidated"):
        str(sum)


def test_a_constant_that_a_declining_call_has_cached():
    cache = []

    @pattern(arith.MulIOp, arith.AddIOp)
    def caches(op, rewriter):
        if cache:
            return arith.subi(op.lhs, cache[0])
        cache.append(arith.constant(op.result.type, 7))

    with pytest.raises(RewriteError, match="a handle is good for one call"):
        apply_patterns(parse(ADD, context=CONTEXT), caches)


def count_lines(text):
    module = parse(text, context=THREADED)
    run_pipeline(module, "func.func(cse)")
    return len(str(module).splitlines())


THREADED = ir.Context()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_threaded_context_works_in_a_fork():
    text = "".join(ADD.replace("@f", f"@f{number}") for number in range(20))
    expected = count_lines(text)
    process = multiprocessing.get_context("fork").Process(
        target=lambda: os._exit(count_lines(text) != expected), daemon=True
    )
    process.start()
    process.join(60)
    process.kill()
    assert process.exitcode == 0


def test_what_the_bindings_let_outlive_its_context():
    named = function_of(parse(ADD)).attributes[0]
    entry = ir.Attribute.parse("{a = 1}", ir.Context())[0]
    manager = PassManager.parse("any(cse)", ir.Context())
    gc.collect()
    survivors = ir.Context._get_live_count()
    assert (named.name, entry.name, str(manager)) == ("function_type", "a", "any(cse)")
    del named, entry, manager
    gc.collect()
    assert ir.Context._get_live_count() == survivors - 3


def test_a_context_keeps_its_thread_pool():
    pool = ir.ThreadPool()
    before = sys.getrefcount(pool)
    context = ir.Context(thread_pool=pool)
    assert sys.getrefcount(pool) == before + 1 and context


READS = f"""
import gc
from mlir import ir
from shapetools import parse

function = parse({ADD!r}).body.operations[0]
inner = ir.Operation.parse({ADD!r}, context=function.context).regions[0].blocks[0].operations[1]
block = function.entry_block
twin, argument = block.operations[2], block.add_argument(inner.result.type, inner.location)
for op in list(block.operations)[:0:-1]:
    op.erase()
block.erase_argument(2)
del op
gc.collect()
print(function.name, inner.lhs.owner.name, twin.name, twin.lhs.type, argument.type)
"""


def test_no_handle_reads_freed_memory():
    poisoned = {"MALLOC_PERTURB_": "165", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    printed = succeeds(run(sys.executable, "-c", READS, env={**os.environ, **poisoned}))
    assert printed == '"f" arith.muli arith.xori i32 i32\n'
