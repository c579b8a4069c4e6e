"""Where caches are kept, and how they notice that a file has changed."""

import importlib.util
import os
from collections.abc import Iterable
from pathlib import Path


def cache_folder(name: str) -> Path:
    root = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(root, "shapetools", name)


def package_folders() -> set[Path]:
    """An editable install has the plug-ins beside the package, not in it."""
    specs = map(importlib.util.find_spec, ("shapetools", "shapetools.patterns", "shapetools.pdl"))
    return {Path(spec.origin).parent for spec in specs if spec and spec.origin}


def stamps_of(files: Iterable[Path]) -> list[str]:
    statuses = {file: file.stat() for file in files}
    return sorted(f"{file} {one.st_size} {one.st_mtime_ns}" for file, one in statuses.items())
