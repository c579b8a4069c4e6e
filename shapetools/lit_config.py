"""Sets up a lit suite in the user's own repository."""

import os
import sys
from typing import Any

from shapetools.toolchain import tool_directories


def configure_lit(config: Any) -> None:
    """Makes the folder of the calling lit.cfg.py a suite of its `.mlir` and `.test` files.

    RUN lines find `shapetools`, `mlir-opt`, `FileCheck`, `not`, `count` and `split-file`, and
    `%python` is this interpreter. Scratch files go to `.lit` beside the configuration.
    """
    import shlex
    import sysconfig

    import lit.formats

    # lit sets nothing that names the configuration file, but executes it with `__file__`.
    root = config.test_source_root or os.path.dirname(
        os.path.abspath(sys._getframe(1).f_globals["__file__"])
    )
    if config.name == "<unnamed>":
        config.name = os.path.basename(root)
    config.test_source_root = root
    config.test_exec_root = config.test_exec_root or os.path.join(root, ".lit")
    config.test_format = lit.formats.ShTest()
    config.suffixes = {*config.suffixes, ".mlir", ".test"}
    config.excludes = {*config.excludes, "Inputs"}
    config.substitutions.append(("%python", shlex.quote(sys.executable)))
    scripts = [
        sysconfig.get_path("scripts"),
        sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user")),
    ]
    config.environment["PATH"] = os.pathsep.join(
        [scripts[0], *tool_directories(), config.environment.get("PATH", ""), scripts[1]]
    )
