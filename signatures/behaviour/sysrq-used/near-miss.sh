#!/bin/sh
cat /proc/sys/kernel/sysrq
exit 0
