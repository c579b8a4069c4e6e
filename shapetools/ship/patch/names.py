"""Fits the names in a rule's code to the file that it goes into."""

import itertools
import re
from collections.abc import Callable

from shapetools.ship.patch.locations import Op
from shapetools.ship.patch.syntax import code_of, mention, substituted
from shapetools.ship.patch.tree import File


def unqualified(code: str, op: Op, file: File) -> str:
    """Drops the dialect's namespace wherever the name is sure to mean the same without it."""
    if not op.namespace or not op.is_namespace_used_by(file):
        return code
    existing = code_of(file.original or "")
    used = set(re.findall(r"^using namespace (?:::)?(?:mlir::)?([\w:]+);", existing, re.MULTILINE))
    is_alone = used <= {"mlir", "llvm", op.namespace}
    qualifier = rf"(?<![\w:])(?:(?:::)?mlir::)?{op.namespace}::"
    for name in set(re.findall(rf"{qualifier}([A-Z]\w*)", code)):
        is_only_op = is_alone and name.endswith("Op") and name != "ModuleOp"
        if is_only_op or re.search(rf"(?<![\w:]){name}\b", existing):
            code = substituted(rf"{qualifier}{name}\b", name, code)
    return code


def renamed(code: str, names: dict[str, str]) -> str:
    for old, new in names.items():
        code = substituted(rf"(?<!::){mention(old).pattern}", new, code) if old != new else code
    return code


def free_name(name: str, is_taken: Callable[[str], bool], separator: str = "") -> str:
    candidates = itertools.chain([name], (f"{name}{separator}{n}" for n in itertools.count(2)))
    return next(candidate for candidate in candidates if not is_taken(candidate))
