"""Where in the tree an op is declared and implemented."""

import re
from pathlib import PurePosixPath

from shapetools.errors import ShapetoolsError
from shapetools.ship.patch.syntax import Definition, code_of, definitions, records
from shapetools.ship.patch.tree import File, Tree
from shapetools.translate.translated import Root

INCLUDES = "mlir/include/"


class Op:
    """A rule's root op, and its files in one tree."""

    def __init__(self, tree: Tree, root: Root) -> None:
        self.tree = tree
        self.root = root
        self.dialect = root.name.partition(".")[0]
        self.namespace = root.namespace.removeprefix("::").removeprefix("mlir").removeprefix("::")
        path = PurePosixPath(root.td_file)
        self.dialect_folder = path.parts[2] if path.parts[1:2] == ("Dialect",) else "Builtin"
        """Such as `ControlFlow`."""
        self.td_files = tree.files(f"{INCLUDES}{path.parent}/*.td")
        self.td = self._find_td()
        self.home = self._find_home()
        """The file that includes the op's generated code."""
        self.sources = tree.files(f"{self.home.folder}/*.cpp")

    def method(self, name: str) -> tuple[File, Definition] | None:
        found = (
            (file, definition)
            for file in self.sources
            if f"{self.root.cpp_class}::{name}" in file.text
            for definition in self.methods_in(file)
            if definition.name.endswith(f"::{name}")
        )
        return next(found, None)

    def methods_in(self, file: File) -> list[Definition]:
        """The folder may hold another dialect, with an op of the same name."""
        found = []
        for definition in definitions(file.text):
            *qualifiers, owner, _ = ["", *definition.name.split("::")]
            if owner == self.root.cpp_class:
                scope = "::".join([*definition.namespaces, *qualifiers[1:]])
                scope = re.sub(r"^(::)?(mlir(::|$))*", "", scope)
                if scope == self.namespace or (not scope and self.is_namespace_used_by(file)):
                    found.append(definition)
        return found

    def is_namespace_used_by(self, file: File) -> bool:
        directive = rf"^using namespace (::)?(mlir::)?{self.namespace};"
        return bool(re.search(directive, code_of(file.text), re.MULTILINE))

    def sibling(self, name: str) -> "Op | None":
        """Another op of its dialect."""
        dialect, _, mnemonic = name.partition(".")
        definition = re.compile(rf'\bdef\s+(\w+)\s*:\s*\w+<\s*"{re.escape(mnemonic)}"')
        for file in self.td_files if dialect == self.dialect else ():
            for record in definition.findall(file.text):
                if record.endswith("Op"):
                    cpp_class = record.partition("_")[2] or record
                    root = self.root._replace(name=name, cpp_class=cpp_class, record=record)
                    return Op(self.tree, root._replace(td_file=file.path.removeprefix(INCLUDES)))
        return None

    def _find_td(self) -> File:
        named = self.tree.file(INCLUDES + self.root.td_file)
        for file in [named, *self.td_files]:
            if self.root.record in file.text and any(
                record.name == self.root.record for record in records(file.text)
            ):
                return file
        raise ShapetoolsError(
            f"cannot patch '{self.root.name}': {self.tree.root / named.path} has no"
            f" `def {self.root.record}`; the op is generated, or the tree is of another version"
        )

    def _find_home(self) -> File:
        is_builtin = self.dialect_folder == "Builtin"
        folder = "mlir/lib/IR" if is_builtin else f"mlir/lib/Dialect/{self.dialect_folder}"
        sources = self.tree.files(f"{folder}/**/*.cpp")
        name = self.td.path.removeprefix(INCLUDES)
        # Ops may be spread over several .td files, which one more includes.
        umbrellas = [file for file in self.td_files if f'include "{name}"' in file.text]
        for td in [self.td, *umbrellas]:
            generated = td.path.removeprefix(INCLUDES).removesuffix(".td") + ".cpp.inc"
            inclusion = re.compile(rf'#define GET_OP_CLASSES\s+#include ["<]{re.escape(generated)}')
            for file in sources:
                if inclusion.search(file.text):
                    return file
        homes = [file for file in sources if "#define GET_OP_CLASSES" in file.text]
        homes = [file for file in homes if file.folder == f"{folder}/IR"]
        if len(homes) == 1:
            return homes[0]
        raise ShapetoolsError(
            f"cannot patch '{self.root.name}': no file in {self.tree.root / folder} includes the"
            f" code generated from {name}"
        )
