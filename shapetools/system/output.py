"""Writes the files of a command, all or none, and never over the user's work.

A file that the user did not name ends in a checksum of the rest. That is how a later run knows it
for unedited output, wherever it has been moved or checked out.
"""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from shapetools.errors import ShapetoolsError
from shapetools.system.signals import undisturbed

_STAMP = "Generated, and replaced only while it has this checksum: {}"
_COMMENTS = {".h": "/* {} */", ".cpp": "// {}", ".mlir": "// {}"}


class Output(NamedTuple):
    path: str
    content: bytes
    is_named: bool = False
    """By the user, who thereby agrees to lose what is there."""
    is_unstamped_output: Callable[[bytes], bool] = lambda old: False
    """Knows this file as version 0.1 wrote it, without a checksum, where that was not `content`."""


def write_file(path: str, content: bytes) -> None:
    """One that the user has named."""
    write_files([Output(path, content, is_named=True)])


def write_files(outputs: Sequence[Output]) -> None:
    """It makes the folders of those that are not named."""
    check_writable(outputs)
    streams = [one for one in outputs if one.is_named and is_stream(one.path)]
    files = [one for one in outputs if one not in streams]
    for output in streams:  # They may block, so a stop must not wait for them.
        with _blaming(output.path), open(output.path, "ab") as stream:
            stream.write(output.content)
    # A named file comes last, where it is replaced in one step.
    files.sort(key=lambda output: output.is_named)
    with undisturbed(), ExitStack() as leftovers, ExitStack() as undo:
        drafts = [_draft(output, undo) for output in files]
        for output, draft in zip(files, drafts, strict=True):
            target = os.path.realpath(output.path)
            with _blaming(output.path):
                if not os.path.exists(target):
                    undo.callback(_quietly, os.unlink, target)
                elif output is not files[-1]:
                    os.replace(target, backup := _beside(target))
                    undo.callback(_quietly, os.replace, backup, target)
                    leftovers.callback(_quietly, os.unlink, backup)
                os.replace(draft, target)
        undo.pop_all()


def check_writable(outputs: Sequence[Output]) -> None:
    """Raises what can be known beforehand. Call it before long work too."""
    obstacles = []
    for output in outputs:
        with _blaming(output.path):
            if obstacle := _obstacle(output):
                obstacles.append(f"'{output.path}' is in the way: {obstacle}")
    if obstacles:
        advice = "nothing was written; move what is in the way, or name another output"
        raise ShapetoolsError("\n".join([*obstacles, f"note: {advice}"]))


def is_stream(path: str) -> bool:
    """A device or a pipe, such as /dev/null, cannot be replaced; nor can an open descriptor."""
    if os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/")):
        return True
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def _obstacle(output: Output) -> str | None:
    path = output.path
    if output.is_named:
        if is_stream(path):
            return None
        if os.path.isdir(path) or not os.path.basename(path):
            open(path, "ab").close()  # For the system's own error.
        with suppress(FileNotFoundError):
            os.stat(path)  # A loop of links, say.
        os.stat(os.path.dirname(os.path.realpath(path)))
    elif os.path.islink(path):
        return "it is a symbolic link"
    elif os.path.exists(path):
        if not os.path.isfile(path):
            return "it is a folder" if os.path.isdir(path) else "it is no regular file"
        with open(path, "rb") as file:
            old = file.read()
        is_own = _has_valid_stamp(path, old) or old == output.content != b""
        if not is_own and not output.is_unstamped_output(old):
            return "it is not known to be unedited output of shapetools"
    if os.path.exists(path):
        open(path, "ab").close()  # Renaming would get around a read-only file.
    return None


def _stamp(path: str, content: bytes) -> bytes:
    """The loader does not look at what follows a library, nor `git am` at what follows a patch."""
    import hashlib  # A plain `opt -o` does not pay for it.

    comment = _COMMENTS.get(os.path.splitext(path)[1], "# {}")
    checksum = hashlib.sha256(content).hexdigest()[:16]
    return f"\n{comment.format(_STAMP.format(checksum))}\n".encode()


def _has_valid_stamp(path: str, old: bytes) -> bool:
    content = old[: -len(_stamp(path, b""))]
    return old == content + _stamp(path, content)


def _draft(output: Output, undo: ExitStack) -> str:
    """The whole file, under another name in its folder."""
    with _blaming(output.path):
        content, target = output.content, os.path.realpath(output.path)
        if not output.is_named:
            content += _stamp(output.path, content)
            _make_folder(os.path.dirname(output.path), undo)
        with open(draft := _beside(target), "xb") as file:
            undo.callback(_quietly, os.unlink, draft)
            with suppress(FileNotFoundError):
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            file.write(content)
    return draft


def _make_folder(folder: str, undo: ExitStack) -> None:
    if not folder or os.path.isdir(folder):
        return
    if os.path.lexists(folder):
        raise ShapetoolsError(f"'{folder}' is in the way: it is no folder")
    _make_folder(os.path.dirname(folder), undo)
    with suppress(FileExistsError):  # Another command was quicker, or it ends in "..".
        os.mkdir(folder)
        undo.callback(_quietly, os.rmdir, folder)


def _beside(path: str) -> str:
    return os.path.join(os.path.dirname(path), f".shapetools-{os.urandom(6).hex()}")


def _quietly(action: Callable[..., object], *paths: str) -> None:
    with suppress(OSError):
        action(*paths)


@contextmanager
def _blaming(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ShapetoolsError(f"cannot write '{path}': {error.strerror}") from None
