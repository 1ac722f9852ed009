#!/bin/sh
# Tells the dynamic DNS service when the office's public address has changed.
set -eu
state=$HOME/.cache/public-address
mkdir -p "$HOME/.cache"
address=$(curl -fsS -m 5 https://address.example.net/ | head -n 1 | cut -c -45)
[ "$address" != "$(cat "$state" 2> /dev/null)" ] || exit 0
curl -fsS -m 5 -o /dev/null -G -d hostname=office.example.com --data-urlencode "myip=$address" https://dns.example.net/update
echo "$address" > "$state"
