#!/bin/sh
# Download this month's supplier price lists.
base=${BASE_URL:-https://files.supplier.example/prices}
dest=${1:-price-lists/$(date +%Y-%m)}
mkdir -p "$dest" || exit 1

fetch() {
    try=1
    while [ $try -le 3 ]; do
        wget -q -T 10 -t 1 -O "$dest/$1.part" "$base/$1" && mv "$dest/$1.part" "$dest/$1" && return 0
        sleep $try
        try=$((try + 1))
    done
    rm -f "$dest/$1.part"
    return 1
}

for f in stationery.csv furniture.csv; do
    if fetch "$f"; then
        echo "$f: $(wc -c < "$dest/$f") bytes"
    else
        echo "$f: not available today" >&2
    fi
done
