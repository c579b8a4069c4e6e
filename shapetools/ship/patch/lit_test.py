"""Adds a rule's test cases to the canonicalization test of its dialect."""

import re

from shapetools.ir.contexts import reference_context
from shapetools.ship.patch.locations import Op
from shapetools.ship.patch.names import free_name
from shapetools.ship.patch.tree import File

_SEPARATOR = re.compile(r"^// -----[ ]*$", re.MULTILINE)
_FUNCTION = re.compile(r"^\s*func\.func (?:\w+ )?@([\w$.]+)", re.MULTILINE)
_UNREGISTERED = "-allow-unregistered-dialect"
_CANONICALIZE_ALONE = re.compile(
    r"""--?canonicalize(="[^"]*"|=\S+)?|--?pass-pipeline=['"]builtin\.module\((func\.func\()?"""
    r"""canonicalize(\{test-convergence\})?\)+['"]"""
)
_HARMLESS = re.compile(
    rf"mlir-opt|FileCheck|<?%s|\||--?split-input-file|-?{_UNREGISTERED}|--dump-input\S*( \d+)?"
)


def canonicalization_tests(op: Op) -> list[File]:
    names = ("canonicalize", "canonicalization", f"{op.dialect}-canonicalize", "*/canonicalize")
    return [file for name in names for file in op.tree.files(f"{_folder_of(op)}/{name}.mlir")]


def _folder_of(op: Op) -> str:
    return f"mlir/test/Dialect/{op.dialect_folder}"


def add_test(op: Op, rule_name: str, test: str) -> None:
    tree, folder, existing = op.tree, _folder_of(op), canonicalization_tests(op)
    chunks = [chunk.strip("\n") for chunk in _SEPARATOR.split(test) if chunk.strip()]
    # An earlier rule of this patch may have started the file.
    existing = existing or [
        file for file in [tree.file(f"{folder}/canonicalize.mlir")] if file.text
    ]
    file = next((file for file in existing if _fits(file, test)), None)
    if file is None:
        stem = f"canonicalize-{rule_name.replace('_', '-')}" if existing else "canonicalize"
        stem = free_name(stem, lambda name: bool(tree.file(f"{folder}/{name}.mlir").text), "-")
        file = tree.file(f"{folder}/{stem}.mlir")
        flags = "-split-input-file"
        if _has_unregistered_ops(test):
            flags += f" {_UNREGISTERED}"
        file.insert(
            0, f'// RUN: mlir-opt %s -canonicalize="test-convergence" {flags} | FileCheck %s\n'
        )
        if existing:
            tree.note(f"the test does not fit the RUN line of {existing[0].path}: see {file.path}")

    commands = _commands(file)
    if any("top-down=0" in command for command in commands):
        tree.note(f"{file.path} also runs bottom-up, with the same CHECK lines")
    is_split = all("-split-input-file" in command for command in commands)
    for chunk in chunks:
        is_first = file.original is None and file.text.count("\n") == 1
        separator = "\n\n// -----\n\n" if is_split and not is_first else "\n\n"
        chunk = _with_fresh_names(chunk, file.text)
        file.replace(len(file.text.rstrip("\n")), len(file.text), f"{separator}{chunk}\n")


def _commands(file: File) -> list[str]:
    """The RUN commands that use the default prefix, CHECK."""
    script = "\n".join(re.findall(r"RUN:(.*)", file.text)).replace("\\\n", " ")
    return [line for line in script.split("\n") if "FileCheck" in line and "prefix" not in line]


def _fits(file: File, test: str) -> bool:
    commands = _commands(file)
    # Without splitting, aliases are printed at the top of the whole file, and symbols collide.
    needs_own_module = re.search(r"^(?!func\.func |[\s}^]|//|$)|CHECK[\w-]*: [#!]\[\[", test, re.M)
    return bool(commands) and all(
        _CANONICALIZE_ALONE.search(command)
        and not _HARMLESS.sub("", _CANONICALIZE_ALONE.sub("", command)).strip()
        and ("-split-input-file" in command or not needs_own_module)
        and (_UNREGISTERED in command or not _has_unregistered_ops(test))
        for command in commands
    )


def _has_unregistered_ops(test: str) -> bool:
    context = reference_context()
    for dialect in set(re.findall(r'"(\w+)\.[\w.$]+"\(', test)):
        try:
            context.get_dialect_descriptor(dialect)
        except ValueError:
            return True
    return False


def _with_fresh_names(chunk: str, existing: str) -> str:
    taken = set(re.findall(r"@([\w$.]+)", existing))
    defined = _FUNCTION.findall(chunk)
    for name in taken.intersection(defined):
        new = free_name(name, lambda each: each in taken or each in defined, "_")
        chunk = re.sub(rf"@{re.escape(name)}(?![\w$.])", f"@{new}", chunk)
    return chunk
