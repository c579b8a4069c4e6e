"""Listing, lifting and adding guards, and where they hold."""

import io
import json
import shlex
import sys
from pathlib import Path

import pytest

import shapetools
from shapetools import HasConstantOperand, HasProducer, guard, lift_guards, list_guards
from shapetools.upstream import guards
from support.helpers import SHAPETOOLS, names_in, opt, run, succeeds, write

REPORTS = Path(__file__).with_name("reports")
WHILE = REPORTS / "while_if_forwarded_twice.mlir"
TWICE = """func.func @main(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %same = arith.ori %x, %zero : i32
  %once = arith.addi %same, %one : i32
  %twice = arith.addi %once, %one : i32
  return %twice : i32
}"""
MINE = '''from shapetools import HasProducer, guard

@guard("AddIAddConstant", only_if=HasProducer("arith.addi"))
def mine(op):
    """It is not to be trusted."""
    return True
'''


@pytest.fixture(autouse=True)
def no_guard_outlives_its_test(monkeypatch, tmp_path):
    monkeypatch.setattr(guards, "_added", {})
    monkeypatch.chdir(tmp_path)


def canonicalized(text):
    module = shapetools.parse(text)
    shapetools.apply_patterns(module, canonicalize=True)
    return names_in(module)


def with_stage(passes):
    return shapetools.default_pipeline(opt_level=0).extend("simplify", passes)


def test_a_users_guard_holds_until_it_is_lifted():
    assert canonicalized(TWICE).count("arith.addi") == 1

    @guard("AddIAddConstant", "fold<arith.ori>", only_if=HasConstantOperand(1))
    def mine(op):
        return True

    assert list_guards()[-1] is mine
    assert [canonicalized(TWICE).count(f"arith.{op}") for op in ("addi", "ori")] == [2, 1]
    for name in (mine, "mine", "fold<arith.ori>"):
        with lift_guards(name):
            assert mine not in list_guards()
            assert canonicalized(TWICE).count("arith.addi") == 1
    assert canonicalized(TWICE).count("arith.addi") == 2


def test_a_guard_that_is_defined_again_replaces_itself():
    for verdict, additions in ((True, 2), (False, 1)):

        @guard("AddIAddConstant<arith.addi>")
        def mine(op, verdict=verdict):
            return verdict

        assert canonicalized(TWICE).count("arith.addi") == additions


def test_a_guard_holds_in_a_conversion_and_says_why():
    @guard("fold<arith.ori>")
    def mine(op):
        """It is not to be trusted."""
        return True

    target = shapetools.ConversionTarget()
    target.add_illegal_op("arith.ori")
    with pytest.raises(shapetools.ConversionError, match="guard 'mine': It is not to be trusted"):
        shapetools.apply_partial_conversion(shapetools.parse(TWICE), target)


def test_ordinary_arith_calls_no_guard():
    text = TWICE.replace("%one : i32", "%one overflow<none> : i32")
    canonicalized(text)
    calls = []
    sys.setprofile(lambda frame, event, _: calls.append(frame.f_code.co_qualname))
    try:
        canonicalized(text)
        ordinary = "Guard.__call__" in calls
        canonicalized(text.replace("none", "nsw"))
    finally:
        sys.setprofile(None)
    assert not ordinary and "Guard.__call__" in calls


@pytest.mark.parametrize("passes", ["canonicalize", "inline", "func.func(canonicalize)"])
def test_guards_hold_in_a_stock_pass_that_is_added_to_a_stage(passes):
    assert shapetools.compile(WHILE, pipeline=with_stage(passes))(3) == 6
    with lift_guards("WhileMoveIfDown"):
        assert shapetools.compile(WHILE, pipeline=with_stage(passes))(3) == 300


def test_a_stock_pass_of_a_stage_skips_a_fold_of_the_wrong_type():
    text = """func.func @main(%n: index) -> (!shape.size, tensor<?xindex>) {
      %zero = shape.const_size 0
      %sum = shape.add %n, %zero : index, !shape.size -> !shape.size
      %s = shape.const_shape [2] : tensor<1xindex>
      %both = shape.concat %s, %s : tensor<1xindex>, tensor<1xindex> -> tensor<?xindex>
      return %sum, %both : !shape.size, tensor<?xindex>
    }"""
    size, shape = shapetools.compile(text, pipeline=with_stage("canonicalize"))(5)
    assert (size, shape.tolist()) == (5, [2, 2])


def test_a_fold_on_assumed_constants_leaves_no_edit_behind():
    program = shapetools.compile(REPORTS / "sccp_extract_in_loop.mlir", pipeline=with_stage("sccp"))
    assert program() == 321


def test_why_gives_the_reason_inside_a_stock_pass_of_a_stage():
    why = io.StringIO()
    with shapetools.debug_rewrites(why="WhileMoveIfDown", file=why):
        assert shapetools.compile(WHILE, pipeline=with_stage("canonicalize"))(3) == 6
    assert "declined: guard 'result_is_forwarded_twice': Passes the else value" in why.getvalue()


def test_a_stock_pass_that_is_asked_for_stays_as_it_is():
    module = shapetools.parse(WHILE)
    shapetools.compile(module, opt_level=0)
    shapetools.run_pipeline(module, "canonicalize")
    assert shapetools.compile(module, opt_level=0)(3) == 300


@pytest.mark.parametrize("rule", ["AddIAddConstant", "fold<arith.addi>"])
def test_a_guard_that_raises_is_named_with_its_line(rule):
    @guard(rule)
    def broken(op):
        return 1 / 0

    message = r"<text>:\d.*guard 'broken' raised ZeroDivisionError.* at .*test_guards.py:\d+"
    with pytest.raises(shapetools.RewriteError, match=message):
        canonicalized(TWICE)
    with pytest.raises(shapetools.RewriteError, match=message):
        shapetools.compile(TWICE, pipeline=with_stage("canonicalize"))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: guard("AddIAddConstan")(lambda op: True), "did you mean 'AddIAddConstant'"),
        (lambda: guard(lambda op: True), "takes the names of rules"),
        (lambda: guard("fold<arith.addi>")(lambda: True), "a function of one argument"),
        (lambda: guard("fold<arith.addi>", only_if=len), "expected a prefilter"),
        (lambda: guard("fold<arith.addi>", reproducer="a.mlir")(lambda op: 1), "no file"),
        (lambda: guard("Mine", in_pass="cs")(lambda op: True), "did you mean 'cse'"),
        (
            lambda: guard("fold<arith.addi>", only_if=HasProducer("arith.add"))(lambda op: True),
            "there is no op 'arith.add'",
        ),
        (lambda: lift_guards("WhileMoveIfDow").__enter__(), "did you mean 'WhileMoveIfDown'"),
    ],
)
def test_a_mistake(mistake, message):
    with pytest.raises(shapetools.UsageError, match=message):
        mistake()
    assert all(one._is_built_in for one in list_guards())


def test_the_command_line_adds_lists_and_explains():
    loading = "--load", write("mine.py", MINE)
    listed = succeeds(opt("--list-guards", "--lift-guard=WhileMoveIfDown", *loading))
    assert listed.endswith("mine: It is not to be trusted.\n  on AddIAddConstant\n")
    assert "merged_constant_wraps: Keeps" in listed and "WhileMoveIfDown" not in listed
    result = opt("--shape-canonicalize", "--why=AddIAddConstant", *loading, stdin=TWICE)
    assert result.stdout.count("arith.addi") == 2
    assert "declined: guard 'mine': It is not to be trusted." in result.stderr


def test_run_and_check_lift_a_guard():
    lifting = "--lift-guard=result_is_forwarded_twice"
    assert succeeds(run(SHAPETOOLS, "run", WHILE, "--args=[3]", lifting)) == "[300]\n"
    checking = "check", WHILE, "--shape-canonicalize", "--as-is", "--jobs=1", "--json"
    (finding,) = json.loads(run(SHAPETOOLS, *checking, lifting).stdout)["findings"]
    assert finding["pattern"] == "WhileMoveIfDown"


def test_the_reproducer_of_a_stage_has_the_same_guards():
    pipeline = with_stage("canonicalize").extend("simplify", "transform-interpreter")
    with pytest.raises(shapetools.PassError) as raised:
        shapetools.compile(WHILE, pipeline=pipeline)
    _, _, *arguments = shlex.split(raised.value.notes[-1].partition("run: ")[2])
    reproducer = Path(arguments[1])
    reproducer.write_text(reproducer.read_text().replace(",transform-interpreter", ""))
    replayed = succeeds(opt(*arguments)).replace("@shapetools_entry", "@main")
    reproducer.unlink()
    assert shapetools.compile(replayed, opt_level=0)(3) == 6
