"""Puts rules into a dialect's source file, with their helpers, above what uses them."""

import re
from collections.abc import Mapping

from shapetools.ship.patch.hooks import call_folder, register_pattern
from shapetools.ship.patch.locations import Op
from shapetools.ship.patch.names import free_name, renamed, unqualified
from shapetools.ship.patch.syntax import (
    closing,
    code_of,
    comment_start,
    definitions,
    mention,
    without_comments,
)
from shapetools.ship.patch.tree import File, Tree
from shapetools.system.clang_format import formatted
from shapetools.translate.translated import Helper, Translated

FOLDER = "folder"
_NAMESPACE_END = "} // namespace\n"


class Additions:
    """The rules for one file. Connect all before `define`: their order places the helpers."""

    def __init__(self, tree: Tree, file: File) -> None:
        self._tree = tree
        self._file = file
        self._rules: list[Translated] = []
        self._helpers: dict[Helper, str] = {}
        """The name of each translated helper in this file."""
        self._symbols: set[str] = set()

    def connect(
        self, rule: Translated, ops: list[Op], successors: Mapping[tuple[str, str], str]
    ) -> str:
        """Registers the rule with the ops, and gives the rule's name in this file."""
        names: dict[str, str] = {}

        def fitted(code: str) -> str:
            return unqualified(renamed(code, names), ops[0], self._file)

        helpers = []
        for helper in rule.helpers:
            key = helper._replace(code=renamed(helper.code, names))
            if key not in self._helpers:
                self._helpers[key] = self._claim(helper.symbol)
            names[helper.symbol] = self._helpers[key]
            helpers.append(Helper(names[helper.symbol], fitted(helper.code)))
        symbol = names[rule.symbol] = self._claim(rule.symbol)
        code = fitted(rule.code)

        for op in ops:
            instance = fitted(op.root.instance)
            if rule.kind == FOLDER:
                signature = code_of(rule.code).partition("{")[0]
                has_one_result = "SmallVectorImpl<" not in signature
                if not call_folder(op, instance, has_one_result, fitted(rule.method)):
                    symbol, code = f"{op.root.cpp_class}::fold", ""
            else:
                register_pattern(op, instance, successors.get((rule.name, op.root.cpp_class)))
        self._rules.append(rule._replace(symbol=symbol, code=code, helpers=helpers))
        return symbol

    def define(self) -> None:
        file = self._file
        for rule in self._rules:
            place = file.marks[rule.name] = self._place(rule)
            # Upstream keeps static functions out of anonymous namespaces.
            namespace = _anonymous_namespace_around(file.text, place)
            outside = place if namespace is None else comment_start(file.text, namespace)
            file.marks[rule.name, "helpers"] = outside
        self._rules.sort(key=lambda rule: file.marks[rule.name])
        first_users: dict[Helper, Translated] = {}
        for rule in self._rules:
            for helper in rule.helpers:
                first_users.setdefault(helper, rule)

        for rule in reversed(self._rules):
            place = file.marks.pop(rule.name)
            if rule.code:
                self._insert(rule, place)
            helpers = (helper.code for helper, user in first_users.items() if user is rule)
            place = file.marks.pop((rule.name, "helpers"))
            file.insert(place, "".join(formatted(code.strip() + "\n") + "\n" for code in helpers))
        above = code_of(file.text)[:place]
        if not re.search(r"^using namespace (::)?mlir;", above, re.MULTILINE):
            top = comment_start(file.text, len(above) - len(above.lstrip()))
            file.insert(top, "using namespace mlir;\n\n")

    def _claim(self, symbol: str) -> str:
        files = [self._file, *self._tree.files(f"{self._file.folder}/*.td")]
        texts = [code_of(self._file.text), *(without_comments(file.text) for file in files[1:])]

        def is_taken(name: str) -> bool:
            return name in self._symbols or any(mention(name).search(text) for text in texts)

        name = free_name(symbol, is_taken)
        if name != symbol:
            self._tree.note(f"{self._file.path} already has a {symbol}, so the new one is {name}")
        self._symbols.add(name)
        return name

    def _place(self, rule: Translated) -> int:
        """Above the rule's first use, or where the replaced struct stood if that is earlier."""
        text = self._file.text
        use = mention(rule.symbol).search(code_of(text))
        assert use
        user = next(each for each in definitions(text) if each.start <= use.start() < each.end)
        place = comment_start(text, user.start)
        if rule.kind != FOLDER and text.endswith(f"\n{_NAMESPACE_END}\n", 0, place):
            closer = place - len(_NAMESPACE_END) - 1
            if _anonymous_namespace_around(text, closer) is not None:
                place = closer
        return min(place, self._file.marks.get(rule.name, place))

    def _insert(self, rule: Translated, place: int) -> None:
        file = self._file
        code = rule.code.strip() + "\n"
        if rule.kind != FOLDER and _anonymous_namespace_around(file.text, place) is None:
            code = f"namespace {{\n{code}{_NAMESPACE_END}"
        before = "" if file.text.endswith(("{\n", "\n\n"), 0, place) else "\n"
        after = "" if file.text.startswith(("}", "\n"), place) else "\n"
        file.insert(place, before + formatted(code) + after)


def _anonymous_namespace_around(text: str, position: int) -> int | None:
    code = code_of(text)
    for namespace in re.finditer(r"\bnamespace\s*\{", code[:position]):
        if closing(code, namespace.end() - 1) >= position:
            return namespace.start()
    return None
