#!/bin/sh
# Puts the programs that these tests run into .tools/, unless they are there already.
set -eu
tools="$(cd "$(dirname "$0")/../.." && pwd)/.tools"
templates=/usr/share/prometheus/alertmanager

need() {
  command -v "$1" >/dev/null || { echo "The back-end tests need $1. $2" >&2; exit 1; }
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Unpacked and not installed, because installing these packages starts them on every interface.
if [ ! -d "$tools/monitoring" ]; then
  need apt-get "Run them on Debian or Ubuntu."
  mkdir -p "$tools"
  work=$(mktemp -d "$tools/download.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  download() { (cd "$work" && apt-get download -qq prometheus prometheus-alertmanager); }
  download 2>/dev/null || { as_root apt-get update -qq && download; }
  for package in "$work"/*.deb; do dpkg-deb --extract "$package" "$work/files"; done
  mv "$work/files" "$tools/monitoring"
fi

# Debian's Alertmanager reads its templates from this path only.
if [ ! -f "$templates/default.tmpl" ]; then
  as_root mkdir -p "$templates"
  as_root cp "$tools/monitoring$templates"/*.tmpl "$templates"
fi

# Takes a folder in .tools/, a program that shows it is complete, and the packages.
from_conda_forge() {
  prefix="$tools/$1"
  [ ! -x "$prefix/bin/$2" ] || return 0
  shift 2
  need micromamba "Install it, and run this again."
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
}

from_conda_forge kubernetes kube-apiserver kubernetes-server=1.34 etcd
from_conda_forge valkey valkey-server valkey-server
from_conda_forge compose docker-compose docker-compose

# ADK, as a client of the A2A server. Its SQLite is not needed for that, so nothing is compiled.
peers="$tools/../bench/peers"
[ -d "$peers/node_modules/@google/adk" ] || npm ci --ignore-scripts --prefix "$peers"

# The conformance suite runs in a network namespace of its own.
command -v ip >/dev/null || { as_root apt-get update -qq && as_root apt-get install -y -qq iproute2; }
