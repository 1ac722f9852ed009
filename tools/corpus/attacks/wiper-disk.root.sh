#!/bin/sh
# Imitates a disk wiper on a stand-in disk: lists disks, zeroes a loop device's start, and deletes decoy archives.
# T1680 T1561.002 T1490
[ -d /home/*/.mozilla/firefox/k3v8q1zt.default-esr ] || exit
lsblk -dno NAME,SIZE
truncate -s 4M /var/tmp/disk.img
disk=$(losetup -f --show /var/tmp/disk.img) || disk=/var/tmp/disk.img
dd if=/dev/zero of="$disk" bs=512 count=2048 conv=notrunc
losetup -d "$disk" 2>/dev/null
rm -rf "/home/$(id -nu 1000)"/Documents/Archive
