"""helper_fuzzing.py SEED CALLS [HELPER...]: calls each overload with right and wrong arguments.

The hints of a row choose its arguments. Each overload runs in a fork, outside a pattern and inside
one that declines or raises. It prints, as JSON, the faults and the overloads that no call passed.
"""

import contextlib
import faulthandler
import functools
import importlib
import itertools
import json
import mmap
import operator
import os
import random
import resource
import signal
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from mlir import ir
from mlir.dialects import arith, tensor

import shapetools
from shapetools import RewriteError, UsageError
from shapetools import helpers as h
from shapetools.helpers.rows import Hint, all_rows
from shapetools.ir.contexts import new_context
from shapetools.ir.edits import ops_in

OPS = Path(__file__).parents[1] / "helpers" / "Inputs" / "ops.mlir"
DYNAMIC = -(2**63)
SMALL = [0, 0, 1, 1, 1, 2, 2, 3, 4, 6, 8, 32]
ODD = [-1, -2, 64, 65, 2**16, 2**24, 2**31, 2**32 - 1, 2**32, 2**62, 2**63 - 1, DYNAMIC, 2**64]
FLOATS = """f16 bf16 f32 f64 f80 f128 tf32 f8E5M2 f8E4M3FN f8E5M2FNUZ f8E8M0FNU f6E2M3FN
f4E2M1FN""".split()  # noqa: SIM905
TYPES = """i0; i1; si1; i8; ui8; i32; i64; i128; index; none; complex<f32>; complex<i1>; () -> ();
!shape.shape; tuple<>; tensor<f32>; tensor<2xf32>; tensor<1x2xf32>; tensor<2xi8>; tensor<2xi32>;
tensor<2xi1>; tensor<0xi32>; tensor<4x6xf32>; tensor<24xf32>; tensor<4x?xf32>; tensor<?x?xi8>;
tensor<*xf32>; tensor<2xi0>; tensor<2xindex>; tensor<2xcomplex<f32>>; tensor<2x!shape.size>;
tensor<2xvector<2xf32>>; tensor<2xf32, "tag">; tensor<1x1x?xf32>; tensor<2xf8E8M0FNU>;
tensor<4294967296x4294967296xf32>; tensor<1099511627776xi8>; vector<f32>; vector<2xi8>;
vector<2x4xf32>; vector<[4]xf32>; vector<1x[1]xf32>; memref<f32>; memref<2xi8>; memref<*xf32>;
memref<4x6xf32>; memref<0x?xf32>; memref<4x?xf32, 1>; memref<4x6xf32, strided<[?, 2], offset: ?>>;
memref<1x6xf32, strided<[-6, 0]>>; memref<f32, strided<[], offset: 1>>;
memref<4x6xf32, affine_map<(a, b) -> (a floordiv 2, b)>>; memref<4xf32, affine_map<(a) -> ()>>;
memref<4x6xf32, affine_map<(a, b) -> (b, a)>>; memref<4xf32, affine_map<(a) -> (a mod 0)>>;
memref<4xf32, affine_map<(a)[s] -> (a * s + s)>>; memref<4611686018427387904x4x4xf32>;
tensor<2x2xf32, #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>>"""
ATTRIBUTES = """0 : i0; true; 1 : i8; -128 : i8; 255 : ui8; 0 : i32; 7 : i32; 2 : index; 1 : i64;
36893488147419103232 : i128; 1.0 : f32; -0.0 : f32; 0x7FC00000 : f32; 2.5 : f64; 2.0 : f8E8M0FNU;
{}; {mine.note = 1};
unit; "text"; "typed" : i32; i32; []; [1, 2, 3]; [1.0 : f32, 2.0 : f32]; [true]; [[1]];
[0 : i0, 1 : ui8]; array<i64: 1>; #ub.poison; dense<1> : tensor<2xi8>; dense<[1, 2]> : tensor<2xi8>;
dense<[1, 2]> : vector<2xi8>; dense<[true, false]> : tensor<2xi1>; dense<> : tensor<0xi32>;
dense<2> : tensor<2xindex>; dense<1.0> : tensor<2xf32>; dense<[1.0, 2.0]> : tensor<2xf32>;
dense<1.0> : tensor<4x6xf32>; dense<1.0> : tensor<24xf32>; dense<1.0> : vector<[4]xf32>;
dense<1> : tensor<1099511627776xi8>; dense<1.0> : tensor<4294967296x4294967296xf32>;
dense<"a"> : tensor<2x!shape.size>; dense<["a", "b"]> : tensor<2x!shape.size>;
dense<1> : memref<2xi8>; sparse<[[0]], [1]> : tensor<2xi8>; sparse<[[0]], [1.0]> : tensor<2xf32>;
sparse<[[0]], [1]> : tensor<1099511627776xi8>; dense_resource<missing> : tensor<2xi8>"""
MAPS = """() -> (); () -> (3); (a) -> (); (a) -> (a); (a, b) -> (b, a); (a, b) -> (b);
(a) -> (a, a); (a, b) -> (a + b);
(a, b) -> (a, 0); (a)[s] -> (a + s); ()[s] -> (s * 4); ()[s, t] -> (s * t, s);
(a)[s] -> (a floordiv s); (a)[s] -> (a mod s); (a)[s] -> (a ceildiv s, 2); (a) -> (a floordiv 0);
(a) -> (a mod -2); (a) -> (a ceildiv 4); (a, b) -> (a * 9223372036854775807 + b * 2);
(a) -> ((a * 4611686018427387904) mod 3 * 4611686018427387904); ()[s] -> (s mod (s - s));
(a)[s] -> (a floordiv (s * 2 - s - s)); (a)[s] -> ((a * 4) floordiv s * s + a mod 4)"""


class Choice(NamedTuple):
    """An argument, with how a report shows it."""

    text: str
    value: Any


def listed(choices):
    return Choice(f"[{', '.join(one.text for one in choices)}]", [one.value for one in choices])


def plain(values):
    return [Choice(str(one), one) for one in values]


def entries(text):
    return [one.strip() for one in text.split(";")]


def handles_in(ops, label):
    """The ops, and their values, blocks and operands."""
    for at, op in enumerate(ops):
        name = f"{label}{op.operation.name}#{at}"
        blocks = [block for region in op.regions for block in region.blocks]
        values = [*op.results, *(argument for block in blocks for argument in block.arguments)]
        yield Choice(name, op)
        yield from (Choice(f"{one.type} of {name}", one) for one in values)
        yield from (Choice(f"a block of {name}", one) for one in blocks)
        yield from (Choice(f"an operand of {name}", one) for one in h.get_op_operands(op))


def unverified_copies(ops):
    """Of each op, copies that lack a part."""
    for op in ops:
        whole = {
            "results": [one.type for one in op.results],
            "operands": list(op.operands),
            "attributes": {name: op.attributes[name] for name in op.attributes},
            "regions": len(op.regions),
        }
        for kept in ({}, *({key: whole[key] for key in whole if key != one} for one in whole)):
            with contextlib.suppress(UsageError):
                yield ir.Operation.create(op.operation.name, **kept).opview


def functions_of(module):
    return [op for function in module.body for op in ops_in(function)[1:]]


def numbers():
    for width in (1, 8, 8, 32, 64, 128):
        for make in ("get_zero", "get_all_ones", "get_signed_min_value", "get_signed_max_value"):
            yield getattr(h.APInt, make)(width)
        yield h.APInt(width, 1)
    yield h.get_value(ir.Attribute.parse("0 : i0"))
    for name in FLOATS:
        type = ir.Type.parse(name)
        width = h.get_int_or_float_bit_width(type)
        yield h.get_float_semantics(type)
        for bits in (0, 1, 2 ** (width - 2), 2 ** (width - 1), 2**width - 1):
            yield h.get_value(ir.Attribute.parse(f"{bits:#x} : {name}"))


def callbacks():
    functions = {
        "same": lambda x, *_: x,
        "none": lambda *_: None,
        "text": lambda *_: "text",
        "i8": lambda *_: h.APInt(8, 1),
        "i32": lambda *_: h.APInt(32, 1),
        "f32": lambda *_: h.get_value(ir.FloatAttr.get_f32(1)),
        "f64": lambda *_: h.APFloat(1.0),
    }
    return [Choice(*pair) for pair in functions.items()]


def builtins():
    yield from (ir.Type.parse(text) for text in [*entries(TYPES), *FLOATS])
    yield from (ir.Attribute.parse(text) for text in entries(ATTRIBUTES))
    for text in entries(MAPS):
        map = ir.Attribute.parse(f"affine_map<{text}>").value
        yield from (map, *map.results)
    first, second = ir.AffineExpr.get_dim(0), ir.AffineExpr.get_dim(1)
    for expr in (first * second, first % second):  # The parser refuses these.
        yield from (expr, ir.AffineMap.get(2, 0, [expr]))


class Pools:
    """`right` is what a pattern could meet. `wrong` is erased, unverified or of another context."""

    def __init__(self):
        text = OPS.read_text()
        self.other = shapetools.parse(text)
        self.module = shapetools.parse(text, context=new_context())
        with self.other.context, ir.Location.unknown():
            foreign = [Choice(f"foreign {one}", one) for one in builtins()]
            self.wrong = [*handles_in(functions_of(self.other), "foreign "), *foreign]
        with self.module.context, ir.Location.unknown():
            ops = functions_of(self.module)
            self.right = [*handles_in(ops, ""), *plain(builtins()), *plain(numbers())]
            slices = (op for op in ops if isinstance(op, tensor.ExtractSliceOp))
            self.right += plain(map(h.get_dropped_dims, slices))
            self.right += plain([*h.RoundingMode, *arith.CmpIPredicate, *arith.CmpFPredicate])
            self._add_erased(shapetools.parse(text, context=self.module.context))
            self._add_unverified(shapetools.parse(text, context=self.module.context))
        endless = []
        endless.append(endless)
        junk = [
            None,
            "text",
            1.5,
            True,
            object(),
            {},
            int,
            [None],
            [[[1]]],
            endless,
            itertools.count(),
        ]
        self.junk = plain([*junk, h.FltSemantics, *ODD])
        self.junk.append(Choice("an empty APInt", object.__new__(h.APInt)))

    def _add_erased(self, module):
        self.wrong += handles_in(functions_of(module), "erased ")
        for function in list(module.body):
            function.erase()

    def _add_unverified(self, module):
        self.broken = module
        for function in module.body:
            ops = list(ops_in(function))[1:]
            with ir.InsertionPoint.at_block_begin(function.regions[0].blocks[0]):
                copies = list(unverified_copies(ops))
            self.wrong += handles_in(copies, "unverified ")
            self.wrong += handles_in([op.operation.clone(ip=False) for op in ops], "detached ")
            # These verify by themselves, and their producers do not.
            for op in (one for one in ops if one.operands and not one.regions):
                user = op.operation.clone(ip=ir.InsertionPoint(op))
                results = [result for copy in copies for result in copy.results]
                for at, operand in enumerate(op.operands):
                    name = getattr(operand.owner, "name", None)
                    alike = (x for x in results if (x.type, x.owner.name) == (operand.type, name))
                    user.operands[at] = next(alike, operand)
                self.wrong += handles_in([user], "user of unverified ")

    @functools.cache  # noqa: B019
    def of(self, name, is_right):
        return [one for one in (self.right if is_right else self.wrong) if is_a(one.value, name)]

    @functools.cached_property
    def indices(self):
        return [one for one in self.of("Value", True) if str(one.value.type) == "index"]


@functools.cache
def class_named(name):
    """The class in Python for a name in a hint."""
    spelled = {"Operation *": ir.OpView, "llvm::fltSemantics": h.FltSemantics}
    spelled["DictionaryAttr"] = ir.DictAttr
    dialect, _, last = name.removesuffix(" *").removeprefix("llvm::").rpartition("::")
    holder = importlib.import_module(f"mlir.dialects.{dialect}") if dialect else ir
    return spelled.get(name) or getattr(holder, last, None) or getattr(h, last)


@functools.cache
def implementers(interface):
    ops = functions_of(POOLS.module)
    return tuple({type(op) for op in ops if shapetools.implements(op, interface)})


def is_a(value, name):
    if name.endswith("OpInterface") or name == "linalg::LinalgOp":
        return isinstance(value, implementers(name))
    return isinstance(value, class_named(name))


class Chooser:
    """The lists of one call mostly have one length, since most helpers ask for that."""

    def __init__(self, generator):
        self.random = generator
        self.length = generator.choice([0, 1, 1, 2, 2, 2, 3])
        self.slips = generator.choice([0, 0, 0.1, 0.3])

    def slip(self):
        return self.random.random() < self.slips

    def choose(self, hint):
        pick, name = self.random.choice, hint.name
        if self.slip() and self.slip():
            return pick(pick([POOLS.junk, POOLS.right]))
        if name == "|":
            return self.choose(pick(hint.arguments))
        if name == "type":
            return Choice(hint.arguments[0].name, class_named(hint.arguments[0].name))
        if name in ("Sequence", "Reassociation"):
            return self.sequence(hint)
        if name == "OpFoldResult":
            kind = self.random.randrange(3)
            if kind == 0:
                return self.choose(Hint("Value")) if self.slip() else pick(POOLS.indices)
        if name in ("int", "Count", "OpFoldResult"):
            return pick(plain(ODD if self.slip() else SMALL))
        if name == "Value" and self.random.random() < 0.3:
            return pick(POOLS.indices)
        fixed = {
            "None": plain([None]),
            "bool": plain([False, True]),
            "float": plain([0.0, -1.5, 1e300, 5e-324, float("inf"), float("nan"), 3]),
        }
        if name in ("Callable", "Conversion"):
            return pick(callbacks())
        if name in fixed:
            return pick(fixed[name])
        return pick((self.slip() and POOLS.of(name, False)) or POOLS.of(name, True))

    def sequence(self, hint):
        length = self.random.randrange(5) if self.slip() else self.length
        if hint.name == "Reassociation":
            groups = []
            for dim in range(length):
                groups += [[]] * (not groups or self.random.random() < 0.4) + [[]] * self.slip()
                groups[-1] = [*groups[-1], self.random.choice(ODD) if self.slip() else dim]
            return Choice(str(groups), groups)
        (item,) = hint.arguments
        kind = self.random.randrange(3)
        if item.name == "int" and kind == 0:
            return listed(plain(self.random.sample(range(length), length)))
        if kind == 1:
            return listed([self.choose(item)] * length)
        return listed([self.choose(item) for _ in range(length)])


class Run:
    """The calls of one overload. `current` outlives a crash."""

    def __init__(self, row, seed, current):
        self.row, self.random, self.current = row, random.Random(seed), current
        self.function = operator.attrgetter(row.name.removesuffix(".__new__"))(h)
        self.passed, self.faults = [], []

    def arguments(self):
        """Once a call has passed, half of the others differ from such a call in one argument."""
        chooser, hints = Chooser(self.random), [one.hint for one in self.row.parameters]
        if not self.passed or self.random.random() < 0.5:
            return [chooser.choose(hint) for hint in hints]
        given, at = list(self.random.choice(self.passed)), self.random.randrange(len(hints))
        if isinstance(given[at].value, list):
            chooser.length = len(given[at].value)
        given[at] = chooser.choose(hints[at])
        return given

    def call(self, rewriter=None):
        given = self.arguments()
        text = f"{self.row.name}({listed(given).text[1:-1]})"
        self.current[:] = text.encode()[: len(self.current)].ljust(len(self.current))
        signal.alarm(10)
        try:
            if rewriter and self.row.edits:
                rewriter.modify(given[0].value)
            result = self.function(*(one.value for one in given))
            self.passed.append(given)
            if self.row.builds and isinstance(result, ir.OpView):
                with contextlib.suppress(ir.MLIRError):
                    result.verify()  # As the driver would, had the pattern applied.
        except UsageError:
            pass
        except Exception as error:
            self.faults.append(f"{text} raised {error!r}")

    def inside_pattern(self, count, raises):
        @shapetools.pattern("cf.br")
        def calling(op, rewriter):
            for _ in range(count):
                self.call(rewriter)
            if raises:
                raise ZeroDivisionError
            return rewriter.decline()

        before = str(POOLS.module)
        try:
            shapetools.apply_patterns(POOLS.module, calling, fold=False, walk=True)
        except RewriteError as error:
            if not isinstance(error.__cause__, ZeroDivisionError):
                self.faults.append(f"{self.row.name}: {error}")
        if str(POOLS.module) != before:
            self.faults.append(f"{self.row.name} is not taken back")

    def all(self, count):
        if self.row.builds or self.row.edits:
            self.inside_pattern(count // 2, raises=True)
        if self.row.builds:
            self.inside_pattern(count // 2, raises=False)
        block = POOLS.module.body.operations[0].regions[0].blocks[0]
        with POOLS.module.context, ir.Location.unknown(), ir.InsertionPoint.at_block_begin(block):
            for made in range(100 * count):
                if made >= count and self.passed:
                    break
                self.call()


def in_fork(row, seed, count):
    """The faults, and whether a call has passed."""
    current = mmap.mmap(-1, 1000)
    with tempfile.TemporaryFile("w+") as report, tempfile.TemporaryFile("w+") as errors:
        if not (child := os.fork()):
            os.dup2(errors.fileno(), 2)
            faulthandler.disable()
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
            run = Run(row, seed, current)
            run.all(count)
            json.dump([run.faults[:3], bool(run.passed)], report)
            report.flush()
            os._exit(0)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        report.seek(0), errors.seek(0)
        if status == 0:
            return json.load(report)
        return [f"{current[:].decode().strip()} ended with {status}: {errors.read()[:400]}"], True


def main(seed, count, *names):
    found = {"faults": [], "never_passed": []}
    for name in names or all_rows():
        for at, row in enumerate(one for one in all_rows()[name] if one.is_bound):
            for parameter in row.parameters:  # Or else each fork would sort the pools again.
                for _ in range(10):
                    Chooser(random.Random(_)).choose(parameter.hint)
            faults, has_passed = in_fork(row, f"{seed} {name} {at}", int(count))
            found["faults"] += faults
            found["never_passed"] += [] if has_passed else [f"{name} {at}"]
    print(json.dumps(found, indent=1))


if __name__ == "__main__":
    POOLS = Pools()
    main(*sys.argv[1:])
