"""Brings the CHECK lines of a lit file up to date with what its own RUN lines print."""

import re
from pathlib import Path

from shapetools.errors import ShapetoolsError
from shapetools.filecheck.placement import ToolOutput, with_checks_of
from shapetools.filecheck.run_lines import Call, filecheck_calls
from shapetools.ir.parser import read_file
from shapetools.system.processes import run_program, scratch_folder
from shapetools.system.text import to_utf8
from shapetools.toolchain import find_tool

_EXAMPLE = "// RUN: shapetools opt %s --canonicalize | FileCheck %s"


def updated_test(path: Path) -> bytes:
    """The file's new content, which FileCheck has accepted. The file is not written.

    Line ends are kept. A byte order mark is not, since `mlir-opt` cannot read past it.
    """
    data = read_file(str(path))
    content = to_utf8(data, str(path))
    if b"\r\n" in data:
        content = content.replace(b"\n", b"\r\n")
    try:
        with scratch_folder() as scratch:
            return _updated(path.absolute(), content, content != data, scratch)
    except ShapetoolsError as error:
        raise ShapetoolsError(f"cannot write CHECK lines for '{path}': {error}") from None


def _updated(path: Path, content: bytes, is_recoded: bool, scratch: Path) -> bytes:
    if b"RUN:" not in content:
        raise ShapetoolsError(f"it has no RUN line, such as\n  {_EXAMPLE}")
    copy = scratch / "test" / path.name
    copy.parent.mkdir()
    copy.write_bytes(content)
    suite = scratch / "suite"
    suite.mkdir()
    calls = filecheck_calls(copy if is_recoded else path, path.parent, suite)
    if not calls:
        raise ShapetoolsError(f"no RUN line pipes into `FileCheck %s`, as in\n  {_EXAMPLE}")

    outputs = [ToolOutput(_text(call.input), _prefixes(call.flags)) for call in calls]
    updated = with_checks_of(_text(content), outputs).encode(errors="surrogateescape")
    copy.write_bytes(updated)
    for call in calls:
        _confirm(copy, call)
    return updated


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _prefixes(flags: list[str]) -> tuple[str, ...]:
    lists = re.findall(r"(?:^|\0)--?check-prefix(?:es)?[=\0]([^\0]*)", "\0".join(flags))
    return tuple(",".join(lists).split(",")) if lists else ("CHECK",)


def _confirm(checks: Path, call: Call) -> None:
    """A flag such as --implicit-check-not can reject an output whatever the lines say."""
    if (program := find_tool("FileCheck")) is None:
        raise ShapetoolsError("FileCheck was not found")
    done = run_program(
        [program, checks.name, *call.flags, "--dump-input=never"],
        input=call.input,
        cwd=checks.parent,
    )
    if done.returncode:
        raise ShapetoolsError(
            f"with the flags of its RUN line, FileCheck rejects the new lines:\n"
            f"{done.stderr.decode(errors='replace').rstrip()}"
        )
