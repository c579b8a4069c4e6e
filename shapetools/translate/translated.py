"""The translator's output: the C++ of a rule, with the helpers and headers that it needs."""

from collections.abc import Iterable
from typing import NamedTuple

ONLY_IN_PYTHON = "the symbolic analysis exists only in Python, so keep this rule there"


class Root(NamedTuple):
    """An op that a rule is rooted on."""

    name: str
    """`shape.shape_of`."""
    cpp_class: str
    """`ShapeOfOp`."""
    namespace: str
    """`mlir::shape`."""
    record: str
    """`Shape_ShapeOfOp`, its `def` in ODS."""
    td_file: str
    """`mlir/Dialect/Shape/IR/ShapeOps.td`, as it is included."""
    instance: str
    """The rule's struct or function for this op: `Name`, or `Name<shape::ShapeOfOp>`."""


class Helper(NamedTuple):
    """A static function, which several rules may share."""

    symbol: str
    code: str


class Translated(NamedTuple):
    """All its code is meant for a file with `using namespace mlir;`, and is not yet formatted."""

    name: str
    """As in Python."""
    kind: str
    """That of the `Rule`."""
    symbol: str
    docstring: str
    roots: list[Root]
    replaces: tuple[str, ...] | bool
    code: str
    """A struct for an anonymous namespace, or for a folder a static function.

    That takes `(Op op, Op::FoldAdaptor adaptor)` and gives an `OpFoldResult`. If the op does not
    have exactly one result, it also takes `SmallVectorImpl<OpFoldResult> &results`, and gives a
    `LogicalResult`. So it is called as the op's own `fold` is.
    """
    helpers: list[Helper]
    """Each comes after those that it calls."""
    includes: list[str]
    """Such as `mlir/Dialect/Tensor/IR/Tensor.h`."""
    built_dialects: list[str]
    """The classes of the dialects whose ops it builds, such as `tensor::TensorDialect`."""
    benefit: int = 1
    takes_converter: bool = False
    method: str = ""
    """The statements of a folder of one op, as they would stand in the op's own `fold`."""


def includes(headers: Iterable[str]) -> str:
    return "\n".join(f'#include "{header}"' for header in sorted(set(headers)))


def helpers_of(rules: Iterable[Translated]) -> list[str]:
    return list({helper.symbol: helper.code for rule in rules for helper in rule.helpers}.values())
