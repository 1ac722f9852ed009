#!/bin/bash
# Package a folder as tar.xz and zip, with checksums.
set -euo pipefail
name=${NAME:-toolkit}
version=${1:-1.0.0}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
stage=$work/$name-$version
mkdir -p "$stage" dist
dist=$PWD/dist
for item in README.md LICENSE bin lib; do
    if [[ -e $item ]]; then
        cp -r "$item" "$stage/"
    else
        echo "note: no $item here"
    fi
done
echo "$version" > "$stage/VERSION"
tar -C "$work" --owner=0 --group=0 -cf - "$name-$version" | xz -1 > "$dist/$name-$version.tar.xz"
(cd "$work" && zip -qr "$dist/$name-$version.zip" "$name-$version")
(cd "$dist" && sha256sum "$name-$version".* > SHA256SUMS)
ls -l "$dist"
