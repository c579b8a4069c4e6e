"""Writes an output file whole or not at all."""

import contextlib
import os
import stat

from shapetools.errors import ShapetoolsError


def write_file(path: str, content: bytes) -> None:
    try:
        _write(path, content)
    except OSError as error:
        raise ShapetoolsError(f"cannot write '{path}': {error.strerror}") from None


def _write(path: str, content: bytes) -> None:
    mode = os.stat(path).st_mode if os.path.exists(path) else None
    # A device or a pipe, such as /dev/null, cannot be replaced; nor can an open descriptor.
    is_descriptor = os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/"))
    if is_descriptor or (mode is not None and not stat.S_ISREG(mode)):
        with open(path, "ab") as file:
            file.write(content)
        return

    target = os.path.realpath(path)
    if mode is not None:
        open(target, "ab").close()  # Renaming would get around a read-only file.
    temporary = os.path.join(os.path.dirname(target), f".shapetools-{os.urandom(6).hex()}")
    try:
        with open(temporary, "xb") as file:
            file.write(content)
        if mode is not None:
            os.chmod(temporary, stat.S_IMODE(mode))
        os.replace(temporary, target)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(temporary)
