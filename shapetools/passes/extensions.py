"""`load_dialect` and `load_pass_plugin`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from shapetools.errors import UsageError

DIALECT_PLUGIN, IRDL, PASS_PLUGIN = FLAGS = "load-dialect-plugin", "irdl-file", "load-pass-plugin"


class Request(NamedTuple):
    flag: str
    """The one of mlir-opt that does the same, or none for the text of IRDL."""
    source: str

    def load(self) -> None:
        loader = load_pass_plugin if self.flag == PASS_PLUGIN else load_dialect
        loader(Path(self.source) if self.flag else self.source)


requests: list[Request] = []
"""All so far, so that another process can be given the same."""


def flags_for(made: Iterable[Request]) -> list[str]:
    return [f"--{one.flag}={one.source}" for one in dict.fromkeys(made) if one.flag]


def load_dialect(source: str | os.PathLike[str]) -> None:
    """Adds dialects to every context that is made from now on. Loading the same again is harmless.

    A `str` is IRDL text. A path is an IRDL file, or a dialect plugin as for `mlir-opt`.

    Raises:
        ParseError: The IRDL is not valid.
        UsageError: There is no such file, the plugin does not fit, or a dialect's name is taken.
    """
    # Not at the top, since a start without a dialect should not wait for them.
    from shapetools.ir.irdl import load_irdl
    from shapetools.passes.libraries import is_library, load_dialect_library

    if isinstance(source, str):
        if "\n" not in source and source.endswith((".mlir", ".mlirbc", ".irdl", ".so")):
            raise UsageError("a str is read as IRDL; pass a pathlib.Path for a file")
        load_irdl(source)
        requests.append(Request("", source))
    elif not isinstance(source, os.PathLike):
        raise UsageError(f"expected IRDL text or a path, but got {type(source).__name__}")
    elif not os.path.exists(source):
        raise UsageError(f"cannot load '{os.fspath(source)}': there is no such file")
    elif is_library(os.fspath(source)):
        load_dialect_library(os.fspath(source))
        requests.append(Request(DIALECT_PLUGIN, os.path.abspath(source)))
    else:
        load_irdl(source)
        requests.append(Request(IRDL, os.path.abspath(source)))


def load_pass_plugin(path: str | os.PathLike[str]) -> None:
    """Registers the passes of a pass plugin as for `mlir-opt`. Loading it again is harmless.

    Raises:
        UsageError: There is no such file, the plugin does not fit, or a pass's name is taken.
    """
    from shapetools.passes.libraries import load_pass_library

    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"expected a path, but got {type(path).__name__}")
    load_pass_library(os.fspath(path))
    requests.append(Request(PASS_PLUGIN, os.path.abspath(path)))
