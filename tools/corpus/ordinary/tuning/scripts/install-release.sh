#!/bin/sh
# Installs a vendor's program for this system and CPU.
set -eu
system=$(uname -s | tr '[:upper:]' '[:lower:]')
case $(uname -m) in
    x86_64) cpu=amd64 ;;
    aarch64) cpu=arm64 ;;
    *) echo 'Unsupported CPU' >&2; exit 1 ;;
esac
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
curl -fsSL -m 20 -o "$work/clusterctl" "https://downloads.example.com/v1.29.2/$system/$cpu/clusterctl"
sudo install -m 755 "$work/clusterctl" /usr/local/bin/clusterctl
clusterctl version
