"""Seeded random programs on dynamic tensors, in the forms that exporters write. They are defined
for all inputs: whatever could go wrong is checked."""

import random

import numpy as np


def generate(seed):
    """The text of a function `@main` on three tensors, and argument lists for it."""
    rng = random.Random(seed)
    writer = Writer(rng)
    for _ in range(rng.randint(2, 7)):
        writer.values.append(rng.choice(writer.recipes)())
    results = list(dict.fromkeys([writer.values[-1], rng.choice(writer.values[3:])]))
    signature = ", ".join(f"{name}: {type_of(dims)}" for name, dims in writer.values[:3])
    types = ", ".join(type_of(dims) for _, dims in results)
    text = f"""func.func @main({signature}) -> ({types}) {{
  {chr(10).join(writer.lines)}
  return {", ".join(name for name, _ in results)} : {types}
}}"""
    return text, [arguments(rng, writer.values[:3]) for _ in range(10)]


def arguments(rng, parameters):
    usual = rng.choice([0, 1, 2, 3, 5, 9, 17, 21, 35])
    pool = [usual] * rng.choice([4, 30]) + [1, 1, rng.choice([0, 2, 19])]
    numbers = np.random.default_rng(rng.randrange(1000))
    shapes = [
        [rng.choice(pool) if size is None else size for size in dims] for _, dims in parameters
    ]
    return [numbers.uniform(-1, 1, shape).astype(np.float32) for shape in shapes]


def type_of(dims):
    return f"tensor<{''.join('?x' if size is None else f'{size}x' for size in dims)}f32>"


def map_of(count, results):
    return f"affine_map<({', '.join(f'd{at}' for at in range(count))}) -> ({', '.join(results)})>"


def loops(*numbers):
    return [f"d{number}" for number in numbers]


class Writer:
    def __init__(self, rng):
        self.rng, self.lines, self.width = rng, [], rng.choice([3, 8, 20])
        self.values = [(f"%{name}", self.dims()) for name in "abc"]
        self.recipes = [self.combine] * 4 + [self.unary, self.reduce, self.product] * 2
        self.recipes += [self.transpose, self.add_axis, self.flatten, self.iota, self.tail]

    def dims(self):
        choices = [None, None, None, None, 1, self.width]
        return tuple(self.rng.choices(choices, k=self.rng.choice([1, 2, 2, 3])))

    def add(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def index(self, number):
        return self.add(f"arith.constant {number} : index")

    def pick(self, least_rank=0):
        fitting = [value for value in self.values if len(value[1]) >= least_rank]
        return self.rng.choice(fitting[-2:] + fitting) if fitting else None

    def dim(self, value, axis):
        return self.add(f"tensor.dim {value[0]}, {self.index(axis)} : {type_of(value[1])}")

    def sizes(self, value, axes=None):
        axes = range(len(value[1])) if axes is None else axes
        return [(value[1][axis], self.dim(value, axis)) for axis in axes]

    def empty(self, sizes):
        dims = tuple(size for size, _ in sizes)
        dynamic = ", ".join(name for size, name in sizes if size is None)
        return self.add(f"tensor.empty({dynamic}) : {type_of(dims)}"), dims

    def filled(self, sizes, number):
        (empty, dims), number = self.empty(sizes), self.add(f"arith.constant {number} : f32")
        type = type_of(dims)
        return self.add(f"linalg.fill ins({number} : f32) outs({empty} : {type}) -> {type}"), dims

    def generic(self, inputs, output, maps, body, count, reductions=()):
        kinds = ", ".join(
            '"reduction"' if at in reductions else '"parallel"' for at in range(count)
        )
        names, types = [name for name, _ in inputs], [type_of(dims) for _, dims in inputs]
        ins = f"ins({', '.join(names)} : {', '.join(types)})" if inputs else ""
        arguments = "".join(f"%{name}: f32, " for name in "xy"[: len(inputs)])
        listed = ", ".join(map_of(count, one) for one in maps)
        text = f"""linalg.generic {{indexing_maps = [{listed}],
            iterator_types = [{kinds}]}} {ins} outs({output[0]} : {type_of(output[1])}) {{
          ^bb0({arguments}%out: f32):
            {body}
            linalg.yield %r : f32
          }} -> {type_of(output[1])}"""
        return self.add(text), output[1]

    def elementwise(self, inputs, output, body):
        rank = len(output[1])
        return self.generic(inputs, output, [loops(*range(rank))] * (len(inputs) + 1), body, rank)

    def unary(self):
        value = self.pick()
        name = self.rng.choice(["math.tanh", "arith.negf", "math.absf", "math.erf"])
        return self.elementwise([value], self.empty(self.sizes(value)), f"%r = {name} %x : f32")

    def combine(self):
        pair = [self.pick(), self.pick()]
        types = [f"tensor<{len(dims)}xindex>" for _, dims in pair]
        shapes = [
            self.add(f"shape.shape_of {name} : {type_of(dims)} -> {type}")
            for (name, dims), type in zip(pair, types, strict=True)
        ]
        operands, rank = f"{', '.join(shapes)} : {', '.join(types)}", max(len(v[1]) for v in pair)
        self.add(f"shape.cstr_broadcastable {operands}")
        shape = self.add(f"shape.broadcast {operands} -> tensor<{rank}xindex>")
        padded = [(1,) * (rank - len(dims)) + dims for _, dims in pair]
        sizes = [
            (
                self.width if self.width in column else None if None in column else 1,
                self.add(f"tensor.extract {shape}[{self.index(axis)}] : tensor<{rank}xindex>"),
            )
            for axis, column in enumerate(zip(*padded, strict=True))
        ]
        name = self.rng.choice(["addf", "mulf", "subf", "maximumf"])
        inputs = [self.expanded(value, sizes) for value in pair]
        return self.elementwise(inputs, self.empty(sizes), f"%r = arith.{name} %x, %y : f32")

    def expanded(self, value, sizes):
        zero, one, body, indices = self.index(0), self.index(1), [], []
        for axis in range(len(value[1])):
            is_one = self.add(f"arith.cmpi eq, {self.dim(value, axis)}, {one} : index")
            body.append(f"%i{axis} = linalg.index {axis + len(sizes) - len(value[1])} : index")
            body.append(f"%at{axis} = arith.select {is_one}, {zero}, %i{axis} : index")
            indices.append(f"%at{axis}")
        body.append(f"%r = tensor.extract {value[0]}[{', '.join(indices)}] : {type_of(value[1])}")
        return self.elementwise([], self.empty(sizes), "\n".join(body))

    def reduce(self):
        value = self.pick(1)
        rank = len(value[1])
        gone = self.rng.sample(range(rank), self.rng.randint(1, min(rank, 2)))
        kept = [axis for axis in range(rank) if axis not in gone]
        start, body = self.rng.choice(
            [
                (0.0, "%r = arith.addf %out, %x : f32"),
                (-9.0, "%r = arith.maximumf %out, %x : f32"),
                # This one depends on the order.
                (0.0, "%s = math.tanh %out : f32\n%r = arith.subf %x, %s : f32"),
            ]
        )
        output = self.filled(self.sizes(value, kept), start)
        return self.generic([value], output, [loops(*range(rank)), loops(*kept)], body, rank, gone)

    def product(self):
        """Over one axis of each, which may stand anywhere."""
        left, right = self.pick(1), self.pick(1)
        axes = [self.rng.randrange(len(dims)) for _, dims in (left, right)]
        static = {dims[axis] for (_, dims), axis in zip((left, right), axes, strict=True)} - {None}
        if len(static) > 1 or len(left[1]) + len(right[1]) > 5:
            return self.unary()
        sizes, maps = [], []
        count = len(left[1]) + len(right[1]) - 1
        for value, summed in zip((left, right), axes, strict=True):
            kept = [axis for axis in range(len(value[1])) if axis != summed]
            own = loops(*range(len(sizes), len(sizes) + len(kept)))
            maps.append([*own[:summed], f"d{count - 1}", *own[summed:]])
            sizes += self.sizes(value, kept)
        body = "%p = arith.mulf %x, %y : f32\n%r = arith.addf %out, %p : f32"
        maps.append(loops(*range(count - 1)))
        return self.generic([left, right], self.filled(sizes, 0.0), maps, body, count, [count - 1])

    def transpose(self):
        value = self.pick(1)
        order = self.rng.sample(range(len(value[1])), len(value[1]))
        empty, dims = self.empty(self.sizes(value, order))
        operands = f"ins({value[0]} : {type_of(value[1])}) outs({empty} : {type_of(dims)})"
        return self.add(f"linalg.transpose {operands} permutation = {order}"), dims

    def reshaped(self, value, sizes):
        dims, type = tuple(size for size, _ in sizes), f"tensor<{len(sizes)}xindex>"
        shape = self.add(f"tensor.from_elements {', '.join(name for _, name in sizes)} : {type}")
        types = f"({type_of(value[1])}, {type}) -> {type_of(dims)}"
        return self.add(f"tensor.reshape {value[0]}({shape}) : {types}"), dims

    def add_axis(self):
        value = self.pick()
        sizes = self.sizes(value)
        sizes.insert(self.rng.randint(0, len(sizes)), (1, self.index(1)))
        return self.reshaped(value, sizes) if len(sizes) < 5 else value

    def flatten(self):
        if not (value := self.pick(2)):
            return self.unary()
        (_, first), (_, second), *rest = self.sizes(value)
        merged = self.add(f"arith.muli {first}, {second} : index")
        return self.reshaped(value, [(None, merged), *rest])

    def iota(self):
        value = self.pick(1)
        body = f"""%i = linalg.index {self.rng.randrange(len(value[1]))} : index
            %n = arith.index_cast %i : index to i32
            %f = arith.sitofp %n : i32 to f32
            %r = arith.addf %x, %f : f32"""
        return self.elementwise([value], self.empty(self.sizes(value)), body)

    def tail(self):
        """All but the first row."""
        value = self.pick(1)
        if value[1][0] is not None:
            return self.unary()
        (_, rows), *rest = self.sizes(value)
        rows = self.add(f"arith.subi {rows}, {self.index(1)} : index")
        sizes = ", ".join([rows, *(name if size is None else str(size) for size, name in rest)])
        offsets, strides, type = [1] + [0] * len(rest), [1] * len(value[1]), type_of(value[1])
        text = f"tensor.extract_slice {value[0]}{offsets} [{sizes}] {strides} : {type} to {type}"
        return self.add(text), value[1]
