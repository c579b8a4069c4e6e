"""Finds rules in the cache, or has them compiled. A hit imports nothing of the translator."""

import contextlib
import copy
import ctypes
import functools
import hashlib
import sys
from collections.abc import Sequence
from pathlib import Path

from shapetools.bridge import native
from shapetools.errors import ShapetoolsError
from shapetools.jit.records import DamagedEntry, Export, Index, parse_index
from shapetools.rewrite.rules import CompiledCode, PatternSet, Rule
from shapetools.system.caches import cache_folder, stamps_of
from shapetools.system.output import write_file
from shapetools.translate.fingerprints import parts_of
from shapetools.translate.translated import ONLY_IN_PYTHON

Outcome = CompiledCode | str
"""The code, or why there is none."""
_loaded: dict[str, list[Outcome]] = {}


def compile_rules(patterns: PatternSet) -> PatternSet:
    """The same set, with a copy that has compiled code for each rule that translates."""
    code = _load_rules([member for member in patterns if isinstance(member, Rule)])
    copies = {rule: copy.copy(rule) for rule in code}
    for rule, compiled in code.items():
        copies[rule].compiled = compiled
    return patterns._with(copies.get(m, m) if isinstance(m, Rule) else m for m in patterns)


def _load_rules(rules: Sequence[Rule]) -> dict[Rule, CompiledCode]:
    """One library for each package, so that a user's edit does not recompile the shape library."""
    groups: dict[str, list[Rule]] = {}
    for rule in rules:
        if not rule.pdl:
            module = getattr(rule.function, "__module__", None) or ""
            groups.setdefault(module.partition(".")[0], []).append(rule)
    found: dict[Rule, CompiledCode] = {}
    for group in groups.values():
        key = _key_of(group)
        if key not in _loaded:
            _loaded[key] = _load(key, group)
            _note_uncompiled(group, _loaded[key])
        found |= {
            rule: one
            for rule, one in zip(group, _loaded[key], strict=True)
            if not isinstance(one, str)
        }
    return found


def _note_uncompiled(rules: list[Rule], outcomes: list[Outcome]) -> None:
    left = {
        rule.name: one for rule, one in zip(rules, outcomes, strict=True) if isinstance(one, str)
    }
    analysing = [name for name, reason in left.items() if ONLY_IN_PYTHON in reason]
    notes = [
        f"{name} runs in Python: {reason}" for name, reason in left.items() if name not in analysing
    ]
    if analysing:
        notes.append(f"these run in Python, as they use shapes_at: {', '.join(analysing)}")
    for note in notes:
        print(f"shapetools: note: {note}", file=sys.stderr)


def _key_of(rules: list[Rule]) -> str:
    parts = [sys.version, *_stamps(), *parts_of(rules, frozenset(), {})]
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()


@functools.cache
def _stamps() -> list[str]:
    """The bridge stands for the build of MLIR, and the translator's files for its version."""
    package = Path(__file__).parents[1]
    patterns = "translate/*.*", "translate/[!_]*/*.*", "helpers/*.py", "jit/*.*"
    files = [Path(native.__file__), *(file for one in patterns for file in package.glob(one))]
    return stamps_of(files)


def _load(key: str, rules: list[Rule]) -> list[Outcome]:
    entry = cache_folder("native") / key
    with contextlib.suppress(OSError, DamagedEntry):  # Then the rules are compiled again.
        outcomes = _open(entry)
        if len(outcomes) == len(rules):
            return outcomes
    from shapetools.jit.build import build_rules
    from shapetools.system.processes import scratch_folder

    with scratch_folder() as scratch:
        made = scratch / key
        records, is_cacheable = build_rules(rules, made.with_suffix(".so"))
        content = made.with_suffix(".so").read_bytes() if made.with_suffix(".so").exists() else b""
        index = Index(hashlib.sha256(content).hexdigest(), records)
        made.with_suffix(".json").write_text(index.to_json())
        if is_cacheable:
            _store(made, entry)
        return _open(made)


def _open(entry: Path) -> list[Outcome]:
    index = parse_index(entry.with_suffix(".json").read_bytes())
    reasons: list[Outcome] = [record for record in index.records if isinstance(record, str)]
    if len(reasons) == len(index.records):  # There is no library.
        return reasons
    # The loader would crash on a file that is cut short.
    if hashlib.sha256(entry.with_suffix(".so").read_bytes()).hexdigest() != index.sha256:
        raise DamagedEntry
    native.share_mlir_symbols()
    library = ctypes.CDLL(str(entry.with_suffix(".so")))
    return [one if isinstance(one, str) else _code_of(library, one) for one in index.records]


def _code_of(library: ctypes.CDLL, export: Export) -> CompiledCode:
    try:
        function = library[export.symbol]
    except AttributeError:
        raise DamagedEntry(f"the library has no {export.symbol}") from None
    return CompiledCode(ctypes.cast(function, ctypes.c_void_p).value or 0, export.is_local)


def _store(made: Path, entry: Path) -> None:
    """A cache that cannot be written only costs time."""
    with contextlib.suppress(OSError, ShapetoolsError):
        entry.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        for suffix in (".so", ".json"):
            if made.with_suffix(suffix).exists():
                write_file(str(entry.with_suffix(suffix)), made.with_suffix(suffix).read_bytes())
