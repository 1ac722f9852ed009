#!/bin/sh
# Adds a swap file, unless there is swap already.
set -eu
[ -z "$(swapon --noheadings)" ] || exit 0
dd if=/dev/zero of=/swapfile bs=1M count=16 status=none
chmod 600 /swapfile
mkswap /swapfile
swapon /swapfile
echo '/swapfile none swap sw 0 0' >> /etc/fstab
free -m
