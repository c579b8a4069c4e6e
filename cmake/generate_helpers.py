"""Writes the C++ that binds each helper of shapetools/helpers/, for bridge/helpers/table.cpp."""

import itertools
import re
import runpy
import sys
from pathlib import Path
from typing import Any

ROWS = runpy.run_path(str(Path(__file__).parents[1] / "shapetools" / "helpers" / "rows.py"))
SPELLINGS = {
    "int": "int64_t",
    "float": "double",
    "Reassociation": "SmallVector<ReassociationIndices>",
    "llvm::fltSemantics": "std::reference_wrapper<const llvm::fltSemantics>",
}


def spelled(hint: Any) -> str:
    """The type that `Call::read` gives an argument in."""
    inner = [spelled(one) for one in hint.arguments]
    if hint.name == "|":
        return f"Nullable<{inner[0]}>"
    if hint.name == "Sequence":
        item = inner[0]
        return "Attributes" if item == "Nullable<Attribute>" else f"SmallVector<{item}>"
    if hint.name == "parameters":
        return ", ".join(inner)
    if hint.name == "Callable":
        return f"Callback<{inner[1].replace('Nullable', 'std::optional')}, {inner[0]}>"
    if hint.name == "Conversion":
        return f"Conversion<{inner[1]}, {inner[0]}>"
    return SPELLINGS.get(hint.name, hint.name)


def choices(hint: Any) -> list[str]:
    """Each alternative of a union gets its own code."""
    found = [
        f"type<{one.arguments[0].name}>" if one.name == "type" else spelled(one)
        for one in hint.alternatives
    ]
    return [*found[:-1], f"Nullable<{found[-1]}>"] if hint.is_optional else found


def statements(row: Any, types: tuple[str, ...]) -> list[str]:
    lines, ops = [], []
    for position, (parameter, type) in enumerate(zip(row.parameters, types, strict=True)):
        if kind := re.fullmatch(r"type<(.*)>", type):
            lines.append(f"KIND({position}, {parameter.name}, {kind[1]});")
        else:
            lines.append(f"ARGUMENT({position}, {parameter.name}, {type});")
            ops += [parameter.name] if re.search(r"Op$|OpInterface$|^Operation ", type) else []
    if not row.unfinished:
        takes_values = any(re.search(r"Value|OpFoldResult", type) for type in types)
        lines += ["call.requireValidProducers();"] if takes_values else []
        lines += [f"call.requireValid({op});" for op in ops]
    lines += [f"call.requireEditable({row.edits});"] if row.edits else []
    lines += [f"{row.check};"] if row.check else []
    for op in row.builds.split():
        name = f'"{op}"' if "." in op else f"{op}::getOperationName()"
        lines.append(f"call.prepareToBuild({name});")
    names = [name for _, name, _ in row.output_variables][: row.returned_outputs]
    for type, name, value in row.output_variables:
        lines.append(f"{type} {name} = {value or f'{type}()'};")
    code = re.sub(r"\b(builder|loc|context)\b", r"call.\1()", row.checked or row.code)
    if not names:
        give = "giveFolded" if "Folded" in repr(row.result) else "give"
        return [*lines, f"return call.finish({give}({code}));"]
    given = f"give({names[0]})" if len(names) == 1 else f"give(std::tie({', '.join(names)}))"
    if row.result.is_optional:
        return [*lines, f"return call.finish({code} ? {given} : Datum());"]
    return [*lines, f"{code};", f"return call.finish({given});"]


def entries(row: Any, position: int) -> list[str]:
    combinations = itertools.product(*(choices(one.hint) for one in row.parameters))
    return [
        "\n  ".join([f'{{"{row.name}", {position}, [](Call &call) {{', *statements(row, types)])
        + "\n}},"
        for types in combinations
    ]


def main(path: Path) -> None:
    rows = [pair for overloads in ROWS["all_rows"]().values() for pair in enumerate(overloads)]
    headers = sorted({header for _, row in rows for header in row.headers.split()})
    lines = ["#ifndef ROWS", *(f'#include "{header}"' for header in headers), "#else"]
    lines += [entry for at, row in rows if row.is_bound for entry in entries(row, at)]
    text = "\n".join([*lines, "#endif", ""])
    if not path.exists() or path.read_text() != text:  # A new docstring compiles nothing.
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
