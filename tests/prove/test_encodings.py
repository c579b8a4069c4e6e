"""The symbolic meaning of each op is the interpreter's."""

import itertools
import re
import zlib
from random import Random

import pytest
from mlir import ir

from shapetools.check.examples import chunks_of, programs_in
from shapetools.check.inputs import Inputs
from shapetools.check.programs import ENTRY, op_names_in, read
from shapetools.check.seeds import seed_programs
from shapetools.errors import ParseError
from shapetools.ir.contexts import new_context
from shapetools.prove import smtlib, solvers, terms
from shapetools.prove.encodings import ELEMENTWISE, ENCODINGS
from shapetools.prove.execution import Execution
from shapetools.prove.refinement import differs, outcome_of
from shapetools.prove.terms import FALSE, TRUE, term, truth
from shapetools.prove.values import (
    Number,
    Shape,
    Tensor,
    from_bits,
    offset_of,
    picked,
    placeholder,
    poisoned,
)
from shapetools.prove.variants import with_other_flags
from shapetools.prove.world import Limits, World
from shapetools.semantics import values as concrete
from shapetools.semantics.floats import FloatType
from shapetools.semantics.interpreter import Interpreter, Termination
from shapetools.semantics.types import I64
from shapetools.semantics.values import ERROR, POISON, NoSemantics, Undecided
from support.helpers import ROOT

pytestmark = pytest.mark.usefixtures("context")


@pytest.fixture
def context():
    with new_context() as made, ir.Location.unknown():
        made.load_all_available_dialects()
        yield


class LeftOpen(Exception):
    pass


def lifted(value, type):
    """The symbolic value that is just this one."""
    if value is POISON:
        return poisoned(placeholder(type), TRUE)
    if value is ERROR:
        return type_with(placeholder(type), error=TRUE)
    if isinstance(value, concrete.Special | concrete.Inexact):
        raise LeftOpen
    if isinstance(value, tuple):
        return Shape.of(list(map(term, value)))
    if isinstance(value, concrete.Tensor):
        if value.count > 200:
            raise LeftOpen
        element, extents = getattr(type, "element", I64), list(map(term, value.shape))
        listed = [lifted(one, element) for one in value.elements] or [placeholder(element)]
        return Tensor.of(extents, lambda index: picked(listed, offset_of(index, extents)))
    if isinstance(type, FloatType):
        return Number(from_bits(term(-1 if value != value else type.to_bits(value)), type))
    if isinstance(value, float):
        raise LeftOpen
    return Number(term(-value if isinstance(value, bool) else value))


def type_with(value, **fields):
    return type(value)(**vars(value) | fields)


def disagreement(module, arguments, is_target):
    """A term that is false if the two agree."""
    interpreter = Interpreter(module, is_target=is_target)
    inputs, results = interpreter.signature(ENTRY)
    concrete.refuel(50_000)
    expected, world = interpreter.run(ENTRY, arguments), World(Limits(), 6)
    run = Execution(world, module, {}, is_target, 64)
    found = outcome_of(run, list(map(lifted, arguments, inputs)))
    wrong = [
        ~terms.equal(found.undefined, truth(expected is Termination.UNDEFINED)),
        ~terms.equal(found.failed, truth(expected is Termination.FAILED)),
    ]
    if not isinstance(expected, Termination):
        for value, type, symbolic in zip(expected, results, found.results, strict=True):
            plain = lifted(value, type)
            wrong += [differs(world, symbolic, plain), differs(world, plain, symbolic)]
    if world.approximated or not world.is_exact:
        raise LeftOpen
    return terms.every([terms.some(wrong), *world.bounds, *world.all_facts()])


def compared(text, calls, sides=(False,)):
    """The number of calls on which the two have been compared."""
    module, count = read(text), 0
    for arguments, is_target in itertools.product(calls, sides):
        try:
            wrong = disagreement(module, arguments, is_target)
        except (LeftOpen, Undecided):
            continue
        count += 1
        if wrong is not FALSE:
            answer = solvers._ask_bitwuzla(smtlib.over_bit_vectors([wrong], []), 0)
            shown = [one.flat if isinstance(one, concrete.Tensor) else one for one in arguments]
            assert answer.status == "unsat", f"{text} on {shown}, as target: {is_target}"
    return count


def function(body, inputs, results):
    parameters = ", ".join(f"%{name}: {type}" for name, type in zip("abc", inputs, strict=False))
    names = ", ".join(f"%r#{at}" for at in range(len(results)))
    listed = ", ".join(results)
    return f"""func.func @main({parameters}) -> ({listed}) {{
      %r:{len(results)} = {body}
      return {names} : {listed} }}"""


BINARY = """addi subi muli andi ori xori maxsi maxui minsi minui shli shrsi shrui divsi divui
floordivsi ceildivsi ceildivui remsi remui""".split()  # noqa: SIM905


def integer_programs(type, wide):
    two = [type, type]
    yield from (function(f"arith.{name} %a, %b : {type}", two, [type]) for name in BINARY)
    yield function(f"arith.cmpi eq, %a, %b : {type}", two, ["i1"])
    yield function(f"arith.addui_extended %a, %b : {type}, i1", two, [type, "i1"])
    for name in ("mului", "mulsi"):
        yield function(f"arith.{name}_extended %a, %b : {type}", two, two)
    for name in ("absi", "ctlz", "cttz", "ctpop"):
        yield function(f"math.{name} %a : {type}", [type], [type])
    for name in ("extsi", "extui"):
        yield function(f"arith.{name} %a : {type} to {wide}", [type], [wide])
    yield function(f"arith.trunci %a : {wide} to {type}", [wide], [type])


@pytest.mark.parametrize("width", [1, 3])
def test_integer_ops_on_every_input(width):
    for program in integer_programs(f"i{width}", "i5"):
        for text in with_other_flags(program):
            types, _ = Interpreter(read(text)).signature(ENTRY)
            numbers = [[POISON, *range(one.least, one.greatest + 1)] for one in types]
            assert compared(text, itertools.product(*numbers)) >= 2 ** (width * len(types)) - 1


def drawn(text, count):
    types, _ = Interpreter(read(text)).signature(ENTRY)
    inputs = Inputs(text, types)
    for _ in range(count):
        concrete.refuel(50_000)
        try:
            yield inputs.draw()
        except Undecided:
            continue


def test_integer_ops_on_wide_inputs():
    for program in integer_programs("i64", "i129"):
        for text in with_other_flags(program):
            assert compared(text, drawn(text, 25)) > 10


@pytest.mark.parametrize("type", ["f16", "f32"])
def test_float_ops(type):
    names = "addf subf mulf divf maximumf minimumf maxnumf minnumf" + " remf" * (type == "f16")
    texts = [function(f"arith.{x} %a, %b : {type}", [type] * 2, [type]) for x in names.split()]
    texts += [
        function(f"math.{name} %a : {type}", [type], [type])
        for name in ("absf", "sqrt", "ceil", "floor", "round", "roundeven", "trunc")
    ]
    texts += [function(f"arith.addf %a, %b fastmath<nnan,ninf> : {type}", [type] * 2, [type])]
    comparisons = with_other_flags(function(f"arith.cmpf oeq, %a, %b : {type}", [type] * 2, ["i1"]))
    texts += [one for one in comparisons if "fastmath" not in one]
    for name, old, new in [
        *((f"fpto{kind}i", type, wide) for kind in "su" for wide in ("i1", "i8", "i64")),
        *((f"{kind}itofp", wide, type) for kind in "su" for wide in ("i1", "i64")),
        ("extf", type, "f64"),
        ("bitcast", type, f"i{type[1:]}"),
    ]:
        texts.append(function(f"arith.{name} %a : {old} to {new}", [old], [new]))
    for mode in ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"):
        texts.append(function(f"arith.truncf %a {mode} : f64 to {type}", ["f64"], [type]))
    for text in texts:
        assert compared(text, drawn(text, 21)) > 8, text


REDUCING = r"linalg\.(\w*(mat|dot|contract)|reduce)"


def programs():
    chunks = [one.text for one in seed_programs() if one.op in ENCODINGS | ELEMENTWISE]
    chunks += chunks_of((ROOT / "tests" / "pdl" / "shape_rules.mlir").read_text())
    # A reduction of floats may round as in any order, so it is compared on integers.
    chunks += [
        one.replace("f32", "i8").replace("addf", "addi")
        for one in chunks
        if re.search(REDUCING, one)
    ]
    for path in sorted((ROOT / "tests" / "patterns").glob("*.mlir")):
        found = chunks_of(path.read_text())
        chunks += Random(zlib.crc32(path.name.encode())).sample(found, min(len(found), 4))
    for chunk in chunks:
        try:
            yield from programs_in(chunk)
        except ParseError:
            continue


def test_every_op_in_checks_programs():
    seen = set()
    for text in programs():
        try:
            if "memref" not in text and compared(
                text, drawn(text, 10), (False, True)[: 2 - is_open(text)]
            ):
                seen |= op_names_in(text)
        except NoSemantics:
            continue
    expected = {one.op for one in seed_programs()} & ENCODINGS.keys()
    approximate = {f"linalg.{name}" for name in ("erf", "exp", "log", "powf", "rsqrt", "tanh")}
    assert expected - seen == approximate


def is_open(text):
    """As a target, the interpreter makes choices of its own for these."""
    return any(word in text for word in ("tensor.empty", "numf", "fastmath", "copysign", "bitcast"))
