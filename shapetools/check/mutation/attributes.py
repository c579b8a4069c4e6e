"""Changes an attribute of an op, whatever its kind."""

import functools
import itertools
import re
from random import Random

from mlir import ir

from shapetools.bridge import native
from shapetools.check.mutation.constants import near
from shapetools.check.programs import NotApplicable, Program, attribute_of, choose, constant_ops
from shapetools.upstream.queries import DYNAMIC

SEGMENTS = "operandSegmentSizes"
_NUMBER = re.compile(r"(?<![\w.!#])-?\d+(?![\w.])")
_ENUM = re.compile(r"(#\w+(?:\.\w+<|<\w+[ <]))([\w, |]*)(>+)")
_BINARY = {
    ir.AffineAddExpr: "+",
    ir.AffineMulExpr: "*",
    ir.AffineModExpr: "mod",
    ir.AffineFloorDivExpr: "floordiv",
    ir.AffineCeilDivExpr: "ceildiv",
}


def change_attribute(program: Program, rng: Random) -> None:
    constants = constant_ops(program.module.context) - {"tosa.const_shape"}
    ops = [op for op in program.ops_under_test() if op.operation.name not in constants]
    op, name = choose(rng, [(op, name) for op in ops for name in _names_of(op)])
    if name not in native.all_attributes(op):
        _add_attribute(op, name, rng)
        return
    if isinstance(old := attribute_of(op, name), ir.UnitAttr):
        if name in op.attributes:
            del op.attributes[name]
        return
    if not native.set_attribute(op, name, _changed(old, rng)):
        raise NotApplicable


def _add_attribute(op: ir.OpView, name: str, rng: Random) -> None:
    """The op takes only an attribute of the right kind."""
    for text in ("unit", "true", f"{rng.randrange(5)} : i32", f"{2 ** rng.randrange(5)}"):
        if native.set_attribute(op, name, ir.Attribute.parse(text)) and name in op.attributes:
            return
    raise NotApplicable


def _names_of(op: ir.OpView) -> list[str]:
    """One that the op has is likelier than one that it could have."""
    present = native.all_attributes(op)
    names = [present[at].name for at in range(len(present))] * 3 + native.attribute_names(op)
    return [one for one in names if not one.endswith(("SegmentSizes", "_attrs", "callee"))]


def _changed(old: ir.Attribute, rng: Random) -> ir.Attribute:
    if isinstance(old, ir.BoolAttr):
        return ir.BoolAttr.get(not old.value)
    if isinstance(old, ir.IntegerAttr):  # It may stand for the case of an enum.
        number = rng.choice([rng.randrange(10), rng.randrange(16), near(old.value, rng)])
        return _parsed(f"{number} : {old.type}")
    if isinstance(old, ir.FloatAttr):
        numbers = [0.0, 1.0, -1.0, 0.5, 6.0, -old.value, 2 * old.value, float("inf")]
        return ir.FloatAttr.get(old.type, rng.choice(numbers))
    if isinstance(old, ir.ArrayAttr):
        return _changed_array(list(old), rng)
    if isinstance(old, ir.DenseI64ArrayAttr | ir.DenseI32ArrayAttr):
        return _parsed_array(str(old)[6:9], _changed_numbers(list(old), rng))
    if isinstance(old, ir.AffineMapAttr):
        return _changed_map(old.value, rng)
    text = str(old)
    if enum := _ENUM.fullmatch(text):
        cases = _cases_of(enum[1], enum[3], old.context)
        picked = {choose(rng, cases) for _ in range(rng.choice([1, 1, 2]))}
        kept = {enum[2]} - {"none"} if rng.random() < 0.3 else set()
        return _parsed(f"{enum[1]}{', '.join(sorted(picked | kept))}{enum[3]}")
    swaps = [(" >= 0", " == 0"), (" == 0", " >= 0"), ("true", "false"), ("false", "true")]
    edits = [(m, new) for word, new in swaps for m in re.finditer(word, text)]
    edits += [(m, str(near(int(m[0]), rng))) for m in _NUMBER.finditer(text[:2000])]
    match, new = choose(rng, edits)
    return _parsed(text[: match.start()] + new + text[match.end() :])


def _parsed(text: str) -> ir.Attribute:
    try:
        return ir.Attribute.parse(text)
    except (ir.MLIRError, TypeError):  # The latter as in `attribute_of`.
        raise NotApplicable from None


def _parsed_array(element: str, numbers: list[int]) -> ir.Attribute:
    listed = f": {', '.join(map(str, numbers))}" if numbers else ""
    return _parsed(f"array<{element}{listed}>")


@functools.cache
def _cases_of(opening: str, closing: str, context: ir.Context) -> list[str]:
    """The parser lists them in its complaint."""
    try:
        ir.Attribute.parse(f"{opening}no_such_case{closing}")
    except ir.MLIRError as error:
        if listed := re.search(r"one of:? \[?([\w, ]+)", str(error)):
            return listed[1].split(", ")
    return []


def _changed_numbers(numbers: list[int], rng: Random) -> list[int]:
    static = [at for at, one in enumerate(numbers) if one != DYNAMIC]
    is_permutation = len(numbers) > 1 and sorted(numbers) == list(range(len(numbers)))
    choice = rng.random()
    if choice < (0.8 if is_permutation else 0.1):
        rng.shuffle(numbers)
    elif choice < 0.88 and static:
        at = rng.choice(static)
        numbers[at] = near(numbers[at], rng)
    elif choice < 0.94 and static:
        del numbers[rng.choice(static)]
    else:
        numbers.insert(rng.randint(0, len(numbers)), rng.choice([0, 1, len(numbers)]))
    return numbers


def _changed_array(items: list[ir.Attribute], rng: Random) -> ir.Attribute:
    if items and all(isinstance(one, ir.ArrayAttr) for one in items):
        return _regrouped(sum(map(len, items)), len(items), rng)
    if items and all(type(one) is ir.IntegerAttr for one in items):
        numbers = _changed_numbers([one.value for one in items], rng)
        return _parsed(f"[{', '.join(f'{one} : {items[0].type}' for one in numbers)}]")
    at, other = (choose(rng, range(len(items))) for _ in range(2))
    choice = rng.random()
    if choice < 0.75:
        items[at] = _changed(items[at], rng)
    elif choice < 0.9:
        items[at], items[other] = items[other], items[at]
    else:
        items[at] = items[other]
    return ir.ArrayAttr.get(items)


def _regrouped(axes: int, groups: int, rng: Random) -> ir.Attribute:
    """A reassociation."""
    axes = max(axes + rng.choice([0, 0, 0, 1, -1]), 1)
    groups = min(max(groups + rng.choice([0, 0, 0, 1, -1]), 1), axes)
    cuts = [0, *sorted(rng.sample(range(1, axes), groups - 1)), axes]
    return _parsed(str([list(range(*ends)) for ends in itertools.pairwise(cuts)]))


def _changed_map(map: ir.AffineMap, rng: Random) -> ir.Attribute:
    dims = [f"d{at}" for at in range(map.n_dims)]
    symbols = [f"s{at}" for at in range(map.n_symbols)]
    results, choice = list(map.results), rng.random()
    texts = [str(one) for one in results]
    if choice < 0.25 and len(texts) > 1:
        rng.shuffle(texts)
    elif choice > 0.92 or not texts:
        texts.insert(rng.randint(0, len(texts)), _leaf(dims + symbols, rng))
    elif choice > 0.86:
        del texts[rng.randrange(len(texts))]
    else:
        at = rng.randrange(len(texts))
        texts[at] = _changed_expression(results[at], dims + symbols, rng)
    return _parsed(f"affine_map<({', '.join(dims)})[{', '.join(symbols)}] -> ({', '.join(texts)})>")


def _leaf(names: list[str], rng: Random) -> str:
    return rng.choice([*names, *names, "0", str(near(2, rng))])


def _changed_expression(expression: ir.AffineExpr, names: list[str], rng: Random) -> str:
    operators = [*_BINARY.values(), "+", "-"]
    if type(expression) not in _BINARY or rng.random() < 0.15:
        if isinstance(expression, ir.AffineConstantExpr) and rng.random() < 0.7:
            return str(near(expression.value, rng))
        if rng.random() < 0.5:
            return _leaf(names, rng)
        return f"({expression}) {rng.choice(operators)} {rng.choice([1, 2, 3, _leaf(names, rng)])}"
    operator, choice = _BINARY[type(expression)], rng.random()
    lhs, rhs = str(expression.lhs), str(expression.rhs)
    if choice < 0.3:
        operator = rng.choice(operators)
    elif choice < 0.65:
        lhs = _changed_expression(expression.lhs, names, rng)
    elif choice < 0.95:
        rhs = _changed_expression(expression.rhs, names, rng)
    else:
        return rng.choice([lhs, rhs])
    return f"({lhs}) {operator} ({rhs})"
