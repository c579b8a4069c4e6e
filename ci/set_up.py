"""Makes or refreshes .venv, with shapetools installed editable. ci/env.sh decides when."""

import argparse
import fcntl
import os
import shutil
import subprocess
import sys
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
PIP = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check"]
STAMP = VENV / "built-for"
HOME = VENV / "made-in"
INSTALLED = VENV / "installed"
LOGS = ROOT / "build" / "set-up"


class Group(NamedTuple):
    """What one run of pip installs. Its file in INSTALLED holds the arguments of the last run."""

    name: str
    description: str
    arguments: list[str]


def step(name: str, description: str, *command: str | Path) -> None:
    sys.stderr.write(f"shapetools: {description}\n")
    path = os.pathsep.join([str(VENV / "bin"), os.environ.get("PATH", "")])
    log_file = LOGS / f"{name}.log"
    with log_file.open("w") as log:
        status = subprocess.call(command, stdout=log, stderr=log, env={**os.environ, "PATH": path})
    if status:
        tail = "\n".join(log_file.read_text(errors="replace").splitlines()[-30:])
        sys.exit(f"{tail}\nshapetools: {description} failed; the whole log is in {log_file}")


def install(*groups: Group) -> None:
    for group in groups:
        record, arguments = INSTALLED / group.name, "\n".join(group.arguments)
        if not record.exists() or record.read_text() != arguments:
            step(group.name, f"installing {group.description}", *PIP, *group.arguments)
        record.write_text(arguments)  # ci/env.sh compares its time with that of pyproject.toml.


def read_groups(extras: list[str]) -> tuple[list[Group], list[Group]]:
    """Those that the bridge is built with, which share no package, and the rest."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    settings, optional = (
        project["tool"]["scikit-build"],
        project["project"]["optional-dependencies"],
    )
    build = [*project["build-system"]["requires"], *settings["build"]["requires"]]
    llvm = [name for name in build if name.startswith("xtc-llvm")]
    mlir = [name for name in build if name not in llvm]
    run_time = [
        name for name in settings["metadata"]["dependencies"]["result"] if name not in build
    ]
    first = [
        Group("llvm", "LLVM into .venv", llvm),
        # MLIR's dialects take seconds to byte-compile, which need not hold up the bridge.
        Group("mlir", "MLIR into .venv", ["--no-compile", *mlir, "cmake>=3.20", "ninja"]),
    ]
    rest = [Group("run-time", "MLIR's tools and NumPy", run_time)]
    for extra in extras:
        if extra not in optional:
            sys.exit(f"shapetools: there is no extra '{extra}'; there are {', '.join(optional)}")
        # jaxlib also asks for SciPy, which its MLIR does not use.
        flags = ["--no-deps"] if extra == "stablehlo" else []
        rest.append(Group(extra, f"the extra '{extra}'", [*flags, *optional[extra]]))
    return first, rest


def build_bridge() -> None:
    # Without isolation, MLIR is not installed a second time and a rebuild is incremental.
    flags = ["--no-build-isolation", "--no-deps", "--config-settings=build-dir=build/bridge"]
    # With fewer jobs than large units, the last of those would leave the other core idle.
    os.environ.setdefault("CMAKE_BUILD_PARALLEL_LEVEL", str(max(4, os.cpu_count() or 1)))
    step("bridge", "compiling the bridge, which takes a minute or two", *PIP, *flags, "-e", ROOT)
    for paths in VENV.glob("lib/*/site-packages/*shapetools.pth"):
        remove_line(paths, str(ROOT.parent))  # It would make all beside the checkout importable.


def remove_line(file: Path, unwanted: str) -> None:
    lines = file.read_text().splitlines()
    file.write_text("".join(f"{line}\n" for line in lines if line != unwanted))


def byte_compile_mlir() -> None:
    """Where Python may not write bytecode, every start would compile the dialects again."""
    for package in VENV.glob("lib/*/site-packages/mlir"):
        subprocess.call([PYTHON, "-m", "compileall", "-qq", "-x", "/mlir/(src|include)/", package])


def build(first: list[Group], rest: list[Group]) -> None:
    started = time.time()
    if not (PYTHON.exists() and HOME.exists() and HOME.read_text() == str(ROOT)):
        shutil.rmtree(ROOT / "build" / "bridge", ignore_errors=True)
        step("venv", "making .venv", sys.executable, "-m", "venv", "--clear", VENV)
        HOME.write_text(str(ROOT))
    INSTALLED.mkdir(exist_ok=True)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(install, first))
        # The bridge needs none of the rest, so that is downloaded while it compiles.
        bridge = pool.submit(build_bridge)
        install(*rest)
        byte_compile_mlir()
        bridge.result()
    STAMP.write_text(str(ROOT))
    os.utime(STAMP, (started, started))  # A file edited meanwhile is built next time.


def time_of_last_build() -> int | None:
    return STAMP.stat().st_mtime_ns if STAMP.exists() else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", action="store_true", help="the bridge is missing or out of date")
    parser.add_argument("extras", nargs="*", help="extras of pyproject.toml")
    options = parser.parse_args()
    first, rest = read_groups(options.extras)
    os.environ.pop("MLIR_DIR", None)  # .venv always has the wheels.
    LOGS.mkdir(parents=True, exist_ok=True)
    before = time_of_last_build()
    with (LOGS / "lock").open("w") as lock:
        # `ci/shapetools ... | ci/shapetools ...` starts two of these at once.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if options.build and before == time_of_last_build():
            build(first, rest)
        else:
            INSTALLED.mkdir(exist_ok=True)
            install(*rest)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit("shapetools: set-up was interrupted, and will go on next time")
