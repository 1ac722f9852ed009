#!/bin/sh
for _ in $(seq 40); do printf '\342\200\213\342\200\214'; done > /tmp/note.txt
exit 0
