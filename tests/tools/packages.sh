# shellcheck shell=bash
# Installs what a script finds missing. Source it from the top of the checkout.

cores=${DATAWALL_CORES:-$(getconf _NPROCESSORS_ONLN)}
packages=$PWD/build/packages

install_debian() {
  if ! command -v apt-get >/dev/null; then
    echo "Please install: $*" >&2
    return 1
  fi
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  if [ "$(id -u)" != 0 ]; then as_root=(sudo "${as_root[@]}"); fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "$@"
}

# need PROGRAM DEBIAN_PACKAGE...
need() { command -v "$1" >/dev/null || install_debian "${@:2}"; }

# need_header HEADER DEBIAN_PACKAGE
need_header() { echo "#include <$1>" | "${CXX:-c++}" -E -x c++ - >/dev/null 2>&1 || install_debian "$2"; }

# need_debian DEBIAN_PACKAGE...
need_debian() { dpkg -s "$@" >/dev/null 2>&1 || install_debian "$@"; }

# need_conda NAME SPECIFICATION...: makes the environment $packages/NAME.
need_conda() {
  local stamp=$packages/$1/.specification
  if [ "$(cat "$stamp" 2>/dev/null)" = "${*:2}" ]; then return; fi
  if ! command -v micromamba >/dev/null; then
    echo "Please install micromamba, which fetches ${*:2} from conda-forge." >&2
    return 1
  fi
  rm -rf "${packages:?}/$1"
  micromamba create --quiet --yes --prefix "$packages/$1" --override-channels --channel conda-forge "${@:2}"
  echo "${*:2}" >"$stamp"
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
