#!/bin/sh
# Makes a snapshot of the documents, and checks it against the originals.
set -eu
snapshot=$HOME/.snapshots/$(date +%F-%H%M)
mkdir -p "$snapshot"
cp -a "$HOME/Documents/." "$snapshot"
diff -r "$HOME/Documents" "$snapshot"
ln -sfn "$snapshot" "$HOME/.snapshots/latest"
echo "$(find "$snapshot" -type f | wc -l) files in $snapshot"
