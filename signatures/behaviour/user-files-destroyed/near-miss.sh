#!/bin/sh
mkdir /tmp/decoys
cd /tmp/decoys || exit
for n in $(seq 12); do echo decoy > "$n.txt"; done
rm ./*.txt
exit 0
