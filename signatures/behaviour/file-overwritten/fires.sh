#!/bin/sh
echo decoy > /tmp/decoy
dd if=/dev/zero of=/tmp/decoy bs=6 count=1
exit 0
