#!/bin/sh
cd /tmp || exit
head -c 300 /dev/zero > data
split -b 100 data part.
exit 0
