#!/bin/sh
# Prints each feature of the CPU that a guest must not have, and then the CPU's name.
grep -m 1 ^flags /proc/cpuinfo | grep -owE 'vmx|svm|la57|arch_perfmon|perfctr_core'
sed -n '/^model name/ { s/.*: //p; q }' /proc/cpuinfo
