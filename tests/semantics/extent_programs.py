"""Seeded random programs that compute with extents as exporters do, and check them."""

import random

MATRIX = "tensor<?x?xf32>"
SMALL = [0, 1, 1, 2, 2, 3, 4, 6]
AT_EDGES = [127, 128, 256, 257, 300, 65537]
HUGE = [2**31 - 1, 2**31, 2**32 + 1, 2**53 + 1, 2**62]
PREDICATES = ["eq", "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]


def generate(seed):
    """The text of a module with a function `@main`, and argument lists for it."""
    rng = random.Random(seed)
    writer = Writer(rng)
    writer.fill(rng.randint(4, 16))
    results = [(value, "index") for value in writer.numbers[-4:]]
    results += [(writer.test(), "i1") for _ in range(3)]
    results += [(writer.dim(writer.matrices[-1]), "index")]
    values, types = (", ".join(column) for column in zip(*results, strict=True))
    text = f"""{"".join(writer.functions)}
func.func @main(%a: {MATRIX}, %b: {MATRIX}, %n: index, %flag: i1) -> ({types}) {{
  {writer.text()}
  return {values} : {types}
}}"""
    return text, [arguments(rng) for _ in range(14)]


def arguments(rng):
    pool = [rng.choice(rng.choices([SMALL, AT_EDGES, HUGE], [12, 2, 1])[0]) for _ in range(3)]
    shapes = [{"shape": rng.choices([*pool, 1], k=2)} for _ in range(2)]
    return [*shapes, rng.choice([*pool, -1, -3, -(2**63), 2**63 - 1]), rng.random() < 0.5]


class Writer:
    def __init__(self, rng, outer=None):
        self.rng, self.lines = rng, []
        self.count = outer.count if outer else iter(range(10**6))
        self.functions = outer.functions if outer else []
        self.depth = outer.depth + 1 if outer else 0
        self.matrices = list(outer.matrices) if outer else ["%a", "%b"]
        self.numbers = list(outer.numbers) if outer else ["%n"]
        self.flags = list(outer.flags) if outer else ["%flag"]
        if not outer:
            self.numbers += [self.dim(one, axis) for one in self.matrices for axis in (0, 1)]

    def text(self):
        return "\n  ".join(self.lines)

    def name(self):
        return f"%v{next(self.count)}"

    def add(self, text):
        self.lines.append(f"{(name := self.name())} = {text}")
        return name

    def constant(self, number, type="index"):
        return self.add(f"arith.constant {number} : {type}")

    def number(self):
        if self.rng.random() < 0.25:
            return self.constant(self.rng.choice([0, 1, 1, 1, 2, 2, 3, 4, -1, 128]))
        return self.rng.choice(self.numbers[-3:] if self.rng.random() < 0.4 else self.numbers)

    def natural(self):
        return self.dim(self.matrix()) if self.rng.random() < 0.8 else self.constant(1)

    def matrix(self):
        return self.rng.choice(self.matrices)

    def dim(self, matrix, axis=None):
        axis = self.constant(self.rng.randrange(2) if axis is None else axis)
        return self.add(f"tensor.dim {matrix}, {axis} : {MATRIX}")

    def shape(self):
        if self.rng.random() < 0.5:
            return self.add(f"shape.shape_of {self.matrix()} : {MATRIX} -> tensor<2xindex>")
        first, second = self.natural(), self.natural()
        return self.add(f"tensor.from_elements {first}, {second} : tensor<2xindex>")

    def test(self):
        if self.rng.random() < 0.25:
            name, other = self.rng.choice(["andi", "ori", "xori"]), self.rng.choice(self.flags)
            return self.add(f"arith.{name} {self.test()}, {other} : i1")
        lhs, rhs = self.number(), self.number()
        self.flags.append(
            self.add(f"arith.cmpi {self.rng.choice(PREDICATES)}, {lhs}, {rhs} : index")
        )
        return self.flags[-1]

    def fill(self, count):
        plain = [self.arithmetic] * 4 + [self.divide, self.narrow, self.arange, self.select] * 2
        plain += [self.allocate, self.broadcast, self.broadcast, self.check, self.count_elements]
        nested = [self.branch, self.loop, self.repeat, self.call] * (self.depth < 2)
        for _ in range(count):
            self.numbers.append(self.rng.choice(plain + nested)())

    def arithmetic(self):
        name = self.rng.choice(["addi", "subi", "muli", "muli", "minsi", "maxsi", "minui", "maxui"])
        return self.add(f"arith.{name} {self.number()}, {self.number()} : index")

    def divide(self):
        divisor, dividend = self.number(), self.number()
        if self.rng.random() < 0.6:
            dividend = self.add(f"arith.muli {dividend}, {divisor} : index")
        if self.rng.random() < 0.2:
            dividend = self.add(f"arith.addi {dividend}, {self.number()} : index")
        name = self.rng.choice(["divsi", "divui", "floordivsi", "ceildivsi", "remsi", "remui"])
        return self.add(f"arith.{name} {dividend}, {divisor} : index")

    def narrow(self):
        type = self.rng.choice(["i8", "i16", "i32", "i32", "i64"])
        value = self.add(f"arith.index_cast {self.number()} : index to {type}")
        if self.rng.random() < 0.5:
            other = self.add(f"arith.index_cast {self.number()} : index to {type}")
            name = self.rng.choice(["addi", "muli", "subi", "divui", "divsi", "maxsi", "minui"])
            value = self.add(f"arith.{name} {value}, {other} : {type}")
        cast = self.rng.choice(["index_cast", "index_cast", "index_castui"])
        return self.add(f"arith.{cast} {value} : {type} to index")

    def arange(self):
        type = self.rng.choice(["f64", "f64", "f32"])
        value = self.add(f"arith.index_cast {self.number()} : index to i64")
        value = self.add(f"arith.sitofp {value} : i64 to {type}")
        for name in ("subf", "divf"):
            other = self.constant(self.rng.choice([1.0, 1.0, 2.0, 3.0, -2.0, 0.5]), type)
            value = self.add(f"arith.{name} {value}, {other} : {type}")
        if self.rng.random() < 0.8:
            value = self.add(f"math.{self.rng.choice(['ceil', 'floor'])} {value} : {type}")
        value = self.add(f"arith.fptosi {value} : {type} to i64")
        return self.add(f"arith.index_cast {value} : i64 to index")

    def select(self):
        return self.add(f"arith.select {self.test()}, {self.number()}, {self.number()} : index")

    def allocate(self):
        rows = self.add(f"arith.maxsi {self.number()}, {self.constant(0)} : index")
        self.matrices.append(self.add(f"tensor.empty({rows}, {self.natural()}) : {MATRIX}"))
        return self.dim(self.matrices[-1])

    def count_elements(self):
        return self.add(f"shape.num_elements {self.shape()} : tensor<2xindex> -> index")

    def check(self):
        if self.rng.random() < 0.3:
            self.add(f"shape.cstr_eq {self.shape()}, {self.shape()} : {PAIR}")
        elif self.rng.random() < 0.5:
            self.add(f'shape.cstr_require {self.test()}, "required"')
        else:
            self.lines.append(f'cf.assert {self.test()}, "asserted"')
        return self.number()

    def broadcast(self):
        operands = f"{self.shape()}, {self.shape()} : {PAIR}"
        witness, inner = self.add(f"shape.cstr_broadcastable {operands}"), self.inner(1)
        shape = inner.add(f"shape.broadcast {operands} -> tensor<2xindex>")
        sizes = [
            inner.add(f"tensor.extract {shape}[{inner.constant(axis)}] : tensor<2xindex>")
            for axis in (0, 1)
        ]
        result = inner.add(f"tensor.empty({', '.join(sizes)}) : {MATRIX}")
        body = f"{inner.text()}\n  shape.assuming_yield {result} : {MATRIX}"
        self.matrices.append(self.add(f"shape.assuming {witness} -> {MATRIX} {{\n  {body} }}"))
        return self.dim(self.matrices[-1])

    def inner(self, most, number=None, matrix=None):
        inner = Writer(self.rng, self)
        inner.numbers += [number] if number else []
        inner.matrices += [matrix] * 3 if matrix else []
        inner.fill(self.rng.randint(0, most))
        return inner

    def yielding(self, *carried):
        inner = self.inner(3, *carried)
        number, matrix = inner.number(), inner.matrix()
        return f"{inner.text()}\n  scf.yield {number}, {matrix} : {BOTH}"

    def both(self, text):
        self.lines.append(f"{(name := self.name())}:2 = {text}")
        self.matrices.append(f"{name}#1")
        return f"{name}#0"

    def branch(self):
        test = self.test()
        return self.both(
            f"scf.if {test} -> ({BOTH}) {{ {self.yielding()} }} else {{ {self.yielding()} }}"
        )

    def loop(self):
        counter, number, matrix = self.name(), self.name(), self.name()
        end = self.add(f"arith.minsi {self.number()}, {self.constant(3)} : index")
        bounds = f"{counter} = {self.constant(0)} to {end} step {self.constant(1)}"
        carried = f"iter_args({number} = {self.number()}, {matrix} = {self.matrix()})"
        return self.both(
            f"scf.for {bounds} {carried} -> ({BOTH}) {{ {self.yielding(number, matrix)} }}"
        )

    def repeat(self):
        """Twice."""
        count, number, matrix, done, passed, kept = (self.name() for _ in range(6))
        start = (
            f"{count} = {self.constant(0)}, {number} = {self.number()}, {matrix} = {self.matrix()}"
        )
        one, two, goes_on, following = self.constant(1), self.constant(2), self.name(), self.name()
        body = self.yielding(passed, kept).rpartition("scf.yield ")
        name = self.name()
        self.lines.append(f"""{name}:3 = scf.while ({start}) : (index, {BOTH}) -> (index, {BOTH}) {{
    {goes_on} = arith.cmpi slt, {count}, {two} : index
    scf.condition({goes_on}) {count}, {number}, {matrix} : index, {BOTH}
  }} do {{
  ^bb0({done}: index, {passed}: index, {kept}: {MATRIX}):
    {following} = arith.addi {done}, {one} : index
    {body[0]} scf.yield {following}, {body[2].replace(" : ", " : index, ")}
  }}""")
        self.matrices.append(f"{name}#2")
        return f"{name}#1"

    def call(self):
        if not self.functions or self.rng.random() < 0.6:
            callee = Writer(self.rng)
            callee.depth = 2
            callee.fill(self.rng.randint(0, 4))
            number, matrix = callee.number(), callee.matrix()
            self.functions.append(f"""
func.func private @f{len(self.functions)}(%a: {MATRIX}, %b: {MATRIX}, %n: index, %flag: i1)
    -> ({BOTH}) {{
  {callee.text()}
  return {number}, {matrix} : {BOTH}
}}""")
        callee = f"@f{self.rng.randrange(len(self.functions))}"
        given = f"{self.matrix()}, {self.matrix()}, {self.number()}, {self.test()}"
        return self.both(
            f"func.call {callee}({given}) : ({MATRIX}, {MATRIX}, index, i1) -> ({BOTH})"
        )


PAIR = "tensor<2xindex>, tensor<2xindex>"
BOTH = f"index, {MATRIX}"
