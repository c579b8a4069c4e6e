"""One test for each tie to the internals of MLIR 22, as docs/mlir-internals.md lists them.

Each uses as little else as it can, so that after an upgrade its failure names the tie.
"""

import ctypes
import io
import re
import sys

import pytest
from mlir import ir
from mlir.dialects import arith, shape
from mlir.passmanager import PassManager

import shapetools
from shapetools import (
    ConversionError,
    ConversionTarget,
    Dialect,
    Pure,
    RewriteError,
    TypeConverter,
    apply_partial_conversion,
    apply_patterns,
    conversion_pattern,
    debug_rewrites,
    fold,
    parse,
    pattern,
    run_pipeline,
)
from shapetools.bridge import native
from shapetools.upstream.guards import GuardRecord, OpGuards
from support.helpers import ROOT, names_in, ops_in, run, succeeds

CHAIN = """func.func @f(%x: i32) -> i32 {
  %product = arith.muli %x, %x : i32
  %sum = arith.addi %product, %x : i32
  return %sum : i32
}"""
ADDS_TWICE = """func.func @f(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %a = arith.addi %x, %one : i32
  %b = arith.addi %a, %one : i32
  return %b : i32
}"""


def target_without(*ops):
    target = ConversionTarget()
    target.add_legal_dialect("arith", "func")
    target.add_illegal_op(*ops)
    return target


def convert(module, *arguments, **options):
    apply_partial_conversion(module, *arguments, folding_mode="never", **options)


def converting(source, build):
    return conversion_pattern(source)(lambda op, new, *_: build(new.lhs, new.rhs))


def stock_trace(text):
    file = io.StringIO()
    with debug_rewrites(trace=True, file=file):
        run_pipeline(parse(text), "canonicalize")
    return file.getvalue()


def test_the_page_lists_every_file_and_every_test():
    page = (ROOT / "docs" / "mlir-internals.md").read_text()
    headers = {path.name for path in (ROOT / "shapetools" / "bridge" / "compat").glob("*.h")}
    assert set(re.findall(r"`(\w+\.h)`", page)) == headers
    tests = {name for name in globals() if name.startswith("test_")}
    assert set(re.findall(r"`(test_\w+)`", page)) == tests - {sys._getframe().f_code.co_name}


def test_type_ids():
    product = ops_in(parse(CHAIN), "arith.muli")[0]
    assert shapetools.has_trait(product, "Commutative")
    assert not shapetools.has_trait(product, "IsTerminator")
    assert shapetools.implements(product, "InferTypeOpInterface")


def test_a_running_pass_manager_is_seen():
    seen = []
    module = parse(CHAIN)
    module.context.attach_diagnostic_handler(
        lambda _: seen.append(native.may_reconfigure_contexts()) or True
    )
    script = """module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
        transform.debug.emit_remark_at %root, "inside" : !transform.any_op
        transform.yield
      }
    }"""
    with module.context:
        manager = PassManager.parse("builtin.module(transform-interpreter)")
        manager.run(ir.Module.parse(script).operation)
    assert seen == [False] and native.may_reconfigure_contexts()


def test_a_suspended_pass_manager_lets_a_context_be_reconfigured():
    def reconfigures(op):
        op.context.enable_multithreading(False)
        op.context.append_dialect_registry(ir.get_dialect_registry())
        run_pipeline(op, "canonicalize")

    shapetools.register_pass("compat-reconfigures", reconfigures)
    module = parse(ADDS_TWICE)
    run_pipeline(module, "compat-reconfigures")
    assert names_in(module).count("arith.addi") == 1


def test_debug_names_of_patterns():
    names = shapetools.upstream_patterns().names
    assert {"AddIAddConstant", "canonicalize<cf.br>"} <= set(names)
    assert all(re.fullmatch(r"\w+(<[\w.]+>)?", name) for name in names)


def test_actions_of_the_greedy_driver():
    assert "[1] AddIAddConstant on 'arith.addi'" in stock_trace(ADDS_TWICE)


def test_the_action_of_a_conversion():
    """A guard cannot be asked about half-converted IR, so its rule is skipped there."""
    asked = []
    module = parse(CHAIN)
    with module.context:
        manager = PassManager.parse("builtin.module(convert-arith-to-llvm)")
    record = GuardRecord(None, lambda op: bool(asked.append(op.name)), "reason")
    table = native.GuardTable(lambda _: OpGuards([record], {}))
    with native.Enforcement(table, asked.append):
        native.hook_guards(module.context)
        manager.run(module.operation)
        assert "llvm.mul" in names_in(module) and not asked
        run_pipeline(parse(CHAIN, context=module.context), "canonicalize")
    assert asked


def test_a_stock_driver_can_be_listened_to():
    """In large IR, a trace shows only what the listener was notified of."""
    padding = "func.call @g() : () -> ()\n" * 2000
    text = "func.func private @g()\n" + ADDS_TWICE.replace("{\n", "{\n" + padding, 1)
    assert re.search(r"^\+ %\w+ = arith.addi %arg0, %c2_i32", stock_trace(text), re.M)


def test_equal_bytes_are_equal_properties():
    """The fast path must verify the second op, which differs from the first only there."""
    rules = shapetools.load_pdl("""
      Pattern {
        let root = op<arith.muli>(a: Value, b: Value) {new = value: Attr} -> (type: Type);
        replace root with op<arith.constant> {value = value} -> (type);
      }""")
    text = CHAIN.replace("%x, %x", "%x, %x {new = 1 : i32}").replace(
        "addi %product, %x", "muli %product, %x {new = 1 : i8}"
    )
    with pytest.raises(RewriteError, match="does not verify"):
        apply_patterns(parse(text), rules, fold=False)


def test_the_verifier_of_affine_looks_at_producers():
    text = """func.func @f(%m: memref<4xi8>, %p: memref<index>) {
      affine.for %i = 0 to 4 {
        %at = PRODUCER
        %v = affine.load %m[%at] : memref<4xi8>
      }
      return
    }"""
    parse(text.replace("PRODUCER", "arith.constant 0 : index"))
    with pytest.raises(shapetools.ParseError, match="cannot be used as a dimension"):
        parse(text.replace("PRODUCER", "memref.load %p[] : memref<index>"))


def test_the_shape_dialects_materializer_is_not_asked_for_what_aborts_it():
    @fold(shape.RankOp)
    def gives_a_string(op, constants):
        return ir.StringAttr.get("two")

    text = """func.func @f(%s: !shape.shape) -> !shape.size {
      %r = shape.rank %s : !shape.shape -> !shape.size
      return %r : !shape.size
    }"""
    with pytest.raises(RewriteError, match="the folded attribute is"):
        apply_patterns(parse(text), gives_a_string)


def widening():
    types = TypeConverter()
    types.add_conversion(lambda type: ir.Type.parse(str(type).replace("i32", "i64")))
    return types


def test_pending_casts_are_marked_with_their_kind():
    types = widening()
    types.add_target_materialization(lambda wanted, values: arith.extsi(wanted[0], values[0]))
    types.add_source_materialization(lambda wanted, values: arith.trunci(wanted, values[0]))
    module = parse(CHAIN)
    rule = converting(arith.MulIOp, arith.subi)
    convert(module, target_without(arith.MulIOp), rule, types)
    assert names_in(module)[-5:-1] == ["arith.extsi", "arith.subi", "arith.trunci", "arith.addi"]


def test_values_are_remapped_through_a_pattern():
    seen = []

    @conversion_pattern(arith.AddIOp)
    def looks_up(op, new, types, rewriter):
        seen.extend(value.owner.name for value in rewriter.converted([op.lhs])[0])
        return new.lhs

    rules = [converting(arith.MulIOp, arith.subi), looks_up]
    convert(parse(CHAIN), target_without(arith.MulIOp, arith.AddIOp), rules)
    assert seen == ["arith.subi"]


@pytest.mark.parametrize("allow_rollback", [True, False])
def test_a_conversion_can_be_aborted(allow_rollback):
    calls = []

    @conversion_pattern(arith.MulIOp, arith.AddIOp)
    def raises(op, *_):
        calls.append(op.name)
        raise ValueError

    module, target = parse(CHAIN), target_without(arith.MulIOp, arith.AddIOp)
    with pytest.raises(ConversionError, match="ValueError"):
        convert(module, target, raises, allow_rollback=allow_rollback)
    assert calls == ["arith.muli"] and str(module) == str(parse(CHAIN))


def test_the_driver_lists_the_ops_before_it_legalizes_them():
    asked = []
    target = ConversionTarget()
    target.add_dynamically_legal_dialect("arith", lambda op: asked.append(op.name) or True)
    convert(parse(CHAIN), target)
    assert asked == ["arith.muli", "arith.addi"]


def test_a_replaced_op_is_told_from_a_live_one():
    @conversion_pattern(arith.AddIOp)
    def edits_its_producer(op, new, types, rewriter):
        with rewriter.modify(op.lhs.owner):
            pass
        return new.lhs

    convert(parse(CHAIN), target_without(arith.AddIOp), edits_its_producer)
    rules = [converting(arith.MulIOp, arith.subi), edits_its_producer]
    with pytest.raises(ConversionError, match="an earlier pattern converted it"):
        convert(parse(CHAIN), target_without(arith.MulIOp, arith.AddIOp), rules)


def test_a_pattern_that_is_rolled_back_ends_twice():
    """If the log lost count of the ends, it would not know the chain of causes."""
    rules = [converting(arith.MulIOp, arith.subi), converting(arith.SubIOp, arith.ori)]
    target = target_without(arith.MulIOp, arith.SubIOp, arith.OrIOp)
    with pytest.raises(ConversionError, match=r"(?s)'arith.muli'.*'arith.subi'.*'arith.ori'"):
        convert(parse(CHAIN), target, rules)


class Tied(Dialect, name="tied"):
    pass


class PureOp(Tied.Operation, name="pure", traits=[Pure]):
    def verify_invariants(self):
        return "wrong" not in self.attributes


def test_hooks_on_an_ops_implementation():
    Tied.load()
    with pytest.raises(shapetools.ParseError, match="verify_invariants"):
        parse('"tied.pure"() {wrong} : () -> ()')


def test_an_open_dialect():
    Tied.load()
    module = parse('%a = "tied.pure"() : () -> !tied.type\n%b = "tied.other"() : () -> i1')
    run_pipeline(module, "cse")
    assert "tied.pure" not in str(module) and '"tied.other"()' in str(module)


def test_handles_of_the_bindings_are_made_and_reused():
    seen = []

    @pattern(arith.MulIOp, arith.AddIOp)
    def looks(op, rewriter):
        point = ir.InsertionPoint.current.ref_operation
        seen.append((type(op), point == op.operation, ir.Location.current.start_line))

    apply_patterns(parse(CHAIN), looks, walk=True)
    assert seen == [(arith.MulIOp, True, 2), (arith.AddIOp, True, 3)]


def test_live_handles_are_found():
    """Only the table of instances shows that `op` still needs its module."""
    script = f"""import shapetools
op = shapetools.parse({CHAIN!r}).body.operations[0].entry_block.operations[0]
print(op.name)"""
    done = run(sys.executable, "-c", script, env={"MALLOC_PERTURB_": "165"})
    assert succeeds(done) == "arith.muli\n"


def test_another_llvms_table_of_libcalls_is_not_used(tmp_path):
    table = "_ZN4llvm5RTLIB19RuntimeLibcallsInfo34RuntimeLibcallImplNameTableStorageE"
    assert hasattr(ctypes.CDLL(native.__file__), table)
    source = f'inline const char other[65536] asm("{table}") = "wrong"; auto *use = other;'
    library = tmp_path / "libother.so"
    succeeds(
        run("g++", "-std=c++17", "-shared", "-fPIC", "-xc++", "-", "-o", library, stdin=source)
    )
    sine = "func.func @main(%x: f64) -> f64 { %r = math.sin %x : f64 return %r : f64 }"
    script = f"""import ctypes
ctypes.CDLL({str(library)!r})
import shapetools
print(round(shapetools.compile({sine!r})(1.0), 6))"""
    assert succeeds(run(sys.executable, "-c", script)) == "0.841471\n"
