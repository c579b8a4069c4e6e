"""The C++ names of functions, constants and variables, which are Python's where those are free."""

import contextlib
import itertools
from collections.abc import Container, Iterator

from shapetools.translate.cpp.support import support_code
from shapetools.translate.cpp.text import KEYWORDS, camel_case
from shapetools.translate.ods import Catalog
from shapetools.translate.tree import Function, Variable
from shapetools.translate.types import Handle, List, Op, Type, present

# What the files around the rules define, and the members of a pattern.
_AROUND = """replaceWithFolded FoldPattern UpstreamFolders isReplaced addCanonicalizations main
create match matchAndRewrite rewrite initialize getContext getBenefit getTypeConverter OpTy
adaptor builder context deferred guard loc results rewriter typeConverter"""


def free_name(name: str, *taken: Container[str]) -> str:
    candidates = itertools.chain([name], (f"{name}{count}" for count in itertools.count(2)))
    return next(one for one in candidates if not any(one in x for x in (KEYWORDS, *taken)))


class Symbols:
    """Of one file."""

    def __init__(self, catalog: Catalog, used: set[str], suffix: str) -> None:
        """`used` has the names of upstream's functions that it calls. Ours end in `suffix`."""
        self._catalog, self.suffix = catalog, suffix
        self._taken = {*used, *support_code(), *_AROUND.split()}
        self._given: dict[object, str] = {}

    def _claim(self, key: object, wanted: str) -> str:
        if key not in self._given:
            self._given[key] = free_name(wanted + self.suffix, self._taken)
            self._taken.add(self._given[key])
        return self._given[key]

    def of_rule(self, key: object, name: str, is_struct: bool) -> str:
        symbol = camel_case(name, capital=is_struct)
        is_taken = is_struct and symbol in self._catalog.taken_names
        return self._claim(key, f"{symbol}Pattern" if is_taken else symbol)

    def of_function(self, function: Function) -> str:
        return self._claim(function, camel_case(function.name))

    def of_constant(self, name: str, value: int) -> str:
        return self._claim((name, value), f"k{camel_case(name, capital=True)}")

    def callee(self, function: Function) -> str:
        """The types of the arguments must not lead to a function of LLVM's."""
        symbol = self.of_function(function)
        return f"::{symbol}" if not self.suffix and symbol in self._catalog.taken_names else symbol


def wanted_name(variable: Variable) -> str:
    return camel_case(variable.stem)


def _noun_for(type: Type) -> str:
    """To set a name apart from a keyword or a function."""
    type = present(type)
    if isinstance(type, Handle):
        return type.family.removesuffix(" *").removesuffix("ibute").rpartition(":")[2]
    return "Op" if isinstance(type, Op) else "Values" if isinstance(type, List) else "Value"


class Locals:
    """Of one function. No variable hides another, and a temporary yields to a named one."""

    def __init__(self, taken: set[str], variables: list[Variable], suffix: str) -> None:
        self._visible, self._reserved, self._suffix = set[str](), taken | KEYWORDS, suffix
        self._of_the_source = {wanted_name(one) for one in variables if not one.is_temporary}
        self._names: dict[Variable, str] = {}

    def __getitem__(self, variable: Variable) -> str:
        return self._names[variable]

    def declare(self, variable: Variable) -> str:
        wanted = wanted_name(variable)
        others = self._of_the_source - (set() if variable.is_temporary else {wanted})
        wanted += self._suffix
        wanted += _noun_for(variable.type) if wanted in self._reserved else ""
        name = self._names[variable] = free_name(wanted, self._visible, self._reserved, others)
        self._visible.add(name)
        return name

    @contextlib.contextmanager
    def scope(self) -> Iterator[None]:
        outer = set(self._visible)
        yield
        self._visible = outer
