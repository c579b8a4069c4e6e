"""Compiles PDLL to PDL with upstream's mlir-pdll, and caches the result on disk."""

import contextlib
import hashlib
import json
import os
import re
from collections.abc import Sequence
from typing import Any

from shapetools.errors import ParseError, PlacedError, ShapetoolsError
from shapetools.ir.diagnostics import source_excerpt
from shapetools.ir.parser import read_file
from shapetools.rewrite.pdl.patterns import ODS_MARK
from shapetools.system.caches import cache_folder
from shapetools.system.output import write_file
from shapetools.system.processes import run_program, scratch_folder
from shapetools.system.text import to_utf8
from shapetools.toolchain import find_tool, how_to_get_tools, include_directory

_STANDARD_INPUT = "<stdin>"
_PRINTED_LOCATION = re.compile(r'^loc\("(.*)":(\d+:\d+)\):', re.MULTILINE)
_COMMENT_OR_STRING = re.compile(r'//.*|"(?:\\.|[^"\\\n])*"')


def compile_source(source: bytes, name: str, folder: str, include_dirs: Sequence[str]) -> str:
    """`name` is for locations, and `folder` is where relative includes are found first."""
    tool = find_tool("mlir-pdll")
    if tool is None:
        raise ShapetoolsError(f"PDLL needs mlir-pdll, which was not found: {how_to_get_tools()}")
    folders = [os.path.abspath(path) for path in (folder, *include_dirs, include_directory())]
    identity = repr((source, name, folders, tool, _stamp(tool), _stamp(__file__)))
    entry = os.path.join(
        cache_folder("pdll"), f"{hashlib.sha256(identity.encode()).hexdigest()}.json"
    )
    if (cached := _load(entry)) is not None:
        return cached

    command = [tool, *(f"-I{path}" for path in folders)]
    pdl, includes = _compile(command, source, name, folders[0])
    # A file that appears earlier on the search path would take the place of one that was found.
    shadows = [
        os.path.join(earlier, os.path.relpath(path, found))
        for path in includes
        for position, found in enumerate(folders)
        if path.startswith(found + os.sep)
        for earlier in folders[:position]
    ]
    _store(entry, {"pdl": pdl, "includes": {path: _stamp(path) for path in [*includes, *shadows]}})
    return pdl


def _compile(command: list[str], source: bytes, name: str, folder: str) -> tuple[str, list[str]]:
    def run(*arguments: str) -> str:
        done = run_program([*command, *arguments], input=source, cwd=folder)
        if done.returncode:
            complaint = done.stderr.decode(errors="replace").replace(_STANDARD_INPUT, name).strip()
            complaint = _PRINTED_LOCATION.sub(r"\1:\2:", complaint)
            if done.returncode < 0:
                first_line = complaint.partition("\n")[0]
                complaint = f"{name}: error: mlir-pdll crashed on this file: {first_line}"
            raise ParseError(complaint)
        return str(done.stdout, errors="replace")

    with scratch_folder() as scratch:
        output, listing = os.path.join(scratch, "pdl"), os.path.join(scratch, "includes")
        run("-x=mlir", "-o", output, "-d", listing)
        pdl = read_file(output).decode(errors="replace")
        listed = os.fsdecode(read_file(listing)).partition(f"{output}:")[2].strip()
    # The paths are separated by spaces, and may also contain spaces.
    includes = [
        os.path.join(folder, path) for path in re.findall(r"\S.*?\.(?:pdll|td)(?= |$)", listed)
    ]

    # Only the C++ output tells which natives come with code.
    with_code = []
    if "apply_native" in pdl:
        with_code = re.findall(r'register(?:Constraint|Rewrite)Function\("([^"]+)"', run("-x=cpp"))
    sources = {name: source} | {
        path: to_utf8(read_file(path), path) for path in includes if path.endswith(".pdll")
    }
    for native in [*with_code, *re.findall(r'"(<anonymous_\w+>)"', pdl)]:
        _refuse_inline_code(native, sources)
    escaped = "".join(map(_escape, os.fsencode(name)))
    pdl = pdl.replace(f'"{_STANDARD_INPUT}"', f'"{escaped}"')
    return f"{' '.join([ODS_MARK, *sorted(set(with_code))])}\n{pdl}", includes


def _escape(byte: int) -> str:
    """One byte of a path, as it is written in an MLIR string literal."""
    character = chr(byte)
    is_plain = (character.isascii() and character.isalnum()) or character in "./-_<> "
    return character if is_plain else f"\\{byte:02X}"


def _refuse_inline_code(native: str, sources: dict[str, bytes]) -> None:
    """Raises if a PDLL file declares `native`, which has C++ code. Otherwise it comes from ODS."""
    is_anonymous = native.startswith("<")
    declared = r"\s*\([^;{]*(?:\[\{|\")" if is_anonymous else rf"\s+{re.escape(native)}\b"
    for path, source in sources.items():
        text = _COMMENT_OR_STRING.sub(
            lambda found: found[0][0].ljust(len(found[0])), source.decode(errors="replace")
        )
        if found := re.search(rf"\b(?:Constraint|Rewrite){declared}", text):
            line = text.count("\n", 0, found.start()) + 1
            column = found.start() - text.rfind("\n", 0, found.start())
            place = f"{path}:{line}:{column}"
            subject = "this native" if is_anonymous else f"'{native}'"
            message = (
                f"{subject} has inline C++, which cannot run here; declare it by name without a"
                " body, and write it in Python with @native_constraint or @native_rewrite"
            )
            raise ParseError(str(PlacedError(message, place, source_excerpt(place))))


def _stamp(path: str) -> object:
    """A file's version. A user's file is hashed, since a quick edit can keep its size and mtime."""
    try:
        if path.endswith((".pdll", ".td")) and not path.startswith(include_directory()):
            return hashlib.sha256(read_file(path)).hexdigest()
        status = os.stat(path)
    except (OSError, ParseError):
        return None
    return [status.st_size, status.st_mtime_ns]


def _load(entry: str) -> str | None:
    """The cached PDL, or None if the entry is missing, damaged or out of date."""
    try:
        with open(entry) as file:
            cached = json.load(file)
    except (OSError, ValueError):
        return None
    match cached:
        case {"pdl": str(pdl), "includes": dict(includes)}:
            if all(_stamp(path) == stamp for path, stamp in includes.items()):
                return pdl
    return None


def _store(entry: str, content: dict[str, Any]) -> None:
    """A cache that cannot be written only costs time."""
    with contextlib.suppress(OSError, ShapetoolsError):
        os.makedirs(os.path.dirname(entry), exist_ok=True)
        write_file(entry, json.dumps(content).encode())
