"""Translates rules, and compiles them with the stub that calls the bridge's JIT runtime."""

from pathlib import Path

import shapetools.bridge
from shapetools.jit.records import Export, Record
from shapetools.rewrite.rules import Rule
from shapetools.system.cxx import CompileError, build_library
from shapetools.system.installation import Installation, own_installation
from shapetools.system.progress import Progress
from shapetools.translate.ods import Catalog
from shapetools.translate.rules import Translation, translate
from shapetools.translate.sources import SourceUnavailable, Untranslatable
from shapetools.translate.translated import Translated, helpers_of, includes

# This assert.h shadows the system's, so an assertion in MLIR's headers falls back to Python too.
_ASSERT = """#undef assert
[[noreturn]] void fallBack();
#define assert(...) (static_cast<bool>(__VA_ARGS__) ? void(0) : ::fallBack())
"""
_NEED = "#define SHAPETOOLS_NEED(condition, ...) assert(condition)"
_FLAGS = [
    "-O2",
    "-w",
    "-I.",
    "-UNDEBUG",
    "-D_GLIBCXX_ASSERTIONS",
    "-fvisibility-inlines-hidden",
    "-fno-plt",
    "-Wl,-Bsymbolic-functions",
]


def build_rules(rules: list[Rule], library: Path) -> tuple[list[Record], bool]:
    """A record for each rule, and whether the records may be cached."""
    installation = own_installation()
    catalog, records = Catalog(installation), dict[Rule, Record]()
    with Progress() as progress:
        progress.show("translating the rules to C++")
        chosen: list[Rule] = []
        is_cacheable = True
        for rule in rules:
            try:
                translate([rule], catalog, for_jit=True)
                chosen.append(rule)
            except Untranslatable as error:
                records[rule] = f"{error.place}: {error.message}".removeprefix(": ")
                if isinstance(error, SourceUnavailable):
                    is_cacheable = False
        progress.show("compiling them, once")
        try:
            if chosen:
                records |= _build(installation, chosen, catalog, library)
        except (CompileError, Untranslatable) as error:
            return [records.get(rule, str(error)) for rule in rules], False
    return [records[rule] for rule in rules], is_cacheable


def _build(
    installation: Installation, rules: list[Rule], catalog: Catalog, library: Path
) -> dict[Rule, Record]:
    translation = translate(rules, catalog, for_jit=True)
    source = library.with_name("rules.cpp")
    source.write_text(_source(translation), encoding="utf-8")
    library.with_name("assert.h").write_text(_ASSERT)
    build_library(installation, source, library, _FLAGS)
    return {
        rule: Export(f"shapetools_rule_{at}", translation.are_local[at])
        for at, rule in enumerate(rules)
    }


def _source(translation: Translation) -> str:
    rules = translation.rules
    bridge = Path(shapetools.bridge.__file__).parent
    files = [bridge / "greedy/jit_runtime.inc", bridge / "helpers/checks.inc"]
    files.append(Path(__file__).with_name("stub.inc"))
    pieces = [includes(header for rule in rules for header in rule.includes), _NEED]
    pieces += [*(file.read_text() for file in files), *helpers_of(rules)]
    pieces += (rule.code for rule in rules)
    return "\n\n".join([*pieces, *(_entry(at, rule) for at, rule in enumerate(rules))])


def _entry(number: int, rule: Translated) -> str:
    run = "runFolder" if rule.kind == "folder" else "runPattern"
    ops = [f"::{root.namespace}::{root.cpp_class}" for root in rule.roots]
    calls = [f"return {run}(op, runtime, folded, &{root.instance});" for root in rule.roots]
    lines = [f"if (isa<{op}>(op)) {call}" for op, call in zip(ops[:-1], calls, strict=False)]
    lines.append(calls[-1] if calls else f"return {run}(op, runtime, folded, &{rule.symbol});")
    head = f'extern "C" JitRuntime::Outcome shapetools_rule_{number}'
    parameters = "Operation *op, JitRuntime &runtime, SmallVectorImpl<OpFoldResult> &folded"
    return "\n".join([f"{head}({parameters}) {{", *lines, "}"])
