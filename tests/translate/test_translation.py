"""What is translated, how it reads, and what is refused. Nothing is compiled here."""

import pkgutil
import re
import textwrap

import pytest

from shapetools.passes.loader import load_python
from shapetools.patterns import CANONICALIZATIONS
from shapetools.ship.files import Files
from shapetools.ship.selection import rules_in
from shapetools.system.installation import own_installation
from shapetools.translate.ods import Catalog
from shapetools.translate.rules import translate
from shapetools.translate.sources import TranslatorBug, Untranslatable
from support.helpers import ROOT

CATALOG = Catalog(own_installation())
HEAD = """from mlir import ir
from mlir.dialects import arith, scf, shape, tensor
from shapetools import *
@pattern(arith.AddIOp)
def mine(op, rewriter):
"""


@pytest.fixture
def cpp_of(tmp_path):
    def translated(body, rest=""):
        path = tmp_path / "mine.py"
        path.write_text(HEAD + textwrap.indent(textwrap.dedent(body), "    ") + "\n" + rest)
        rules = rules_in(load_python(str(path)), str(path), [])
        return Files("mine", translate(rules, CATALOG)).source()

    return translated


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("x = {0.5: 2}  # here", "is no key in C++"),
        ("try:  # here\n  pass\nfinally:\n  pass", "`try` is not translated"),
        ("f = lambda *xs: 1  # here", "plain parameters"),
        ("def f():\n  return f()  # here\nx = f()", "move 'f' out"),
        ("print(op)  # here", "use --trace"),
        ("x = op.lsh  # here", "did you mean 'lhs'"),
        ("x = producer(op.lhs).lhs  # here", "test it with isinstance first"),
        (
            "x = constant_attribute(producer(op.lhs).operands[0]).value // 2  # here",
            "test that with isinstance",
        ),
        ("x = shapes_at(op)  # here", "exists only in Python"),
        ("for x in {1, len(op.operands)}:  # here\n  pass", "write sorted(...)"),
        ("x = op.lhs is op.rhs  # here", "write `==`"),
        ("x = op.lhs.owner is None  # here", "rewriter.producer"),
        ("x = arith.subi(op.lhs, op.rhs, ip=None)  # here", "rewriter.before"),
        ("op.operands[0] = op.rhs  # here", "inside `with rewriter.modify"),
        ("a = [1]\nb = a\nb.append(2)  # here", "copy it with list"),
        ("a = [1]\nb = [a]\na.append(2)  # here", "copy it with list"),
        ("a = [1]\nfor x in a:  # here\n  a.append(x)", "the loop changes this list"),
        ("for x in op.operands:\n  pass\nreturn x  # here", "may have no value"),
        ("x = 0.5\nif op.lhs == op.rhs:\n  x = op.lhs\nreturn x  # here", "use two names"),
        ("x = op.operands == [op.lhs, op.rhs]  # here", "never equals one"),
        ("x = op.operands\ny = x[:1] != [op.lhs]  # here", "never equals one"),
        ("if not op.result.uses:  # here\n  pass", "an iterator is always true"),
        ("g = (x for x in op.operands)  # here", "good for one loop"),
        ("x = isinstance(op.parent, scf.IfOp)  # here", "`.opview`"),
        ("a = [1]\nif b := a:\n  a.append(2)  # here", "copy it with list"),
        ("x = any(y := n for n in [1])  # here", "write a `for` statement"),
        (
            "x = op.operands\nrewriter.set_operands(op, [op.rhs])\ny = x[1]  # here",
            "follows the IR",
        ),
        ("return 3  # here", "replaced with values or an op"),
        ("x = arith.subi(op.lhs, op.rhs)  # here", "returns None, and so declines"),
        (
            "x = arith.subi(op.lhs, op.rhs)\nif op.lhs == op.rhs:\n"
            "  return rewriter.decline('late')  # here\nreturn x",
            "put every guard before that line",
        ),
        (
            "for x in op.operands:\n  if x == op.rhs:\n    return rewriter.decline()  # here\n"
            "  arith.subi(x, x)\nreturn op.lhs",
            "put every guard before that line",
        ),
    ],
)
def test_a_refusal_names_the_line_and_the_remedy(body, message, cpp_of):
    line = HEAD.count("\n") + 1 + body.partition("# here")[0].count("\n")
    with pytest.raises(Untranslatable, match=re.escape(message)) as caught:
        cpp_of(body)
    assert f"mine.py:{line}:" in caught.value.place


def test_one_run_gives_every_refusal(cpp_of):
    other = "@pattern(arith.MulIOp)\ndef other(op, rewriter):\n    return op.rsh"
    with pytest.raises(Untranslatable) as caught:
        cpp_of("print(op)\nx = op.lsh\nreturn x", other)
    assert re.findall(r"mine.py:(\d+):\d+: error", str(caught.value)) == ["6", "7", "11"]


def test_a_refusal_in_a_helper_names_its_caller(cpp_of):
    with pytest.raises(Untranslatable, match=r"(?s)mine.py:8:.*mine.py:6:\d+: note: 'f' is called"):
        cpp_of("return f(op)", "def f(op):\n    return repr(op)")


def test_a_bug_in_the_translator_is_not_blamed_on_the_rule(cpp_of, monkeypatch):
    monkeypatch.setattr("shapetools.translate.frontend.assignments.assign", lambda *_: None + 1)
    message = r"(?s)mine.py:6:.*a bug in shapetools.*statements\.py"
    with pytest.raises(TranslatorBug, match=message) as caught:
        cpp_of("x = op.lhs")
    assert isinstance(caught.value.__cause__, TypeError)


@pytest.mark.parametrize(
    "step",
    ["analysis.aliasing._Walk.__init__", "pipeline.lower", "cpp.names.Symbols.of_rule"],
    ids=["analysis", "transform", "printer"],
)
def test_a_bug_after_the_front_end_points_at_its_rule(step, cpp_of, monkeypatch):
    working = pkgutil.resolve_name(f"shapetools.translate.{step}")

    def broken(*arguments):
        if any(getattr(one, "name", "") == "second" for one in arguments):
            raise KeyError
        return working(*arguments)

    monkeypatch.setattr(f"shapetools.translate.{step}", broken)
    rule = "@pattern(arith.MulIOp)\ndef {}(op, rewriter):\n    return op.rhs\n"
    with pytest.raises(TranslatorBug, match=r"mine.py:8:1:.*a bug in shapetools") as caught:
        cpp_of("return op.lhs", rule.format("second") + rule.format("third"))
    assert isinstance(caught.value.__cause__, KeyError)


def test_a_file_that_has_changed_is_not_trusted(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(HEAD + "    return op.lhs\n")
    rules = rules_in(load_python(str(path)), str(path), [])
    path.write_text(HEAD + "    return op.rhs  # since\n")
    with pytest.raises(Untranslatable, match="has changed since"):
        translate(rules, CATALOG)


def test_it_reads_as_upstreams(cpp_of):
    code = cpp_of('''\
        """Adds twice."""
        result_type = op.result.type
        if not isinstance(result_type, ir.IntegerType) or result_type.width < 2:
            return rewriter.decline("it is too narrow")
        # The same value.
        return arith.muli(op.lhs, arith.constant(result_type, 2))''')
    assert code.partition("namespace {\n")[2].startswith("""\
/// Adds twice.
struct Mine : public OpRewritePattern<arith::AddIOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(arith::AddIOp op,
                                PatternRewriter &rewriter) const override {
    auto resultType = dyn_cast<IntegerType>(op.getType());
    if (!resultType || resultType.getWidth() < 2)
      return rewriter.notifyMatchFailure(op, "it is too narrow");
    // The same value.
    Value cst = arith::ConstantOp::create(rewriter, op.getLoc(),
                                          IntegerAttr::get(resultType, 2));
    rewriter.replaceOpWithNewOp<arith::MulIOp>(op, op.getLhs(), cst);
    return success();
""")


def test_what_may_overflow_is_computed_without_a_limit(cpp_of):
    body = "n = constant_int(op.rhs)\nif n is None:\n  return None\n"
    code = cpp_of(body + "return arith.constant(op.result.type, n * 3)")
    assert "std::optional<DynamicAPInt> n" in code and "(op.getType(), *n * 3)" in code


def test_a_guard_makes_the_arithmetic_plain(cpp_of):
    body = "n = constant_int(op.rhs)\nif n is None or not 0 < n < 64:\n  return None\n"
    code = cpp_of(body + "return arith.constant(op.result.type, n * 3 // 2)")
    assert "static_cast<int64_t>(*n) * 3 / 2" in code and "floorDiv" not in code


def test_an_index_in_range_needs_no_helper(cpp_of):
    code = cpp_of("""\
        values = list(op.operands)
        if not values:
            return None
        for at, value in enumerate(values[:-1]):
            if value == values[-1] and at == 0:
                return value""")
    assert "llvm::enumerate(values.drop_back())" in code and "values.back()" in code
    assert "static " not in code


def test_the_root_is_replaced_even_if_its_name_is_reused(cpp_of):
    code = cpp_of("""\
        op = rewriter.producer(op.lhs, arith.AddIOp)
        if op is not None:
            return op.rhs""")
    assert "rewriter.replaceOp(op, op2.getRhs());" in code


def test_a_condition_that_is_decided_keeps_its_effects(cpp_of):
    code = cpp_of("""\
        positions = [0, 1]
        if isinstance(positions.pop(), float):
            return None
        return op.operands[len(positions)]""")
    assert "positions.pop_back();" in code


def test_a_rule_that_may_change_nothing_says_whether_it_has(cpp_of):
    code = cpp_of("""\
        for value in op.operands:
            if value.type == ir.IndexType.get():
                rewriter.replace_uses(op.result, value)""")
    assert "changed = true;" in code and "return success(changed);" in code


def test_a_folder_of_one_op_can_be_its_method(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text("""from mlir.dialects import arith
from shapetools import fold, helpers
@fold(arith.MaxSIOp)
def mine(op, constants):
    if op.lhs == op.operands[1] and helpers.get_op_operands(op):
        return op.lhs""")
    (rule,) = translate(rules_in(load_python(str(path)), str(path), []), CATALOG).rules
    assert "if (getLhs() == getRhs() && !(*this)->getOpOperands().empty())" in rule.method
    assert "return getLhs();" in rule.method


def test_the_docs_list_the_rules_of_the_library_that_do_not_translate():
    rules, refused = [rule for rule in CANONICALIZATIONS if not rule.pdl], {}
    for rule in rules:
        try:
            translate([rule], CATALOG)
        except Untranslatable as error:
            refused[rule] = error.message
    assert all("shapes_at" in message and not rule.replaces for rule, message in refused.items())
    section = (ROOT / "docs" / "subset.md").read_text().partition("## The shape library")[2]
    assert re.findall(r"`(\w+_\w+)`", section)[1:] == sorted(rule.name for rule in refused)
    assert re.findall(r"\d+", section) == [str(len(rules) - len(refused)), str(len(refused))]
