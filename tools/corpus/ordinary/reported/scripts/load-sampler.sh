#!/bin/bash
# Sample load and memory into a CSV file.
samples=${1:-4}
interval=${2:-1}
out=${OUT:-load.csv}
exec 9> "${TMPDIR:-/tmp}/load-sampler.$UID.lock"
if ! flock -n 9; then
    echo "Already running."
    exit 0
fi
trap 'echo "Stopped early."; exit 130' INT TERM
[[ -s $out ]] || echo time,load1,available_kb > "$out"
for ((n = 1; n <= samples; n++)); do
    read -r load _ < /proc/loadavg
    avail=$(awk '/MemAvailable/ { print $2 }' /proc/meminfo)
    echo "$(date +%T),$load,$avail" >> "$out"
    (( n < samples )) && sleep "$interval"
done
awk -F, 'NR > 1 { s += $2 } END { printf "mean load %.2f over %d samples\n", s / (NR - 1), NR - 1 }' "$out"
exit 0
