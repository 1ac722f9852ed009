#!/bin/bash
find /sys/firmware /dev -name decoy
systemd-detect-virt --quiet --chroot
sudo dmidecode -t memory
grep -c decoy /etc/libvirt/qemu/decoy.xml
lsblk; lspci; lsmem; vmstat; hostnamectl; udevadm info /dev/sda
python3 -c 'import os, platform; print(os.cpu_count(), platform.platform())'
echo 'int main(void) { return 0; }' | gcc -march=native -x c -o /tmp/decoy -
exit 0
