"""Past its limits, the analysis gives up and the checks stay. `benchmarks/` has the times."""

import runpy

import pytest

from shapetools import annotate_shapes, debug_rewrites, parse, run_pipeline, shapes_at
from support.helpers import ROOT, names_in, ops_in

INPUTS = runpy.run_path(str(ROOT / "benchmarks" / "large_inputs.py"))["LARGE_INPUTS"]
CHECK = "shape.cstr_broadcastable"


def canonicalized(text):
    module = parse(text)
    run_pipeline(module, "shape-canonicalize{test-convergence}")
    return module


def listed(count, form):
    return ", ".join(form.format(at) for at in range(count))


@pytest.mark.parametrize(
    ("name", "size", "checks"),
    [("checks", 60, 60), ("wide", 300, 1), ("hoist", 100, 100), ("concat", 2000, 0)],
)
def test_each_check_that_can_fail_stays(name, size, checks):
    text = INPUTS[name](size)
    module = canonicalized(text)
    assert names_in(module).count(CHECK) == checks
    for printed in (annotate_shapes(parse(text)), annotate_shapes(module)):
        assert printed.count("// can fail") == checks


def test_many_blocks_share_one_extent():
    assert names_in(canonicalized(INPUTS["blocks"](300))).count("tensor.dim") == 1


def test_checks_in_a_row_are_hoisted_at_once():
    with debug_rewrites() as statistics:
        names = names_in(canonicalized(INPUTS["hoist"](100)))
    assert statistics["hoist_check"].applied == 1
    assert CHECK not in names[names.index("linalg.generic") :]


@pytest.mark.parametrize("type", ["tensor<1xindex>", "tensor<3xindex>", "tensor<?xindex>"])
def test_a_wide_check_goes_only_if_it_is_repeated(type):
    def check(*positions):
        operands = ", ".join(f"%a{at}" for at in positions)
        return f"{CHECK} {operands} : {listed(len(positions), type)}"

    module = canonicalized(f"""func.func @f({listed(41, "%a{}: " + type)}) {{
        %first = {check(*range(40), 20)}
        %again = {check(*reversed(range(40)))}
        %other = {check(*range(1, 41))}
        return }}""")
    assert [len(op.operands) for op in ops_in(module) if op.operation.name == CHECK] == [40, 40]


@pytest.mark.parametrize("type", ["tensor<2xindex>", "tensor<?xindex>", "!shape.shape"])
@pytest.mark.parametrize(("last", "is_equal"), [(0, True), (1, False)])
def test_a_long_chain_of_broadcasts_in_reverse(type, last, is_equal):
    def chain(name, first, *others):
        lines, value = [], f"%a{first}"
        for at in others:
            lines += [f"%{name}{at} = shape.broadcast {value}, %a{at} : {type}, {type} -> {type}"]
            value = f"%{name}{at}"
        return "\n".join(lines)

    module = canonicalized(f"""func.func @f({listed(60, "%a{}: " + type)}) {{
        {chain("up", *range(60))}
        {chain("down", *reversed(range(last, 60)))}
        %same = shape.cstr_eq %up59, %down{last} : {type}, {type}
        return }}""")
    assert ("shape.cstr_eq" not in names_in(module)) is is_equal


def test_one_wide_check_implies_many_witnesses():
    type, count = "tensor<?xindex>", 30
    pairs = (f"%w{at} = {CHECK} %a{at}, %a{at + 1} : {type}, {type}" for at in range(count - 1))
    module = canonicalized(f"""func.func @f({listed(count, "%a{}: " + type)}) -> !shape.witness {{
        {" ".join(pairs)}
        %w{count - 1} = {CHECK} {listed(count, "%a{}")} : {listed(count, type)}
        %all = shape.assuming_all {listed(count, "%w{}")}
        return %all : !shape.witness }}""")
    assert [len(op.operands) for op in ops_in(module) if op.operation.name == CHECK] == [count]


def test_a_long_formula_gets_a_symbol():
    symbols = listed(2000, "s{}")
    printed = annotate_shapes(
        parse(f"""func.func @f({listed(2000, "%a{}: index")}) -> tensor<?xf32> {{
        %least = affine.min affine_map<()[{symbols}] -> ({symbols})>()[{listed(2000, "%a{}")}]
        %r = tensor.empty(%least) : tensor<?xf32>
        return %r : tensor<?xf32> }}""")
    )
    assert "// shape [%0]" in printed


def test_regions_nested_deeper_than_python_recurses():
    depth = 1000
    inner = f'{"scf.if %flag {" * depth} cf.assert %flag, "never" {"}" * depth}'
    printed = annotate_shapes(parse(f"func.func @f(%flag: i1) {{ {inner} return }}"))
    assert "// holds, given the checks before it" in printed


def test_long_chains_in_nested_calls_need_no_deep_recursion():
    type = "tensor<?xf32>"

    def function(at):
        links = " ".join(
            f"%r{k + 1} = tensor.concat dim(0) %r{k} : ({type}) -> {type}" for k in range(19)
        )
        first = f"call @f{at + 1}(%x) : ({type}) -> {type}" if at < 5 else f"math.exp %x : {type}"
        body = f"%r0 = {first} {links} return %r19 : {type}"
        return f"func.func @f{at}(%x: {type}) -> {type} {{ {body} }}"

    module = parse("\n".join(map(function, range(6))))
    *_, last = module.body.operations[0].entry_block.operations
    assert str(shapes_at(last).shape_of(last.operands[0])) == "[%arg0.0]"


def test_a_check_is_a_fact_only_in_the_blocks_that_it_dominates():
    module = canonicalized("""func.func @f(%flag: i1, %other: i1, %holds: i1) {
          cf.cond_br %flag, ^checked, ^joined
        ^checked:
          cf.assert %holds, "first"
          cf.cond_br %other, ^after, ^joined
        ^after:
          cf.assert %holds, "implied"
          return
        ^joined:
          cf.assert %holds, "needed"
          return }""")
    messages = [op.msg.value for op in ops_in(module) if op.operation.name == "cf.assert"]
    assert messages == ["first", "needed"]
