"""The classes of ops, types and attributes: `isinstance`, `producer`, and casts."""

import ast
import builtins
from dataclasses import replace
from typing import Any

from mlir import ir

from shapetools.rewrite import shape_types
from shapetools.rewrite.roots import Interface, Trait
from shapetools.translate.body import Body
from shapetools.translate.code import OR, Expr, binary, truth
from shapetools.translate.coercion import coerce, is_present, operation
from shapetools.translate.ods import NotInOds, OdsOp
from shapetools.translate.types import (
    BOOL,
    FLOAT,
    NEVER,
    NONE,
    OP,
    STRING,
    VALUE,
    Handle,
    Int,
    List,
    Maybe,
    Op,
    Static,
    Tuple,
    Type,
    join,
    maybe,
    present,
    spell,
)

_SAME_NAME = """Value BlockArgument OpResult Type ShapedType RankedTensorType UnrankedTensorType
MemRefType UnrankedMemRefType VectorType IndexType IntegerType FloatType ComplexType FunctionType
NoneType TupleType Attribute IntegerAttr FloatAttr BoolAttr StringAttr TypeAttr ArrayAttr UnitAttr
FlatSymbolRefAttr DenseElementsAttr DenseIntElementsAttr DenseFPElementsAttr DenseI64ArrayAttr
DenseI32ArrayAttr DenseBoolArrayAttr AffineMapAttr AffineMap"""
_FLOATS = {"F16": "Float16", "BF16": "BFloat16", "F32": "Float32", "F64": "Float64"}
CLASSES: dict[Any, str] = {
    **{getattr(ir, name): name for name in _SAME_NAME.split()},
    **{getattr(ir, f"{name}Type"): f"{cls}Type" for name, cls in _FLOATS.items()},
    **{
        getattr(shape_types, name): f"shape::{name}"
        for name in ("ShapeType", "SizeType", "ValueShapeType", "WitnessType")
    },
    ir.Block: "Block *",
    ir.Region: "Region *",
}
_BUILTIN = {
    int: (Int, BOOL),
    bool: (BOOL,),
    float: (FLOAT,),
    str: (STRING,),
    list: (List,),
    tuple: (Tuple,),
}


def flattened(kinds: Any) -> list[Any]:
    inner = kinds if isinstance(kinds, tuple | list) else getattr(kinds, "__args__", None)
    return [one for kind in inner for one in flattened(kind)] if inner is not None else [kinds]


def kinds_in(body: Body, node: ast.expr) -> list[Any]:
    """Op names stay strings here."""
    if isinstance(node, ast.Tuple):
        return [kind for one in node.elts for kind in kinds_in(body, one)]
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        return kinds_in(body, node.left) + kinds_in(body, node.right)
    if isinstance(node, ast.Constant):
        return [node.value]
    if isinstance(node, ast.Name) and node.id not in body.flow.names:
        return flattened(body.unit.global_value(body, node.id))
    return flattened(body.static(node, "a class"))


def op_kind(body: Body, kind: Any) -> OdsOp | None:
    name = getattr(kind, "OPERATION_NAME", kind)
    return body.ods(name) if isinstance(name, str) else None


def trait_or_interface(body: Body, kind: Trait | Interface) -> str:
    catalog = body.unit.catalog
    try:
        cls, header = (catalog.trait if isinstance(kind, Trait) else catalog.interface)(kind.name)
    except NotInOds as error:
        raise body.refusal(str(error)) from None
    body.function.headers.add(header)
    return cls


def member_template(body: Body, receiver: Expr) -> str:
    """In a template, a member of what may depend on the op's class must be marked."""
    is_dependent = (
        body.function.is_template
        and receiver.cpp_type != "Operation *"
        and not (receiver.is_name and receiver.cpp_type == "Value")
    )
    return "template " if is_dependent else ""


def producer(body: Body, value: Expr, node: ast.expr | None) -> Expr:
    value, kinds = coerce(body, value, VALUE), kinds_in(body, node) if node else [None]
    if kinds == [None]:
        return Expr(f"{value.dot}getDefiningOp()", Maybe(OP))
    if len(kinds) == 1 and isinstance(kinds[0], Trait | Interface):
        name = "getDefiningOpWithTrait" if isinstance(kinds[0], Trait) else "getDefiningOpOf"
        return Expr(f"{name}<{trait_or_interface(body, kinds[0])}>({value.code})", Maybe(OP))
    ops = [op for kind in kinds if (op := op_kind(body, kind))]
    if len(ops) < len(kinds) or not ops:
        raise body.refusal("a kind is an op class, an op name, a tuple of them or a Trait", node)
    listed, type = ", ".join(op.spelled for op in ops), Maybe(Op(frozenset(ops)))
    if len(set(ops)) > 1:
        return Expr(f"getDefiningOpOf<{listed}>({value.code})", type)
    return Expr(f"{value.dot}{member_template(body, value)}getDefiningOp<{ops[0].spelled}>()", type)


def instance_test(body: Body, subject: Expr, node: ast.expr) -> tuple[Expr, Type, Type]:
    """With the type that the subject has if it passes, and if it fails."""
    kinds, type = kinds_in(body, node), present(subject.type)
    if isinstance(type, Static):
        return truth(isinstance(type.value, tuple(kinds))), type, type
    for kind in kinds:
        is_op = isinstance(kind, builtins.type) and issubclass(kind, ir.OpView | ir.Operation)
        if not is_op and kind not in CLASSES and kind not in _BUILTIN:
            raise body.refusal(
                f"the class {getattr(kind, '__name__', kind)!r} is not known in C++", node
            )
    if getattr(type, "is_bare", False):
        raise body.refusal("an Operation is of no op's class; test its `.opview`")
    if subject.origin or (isinstance(type, Int) and bool in kinds):
        raise body.refusal("C++ does not know the Python class of this; test its type in the IR")
    if isinstance(type, Op):
        classes, passed, failed = _among_ops(body, type, kinds)
    elif isinstance(type, Handle):
        classes, passed, failed = _among_handles(type, kinds)
    else:
        matches = (one for kind in kinds for one in _BUILTIN.get(kind, ()))
        is_one = any(one in (type, builtins.type(type)) for one in matches)
        classes, passed, failed = [], type if is_one else NEVER, NEVER if is_one else type
    if_not = maybe(failed) if isinstance(subject.type, Maybe) or subject.type is NONE else failed
    if passed is NEVER or failed is NEVER:
        return truth(False) if passed is NEVER else is_present(subject), passed, if_not
    tests = []
    if "IntegerAttr" in classes and "BoolAttr" not in classes:
        # To the bindings, a BoolAttr is no IntegerAttr.
        classes.remove("IntegerAttr")
        subject = body.named(subject) if classes else subject
        tests.append(is_present(Expr(f"getNonBoolIntegerAttr({subject.code})", Maybe(passed))))
    if classes:
        name = "isa_and_present" if isinstance(subject.type, Maybe) else "isa"
        code = operation(subject).code if subject.cpp_type.endswith("Op") else subject.code
        tests.append(Expr(f"{name}<{', '.join(classes)}>({code})", BOOL))
    return (
        tests[0] if len(tests) == 1 else binary(tests[0], "||", tests[1], BOOL, OR),
        passed,
        if_not,
    )


def checked_cast(body: Body, value: Expr, node: ast.expr) -> Expr | None:
    """`value` if it is of the one class in `node`, and else null."""
    kinds, type = kinds_in(body, node), present(value.type)
    if len(kinds) != 1 or not isinstance(type, Handle | Op) or value.has_effect:
        return None
    _, passed, failed = instance_test(body, value, node)
    if NEVER in (passed, present(failed)) or not (
        isinstance(passed, Handle) or getattr(passed, "only", None)
    ):
        return None
    if passed == Handle("IntegerAttr"):
        return Expr(f"getNonBoolIntegerAttr({value.code})", Maybe(passed))
    name = "dyn_cast_if_present" if isinstance(value.type, Maybe) else "dyn_cast"
    source = operation(value) if isinstance(type, Op) else value
    return Expr(f"{name}<{spell(passed)}>({source.code})", Maybe(passed))


def _among_ops(body: Body, type: Op, kinds: list[Any]) -> tuple[list[str], Type, Type]:
    if ir.OpView in kinds or ir.Operation in kinds:
        raise body.refusal("C++ does not tell an OpView from an Operation; write `is not None`")
    ops = [op for kind in kinds if not isinstance(kind, str) and (op := op_kind(body, kind))]
    ops = [op for op in ops if type.kinds is None or op in type.kinds]
    rest = type.kinds and type.kinds.difference(ops)
    passed = replace(type, kinds=frozenset(ops)) if ops else NEVER
    return (
        [op.spelled for op in ops],
        passed,
        NEVER if rest == frozenset() else replace(type, kinds=rest),
    )


def _among_handles(type: Handle, kinds: list[Any]) -> tuple[list[str], Type, Type]:
    handles = [Handle(CLASSES[kind]) for kind in kinds if kind in CLASSES]
    if any(one.cls in type.lineage for one in handles):
        return [], type, NEVER
    # TypedAttr and its like are interfaces, which any class may have.
    is_open = type.cls not in CLASSES.values() and type.cls not in ("TensorType", "BaseMemRefType")
    possible = [
        one for one in handles if (type.lineage[-1] if is_open else type.cls) in one.lineage
    ]
    passed: Type = NEVER
    for one in possible:
        passed = join(passed, one)
    return [one.cls for one in possible], passed, type
