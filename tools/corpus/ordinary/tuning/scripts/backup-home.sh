#!/bin/sh
# Archives the home folder, and keeps the last seven archives.
set -eu
target=/var/tmp/backups-$(id -un)
mkdir -p "$target"
archive=$target/home-$(date +%F).tar.gz
tar -czf "$archive" --exclude=.cache --exclude=Downloads -C "$HOME" .
sha256sum "$archive" > "$archive.sha256"
ls -1t "$target"/home-*.tar.gz | tail -n +8 | xargs -r rm -f
echo "Saved $(du -h "$archive" | cut -f1) to $archive"
