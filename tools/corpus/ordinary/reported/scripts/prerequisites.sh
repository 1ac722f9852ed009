#!/bin/sh
# Check a laptop before the programming workshop.
missing=
check() {
    if path=$(command -v "$1"); then
        printf '  ok       %-8s %s\n' "$1" "$path"
    else
        printf '  missing  %s\n' "$1"
        missing="$missing $1"
    fi
}
echo "Tools:"
for tool in gcc make python3 git curl docker jq; do
    check "$tool"
done
cores=$(nproc)
mem=$(awk '/MemTotal/ { print int($2 / 1024) }' /proc/meminfo)
echo "Machine: $(uname -m), $cores cores, $mem MiB"
[ "$mem" -ge 4000 ] || echo "The later exercises may be slow with under 4 GiB."
if [ -n "$missing" ]; then
    echo "Please install before Monday:$missing"
else
    echo "You are all set."
fi
