"""Keeps machine code on disk. The entries that were used longest ago make room for new ones."""

import contextlib
import functools
import hashlib
import importlib.util
import json
import mmap
import os
import tempfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from shapetools.bridge import native
from shapetools.errors import UsageError
from shapetools.runtime.constants import new_memory
from shapetools.runtime.signature import Signature, Slot
from shapetools.system.caches import cache_folder, package_folders, stamps_of

_VARIABLE = "SHAPETOOLS_CACHE_MB"
_DEFAULT_MEGABYTES = 2048
_MEGABYTE = 2**20
"""An entry counts as at least this large, which also bounds the number of files."""


class MachineCode(NamedTuple):
    signature: Signature
    externals: list[str]
    """The symbols that it needs from the user's libraries or from the process."""
    object_file: bytes
    constants: mmap.mmap


def capacity() -> int:
    """In bytes. 0 turns the cache off."""
    megabytes = os.environ.get(_VARIABLE) or str(_DEFAULT_MEGABYTES)
    if not megabytes.isdecimal():
        raise UsageError(f"{_VARIABLE} is a number of megabytes, not {megabytes!r}")
    return int(megabytes) * _MEGABYTE


def key_of(settings: object, *contents: bytes | mmap.mmap) -> str:
    """It also covers this installation and this CPU."""
    digest = hashlib.sha256(ascii([_installation(), settings, [*map(len, contents)]]).encode())
    for content in contents:
        digest.update(content)
    return digest.hexdigest()


@functools.cache
def _installation() -> object:
    """The bridge stands for the build of MLIR."""
    files = {file for folder in package_folders() for file in folder.rglob("*.py")}
    files.add(Path(native.__file__))
    if (jaxlib := importlib.util.find_spec("jaxlib")) and jaxlib.origin:
        files.add(Path(jaxlib.origin))
    return stamps_of(files), native.host_cpu()


def load(key: str) -> MachineCode | None:
    """None if the entry is missing or damaged."""
    path = cache_folder("programs") / key
    try:
        with path.open("rb") as file:
            checksum, header = int(file.readline()), file.readline()
            entry, *slots, externals, object_size, size = json.loads(header)
            if file.tell() + object_size + size != os.fstat(file.fileno()).st_size:
                return None
            object_file, constants = file.read(object_size), new_memory(size)
            file.readinto(constants)
    except (OSError, ValueError, TypeError):
        return None
    if checksum != _checksum(header, object_file, constants):
        return None
    with contextlib.suppress(OSError):
        os.utime(path)
    arguments, results = (list(map(_slot_of, side)) for side in slots)
    return MachineCode(Signature(entry, arguments, results), externals, object_file, constants)


def _slot_of(fields: list[Any]) -> Slot:
    slot = Slot(*fields)
    return slot if slot.shape is None else slot._replace(shape=tuple(slot.shape))


def store(key: str, code: MachineCode) -> None:
    """A cache that cannot be written only costs time."""
    sizes = len(code.object_file), len(code.constants)
    header = json.dumps([*code.signature, code.externals, *sizes]).encode() + b"\n"
    parts: tuple[bytes | mmap.mmap, ...] = header, code.object_file, code.constants
    folder, room = cache_folder("programs"), capacity() - max(sum(map(len, parts)), _MEGABYTE)
    if room < 0:
        return
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        _evict(folder, room)
        # A draft that is left behind is evicted like any entry.
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
            draft.writelines([b"%d\n" % _checksum(*parts), *parts])
        os.replace(draft.name, folder / key)


def _evict(folder: Path, room: int) -> None:
    entries = []
    for entry in os.scandir(folder):
        with contextlib.suppress(FileNotFoundError):  # Another process has been quicker.
            entries.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.path))
    for _, size, path in sorted(entries, reverse=True):
        room -= max(size, _MEGABYTE)
        if room < 0:
            Path(path).unlink(missing_ok=True)


def _checksum(*parts: bytes | mmap.mmap) -> int:
    return functools.reduce(lambda so_far, part: zlib.crc32(part, so_far), parts, 0)
