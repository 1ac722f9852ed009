#!/bin/sh
for part in 1 2 3 4 5 6; do
    host -W 1 -t A "$(echo "decoy $part" | sha1sum | cut -c 1-40).tunnel.example"
done
exit 0
