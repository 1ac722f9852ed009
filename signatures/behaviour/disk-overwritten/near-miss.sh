#!/bin/sh
dd if=/dev/zero of=/tmp/sda bs=1k count=4
lsblk
exit 0
