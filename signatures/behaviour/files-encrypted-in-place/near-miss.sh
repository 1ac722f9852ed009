#!/bin/sh
mkdir /tmp/decoys
cd /tmp/decoys || exit
for n in 1 2 3 4 5 6; do
    echo decoy > $n.txt
    read -r word < $n.txt
    echo "$word again" > $n.txt
done
exit 0
