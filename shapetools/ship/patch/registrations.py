"""The `patterns.add<...>(context);` statements in a function."""

import re
from typing import NamedTuple

from shapetools.ship.patch.syntax import Definition, closing, code_of, comma_separated
from shapetools.ship.patch.tree import File
from shapetools.system.clang_format import formatted

HOOK = "getCanonicalizationPatterns"


class Registration(NamedTuple):
    start: int
    end: int
    call: str
    """Such as `patterns.add`."""
    patterns: list[str]
    arguments: str

    def rewrite(self, file: File, patterns: list[str]) -> None:
        if patterns:
            statement = f"{self.call}<{', '.join(patterns)}>({self.arguments});"
            file.replace(self.start, self.end, formatted_statements(statement).strip())
        else:
            file.remove_lines(self.start, self.end)


def registrations(file: File, function: Definition) -> list[Registration]:
    code = code_of(file.text)
    found = []
    for call in re.compile(r"(\w+)\s*\.(add|insert)<").finditer(code, function.body, function.end):
        angle = closing(code, call.end() - 1)
        if rest := re.compile(r"\s*\(([^;]*)\);").match(code, angle + 1):
            patterns = comma_separated(file.text[call.end() : angle])
            patterns = [re.sub(r"\s+", " ", code_of(pattern)).strip() for pattern in patterns]
            arguments = file.text[rest.start(1) : rest.end(1)].strip()
            name = f"{call[1]}.{call[2]}"
            found.append(Registration(call.start(), rest.end(), name, patterns, arguments))
    return found


def formatted_statements(code: str) -> str:
    """As whole lines in the body of a function."""
    lines = formatted(f"void f() {{\n//\n{code}\n}}\n").splitlines(keepends=True)
    return "".join(lines[2:-1])
