"""Checks that patched sources compile against the installed headers."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from shapetools.errors import ShapetoolsError
from shapetools.ship.patch.locations import INCLUDES
from shapetools.ship.patch.steps import Patch
from shapetools.ship.patch.tree import File, Tree
from shapetools.system.processes import run_program, scratch_folder

_GENERATORS = {
    ".h.inc": "-gen-op-decls",
    ".cpp.inc": "-gen-op-defs",
    "Dialect.h.inc": "-gen-dialect-decls",
    "Dialect.cpp.inc": "-gen-dialect-defs",
}
_TABLEGEN_CALL = re.compile(
    r"^(set\(LLVM_TARGET_DEFINITIONS\s|mlir_tablegen\(|add_mlir_dialect\()([^)]*)\)", re.MULTILINE
)
_MAX_MESSAGE_LINES = 40


class TreeMismatchError(ShapetoolsError):
    """A file fails to compile even without the patch, so nothing is known of the patch."""


def compile_patched(
    tree: Path, patch: Patch, compile_command: list[str], include_dirs: list[str], mlir_tblgen: str
) -> None:
    """Syntax-checks each C++ file that the patch changes. The tree is only read."""

    def failure(sources: list[str], files: dict[str, str]) -> tuple[str, str] | None:
        with scratch_folder() as scratch:
            build = _Build(Tree(tree.absolute()), scratch, files, include_dirs, mlir_tblgen)
            for source in sources:
                if message := build.generate_for(source) or build.compile(source, compile_command):
                    return source, message
        return None

    if patched := failure([path for path in patch.files if path.endswith(".cpp")], patch.files):
        source, message = patched
        if unpatched := failure([source], {}):
            raise TreeMismatchError(
                f"{tree / source} does not compile against the installed MLIR even without the"
                f" patch; the tree is probably of another version:\n{unpatched[1]}"
            )
        raise ShapetoolsError(f"with the patch, {source} does not compile:\n{message}")


class _Build:
    """A scratch folder, laid out as the tree is. Its steps give a message if they fail."""

    def __init__(
        self, tree: Tree, scratch: Path, files: dict[str, str], installed: list[str], tblgen: str
    ) -> None:
        self._tree = tree
        self._scratch = scratch
        self._installed = [str(Path(folder).absolute()) for folder in installed]
        self._tblgen = tblgen
        self._generated: set[str] = set()
        for path, text in files.items():
            tree.file(path).text = text

    def generate_for(self, source: str) -> str | None:
        """Runs TableGen on the .td files beside `source`, and on its dialect's changed ones."""
        parts = PurePosixPath(source).parts
        dialect = f"{INCLUDES}mlir/{'/'.join(parts[2:4] if parts[2] == 'Dialect' else parts[2:3])}"
        changed = list(filter(self._differs_from_installed, self._tree.files(f"{dialect}/**/*.td")))
        headers = filter(self._differs_from_installed, self._tree.files(f"{dialect}/**/*.h"))
        beside = self._tree.file(source).folder
        for file in [*changed, *headers, *self._tree.files(f"{beside}/*.td")]:
            self._write(file)
        names = [PurePosixPath(file.path).name for file in changed]

        for folder in [*dict.fromkeys(file.folder for file in changed), beside]:
            for td, output, flags in _tablegen_calls(self._tree.file(f"{folder}/CMakeLists.txt")):
                definitions = self._tree.file(f"{folder}/{td}")
                is_stale = flags[0] in _GENERATORS.values() and any(
                    name == td or f'/{name}"' in definitions.text for name in names
                )
                output = f"{folder}/{output}"
                if (is_stale or folder == beside) and output not in self._generated:
                    self._generated.add(output)
                    self._write(definitions)
                    folders = [INCLUDES, folder, *self._installed, self._tree.root / INCLUDES]
                    command = [self._tblgen, *flags, definitions.path, "-o", output]
                    if message := self._run(command + [f"-I{each}" for each in folders]):
                        return message
        return None

    def compile(self, source: str, command: list[str]) -> str | None:
        file = self._tree.file(source)
        self._write(file)
        flags = [] if any(word.startswith("-std=") for word in command) else ["-std=c++17"]
        flags += ["-fsyntax-only", f"-I{INCLUDES}", f"-I{self._tree.root / file.folder}"]
        flags += [f"-isystem{each}" for each in [*self._installed, self._tree.root / INCLUDES]]
        return self._run([*command, *flags, source])

    def _differs_from_installed(self, file: File) -> bool:
        copies = (Path(folder, file.path.removeprefix(INCLUDES)) for folder in self._installed)
        content = file.text.encode(errors="surrogateescape")
        return not any(copy.is_file() and copy.read_bytes() == content for copy in copies)

    def _write(self, file: File) -> None:
        path = self._scratch / file.path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file.text.encode(errors="surrogateescape"))

    def _run(self, command: list[str]) -> str | None:
        try:
            done = run_program(command, cwd=self._scratch)
        except OSError as error:
            raise ShapetoolsError(f"cannot run '{command[0]}': {error.strerror}") from None
        if done.returncode == 0:
            return None
        lines = done.stderr.decode(errors="replace").splitlines()
        first = next((index for index, line in enumerate(lines) if "error" in line), 0)
        message = "\n".join(lines[max(first - 5, 0) :][:_MAX_MESSAGE_LINES])
        return message or f"{command[0]} ended with status {done.returncode}"


def _tablegen_calls(cmake: File) -> Iterator[tuple[str, str, list[str]]]:
    """The input, the output and the flags of each TableGen call in a CMake file."""
    td = ""
    for call, text in _TABLEGEN_CALL.findall(cmake.text):
        first, *rest = text.split()
        if call.startswith("set"):
            td = first
        elif call.startswith("mlir_tablegen"):
            yield td, first, [re.sub(r"^--", "-", flag) for flag in rest]
        else:
            td = f"{first}.td"
            for suffix, generator in _GENERATORS.items():
                dialect = [f"-dialect={rest[0]}"] if "dialect" in generator else []
                yield td, first + suffix, [generator, *dialect]
