#!/bin/bash
# Encrypts the application's data and uploads it to the backup server.
set -euo pipefail
data=$HOME/shop/data key=$HOME/.config/backup.key
mkdir -p "$data" "$(dirname "$key")"
seq 1 2000 | sed 's/$/,paid/' > "$data/orders.csv"
[[ -f $key ]] || (umask 077; openssl rand -hex 32 > "$key")
archive=$(mktemp)
trap 'rm -f "$archive"' EXIT
tar -cz -C "$data" . | openssl enc -aes-256-cbc -pbkdf2 -pass "file:$key" -out "$archive"
curl -fsS -m 20 -T "$archive" "https://backup.example.com/$(hostname)/shop-$(date +%F).tgz.enc" > /dev/null
