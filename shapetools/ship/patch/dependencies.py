"""What a rule needs of other dialects: their headers, their libraries, and that they are loaded."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from shapetools.ship.patch.flags import add_field
from shapetools.ship.patch.locations import INCLUDES, Op
from shapetools.ship.patch.syntax import records, records_code_of, without_comments
from shapetools.ship.patch.tree import File, Tree
from shapetools.translate.translated import Translated

_LIBRARY = re.compile(r"\badd_mlir_\w*library\(\s*(\w+)([^)]*)\)")
_LINKED = re.compile(r"LINK_LIBS\s+PUBLIC\b((?:\s+(?:MLIR|LLVM)\w+)*)")
_INCLUDE_BLOCK = re.compile(r'(?:^#include ["<][^\n]*(?<!\.inc")\n)+', re.MULTILINE)


class _Library(NamedTuple):
    name: str
    cmake: File


def add_dependencies(op: Op, file: File, rule: Translated) -> None:
    tree = op.tree
    own = _library_of(tree, file)
    headers = add_includes(file, rule.includes)
    needed = {header: _library_of_header(tree, header) for header in headers}
    for dialect in rule.built_dialects:
        namespace, _, name = dialect.removeprefix("::").removeprefix("mlir::").rpartition("::")
        if namespace in ("", op.namespace):
            continue
        source = _initializer(tree.files("mlir/lib/Dialect/*/IR/*.cpp"), name)
        library = needed[dialect] = _library_of(tree, source) if source else None
        if not (own and library and _links_to(tree, library.name, own.name)):
            _load_with(op, f"{namespace}::{name}", source, rule.includes)

    for subject, library in needed.items():
        if library is None or own is None:
            if subject not in headers:
                tree.note(f"link the library of {subject} in {file.folder}/CMakeLists.txt")
        elif library != own and _links_to(tree, library.name, own.name):
            tree.note(
                f"'{rule.name}' needs {library.name}, which itself depends on {own.name}, so the"
                " patch neither links nor loads it; the rule belongs in the higher dialect"
            )
        elif library != own:
            _link(tree, own, library.name)


def add_includes(file: File, headers: Iterable[str]) -> list[str]:
    """Gives the headers that the file did not yet include."""
    new = [header for header in headers if not re.search(f'["<]{re.escape(header)}[">]', file.text)]
    for header in new:
        line = f'#include "{header}"' if "/" in header else f"#include <{header.strip('<>')}>"
        blocks = _INCLUDE_BLOCK.finditer(file.text.partition("\nusing namespace")[0] + "\n")
        block = max(blocks, key=lambda each: (each[0].count('"mlir/'), each.start()), default=None)
        lines = block[0].splitlines() if block else []
        first = int(_starts_with_own_header(file, lines))
        later = (
            i for i in range(first, len(lines)) if _include_order(lines[i]) > _include_order(line)
        )
        above = lines[: next(later, len(lines))]
        file.insert(
            (block.start() if block else 0) + sum(len(each) + 1 for each in above), line + "\n"
        )
    return new


def _starts_with_own_header(file: File, lines: list[str]) -> bool:
    """A source file's own header comes first, out of alphabetical order."""
    if len(lines) > 1 and _include_order(lines[0]) > _include_order(lines[1]):
        return True
    stems = (PurePosixPath(line.split()[1].strip('"<>')).stem for line in lines[:1])
    return PurePosixPath(file.path).stem.startswith(tuple(stems))


def _include_order(line: str) -> tuple[bool, bool, str]:
    return "<" in line, '"llvm/' in line, line


def _initializer(sources: list[File], dialect_class: str) -> File | None:
    definition = re.compile(rf"\b{dialect_class}::initialize\(\)")
    return next((f for f in sources if dialect_class in f.text and definition.search(f.text)), None)


def _load_with(op: Op, dialect: str, its_source: File | None, includes: list[str]) -> None:
    """A pattern may only build ops of dialects that are loaded."""
    for file in op.tree.files(f"{INCLUDES}mlir/Dialect/{op.dialect_folder}/**/*.td"):
        for record in records(file.text) if ": Dialect" in file.text else ():
            body = without_comments(file.text)[record.body : record.end]
            if not re.search(rf'\blet name\s*=\s*"{op.dialect}"', body):
                continue
            field = re.compile(r"\blet dependentDialects\s*=\s*\[([^]]*)\]\s*;")
            listed = field.search(records_code_of(file.text), record.body, record.end)
            old = file.text[listed.start(1) : listed.end(1)] if listed else ""
            names = [*re.findall(r'"[^"]*"', old), f'"{dialect}"']
            if any(name.endswith((f'::{dialect}"', f'"{dialect}"')) for name in names[:-1]):
                return
            constructor = _initializer(op.sources, record.name.replace("_", ""))
            if constructor is None or its_source is None:
                break
            if names[:-1] == sorted(names[:-1]):
                names.sort()
            text = f"let dependentDialects = [{', '.join(names)}];"
            if len(text) > 78 or "\n" in old:
                text = "let dependentDialects = [\n    " + ",\n    ".join(names) + "\n  ];"
            if listed:
                file.replace(*listed.span(), text)
            else:
                add_field(file, record, text)
            folder = its_source.folder.replace("mlir/lib/", "mlir/").removesuffix("IR")
            add_includes(constructor, [name for name in includes if name.startswith(folder)])
            return
    op.tree.note(f'add "{dialect}" to the dependentDialects of the {op.dialect} dialect')


def _library_of(tree: Tree, source: File) -> _Library | None:
    cmake = tree.file(f"{source.folder}/CMakeLists.txt")
    name = PurePosixPath(source.path).name
    libraries = (match[1] for match in _LIBRARY.finditer(cmake.text) if name in match[2].split())
    return next((_Library(library, cmake) for library in libraries), None)


def _library_of_header(tree: Tree, header: str) -> _Library | None:
    """The library of the source that is named after the header, or that defines its ops."""
    path = PurePosixPath(header)
    if path.parts[:2] != ("mlir", "Dialect"):
        return None
    folder = PurePosixPath("mlir/lib", *path.parent.parts[1:])
    for source in tree.files(f"{folder}/*.cpp") + tree.files(f"{folder}/IR/*.cpp"):
        is_home = "GET_OP_CLASSES" in source.text and source.path.startswith(
            f"{folder}/{path.stem}"
        )
        if is_home or PurePosixPath(source.path).stem == path.stem:
            return _library_of(tree, source)
    return None


def _links_to(tree: Tree, library: str, other: str) -> bool:
    linked = {
        match[1]: re.findall(r"\bMLIR\w+", match[2].partition("LINK_LIBS")[2])
        for cmake in tree.files("mlir/lib/Dialect/**/CMakeLists.txt")
        for match in _LIBRARY.finditer(cmake.text)
    }
    reached = [library]
    for name in reached:
        reached.extend(each for each in linked.get(name, []) if each not in reached)
    return other in reached


def _link(tree: Tree, own: _Library, library: str) -> None:
    cmake = own.cmake
    call = next(match for match in _LIBRARY.finditer(cmake.text) if match[1] == own.name)
    if library in call[2].split():
        return
    if not (linked := _LINKED.search(cmake.text, *call.span())):
        tree.note(f"link {library} to {own.name} in {cmake.path}")
        return
    entries = list(re.compile(r"(\s+)(\w+)").finditer(cmake.text, *linked.span(1)))
    place = next((entry.start() for entry in entries if entry[2] > library), linked.end())
    cmake.insert(place, (entries[-1][1] if entries else "\n  ") + library)
    if (tree.root / "utils/bazel").is_dir():
        tree.note(f"{own.name} now links {library}; the Bazel files in utils/bazel do not")
