"""An llvm-project that is edited in memory."""

import functools
import re
from collections.abc import Hashable, Mapping
from pathlib import Path

from shapetools.errors import ShapetoolsError
from shapetools.ship.patch.syntax import comment_start


class File:
    def __init__(self, path: str, original: str | None) -> None:
        self.path = path
        self.original = original
        self.text = original or ""
        self.marks: dict[Hashable, int] = {}
        """Positions that follow the edits."""

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    def replace(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]
        for key, mark in self.marks.items():
            if mark > start:
                self.marks[key] = max(start, mark + len(text) - (end - start))

    def insert(self, position: int, text: str) -> None:
        self.replace(position, position, text)

    def remove_lines(self, start: int, end: int) -> int:
        """Also removes the comment above, and stray blank lines. Gives the position of the cut."""
        start = comment_start(self.text, start)
        if rest := re.compile(r"[ ]*(//[^\n]*)?\n").match(self.text, end):
            end = rest.end()
        opens_block = self.text.endswith(("\n\n", "{\n"), 0, start)
        if opens_block and self.text.startswith("\n", end):
            end += 1
        elif self.text.endswith("\n\n", 0, start) and self.text[end : end + 1] in ("", "}"):
            start -= 1
        self.replace(start, end, "")
        return start


class Tree:
    """Paths are relative to its root."""

    def __init__(self, root: Path, patched: Mapping[str, str] = {}) -> None:
        """`patched` has the files that earlier patches of a series have changed."""
        if not all((root / "mlir" / part / "Dialect").is_dir() for part in ("lib", "include/mlir")):
            hint = "; give the folder above it" if (root / "lib/Dialect").is_dir() else ""
            raise ShapetoolsError(
                f"'{root}' is not an llvm-project: it has no dialects in mlir/lib and mlir/include"
                + hint
            )
        self.root = root
        self.notes: list[str] = []
        self._files = {path: File(path, text) for path, text in patched.items()}
        self._glob = functools.cache(
            lambda pattern: sorted(filter(Path.is_file, root.glob(pattern)))
        )

    def file(self, path: str) -> File:
        """The file is empty if the tree does not have it."""
        if path not in self._files:
            self._files[path] = File(path, self._read(self.root / path))
        return self._files[path]

    def files(self, pattern: str) -> list[File]:
        return [self.file(path.relative_to(self.root).as_posix()) for path in self._glob(pattern)]

    def changed(self) -> list[File]:
        files = (self._files[path] for path in sorted(self._files))
        return [file for file in files if file.text != (file.original or "")]

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    @staticmethod
    def _read(path: Path) -> str | None:
        try:
            return path.read_text(encoding="utf-8", errors="surrogateescape")
        except FileNotFoundError:
            return None
        except OSError as error:
            raise ShapetoolsError(f"cannot read '{path}': {error.strerror}") from None
