"""Each guard against its reproducer. docs/upstream-faults.md describes the format."""

import io
import re
from pathlib import Path

import pytest

import shapetools
from semantics.cases import header_lines
from shapetools.bridge import native
from shapetools.ir.contexts import new_context
from shapetools.upstream import names
from shapetools.upstream.guards import guarding_stock_passes
from shapetools.upstream.prefilters import ops_named_in
from support.faults import after_stock
from support.guard_table import PAGE, updated_page
from support.values import calls_in, evaluate, is_right, run_compiled

CONTEXT = new_context()
GUARDS = [guard for guard in shapetools.list_guards() if guard._is_built_in]


def chunks_of(guard, *, near):
    chunks = Path(guard.reproducer).read_text().split("\n// -----\n\n")
    found = [chunk for chunk in chunks if chunk.startswith("// near miss") == near]
    assert found
    return found


def parse(text):
    return shapetools.parse(text, context=CONTEXT)


def stock(guard, text):
    options = f"test-convergence top-down={str(is_top_down(text)).lower()}"
    passes = guard.in_pass or f"canonicalize{{{options}}}"
    return after_stock(parse(text), passes)


def is_top_down(text):
    return "// bottom-up" not in text


def guarded(guard, text):
    """The module after upstream's rules, and whether `guard` has kept one of them off."""
    module, why = parse(text), io.StringIO()
    if guard.in_pass:
        module = shapetools.parse(text)  # The hooks stay on its context.
        with guarding_stock_passes():
            native.hook_guards(module.context)
            shapetools.run_pipeline(module, guard.in_pass)
        return module, None
    with shapetools.debug_rewrites(why=guard.rules, file=why):
        shapetools.apply_patterns(module, canonicalize=True, top_down=is_top_down(text))
    return module, f"declined: guard '{guard.name}': {guard.reason}" in why.getvalue()


def is_intact(module, text):
    return all(op in str(module) for op in header_lines(text, "stays")) and all(
        is_right(expected, evaluate(module, arguments)) for arguments, expected in calls_in(text)
    )


@pytest.mark.parametrize("guard", GUARDS, ids=lambda guard: guard.name)
def test_a_guard(guard):
    if guard.in_pass is None:
        names.check_names(guard.rules)
    if guard.only_if is not None:
        names.check_op_names(ops_named_in(guard.only_if))

    for text in chunks_of(guard, near=False):
        theirs = stock(guard, text)
        assert theirs is None or not is_intact(parse(theirs), text), text
        module, has_objected = guarded(guard, text)
        assert has_objected is not False and module.operation.verify(), text
        assert is_intact(module, text), text
        simplified = parse(text)
        shapetools.run_pipeline(simplified, "shape-canonicalize{warn=false}")
        assert str(simplified) == str(module) or is_intact(simplified, text), text

    for text in chunks_of(guard, near=True):
        module, has_objected = guarded(guard, text)
        theirs = stock(guard, text)
        assert not has_objected and str(module) == theirs, text
        assert ops_of(module) != ops_of(parse(text)), text


@pytest.mark.parametrize("level", [0, 2])
@pytest.mark.parametrize(
    "guard",
    [
        guard
        for guard in GUARDS
        if re.search(r"\.(tosa|vector)", guard.function.__module__) or "trip_count" in guard.name
    ],
    ids=lambda guard: guard.name,
)
def test_a_reproducer_compiles_to_the_right_value(guard, level):
    """These ops are folded in their lowerings too, and the interpreter shares some of those."""
    for text in chunks_of(guard, near=False):
        for arguments, expected in [] if "// not compiled:" in text else calls_in(text):
            program = shapetools.compile(text, opt_level=level)
            assert is_right(expected, run_compiled(program, arguments)), text


def ops_of(module):
    """Whatever their order, since the driver moves constants."""
    return sorted(re.sub(r"%[\w#-]+", "%", str(module)).splitlines())


def test_each_guard_has_a_name_and_a_reproducer_of_its_own():
    files = Path(GUARDS[0].reproducer).parent.iterdir()
    assert sorted(guard.name for guard in GUARDS) == sorted(file.stem for file in files)


def test_each_guard_is_in_the_file_that_is_loaded_for_its_ops():
    for guard in GUARDS:
        dialects = {rule.partition("<")[2].partition(".")[0] for rule in guard.rules} - {""}
        assert dialects <= {guard.function.__module__.rpartition(".")[2].split("_")[0]}, guard


def test_the_docs_have_the_table():
    assert PAGE.read_text() == updated_page(), "run ci/generate-docs"
