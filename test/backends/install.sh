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

if [ ! -x "$tools/kubernetes/bin/kube-apiserver" ] || [ ! -x "$tools/kubernetes/bin/etcd" ]; then
  need micromamba "Install it, and run this again."
  rm -rf "$tools/kubernetes"
  micromamba create --yes --quiet --prefix "$tools/kubernetes" --override-channels --channel conda-forge \
    kubernetes-server=1.34 etcd
fi
