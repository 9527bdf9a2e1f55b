#!/usr/bin/env bash
# Installs the system packages that the tests lack, and runs them. Arguments go to `cargo test`.
set -euo pipefail
cd "$(dirname "$0")"

packages=(gcc clang libomp-dev ocaml ocaml-findlib libzarith-ocaml-dev libsundials-dev
  coinor-libipopt-dev time ocaml-dune chromium python3-dev python3-venv ffmpeg gnuplot-nox
  libopenmpi-dev openmpi-bin python3-pandas r-base-core)

# Elsewhere than on Debian and its kin, a test that lacks a tool fails and names it.
if command -v apt-get > /dev/null; then
  as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  install() {
    for package in "$@"; do
      if ! dpkg-query -W -f '${Status}' "$package" 2> /dev/null | grep -q 'ok installed'; then
        "${as_root[@]}" apt-get update -qq
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"
        return
      fi
    done
  }
  install "${packages[@]}"
  # clang's sanitizers, in the package of its own version.
  if ! [ -e "$(clang -print-runtime-dir)" ] || ! ls "$(clang -print-runtime-dir)" | grep -q asan; then
    install "libclang-rt-$(clang -dumpversion | cut -d. -f1)-dev"
  fi
fi

# Futhark's own clients, and the checkers for Python.
if ! cmp -s tests/clients/requirements.txt target/python/requirements.txt; then
  python3 -m venv --clear target/python
  target/python/bin/pip install --quiet -r tests/clients/requirements.txt
  cp tests/clients/requirements.txt target/python
fi

cargo test --workspace --locked "$@"
