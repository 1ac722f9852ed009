#!/bin/sh
for _ in $(seq 40); do printf 'a\342\200\214 '; done > /tmp/note.txt
exit 0
