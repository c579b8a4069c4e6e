"""CI fails on a skip, unless it is for want of a GPU or of upstream's test files."""

import os
import sys
from pathlib import Path

import pytest

from support.helpers import ROOT, run

SKIPPING = """import pytest
from support.helpers import needs_upstream_tests
from support.skips import NO_GPU

@pytest.mark.skipif(True, reason=NO_GPU)
def test_allowed_gpu(): pass
@needs_upstream_tests
@pytest.mark.parametrize("file", [])
def test_allowed_upstream(file): pass

@pytest.mark.skipif(True, reason="it is Friday")
def test_mark(): pass
def test_call(): pytest.importorskip("no_such_module")
@pytest.mark.parametrize("file", [])
def test_no_parameters(file): pass
"""


@pytest.mark.parametrize(
    ("forbid", "status", "summary"), [("", 0, "6 skipped in"), ("1", 1, "1 failed, 2 skipped, 3 e")]
)
def test_only_two_reasons_are_allowed(forbid: str, status: int, summary: str, tmp_path: Path):
    (tmp_path / "test_some.py").write_text(SKIPPING)
    (tmp_path / "test_all.py").write_text("import pytest\npytest.importorskip('no_such_module')")
    variables = {
        "PYTHONPATH": str(ROOT / "tests"),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "SHAPETOOLS_FORBID_SKIPS": forbid,
        "SHAPETOOLS_UPSTREAM_TESTS": "",
    }
    command = [sys.executable, "-m", "pytest", "-psupport.skips", "--continue-on-collection-errors"]
    done = run(*command, cwd=tmp_path, env=os.environ | variables)
    assert done.returncode == status and summary in done.stdout, done.stdout
    assert "test_allowed" not in done.stdout
    assert ("CI does not allow this skip: it is Friday" in done.stdout) == bool(forbid)


def test_this_suite_has_the_hook(pytestconfig: pytest.Config):
    assert pytestconfig.pluginmanager.has_plugin("support.skips")
