#!/bin/sh
# Removes thumbnails, the wastebasket and build leftovers.
set -eu
mkdir -p "$HOME/.cache/thumbnails" "$HOME/src/tool/__pycache__"
for n in $(seq 1 40); do echo x > "$HOME/.cache/thumbnails/$n.png"; done
rm -rf "$HOME/.cache/thumbnails" "$HOME/.local/share/Trash/files"
find "$HOME/src" -name __pycache__ -type d -prune -exec rm -rf {} +
find "$HOME/src" \( -name '*~' -o -name '*.orig' \) -delete
du -sh "$HOME"
