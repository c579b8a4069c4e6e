"""Desugars the builders that fill a region from Python code: `@linalg.generic` and `scf.for_`."""

import ast
import copy
import inspect

from shapetools.translate.frontend.arguments import bind_arguments
from shapetools.translate.frontend.body import REWRITER, Body
from shapetools.translate.frontend.names import static_value
from shapetools.translate.syntax import (
    find_all,
    has_star,
    parameter_names,
    quoted_at,
    rename,
    stored_names,
)

BY_HAND = (
    "call the class of the op, and build its body in"
    " `with rewriter.at_end(rewriter.create_block(...)):`"
)
_GENERIC = """
    _inputs, _outputs = list(inputs), list(outputs)
    _types = [_init.type for _init in _outputs if isinstance(_init.type, ir.RankedTensorType)]
    _new_op = linalg.GenericOp(_types, _inputs, _outputs, indexing_maps, iterator_types)
    _elements = [_operand.type.element_type for _operand in _inputs + _outputs]
    _body = rewriter.create_block(_new_op.region, _elements)"""


def decorated(body: Body, node: ast.FunctionDef) -> list[ast.stmt]:
    """`@linalg.generic(...)` and its like, as the statements that it runs."""
    from mlir import ir
    from mlir.dialects import linalg, tensor

    call = node.decorator_list[0]
    callee = static_value(body, call.func) if isinstance(call, ast.Call) else None
    classes = {linalg.reduce: linalg.ReduceOp, linalg.map: linalg.MapOp}
    classes[tensor.generate] = tensor.GenerateOp
    if node.decorator_list[1:] or not (callee is linalg.generic or callee in classes):
        raise body.refusal(f"a function with this decorator is not translated; {BY_HAND}")
    assert isinstance(call, ast.Call)
    function = copy.deepcopy(node)
    starred = [function.args.vararg.arg] if function.args.vararg else []
    own = {*parameter_names(function), *starred, *stored_names(*function.body)}
    rename([*function.body], own, suffix := f"${body.place()}")
    *rest, last = function.body
    returns = find_all(ast.Return, *function.body)
    if returns != [last] or not returns[0].value:
        raise body.refusal("the body of an op is translated with one `return`, at its end")

    holes: dict[str, object] = {"ir": ir, "linalg": linalg, "rewriter": REWRITER, "rest": rest}
    if callee is linalg.generic:
        leading = list(inspect.signature(linalg.GenericOp_.__init__).parameters)[1:5]
        holes |= bind_arguments(body, call, leading)
        start = _GENERIC
    else:
        annotations = [one.annotation for one in node.args.args if one.annotation]
        if len(annotations) < len(node.args.args):
            raise body.refusal("each parameter needs its type as its annotation")
        holes["types"] = quoted_at(ast.List(annotations, ast.Load()), node)
        cls = body.quote_expression("cls", cls=classes[callee])
        holes["made"] = quoted_at(ast.Call(cls, call.args, call.keywords), call)
        start = "\n    _new_op = made\n    _body = rewriter.create_block(_new_op.regions[0], types)"
    names: list[ast.expr] = [
        quoted_at(ast.Name(name + suffix, ast.Store()), node)
        for name in (*parameter_names(function), *starred)
    ]
    if starred:
        names[-1] = quoted_at(ast.Starred(names[-1], ast.Store()), node)
    value = returns[0].value
    is_listed = isinstance(value, ast.List | ast.Tuple)
    yielded, result = ("value", "results") if is_listed else ("[value]", "results[0]")
    if callee is tensor.generate:
        yielded, result = "value", "result"
    text = f"""{start}
    with rewriter.at_end(_body):
        parameters = _body.arguments
        rest
        terminator({yielded})
    name = _new_op.{result}"""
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
    module, name = getattr(callee, "__module__", ""), getattr(callee, "__name__", "")
    return module == "mlir.dialects.scf" and name == "for_"


def built_loop(body: Body, node: ast.For) -> list[ast.stmt]:
    """`for i in scf.for_(...)` runs its body once."""
    from mlir import ir
    from mlir.dialects import arith, scf

    assert isinstance(node.iter, ast.Call)
    given = bind_arguments(body, node.iter, ["start", "stop", "step", "iter_args"], required=1)
    carried = given.setdefault("iter_args", quoted_at(ast.List([], ast.Load()), node))
    if not isinstance(carried, ast.List | ast.Tuple) or has_star(carried.elts):
        raise body.refusal("what scf.for_ gives depends on the number of iter_args; call scf.ForOp")
    bounds = ("start", "stop") if "stop" in given else ("0", "start")
    lines = [f"_start, _stop, _stride = {', '.join(bounds)}, {'step' if 'step' in given else '1'}"]
    for name, number in (("_lower", "_start"), ("_upper", "_stop"), ("_step", "_stride")):
        index = f"arith.constant(ir.IndexType.get(), {number})"
        lines.append(f"{name} = {index} if isinstance({number}, int) else {number}")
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
