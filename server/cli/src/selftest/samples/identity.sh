#!/bin/sh
# Prints each common sign of a virtual machine that this guest shows, and then its maker.
grep -qw hypervisor /proc/cpuinfo && echo "the CPU's hypervisor flag"
systemd-detect-virt --quiet && echo "systemd-detect-virt"
grep -ilE 'qemu|kvm|bochs|seabios' /proc/cpuinfo /sys/class/dmi/id/*_vendor /sys/class/dmi/id/product_name /sys/block/sda/device/model
grep -l '^52:54:00' /sys/class/net/*/address
cat /sys/class/dmi/id/sys_vendor
