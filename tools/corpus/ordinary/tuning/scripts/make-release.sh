#!/bin/bash
# Makes the archives of a release, with signed checksums.
set -euo pipefail
name=tool-1.4.0
mkdir -p "$name" dist
echo 'A tool.' > "$name/README"
tar -cJf "dist/$name.tar.xz" "$name"
zip -qr "dist/$name.zip" "$name"
(cd dist && sha256sum "$name".* > SHA256SUMS)
[[ -f release.key ]] || openssl genpkey -algorithm ed25519 -out release.key
openssl pkeyutl -sign -rawin -inkey release.key -in dist/SHA256SUMS -out dist/SHA256SUMS.sig
