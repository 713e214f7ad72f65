# shellcheck shell=bash
# Installs what a script finds missing. Source it from the top of the checkout.

cores=${DATAWALL_CORES:-$(getconf _NPROCESSORS_ONLN)}
packages=$PWD/build/packages

# The files that git tracks or would track, of those that match the patterns.
project_files() { git ls-files --cached --others --exclude-standard "$@" | grep -vxFf <(git ls-files --deleted); }

# is_current PROGRAM: it is newer than every source.
is_current() { [ -f "$1" ] && [ -z "$(find include tests examples -newer "$1")" ]; }

# The checks take the public runs from $DATAWALL_RUNS, else from ../shared/runs if that is there.
find_public_runs() {
  if [ -z "${DATAWALL_RUNS+set}" ] && [ -d ../shared/runs ]; then DATAWALL_RUNS=../shared/runs; fi
  if [ -z "${DATAWALL_RUNS:-}" ]; then echo "DATAWALL_RUNS is not set, so the backtests are skipped." && return; fi
  DATAWALL_RUNS=$(cd "$DATAWALL_RUNS" && pwd)
  export DATAWALL_RUNS
  echo "The backtests read $DATAWALL_RUNS."
}

# in_turn COMMAND...: checks that run side by side install one at a time.
in_turn() {
  mkdir -p "$packages"
  (
    if command -v flock >/dev/null; then flock 8; fi
    "$@"
  ) 8>"$packages/.lock"
}

install_debian() {
  if ! command -v apt-get >/dev/null; then
    echo "Please install: $*" >&2
    return 1
  fi
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  if [ "$(id -u)" != 0 ]; then as_root=(sudo "${as_root[@]}"); fi
  in_turn "${as_root[@]}" apt-get update -qq
  in_turn "${as_root[@]}" apt-get install -y -qq --no-install-recommends "$@"
}

# need PROGRAM DEBIAN_PACKAGE...
need() { command -v "$1" >/dev/null || install_debian "${@:2}"; }

# need_header HEADER DEBIAN_PACKAGE
need_header() { echo "#include <$1>" | "${CXX:-c++}" -E -x c++ - >/dev/null 2>&1 || install_debian "$2"; }

# need_debian DEBIAN_PACKAGE...
need_debian() { dpkg -s "$@" >/dev/null 2>&1 || install_debian "$@"; }

# need_conda NAME SPECIFICATION...: makes the environment $packages/NAME.
need_conda() { has_conda "$@" || in_turn install_conda "$@"; }

has_conda() { [ "$(cat "$packages/$1/.specification" 2>/dev/null)" = "${*:2}" ]; }

install_conda() {
  if has_conda "$@"; then return; fi
  if ! command -v micromamba >/dev/null; then
    echo "Please install micromamba, which fetches ${*:2} from conda-forge." >&2
    return 1
  fi
  rm -rf "${packages:?}/$1"
  micromamba create --quiet --yes --prefix "$packages/$1" --override-channels --channel conda-forge "${@:2}"
  echo "${*:2}" >"$packages/$1/.specification"
}

need_csv() { need_header csv.h libcsv-dev; }

need_json() { need_header nlohmann/json_fwd.hpp nlohmann-json3-dev; }

# What CMake cannot fetch for the tests and benchmarks, even with DATAWALL_FETCH_PACKAGES.
need_libraries() {
  need_csv
  need_json
  if ! command -v micromamba >/dev/null; then need_header boost/version.hpp libboost-dev; fi
}

need_python() { need_conda python python=3.12 scipy scipy-stubs mpmath ruff mypy; }

need_notebooks() {
  need gnuplot gnuplot-nox
  need_csv
  # The kernel was built against this nlohmann_json, and its display functions link with no other.
  need_conda xeus xeus-cling=0.15.3 nlohmann_json=3.11.2 jupyterlab nbclient
}
