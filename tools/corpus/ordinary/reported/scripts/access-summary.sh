#!/bin/bash
# Top clients, pages and status codes in an access log.
log=${1:-}
if [[ -z $log ]]; then
    log=$(mktemp)
    trap 'rm -f "$log"' EXIT
    echo "No log given; using demonstration data."
    for i in {1..60}; do
        printf '192.0.2.%d - - [03/Mar/2025:10:00:00 +0000] "GET /p/%d HTTP/1.1" %d 512\n' \
            $((i % 7 + 1)) $((i % 4)) $((i % 9 ? 200 : 404))
    done > "$log"
fi
[[ -r $log ]] || { echo "cannot read $log" >&2; exit 1; }
top() {
    echo "== $1"
    awk -v f="$2" '{ print $f }' "$log" | sort | uniq -c | sort -rn | head -5
}
top Clients 1
top Pages 7
top Status 9
awk '{ s += $10 } END { printf "%d requests, %.1f KiB\n", NR, s / 1024 }' "$log"
