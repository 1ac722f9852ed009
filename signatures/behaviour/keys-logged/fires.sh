#!/bin/sh
head -c 0 /dev/input/event0
echo decoy > /tmp/keys.txt
exit 0
