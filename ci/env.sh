# Sourced by the scripts beside it. It sets $root and $venv, and defines the steps that they share.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
venv=$root/.venv
stamp=$venv/built-for

is_built() {
  # An environment stops working when its checkout is moved or copied.
  [[ -f $stamp && -x $venv/bin/python && $(<"$stamp") == "$root" ]] || return 1
  local input
  for input in "$root"/{pyproject.toml,CMakeLists.txt,cmake/*.{cmake,py}} \
    "$root"/shapetools/bridge/{*,*/*}/*.{cpp,h,inc} "$root"/shapetools/runtime/support/*.[ch] \
    "$root"/shapetools/helpers/*.py "$root"/{pdl/natives,shapetools/rewrite/pdl/*}.pdll; do
    [[ $input -nt $stamp ]] && return 1
  done
  return 0
}

has_extras() {
  local extra
  for extra; do
    [[ $venv/installed/$extra -nt $root/pyproject.toml ]] || return 1
  done
}

give_up() {
  echo "shapetools: $1" >&2
  exit 1
}

find_python() {
  local candidate
  for candidate in ${PYTHON:-python3 python3.11 python3.12 python3.13 python3.14}; do
    if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$candidate"
      return
    fi
  done
  return 1
}

has_compiler() {
  local candidate
  for candidate in ${CXX:-g++ c++}; do
    command -v "$candidate" >/dev/null && return
  done
  return 1
}

# set_up [EXTRA...]: makes or refreshes .venv, with these extras of pyproject.toml.
set_up() {
  local python flags=()
  if ! is_built; then
    has_compiler ||
      give_up "no C++ compiler${CXX:+ named '$CXX'} was found; install g++, or set CXX"
    flags=(--build)
  elif has_extras "$@"; then
    return
  fi
  python=$(find_python) || give_up "no Python 3.11 or newer was found; install one, or set PYTHON"
  # Standard input and output belong to the command that the user asked for.
  "$python" "$root/ci/set_up.py" "${flags[@]}" "$@" </dev/null >&2 || exit 1
}

# Tests and benchmarks start hundreds of processes. Where Python may not write bytecode, each would
# compile the package again.
byte_compile() {
  "$venv/bin/python" -m compileall -q "$root"/{shapetools,patterns,pdl}
}
