"""Translates tests of the class of an op, a type or an attribute: `isinstance` and `producer`."""

import ast
import builtins
from dataclasses import dataclass, field, replace
from typing import Any

from mlir import ir

from shapetools.rewrite import shape_types
from shapetools.rewrite.roots import Interface, Trait
from shapetools.translate.frontend.body import Body, Local, Steps, Test
from shapetools.translate.frontend.intrinsics import PRODUCER, intrinsic
from shapetools.translate.lattice import join_all
from shapetools.translate.ods import NotInOds
from shapetools.translate.traversal import clone
from shapetools.translate.tree import Expr, Operation, Operator, P, literal
from shapetools.translate.types import (
    BOOL,
    EXPR_OR_INT,
    FLOAT,
    NEVER,
    NUMBER,
    OP,
    POINTER,
    STRING,
    VALUE,
    Dict,
    Handle,
    Int,
    List,
    Maybe,
    Mixed,
    Op,
    Static,
    Tuple,
    Type,
    is_a,
    lineage,
    may_be_none,
    maybe,
    present,
    python_of,
)

_SAME_NAME = """Value BlockArgument OpResult Type ShapedType RankedTensorType UnrankedTensorType
MemRefType UnrankedMemRefType VectorType IndexType IntegerType FloatType ComplexType FunctionType
NoneType TupleType Attribute IntegerAttr FloatAttr BoolAttr StringAttr TypeAttr ArrayAttr UnitAttr
FlatSymbolRefAttr DenseElementsAttr DenseIntElementsAttr DenseFPElementsAttr DenseI64ArrayAttr
DenseI32ArrayAttr DenseBoolArrayAttr AffineMapAttr StridedLayoutAttr AffineMap AffineExpr
AffineConstantExpr AffineDimExpr AffineSymbolExpr Location"""
_FLOATS = {"F16": "Float16", "BF16": "BFloat16", "F32": "Float32", "F64": "Float64"}
AFFINE_KINDS = {
    getattr(ir, f"Affine{name}Expr"): name for name in ("Add", "Mul", "Mod", "FloorDiv", "CeilDiv")
}
CLASSES: dict[Any, str] = {
    **{getattr(ir, name): name for name in _SAME_NAME.split()},
    ir.DictAttr: "DictionaryAttr",
    **{getattr(ir, f"{name}Type"): f"{cls}Type" for name, cls in _FLOATS.items()},
    **{
        getattr(shape_types, name): f"shape::{name}"
        for name in ("ShapeType", "SizeType", "ValueShapeType", "WitnessType")
    },
    **dict.fromkeys([ir.AffineBinaryExpr, *AFFINE_KINDS], "AffineBinaryOpExpr"),
    ir.Block: "Block *",
    ir.Region: "Region *",
}
_PYTHON_CLASSES: dict[Type, tuple[type, ...]] = {
    BOOL: (bool, int),
    FLOAT: (float,),
    NUMBER: (int,),
    STRING: (str,),
}
_KNOWN = {*CLASSES.values(), "TensorType", "BaseMemRefType"}


@dataclass(frozen=True)
class ClassOf(Local):
    """`type(op)`, where that may be one of several."""

    of: Op | Handle
    value: Expr = field(compare=False)
    __name__ = "type(op)"


def flattened(kinds: Any) -> list[Any]:
    inner = kinds if isinstance(kinds, tuple | list) else getattr(kinds, "__args__", None)
    return [one for kind in inner for one in flattened(kind)] if inner is not None else [kinds]


def kinds_in(body: Body, node: ast.expr) -> list[Any]:
    """Op names stay strings here."""
    if isinstance(node, ast.Tuple):
        return [kind for one in node.elts for kind in kinds_in(body, one)]
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        return kinds_in(body, node.left) + kinds_in(body, node.right)
    if isinstance(node, ast.Name) and node.id not in body.flow.names:
        try:
            return flattened(body.source.lookup(node.id))
        except KeyError:
            pass
    return flattened(body.static(node, "a class"))


def op_of(body: Body, kind: Any) -> Op | None:
    if isinstance(kind, ClassOf):
        if not (isinstance(kind.of, Op) and kind.of.is_like_root):
            raise body.refusal("`type(...)` is translated here for a root with named classes")
        return Op(kind.of.kinds, is_like_root=True)
    name = getattr(kind, "OPERATION_NAME", kind)
    return Op(frozenset([body.ods(name)])) if isinstance(name, str) else None


def trait_or_interface(body: Body, kind: Trait | Interface) -> tuple[str, str]:
    """Its class and its header."""
    try:
        return body.unit.catalog.class_of(kind)
    except NotInOds as error:
        raise body.refusal(str(error)) from None


def producer(body: Body, value: Expr, node: ast.expr | None) -> Expr:
    kinds = kinds_in(body, node) if node else [None]
    if kinds == [None]:
        return intrinsic(body, PRODUCER, value)
    header = ""
    if len(kinds) == 1 and isinstance(kinds[0], Trait | Interface):
        cls, header = trait_or_interface(body, kinds[0])
        type, code = Op(interface=cls), f"value.getDefiningOp<{cls}>()"
        if isinstance(kinds[0], Trait):
            type, code = OP, f"getDefiningOpWithTrait<{cls}>(value)"
    else:
        ops = [op for kind in kinds if (op := op_of(body, kind))]
        if len(ops) < len(kinds) or not ops:
            problem = "a kind is an op class, an op name, a tuple of them or a Trait"
            raise body.refusal(problem, node)
        type = ops[0] if len(ops) == 1 else Op(frozenset().union(*(op.kinds or () for op in ops)))
        names = sorted(kind.spelled for kind in type.kinds or ())
        code = f"getDefiningOpOf<{', '.join(names)}>(value)"
        if type.only or type.is_like_root:
            code = f"value.getDefiningOp<{'OpTy' if len(names) > 1 else names[0]}>()"
    operation = Operation(code, {"value": VALUE}, Maybe(type), "producer", headers=header)
    return intrinsic(body, operation, value)


def instance_test(body: Body, subject: Expr, kinds: list[Any]) -> Test:
    type = present(subject.type)
    if isinstance(type, Static):
        return decided(body, isinstance(type.value, tuple(kinds)))
    if type == EXPR_OR_INT:
        raise body.refusal("this may be an int; start from ir.AffineConstantExpr.get(...) instead")
    if isinstance(type, Op):
        tested, passed, failed = _among_ops(body, type, kinds)
    elif isinstance(type, Handle):
        tested, passed, failed = _among_handles(body, type, kinds)
    elif isinstance(type, Mixed):
        tested, passed, failed = _among_mixed(body, type, kinds)
    else:
        is_one = _is_plain_instance(body, type, kinds)
        tested, passed, failed = [], type if is_one else NEVER, NEVER if is_one else type
    if isinstance(type, Op) and type.python == "owner" and ir.Block in kinds:
        if passed is not NEVER:
            raise body.refusal("test for ir.Block and for an op's class one after the other")
        is_op = presence_test(body, subject)
        return Test(body.operator(P.NOT, BOOL, is_op.value), is_op.if_false, is_op.if_true)
    if passed is NEVER:
        return decided(body, False, subject)
    if failed is NEVER:
        return presence_test(body, subject)
    steps = Steps(body)
    if any(kind in AFFINE_KINDS for kind in kinds):
        value = _affine_test(body, subject := steps.repeatable(subject), kinds)
    else:
        value = Operator(BOOL, P.IS_INSTANCE, [subject], tuple(tested), span=body.span)
    if_not = maybe(failed) if may_be_none(subject.type) else failed
    flows = (body.narrow(subject, one, body.flow.copy()) for one in (passed, if_not))
    return Test(steps.giving(value), *flows)


def decided(body: Body, holds: bool, *operands: Expr) -> Test:
    """The operands still have their effects."""
    flow = body.flow.copy()
    value: Expr = literal(holds)
    for operand in reversed(operands):
        value = Steps(body).after(operand, value)
    return Test(value, flow if holds else None, None if holds else flow)


def presence_test(body: Body, subject: Expr) -> Test:
    """Whether it is not None."""
    if not isinstance(subject.type, Maybe):
        return decided(body, not may_be_none(subject.type), subject)
    is_owner = python_of(subject.type.inner) == "owner"
    if_true = body.narrow(subject, subject.type.inner, body.flow.copy())
    if_false = body.flow.copy()
    if not is_owner:
        body.narrow(subject, maybe(NEVER), if_false)
    return Test(Operator(BOOL, P.PRESENT, [subject], span=body.span), if_true, if_false)


def _affine_test(body: Body, subject: Expr, kinds: list[Any]) -> Expr:
    """C++ has one class for the binary expressions."""
    codes = [
        f"expr.getKind() == AffineExprKind::{AFFINE_KINDS[kind]}"
        if kind in AFFINE_KINDS
        else f"isa<{CLASSES[kind]}>(expr)"
        for kind in kinds
        if "AffineExpr" in lineage(CLASSES.get(kind, ""))
    ]
    operation = Operation(" || ".join(codes), {"expr": Handle("AffineExpr")}, BOOL)
    return intrinsic(body, operation, clone(subject))


def _require_known(body: Body, kinds: list[Any]) -> None:
    for kind in kinds:
        is_class = isinstance(kind, builtins.type)
        is_op = is_class and issubclass(kind, ir.OpView | ir.Operation)
        is_plain = is_class and kind.__module__ in ("builtins", "shapetools.helpers.numbers")
        if not (is_op or is_plain or isinstance(kind, ClassOf) or kind in CLASSES):
            raise body.refusal(f"the class {getattr(kind, '__name__', kind)!r} is not known in C++")


def _is_plain_instance(body: Body, type: Type, kinds: list[Any]) -> bool:
    if isinstance(type, Tuple):
        return any(isinstance(x, builtins.type) and issubclass(type.python, x) for x in kinds)
    _require_known(body, kinds)
    is_unclear = isinstance(type, List) and type.python not in ("list", "tuple")
    is_unclear |= type is NUMBER and (int in kinds) != (float in kinds)
    if is_unclear or (isinstance(type, Int) and bool in kinds and int not in kinds):
        raise body.refusal("C++ does not know the Python class of this; test its type in the IR")
    if isinstance(type, List):
        return getattr(builtins, type.python) in kinds
    classes = _PYTHON_CLASSES.get(type, ())
    if isinstance(type, Int):
        classes = (int,)
    elif isinstance(type, Dict):
        classes = (set,) if may_be_none(type.value) else (dict,)
    return any(kind in classes for kind in kinds)


def _among_ops(body: Body, type: Op, kinds: list[Any]) -> tuple[list[Type], Type, Type]:
    _require_known(body, kinds)
    if type.python == "results":
        problem = "this is a value or a list, by the number of results; use the op's class"
        raise body.refusal(problem)
    if ir.OpView in kinds and ir.Operation in kinds:
        return [], type, NEVER
    if type.python == "either" or (type.python == "Operation" and kinds != [ir.Operation]):
        raise body.refusal("an Operation is of no op's class; test its `.opview`")
    if (ir.Operation if type.python == "Operation" else ir.OpView) in kinds:
        return [], type, NEVER
    ops = [op for kind in kinds if not isinstance(kind, str) and (op := op_of(body, kind))]
    return among_kinds(type, ops)


def among_kinds(type: Op, ops: list[Op]) -> tuple[list[Type], Type, Type]:
    """What to test, and the types that an op has if it passes and if it fails."""
    if len(ops) == 1 and ops[0].is_like_root and not ops[0].only:
        return [ops[0]], replace(type, kinds=ops[0].kinds, is_like_root=True), type
    listed = dict.fromkeys(kind for op in ops for kind in op.sorted_kinds)
    found = [kind for kind in listed if type.kinds is None or kind in type.kinds]
    rest = type.kinds and type.kinds.difference(found)
    passed = replace(type, kinds=frozenset(found), interface="") if found else NEVER
    failed = NEVER if rest == frozenset() else replace(type, kinds=rest)
    return [Op(frozenset([kind])) for kind in found], passed, failed


def _among_handles(body: Body, type: Handle, kinds: list[Any]) -> tuple[list[Type], Type, Type]:
    _require_known(body, kinds)
    names = [CLASSES.get(kind) or getattr(kind, "__name__", "") for kind in kinds]
    is_by_kind = any(kind in AFFINE_KINDS for kind in kinds)
    if any(name in type.lineage for name in names) and not is_by_kind:
        return [], type, NEVER
    # TypedAttr and its like are interfaces, which any class may have.
    base = type.cls if type.cls in _KNOWN else type.family
    handles = [Handle(name, type.content) for name in dict.fromkeys(names)]
    possible: list[Type] = [one for one in handles if base in one.lineage]
    passed = join_all(possible)
    is_interface = type.cls not in _KNOWN and type.cls != "TypedAttr"
    if isinstance(passed, Handle) and passed.family == "Attribute" and is_interface:
        passed = replace(passed, content=None)
    if is_a(type, "Value") and len(possible) == 1:
        other = "OpResult" if is_a(passed, "BlockArgument") else "BlockArgument"
        return possible, passed, Handle(other, type.content)
    return possible, passed, type


def _among_mixed(body: Body, type: Mixed, kinds: list[Any]) -> tuple[list[Type], Type, Type]:
    _require_known(body, kinds)
    static_class = int if isinstance(type.static, Int) else ir.Attribute
    others = [kind for kind in kinds if kind in CLASSES and kind not in (ir.Value, static_class)]
    if any(lineage(CLASSES[kind])[-1] in ("Value", static_class.__name__) for kind in others):
        problem = f"this may be a value; test for ir.Value or {static_class.__name__} first"
        raise body.refusal(problem)
    if static_class in kinds and ir.Value in kinds:
        return [], type, NEVER
    if static_class in kinds:
        return [Handle("Attribute")], type.static, VALUE
    return ([VALUE], VALUE, type.static) if ir.Value in kinds else ([], NEVER, type)


def has_kind(body: Body, op: Expr, kind: Trait | Interface) -> Test:
    cls, header = trait_or_interface(body, kind)
    is_trait = isinstance(kind, Trait)
    code = f"op->hasTrait<{cls}>()" if is_trait else f"isa<{cls}>(op)"
    wanted = OP if is_trait else POINTER
    value = intrinsic(body, Operation(code, {"op": wanted}, BOOL, headers=header), op)
    if_true, type = body.flow.copy(), present(op.type)
    if not is_trait and isinstance(type, Op) and not type.kinds:
        body.narrow(op, replace(type, interface=cls), if_true)
    return Test(value, if_true, body.flow.copy())
