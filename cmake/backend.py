"""scikit-build-core, with `-C cmake.define.MLIR_DIR=...` moved into the environment.

That is where the override in pyproject.toml looks when it leaves out the wheels of MLIR.
"""

import os
from collections.abc import Callable
from typing import Any

from scikit_build_core import build

_SETTING = "cmake.define.MLIR_DIR"


def __getattr__(name: str) -> Callable[..., Any]:
    hook = getattr(build, name)

    def with_mlir_dir(*arguments: Any, **keywords: Any) -> Any:
        for settings in (*arguments, *keywords.values()):
            if isinstance(settings, dict):
                for key in settings.keys() & {_SETTING, f"skbuild.{_SETTING}"}:
                    os.environ["MLIR_DIR"] = settings[key]
        return hook(*arguments, **keywords)

    return with_mlir_dir
