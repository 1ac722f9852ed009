#!/bin/sh
# List installed packages and what changed since the last run.
state=${XDG_STATE_HOME:-$HOME/.local/state}/package-report
mkdir -p "$state"
if command -v dpkg-query >/dev/null; then
    dpkg-query -W -f '${Package} ${Version}\n'
elif command -v rpm >/dev/null; then
    rpm -qa --qf '%{NAME} %{VERSION}\n'
else
    echo "Unsupported distribution." >&2
fi | sort > "$state/new"

echo "$(wc -l < "$state/new") packages installed."
if [ ! -f "$state/last" ]; then
    echo "First run: baseline saved."
elif cmp -s "$state/last" "$state/new"; then
    echo "No changes."
else
    diff "$state/last" "$state/new" | grep '^[<>]'
fi
mv "$state/new" "$state/last"
