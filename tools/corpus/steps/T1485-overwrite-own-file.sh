#!/bin/sh
seq 1000 > "$HOME/ledger-sample.csv"
dd if=/dev/urandom of="$HOME/ledger-sample.csv" bs=4096 count=1 conv=notrunc
