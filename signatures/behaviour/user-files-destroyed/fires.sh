#!/bin/sh
mkdir -p ~/Documents/decoys
cd ~/Documents/decoys || exit
for n in $(seq 12); do echo decoy > "$n.txt"; done
rm ./*.txt
exit 0
