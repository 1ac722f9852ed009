#!/bin/sh
# Free space by removing old cache and editor backup files.
days=${1:-30}
case $days in
    ''|*[!0-9]*) echo "usage: $0 [days]" >&2; exit 2 ;;
esac
size() { du -sk "$HOME" 2>/dev/null | cut -f1; }
before=$(size)

for d in "$HOME/.cache" "$HOME/.thumbnails" "$HOME/.local/share/Trash/files"; do
    if [ -d "$d" ]; then
        echo "Cleaning $d"
        find "$d" -type f -mtime +"$days" -delete
        find "$d" -mindepth 1 -type d -empty -delete
    fi
done
find "$HOME" -maxdepth 3 -type f \( -name '*~' -o -name '*.pyc' \) -mtime +"$days" -print -delete

after=$(size)
echo "Freed $((before - after)) KiB."
