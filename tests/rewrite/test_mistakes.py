"""Each ordinary mistake is an error that says where, and leaves the IR as it was."""

import os
import pickle
import signal

import pytest
from mlir import ir
from mlir.dialects import arith, func, scf

from shapetools import (
    RewriteError,
    ShapetoolsError,
    UsageError,
    apply_patterns,
    parse,
    pattern,
    run_pipeline,
)
from support.helpers import ADD, names_in

MISTAKES = []


def mistake(message):
    def register(function):
        MISTAKES.append(
            pytest.param(pattern(arith.AddIOp)(function), message, id=function.__name__)
        )

    return register


def user_of(op):
    return next(op.result.uses).owner


@mistake("the replacement has 2 value.s., but 'arith.addi' has 1")
def too_many_values(op, rewriter):
    return [op.lhs, op.rhs]


@mistake("the replacement has 0 value")
def too_few_values(op, rewriter):
    return []


@mistake("the replacement is i64, but result 0 of 'arith.addi' is i32")
def wrong_type(op, rewriter):
    return arith.constant(ir.IntegerType.get_signless(64), 1)


@mistake("but got bool")
def returns_true(op, rewriter):
    return True


@mistake("expected a value, but got None")
def returns_none_in_a_list(op, rewriter):
    return [None]


@mistake("replaced with itself")
def returns_the_op(op, rewriter):
    return op


@mistake("replaced with itself")
def returns_its_result(op, rewriter):
    return op.result


@mistake("does not dominate")
def returns_a_later_value(op, rewriter):
    return user_of(op).result


@mistake("does not dominate its use by 'arith.xori'")
def builds_after_the_user(op, rewriter):
    with rewriter.after(user_of(op)):
        return arith.subi(op.lhs, op.rhs)


@mistake("does not dominate its use by 'arith.xori'")
def builds_after_the_user_by_itself(op, rewriter):
    with ir.InsertionPoint.after(user_of(op)):
        return arith.subi(op.lhs, op.rhs)


@mistake("uses the result that it replaces")
def builds_on_the_result(op, rewriter):
    return arith.subi(op.result, op.rhs)


@mistake("operand 0 of 'arith.subi' .* does not dominate it")
def builds_on_a_later_value(op, rewriter):
    return arith.subi(arith.subi(user_of(op).result, op.rhs), op.rhs)


@mistake("'arith.addi' .* is erased, but still used by 'arith.xori'")
def erases_a_used_op(op, rewriter):
    rewriter.erase(op)


@mistake("'arith.muli' .* is erased, but still used by 'arith.subi'")
def erases_an_op_that_the_new_one_uses(op, rewriter):
    rewriter.erase(op.lhs.owner)
    return arith.subi(op.lhs, op.rhs)


@mistake("replaced or erased twice")
def replaces_twice(op, rewriter):
    rewriter.replace(op, op.lhs)
    rewriter.replace(op, op.rhs)


@mistake("replaced or erased twice")
def replaces_and_returns(op, rewriter):
    rewriter.replace(op, op.lhs)
    return op.rhs


@mistake("replaced or erased twice")
def erases_twice(op, rewriter):
    rewriter.erase(op.lhs.owner)
    rewriter.erase(op.lhs.owner)


@mistake("the replacement is a value of 'arith.muli' .*, which is erased")
def returns_a_value_of_an_erased_op(op, rewriter):
    rewriter.erase(op.lhs.owner)
    return op.lhs


@mistake("declined .* after changing or moving an op")
def declines_after_an_edit(op, rewriter):
    with rewriter.modify(op):
        op.operands[0] = arith.subi(op.rhs, op.rhs)
        op.attributes["seen"] = ir.UnitAttr.get()
        op.overflowFlags = ir.Attribute.parse("#arith.overflow<nsw>")
    return rewriter.decline("too late")


@mistake("declined .* after changing or moving an op")
def declines_after_a_move(op, rewriter):
    rewriter.move(op, rewriter.before(op.lhs.owner))
    return rewriter.decline("too late")


@mistake("write `return rewriter.decline")
def forgets_to_return_the_decline(op, rewriter):
    rewriter.decline("not this one")
    return op.lhs


@mistake("behind the rewriter's back")
def edits_without_modify(op, rewriter):
    op.operands[0] = arith.subi(op.rhs, op.rhs)


@mistake("erased behind the rewriter's back")
def detaches_the_op(op, rewriter):
    op.operation.detach_from_parent()


@mistake("the replacement is a value of 'arith.muli' .*, which is erased")
def returns_a_value_of_a_replaced_op(op, rewriter):
    rewriter.replace(op.lhs.owner, op.rhs)
    return op.lhs


@mistake("the changed 'func.func' does not verify")
def changes_arguments_but_not_the_signature(op, rewriter):
    block = op.operation.block
    with rewriter.modify(block.owner):
        block.arguments[0].set_type(ir.IndexType.get())
        rewriter.set_operands(op, [op.lhs, block.add_argument(op.result.type, op.location)])


@mistake("next to the top-level 'builtin.module'")
def builds_next_to_the_module(op, rewriter):
    rewriter.after(op.operation.parent.parent)


@mistake("got BlockArgument; use rewriter.at_start")
def builds_after_an_argument(op, rewriter):
    rewriter.after(op.rhs)


@mistake("raised ZeroDivisionError")
def raises_after_everything(op, rewriter):
    new = arith.subi(op.lhs, op.rhs)
    rewriter.replace_uses(op.result, new)
    rewriter.split_block(op)
    rewriter.replace(op, new)
    return 1 / 0


@mistake("raised KeyError.*arith.subi")
def raises_with_a_discarded_op(op, rewriter):
    raise KeyError(arith.subi(op.lhs, op.rhs))


@mistake("the new 'arith.subi' does not verify: .*same type")
def builds_an_invalid_op(op, rewriter):
    return arith.subi(op.lhs, arith.constant(ir.IndexType.get(), 1))


@mistake("the new 'scf.execute_region' does not verify")
def builds_an_empty_region(op, rewriter):
    return scf.ExecuteRegionOp([op.result.type])


@mistake("the new 'nowhere.op' does not verify: .*unregistered dialect")
def builds_an_op_of_no_dialect(op, rewriter):
    return ir.Operation.create("nowhere.op", results=[op.result.type])


@mistake("does not reference a valid function")
def calls_a_missing_function(op, rewriter):
    return func.CallOp([op.result.type], "missing", [])


@mistake("'func.return' does not verify")
def builds_a_terminator_mid_block(op, rewriter):
    func.ReturnOp([op.lhs])
    return op.lhs


@mistake("the changed 'arith.addi' does not verify")
def leaves_one_operand(op, rewriter):
    rewriter.set_operands(op, [op.lhs])


@mistake("the enclosing 'func.func' does not verify")
def splits_without_a_branch(op, rewriter):
    rewriter.split_block(op)


@mistake("does not dominate")
def moves_past_the_user(op, rewriter):
    rewriter.move(op, rewriter.after(user_of(op)))


@mistake("is not inside the 'builtin.module' that the driver runs on")
def erases_the_module(op, rewriter):
    rewriter.erase(op.operation.parent.parent)


@mistake("is not in a")
def returns_a_detached_op(op, rewriter):
    return arith.SubIOp(op.lhs, op.rhs, ip=False)


OTHER = parse(ADD)


@mistake("is not part of the IR being rewritten")
def returns_a_value_of_another_module(op, rewriter):
    elsewhere = parse(ADD, context=op.context)
    rewriter.replace(op, elsewhere.body.operations[0].arguments[0])


@mistake("another context")
def uses_a_type_of_another_context(op, rewriter):
    return arith.constant(OTHER.body.operations[0].arguments[0].type, 1)


@mistake("cannot start a driver")
def starts_a_driver(op, rewriter):
    apply_patterns(op.operation.parent)


@mistake("cannot run a pipeline")
def runs_a_pipeline(op, rewriter):
    run_pipeline(op.operation.parent, "cse")


@pytest.mark.parametrize(("rule", "message"), MISTAKES)
def test_a_mistake_is_named_and_taken_back(rule, message, tmp_path):
    path = tmp_path / "input.mlir"
    path.write_text(ADD)
    module = parse(path)
    before = str(module)

    with pytest.raises(RewriteError, match=message) as raised:
        apply_patterns(module, [rule], fold=False)

    text = str(raised.value)
    assert text.startswith(f"{path}:3:10: error: pattern '{rule.__name__}' on 'arith.addi'")
    assert "  %sum = arith.addi %product, %b : i32\n         ^\n" in text
    assert f"{__file__}:{rule.function.__code__.co_firstlineno}: note:" in text
    assert str(pickle.loads(pickle.dumps(raised.value))) == text
    assert str(module) == before
    run_pipeline(module, "canonicalize")


def test_an_exception_is_the_cause_and_its_line_is_given():
    @pattern(arith.AddIOp)
    def raises(op, rewriter):
        raise ValueError("boom")

    with pytest.raises(RewriteError) as raised:
        apply_patterns(parse(ADD), raises)
    assert isinstance(raised.value.__cause__, ValueError)
    line = raises.function.__code__.co_firstlineno + 2
    assert f"{__file__}:{line}: note: it went wrong here" in str(raised.value)


def test_erasing_the_op_directly_is_an_error():
    @pattern(arith.AddIOp)
    def erases_directly(op, rewriter):
        op.result.replace_all_uses_with(op.lhs)
        op.operation.erase()

    module = parse(ADD)
    with pytest.raises(RewriteError, match="erased behind the rewriter's back"):
        apply_patterns(module, erases_directly, canonicalize=True)
    assert module.operation.verify()


def build_in_a_helper(op):
    with ir.InsertionPoint.at_block_begin(op.operation.block):
        return arith.constant(op.result.type, 7)


@pytest.mark.parametrize("how", ["decline", "none"])
def test_what_was_built_is_discarded_wherever_it_is(how):
    @pattern(arith.AddIOp)
    def builds_and_declines(op, rewriter):
        first = arith.subi(op.lhs, build_in_a_helper(op))
        with rewriter.after(op):
            arith.muli(first, op.result)
        arith.SubIOp(first, first, ip=ir.InsertionPoint(user_of(op).operation.block.operations[-1]))
        func.FuncOp("extra", ([], []), ip=ir.InsertionPoint(op.operation.parent))
        if how == "decline":
            rewriter.replace(op, first)
            return rewriter.decline("on second thought")
        return None

    module = parse(ADD)
    before = str(module)
    assert not apply_patterns(module, builds_and_declines, walk=True).changed
    assert str(module) == before


@pattern(arith.AddIOp)
def add_to_sub(op, rewriter):
    return arith.subi(op.lhs, op.rhs)


@pattern(arith.SubIOp)
def sub_to_add(op, rewriter):
    return arith.addi(op.lhs, op.rhs)


@pattern(arith.AddIOp)
def rebuilds(op, rewriter):
    return arith.addi(op.rhs, op.lhs)


@pattern(arith.AddIOp)
def always_modifies(op, rewriter):
    with rewriter.modify(op):
        op.attributes["seen"] = ir.UnitAttr.get()


@pattern(arith.AddIOp)
def doubles(op, rewriter):
    return arith.addi(arith.addi(op.lhs, op.rhs), op.rhs)


@pytest.mark.parametrize("rule", [rebuilds, always_modifies, doubles], ids=lambda rule: rule.name)
def test_a_pattern_that_does_not_converge(rule):
    module = parse(ADD)
    with pytest.raises(
        RewriteError, match=f"<text>:3:10: error: pattern '{rule.name}' keeps applying"
    ):
        apply_patterns(module, rule)
    assert module.operation.verify()


def test_edits_that_go_in_circles_are_noticed_early():
    calls = []

    @pattern(func.FuncOp)
    def toggles(op, rewriter):
        calls.append(None)
        with rewriter.modify(op):
            op.attributes["odd"] = ir.BoolAttr.get(len(calls) % 2 == 1)

    with pytest.raises(RewriteError, match="'toggles' keeps applying"):
        apply_patterns(parse(ADD), toggles)
    assert len(calls) < 300


def test_two_patterns_that_undo_each_other_are_both_named():
    with pytest.raises(RewriteError, match=r"'add_to_sub' and pattern 'sub_to_add' keep undoing"):
        apply_patterns(parse(ADD), add_to_sub | sub_to_add, fold=False)


def test_a_fight_with_upstream_names_upstream():
    @pattern(arith.AddIOp)
    def constant_first(op, rewriter):
        if isinstance(op.rhs.owner, arith.ConstantOp):
            rewriter.set_operands(op, [op.rhs, op.lhs])

    text = ADD.replace(
        "%sum = arith.addi %product, %b",
        "%c = arith.constant 3 : i32\n%sum = arith.addi %product, %c",
    )
    with pytest.raises(RewriteError, match=r"'constant_first' and upstream's 'fold<arith.addi>'"):
        apply_patterns(parse(text), constant_first)


def test_endless_nesting_is_stopped_before_the_stack_is():
    @pattern(arith.AddIOp)
    def wraps(op, rewriter):
        wrapper = scf.ExecuteRegionOp([op.result.type])
        with rewriter.at_end(rewriter.create_block(wrapper.region)):
            scf.YieldOp([arith.addi(op.lhs, op.rhs)])
        return wrapper

    with pytest.raises(RewriteError, match="nested more than 1024 deep"):
        apply_patterns(parse(ADD), wraps)


def test_a_long_rewrite_that_ends_is_no_loop():
    @pattern(arith.AddIOp)
    def counts_down(op, rewriter):
        left = op.attributes["left"].value
        if left:
            with rewriter.modify(op):
                op.attributes["left"] = ir.IntegerAttr.get(op.result.type, left - 1)

    module = parse(ADD.replace("%product, %b", "%product, %b {left = 15000 : i32}"))
    assert apply_patterns(module, counts_down)["counts_down"].applied == 15000


def test_ctrl_c_names_the_pattern_and_takes_the_call_back():
    @pattern(arith.AddIOp)
    def hangs(op, rewriter):
        arith.subi(op.lhs, op.rhs)
        os.kill(os.getpid(), signal.SIGINT)
        while True:
            pass

    module = parse(ADD)
    with pytest.raises(KeyboardInterrupt, match=r"pattern 'hangs' on 'arith.addi' at <text>:3:10"):
        apply_patterns(module, hangs)
    assert names_in(module) == names_in(parse(ADD))


def test_ctrl_c_is_seen_while_only_upstream_runs():
    size = 50_000
    chain = "".join(f"%v{i + 1} = arith.addi %v{i}, %one : i32\n" for i in range(size))
    module = parse(
        "func.func @f(%v0: i32) -> i32 { %one = arith.constant 1 : i32\n"
        f"{chain} return %v{size} : i32 }}"
    )

    def interrupt_in_the_driver(number, frame):
        # Not yet while the input is verified.
        if frame.f_code.co_name == "run_driver" and "observer" in frame.f_locals:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt

    previous = signal.signal(signal.SIGALRM, interrupt_in_the_driver)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.05, 0.01)
        with pytest.raises(KeyboardInterrupt, match="interrupted in upstream's"):
            apply_patterns(module, canonicalize=True)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert names_in(module).count("arith.addi") > 1
    assert module.operation.verify()


def test_handles_that_are_kept_raise():
    kept = []

    @pattern(arith.AddIOp)
    def keeps(op, rewriter):
        kept.extend([op, rewriter])
        return op.lhs

    apply_patterns(parse(ADD), keeps)
    with pytest.raises(RuntimeError, match="invalidated"):
        str(kept[0])
    with pytest.raises(UsageError, match="only while its pattern is running"):
        kept[1].decline("later")


def test_erasing_a_function_that_is_still_called():
    @pattern(func.FuncOp)
    def drops_declarations(op, rewriter):
        if op.is_external:
            rewriter.erase(op)

    module = parse("func.func private @g()\nfunc.func @f() { call @g() : () -> ()\n return }")
    with pytest.raises(RewriteError, match=r"'drops_declarations' changed a symbol.*'g' does not"):
        apply_patterns(module, drops_declarations)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: pattern(lambda op, rewriter: None), "a root is an op class"),
        (lambda: pattern(arith.addi), "not bare or with its builder"),
        (lambda: pattern(), "name the ops to match"),
        (lambda: pattern(arith.AddIOp, benefit=-1), "a benefit is an integer"),
        (lambda: pattern(arith.AddIOp, benefit=65535), "a benefit is an integer"),
        (lambda: pattern(arith.AddIOp)(lambda op: None), r"two arguments, \(op, rewriter\)"),
        (lambda: pattern(arith.AddIOp)(lambda op, rewriter: (yield)), "a plain function"),
        (lambda: pattern("arith.adddi")(lambda op, rewriter: None), "did you mean 'arith.addi'"),
        (lambda: pattern("arithh.addi")(lambda op, rewriter: None), "did you mean 'arith.addi'"),
        (
            lambda: pattern(arith.AddIOp, replaces="ShapeOfFromReshap")(lambda op, rewriter: None),
            "did you mean 'ShapeOfFromReshape'",
        ),
        (lambda: lambda op, rewriter: None, "decorate it with @pattern"),
    ],
)
def test_a_wrong_definition(make, message):
    with pytest.raises(ShapetoolsError, match=message):
        apply_patterns(parse(ADD), [make()])
