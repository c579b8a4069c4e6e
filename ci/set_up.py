"""Makes or refreshes .venv, with shapetools installed editable. ci/env.sh decides when."""

import fcntl
import os
import shutil
import subprocess
import sys
import time
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
STAMP = VENV / "built-for"
HOME = VENV / "made-in"
LOG = ROOT / "build" / "set-up.log"


def step(what: str, *command: str | Path) -> None:
    print(f"shapetools: {what}", file=sys.stderr)
    path = os.pathsep.join([str(VENV / "bin"), os.environ.get("PATH", "")])
    with LOG.open("a") as log:
        status = subprocess.call(command, stdout=log, stderr=log, env={**os.environ, "PATH": path})
    if status:
        tail = "\n".join(LOG.read_text(errors="replace").splitlines()[-30:])
        sys.exit(f"{tail}\nshapetools: {what} failed; the whole log is in {LOG}")


def requirements() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    return [
        *project["build-system"]["requires"],
        *project["tool"]["scikit-build"]["build"]["requires"],
        *project["tool"]["scikit-build"]["metadata"]["dependencies"]["result"],
        *project["project"]["optional-dependencies"]["dev"],
        *project["project"]["optional-dependencies"]["stablehlo"],
        "cmake>=3.20",
        "ninja",
    ]


def set_up() -> None:
    LOG.write_text("")
    started = time.time()
    if not (PYTHON.exists() and HOME.exists() and HOME.read_text() == str(ROOT)):
        shutil.rmtree(ROOT / "build" / "bridge", ignore_errors=True)
        step("making .venv", sys.executable, "-m", "venv", "--clear", VENV)
        HOME.write_text(str(ROOT))
    pip = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check"]
    step("installing MLIR and the test tools into .venv", *pip, *requirements())
    # Without isolation, MLIR is not installed a second time and a rebuild is incremental.
    build = ["--no-build-isolation", "--no-deps", "--config-settings=build-dir=build/bridge"]
    step("compiling the bridge, which takes a minute or two", *pip, *build, "--editable", ROOT)
    # The editable install also puts the checkout's parent, and all that is in it, on the path.
    for paths in VENV.glob("lib/*/site-packages/*shapetools.pth"):
        paths.write_text(paths.read_text().replace(f"\n{ROOT.parent}\n", "\n"))
    STAMP.write_text(str(ROOT))
    os.utime(STAMP, (started, started))  # A file edited meanwhile is built next time.


def main() -> None:
    os.environ.pop("MLIR_DIR", None)  # .venv always has the wheels.
    LOG.parent.mkdir(exist_ok=True)
    before = STAMP.stat().st_mtime_ns if STAMP.exists() else None
    with (LOG.parent / "set-up.lock").open("w") as lock:
        # `ci/shapetools ... | ci/shapetools ...` starts two of these at once.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if before == (STAMP.stat().st_mtime_ns if STAMP.exists() else None):
            set_up()


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit("shapetools: set-up was interrupted, and will go on next time")
