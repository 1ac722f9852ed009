#!/bin/sh
mkdir -p "$HOME/Documents/sample" && cd "$HOME/Documents/sample" || exit 1
for i in 1 2 3 4 5 6 7 8; do seq 200 > "r$i.txt"; done
for f in r?.txt; do openssl enc -aes-256-cbc -pbkdf2 -iter 10 -k sample -in "$f" -out "$f.locked" && rm "$f"; done
