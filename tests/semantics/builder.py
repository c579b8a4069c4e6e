"""The state of one random program: its text, its parameters and the values in scope.

Every value carries its `usual` contents, the ones it has on the program's first argument list.
Operands, constants and static types are mostly chosen to suit them, which keeps calls defined.
"""

from contextlib import contextmanager
from dataclasses import dataclass, replace

from shapetools.semantics.types import SHAPE, SIZE

INDEX = "index"
EXTENTS = (0, 1, 1, 2, 2, 3, 3, 4, 5)


@dataclass(frozen=True)
class Shaped:
    # None for an unranked type, and None in place of each dynamic extent.
    dims: tuple | None
    element: str
    container: str = "tensor"
    encoding: str = ""

    def __str__(self):
        dims = ["*"] if self.dims is None else ["?" if d is None else str(d) for d in self.dims]
        return f"{self.container}<{'x'.join([*dims, self.element])}{self.encoding}>"


@dataclass(eq=False)
class Value:
    name: str
    type: str | Shaped
    # "shape", "size", "data", "flag" and "witness" values are offered to later ops. Other sorts
    # belong to the recipe that made them.
    sort: str
    # Extents for a shape or for data, a number for a size.
    usual: object = None
    is_leaf: bool = False
    used: bool = False

    def __str__(self):
        # Printing a value as an operand is what uses it.
        self.used = True
        return self.name


def names(values):
    return ", ".join(map(str, values))


def types(values):
    return ", ".join(str(value.type) for value in values)


def typed(values):
    return f"{names(values)} : {types(values)}" if values else ""


class Builder:
    def __init__(self, rng, recipes, op_target):
        self.rng = rng
        self.recipes = recipes
        self.op_target = op_target
        self.op_count = 0
        self.value_count = 0
        self.nesting = 0
        self.lines = []
        self.parameters = []
        self.scopes = [[]]
        # Shapes that some op has already related, for later ops to ask about again.
        self.groups = []
        self.theme = tuple(rng.choices(EXTENTS, k=rng.choice((1, 2, 2, 3, 3))))
        # Programs lean towards one family of types, since many rewrites need all operands alike.
        self.error_type_share = rng.choice((0, 0.3, 0.6, 1))
        self.constant_share = rng.choice((0.1, 0.3, 0.3, 0.8))

    def chance(self, probability):
        return self.rng.random() < probability

    def one_of(self, *options):
        return self.rng.choice(options)

    def new_value(self, type_, sort, usual=None):
        self.value_count += 1
        return Value(f"%v{self.value_count}", type_, sort, usual)

    def define(self, results, text):
        prefix = ", ".join(result.name for result in results) + " = " if results else ""
        self.lines.extend((prefix + text).splitlines())
        self.op_count += 1
        self.scopes[-1].extend(results)
        return results

    def emit(self, text, type_, sort, usual=None):
        return self.define([self.new_value(type_, sort, usual)], text)[0]

    def constant(self, text, type_, sort, usual=None):
        value = self.emit(text, type_, sort, usual)
        value.is_leaf = True
        return value

    def parameter(self, type_, sort, usual):
        value = Value(f"%arg{len(self.parameters)}", type_, sort, usual, is_leaf=True)
        self.parameters.append(value)
        return value

    @contextmanager
    def region(self, arguments=()):
        """Collects the ops emitted meanwhile in the yielded list of lines, braces included."""
        outer, self.lines = self.lines, ["{"]
        self.scopes.append(list(arguments))
        yield self.lines
        self.lines[1:] = [*(f"  {line}" for line in self.lines[1:]), "}"]
        self.scopes.pop()
        self.lines = outer

    def visible(self):
        return self.parameters + [value for scope in self.scopes for value in scope]

    def loose_ends(self):
        """The current region's unused values, which would be dead code unless it yields them."""
        sorts = ("shape", "size", "data", "flag")
        return [value for value in self.scopes[-1] if not value.used and value.sort in sorts]

    def build(self, sort):
        self.nesting += 1
        value = self.rng.choice(self.recipes[sort])(self)
        self.nesting -= 1
        return value

    def existing_or_built(self, sort, accept=lambda value: True):
        """An earlier value or the result of a new op, or None when a leaf should be used."""
        known = [value for value in self.visible() if value.sort == sort and accept(value)]
        fresh = [value for value in known if not value.used and not value.is_leaf]
        if fresh and self.chance(0.6):
            return fresh[-1]
        if known and self.chance(0.35):
            return self.rng.choice(known)
        if self.op_count + 2 * self.nesting < self.op_target and self.chance(0.55):
            value = self.build(sort)
            return value if accept(value) else None
        return None

    def tensor_type(self, dims, element="f32", ranked=True):
        if not ranked and self.chance(0.25):
            return Shaped(None, element)
        static_share = self.one_of(0, 0, 0.5, 1)
        return Shaped(tuple(d if self.chance(static_share) else None for d in dims), element)

    def extent_tensor_type(self, length, element=INDEX):
        encoding = ', "host"' if self.chance(0.03) else ""
        return Shaped((length if self.chance(0.4) else None,), element, encoding=encoding)

    def shape_type(self, length, *operands):
        """A result type that can hold an error if one of the operands can."""
        forced = any(operand.type in (SHAPE, SIZE) for operand in operands)
        if forced or self.chance(self.error_type_share):
            return SHAPE
        return self.extent_tensor_type(length)

    def size_type(self, *operands):
        return SIZE if self.shape_type(0, *operands) == SHAPE else INDEX

    def some_extents(self):
        """Mostly a shape that broadcasts with the theme."""
        if self.chance(0.08):
            return tuple(self.rng.choices(EXTENTS, k=self.rng.randint(0, 4)))
        start = 0 if self.chance(0.6) else self.rng.randint(0, len(self.theme))
        ones_share = self.one_of(0, 0, 0, 0.5, 0.5, 1)
        return tuple(1 if self.chance(ones_share) else d for d in self.theme[start:])

    def integer_tensor(self, usual, type_, sort):
        """A parameter of the type, or a constant of its static counterpart."""
        if not self.chance(self.constant_share):
            return self.parameter(type_, sort, usual)
        type_ = replace(type_, dims=(len(usual),))
        if type_.element == INDEX and not type_.encoding and self.chance(0.6):
            return self.constant(f"shape.const_shape {list(usual)} : {type_}", type_, sort, usual)
        elements = list(usual) if usual else ""
        return self.constant(f"arith.constant dense<{elements}> : {type_}", type_, sort, usual)

    def shape(self, like=None, only=None):
        """A shape operand. `like` is its usual value; `only` is SHAPE or "tensor"."""

        def accept(value):
            return only in (None, SHAPE if value.type == SHAPE else "tensor") and (
                like in (None, value.usual)
            )

        if value := self.existing_or_built("shape", accept):
            return value
        usual = self.some_extents() if like is None else like
        if only != SHAPE and (only == "tensor" or not self.chance(self.error_type_share)):
            return self.integer_tensor(usual, self.extent_tensor_type(len(usual)), "shape")
        if self.chance(self.constant_share):
            text = f"shape.const_shape {list(usual)} : {SHAPE}"
            return self.constant(text, SHAPE, "shape", usual)
        return self.parameter(SHAPE, "shape", usual)

    def number(self, usual, type_, sort, constant_share):
        if not self.chance(constant_share):
            return self.parameter(type_, sort, usual)
        if type_ == SIZE:
            return self.constant(f"shape.const_size {usual}", type_, sort, usual)
        return self.constant(f"arith.constant {usual} : {type_}", type_, sort, usual)

    def size(self, like=None, only=None, signed=False):
        """A size or index operand, which is usually negative only if `signed`."""

        def accept(value):
            in_range = signed or value.usual >= 0
            return in_range and only in (None, value.type) and like in (None, value.usual)

        if value := self.existing_or_built("size", accept):
            return value
        type_ = only or self.size_type()
        negatives = (-1, -2, -7) if signed and type_ == INDEX else ()
        usual = self.one_of(0, 1, 1, 2, *self.theme, *negatives) if like is None else like
        return self.number(usual, type_, "size", self.constant_share + 0.1)

    def position(self, usual, only=None):
        type_ = INDEX if usual < 0 else only or self.one_of(INDEX, self.size_type())
        if usual >= 0 and self.chance(0.15):
            return self.size(like=usual, only=type_)
        return self.number(usual, type_, "position", 0.8)

    def axis(self, rank, only=None):
        """A position below `rank`, or now and then just out of range."""
        in_range = rank > 0 and self.chance(0.95)
        return self.position(self.rng.randrange(rank) if in_range else self.one_of(-1, rank), only)

    def data(self, ranked=False, least_rank=0):
        def accept(value):
            return len(value.usual) >= least_rank and not (ranked and value.type.dims is None)

        if value := self.existing_or_built("data", accept):
            return value
        usual = self.some_extents()
        usual = (2,) * (least_rank - len(usual)) + usual
        return self.parameter(self.tensor_type(usual, ranked=ranked), "data", usual)

    def flag(self):
        if value := self.existing_or_built("flag"):
            return value
        usual = self.chance(0.85)
        if self.chance(self.constant_share / 2):
            return self.constant(f"arith.constant {str(usual).lower()}", "i1", "flag")
        return self.parameter("i1", "flag", usual)

    def witness(self):
        return self.existing_or_built("witness") or self.build("witness")

    def shapes(self, least=1, equal=False):
        """One to four operands, often a reordered part or extension of those of earlier ops."""
        count = max(least, self.one_of(1, 2, 2, 2, 2, 3, 3, 4))
        visible = self.visible()
        groups = [[value for value in group if value in visible] for group in self.groups]
        operands = []
        if any(groups) and self.chance(0.7):
            pool = self.rng.choice(groups) + (self.rng.choice(groups) if self.chance(0.3) else [])
            operands = self.rng.sample(pool, min(count, len(pool)))
            if equal and self.chance(0.7):
                operands = [value for value in operands if value.usual == operands[0].usual]
        while len(operands) < count:
            if operands and self.chance(0.12):
                operands.append(self.rng.choice(operands))
            else:
                alike = operands and equal and self.chance(0.93)
                operands.append(self.shape(like=operands[0].usual if alike else None))
        self.rng.shuffle(operands)
        self.groups.append(list(operands))
        return operands
