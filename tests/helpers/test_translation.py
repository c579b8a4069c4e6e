"""Each overload of each helper translates, for `ship` and for `native`, and its C++ compiles."""

import ast
import itertools
import re
import textwrap

import pytest

from shapetools import helpers as h
from shapetools import pattern
from shapetools.helpers.rows import Hint, all_rows
from shapetools.jit import build
from shapetools.passes.loader import load_python
from shapetools.system.cxx import compiler_for
from shapetools.system.installation import own_installation
from shapetools.translate.ods import Catalog
from shapetools.translate.rules import translate
from shapetools.translate.translated import helpers_of, includes
from support.helpers import run

HEAD = """from mlir import ir
from mlir.dialects import affine, arith, linalg, memref, scf, tensor, vector
from shapetools import constant_attribute, enum_value, implements, pattern, producer
from shapetools import helpers as h
"""
OPERATORS = {
    "add": "{} + {}", "sub": "{} - {}", "mul": "{} * {}", "truediv": "{} / {}", "and": "{} & {}",
    "or": "{} | {}", "xor": "{} ^ {}", "eq": "{} == {}", "lt": "{} < {}", "le": "{} <= {}",
    "gt": "{} > {}", "ge": "{} >= {}", "neg": "-{}", "invert": "~{}", "abs": "abs({})",
}  # fmt: skip
# How a rule gets an argument from the value `$`, then what it tests, and of which class it is.
SOURCES = {
    "int": ("h.get_constant_int_value($)", "is not None"),
    "Count": ("len($.owner.operands)", ""),
    "bool": ("h.has_one_use($)", ""),
    "float": ("h.APFloat(1.5).convert_to_double()", ""),
    "Value": ("$", ""),
    "OpFoldResult": ("h.get_as_op_fold_result($)", ""),
    "Type": ("$.type", ""),
    "Attribute": ("constant_attribute($)", "is not None"),
    "Operation *": ("producer($)", "is not None"),
    "Block *": ("h.get_parent_block($)", ""),
    "Region *": ("h.get_parent_region($)", ""),
    "OpOperand *": ("h.get_op_operands(op)[0]", ""),
    "AffineMap": ("ir.AffineMap.get_identity(2)", ""),
    "AffineExpr": ("ir.AffineExpr.get_dim(0)", ""),
    "APInt": ("h.match_constant_int($)", "is not None"),
    "APFloat": ("h.match_constant_float($)", "is not None"),
    "IRMapping": ("h.IRMapping()", ""),
    "Reassociation": ("h.get_reassociation_indices(producer($, tensor.ExpandShapeOp))", ""),
    "llvm::SmallBitVector": ("h.get_dropped_dims(producer($, tensor.ExtractSliceOp))", ""),
    "llvm::fltSemantics": ("h.get_float_semantics(ir.F32Type.get())", ""),
    "llvm::RoundingMode": ("h.RoundingMode.TowardZero", ""),
    "arith::CmpIPredicate": ("arith.CmpIPredicate.slt", ""),
    "arith::CmpFPredicate": ("arith.CmpFPredicate.OLT", ""),
}
LITERALS = {
    "int": "1", "Count": "1", "OpFoldResult": "1", "bool": "True", "float": "1.5",
    "Reassociation": "[[0, 1], [2]]",
}  # fmt: skip
NUMBERS = {"APInt": "h.APInt(8, 1)", "APFloat": "h.APFloat(1.0)"}
# A test of a result `$`, which C++ compiles only if the result has the type of its hint.
TESTS = {
    "bool": "$",
    "int|Natural|Offset|Count|Unsigned|UInt64": "$ == 1",
    "float": "$ > 1.0",
    "Value|BlockArgument": "h.has_one_use($)",
    "OpFoldResult": "h.is_zero_integer($)",
    "Folded": "isinstance($, ir.Value)",
    r"\w*Type": "h.is_int_or_index($)",
    r"Attribute|\w*Attr": "h.match_zero($)",
    r"Operation \*|.*Op": "h.is_memory_effect_free($)",
    r"Block \*": "len($.arguments) == 1",
    r"Region \*": "len($.blocks) == 1",
    r"OpOperand \*": "$.operand_number == 1",
    "AffineMap|AffineExpr": "h.is_function_of_dim($, 0)",
    "APInt|APFloat": "$.is_zero()",
    "IRMapping": "$.contains(op.operands[0])",
    "llvm::SmallBitVector": "$.any()",
    "llvm::fltSemantics": "h.APFloat.get_size_in_bits($) == 1",
    "arith::CmpIPredicate": "$ == arith.CmpIPredicate.eq",
}


def class_of(name):
    name = name.replace("DictionaryAttr", "DictAttr")
    return name.replace("::", ".") if "::" in name else f"{'h' if name in NUMBERS else 'ir'}.{name}"


class Caller:
    """Writes a pattern that makes the arguments of one call, from literals or from its operands."""

    def __init__(self, is_literal):
        self.is_literal, self.lines, self.numbers = is_literal, [], itertools.count()

    def named(self, source, test=""):
        at = next(self.numbers)
        self.lines.append(f"given{at} = {source.replace('$', f'op.operands[{at}]')}")
        if test:
            test = test.replace("$", f"given{at}") if "$" in test else f"given{at} {test}"
            self.lines.append(f"if not ({test}):\n    return rewriter.decline()")
        return f"given{at}"

    def argument(self, hint):
        name, inner = hint
        if self.is_literal and name in LITERALS:
            return LITERALS[name]
        if name in SOURCES:
            return self.named(*SOURCES[name])
        if name == "|":  # An item of a list, which may be None.
            return self.named(SOURCES[inner[0].name][0])
        if name == "type":
            return class_of(inner[0].name)
        if name == "Sequence":
            items = f"[{self.argument(inner[0])}, {self.argument(inner[0])}]"
            return items if self.is_literal else self.named(items)
        if name == "Conversion":
            return f"lambda number: {NUMBERS[inner[1].name]}"
        if name == "Callable":
            result = "None if x.is_zero() else -x" if inner[1].is_optional else "-x"
            return f"lambda {', '.join('xy'[: len(inner[0].arguments)])}: {result}"
        if name.endswith("OpInterface") or name == "linalg::LinalgOp":
            test = f"$ is not None and implements($, '{name}')"
            return self.named("producer($)", test)
        if name.endswith("Op"):
            return self.named(f"producer($, {class_of(name)})", "is not None")
        family = "Type" if name.endswith("Type") else "Attribute" if "Attr" in name else "Value"
        return self.named(SOURCES[family][0], f"isinstance($, {class_of(name)})")

    def body(self, row, hints):
        given = [
            self.argument(hint)
            for parameter, hint in zip(row.parameters, hints, strict=True)
            if not (self.is_literal and parameter.default) and not row.name.endswith("__init__")
        ]
        call, result = call_of(row, given), result_of(row)
        lines = [call] if result.name == "None" else [f"found = {call}", using("found", result)]
        if row.edits == "op":
            lines = [f"with rewriter.modify({given[0]}):\n    {lines[0]}", *lines[1:]]
        elif row.edits:
            lines.append(using(given[0], Hint("IRMapping")))
        return "\n".join([*self.lines, *lines, "return op.operands[0]"])


def result_of(row):
    return Hint("IRMapping") if row.name == "IRMapping.__init__" else row.result


def call_of(row, given):
    owner, _, name = row.name.rpartition(".")
    if name in ("__new__", "__init__"):
        return f"h.{owner}({', '.join(given)})"
    if name.startswith("__"):
        return OPERATORS[name.strip("_")].format(*given)
    if row.parameters and row.parameters[0].name == "self":
        return f"{given[0]}.{name}({', '.join(given[1:])})"
    return f"h.{row.name}({', '.join(given)})"


def using(name, hint):
    def under(head, text):
        return f"{head}\n{textwrap.indent(text, '    ')}"

    if hint.is_optional:
        return under(f"if {name} is not None:", using(name, hint.alternatives[0]))
    if hint.name in ("tuple", "Pair"):
        parts = {f"{name}{at}": one for at, one in enumerate(hint.arguments)}
        return "\n".join([f"{', '.join(parts)} = {name}", *itertools.starmap(using, parts.items())])
    if hint.name in ("list", "Sequence", "Elements", "References", "Reassociation"):
        item = hint.arguments[0] if hint.arguments else Hint("list", (Hint("int"),))
        loop = under(f"for {name}_item in {name}:", using(f"{name}_item", item))
        second = f"{name}_second = {name}[1]\n{using(f'{name}_second', item)}"
        return f"{loop}\n{under(f'if len({name}) > 2:', second)}"
    test = next(test for names, test in TESTS.items() if re.fullmatch(names, hint.name))
    return under(f"if {test.replace('$', name)}:", "arith.constant(ir.IndexType.get(), 0)")


def cases():
    """The row that each body calls. `repr` is only for Python."""
    found = {}
    for row in (one for rows in all_rows().values() for one in rows if "__repr__" not in one.name):
        for hints in itertools.product(*(one.hint.alternatives for one in row.parameters)):
            found |= {Caller(is_literal).body(row, hints): row for is_literal in (False, True)}
    return found


def source_of(bodies):
    head = '@pattern("func.call")\ndef call{}(op, rewriter):\n'
    parts = (head.format(at) + textwrap.indent(one, "    ") for at, one in enumerate(bodies))
    return ast.unparse(ast.parse("\n".join([HEAD, *parts])))


def syntax_errors(source, folder, *flags):
    installation = own_installation()
    (folder / "rules.cpp").write_text(source)
    headers = (f"-isystem{one}" for one in installation.include_dirs)
    command = [*compiler_for(installation), "-fsyntax-only", *flags, *headers, "rules.cpp"]
    done = run(*command, cwd=folder, timeout=280)
    return done.stderr[:5000] if done.returncode else ""


@pattern("arith.addi")
def comparing(op, rewriter):
    if h.match_constant_int(op.rhs) == 0:
        return op.lhs
    return rewriter.decline()


def test_a_number_that_may_be_none_is_compared_with_a_literal():
    (rule,) = translate([comparing], Catalog(own_installation())).rules
    assert re.search(r"m_ConstantInt\(&(\w+)\)\) && \1 == 0", rule.code), rule.code


@pytest.mark.parametrize("for_jit", [False, True], ids=["ship", "native"])
def test_each_overload_becomes_its_call_and_compiles(for_jit, tmp_path):
    rows, path = cases(), tmp_path / f"calls_{for_jit}.py"
    path.write_text(source_of(rows))
    module = load_python(str(path))
    rules = [getattr(module, f"call{at}") for at in range(len(rows))]
    translation = translate(rules, Catalog(own_installation()), for_jit=for_jit)
    for row, rule in zip(rows.values(), translation.rules, strict=True):
        code = row.checked if for_jit and row.checked else row.code
        called = set(re.findall(r"\b(\w+)[(<]", code)) - {"cast", "kind"}
        if "ConstantIndexOp::create" in rule.code:  # As upstream writes it for a literal.
            called -= {"getValueOrCreateConstantIndexOp"}
        assert called <= set(re.findall(r"\w+", rule.code)), rule.code
    if for_jit:
        (tmp_path / "assert.h").write_text(build._ASSERT)
        assert not syntax_errors(build._source(translation), tmp_path, *build._FLAGS)
    else:
        # Laying the file out and adding each pattern to a set would double the time.
        found = translation.rules
        head = [includes(one for rule in found for one in rule.includes), "using namespace mlir;"]
        source = "\n".join([*head, *helpers_of(found), *(rule.code for rule in found)])
        assert not syntax_errors(source, tmp_path)
