"""Each of these calls aborts, reads freed memory or truncates in the bindings alone."""

import io
import threading

import numpy as np
import pytest
from mlir import ir, rewrite
from mlir.dialects import arith, func, linalg, memref, scf, shape, tensor, tosa, vector
from mlir.passmanager import PassManager

from shapetools import (
    PassError,
    RewriteError,
    UsageError,
    apply_patterns,
    parse,
    pattern,
    register_pass,
    run_pipeline,
)
from shapetools.ir.contexts import new_context
from support.helpers import ADD, names_in, ops_in

TEXT = """func.func @f(%x: i32, %c: i1, %t: tensor<?x4xf32>, %i: index, %s: tensor<2xindex>)
    -> i32 {
  %sum = arith.addi %x, %x : i32
  %dead = arith.muli %sum, %sum : i32
  %r = scf.if %c -> i32 {
    %inner = arith.subi %sum, %x : i32
    scf.yield %inner : i32
  } else {
    scf.yield %x : i32
  }
  cf.br ^exit(%r : i32)
^exit(%z: i32):
  return %z : i32
}
func.func private @g()"""
CONTEXT, OTHER = new_context(), new_context()


@pytest.fixture
def names():
    """What the slips below are written in. `alien` is of another context."""
    with CONTEXT, ir.Location.unknown():
        module, alien = parse(TEXT), parse(TEXT, context=OTHER)
        f, g = module.body.operations
        block = f.regions[0].blocks[0]
        add, dead, branching, br = block.operations
        inner = branching.regions[0].blocks[0].operations[0]
        x, c, t, i, s = block.arguments
        i32, f32, T, A = x.type, ir.F32Type.get(), ir.Type.parse, ir.Attribute.parse
        d0, s0 = ir.AffineExpr.get_dim(0), ir.AffineExpr.get_symbol(0)
        alien_f = alien.body.operations[0]
        alien_x, alien_unit = alien_f.arguments[0], ir.UnitAttr.get(OTHER)
        alien_d0, alien_place = ir.AffineExpr.get_dim(0, OTHER), ir.Location.unknown(OTHER)
        modules = {one.__name__.split(".")[-1]: one for one in _MODULES}
        yield {**locals(), **modules, "np": np, "PassManager": PassManager, "OTHER": OTHER}


_MODULES = (ir, io, rewrite, arith, func, memref, scf, shape, tensor, tosa, vector)
SLIPS = {
    "out of range": """
        t.type.get_dim_size(-1)
        t.type.get_dim_size(dim=2)
        t.type.is_dynamic_dim(2)
        t.type.is_static_dim(-1)
        T("tuple<i32>").get_type(1)
        A("[1, 2]")[-1]
        A("array<i1: true>")[-1]
        A("array<i8: 1>")[-1]
        A("array<i16: 1>")[-1]
        A("array<i32: 1>")[-1]
        A("array<i64: 1>")[-2]
        A("array<f32: 1.0>")[-1]
        A("array<f64: 1.0>")[-1]
        add.operands[2] = x
        br.successors[1] = block
        block.erase_argument(5)
        ir.AffineExpr.get_dim(-1)
        ir.AffineExpr.get_symbol(-1)
        ir.AffineDimExpr.get(-1)
        ir.AffineSymbolExpr.get(-1)
        ir.AffineMap.get_identity(-1)
        ir.IntegerSet.get_empty(-1, 0)
        ir.IntegerSet.get_empty(1, 0).get_replaced([d0], [], -1, 0)
        d0.shift_dims(1, 1, 2**31)
        d0.shift_symbols(1, 1, 2**31)
        tosa.concat([t], 2)
        tosa.reduce_sum(t, -1)""",
    "the expressions need": """
        ir.AffineMap.get(0, 0, [d0])
        ir.AffineMap.get(1, 0, [d0 + s0])
        ir.AffineMap.get_identity(1).replace(d0, s0, 1, 0)
        ir.IntegerSet.get(0, 0, [d0], [True])
        ir.AffineExpr.simplify_affine_expr(d0 + s0, 1, 0)""",
    "cannot give 2 results": "ir.AffineMap.get_minor_identity(1, 2)",
    "cannot be empty": """
        ir.AffineMap.get_permutation([])
        add.attributes[""] = A("unit")
        ir.DictAttr.get({"": A("unit")})
        ir.Operation.create("arith.addi", [i32], [x, x], {"": A("unit")})""",
    "cannot have 0 results": """
        ir.AffineMap.get_identity(2).get_major_submap(0)
        ir.AffineMap.get_identity(2).get_minor_submap(0)""",
    "maps differ": "ir.AffineMap.compress_unused_symbols("
    "[ir.AffineMap.get_identity(n) for n in (1, 2)], x.context)",
    "does not fit in": """
        arith.constant(i32, 2**32 + 5)
        arith.constant(i32, -(2**31) - 1)
        arith.constant(c.type, 2)
        arith.constant(i.type, 2**64)
        ir.IntegerAttr.get(T("ui8"), -1)
        ir.IntegerAttr.get(type=T("si8"), value=np.int64(128))
        ir.IntegerAttr.get(T("i128"), 2**20000)
        ir.FloatAttr.get(T("f4E2M1FN"), float("nan"))
        ir.FloatAttr.get_unchecked(T("f8E8M0FNU"), -1.0)""",
    "an int makes no attribute": """
        arith.constant(f32, 2)
        arith.constant(T("tensor<4xi32>"), 2)""",
    "at most 16777215 bits": """
        ir.IntegerType.get(2**24)
        ir.IntegerType.get_signless(2**24)
        ir.IntegerType.get_signed(2**24)
        ir.IntegerType.get_unsigned(width=2**24)""",
    "Invalid (type|attribute)": """
        ir.RankedTensorType.get_unchecked([-2], f32)
        ir.UnrankedTensorType.get_unchecked(T("none"))
        ir.VectorType.get_unchecked([0], f32)
        ir.MemRefType.get_unchecked([-2], f32)
        ir.UnrankedMemRefType.get_unchecked(T("none"), None)
        ir.FloatAttr.get_unchecked(i32, 1.0)""",
    "no layout": 'ir.MemRefType.get([2], f32, A("1"))',
    "do not make a": 'ir.DenseElementsAttr.get([A("1 : i32")] * 3, T("tensor<2xi32>"))',
    "dynamic type": 'ir.DenseElementsAttr.get(np.zeros(4, "f4"), type=t.type)',
    "not static": "ir.DenseElementsAttr.get(np.zeros(1), shape=[-1])",
    "no number": 'ir.DenseElementsAttr.get([A("unit")])',
    "cannot hold": 'ir.DenseElementsAttr.get(np.zeros(1), type=T("!shape.size"))',
    "would be read as i32": 'ir.DenseElementsAttr.get(np.array(5), type=T("tensor<2xi32>"))',
    "alignment": 'ir.DenseResourceElementsAttr.get_from_buffer(np.zeros(2), "r", s.type, 3)',
    "no name of a dialect": 'ir.OpaqueType.get("", "")',
    "is unknown": 'ir.OpaqueAttr.get("nowhere", b"", i32)',
    "is no (file |callsite |name )?location": """
        ir.Location.unknown().filename
        ir.Location.unknown().start_line
        ir.Location.unknown().start_col
        ir.Location.unknown().end_line
        ir.Location.unknown().end_col
        add.location.callee
        add.location.caller
        add.location.name_str
        add.location.child_loc
        ir.Location.from_attr(A("unit"))""",
    "does not verify: .* operand #0": """
        shape.shape_of(i)
        tensor.extract(x, [])
        memref.load(t, [i, i])
        vector.extract(x, [], [0])
        shape.ShapeOfOp.build_generic(operands=[i])
        ir.Operation.create("shape.shape_of", operands=[i], infer_type=True)""",
    "a size with a shape": "shape.meet(i, s)",
    "dialect is not loaded": 'ir.Operation.create("nowhere.op")',
    "takes no successors": 'ir.Operation.create("arith.addi", successors=[block])',
    "another context": """
        arith.addi(x, alien_x)
        arith.extsi(ir.IntegerType.get_signless(64, OTHER), x)
        ir.Operation.create("arith.addi", [i32], [x, x], {"tag": alien_unit})
        arith.addi(x, x, ip=ir.InsertionPoint(alien_f))
        add.attributes["tag"] = alien_unit
        add.operands[0] = alien_x
        add.location = alien_place
        add.result.set_type(alien_x.type)
        add.operation.replace_uses_of_with(x, alien_x)
        add.clone(ir.InsertionPoint(alien_f))
        x.set_type(alien_x.type)
        x.set_location(alien_place)
        x.replace_all_uses_with(alien_x)
        x.replace_all_uses_except(alien_x, add.operation)
        g.move_before(alien_f)
        g.move_after(alien_f)
        alien.body.append(g)
        ir.InsertionPoint(alien_f).insert(g.clone(False))
        ir.SymbolTable(alien.operation).insert(g.clone(False))
        block.append_to(alien_f.body)
        block.add_argument(alien_x.type, add.location)
        block.create_before(alien_x.type)
        block.create_after(alien_x.type)
        ir.Block.create_at_start(g.body, [alien_x.type])
        g.body.blocks.append(alien_x.type)
        ir.ArrayAttr.get([alien_unit])
        A("[]") + [alien_unit]
        ir.DictAttr.get({"tag": alien_unit})
        ir.TupleType.get_tuple([alien_x.type])
        ir.FunctionType.get([], [alien_x.type])
        ir.RankedTensorType.get([2], f32, alien_unit)
        ir.MemRefType.get([2], f32, None, ir.Attribute.parse("1", OTHER))
        ir.Location.fused([add.location, alien_place])
        ir.Location.callsite(add.location, [alien_place])
        ir.Location.name("n", alien_place)
        ir.AffineMap.get(1, 0, [alien_d0])
        d0 + alien_d0
        d0 * alien_d0
        ir.AffineExpr.get_floor_div(d0, alien_d0)
        PassManager.parse("any(cse)", OTHER).run(module.operation)""",
    "still used by": """
        add.erase()
        block.erase_argument(0)""",
    "top-level": """
        module.operation.erase()
        module.operation.detach_from_parent()
        module.operation.block
        ir.InsertionPoint(module.operation)
        ir.InsertionPoint.after(module.operation)
        ir.Module.create().body.append(module.operation)""",
    "is in no block": "g.move_before(module.operation)",
    "into itself": """
        branching.move_before(inner)
        block.append(f)
        block.append_to(branching.regions[0])""",
    "with itself": "x.replace_all_uses_with(x)",
    "different blocks": "add.is_before_in_block(inner)",
    "outer values": "branching.write_bytecode(io.BytesIO())",
    "no symbol of this table": "ir.SymbolTable(module.operation).erase(dead)",
    "detach it first": "ir.SymbolTable(ir.Module.create().operation).insert(g)",
    "defined twice": """
        twins = ir.Module.create(); [g.clone(ir.InsertionPoint(twins.body)) for _ in "ab"]; \
ir.SymbolTable(twins.operation)""",
}
AFTER_ERASING = {
    "has been erased": """
        dead.erase()
        twin.erase()
        twin.clone()
        twin.move_before(add)
        twin.attributes["tag"] = A("unit")
        arith.addi(result, x)
        arith.addi(x, twin)
        x.replace_all_uses_with(twin.result)
        arith.addi(x, x, ip=point)
        str(result)
        result.type
        result.uses
        result.location
        result.result_number
        result.get_name()
        table["g"]
        arith.index_cast(i32, i)""",
    "invalidated": """
        results[0]
        list(operands)""",
    "older than an edit": "arguments[4]",
    "make a list": """
        next(ops)
        next(uses)""",
}


def cases(table):
    return [
        pytest.param(line.strip(), message, id=line.strip()[:70])
        for message, lines in table.items()
        for line in lines.strip().splitlines()
    ]


@pytest.mark.parametrize(("slip", "message"), cases(SLIPS))
def test_a_slip_raises_and_changes_nothing(slip, message, names):
    before = str(names["module"]), str(names["alien"])
    with pytest.raises((UsageError, IndexError, ir.MLIRError), match=message):
        exec(slip, names)
    assert (str(names["module"]), str(names["alien"])) == before


KEEP_AND_ERASE = """
twin, result, results, operands = block.operations[1], dead.result, dead.results, dead.operands
point, table, arguments = ir.InsertionPoint(twin), ir.SymbolTable(module.operation), block.arguments
ops, uses = iter(block), add.result.uses
next(ops), next(uses)
dead.erase(), g.erase(), block.erase_argument(3)
"""


@pytest.mark.parametrize(("slip", "message"), cases(AFTER_ERASING))
def test_a_handle_to_what_was_erased(slip, message, names):
    exec(KEEP_AND_ERASE, names)
    with pytest.raises((UsageError, RuntimeError, KeyError), match=message):
        exec(slip, names)


def test_a_guarded_function_keeps_its_help():
    assert "get_dim_size(self, dim: int)" in ir.ShapedType.get_dim_size.__doc__


@pytest.mark.parametrize(
    "call", ['t.type.get_dim_size("0")', "ir.IntegerAttr.get(1, 1)", "add.erase(1)", "add.walk()"]
)
def test_the_bindings_still_word_a_wrong_class_of_argument(call, names):
    with pytest.raises(TypeError, match="incompatible function arguments"):
        exec(call, names)


@pytest.mark.parametrize(
    ("type", "number", "read"),
    [
        ("i8", 255, -1),
        ("i8", -128, -128),
        ("i64", 2**64 - 1, -1),
        ("ui64", 2**64 - 1, 2**64 - 1),
        ("i128", -1, -1),
        ("i128", 2**127 - 1, 2**127 - 1),
        ("si200", -(2**199), -(2**199)),
        pytest.param("ui20000", 2**19999, 2**19999, id="ui20000"),
    ],
)
def test_integers_of_any_width(type, number, read):
    attribute = ir.IntegerAttr.get(ir.Type.parse(type, CONTEXT), number)
    assert attribute.value == int(attribute) == read


def test_valid_edits_work_as_before(names):
    edits = """
table = ir.SymbolTable(module.operation)
table.insert(g.clone(False))
del table["g"]
early = arith.SubIOp(x, x)
add.result.replace_all_uses_with(early.result)
ir.InsertionPoint(add).insert(early)
add.erase()
block.append(br.detach_from_parent())
"""
    exec(edits, names)
    assert names["module"].operation.verify() and "@g_0" in str(names["module"])
    assert names_in(names["module"])[:2] == ["arith.subi", "arith.muli"]


@pytest.mark.parametrize("order", list(ir.WalkOrder))
def test_a_walk_goes_on_past_erased_ops(order, names):
    seen = []

    def visit(op):
        seen.append(op.name)
        if op.name == "arith.addi":
            names["dead"].erase()
        elif op.name == "scf.if":
            op.result.replace_all_uses_with(names["x"])
            op.erase()
        return ir.WalkResult.ADVANCE

    names["f"].walk(visit, order)
    assert "arith.muli" not in seen and "func.return" in seen
    assert ("arith.subi" in seen) == (order == ir.WalkOrder.POST_ORDER)
    assert names_in(names["module"]) == ["arith.addi", "cf.br", "func.return"]


IN_A_PATTERN = {
    "erased behind the rewriter's back": """
        op.erase()
        user.erase()
        user.detach_from_parent()
        op.parent.erase()""",
    "behind the rewriter's back": """
        op.rhs.replace_all_uses_with(op.result)
        op.rhs.replace_all_uses_except(op.lhs, op.operation)
        user.operands[1] = op.rhs
        user.result.set_type(ir.F32Type.get())
        user.operation.replace_uses_of_with(op.result, op.rhs)
        user.move_before(op)""",
    "cannot run a pipeline or a driver": """
        PassManager.parse("any(cse)").run(op.parent)
        rewrite.apply_patterns_and_fold_greedily(op.parent, rewrite.RewritePatternSet().freeze())
        rewrite.walk_and_apply_patterns(op.parent, rewrite.RewritePatternSet().freeze())""",
}


@pytest.mark.parametrize(("slip", "message"), cases(IN_A_PATTERN))
def test_a_pattern_cannot_go_past_the_rewriter(slip, message):
    @pattern(arith.AddIOp)
    def slips(op, rewriter):
        exec(slip, globals(), {"op": op, "user": next(op.result.uses).owner})

    module = parse(ADD, context=CONTEXT)
    before = str(module)
    with pytest.raises(RewriteError, match=f"pattern 'slips'.*{message}"):
        apply_patterns(module, slips)
    assert str(module) == before


@pytest.mark.parametrize("is_known", [False, True])
def test_a_pattern_may_erase_and_edit_what_it_has_built(is_known):
    @pattern(arith.AddIOp)
    def second_thoughts(op, rewriter):
        first = arith.AndIOp(op.lhs, op.rhs)
        if is_known:
            rewriter.move(first, rewriter.before(op))
        second = arith.SubIOp(first.result, op.rhs)
        second.operands[0] = op.lhs
        first.erase()
        return second

    module = parse(ADD, context=CONTEXT)
    apply_patterns(module, second_thoughts)
    assert names_in(module) == ["arith.muli", "arith.subi", "arith.xori", "func.return"]


@register_pass("test-erases-itself", on="func.func")
def erases_itself(op):
    op.erase()


@register_pass("test-detaches-the-module", on="func.func")
def detaches_the_module(op):
    op.parent.detach_from_parent()


@register_pass("test-builds-nowhere", on="func.func")
def builds_nowhere(op):
    for old in ops_in(op)[:2]:
        old.result.replace_all_uses_with(arith.subi(old.lhs, old.rhs))
        old.erase()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("test-erases-itself", "may not erase the op that it runs on"),
        ("test-detaches-the-module", "may not detach the op that it runs on, nor one around"),
        ("test-builds-nowhere", "'arith.subi' .* is used by 'arith.addi' .* but is in no block"),
    ],
)
def test_a_slip_of_a_pass(name, message):
    with pytest.raises(PassError, match=f"pass '{name}'.*{message}"):
        run_pipeline(parse(ADD, context=CONTEXT), f"func.func({name})")


def test_a_second_thread_cannot_start_a_driver_on_the_same_module():
    module, errors = parse(ADD, context=CONTEXT), []

    def second():
        try:
            apply_patterns(module)
        except UsageError as error:
            errors.append(str(error))

    @pattern(arith.AddIOp)
    def waits(op, rewriter):
        thread = threading.Thread(target=second)
        thread.start()
        thread.join()

    apply_patterns(module, waits)
    assert errors == ["another thread is rewriting this IR"]


def tensors_of(element, count):
    types = ", ".join(f"%x{at}: tensor<4x4x{element}>" for at in range(count))
    module = parse(f"func.func @f({types}) {{ return }}")
    block = module.body.operations[0].entry_block
    return module.context, ir.InsertionPoint.at_block_begin(block), list(block.arguments)


@pytest.mark.parametrize(
    ("element", "build"),
    [
        ("i32", lambda x: linalg.exp(x, outs=[x])),
        ("index", lambda x: linalg.matmul(x, x, outs=[x])),
        ("f32", lambda x: linalg.matmul(x, outs=[x])),
        ("f32", lambda x: linalg.matmul(x, x, x, outs=[x])),
        ("i1", lambda x: linalg.elementwise(x, x, outs=[x], kind=linalg.ElementwiseKind.sub)),
        ("f32", lambda x: linalg.fill_builtin_region(arith.AddFOp(x, x))),
        ("f32", lambda x: tensor.ConcatOp(x.type, -1, [x, x])),
        ("f32", lambda x: tensor.CollapseShapeOp(x.type, x, [[0, -1]])),
    ],
)
def test_a_builder_that_would_abort_raises(element, build):
    context, point, (x,) = tensors_of(element, 1)
    with context, point, ir.Location.unknown():
        with pytest.raises(UsageError):
            build(x)
        if element == "f32":
            assert linalg.matmul(x, x, outs=[x]).owner.verify()


@pytest.mark.parametrize(
    ("dtype", "type", "is_read"),
    [
        ("int32", "i64", False),
        ("int32", "i8", False),
        ("int8", "i4", False),
        ("float16", "bf16", False),
        ("float32", "i32", False),
        ("float64", "f32", False),
        ("int32", "i32", True),
        ("int64", "index", True),
        ("uint16", "bf16", True),
        ("float16", "f16", True),
        ("int32", "tensor<8xi8>", True),
    ],
)
def test_an_array_is_not_silently_read_as_another_type(dtype, type, is_read):
    array = np.array([100, 1], dtype)
    with parse("").context, ir.Location.unknown():
        if is_read:
            assert ir.DenseElementsAttr.get(array, type=ir.Type.parse(type))
        else:
            with pytest.raises(UsageError):
                ir.DenseElementsAttr.get(array, type=ir.Type.parse(type))


def test_dense_strings_need_a_type():
    with parse("").context, pytest.raises(UsageError, match="need a `type`"):
        ir.DenseElementsAttr.get([ir.StringAttr.get("a")])
