"""All that was public in b96b1be is still there. More may be added."""

import json
import sys
from pathlib import Path

import pytest

from support.helpers import run, succeeds
from support.released import INPUTS


def serves(old, new):
    """Whether every use of the old entry means the same of the new one."""
    if not (isinstance(old, list) and isinstance(new, list)):
        return old == new
    kept = [one for one in new if one in old]
    added = [one for one in new if one not in old]
    positional = [one for one in old if one.startswith(("positional", "var_positional"))]
    is_optional = all("=" in one or one.startswith("var_") for one in added)
    return kept == old and new[: len(positional)] == positional and is_optional


def test_nothing_released_has_gone_or_changed():
    recorded = json.loads((INPUTS / "interface.json").read_text())
    now = json.loads(succeeds(run(sys.executable, Path(__file__).with_name("interface.py"))))
    changed = {name: old for name, old in recorded.items() if not serves(old, now.get(name))}
    del changed["run --chip"]  # It asks the GPU, and without one is sm_80 as before.
    assert changed == {}, {name: now.get(name) for name in changed}


A, B, C = "positional_or_keyword a", "positional_or_keyword b=1", "keyword_only c=2"


@pytest.mark.parametrize(
    ("new", "is_allowed"),
    [
        ([A, B, "positional_or_keyword d=0", "keyword_only e=0", C], True),
        (None, False),
        ([A, B], False),
        ([B, A, C], False),
        ([A, "positional_or_keyword d=0", B, C], False),
        ([A, B, "keyword_only c=3"], False),
        ([A, B, "keyword_only renamed=2"], False),
        ([A, B, C, "keyword_only required"], False),
    ],
)
def test_only_an_optional_parameter_may_be_added(new, is_allowed):
    assert serves([A, B, C], new) == is_allowed
