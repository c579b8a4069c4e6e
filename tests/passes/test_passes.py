import enum
from typing import Literal

import pytest
from mlir import ir
from mlir.dialects import arith, func, math
from mlir.passmanager import PassManager

from shapetools import (
    PassError,
    PatternSet,
    RewriteError,
    ShapetoolsError,
    UsageError,
    apply_patterns,
    emit_remark,
    emit_warning,
    loaded_patterns,
    parse,
    pattern,
    register_pass,
    run_pipeline,
)
from shapetools.passes.pipelines import parse_pipeline, run_parsed
from support.helpers import ADD, names_in

FUNCTIONS = "".join(ADD.replace("@f", f"@f{number}") for number in range(8))
calls = []


@pytest.fixture(autouse=True)
def forget_calls():
    calls.clear()


class Mode(enum.Enum):
    FAST = "fast"
    SAFE = "safe"


@register_pass("test-visit", on=func.FuncOp)
def visit(op):
    calls.append(op.attributes["sym_name"].value)


@register_pass("test-options")
def options(
    op,
    *,
    limit: int = 8,
    dry_run: bool = False,
    scale=1.5,
    label: str = "none",
    sizes: list[int] | None = None,
    level: Literal["low", "high"] = "low",
    mode: Mode = Mode.SAFE,
):
    calls.append((limit, dry_run, scale, label, sizes, level, mode))


@register_pass("test-raises")
def raises(op):
    raise ValueError("boom")


@pattern(arith.AddIOp)
def add_to_or(op, rewriter):
    return arith.ori(op.lhs, op.rhs)


@pytest.mark.parametrize(
    "pipeline",
    [
        "builtin.module(func.func(test-visit,cse),cse)",
        "func.func(test-visit)",
        "any(any(test-visit))",
    ],
)
def test_a_nested_pass_in_a_threaded_context(pipeline):
    context = ir.Context()
    context.enable_multithreading(True)  # Another test's dialect may have turned it off.
    run_pipeline(parse(FUNCTIONS, context=context), pipeline)
    assert calls == [f"f{number}" for number in range(8)]
    with pytest.raises(ir.MLIRError, match="enable_multithreading"):  # It is threaded again.
        PassManager.parse("any(func.func(test-visit))", context).run(
            parse(FUNCTIONS, context=context).operation
        )
    run_pipeline(parse(ADD, context=context), "shape-canonicalize")


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("", (8, False, 1.5, "none", None, "low", Mode.SAFE)),
        (
            '{limit=-3 dry-run scale=2 label="a b" sizes=1,2 level=high mode=fast}',
            (-3, True, 2.0, "a b", [1, 2], "high", Mode.FAST),
        ),
        ("{dry-run=false label=}", (8, False, 1.5, "", None, "low", Mode.SAFE)),
    ],
)
def test_options_are_typed_and_survive_printing(text, values):
    module = parse(ADD)
    printed = str(PassManager.parse(f"builtin.module(test-options{text})", module.context))
    for pipeline in (f"test-options{text}", printed):
        run_pipeline(module, pipeline)
    assert calls == [values, values]


@pytest.mark.parametrize(
    ("pipeline", "message"),
    [
        (
            "test-options{limit=many}",
            "pass 'test-options': the option 'limit' takes int, not 'many'",
        ),
        ("test-options{level=mid}", r"takes low\|high, not 'mid'"),
        ("test-options{limt=1}", "no such option limt"),
        ("builtin.module(test-visit)", r"(?s)restricted to 'func.func'.*test_passes.py:\d+: note"),
        ("canonicalise", "did you mean 'canonicalize'"),
        ("func.func(shape-canonicalise)", "did you mean 'shape-canonicalize'"),
        ("builtin.module(cse", "unbalanced"),
        ("func.fnc(cse)", "did you mean 'func.func'"),
    ],
)
def test_a_wrong_pipeline(pipeline, message):
    with pytest.raises(UsageError, match=message):
        run_pipeline(parse(ADD), pipeline)
    assert calls == []


def test_a_pass_that_raises_leaves_the_context_usable():
    module = parse(ADD)
    with pytest.raises(
        PassError, match=r"pass 'test-raises' on 'func.func': raised ValueError: boom"
    ) as raised:
        run_pipeline(module, "func.func(test-raises,test-visit)")
    assert f"{__file__}:{raises.__code__.co_firstlineno + 2}: note" in str(raised.value)
    assert isinstance(raised.value.__cause__, ValueError)
    assert calls == []

    module.context.allow_unregistered_dialects = True  # This aborts during a pass.
    run_pipeline(module, "func.func(test-visit)")
    assert calls == ["f"]


def test_in_a_plain_pass_manager():
    module = parse(ADD)
    PassManager.parse("builtin.module(func.func(test-visit))", module.context).run(module.operation)
    assert calls == ["f"]
    with pytest.raises(ir.MLIRError, match=r"(?s)Traceback.*raise ValueError"):
        PassManager.parse("builtin.module(test-raises)", module.context).run(module.operation)


def test_a_pass_that_breaks_the_ir_is_named():
    @register_pass("test-breaks", on="func.func")
    def breaks(op):
        op.regions[0].blocks[0].operations[-1].erase()

    with pytest.raises(PassError, match=r"pass 'test-breaks' \(.*test_passes.py:\d+\) left IR"):
        run_pipeline(parse(ADD), "func.func(test-breaks)")


def test_a_pass_manager_that_runs_again_names_the_pass_once():
    @register_pass("test-breaks-again", on="func.func")
    def breaks(op):
        op.regions[0].blocks[0].operations[-1].erase()

    first = parse(ADD)
    manager = parse_pipeline("func.func(test-breaks-again)", first.operation)
    for module in (first, parse(ADD, context=first.context)):
        with pytest.raises(PassError) as failure:
            run_parsed(manager, module.operation, None)
        assert str(failure.value).count("left IR that does not verify") == 1


def test_ctrl_c_in_a_pass():
    @register_pass("test-interrupted")
    def interrupted(op):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt, match="pass 'test-interrupted'"):
        run_pipeline(parse(ADD), "test-interrupted")


def test_a_stock_pass_that_fails():
    with pytest.raises(PassError, match="transform"):
        run_pipeline(parse(ADD), "transform-interpreter")


@pytest.mark.parametrize("dialects", [None, ["math"]])
def test_dialects_are_loaded_for_the_pass(dialects):
    @pattern(arith.AddIOp)
    def to_absolute(op, rewriter):
        return math.absi(op.lhs)

    register_pass("test-dialects", to_absolute, dialects=dialects)
    module = parse(ADD, context=ir.Context(load_on_create_dialects=[]))
    run_pipeline(module, "test-dialects")
    assert "math.absi" in names_in(module)

    register_pass("test-dialects", to_absolute, dialects=["arith"])
    with pytest.raises(RewriteError, match=r"'math.absi' does not verify"):
        run_pipeline(parse(ADD, context=ir.Context(load_on_create_dialects=[])), "test-dialects")


def test_warnings_and_remarks(capfd):
    @register_pass("test-talks", on="func.func")
    def talks(op):
        emit_warning(op, "look out")
        emit_remark(op.location, "by the way")

    module = parse(ADD)
    run_pipeline(module, "func.func(test-talks)")
    assert (
        capfd.readouterr().err == "<text>:1:1: warning: look out\n<text>:1:1: remark: by the way\n"
    )
    with module.context.attach_diagnostic_handler(lambda d: calls.append(d.message) or True):
        run_pipeline(module, "func.func(test-talks)")
    assert (calls, capfd.readouterr().err) == (["look out", "by the way"], "")


def test_a_set_and_a_pipeline_as_passes():
    register_pass("test-set", PatternSet(add_to_or), on="func.func")
    register_pass("test-pipeline", "func.func(test-set,test-visit),cse")
    module = parse(FUNCTIONS)
    run_pipeline(module, "builtin.module(test-pipeline)")
    assert names_in(module).count("arith.ori") == len(calls) == 8

    register_pass("test-endless", "cse,test-endless")
    with pytest.raises(UsageError, match="contains itself"):
        run_pipeline(module, "test-endless")


def test_loaded_patterns_and_a_pipeline_inside_a_pass():
    @register_pass("test-outer")
    def outer(op):
        calls.append(apply_patterns(op, loaded_patterns()).applied)
        run_pipeline(op, "func.func(test-visit)")

    run_pipeline(parse(ADD), "test-outer", patterns=[add_to_or])
    assert calls == [1, "f"]
    assert len(loaded_patterns()) == 0


def takes_a_dict(op, *, table: dict | None = None):
    pass


@pytest.mark.parametrize(
    ("name", "body", "keywords", "message"),
    [
        ("cse", visit, {}, "already registered, by upstream"),
        ("test-visit", raises, {}, r"already registered, at .*test_passes.py"),
        ("trace", visit, {}, "a flag of `shapetools opt`"),
        ("stats", visit, {}, "a flag of `shapetools opt`"),
        ("two words", visit, {}, "needs a name"),
        ("test-new", visit, {"on": "func.fnc"}, "did you mean 'func.func'"),
        ("test-new", visit, {"on": "scf.for"}, "isolated from above"),
        ("test-new", visit, {"dialects": ["tensr"]}, "did you mean 'tensor'"),
        ("test-new", lambda: None, {}, "the op as its first argument"),
        ("test-new", takes_a_dict, {}, "the option 'table'"),
    ],
)
def test_a_wrong_registration(name, body, keywords, message):
    with pytest.raises(ShapetoolsError, match=message):
        register_pass(name, body, **keywords)


def test_an_error_from_a_pass_that_goes_on_is_a_failure():
    register_pass("grumble", lambda op: op.location.emit_error("not happy"))
    with pytest.raises(PassError, match="error: not happy"):
        run_pipeline(parse(""), "grumble")


def run_cell(number, text, namespace):
    """As a notebook does, which gives each version of a cell another file name."""
    exec(compile(text, f"/tmp/ipykernel_1/{number}.py", "exec"), namespace)


def test_a_notebook_cell_registers_an_edited_pass_again():
    notebook = {"__name__": "__main__", "register_pass": register_pass, "seen": []}
    cells = [
        "@register_pass('test-cell')\ndef first(op): seen.append(1)",
        "@register_pass('test-cell')\ndef renamed(op, *, value: int = 2): seen.append(value)",
        "register_pass('test-cell', lambda op: seen.append(3))",
    ]
    for number, cell in enumerate(cells):
        run_cell(number, cell, notebook)
        run_pipeline(parse(ADD), "test-cell")
    for number, passes in enumerate(["cse", "test-cell,test-cell"], 3):
        run_cell(number, f"register_pass('test-cells', '{passes}')", notebook)
    run_pipeline(parse(ADD), "test-cells")
    assert notebook["seen"] == [1, 2, 3, 3, 3]

    with pytest.raises(UsageError, match="cannot turn a pass into a pipeline"):
        run_cell(5, "register_pass('test-cell', 'cse')", notebook)
    with pytest.raises(UsageError, match=r"already registered, at .*test_passes.py"):
        run_cell(6, "register_pass('test-visit', first)", notebook)
