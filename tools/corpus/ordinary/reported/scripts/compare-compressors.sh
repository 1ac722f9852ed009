#!/bin/bash
# Which compressor suits this file?
set -u
work=$(mktemp -d) || exit 1
trap 'rm -rf "$work"' EXIT
input=${1:-$work/numbers.txt}
[[ $# -gt 0 ]] || seq 1 20000 > "$input"
orig=$(stat -c %s "$input") || exit 1
printf '%-8s %10s %6s %8s\n' tool bytes ratio ms
for tool in gzip bzip2 xz zstd; do
    if ! type -P "$tool" > /dev/null; then
        printf '%-8s not installed\n' "$tool"
        continue
    fi
    start=$(date +%s%N)
    "$tool" -c "$input" > "$work/out"
    ms=$(( ($(date +%s%N) - start) / 1000000 ))
    size=$(stat -c %s "$work/out")
    printf '%-8s %10d %5d%% %8d\n' "$tool" "$size" $((100 * size / orig)) "$ms"
done
