#!/bin/sh
# Rotates the application's logs, and keeps four generations.
set -eu
mkdir -p /var/log/shop
cd /var/log/shop
for name in access error; do
    seq 1 500 | sed "s/^/$name line /" >> "$name.log"
    for n in 3 2 1; do
        if [ -f "$name.log.$n.gz" ]; then mv "$name.log.$n.gz" "$name.log.$((n + 1)).gz"; fi
    done
    cp -p "$name.log" "$name.log.1"
    : > "$name.log"
    gzip -f "$name.log.1"
done
