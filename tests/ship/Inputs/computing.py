"""Functions of two integers in which C++ would differ from Python, each the body of a pattern."""

import math

from mlir import ir
from mlir.dialects import arith

from shapetools import PatternSet, constant_int, pattern

PRIME = 1_000_000_007
STEPS = (3, -4, 5)
rules = []


def computes(function):
    name = function.__name__

    def rule(op, rewriter):
        a, b = constant_int(op.lhs), constant_int(op.rhs)
        if a is None or b is None or "case" not in op.attributes:
            return rewriter.decline("an operand is not a constant")
        if ir.StringAttr(op.attributes["case"]).value != name:
            return rewriter.decline(f"{a} and {b} are not for {name}")
        return arith.constant(op.result.type, function(a, b) % PRIME)

    rule.__name__ = name
    rules.append(pattern(arith.XOrIOp)(rule))
    return function


def digest(numbers):
    total = len(numbers)
    for number in numbers:
        total = (total * 31 + number) % PRIME
    return total


@computes
def division(a, b):
    if b == 0:
        return a // 7 + a % 7 + a // -7 + a % -7
    quotient, remainder = divmod(a, b)
    return digest([a // b, a % b, quotient, remainder, -(-a // b)])


@computes
def near_the_bound_of_a_counter(a, b):
    n = max(min(a, 2**56), 2**56 - 1)
    return -(n + 1)


@computes
def overflow(a, b):
    product = a * b
    return digest([a + b, a - b, product, -a, abs(a), product // 3, a**2, product >= 2**63, 2**70])


@computes
def bits(a, b):
    count = b % 70
    wrapped = (a * b + 2**63) % 2**64 - 2**63
    shifts = [a << count, a >> count, 1 << count, a >> 3, (a & 0xFF) << 4]
    masks = [a & b, a | b, a ^ b, ~a, (a * b) & (a - 1), (a * b) | b, (a * b) & (2**64 - 1)]
    return digest([*shifts, *masks, wrapped, a.bit_length(), b.bit_count()])


@computes
def signs(a, b):
    items = [a, b]
    tests = [len(items) - 3 < 0, len(items) > a, -1 < len(items) <= b, a < b < 5, a in (1, -1)]
    return digest([int(test) for test in tests]) + (a > b) + min(len(items), a) + max(a, b, 0)


@computes
def indices(a, b):
    items, i, j = [10, 20, 30, 40, 50], a % 15 - 7, b % 15 - 7
    picked = [items[-1], items[-2], items[i] if -5 <= i < 5 else 0, STEPS[a % 3], STEPS[-1]]
    return digest(picked + items[i:j] + items[i:] + items[:j] + items[::-1])


@computes
def changes(a, b):
    items = [1, 2, 3]
    copy = list(items)
    items.append(a)
    items.insert(b % 9 - 4, b)
    items[-1] += 1
    items[0], items[1] = items[1], items[0]
    items.extend(items)
    items += [len(items), items.pop(), items.pop(a % 4 - 2)]
    items.remove(3)
    append_twice(copy, items.count(1) + copy.index(2))
    copy.reverse()
    return digest(items + copy + sorted(items) + [7] * (a % 5 - 2))


def append_twice(items, item):
    items.append(item)
    items.append(item)


@computes
def loops(a, b):
    n, total = a % 7 - 1, 0
    for i in range(n):
        n += 1  # The range is already fixed.
        i *= 2
        total += i
    for i in range(b % 9, -3, -2):
        if i == 2:
            continue
        if i < a % 3:
            break
        total = total * 3 + i
    while n > 0:
        n, total = n // 2, total + n
    for position, (x, y) in enumerate([(1, a), (2, b)]):
        total += position * x - y
    return total + sum(reversed(range(3, b % 6)))


@computes
def comprehensions(a, b):
    x, small = 100, [a % 5, b % 5, 2]
    pairs = [x * y for x in small if x != 1 for y in range(x)]
    rows = [[x + y for y in small] for x in small]
    zipped = [i + x - y for i, x in enumerate(small) for y in small[:i]]
    tests = [all(x < y for x, y in zip(small, small[1:])), any(x > 3 for x in small if x != a)]  # noqa: B905, RUF007
    totals = [sum([a, b, a]), math.prod([a, b, 3]), max(pairs, default=-1), min(small)]
    return digest([x, *pairs, *rows[1], *zipped, *totals, int(tests[0]), int(tests[1])])


def positive(number):
    return number if number > 0 else None


@computes
def nothing(a, b):
    first, second = positive(a), positive(b) or 0
    if first is None:
        found = -1
    elif (twice := positive(first - 2)) and twice > 1:
        found = twice
    else:
        found = None
    tests = [first == second, first != 1, not first, found is None, first in (None, 2)]
    return digest([found or 9, second, a % 2 and b % 3, *[int(test) for test in tests]])


def digits(number):
    if number < 0:
        return None
    found = None
    if number % 2 == 0:
        found = []
    return found if number < 3 else [number % 10]


@computes
def empty_or_nothing(a, b):
    first, second = digits(a), digits(b)
    tests = [first == [], first != [], first == second, first is None, not first, second == [2]]
    return digest([int(test) for test in tests]) + len(first or [1, 2])


def bump(items):
    items[0] += 1
    return items[0]


@computes
def order(a, b):
    items = [5, 6, 7]
    first, *middle, last = [a, *items, b]
    joined = items + [bump(items)]  # noqa: RUF005
    picked = items[items.pop() - 8]
    return digest([first, *middle, last, *joined, picked, *sorted([a, b, 0], reverse=True)])


@computes
def floats(a, b):
    x = float(a) / 3.0 * float(b)
    tests = [x.is_integer(), a == float(a), b < x, math.sqrt(abs(x)) > 2]
    return digest([int(x), math.floor(x), math.ceil(x), math.gcd(a, b), *[int(t) for t in tests]])


def gcd(a, b):
    return abs(a) if b == 0 else gcd(b, a % b)


def is_even(n):
    return n == 0 or is_odd(n - 1)


def is_odd(n):
    return n != 0 and is_even(n - 1)


def includes(first, second=2, *, new=1):
    """Its name is that of a function of LLVM's, and `new` is a keyword."""
    return first * second + new, [first]


@computes
def helpers(a, b):
    number, items = includes(a % 10, new=3)
    return gcd(a, b) + is_even(a % 9) + number + items[0] + includes(1, 5)[0]


RULES = PatternSet(rules)
