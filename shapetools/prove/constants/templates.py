"""A program whose constants, static offsets and static strides are unknowns."""

import copy
from collections.abc import Sequence
from typing import NamedTuple

from mlir import ir

from shapetools.bridge import native
from shapetools.check.programs import constant_ops, printed, read
from shapetools.errors import ParseError
from shapetools.ir.edits import ops_in
from shapetools.prove.encodings import UNKNOWNS
from shapetools.prove.terms import Term, is_known, term, unknown
from shapetools.prove.values import from_bits
from shapetools.semantics.types import I64, Type, element_of, static_or_none, type_of

_WINDOW = "static_offsets", "static_strides"
SYMBOLIC_ATTRIBUTES = {
    "arith.constant": ("value",),
    "index.constant": ("value",),
    "shape.const_size": ("value",),
    "shape.const_shape": ("shape",),
    "tensor.extract_slice": _WINDOW,
    "tensor.insert_slice": _WINDOW,
}
"""Those whose encodings ask the run for unknowns."""
SYMBOLIC_FLOATS = "f16", "bf16", "f32", "f64"
_MAX_ELEMENTS, _MAX_SPLAT_AS_A_LIST = 8, 4


class Slot(NamedTuple):
    """One attribute."""

    op: int
    name: str
    spelling: str
    """With `{}` for its numbers."""
    element: Type
    bits: list[Term]
    """Unknowns, but for the placeholders of dynamic offsets and strides."""

    @property
    def terms(self) -> list[Term]:
        return [from_bits(one, self.element) for one in self.bits]


class Template:
    """A context must be active."""

    def __init__(self, text: str) -> None:
        self.text, self.slots = text, list[Slot]()
        self.values: dict[Term, int] = {}
        """For each unknown, its bits in the text, as a signed number."""
        self.has_fixed_constants = False
        module = read(text)
        for number, op in enumerate(ops_in(module.operation)):
            name, count = op.operation.name, len(self.slots)
            for attribute in SYMBOLIC_ATTRIBUTES.get(name, ()):
                self._add_slot(number, op.operation, attribute)
            is_empty = name == "shape.const_shape" and not len(op.attributes["shape"])
            holds_numbers = name not in ("ub.poison", "shape.const_witness") and not is_empty
            is_constant = name in constant_ops(module.context) and holds_numbers
            self.has_fixed_constants |= is_constant and len(self.slots) == count

    def _unknown(self, value: int, width: int, least: int | None = None) -> Term:
        half = 1 << width - 1
        made = unknown(f"constant{len(self.values)}", -half if least is None else least, half - 1)
        self.values[made] = (value + half) % (2 * half) - half
        return made

    def _add_slot(self, number: int, op: ir.Operation, name: str) -> None:
        if name in _WINDOW:
            listed, least = list(op.attributes[name]), 0 if "offset" in name else I64.least + 1
            bits = [
                term(x) if static_or_none(x) is None else self._unknown(x, 64, least)
                for x in listed
            ]
            if not all(map(is_known, bits)):
                self.slots.append(Slot(number, name, "array<i64: {}>", I64, bits))
            return
        stored = native.element_bits(op, name)
        if not stored or "complex" in str(op.result.type):
            return
        attribute = op.attributes[name]
        type = type_of(attribute.type)
        element, is_dense = element_of(type), hasattr(type, "kind")
        is_integer = element.name[0] == "i" and 0 < element.width <= 64
        is_list = is_dense and is_integer and element.width > 1 and len(type.shape) == 1
        if is_list and len(stored) == 1 and "[" not in type.name:
            is_short = type.shape[0] <= _MAX_SPLAT_AS_A_LIST or op.name == "shape.const_shape"
            stored = stored * (type.shape[0] if is_short else 1)
        is_flat = len(stored) == 1 or is_list
        if (
            (is_integer or element.name in SYMBOLIC_FLOATS)
            and is_flat
            and len(stored) <= _MAX_ELEMENTS
        ):
            numbers = "dense<[{}]>" if stored[1:] else "dense<{}>" if is_dense else "{}"
            bits = [self._unknown(one, element.width) for one in stored]
            self.slots.append(Slot(number, name, f"{numbers} : {type.name}", element, bits))

    @property
    def has_splats(self) -> bool:
        """They stand for splats only."""
        return any(
            one.spelling.startswith("dense<{}>") and "<1x" not in one.spelling for one in self.slots
        )

    @property
    def unknowns(self) -> dict[int, Sequence[Term]]:
        return {number: slot.terms for number, slot in enumerate(self.slots)}

    def fixing(self, values: dict[Term, int]) -> "Template":
        """With these unknowns known."""
        fixed = copy.copy(self)
        fixed.slots = [
            slot._replace(bits=[term(values.get(one, one)) for one in slot.bits])
            for slot in self.slots
        ]
        return fixed

    def instance(self, values: dict[Term, int], is_tagged: bool = False) -> str | None:
        """None if it does not verify. A tag is the number of the slot."""
        module = read(self.text)
        ops = ops_in(module.operation)
        for number, slot in enumerate(self.slots):
            numbers = (values.get(one, one.low) for one in slot.bits)
            is_float = slot.element.name in SYMBOLIC_FLOATS
            texts = (hex(x % (1 << slot.element.width)) if is_float else str(x) for x in numbers)
            attributes = ops[slot.op].attributes
            attributes[slot.name] = ir.Attribute.parse(
                slot.spelling.replace("{}", ", ".join(texts), 1)
            )
            if is_tagged:
                attributes[UNKNOWNS + slot.name] = ir.Attribute.parse(str(number))
        if native.verifier_error(module):
            return None
        try:
            return printed(read(printed(module)))
        except ParseError:
            return None
