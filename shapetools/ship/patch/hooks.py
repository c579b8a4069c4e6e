"""Makes an op's `getCanonicalizationPatterns` and `fold` use the new rules."""

import re

from shapetools.errors import ShapetoolsError
from shapetools.ship.patch.flags import has_flag, set_flag
from shapetools.ship.patch.locations import Op
from shapetools.ship.patch.names import unqualified
from shapetools.ship.patch.registrations import HOOK, formatted_statements, registrations
from shapetools.ship.patch.syntax import Definition, closing, code_of, comma_separated
from shapetools.ship.patch.tree import File
from shapetools.system.clang_format import formatted

_BANNER_LINE = f"//==={'-' * 70}===//\n"
_HOOK_PARAMETERS = "RewritePatternSet &results, MLIRContext *context"


def file_for(op: Op, is_folder: bool) -> File:
    """Where the op's hook is, or will be."""
    if is_folder and (fold := op.method("fold")):
        return fold[0]
    if method := op.method(HOOK) or op.method("canonicalize") or op.method("fold"):
        return method[0]
    for file in op.sources:
        if "Canonicaliz" in file.path:
            return file
    return next((file for file in [op.home, *op.sources] if op.methods_in(file)), op.home)


def written_method(op: Op, name: str, flag: str) -> tuple[File, Definition] | None:
    """None if the op has no such method."""
    method = op.method(name)
    if method is None and has_flag(op, flag):
        raise ShapetoolsError(
            f"cannot patch '{op.root.name}': it has {flag}, but {op.root.cpp_class}::{name} is not"
            f" written out in {op.tree.root / op.home.folder}; a macro or a generator makes it"
        )
    return method


def register_pattern(op: Op, instance: str, before: str | None) -> None:
    """`before` is the pattern that followed the one which this replaces."""
    if not written_method(op, HOOK, "hasCanonicalizer"):
        # With both flags, ODS no longer registers the method.
        body = "results.add(canonicalize);\n" if has_flag(op, "hasCanonicalizeMethod") else ""
        body += f"results.add<{instance}>(context);"
        _define(op, False, f"void {_method_name(op, HOOK)}({_HOOK_PARAMETERS}) {{\n{body}\n}}")
        set_flag(op, "hasCanonicalizer", True)
        return

    patterns, context = _parameters(op, HOOK, ["results", "context"])
    file, hook = _existing(op, HOOK)
    code = code_of(file.text)
    # One in a nested block, or under an `if`, may not run.
    plain = [
        statement
        for statement in registrations(file, hook)
        if statement.arguments == context and code.endswith("\n  ", 0, statement.start)
    ]
    if not plain:
        _add_statements(op, HOOK, f"{patterns}.add<{instance}>({context});", first=False)
        return
    statement = next((each for each in plain if before in each.patterns), plain[-1])
    listed = [*statement.patterns, instance]
    if before is not None and before in statement.patterns:
        listed.insert(listed.index(before), listed.pop())
    elif statement.patterns == sorted(statement.patterns):
        listed.sort()
    statement.rewrite(file, listed)


def call_folder(op: Op, instance: str, has_one_result: bool, body: str) -> bool:
    """Calls the new folder first. If `fold` is new or emptied, it gets the `body` instead.

    Tells whether there is a call.
    """
    names = ["adaptor"] if has_one_result else ["adaptor", "results"]
    if not written_method(op, "fold", "hasFolder"):
        result = "OpFoldResult" if has_one_result else "LogicalResult"
        parameters = "FoldAdaptor adaptor"
        parameters += "" if has_one_result else ", SmallVectorImpl<OpFoldResult> &results"
        _define(op, True, f"{result} {_method_name(op, 'fold')}({parameters}) {{}}")
        set_flag(op, "hasFolder", True)

    declared = _parameters(op, "fold", names)
    call = f"{instance}(*this, {', '.join(declared)})"
    file, fold = _existing(op, "fold")
    if not file.text[fold.body : fold.end].strip("{} \n"):
        statements = body if body and declared == names else f"return {call};"
    elif has_one_result:
        statements = f"if (OpFoldResult folded = {call}) return folded;"
    else:
        statements = f"if (succeeded({call})) return success();"
    _add_statements(op, "fold", statements, first=True)
    return statements != body


def _existing(op: Op, name: str) -> tuple[File, Definition]:
    method = op.method(name)
    assert method
    return method


def _method_name(op: Op, name: str) -> str:
    return "::".join(filter(None, [op.namespace, op.root.cpp_class, name]))


def _define(op: Op, is_folder: bool, code: str) -> None:
    """Inserts a method after the op's other methods, or else under a banner with its name."""
    file = file_for(op, is_folder)
    code = formatted(unqualified(code, op, file) + "\n")
    banner = f"{_BANNER_LINE}// {op.root.cpp_class}\n{_BANNER_LINE}"
    if methods := op.methods_in(file):
        file.insert(methods[-1].end, f"\n\n{code.rstrip()}")
    elif banner in file.text:
        file.insert(file.text.index(banner) + len(banner), f"\n{code}")
    else:
        file.insert(len(file.text), f"\n{banner}\n{code}")


def _parameters(op: Op, name: str, defaults: list[str]) -> list[str]:
    """The names of a method's parameters. One that has none is given its default."""
    file, method = _existing(op, name)
    code = code_of(file.text)
    opening = code.index("(", method.start)
    end = closing(code, opening)
    declared = comma_separated(code[opening + 1 : end])
    if len(declared) != len(defaults):
        raise ShapetoolsError(
            f"cannot patch '{op.root.name}': {method.name} in {op.tree.root / file.path} does not"
            f" take ({', '.join(defaults)}); the tree is of another version"
        )
    named = [
        each if re.search(r"[\s&*]\w+$", each) else f"{each} {default}"
        for each, default in zip(declared, defaults, strict=True)
    ]
    if named != declared:
        head = formatted(f"{file.text[method.start : opening]}({', '.join(named)}) {{\n//\n}}\n")
        file.replace(method.start, method.body, head[: head.rindex("{")])
    return [re.split(r"\W", each)[-1] for each in named]


def _add_statements(op: Op, name: str, statements: str, first: bool) -> None:
    file, method = _existing(op, name)
    body = file.text[method.body + 1 : method.end - 1]
    if not body.startswith("\n") or not body.strip():
        parts = [statements, body] if first else [body, statements]
        head = file.text[method.start : method.body]
        function = formatted(head + "{\n" + "\n".join(filter(str.strip, parts)) + "\n}\n")
        file.replace(method.start, method.end, function.rstrip())
    elif first:
        file.insert(method.body + 2, formatted_statements(statements))
    else:
        file.insert(method.end - 1, formatted_statements(statements))
