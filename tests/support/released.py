"""What commit b96b1be wrote. The commands are in tests/released/test_stored_files.py."""

import shutil

from support.helpers import ROOT

INPUTS = ROOT / "tests" / "released" / "Inputs"


def restore(folder):
    """Puts the inputs there, and what was written for them."""
    for path in [*INPUTS.glob("*.py"), *INPUTS.glob("*.mlir")]:
        shutil.copy(path, folder)
    for path in (INPUTS / "written").rglob("*.txt"):
        copy = folder / path.relative_to(INPUTS / "written").with_suffix("")
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(path.read_text().replace("@FOLDER@", str(folder)))


def contents(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
        if "__pycache__" not in path.parts
    }
