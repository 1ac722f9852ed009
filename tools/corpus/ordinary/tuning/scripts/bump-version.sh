#!/bin/sh
# Raises the patch version, and opens a section for it in the change log.
set -eu
mkdir -p ledger && cd ledger
[ -f VERSION ] || { echo 2.4.9 > VERSION; echo '#define VERSION "2.4.9"' > version.h; echo '## 2.4.9' > CHANGES.md; }
old=$(cat VERSION)
new=${old%.*}.$((${old##*.} + 1))
echo "$new" > VERSION
sed -i "s/\"$old\"/\"$new\"/" version.h
{ printf '## %s (%s)\n\n' "$new" "$(date +%F)"; cat CHANGES.md; } > CHANGES.new
mv CHANGES.new CHANGES.md
echo "$old -> $new"
