#!/bin/sh
# Builds a shared library and installs it under /usr/local.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
echo 'int celsius(int f) { return (f - 32) * 5 / 9; }' > units.c
echo 'int celsius(int f);' > units.h
gcc -O2 -fPIC -shared -Wl,-soname,libunits.so.1 -o libunits.so.1.0 units.c
install -m 644 libunits.so.1.0 /usr/local/lib
install -m 644 units.h /usr/local/include
ln -sf libunits.so.1 /usr/local/lib/libunits.so
ldconfig
