#!/bin/sh
systemd-detect-virt
cat /sys/class/dmi/id/sys_vendor
