"""Compares the interpreter with Arm's TOSA reference model, on random operators and operands.

The model is on PyPI. It pins its own NumPy, so keep it out of the project's environment:

    pip install --no-deps --target /tmp/tosa tosa-tools==2026.11.0
    python benchmarks/tosa_reference.py /tmp/tosa/tosa_tools/bin
"""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np

import shapetools
from shapetools.semantics.floats import is_same
from shapetools.semantics.interpreter import Interpreter, Termination
from shapetools.semantics.values import UNKNOWN, Inexact, Tensor, refuel

DTYPES = {"i1": "?", "i8": "i1", "i16": "i2", "i32": "i4", "f16": "f2", "f32": "f4"}
NAMES = {np.dtype(dtype): name for name, dtype in DTYPES.items()}
FLOATS, INTEGERS = ["f16", "f32"], ["i8", "i16", "i32"]
# The operands and the accumulator of a sum of products.
SUMS = [("i8", "i32"), ("f16", "f16"), ("f32", "f32")]
rng = np.random.default_rng(0)


def pick(*choices):
    return choices[rng.integers(len(choices))]


def between(low, high, count):
    return rng.integers(low, high + 1, count)


def data(shape, type):
    """One in four has numbers at the edges of the type."""
    dtype, is_hostile = np.dtype(DTYPES[type]), rng.random() < 0.25
    if type == "i1":
        return rng.random(shape) < 0.5
    if type in FLOATS:
        edges = [0.0, -0.0, np.inf, -np.inf, np.nan, np.finfo(dtype).max, np.finfo(dtype).tiny]
        numbers = between(-40, 40, shape) / pick(2, 7)
    else:
        edges, numbers = [np.iinfo(dtype).min, np.iinfo(dtype).max, 0, -1], between(-99, 99, shape)
    is_edge = is_hostile & (rng.random(shape) < 0.4)
    return np.where(is_edge, rng.choice(edges, shape), numbers).astype(dtype)


def zero_point(type):
    return data([1], type) if type == "i8" else np.zeros(1, DTYPES[type])


def arrays(**lists):
    return [f"{name} = array<i64: {', '.join(map(str, one))}>" for name, one in lists.items()]


def nan_mode(name):
    has_mode = "max" in name or "min" in name or name == "clamp"
    return [f"nan_mode = {pick('PROPAGATE', 'IGNORE')}"] if has_mode else []


# A case is the operands, the attributes, and the shape and element type of the results.
# An operand that is a tuple is a `!tosa.shape`.


def pointwise(arity, types, name, result=None):
    type, shape = pick(*types), between(1, 3, pick(1, 2, 3))
    operands = [data([pick(n, n, 1) for n in shape], type) for _ in range(arity)]
    attributes = nan_mode(name)
    if "shift" in name:
        operands[1] = operands[1] % (8 * operands[1].itemsize + 1)
        attributes += [f"round = {pick('true', 'false')}"] * name.startswith("arithmetic")
    elif name == "select":
        operands[0] = operands[0] > 0
    elif name == "clamp":
        low, high = sorted(between(-9, 9, 2) / 2 if type in FLOATS else between(-99, 99, 2))
        attributes += [f"min_val = {low} : {type}", f"max_val = {high} : {type}"]
    elif name == "cast":
        result = pick(*(one for one in DTYPES if one != type and {one, type} & set(INTEGERS)))
    shape = np.broadcast_shapes(*(one.shape for one in operands))
    if name == "mul":
        operands.append(np.int8([pick(0, 1, 5, 31) if type == "i32" else 0]))
        result = type if type in FLOATS else "i32"
    elif name == "negate":
        operands += [zero_point(type), zero_point(type)]
    return operands, attributes, shape, result or type


def along_axis(types, name):
    type, shape, axis = pick(*types), list(between(1, 3, 3)), pick(0, 1, 2)
    operands, attributes = [data(shape, type)], [f"axis = {axis} : i32", *nan_mode(name)]
    if name == "argmax":
        return operands, attributes, np.delete(shape, axis), "i32"
    if name == "concat":
        operands.append(data(shape, type))
    shape[axis] = {"concat": 2 * shape[axis], "reverse": shape[axis]}.get(name, 1)
    return operands, attributes, shape, type


def layout(name):
    type, shape, steps = pick("i8", "f32"), between(2, 4, 3), between(0, 1, 3)
    x, order, pads = data(shape, type), rng.permutation(3), between(0, 2, (3, 2))
    rows = np.int32([rng.permutation(shape[1])[:2] for _ in x]) + np.int32(pick(0, 0, 0, 1))
    others, result = {
        "pad": ([tuple(pads.flat), data([1], type)], shape + pads.sum(1)),
        "reshape": ([tuple(shape[order])], shape[order]),
        "slice": ([tuple(steps), tuple(shape - 1)], shape - 1),
        "tile": ([tuple(steps + 1)], shape * (steps + 1)),
        "transpose": ([], shape[order]),
        "gather": ([rows], x[:, :2].shape),
        "scatter": ([rows, data(x[:, :2].shape, type)], shape),
    }[name]
    perms = [arrays(perms=order)[0].replace("i64", "i32")] * (name == "transpose")
    return [x, *others], perms, result, type


def window(rank, is_dilated):
    """The extents of the image, of the kernel and of the result, and the attributes."""
    while True:
        kernel, stride, result = (between(1, 3, rank) for _ in range(3))
        dilation, pad = between(1, 1 + is_dilated, rank), between(0, 2, (rank, 2)) % kernel[:, None]
        image = (result - 1) * stride + (kernel - 1) * dilation + 1 - pad.sum(1)
        if image.min() > 0:
            other = {"dilation": dilation} if is_dilated else {"kernel": kernel}
            return image, kernel, result, arrays(pad=pad.flat, stride=stride, **other)


def convolution(name):
    (type, total), (n, c, m) = pick(*SUMS), between(1, 2, 3)
    image, kernel, result, attributes = window(3 if name == "conv3d" else 2, is_dilated=True)
    weights = [m, *kernel, c]
    if name == "depthwise_conv2d":
        weights, m = [*kernel, c, m], c * m
    elif name == "transpose_conv2d":
        stride, pad = between(1, 2, 2), between(0, 2, (2, 2))
        pad[:, 0] -= kernel > 1
        result = (image - 1) * stride + pad.sum(1) + kernel
        attributes = arrays(out_pad=pad.flat, stride=stride)
    operands = [data([n, *image, c], type), data(weights, type), data([pick(1, m)], total)]
    operands += [zero_point(type), zero_point(type)]
    return operands, [*attributes, f"acc_type = {total}"], [n, *result, m], total


def pool(name):
    (type, total), (image, _, result, attributes) = pick(*SUMS), window(2, is_dilated=False)
    operands = [data([1, *image, 2], type)]
    if name == "avg_pool2d":
        operands += [zero_point(type), zero_point(type)]
        attributes.append(f"acc_type = {total}")
    return operands, attributes + nan_mode(name), [1, *result, 2], type


def matmul(name):
    (type, total), (n, h, c, w) = pick(*SUMS), between(1, 3, 4)
    operands = [data([n, h, c], type), data([n, c, w], type), zero_point(type), zero_point(type)]
    return operands, [], [n, h, w], total


def fourier(name):
    shape = [1, pick(1, 2, 4), pick(2, 4, 8)]
    if name == "rfft2d":
        return [data(shape, "f32")], [], [*shape[:2], shape[2] // 2 + 1], "f32"
    operands = [data(shape, "f32"), data(shape, "f32")]
    return operands, [f"inverse = {pick('true', 'false')}"], shape, "f32"


def resize(name):
    type, mode = pick("i8", *FLOATS), pick("NEAREST_NEIGHBOR", "BILINEAR")
    image, up, down = between(2, 4, 2), between(2, 4, 2), between(1, 3, 2)
    offset = between(-2, 1, 2)
    steps = ((image - 1) * up - offset + 1) // down
    border = steps * down + offset - (image - 1) * up
    scale = up[0], down[0], up[1], down[1]
    operands = [data([1, *image, 1], type), scale, tuple(offset), tuple(border)]
    result = "i32" if (type, mode) == ("i8", "BILINEAR") else type
    return operands, [f"mode = {mode}"], [1, *(steps + 1), 1], result


def rescale(name):
    source, result, bits, count = pick(*INTEGERS), pick(*INTEGERS), pick(16, 32), pick(1, 3)
    multipliers = between(0, 2 ** (bits - 1) - 1, count).astype(DTYPES[f"i{bits}"])
    shifts = between(bits - 6, bits + 3, count).astype("i1")
    unsigned = pick("", "input", "output") if "i32" not in (source, result) else ""
    flags = {"scale32": bits == 32, "per_channel": count > 1}
    flags |= {f"{side}_unsigned": side == unsigned for side in ("input", "output")}
    attributes = [f"{flag} = {str(is_set).lower()}" for flag, is_set in flags.items()]
    attributes.append(
        f"rounding_mode = {pick('SINGLE', 'DOUBLE' if bits == 32 else 'SINGLE')}_ROUND"
    )
    operands = [data([2, 3], source), multipliers, shifts, zero_point(source), zero_point(result)]
    return operands, attributes, [2, 3], result


def table(name):
    type, count, result = pick(("i8", 256, "i8"), ("i16", 513, "i32"))
    return [data([6], type), between(-99, 99, count).astype(DTYPES[type])], [], [6], result


CASES = {
    "abs": partial(pointwise, 1, ["i32", *FLOATS]),
    "ceil floor exp log reciprocal rsqrt sigmoid tanh erf sin cos": partial(pointwise, 1, FLOATS),
    "bitwise_not": partial(pointwise, 1, INTEGERS),
    "clz": partial(pointwise, 1, ["i32"]),
    "logical_not": partial(pointwise, 1, ["i1"]),
    "negate identity cast": partial(pointwise, 1, INTEGERS + FLOATS),
    "clamp": partial(pointwise, 1, ["i8", "i16", *FLOATS]),
    "add sub maximum minimum": partial(pointwise, 2, ["i32", *FLOATS]),
    "mul": partial(pointwise, 2, INTEGERS + FLOATS),
    "intdiv": partial(pointwise, 2, ["i32"]),
    "pow": partial(pointwise, 2, FLOATS),
    "bitwise_and bitwise_or bitwise_xor": partial(pointwise, 2, INTEGERS),
    "arithmetic_right_shift logical_left_shift logical_right_shift": partial(
        pointwise, 2, INTEGERS
    ),
    "logical_and logical_or logical_xor": partial(pointwise, 2, ["i1"]),
    "equal greater greater_equal": partial(pointwise, 2, ["i32", *FLOATS], result="i1"),
    "select": partial(pointwise, 3, INTEGERS + FLOATS),
    "reduce_all reduce_any": partial(along_axis, ["i1"]),
    "reduce_max reduce_min argmax concat reverse": partial(along_axis, ["i8", *FLOATS]),
    "reduce_sum": partial(along_axis, ["i32", *FLOATS]),
    "reduce_product": partial(along_axis, FLOATS),
    "pad reshape slice tile transpose gather scatter": layout,
    "conv2d conv3d depthwise_conv2d transpose_conv2d": convolution,
    "avg_pool2d max_pool2d": pool,
    "fft2d rfft2d": fourier,
    **{one.__name__: one for one in (matmul, resize, rescale, table)},
}


def tensor_type(shape, element):
    return f"tensor<{''.join(f'{extent}x' for extent in shape)}{element}>"


def program(name, operands, attributes, shape, element):
    parameters, lines, types = [], [], []
    for at, one in enumerate(operands):
        if isinstance(one, tuple):
            values = f"dense<{list(map(int, one))}> : tensor<{len(one)}xindex>"
            types.append(f"!tosa.shape<{len(one)}>")
            lines.append(f"%x{at} = tosa.const_shape {{values = {values}}} : () -> {types[-1]}")
        else:
            types.append(tensor_type(one.shape, NAMES[one.dtype]))
            parameters.append(f"%x{at}: {types[-1]}")
    count, given = 1 + ("fft" in name), ", ".join(f"%x{at}" for at in range(len(operands)))
    results = ", ".join([tensor_type(shape, element)] * count)
    return f"""func.func @main({", ".join(parameters)}) -> ({results}) {{ {" ".join(lines)}
      %r:{count} = tosa.{name} {given} {{{", ".join(attributes)}}}
        : ({", ".join(types)}) -> ({results})
      return {", ".join(f"%r#{at}" for at in range(count))} : {results} }}"""


def elements(array):
    return (-array.astype(int) if array.dtype == bool else array).ravel().tolist()


def interpreted(text, inputs):
    """The elements of all results, or None if the call is undefined."""
    module = shapetools.parse(text)
    refuel(10_000_000)
    with module.context:
        results = Interpreter(module).run("main", [Tensor(x.shape, elements(x)) for x in inputs])
    return None if results is Termination.UNDEFINED else [x for r in results for x in r.elements]


def modelled(text, inputs, tools, folder):
    translate = [tools / "tosa-translate", "--serialize", "-o", folder / "graph.tosa"]
    generic = shapetools.parse(text).operation.get_asm(print_generic_op_form=True)
    subprocess.run(translate, input=generic, text=True, check=True)
    for at, array in enumerate(inputs):
        np.save(folder / f"TosaInput_{at}.npy", array)
    (folder / "desc.json").write_text("{}")
    command = [tools / "tosa_reference_model", "--test_desc=desc.json", "--tosa_file=graph.tosa"]
    outputs = [f"TosaOutput_{at}" for at in range(text.count("%r#"))]
    for flag, names in ("ifm", [f"TosaInput_{at}" for at in range(len(inputs))]), ("ofm", outputs):
        command += [f"--{flag}_name={','.join(names)}", f"--{flag}_file={'.npy,'.join(names)}.npy"]
    if subprocess.run(command, cwd=folder, capture_output=True).returncode:
        return None
    return [x for name in outputs for x in elements(np.load(folder / f"{name}.npy"))]


def allows(ours, theirs):
    if isinstance(ours, Inexact):
        return ours.low <= theirs <= ours.high
    return ours is UNKNOWN or is_same(ours, theirs)


def verdict(ours, theirs):
    if ours is None:
        return "undefined in both" if theirs is None else "undefined only in the interpreter"
    if theirs is None:
        return "undefined only in the model"
    if len(ours) != len(theirs) or not all(map(allows, ours, theirs)):
        return "differs"
    return "agrees, with some elements left open" if UNKNOWN in ours else "agrees"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tools", type=Path, help="the folder of tosa_reference_model")
    parser.add_argument("--cases", type=int, default=30, help="for each operator")
    parser.add_argument("--verbose", action="store_true", help="print each disagreement")
    options, totals = parser.parse_args(), Counter()
    cases = {name: case for names, case in CASES.items() for name in names.split()}
    with tempfile.TemporaryDirectory() as folder:
        for name, case in cases.items():
            verdicts = Counter()
            for _ in range(options.cases):
                operands, *rest = case(name)
                text = program(name, operands, *rest)
                inputs = [one for one in operands if not isinstance(one, tuple)]
                ours = interpreted(text, inputs)
                theirs = modelled(text, inputs, options.tools.resolve(), Path(folder))
                verdicts[found := verdict(ours, theirs)] += 1
                if options.verbose and (found == "differs" or "only" in found):
                    print(text, *map(elements, inputs), ours, theirs, sep="\n", file=sys.stderr)
            print(f"{name}: {'; '.join(f'{n} {what}' for what, n in verdicts.most_common())}")
            totals += verdicts
    print(f"\n{len(cases)} operators, {totals.total()} calls")
    for what, count in totals.most_common():
        print(f"{count:6} {what}")


if __name__ == "__main__":
    main()
