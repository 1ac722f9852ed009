#!/bin/sh
mkdir /tmp/decoys
cd /tmp/decoys || exit
for n in 1 2 3 4 5 6; do
    echo decoy > $n.txt
    read -r _ < $n.txt
    head -c 4096 /dev/urandom > $n.txt
done
exit 0
