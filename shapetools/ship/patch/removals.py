"""Removes the C++ that a rule replaces, and the helpers left unused: upstream uses -Werror."""

import re
from collections.abc import Callable, Iterator

from shapetools.errors import ShapetoolsError
from shapetools.ship.patch.flags import set_flag
from shapetools.ship.patch.hooks import written_method
from shapetools.ship.patch.locations import Op
from shapetools.ship.patch.registrations import HOOK, Registration, registrations
from shapetools.ship.patch.syntax import (
    Definition,
    code_of,
    definitions,
    mention,
    records,
    without_comments,
)
from shapetools.ship.patch.tree import File, Tree
from shapetools.translate.translated import Translated
from shapetools.upstream.names import folded_op

_VACATED = object()
_FUNCTION_PATTERNS = "canonicalize"
_FUNCTION_REGISTRATION = re.compile(r"\w+(\s*\.(add|insert)\(\s*&?[\w:]+\s*\))+;")


class Remover:
    """Leaves a mark, under the rule's name, where a struct that it replaces stood."""

    def __init__(self, tree: Tree, folded: set[str]) -> None:
        """`folded` names the ops that the patch gives a folder."""
        self._tree = tree
        self._folded = folded
        self._done: set[str] = set()
        self.successors: dict[tuple[str, str], str] = {}
        """For a rule and an op's class, the pattern listed after the one replaced."""

    def remove_replaced(self, rule: Translated, ops: list[Op]) -> None:
        if isinstance(rule.replaces, bool):
            names = [f"fold<{op.root.name}>" for op in ops] if rule.replaces else []
        else:
            names = list(rule.replaces)
        for name in names:
            if name in self._done:
                continue
            self._done.add(name)
            base, _, op_name = name.removesuffix(">").partition("<")
            if folded_op(name):
                self._remove_folder(self._op(rule, ops, name, op_name))
            elif base == _FUNCTION_PATTERNS:
                for op in [self._op(rule, ops, name, op_name)] if op_name else ops:
                    self._remove_functions(rule, op)
            else:
                self._remove_pattern(rule, ops, name)

    def _op(self, rule: Translated, ops: list[Op], name: str, op_name: str) -> Op:
        own = (op for op in ops if op.root.name == op_name)
        siblings = filter(None, (op.sibling(op_name) for op in ops))
        if found := next(own, None) or next(siblings, None):
            return found
        raise ShapetoolsError(
            f"'{rule.name}' replaces '{name}', but '{op_name}' is no op of the dialect that it"
            f" patches in {self._tree.root}; remove that by hand, and from `replaces`"
        )

    def _remove_folder(self, op: Op) -> None:
        if not (method := written_method(op, "fold", "hasFolder")):
            return
        file, fold = method
        old = file.text[fold.start : fold.end]
        if op.root.name in self._folded:
            file.replace(fold.body, fold.end, "{}")
        else:
            file.remove_lines(fold.start, fold.end)
            set_flag(op, "hasFolder", False)
        self._remove_unused(file, old)

    def _remove_functions(self, rule: Translated, op: Op) -> None:
        """Patterns that are plain functions have no names, so they are all removed together."""
        removed = []
        while method := op.method(HOOK):
            file, hook = method
            call = _FUNCTION_REGISTRATION.search(code_of(file.text), hook.body, hook.end)
            if call is None:
                break
            file.remove_lines(*call.span())
            removed.append((file, call[0]))
        if method := written_method(op, "canonicalize", "hasCanonicalizeMethod"):
            file, function = method
            removed.append((file, file.text[function.start : function.end]))
            file.remove_lines(function.start, function.end)
            set_flag(op, "hasCanonicalizeMethod", False)
        if not removed:
            raise self._not_registered(rule, f"{_FUNCTION_PATTERNS}<{op.root.name}>")
        for file, old in removed:
            self._remove_unused(file, old)

    def _remove_pattern(self, rule: Translated, ops: list[Op], name: str) -> None:
        base, _, op_name = name.removesuffix(">").partition("<")

        def is_replaced(pattern: str, owner: str) -> bool:
            template, _, arguments = pattern.partition("<")
            if template.rpartition("::")[2] != base:
                return False
            if not op_name or not arguments:
                return True
            first = re.split(r"[,<>]", arguments)[0].rpartition("::")[2].strip()
            root = first if first.endswith("Op") else owner
            return root == self._op(rule, ops, name, op_name).root.cpp_class

        def registers(file: File) -> bool:
            return base in file.text and any(_registered(file, is_replaced))

        nearby = list(dict.fromkeys(file for op in ops for file in op.sources))
        others = [f for f in self._tree.files("mlir/lib/Dialect/*/IR/*.cpp") if f not in nearby]
        files = list(filter(registers, nearby))
        if not files:
            files = list(filter(registers, others))
        elif not op_name:
            for file in filter(registers, others):
                self._tree.note(f"{file.path} has a {base} of its own, which stays")
        # `Name` and `Name<op>` overlap, so one of them may find that its work is done.
        overlaps = base in self._done if op_name else any(f"{base}<" in n for n in self._done)
        if not files and not overlaps:
            raise self._not_registered(rule, name)

        for file in files:
            old = ""
            while found := next(_registered(file, is_replaced), None):
                owner, statement, index = found
                patterns = statement.patterns
                old += " " + patterns[index]
                if following := patterns[index + 1 :]:
                    self.successors[rule.name, owner] = following[0]
                statement.rewrite(file, patterns[:index] + following)
            if (place := self._remove_unused(file, old, base)) is not None:
                file.marks.setdefault(rule.name, place)

    def _not_registered(self, rule: Translated, name: str) -> ShapetoolsError:
        return ShapetoolsError(
            f"'{rule.name}' replaces '{name}', which no {HOOK} in {self._tree.root} registers;"
            " if the tree no longer has it, take it out of `replaces`"
        )

    def _remove_unused(self, file: File, removed: str, wanted: str = "") -> int | None:
        """Removes definitions that only the code `removed` used. Gives where `wanted` stood."""
        tables = self._tree.files(f"{file.folder}/*.td")
        files = [file, *(td for td in tables if _is_included(td, file))]
        names = set(re.findall(r"\w+", without_comments(removed)))
        while unused := next(_unused(files, names), None):
            name, owner, parts = unused
            for part in reversed(parts):
                names.update(
                    re.findall(r"\w+", without_comments(owner.text[part.start : part.end]))
                )
                place = owner.remove_lines(part.start, part.end)
            if name == wanted and owner is file:
                file.marks[_VACATED] = place
        return file.marks.pop(_VACATED, None)


def remove_empty_namespaces(file: File) -> None:
    empty = re.compile(r"^namespace \{\s*\}( // namespace)?$", re.MULTILINE)
    if not empty.search(file.original or ""):
        while namespace := empty.search(file.text):
            file.remove_lines(*namespace.span())


def _registered(
    file: File, is_replaced: Callable[[str, str], bool]
) -> Iterator[tuple[str, Registration, int]]:
    """The op's class, the statement and the index, in hooks and the functions that they call."""
    functions = definitions(file.text)
    for hook in functions:
        if not hook.name.endswith(f"::{HOOK}"):
            continue
        owner = hook.name.split("::")[-2]
        called = re.findall(r"\b(populate\w+)\(", code_of(file.text)[hook.body : hook.end])
        for function in [hook, *(f for f in functions if f.name.rpartition("::")[2] in called)]:
            for statement in registrations(file, function):
                for index, pattern in enumerate(statement.patterns):
                    if is_replaced(pattern, owner):
                        yield owner, statement, index


def _is_included(td: File, source: File) -> bool:
    return f'"{td.path.rpartition("/")[2].removesuffix(".td")}.inc"' in source.text


def _unused(files: list[File], names: set[str]) -> Iterator[tuple[str, File, list[Definition]]]:
    for file in files:
        defined = records(file.text) if file.path.endswith(".td") else definitions(file.text)
        for name in dict.fromkeys(each.name for each in defined if each.is_private):
            if name not in names:
                continue
            parts = [each for each in defined if each.name.partition("::")[0] == name]
            uses = (
                (user, use.start())
                for user in files
                for use in mention(name).finditer(without_comments(user.text))
            )
            if all(
                user is file and any(part.start <= at < part.end for part in parts)
                for user, at in uses
            ):
                yield name, file, parts
