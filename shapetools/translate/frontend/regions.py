"""The builders of the bindings that run a block of Python at an insertion point in the new op."""

import ast
import copy
import inspect
from typing import Any

from shapetools.translate.desugar import rename
from shapetools.translate.frontend.arguments import bind_arguments, parameter_names
from shapetools.translate.frontend.body import REWRITER, Body, quoted_at
from shapetools.translate.frontend.names import static_value
from shapetools.translate.sources import stored_names

BY_HAND = (
    "call the class of the op, and build its body in"
    " `with rewriter.at_end(rewriter.create_block(...)):`"
)
_GENERIC = """
    _inputs, _outputs = list(inputs), list(outputs)
    _types = [_init.type for _init in _outputs if isinstance(_init.type, ir.RankedTensorType)]
    _op = linalg.GenericOp(_types, _inputs, _outputs, indexing_maps, iterator_types)
    _elements = [_operand.type.element_type for _operand in _inputs + _outputs]
    _body = rewriter.create_block(_op.region, _elements)"""


def decorated(body: Body, node: ast.FunctionDef) -> list[ast.stmt]:
    """`@linalg.generic(...)` and its like, as the statements that it runs."""
    from mlir import ir
    from mlir.dialects import linalg, tensor

    call: Any = node.decorator_list[0]
    callee = static_value(body, call.func) if isinstance(call, ast.Call) else None
    classes = {
        linalg.reduce: linalg.ReduceOp,
        linalg.map: linalg.MapOp,
        tensor.generate: tensor.GenerateOp,
    }
    if node.decorator_list[1:] or not (callee is linalg.generic or callee in classes):
        raise body.refusal(f"a function with this decorator is not translated; {BY_HAND}")
    function = copy.deepcopy(node)
    starred = [function.args.vararg.arg] if function.args.vararg else []
    own = {*parameter_names(function), *starred, *stored_names(*function.body)}
    rename([*function.body], own, suffix := f"${body.place()}")
    *rest, last = function.body
    returns = [
        one
        for statement in function.body
        for one in ast.walk(statement)
        if isinstance(one, ast.Return)
    ]
    if returns != [last] or not returns[0].value:
        raise body.refusal("the body of an op is translated with one `return`, at its end")

    holes: dict[str, Any] = {"ir": ir, "linalg": linalg, "rewriter": REWRITER, "rest": rest}
    if callee is linalg.generic:
        holes |= bind_arguments(
            body, call, list(inspect.signature(linalg.GenericOp_.__init__).parameters)[1:5]
        )
        start = _GENERIC
    else:
        annotations: list[Any] = [one.annotation for one in node.args.args]
        if None in annotations:
            raise body.refusal("each parameter needs its type as its annotation")
        holes["types"] = quoted_at(ast.List(annotations, ast.Load()), node)
        cls = body.quote_expression("cls", cls=classes[callee])
        holes["made"] = quoted_at(ast.Call(cls, call.args, call.keywords), call)
        start = "\n    _op = made\n    _body = rewriter.create_block(_op.regions[0], types)"
    names: list[ast.expr] = [
        quoted_at(ast.Name(name + suffix, ast.Store()), node)
        for name in (*parameter_names(function), *starred)
    ]
    names[-1:] = [
        quoted_at(ast.Starred(one, ast.Store()), node) if starred else one for one in names[-1:]
    ]
    value = returns[0].value
    is_listed = isinstance(value, ast.List | ast.Tuple)
    yielded = (
        "terminator(value)" if is_listed or callee is tensor.generate else "terminator([value])"
    )
    text = f"""{start}
    with rewriter.at_end(_body):
        parameters = _body.arguments
        rest
        {yielded}
    name = {"_op.result" if callee is tensor.generate else "_op.results" if is_listed else "_op.results[0]"}"""
    return body.quote(
        text,
        parameters=quoted_at(ast.Tuple(names, ast.Store()), node),
        terminator=tensor.YieldOp if callee is tensor.generate else linalg.YieldOp,
        value=value,
        name=quoted_at(ast.Name(node.name, ast.Store()), node),
        **holes,
    )


def is_built_loop(body: Body, node: ast.For) -> bool:
    callee = static_value(body, node.iter.func) if isinstance(node.iter, ast.Call) else None
    return (getattr(callee, "__module__", ""), getattr(callee, "__name__", "")) == (
        "mlir.dialects.scf",
        "for_",
    )


def built_loop(body: Body, node: ast.For) -> list[ast.stmt]:
    """`for i in scf.for_(...)` runs its body once."""
    from mlir import ir
    from mlir.dialects import arith, scf

    assert isinstance(node.iter, ast.Call)
    given: dict[str, Any] = bind_arguments(
        body, node.iter, ["start", "stop", "step", "iter_args"], required=1
    )
    carried = given.setdefault("iter_args", quoted_at(ast.List([], ast.Load()), node))
    if not isinstance(carried, ast.List | ast.Tuple) or any(
        isinstance(x, ast.Starred) for x in carried.elts
    ):
        raise body.refusal("what scf.for_ gives depends on the number of iter_args; call scf.ForOp")
    bounds = ("start", "stop") if "stop" in given else ("0", "start")
    lines = [f"_lower, _upper, _step = {', '.join(bounds)}, {'step' if 'step' in given else '1'}"]
    for name in ("_lower", "_upper", "_step"):
        lines.append(
            f"{name} = arith.constant(ir.IndexType.get(), {name}) if isinstance({name}, int) else {name}"
        )
    items = [
        "",
        ", _loop.inner_iter_args[0], _loop.results[0]",
        ", tuple(_loop.inner_iter_args), _loop.results",
    ]
    lines += [
        "_loop = scf.ForOp(_lower, _upper, _step, iter_args)",
        f"target = _loop.induction_variable{items[min(len(carried.elts), 2)]}",
        "with rewriter.at_end(_loop.body):\n  rest",
    ]
    modules = {"arith": arith, "ir": ir, "scf": scf, "rewriter": REWRITER}
    return body.quote("\n".join(lines), target=node.target, rest=node.body, **modules, **given)
