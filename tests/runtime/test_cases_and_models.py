"""Compiled code against the `// call:` lines of the cases, and the frameworks' outputs."""

import numpy as np
import pytest

import shapetools
from support.helpers import MODELS, ROOT, run
from support.running import at_both_levels, on_each_target, ptxas, wrong_calls

CASES = {path.stem: path for path in sorted((ROOT / "tests" / "cases").glob("*.mlir"))}
each_model = pytest.mark.parametrize(
    "folder",
    sorted(path.parent for path in MODELS.glob("*/model.mlir")),
    ids=lambda p: p.name,
)


@pytest.mark.parametrize("name", CASES)
def test_a_case_holds_at_both_levels_and_after_simplification(name):
    text, simplified = CASES[name].read_text(), shapetools.parse(CASES[name])
    shapetools.run_pipeline(simplified, "shape-canonicalize")
    for source, level in ((text, 0), (text, 2), (simplified, 0)):
        assert wrong_calls(shapetools.compile(source, opt_level=level), text) == []


def assert_matches(program, folder):
    for path in ("case0.npz", "case1.npz"):
        case = np.load(folder / path)
        inputs, expected = (
            [case[key] for key in sorted(case) if key.startswith(side)] for side in ("in", "out")
        )
        results = program(*inputs)
        for result, wanted in zip(
            results if len(expected) > 1 else [results], expected, strict=True
        ):
            np.testing.assert_allclose(result, wanted, rtol=1e-3, atol=1e-4, strict=True)


@on_each_target
@each_model
def test_a_model_matches_its_framework(folder, target):
    assert_matches(shapetools.compile(folder / "model.mlir", target), folder)


@each_model
def test_a_model_matches_without_simplification(folder):
    assert_matches(shapetools.compile(folder / "model.mlir", opt_level=0), folder)


@each_model
def test_ptxas_accepts_a_model(folder, tmp_path):
    shapetools.emit(folder / "model.mlir", "ptx", tmp_path / "model.ptx", target="gpu")
    assert ".entry" in (tmp_path / "model.ptx").read_text()
    result = run(ptxas(), "-arch=sm_80", "model.ptx", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")


@at_both_levels
@pytest.mark.parametrize(
    ("model", "shapes", "dtypes"),
    [
        ("jax_attention", [(2, 3, 16), (2, 5, 16), (2, 4, 16)], "fff"),
        ("jax_attention", [(3, 3, 16), (2, 5, 16), (2, 5, 16)], "fff"),
        ("embedding", [(2, 3), (2, 4)], "lf"),
        ("broadcast3", [(2, 1, 3), (4, 1), (2,)], "fff"),
    ],
)
def test_a_model_refuses_extents_that_disagree(model, shapes, dtypes, level):
    program = shapetools.compile(MODELS / model / "model.mlir", opt_level=level)
    with pytest.raises(shapetools.ConstraintError, match=r"model\.mlir:\d+:\d+: error: "):
        program(*map(np.zeros, shapes, dtypes))
