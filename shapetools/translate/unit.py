"""Functions that are translated together, round after round, until their types converge."""

import ast
from types import FunctionType
from typing import Any

from shapetools.translate import coercion, expressions, members, sequences, statements
from shapetools.translate.body import Body, Function, Role
from shapetools.translate.code import Expr, camel_case, unique
from shapetools.translate.flow import Binding, Progress, Variable
from shapetools.translate.ods import Catalog
from shapetools.translate.sources import Source, stored_names
from shapetools.translate.support import support_code
from shapetools.translate.types import TYPE, VALUE, List, Static

_MAX_ROUNDS = 200


class Unit:
    def __init__(self, catalog: Catalog, for_jit: bool) -> None:
        self.catalog = catalog
        self.for_jit = for_jit
        """What would raise in Python is tested for, as the code is to run in this process."""
        self.has_converged = False
        self.symbols = {
            *support_code(),
            "keepGoing",
            "narrowed",
            "nonZero",
            "onlyResult",
            "affordable",
            "checked",
            "isExactIn",
            "numeric",
            "validWidth",
            "guarded",
            "fallBack",
            "asRoot",
            "runFolder",
            "runPattern",
            "replaceWithFolded",
            "FoldPattern",
            "UpstreamFolders",
            "isReplaced",
            "addCanonicalizations",
        }
        self.spelled_out: dict[ast.expr, ast.GeneratorExp] = {}
        self._helpers: dict[object, Function] = {}
        self._statics: dict[Function, dict[str, Static]] = {}
        self._constants: dict[tuple[str, str], str] = {}
        self._done: dict[Function, ast.AST | None] = {}
        """In this round, each with a node whose type it did not know."""
        self._locals: dict[Function, tuple[set[str], set[str]]] = {}

    # What the lower modules cannot import.
    expression = staticmethod(expressions.expression)
    statement = staticmethod(statements.statement)
    declaration = staticmethod(coercion.declaration)

    as_list = staticmethod(sequences.as_list)

    @staticmethod
    def all_operands(body: Body, adaptor: Expr) -> Expr:
        assert isinstance(adaptor.type, Static)
        return members.of_adaptor(body, adaptor.type.value, None)

    def new_function(
        self,
        source: Source,
        role: Role,
        statics: dict[str, Static],
        root: str = "",
        is_struct: bool = False,
    ) -> Function:
        arguments = source.tree.args
        names = [
            one.arg for one in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)
        ]
        symbol = camel_case(source.tree.name, capital=is_struct)
        if is_struct and symbol in self.catalog.taken_names:
            symbol += "Pattern"
        symbol = unique(symbol, self.symbols)
        self.symbols.add(symbol)
        parameters = {name: Variable() for name in names if name not in statics}
        function = Function(source, symbol, role, parameters, root)
        self._statics[function] = statics
        return function

    def helper(
        self, callee: FunctionType, statics: dict[str, Static], role: Role, root: str
    ) -> Function:
        """One for each set of the arguments that have no value in C++."""
        key = (
            callee,
            role,
            root,
            tuple((name, repr(one.value)) for name, one in sorted(statics.items())),
        )
        if key not in self._helpers:
            self._helpers[key] = self.new_function(Source(callee), role, statics, root)
            self.has_converged = False
        return self._helpers[key]

    def constant(self, function: Function, name: str, code: str) -> str:
        if (name, code) not in self._constants:
            self._constants[name, code] = unique(f"k{camel_case(name, capital=True)}", self.symbols)
            self.symbols.add(self._constants[name, code])
            self.has_converged = False
        symbol = self._constants[name, code]
        function.constants[symbol] = f"static constexpr int64_t {symbol} = {code};"
        return symbol

    def global_value(self, body: Body, name: str) -> Any:
        try:
            return body.source.lookup(name)
        except KeyError:
            raise body.refusal(f"'{name}' is not defined") from None

    def python_locals(self, function: Function) -> set[str]:
        return self._names_in(function)[0]

    def local_names(self, function: Function) -> set[str]:
        """Those that its variables would like in C++."""
        return self._names_in(function)[1]

    def _names_in(self, function: Function) -> tuple[set[str], set[str]]:
        if function not in self._locals:
            tree = function.source.tree
            names = stored_names(tree)
            wanted = set(map(camel_case, names))
            for node in ast.walk(tree):
                for name in (
                    stored_names(node.target) if isinstance(node, ast.comprehension) else ()
                ):
                    names.remove(name)
            self._locals[function] = {*names, *function.parameters}, wanted
        return self._locals[function]

    def translate_to_fixed_point(self, functions: list[Function]) -> None:
        for _ in range(_MAX_ROUNDS):
            self.has_converged, self._done = True, {}
            for function in functions:
                self.translate(function)
            if self.has_converged:
                break
        for function, node in self._done.items():
            if node or not self.has_converged:
                message = "the type of this cannot be inferred; is it from a list that stays empty?"
                raise function.source.refusal(node or function.source.tree, message)

    def translate(self, function: Function) -> None:
        """Once in a round."""
        if function in self._done:
            return
        self._done[function] = None
        body, assigned = Body(self, function), stored_names(function.source.tree)
        for name, type in self._statics[function].items():
            body.flow.names[name] = Binding(None, type)
        for name, variable in function.parameters.items():
            variable.name = body.new_name(name, variable)
            is_read_only = (
                isinstance(variable.type, List) and not variable.is_mutated and name not in assigned
            )
            views = {List(VALUE): "ValueRange", List(TYPE): "TypeRange"}
            variable.view = views.get(variable.type, "ArrayRef") if is_read_only else ""  # type: ignore[arg-type]
            body.declare(name, variable)
            body.flow.names[name] = Binding(variable, variable.type)
        if statements.block(body, function.source.statements):
            body.node = function.source.tree.body[-1]
            statements.finish(body, None)
        function.lines = body.lines[:-1] if body.lines[-1:] == ["return;"] else body.lines
        self._done[function] = body.unknown
        self._summarize(function, body.returns)

    def _summarize(self, function: Function, returns: list[tuple[Progress, bool]]) -> None:
        progress = None
        for one, _ in returns:
            progress = (progress or one).either(one)._replace(first=None)
        is_clean = all(one.is_clean for one, may_be_nothing in returns if may_be_nothing)
        if (progress, is_clean) != (function.progress, function.is_clean_if_nothing):
            function.progress, function.is_clean_if_nothing = progress, is_clean
            self.has_converged = False
