"""`vector.print`. Each line of output is one effect, whose operands are its numbers and texts.

So printing a vector is the same as printing its elements and punctuation one by one.
"""

from collections.abc import Iterator

from shapetools.semantics.ops import Op, semantics
from shapetools.semantics.types import I64, IntegerType, OtherType, Type, element_of
from shapetools.semantics.values import Index, Special, Tensor, Value, spend

_TEXT = OtherType("text")
_PUNCTUATION = {"newline": "\n", "comma": ", ", "open": "( ", "close": " )"}


def _number(number: Value, type: Type) -> tuple[Value, Type]:
    """The output does not show the width of an integer. True is 1, and an index is unsigned."""
    if not isinstance(type, IntegerType):
        return number, type
    is_unsigned = (type.width == 1 or type.name == "index") and not isinstance(number, Special)
    return type.unsigned(number) if is_unsigned else number, I64


def _items(vector: Tensor, position: Index, type: Type) -> Iterator[tuple[Value, Type]]:
    if len(position) == len(vector.shape):
        yield _number(vector[position], type)
        return
    for at in range(vector.shape[len(position)]):
        yield _PUNCTUATION["comma" if at else "open"], _TEXT
        yield from _items(vector, (*position, at), type)
    yield _PUNCTUATION["close"], _TEXT


@semantics("vector.print")
def print_(op: Op, *source: Value) -> None:
    items: list[tuple[Value, Type]] = []
    if source and isinstance(vector := source[0], Tensor):
        spend(vector.count)
        items += _items(vector.reshaped(vector.shape or (1,)), (), element_of(op.operand_types[0]))
    elif source:
        items.append(_number(source[0], op.operand_types[0]))
    if text := op.get("stringLiteral", _PUNCTUATION.get(op.get("punctuation", "newline"))):
        items.append((text, _TEXT))
    if not items:
        return
    effects = op.machine.effects
    if not effects or effects[-1][0] != op.name or str(effects[-1][1][-1]).endswith("\n"):
        effects.append((op.name, [], []))
    _, values, types = effects[-1]
    values += [value for value, _ in items]
    types += [type for _, type in items]
