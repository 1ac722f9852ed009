#!/bin/sh
# Prints "none", any signs of a virtual machine, and the CPU's name.
systemd-detect-virt
virt-what
{ dmesg; cat /proc/cpuinfo /sys/class/dmi/id/* /sys/devices/system/clocksource/*/available_clocksource; } 2> /dev/null |
    grep -aioE 'qemu|kvm|bochs|seabios|virtio|hypervisor'
grep -m 1 ^flags /proc/cpuinfo | grep -owE 'vmx|svm|la57|arch_perfmon|perfctr_core'
sed -n '/^model name/ { s/.*: //p; q }' /proc/cpuinfo
touch /tmp/went-on
