"""Seeded random StableHLO on dynamic shapes, and jaxlib's reference interpreter to run it.

A recipe only proposes an op. It stays if the interpreter runs it, and the interpreter tells its
shape, so that nothing here repeats a shape rule.
"""

import math
from random import Random
from typing import NamedTuple

import numpy as np

from shapetools.ir.jaxlib import JaxlibError, find_jaxlib

DTYPES = {"f32": np.float32, "i32": np.int32, "i64": np.int64, "i1": np.bool_, "i8": np.int8}


def interpret(text, arguments):
    """The results, or None if the program is invalid on these arguments."""
    jaxlib = find_jaxlib()

    def evaluate():
        module = jaxlib.parse(text.encode())
        with jaxlib.context, jaxlib.ir.Location.unknown():
            types = ",".join(type_of(one.shape, "f32") for one in arguments)
            jaxlib.run(
                module,
                f"stablehlo-refine-arguments{{types={types}}},stablehlo-refine-shapes,"
                "func.func(stablehlo-canonicalize-dynamism,stablehlo-check-shape-assertions)",
            )
            given = [jaxlib.ir.DenseElementsAttr.get(one) for one in arguments]
            return [array_of(one) for one in jaxlib.stablehlo.eval_module(module, given)]

    def array_of(attribute):
        type = attribute.type
        elements = [attribute[at] for at in range(len(attribute))]
        return np.array(elements, DTYPES[str(type.element_type)]).reshape(type.shape)

    try:
        return jaxlib.attempt(evaluate)
    except JaxlibError:
        return None


def type_of(sizes, element):
    return f"tensor<{''.join(f'{size}x' for size in sizes)}{element}>"


def array(numbers):
    return f"array<i64{': ' if len(numbers) else ''}{', '.join(map(str, numbers))}>"


class Value(NamedTuple):
    name: str
    type: str
    shape: tuple = ()

    @property
    def rank(self):
        return len(self.shape)


class Program:
    def __init__(self, seed, recipes, length=4):
        self.random = random = Random(seed)
        shapes = [[random.choice([0, 1, 1, 2, 3, 4, 5, 7]) for _ in range(rank)] for rank in (2, 3)]
        shapes.append([random.choice([1, size]) for size in shapes[0]])
        numbers = np.random.default_rng(seed)
        self.arguments = [numbers.integers(-4, 5, shape).astype(np.float32) for shape in shapes]
        self.values = [
            Value(f"%arg{at}", type_of("?" * len(shape), "f32"), tuple(shape))
            for at, shape in enumerate(shapes)
        ]
        self.lines, self.results, self.used, self.expected = [], [], [], []
        for _ in range(4 * length):
            if len(self.results) < length:
                self._try(random.choice(recipes))

    def _try(self, recipe):
        count = len(self.lines)
        made = recipe(self, self.random.choice(self.values + self.values[-1:]))
        outcome = made and interpret(self.text([*self.results, made]), self.arguments)
        if not outcome or outcome[-1].size > 200:
            del self.lines[count:]
            return
        made = made._replace(shape=outcome[-1].shape)
        self.results.append(made)
        self.used.append(recipe.__name__)
        self.expected = outcome
        if made.type.endswith("f32>") and "complex" not in made.type:
            self.values.append(made)

    def text(self, results=None):
        results = results or self.results
        parameters = ", ".join(f"{one.name}: {one.type}" for one in self.values[:3])
        names, types = (", ".join(one[field] for one in results) for field in (0, 1))
        body = "\n  ".join([*self.lines, f"return {names} : {types}"])
        return f"func.func @main({parameters}) -> ({types}) {{\n  {body}\n}}\n"

    def op(self, name, operands, result, properties="", regions=(), count=1):
        """`result` is a type, or the rank of a tensor of floats whose extents are all dynamic."""
        type = result if isinstance(result, str) else type_of("?" * result, "f32")
        names, types = (", ".join(one[field] for one in operands) for field in (0, 1))
        bodies = f" ({', '.join(f'{{ {region} }}' for region in regions)})" if regions else ""
        own = f"%v{len(self.lines)}"
        self.lines.append(
            f'{own}:{count} = "{name if "." in name else f"stablehlo.{name}"}"({names})'
            f"{f' <{{{properties}}}>' if properties else ''}{bodies} : ({types}) -> ({type})"
        )
        return Value(f"{own}#0", type.split(", ")[0])

    def constant(self, value, type="tensor<i32>"):
        return self.op("constant", [], type, f"value = dense<{value}> : {type}")

    def size(self, value, axis):
        return self.op("get_dimension_size", [value], "tensor<i32>", f"dimension = {axis} : i64")

    def vector(self, items):
        """Of numbers, and of values of tensor<i32>."""
        scalars = [self.constant(one) if isinstance(one, int) else one for one in items]
        parts = [self.op("reshape", [one], "tensor<1xi32>") for one in scalars]
        if not parts:
            return self.constant("", "tensor<0xi32>")
        return self.op("concatenate", parts, f"tensor<{len(parts)}xi32>", "dimension = 0 : i64")

    def shape(self, value):
        return [self.size(value, axis) for axis in range(value.rank)]

    def numbers(self, count, low, high):
        return [self.random.randint(low, high) for _ in range(count)]

    def axes(self, value):
        return sorted(self.random.sample(range(value.rank), self.random.randint(0, value.rank)))

    def arithmetic(self, depth=2):
        """Some tensor<i32> that is computed from the arguments' extents."""
        random, scalar = self.random, "tensor<i32>"
        if depth == 0:
            source = random.choice(self.values[:3])
            return self.size(source, random.randrange(source.rank))
        lhs, kind = self.arithmetic(depth - 1), random.randrange(6)
        rhs = random.choice([self.arithmetic(0), self.constant(random.choice([-2, 1, 2, 3]))])
        if kind == 0:
            divisor = self.constant(random.choice([-2, 2, 3]))
            return self.op(random.choice(["divide", "remainder"]), [lhs, divisor], scalar)
        if kind == 1:
            direction = random.choice(["EQ", "NE", "LT", "LE", "GT", "GE"])
            attribute = f"comparison_direction = #stablehlo<comparison_direction {direction}>"
            test = self.op("compare", [lhs, rhs], "tensor<i1>", attribute)
            return self.op("select", [test, lhs, self.arithmetic(0)], scalar)
        if kind == 2:
            return self.op(random.choice(["abs", "negate", "sign", "not"]), [lhs], scalar)
        if kind == 3:
            large = self.op("multiply", [lhs, self.constant(100)], scalar)
            through = random.choice(["tensor<i8>", "tensor<i64>", "tensor<i1>"])
            return self.op("convert", [self.op("convert", [large], through)], scalar)
        name = random.choice(["add", "subtract", "multiply", "maximum", "minimum"])
        return self.op(name, [lhs, rhs], scalar)


def body_of(name):
    scalar = "tensor<f32>"
    return (
        f"^bb0(%x: {scalar}, %y: {scalar}): %z = stablehlo.{name} %x, %y : {scalar}"
        f" stablehlo.return %z : {scalar}"
    )


def zero(p):
    return p.constant("0.0", "tensor<f32>")


def integer(p, x):
    return p.arithmetic(3)


def moved_integers(p, x):
    kind, vector = p.random.randrange(5), p.vector([p.arithmetic(1) for _ in range(4)])
    matrix = p.op("reshape", [vector], "tensor<2x2xi32>")
    if kind == 0:
        return p.op("transpose", [matrix], matrix.type, "permutation = array<i64: 1, 0>")
    if kind == 1:
        return p.op("reverse", [matrix], matrix.type, f"dimensions = {array(p.numbers(1, 0, 1))}")
    if kind == 2:
        bounds = f"start_indices = {array([1])}, limit_indices = {array([4])}"
        return p.op("slice", [vector], "tensor<2xi32>", f"{bounds}, strides = {array([2])}")
    if kind == 3:
        start = p.constant(p.random.randint(-1, 4))
        return p.op(
            "dynamic_slice", [vector, start], "tensor<2xi32>", "slice_sizes = array<i64: 2>"
        )
    body = body_of("multiply").replace("f32", "i32")
    operands = [vector, p.constant(1)]
    return p.op("reduce", operands, "tensor<i32>", "dimensions = array<i64: 0>", [body])


def elementwise(p, x):
    other = p.random.choice([one for one in p.values if one.shape == x.shape])
    name = p.random.choice(["add", "maximum", "subtract", "clamp"])
    return p.op(name, [zero(p), x, other] if name == "clamp" else [x, other], x.rank)


def broadcast(p, x):
    sizes = [
        p.random.choice([size, p.arithmetic(0), 3]) if extent == 1 else size
        for extent, size in zip(x.shape, p.shape(x), strict=True)
    ]
    added = [p.arithmetic(0)] * p.random.randrange(2)
    axes = array(range(len(added), len(added) + x.rank))
    operands = [x, p.vector(added + sizes)]
    return p.op(
        "dynamic_broadcast_in_dim", operands, len(added + sizes), f"broadcast_dimensions = {axes}"
    )


def reshape(p, x):
    sizes = p.shape(x)
    p.random.choice([p.random.shuffle, list])(sizes)
    if x.rank > 1 and p.random.randrange(2):
        sizes = [p.op("multiply", sizes[:2], "tensor<i32>"), *sizes[2:]]
    return p.op("dynamic_reshape", [x, p.vector(sizes)], len(sizes))


def iota(p, x):
    size = p.op("clamp", [p.constant(0), p.arithmetic(), p.constant(9)], "tensor<i32>")
    return p.op("dynamic_iota", [p.vector([size, 2])], 2, "iota_dimension = 0 : i64")


def transpose(p, x):
    order = p.random.sample(range(x.rank), x.rank)
    return p.op("transpose", [x], x.rank, f"permutation = {array(order)}")


def concatenate(p, x):
    return x.rank and p.op("concatenate", [x, x], x.rank, f"dimension = {x.rank // 2} : i64")


def slice_(p, x):
    starts = [p.random.randint(0, min(extent, 2)) for extent in x.shape]
    operands = [x, p.vector(starts), p.vector(p.shape(x)), p.vector(p.numbers(x.rank, 1, 3))]
    return p.op("real_dynamic_slice", operands, x.rank)


def static_slice(p, x):
    limits = [p.random.randint(0, extent) for extent in x.shape]
    starts = [p.random.randint(0, limit) for limit in limits]
    bounds = f"start_indices = {array(starts)}, limit_indices = {array(limits)}"
    return p.op("slice", [x], x.rank, f"{bounds}, strides = {array(p.numbers(x.rank, 1, 2))}")


def window(p, x):
    starts = [p.constant(start) for start in p.numbers(x.rank, -1, 4)]
    sizes = [p.random.randint(0, extent) for extent in x.shape]
    part = p.op("dynamic_slice", [x, *starts], x.rank, f"slice_sizes = {array(sizes)}")
    if p.random.randrange(2):
        return part
    return p.op("dynamic_update_slice", [x, part, *starts[::-1]], x.rank)


def pad(p, x):
    least, max_inside = p.random.choice([(0, 0), (-1, 2)])
    low, high = p.numbers(x.rank, least, 2), p.numbers(x.rank, least, 2)
    inside = p.numbers(x.rank, 0, max_inside)
    if p.random.randrange(2):
        return p.op("dynamic_pad", [x, zero(p), *map(p.vector, (low, high, inside))], x.rank)
    amounts = f"edge_padding_low = {array(low)}, edge_padding_high = {array(high)}"
    return p.op("pad", [x, zero(p)], x.rank, f"{amounts}, interior_padding = {array(inside)}")


def reduce(p, x):
    axes, body = p.axes(x), body_of(p.random.choice(["add", "maximum"]))
    properties = f"dimensions = {array(axes)}"
    return axes and p.op("reduce", [x, zero(p)], x.rank - len(axes), properties, [body])


def padding_of(p, count):
    return f"padding = dense<{[p.numbers(2, -1, 2) for _ in range(count)]}> : tensor<{count}x2xi64>"


def reduce_window(p, x):
    names = ["window_dimensions", "window_strides", "base_dilations", "window_dilations"]
    fields = [f"{name} = {array(p.numbers(x.rank, 1, 2))}" for name in names]
    properties = ", ".join([*fields, padding_of(p, x.rank)])
    return x.rank and p.op("reduce_window", [x, zero(p)], x.rank, properties, [body_of("add")])


def convolution(p, x):
    x = p.values[1]
    names = ["window_strides", "lhs_dilation", "rhs_dilation"]
    fields = [f"{name} = {array(p.numbers(1, 1, 3))}" for name in names]
    kernel = p.op(
        "dynamic_iota",
        [p.vector([p.arithmetic(0), p.size(x, 2), p.arithmetic(0)])],
        3,
        "iota_dimension = 0 : i64",
    )
    fields += [
        padding_of(p, 1),
        "dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[f, b, 0]>",
        "batch_group_count = 1 : i64, feature_group_count = 1 : i64",
    ]
    return p.op("convolution", [x, kernel], 3, ", ".join(fields))


def product(p, x):
    axes = p.random.sample(range(x.rank), p.random.randint(0, x.rank))
    batch, summed = axes[: len(axes) // 2], axes[len(axes) // 2 :]
    roles = {"batching": batch, "contracting": summed}
    numbers = ", ".join(
        f"{side}_{role}_dimensions = {listed}"
        for role, listed in roles.items()
        for side in ("lhs", "rhs")
    )
    rank = 2 * (x.rank - len(axes)) + len(batch)
    if math.prod(x.shape) > 30:
        return None
    return p.op("dot_general", [x, x], rank, f"dot_dimension_numbers = #stablehlo.dot<{numbers}>")


def gather(p, x):
    if not x.rank or not x.shape[0]:
        return None
    offsets, kind = list(range(1, x.rank)), p.random.randrange(3)
    if kind == 0:  # JAX's x[i].
        numbers = f"offset_dims = {list(range(x.rank - 1))}, index_vector_dim = 0"
        indices, rank = p.vector([p.arithmetic(1)]), x.rank - 1
    else:
        numbers, rank = f"offset_dims = {offsets}, index_vector_dim = 1", x.rank
        count = p.vector([p.arithmetic(0)])
        indices = p.op("dynamic_iota", [count], "tensor<?xi32>", "iota_dimension = 0 : i64")
    properties = (
        f"dimension_numbers = #stablehlo.gather<{numbers}, collapsed_slice_dims = [0],"
        " start_index_map = [0]>"
    )
    if kind == 1:
        sizes = array([1, *(min(extent, 2) for extent in x.shape[1:])])
        return p.op("gather", [x, indices], rank, f"{properties}, slice_sizes = {sizes}")
    return p.op("dynamic_gather", [x, indices, p.vector([1, *p.shape(x)[1:]])], rank, properties)


def same_shape(p, x):
    kind = p.random.randrange(3)
    if kind == 0:
        return p.op("reverse", [x], x.rank, f"dimensions = {array(p.axes(x))}")
    if kind == 1:
        return p.op("optimization_barrier", [x], x.type)
    inputs = "^bb0(%x: tensor<f32>, %y: tensor<f32>):"
    less = "%z = stablehlo.compare LT, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>"
    body = f"{inputs} {less} stablehlo.return %z : tensor<i1>"
    return x.rank and p.op("sort", [x], x.rank, "dimension = 0 : i64", [body])


def branch(p, x):
    other = p.op("negate", [x], x.type)
    arms = [f"stablehlo.return {one.name} : {x.type}" for one in (x, other)]
    return p.op("case", [p.arithmetic(1)], x.type, regions=arms)


def loop(p, x):
    head = f"^bb0(%x: {x.type}, %i: tensor<i32>):"
    test = "%t = stablehlo.compare GT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>"
    one = "%n = stablehlo.constant dense<1> : tensor<i32>"
    step = f"%j = stablehlo.subtract %i, %n : tensor<i32> %y = stablehlo.add %x, %x : {x.type}"
    regions = [
        f"{head} {one} {test} stablehlo.return %t : tensor<i1>",
        f"{head} {one} {step} stablehlo.return %y, %j : {x.type}, tensor<i32>",
    ]
    return p.op("while", [x, p.constant(3)], f"{x.type}, tensor<i32>", regions=regions, count=2)


LEGALIZED = [
    *(broadcast, concatenate, elementwise, integer, iota, moved_integers),
    *(product, reduce, reshape, slice_, transpose),
]
"""What `run` must take, whatever their attributes."""
OTHERS = [
    *(branch, convolution, gather, loop, pad),
    *(reduce_window, same_shape, static_slice, window),
]
