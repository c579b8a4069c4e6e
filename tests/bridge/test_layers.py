"""A folder of the bridge includes only from those below it."""

import re

import pytest

from support.helpers import ROOT

BRIDGE = ROOT / "shapetools" / "bridge"
LAYERS = [
    {"compat"},
    {"support"},
    {"debug"},
    {"upstream"},
    {"rewriter"},
    {"pdl"},
    {"greedy", "conversion", "registry", "analysis", "codegen", "helpers"},
    {"python"},
]
FOLDERS = sorted({path.parent.name for path in BRIDGE.glob("*/*.cpp")})


def includes_of(folder):
    for path in sorted((BRIDGE / folder).iterdir()):
        for included in re.findall(r'#include "(\w+)/', path.read_text()):
            if included in FOLDERS:
                yield path.name, included


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_includes_only_from_below(folder):
    (layer,) = [at for at, names in enumerate(LAYERS) if folder in names]
    allowed = {folder}.union(*LAYERS[:layer])
    assert [(file, other) for file, other in includes_of(folder) if other not in allowed] == []


def test_only_the_module_sees_python():
    users = {
        f"{path.parent.name}/{path.stem}"
        for path in BRIDGE.glob("*/*.[ch]*")
        if path.suffix != ".pyc" and re.search(r"nanobind|Python\.h|bindings\.h", path.read_text())
    }
    outside = {name for name in users if not name.startswith("python/")}
    assert outside == {"compat/bindings", "compat/nanobind_instances"}
