"""`load_dialect` and `load_pass_plugin`."""

import os

from shapetools.errors import UsageError

requests: list[object] = []
"""What was asked for, so that a file that only loads a dialect does not count as idle."""


def load_dialect(source: str | os.PathLike[str]) -> None:
    """Adds dialects to every context that is made from now on. Loading the same again is harmless.

    A `str` is IRDL text. A path is an IRDL file, or a dialect plugin as for `mlir-opt`.

    Raises:
        ParseError: The IRDL is not valid.
        UsageError: There is no such file, the plugin does not fit, or a dialect's name is taken.
    """
    # Not at the top, since a start without a dialect should not wait for them.
    from shapetools.passes.libraries import is_library, load_dialect_library
    from shapetools.source.irdl import load_irdl

    if isinstance(source, str):
        if "\n" not in source and source.endswith((".mlir", ".mlirbc", ".irdl", ".so")):
            raise UsageError("a str is read as IRDL; pass a pathlib.Path for a file")
        load_irdl(source)
    elif not isinstance(source, os.PathLike):
        raise UsageError(f"expected IRDL text or a path, but got {type(source).__name__}")
    elif not os.path.exists(source):
        raise UsageError(f"cannot load '{os.fspath(source)}': there is no such file")
    elif is_library(os.fspath(source)):
        load_dialect_library(os.fspath(source))
    else:
        load_irdl(source)
    requests.append(source)


def load_pass_plugin(path: str | os.PathLike[str]) -> None:
    """Registers the passes of a pass plugin as for `mlir-opt`. Loading it again is harmless.

    Raises:
        UsageError: There is no such file, the plugin does not fit, or a pass's name is taken.
    """
    from shapetools.passes.libraries import load_pass_library

    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"expected a path, but got {type(path).__name__}")
    load_pass_library(os.fspath(path))
    requests.append(path)
