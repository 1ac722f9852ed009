#!/bin/sh
cd /tmp || exit
seq 6 > data
split -l 2 data part.
exit 0
