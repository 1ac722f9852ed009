#!/bin/sh
cat /proc/sys/kernel/core_pattern
echo 10 > /proc/sys/vm/swappiness
