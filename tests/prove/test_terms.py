"""A term means what Python's integers do, however it is simplified and printed."""

import operator
from random import Random

import pytest

from shapetools.prove import smtlib, solvers, terms
from shapetools.prove.terms import equal, term, unknown
from shapetools.semantics.scalars import ceil_divide, divide, remainder


def wrapped(number, width, is_signed):
    least = -(1 << width >> 1) * is_signed
    return (number - least) % (1 << width) + least


BINARY = [
    *((one, one) for one in (operator.add, operator.sub, operator.mul)),
    (terms.least, min),
    (terms.greatest, max),
    (lambda x, y: terms.choose(x < y, x - 1, y), lambda x, y: x - 1 if x < y else y),
    (lambda x, y: terms.choose(equal(x, y), -1, 0), lambda x, y: -(x == y)),
    (lambda x, y: terms.magnitude(x), lambda x, y: abs(x)),
    (lambda x, y: terms.bit_length(terms.magnitude(x)), lambda x, y: x.bit_length()),
    (lambda x, y: terms.bit_count(terms.magnitude(x)), lambda x, y: x.bit_count()),
    (lambda x, y: terms.shift_left(x, terms.wrap(y, 2, False)), lambda x, y: x << y % 4),
    (lambda x, y: terms.shift_right(x, terms.wrap(y, 4, False)), lambda x, y: x >> y % 16),
    *(
        (lambda x, y, a=a: terms.wrap(x, *a), lambda x, y, a=a: wrapped(x, *a))
        for a in [(1, True), (3, True), (3, False), (8, True), (8, False)]
    ),
    *(
        (lambda x, y, name=name: terms.bitwise(name, x, y), getattr(operator, f"__{name}__"))
        for name in ("and", "or", "xor")
    ),
    (terms.quotient, divide),
    (terms.remainder, remainder),
    (terms.floor_divide, operator.floordiv),
    (terms.ceil_divide, ceil_divide),
    (terms.modulo, operator.mod),
]


def random_terms(rng):
    """Terms with their values, and what fixes the unknowns."""
    pool, facts = [], []
    for number in range(4):
        low, high = sorted(rng.choices([-128, -8, -1, 0, 0, 1, 7, 15, 100, 2**40], k=2))
        value = rng.choice([low, high, rng.randint(low, high)])
        pool += [(made := unknown(f"x{number}", low, high), value)]
        facts.append(equal(made, value))
    pool += [(term(one), one) for one in rng.choices([-8, -1, 1, 2, 3, 7, 8], k=2)]
    while len(pool) < 24:
        (symbolic, plain), ((x, a), (y, b)) = rng.choice(BINARY), rng.choices(pool, k=2)
        if (b or (symbolic, plain) not in BINARY[-5:]) and max(
            map(terms.signed_width, (x, y))
        ) < 90:
            pool.append((symbolic(x, y), plain(a, b)))
    return pool, facts


@pytest.mark.parametrize(
    ("printer", "ask"),
    [(smtlib.over_bit_vectors, solvers._ask_bitwuzla), (smtlib.over_integers, solvers._ask_z3)],
    ids=["bit vectors", "integers"],
)
def test_random_terms(printer, ask):
    solved = 0
    for seed in range(250):
        pool, facts = random_terms(Random(seed))
        assert all(one.low <= value <= one.high for one, value in pool), seed
        if printer is smtlib.over_integers:
            is_on_bits = lambda x: any(y.operator[:2] == "bv" for y in terms.parts_of([x]))  # noqa: E731
            pool = [pair for pair in pool if not is_on_bits(pair[0])]
        answer = ask(printer(facts, [one for one, _ in pool]), len(pool))
        assert list(answer.values) == [value for _, value in pool], seed
        solved += len(pool)
    assert solved > 2500
