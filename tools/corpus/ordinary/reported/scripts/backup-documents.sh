#!/bin/sh
# Dated backup of a folder; keeps the newest few.
set -eu
src=$HOME/Documents
dest=$HOME/backups
keep=5
while getopts s:d:k: opt; do
    case $opt in
        s) src=$OPTARG ;;
        d) dest=$OPTARG ;;
        k) keep=$OPTARG ;;
        *) echo "usage: $0 [-s source] [-d destination] [-k count]" >&2; exit 2 ;;
    esac
done
if [ ! -d "$src" ]; then
    echo "Nothing to back up: $src does not exist."
    exit 0
fi
mkdir -p "$dest"
out=$dest/docs-$(date +%Y%m%d-%H%M%S).tar.gz
trap 'rm -f "$out.part"' EXIT
tar -C "$(dirname "$src")" -czf "$out.part" "$(basename "$src")"
gzip -t "$out.part"
mv "$out.part" "$out"
ls -1t "$dest"/docs-*.tar.gz | tail -n +$((keep + 1)) | xargs -r -d '\n' rm --
echo "Saved $out ($(du -h "$out" | cut -f1))"
