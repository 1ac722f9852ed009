#!/bin/sh
# Puts last year's finance papers into a disk image for the auditors.
set -eu
image=/var/tmp/finance.img point=$(mktemp -d)
truncate -s 32M "$image"
mkfs.ext4 -q -L finance "$image"
modprobe loop
mount -o loop "$image" "$point"
trap 'umount "$point"; rmdir "$point"' EXIT
cp -a "/home/$(id -nu 1000)"/Documents/Finance "$point/"
df -h "$point"
