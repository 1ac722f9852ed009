#!/bin/bash
# Proves that an archive of the source folder can be restored.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tar -cJf "$work/src.tar.xz" -C "$HOME" src
mkdir "$work/restored"
tar -xf "$work/src.tar.xz" -C "$work/restored"
diff -r "$HOME/src" "$work/restored/src"
logger -t restore-test "restored $(find "$work/restored" -type f | wc -l) files"
