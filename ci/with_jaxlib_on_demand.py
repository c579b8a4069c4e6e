"""The shapetools command, which here installs jaxlib at the moment that it first imports it.

Only the command can tell that it needs jaxlib: StableHLO may come as bytecode, or through a pipe.
"""

import importlib
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder


class JaxlibInstaller:
    """The last of `sys.meta_path`, and so asked only for a module that is missing."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name != "jaxlib":
            return None
        import subprocess

        # If this fails, it says why, and the command reports that jaxlib is missing.
        subprocess.call([os.path.join(os.path.dirname(__file__), "install"), "stablehlo"])
        importlib.invalidate_caches()
        return PathFinder.find_spec(name)


if __name__ == "__main__":
    from shapetools.cli.main import main

    sys.meta_path.append(JaxlibInstaller())
    sys.exit(main())
