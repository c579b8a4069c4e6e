"""Starts the command line. It is outside the package, which cannot be imported without its MLIR."""

import importlib.util
import sys


def main() -> int:
    try:
        from shapetools.cli.main import main as run
    except ImportError as error:
        if error.name != "shapetools.bridge":
            raise
        if sys.argv[1:] == ["doctor"]:
            return _run_doctor_alone()
        print(f"shapetools: error: {error}", file=sys.stderr)
        return 1
    return run()


def _run_doctor_alone() -> int:
    """The doctor needs the package's folder, but nothing that its `__init__` imports."""
    spec = importlib.util.find_spec("shapetools")
    assert spec
    sys.modules["shapetools"] = importlib.util.module_from_spec(spec)
    from shapetools.cli.doctor import run

    return run([])
