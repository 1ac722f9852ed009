#!/bin/sh
echo decoy > /tmp/decoy
shred -n 1 -u /tmp/decoy
exit 0
