"""Seeded functions of two integers, in the everyday Python that the translator takes."""

import re
from random import Random

LITERALS = [0, 1, -1, 2, 3, 5, -7, 62, 63, 64, 255, 2**31, 2**32, 2**56, -(2**56), 2**62]
LITERALS += [2**63 - 1, -(2**63), 2**64, -(2**70) - 1]

# In a form, each capital letter stands for an expression of that kind: an Integer, a Small count,
# a Bool, a List, an Optional integer, a Dict or a Pair. `x` and `y` are new names.
FORMS = {
    "I": """(I + I); (I - I); (I * I); (I // I); (I % I); (I // K); (I % K); -I; ~I; abs(I)
        (I & I); (I | I); (I ^ I); (I & K); (I << S); (I >> S); (I ** S); (2 ** (I % 70))
        (I >> (I % 70)); pow(I, S); pow(I, I % 99, K); min(I, I); max(I, I); max(I, I, key=abs)
        math.gcd(I, I); (I).bit_length(); (I).bit_count(); (I if B else I); (I or I); (I and I)
        int(B); (B + I); len(L); L[0]; L[-1]; L[S]; L[-S]; sum(L); sum(L, start=I)
        math.prod(L[:3]); min(L, default=I); max(L, key=lambda x: x % 5, default=I); L.count(I)
        sum(I for x in L if B); (O or I); next((x for x in L if B), I); next(iter(L), I)
        D.get(I, I); len(D); P[0]; P[1]; divmod(I, K)[1]; sum(x * y for x, y in zip(L, L))
        sum(x * y for x, y in enumerate(L, start=1)); len(set(L))
        functools.reduce(operator.xor, L, I); sum(D.values()); len(range(S, S)); twice(I)
        clamp(I, high=I)""",
    "S": "0; 1; 2; 3; (I % 4); len(L[:3]); min(abs(I), 3); (I & 3)",
    "B": """(I < I); (I <= I); (I == I); (I != I); (I > K); (I >= K); (I < I <= I); (not B)
        (B and B); (B or B); (I in L); (I not in (1, 2, 3)); (I in D); (O is None); (O == I)
        (L == L); (P < P); (P == P); bool(L); bool(I); bool(O); any(B for x in L)
        all(B for x in L if B); (I in range(S, 9, 2))""",
    "L": """[I]; [I, I]; [I, I, I]; (L + L)[:6]; list(L); L[1:]; L[:-1]; L[S:]; L[:S]; L[-S:]
        L[S:-S]; L[::-1]; L[::2]; ([I] * S); [I for x in L]; [x for x in L if B]
        [I for x in range(S)]; sorted(L); [*L[:3], I]; sorted(L, key=abs, reverse=True)
        list(reversed(L)); list(range(S, -1, -1)); list(D); (list(L) if B else L[:])
        [I for x, y in zip(L, L)]; [x + y for x in L[:2] for y in L[:2]]; list(map(abs, L))
        list(P); [x + z for x, (y, z) in enumerate(zip(L, reversed(L)))]
        list(itertools.accumulate(L))""",
    "O": "(I if B else None); D.get(I); next((x for x in L if B), None); first_even(L)",
    "D": "{I: I}; {x: I for x in L}; dict(zip(L, L)); dict(D); {y: x for x, y in D.items()}",
    "P": "(I, I); divmod(I, K); swapped(P)",
}
STATEMENTS = """I = I; I = I; L = list(L); O = O; B = B; P = P; D = dict(D); I, I = P
    I, I = I, I; I, *L = [I, *L]; i += I; i -= I; i += 1; i ^= I; i //= K; l.append(I)
    l.extend(L[:2]); l += [I]; l[-1] = I; l[S] += I; l.insert(S - 1, I); l.sort(); l.reverse()
    I = l.pop(); I = l.pop(0); d[I] = I; d.setdefault(I, I); d.pop(I, 0)"""
HEADS = """if B:; if B:; for x in range(S):; for x in range(S, -2, -1):; for x in list(L):
    for x in reversed(range(S)):; for x, y in enumerate(list(L)):
    for x, y in zip(list(L), range(S)):; for x, y in list(D.items()):"""
PRELUDE = """import functools, itertools, math, operator

def twice(n):
    return n + n

def clamp(n, low=-9, high=9):
    return low if n < low else high if n > high else n

def swapped(pair):
    return pair[1], pair[0]

def first_even(numbers):
    for number in numbers:
        if number % 2 == 0:
            return number
    return None

def digest(numbers):
    total = len(numbers)
    for number in numbers:
        total = (total * 31 + number) % 1_000_000_007
    return total
"""


def _split(text):
    return [one.strip() for one in re.split("[;\n]", text)]


class _Writer:
    def __init__(self, seed):
        self.rng, self.count = Random(seed), 0

    def fresh(self, prefix):
        self.count += 1
        return f"{prefix.lower()}{self.count}"

    def expression(self, kind, names, depth):
        rng, known = self.rng, [name for name in names if name[0] == kind.lower()]
        if kind == "K" or (kind == "I" and depth <= 0 and rng.random() < 0.25):
            return f"({rng.choice(LITERALS[kind == 'K' :])})"
        if known and (depth <= 0 or rng.random() < 0.3):
            return rng.choice(known)
        forms = _split(FORMS[kind])
        return self.filled(rng.choice(forms if depth > 0 else forms[:1]), names, depth - 1)[0]

    def filled(self, form, names, depth):
        """With the names that the form binds."""
        bound = {letter: self.fresh("i") for letter in "xyz" if re.search(rf"\b{letter}\b", form)}

        def fill(found):
            if found[0] in bound:
                return bound[found[0]]
            # The item and the filter of a comprehension see its variables.
            is_inside = found[0] in "IB" and " for " in form and "), " not in form[: found.start()]
            return self.expression(
                found[0], [*names, *(bound.values() if is_inside else ())], depth
            )

        return re.sub(r"\b[ISBLODPKxyz]\b", fill, form), list(bound.values())

    def simple(self, names):
        rng, form = self.rng, self.rng.choice(_split(STATEMENTS))

        def existing(found):
            return rng.choice([name for name in names if name[0] == found[0]])

        targets, equals, value = form.partition(" = ") if form[0].isupper() else ("", "", form)
        value = self.filled(re.sub(r"\b[ild]\b", existing, value), names, 2)[0]
        if targets == "I":  # A loop must not square a number again and again.
            value = f"{value} % {2**80 + 1}" if "*" in value else value

        def target(found):
            known = [name for name in names if name[0] == found[0].lower()]
            if known and rng.random() < 0.5:
                return rng.choice(known)
            names.append(self.fresh(found[0]))
            return names[-1]

        return re.sub("[A-Z]", target, targets) + equals + value

    def block(self, names, depth, is_in_loop=False):
        rng, lines = self.rng, []
        for _ in range(rng.randint(1, 3) if depth else 5):
            choice = rng.random()
            if choice < 0.3 and depth < 2:
                head, bound = self.filled(rng.choice(_split(HEADS)), names, 2)
                is_loop = head.startswith("for")
                parts = [head, *(["else:"] if rng.random() < (0.15 if is_loop else 0.5) else [])]
                for part in parts:
                    is_first = part is head
                    own = [*names, *(bound if is_first else ())]
                    inner = self.block(own, depth + 1, is_in_loop or (is_loop and is_first))
                    lines += [part, *(f"    {line}" for line in inner)]
            elif choice < 0.4 and depth:
                jumps = ["break", "continue"] if is_in_loop else []
                jump = rng.choice([f"return {self.expression('I', names, 1)}", *jumps, *jumps])
                lines += [f"if {self.expression('B', names, 2)}:", f"    {jump}"]
            elif choice < 0.45 and (optional := [name for name in names if name[0] == "o"]):
                name = rng.choice(optional)
                lines += [f"if {name} is not None:", f"    i0 += {name}"]
            else:
                lines.append(self.simple(names))
        return lines


def random_function(seed):
    """The source of `f<seed>`, which needs `PRELUDE`."""
    writer, names = _Writer(seed), ["ia", "ib", "i0", "l0", "d0"]
    lines = ["i0, l0, d0 = 0, [ia, 4, ib], {3: ib}", *writer.block(names, 0)]
    parts = {
        "i": "{}",
        "b": "int({})",
        "l": "*{}",
        "o": "{} or 0",
        "d": "*{0}, *{0}.values()",
        "p": "*{}",
    }
    lines.append(f"return digest([{', '.join(parts[name[0]].format(name) for name in names)}])")
    return f"def f{seed}(ia, ib):\n" + "".join(f"    {line}\n" for line in lines)
