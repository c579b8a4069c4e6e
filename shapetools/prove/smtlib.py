"""Prints terms as SMT-LIB, over bit vectors or over the integers."""

import abc
from collections.abc import Sequence
from typing import NamedTuple

from shapetools.prove import terms
from shapetools.prove.terms import FloatSort, Term, is_known, signed_width, summands

WANTED = "wanted"
"""Starts the name of each constant whose value is asked for."""
_ARGUMENT_WIDTH = 64


class Script(NamedTuple):
    logic: str
    text: str
    """Without `set-logic` and `check-sat`."""

    def __str__(self) -> str:
        return f"(set-logic {self.logic})\n{self.text}(check-sat)\n"


class NotInThisLogic(Exception):
    pass


class _Printer(abc.ABC):
    logic: str

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._names: dict[tuple[Term, int], str] = {}
        self._declared: set[str] = set()

    def script(self, assertions: Sequence[Term], wanted: Sequence[Term]) -> Script:
        for one in assertions:
            self._assert(self._whole(one))
        for number, one in enumerate(wanted):
            one = terms.choose(one, 1, 0) if one.sort == "bool" else one
            width = signed_width(one)
            self._lines.append(f"(declare-const {WANTED}{number} {self._sort(one, width)})")
            self._assert(f"(= {WANTED}{number} {self._named(one, width)})")
        return Script(self.logic, "\n".join([*self._lines, ""]))

    def _assert(self, text: str) -> None:
        self._lines.append(f"(assert {text})")

    def _whole(self, node: Term) -> str:
        return self._named(node, _width(node))

    def _named(self, node: Term, width: int) -> str:
        """As a bit vector, an integer is cut or extended to `width`."""
        if node.operator == "truth":
            return str(node.data).lower()
        if is_known(node):
            return self._number(node.low, width)
        key = node, width if node.sort == "int" and self.logic == _BitVectors.logic else 0
        if key not in self._names:
            text = self._integer(node, width) if node.sort == "int" else self._other(node)
            if text.startswith("("):
                name = f"t{len(self._names)}"
                self._lines.append(f"(define-fun {name} () {self._sort(node, width)} {text})")
                text = name
            self._names[key] = text
        return self._names[key]

    def _other(self, node: Term) -> str:
        if node.operator == "unknown":
            return self._unknown(node)
        if node.operator in ("<", "=") and node.operands[0].sort == "int":
            return self._comparison(node.operator, *node.operands)
        name = node.data if node.operator == "float" else node.operator
        return _call(name, *map(self._whole, node.operands))

    def _unknown(self, node: Term) -> str:
        widths = [_ARGUMENT_WIDTH] * len(node.operands)
        arguments = list(map(self._named, node.operands, widths))
        if node.data not in self._declared:
            self._declared.add(node.data)
            domain = " ".join(map(self._sort, node.operands, widths))
            sort = self._sort(node, _width(node))
            self._lines.append(f"(declare-fun {node.data} ({domain}) {sort})")
        return _call(node.data, *arguments) if arguments else str(node.data)

    @abc.abstractmethod
    def _sort(self, node: Term, width: int) -> str: ...
    @abc.abstractmethod
    def _number(self, number: int, width: int) -> str: ...
    @abc.abstractmethod
    def _integer(self, node: Term, width: int) -> str: ...
    @abc.abstractmethod
    def _comparison(self, name: str, lhs: Term, rhs: Term) -> str: ...


def _call(function: str, *arguments: str) -> str:
    return f"({function} {' '.join(arguments)})"


def _width(node: Term) -> int:
    """One that is never negative needs no sign."""
    return max(signed_width(node) - (node.low >= 0), 1)


def _common_width(*nodes: Term) -> tuple[int, bool]:
    """Also whether they are signed."""
    is_signed = any(one.low < 0 for one in nodes)
    return max(map(signed_width if is_signed else _width, nodes)), is_signed


def _cut(text: str, old: int, new: int) -> str:
    return text if old == new else f"((_ extract {new - 1} 0) {text})"


class _BitVectors(_Printer):
    """Computes only the low bits of a sum or a product, if only they are used."""

    logic = "QF_UFBVFP"

    def _sort(self, node: Term, width: int) -> str:
        if isinstance(node.sort, FloatSort):
            return f"(_ FloatingPoint {node.sort.exponent} {node.sort.precision})"
        return "Bool" if node.sort == "bool" else f"(_ BitVec {width})"

    def _number(self, number: int, width: int) -> str:
        return f"(_ bv{number % (1 << width)} {width})"

    def _comparison(self, name: str, lhs: Term, rhs: Term) -> str:
        width, is_signed = _common_width(lhs, rhs)
        name = name if name == "=" else "bvslt" if is_signed else "bvult"
        return _call(name, self._named(lhs, width), self._named(rhs, width))

    def _other(self, node: Term) -> str:
        if not (node.operator.startswith("from ") and isinstance(node.sort, FloatSort)):
            return super()._other(node)
        function, (operand,) = "(_ to_fp {} {})".format(*node.sort), node.operands
        if node.operator == "from bits":
            return _call(function, self._named(operand, sum(node.sort)))
        return _call(function, "RNE", self._named(operand, max(signed_width(operand), 2)))

    def _integer(self, node: Term, width: int) -> str:
        own, name = _width(node), node.operator
        if width > own:
            kind = "sign" if node.low < 0 else "zero"
            return f"((_ {kind}_extend {width - own}) {self._whole(node)})"
        if name in ("unknown", "to integer"):
            return _cut(self._whole(node), own, width) if width < own else self._leaf(node)
        if name == "wrap":
            return self._named(node.operands[0], width)
        if name == "ite":
            return _call(name, *(self._named(one, width) for one in node.operands))
        if name == "+":
            return self._sum(node, width)
        if name in ("*", "bvand", "bvor", "bvxor"):
            operands = (self._named(one, width) for one in node.operands)
            return _call(name.replace("*", "bvmul"), *operands)
        # The low bits of the rest depend on all bits of the second operand, if not of both.
        wide, is_signed = _common_width(*node.operands[name == "<<" :])
        wide = max(wide, width)
        function = {
            "<<": ("bvshl", "bvshl"),
            ">>": ("bvlshr", "bvashr"),
            "quotient": ("bvudiv", "bvsdiv"),
            "remainder": ("bvurem", "bvsrem"),
        }[name][is_signed]
        return _cut(_call(function, *(self._named(x, wide) for x in node.operands)), wide, width)

    def _leaf(self, node: Term) -> str:
        if node.operator == "to integer":
            return _call(f"(_ fp.to_sbv {node.data}) RTZ", self._whole(node.operands[0]))
        text, width = self._unknown(node), _width(node)
        if node.high - node.low + 1 < 1 << width:
            below = "bvsle" if node.low < 0 else "bvule"
            low, high = (self._number(one, width) for one in (node.low, node.high))
            self._assert(f"(and ({below} {low} {text}) ({below} {text} {high}))")
        return text

    def _sum(self, node: Term, width: int) -> str:
        result = ""
        for factor, one in sorted(summands(node), key=lambda pair: pair[0] < 0):
            text = self._named(one, width)
            if abs(factor) != 1:
                text = _call("bvmul", text, self._number(abs(factor), width))
            if result:
                result = _call("bvsub" if factor < 0 else "bvadd", result, text)
            else:
                result = _call("bvneg", text) if factor < 0 else text
        return result


class _Integers(_Printer):
    logic = "QF_UFNIA"

    def _sort(self, node: Term, width: int) -> str:
        if isinstance(node.sort, FloatSort):
            raise NotInThisLogic
        return "Bool" if node.sort == "bool" else "Int"

    def _number(self, number: int, width: int = 0) -> str:
        return str(number) if number >= 0 else f"(- {-number})"

    def _comparison(self, name: str, lhs: Term, rhs: Term) -> str:
        return _call(name, self._whole(lhs), self._whole(rhs))

    def _integer(self, node: Term, width: int) -> str:
        name, texts = node.operator, list(map(self._whole, node.operands))
        low, high = self._number(node.low), self._number(node.high)
        if name == "unknown":
            self._assert(f"(<= {low} {(text := self._unknown(node))} {high})")
            return text
        if name in ("ite", "*"):
            return _call(name, *texts)
        if name == "+":
            pairs = zip(map(self._number, node.data), texts, strict=True)
            return _call("+ 0", *(_call("*", *pair) for pair in pairs))
        if name == "wrap":
            (whole,), (text,), modulus = node.operands, texts, 1 << node.data
            wrapped = f"(+ {low} (mod (- {text} {low}) {modulus}))"
            if node.low - modulus <= whole.low and whole.high <= node.high + modulus:
                wrapped = f"(ite (< {text} {low}) (+ {text} {modulus}) (- {text} {modulus}))"
            return f"(ite (<= {low} {text} {high}) {text} {wrapped})"
        if name in ("quotient", "remainder"):
            function, (lhs, rhs) = "div" if name == "quotient" else "mod", texts
            plain = _call(function, lhs, rhs)
            mirrored = f"(ite (< {lhs} 0) (- ({function} (- {lhs}) {rhs})) {plain})"
            return plain if node.operands[0].low >= 0 else mirrored
        if name in ("<<", ">>"):
            function, by = "*" if name == "<<" else "div", node.operands[1]
            result = _call(function, texts[0], str(1 << by.high))
            for bits in range(by.low, by.high):
                result = f"(ite (= {texts[1]} {bits}) ({function} {texts[0]} {1 << bits}) {result})"
            return result
        raise NotInThisLogic


def over_bit_vectors(assertions: Sequence[Term], wanted: Sequence[Term]) -> Script:
    return _BitVectors().script(assertions, wanted)


def over_integers(assertions: Sequence[Term], wanted: Sequence[Term]) -> Script:
    """Raises NotInThisLogic for floats and for operations on bits."""
    return _Integers().script(assertions, wanted)
