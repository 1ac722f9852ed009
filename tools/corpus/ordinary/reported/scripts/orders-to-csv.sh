#!/bin/sh
# Convert the shop's JSON export to CSV. With no file, converts an example.
set -eu
out=${2:-orders.csv}
if ! command -v jq >/dev/null 2>&1; then
    echo "Please install jq first." >&2
    exit 1
fi
example() {
    cat <<'EOF'
[{"id": 101, "customer": "Okafor", "items": [{"qty": 2, "price": 4.5}]},
 {"id": 102, "customer": "Lind", "items": [{"qty": 1, "price": 19}, {"qty": 3, "price": 2}]}]
EOF
}
if [ $# -gt 0 ]; then cat "$1"; else example; fi |
    jq -r '["id", "customer", "total"],
           (.[] | [.id, .customer, ([.items[] | .qty * .price] | add)])
           | @csv' > "$out"
echo "$(($(wc -l < "$out") - 1)) orders written to $out"
cat "$out"
