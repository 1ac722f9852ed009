#!/bin/sh
sleep 3 &
mkdir -p /tmp/empty
mount --bind /tmp/empty "/proc/$!"
umount "/proc/$!"
