"""All of the files or none, and never over the user's work."""

import os
import resource
import signal
from pathlib import Path

import pytest

from shapetools import ShapetoolsError
from shapetools.system.output import Output, write_file, write_files
from support.released import contents


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_all(text=b"new\n"):
    named = Output("named", text, is_named=True)
    write_files([named, Output("sub/deep/a.cpp", text), Output("b.h", text)])


def test_unedited_output_is_replaced_but_not_its_hard_link():
    write_all(b"old\n")
    os.link("b.h", "kept.h")
    write_all()
    files = {name: text for name, text in contents(Path()).items() if text}
    assert all(files[name].startswith(b"new\n") for name in ("named", "b.h", "sub/deep/a.cpp"))
    assert len(files) == 4 and files["kept.h"].startswith(b"old\n")


OBSTACLES = {
    "appended": lambda path, old: path.write_bytes(old + b"\n"),
    "changed": lambda path, old: path.write_bytes(old.replace(b"old", b"odd")),
    "emptied": lambda path, old: path.touch(),
    "folder": lambda path, old: path.mkdir(),
    "pipe": lambda path, old: os.mkfifo(path),
    "link": lambda path, old: path.symlink_to("sub/deep/a.cpp"),
    "dangling": lambda path, old: path.symlink_to("nowhere"),
}


@pytest.mark.parametrize("kind", OBSTACLES)
def test_with_a_file_in_the_way_nothing_is_written(kind):
    write_all(b"old\n")
    old = Path("b.h").read_bytes()
    Path("b.h").unlink()
    OBSTACLES[kind](Path("b.h"), old)
    before = contents(Path())
    with pytest.raises(ShapetoolsError, match=r"'b\.h' is in the way"):
        write_all()
    assert contents(Path()) == before


def test_a_file_in_the_way_of_a_folder():
    Path("sub").write_text("mine")
    with pytest.raises(ShapetoolsError, match="'sub' is in the way: it is no folder"):
        write_all()
    assert contents(Path()) == {"sub": b"mine"}


@pytest.mark.parametrize("path", [".", "new/", "absent/file", "loop", "/dev/full"])
def test_a_named_file_that_cannot_be_written(path):
    Path("loop").symlink_to("loop")
    with pytest.raises(ShapetoolsError, match=f"cannot write '{path}'"):
        write_file(path, b"text")
    assert os.listdir() == ["loop"] and Path("loop").is_symlink()


def test_a_full_disk_leaves_nothing():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(ShapetoolsError, match="cannot write 'sub/large'"):
            write_files([Output("sub/small", b"1"), Output("sub/large", bytes(2000))])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert os.listdir() == []


def fail():
    raise PermissionError(1, "Operation not permitted")


@pytest.mark.parametrize("step", range(5))
@pytest.mark.parametrize("trouble", [fail, lambda: signal.raise_signal(signal.SIGINT)])
def test_trouble_at_any_renaming_leaves_the_old_files_or_the_new(step, trouble, monkeypatch):
    write_all(b"new\n")
    new = contents(Path())
    write_all(b"old\n")
    old, steps, replace = contents(Path()), iter(range(100)), os.replace

    def troubled(*paths):
        if next(steps) == step:
            trouble()
        replace(*paths)

    monkeypatch.setattr(os, "replace", troubled)
    with pytest.raises(ShapetoolsError if trouble is fail else KeyboardInterrupt):
        write_all(b"new\n")
    assert contents(Path()) == (old if trouble is fail else new)
