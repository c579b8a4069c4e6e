"""Moves what `ship` has made into the user's folder."""

import re
import struct
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from shapetools.ship.files import PASS, template
from shapetools.ship.stock import PLUGIN
from shapetools.system.output import Output, check_writable, write_files

PLUGIN_SOURCE = "plugin/Plugin.cpp"
_DATE = re.compile(rb"^Date: \w{3}, \d\d \w{3} \d{4} [\d:]{8} [+-]\d{4}$", re.MULTILINE)
_SECONDS_TO_WRITE = 0.5
"""The C++ was written before the plugin's source, and the test soon after it."""
_FOLDERS = r"\['/[^'\n]*'(, '/[^'\n]*')?\]"


def check_destination(folder: Path, sources: Mapping[str, bytes], test: str) -> None:
    """Fails early if a file is in the way. An edit to an unstamped test is found only later."""
    may_be_own = Output(
        str(folder / test), b"", is_unstamped_output=lambda old: f"%S/{PLUGIN}".encode() in old
    )
    check_writable([*_outputs(folder, {**sources, PLUGIN: b""}), may_be_own])


def deliver(folder: Path, files: Mapping[str, bytes]) -> list[str]:
    """Writes the files. Gives the names of tests and patches that an earlier run has left."""
    # Their times are weak evidence, so such files are kept too.
    doubtful = [name for name in files if _is_of_an_older_translator(folder, name)]
    copies = {f"{name}.orig": (folder / name).read_bytes() for name in doubtful}
    write_files(_outputs(folder, {**files, **copies}))
    tests = [path for path in folder.glob("*.mlir") if _runs_the_plugin(path)]
    found = [*tests, *folder.glob("[0-9][0-9][0-9][0-9]-mlir-*.patch")]
    return sorted(path.name for path in found if path.name not in files)


def _runs_the_plugin(test: Path) -> bool:
    try:
        with test.open("rb") as file:
            return f"%S/{PLUGIN}".encode() in file.readline()
    except OSError:
        return False


def _outputs(folder: Path, files: Mapping[str, bytes]) -> list[Output]:
    return [
        Output(str(folder / name), new, is_unstamped_output=partial(_is_alike, folder, name, new))
        for name, new in files.items()
    ]


def _is_alike(folder: Path, name: str, new: bytes, old: bytes) -> bool:
    """Whether `old` and `new` differ only in what depends on the day or on the installation."""
    if name == PLUGIN:
        # The plugin's source is checked for edits too, so the plugin can be rebuilt.
        return (folder / PLUGIN_SOURCE).is_file() and PASS.encode() in old and _is_whole_elf(old)
    if name == "lit.cfg.py":
        before, _, after = template("lit.cfg.inc").template.partition("$folders")
        pattern = re.escape(before) + _FOLDERS + re.escape(after)
        return bool(re.fullmatch(pattern.encode(), old))
    if _is_of_an_older_translator(folder, name):
        return True
    return name.endswith(".patch") and _DATE.sub(b"", old, 1) == _DATE.sub(b"", new, 1)


def _is_of_an_older_translator(folder: Path, name: str) -> bool:
    """Version 0.1 wrote other C++ and other tests, without a checksum, along with the plugin."""
    file, plugin = folder / name, folder / PLUGIN_SOURCE
    if name == PLUGIN_SOURCE or file.suffix not in (".cpp", ".mlir"):
        return False
    if not (file.is_file() and plugin.is_file()):
        return False
    is_cpp, text = file.suffix == ".cpp", file.read_bytes()
    is_own = name.encode() in text[:200] if is_cpp else _runs_the_plugin(file)
    is_as_old = file.stat().st_mtime <= plugin.stat().st_mtime + _SECONDS_TO_WRITE * (not is_cpp)
    return is_own and is_as_old and text.endswith(b"}\n")


def _is_whole_elf(content: bytes) -> bool:
    """A linker ends the file with the table of its sections."""
    if not content.startswith(b"\x7fELF\x02\x01") or len(content) < 64:
        return False
    start, size, count = struct.unpack_from("<Q10xHH", content, 40)
    return bool(start + size * count == len(content))
