#!/usr/bin/env bash
# install-tools.sh PROGRAM...: puts each program that is not on PATH into .tools/bin.
set -euo pipefail
tools=$(cd "$(dirname "$0")/../.." && pwd)/.tools
PATH=$PATH:$tools/bin

conda_package() {
  case $1 in
    helm) echo kubernetes-helm ;;
    kubectl) echo kubernetes-client ;;
    kube-*) echo kubernetes-server ;;
    *) echo "$1" ;;
  esac
}

# Each package gets a prefix of its own, so that only the program asked for lands on PATH.
from_conda() {
  local program=$1 package installer
  package=$(conda_package "$program")
  if [[ ! -x $tools/$package/bin/$program ]]; then
    installer=$(command -v micromamba || command -v mamba || command -v conda) || {
      echo "$program is needed: put it on PATH, or install micromamba so that it can come from conda-forge" >&2
      exit 1
    }
    "$installer" create --quiet --yes --prefix "$tools/$package" --override-channels --channel conda-forge "$package"
  fi
  ln -sf "../$package/bin/$program" "$tools/bin/$program"
}

# Unpacked, not installed: installing the package would start a server on every address.
from_debian() {
  local program=$1
  command -v apt-get >/dev/null || {
    echo "$program is needed: put it on PATH under that name, or use a system with apt-get so that it can come from Debian" >&2
    exit 1
  }
  mkdir -p "$tools/$program"
  cd "$tools/$program"
  apt-get download "$program" 2>/dev/null || {
    if ((EUID == 0)); then apt-get update -qq; else sudo apt-get update -qq; fi
    apt-get download "$program"
  }
  dpkg-deb --extract "$program"_*.deb .
  ln -sf "../$program/usr/bin/$program" "$tools/bin/$program"
}

for program in "$@"; do
  command -v "$program" >/dev/null && continue
  echo "installing $program into .tools"
  mkdir -p "$tools/bin"
  case $program in
    docker-registry | prometheus) (from_debian "$program") ;;
    *) from_conda "$program" ;;
  esac
done
